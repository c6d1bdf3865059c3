"""Other ways to write a convolution, simplest first."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import cast

import numpy as np

from padcheck.core.layer import Array
from padcheck.core.program import Input, Recipe, Source, Step
from padcheck.ops.basic.ports import sliced
from padcheck.ops.conv.case import ConvCase, Convolution
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pad.ports import PaddingStep, pad_recipes
from padcheck.ops.window.ports import (
    in_numbers,
    needed_padding,
    on_padded_input,
    pads_any,
    with_padding,
)


def conv_recipes(case: ConvCase) -> Iterator[Recipe]:
    yield from in_numbers(case)
    source = _padded_input(case)
    if isinstance(source, Step) and (core := on_padded_input(case)):
        pads = f"pads in {case.pad_mode} mode" if case.pads_by_copying else "pads with zeros"
        yield Recipe.of(f"{pads}, then convolves without padding", source, Step(core, (source,)))
        for recipe in pad_recipes(cast("PadCase", source.case)):
            *earlier, last = recipe.program
            copied = last.named("padded")
            does = "copies cells by index to pad, then convolves without padding"
            yield Recipe.of(does, *earlier, copied, Step(core, (copied,)))
    if case.is_strided and (core := on_padded_input(case, stride=1)):
        dense = Step(core, (source,), "dense")
        kept = [slice(None, None, stride if stride > 1 else None) for stride in case.stride]
        does = "convolves with stride 1, then keeps the strided cells"
        yield Recipe.of(does, source, dense, sliced(dense, kept))


def _padded_input(case: ConvCase) -> Source:
    pairs = needed_padding(case)
    if case.pads_by_copying and pads_any(pairs):
        step = PaddingStep.on(Input.of(case), op="pad", pad=pairs, mode=case.pad_mode)
        return step.named("padded")
    return with_padding(case, 0.0)


def weights_order(case: Convolution, place: Callable[[Array], Array], axes: int) -> str:
    """Names the axes, by seeing where `place` puts each axis of a tensor of distinct sizes."""
    first, second = case.weight_axes
    is_depthwise = case.is_depthwise and not case.is_transposed
    names = [first, f"{second}/groups" if case.groups > 1 else second]
    lengths = [2 * case.groups, 1 if is_depthwise else 3, *[5, 7, 11][: case.rank]]
    shape = list(place(np.broadcast_to(np.float32(0), lengths)).shape)
    if len(shape) < axes:
        shape.insert(2, 1)
    regrouped = {2: f"{first}/groups", 3 * case.groups: second}
    labels = regrouped | dict(zip(lengths, [*names, *case.axis_names], strict=True)) | {1: "1"}
    if is_depthwise and lengths[0] not in shape:
        spatial = [labels[n] for n in shape[:-2]]
        return f"[{', '.join([*spatial, 'in', 'multiplier'])}]"
    return f"[{', '.join(labels[n] for n in shape)}]"
