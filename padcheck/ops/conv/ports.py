"""Other ways to write a convolution, simplest first."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from padcheck.core.layer import Array
from padcheck.core.program import Recipe, Step
from padcheck.ops.basic.ports import sliced
from padcheck.ops.conv.case import ConvCase, Convolution
from padcheck.ops.window.ports import in_numbers, on_padded_input, padding_first, with_padding


def conv_recipes(case: ConvCase) -> Iterator[Recipe]:
    yield from in_numbers(case)
    yield from padding_first("pads with zeros, then convolves without padding", case, 0.0)
    if case.is_strided and (core := on_padded_input(case, stride=1)):
        source = with_padding(case, 0.0)
        dense = Step(core, (source,), "dense")
        kept = [slice(None, None, stride if stride > 1 else None) for stride in case.stride]
        does = "convolves with stride 1, then keeps the strided cells"
        yield Recipe.of(does, source, dense, sliced(dense, kept))


def weights_order(case: Convolution, place: Callable[[Array], Array], axes: int) -> str:
    """Names the axes, by seeing where `place` puts each axis of a tensor of distinct sizes."""
    first, second = case.weight_axes
    names = [first, f"{second}/groups" if case.groups > 1 else second]
    lengths = [2 * case.groups, 1 if case.is_depthwise else 3, *[5, 7, 11][: case.rank]]
    shape = list(place(np.broadcast_to(np.float32(0), lengths)).shape)
    if len(shape) < axes:
        shape.insert(2, 1)
    labels = dict(zip(lengths, [*names, *case.axis_names], strict=True)) | {1: "1"}
    if case.is_depthwise and lengths[0] not in shape:
        spatial = [labels[n] for n in shape[:-2]]
        return f"[{', '.join([*spatial, 'in', 'multiplier'])}]"
    return f"[{', '.join(labels[n] for n in shape)}]"
