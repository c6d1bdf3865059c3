"""Other ways to write a convolution, simplest first."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import ClassVar, cast

import numpy as np

from padcheck.core.case import Case
from padcheck.core.layer import Array
from padcheck.core.program import Input, Recipe, Source, Step
from padcheck.ops.basic.case import NativeStep
from padcheck.ops.basic.ports import sliced
from padcheck.ops.conv.case import ConvCase, Convolution
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pad.ports import PaddingStep, pad_recipes
from padcheck.ops.window.ports import Padding, at_any_size_first

SPREADS = "spreads the filter out with zeros in place of dilation"


class SpreadFilter(NativeStep):
    """Mixed into a dilated convolution, for a backend that has only undilated ones."""

    plain: ClassVar[type[Case]]
    plain_op: ClassVar[str]

    @property
    def computes(self) -> bool:
        return True

    def undilated(self) -> Case:
        keys = self.field_values()
        spans = tuple(
            (n - 1) * d + 1 for n, d in zip(keys["filter"], keys["dilation"], strict=True)
        )
        keys |= {"filter": spans, "dilation": (1,) * self.rank, "weights": None}
        return self.plain.unvalidated(keys | {"op": self.plain_op}, set())


class SpreadConv(SpreadFilter, ConvCase):
    plain: ClassVar[type[Case]] = ConvCase
    plain_op: ClassVar[str] = "conv"


def conv_recipes(case: ConvCase) -> Iterator[Recipe]:
    return at_any_size_first(case, _in_steps)


def _in_steps(case: ConvCase, padding: Padding) -> Iterator[Recipe]:
    source = _padded_input(case, padding)
    if isinstance(source, Step) and (core := padding.core()):
        pads = f"pads in {case.pad_mode} mode" if case.pads_by_copying else "pads with zeros"
        yield Recipe.of(f"{pads}, then convolves without padding", source, Step(core, (source,)))
        for recipe in pad_recipes(cast("PadCase", source.case)):
            *earlier, last = recipe.program
            copied = last.named("padded")
            does = "copies cells by index to pad, then convolves without padding"
            yield Recipe.of(does, *earlier, copied, Step(core, (copied,)))
    if case.is_strided and (core := padding.core(stride=1)):
        dense = Step(core, (source,), "dense")
        kept = [slice(None, None, stride if stride > 1 else None) for stride in case.stride]
        does = "convolves with stride 1, then keeps the strided cells"
        yield Recipe.of(does, source, dense, sliced(dense, kept))
    if case.is_dilated and (core := padding.core()):
        spread = SpreadConv.like(core, op="spread_filter")
        yield Recipe.of(SPREADS, source, Step(spread, (source,)))


def _padded_input(case: ConvCase, padding: Padding) -> Source:
    if case.pads_by_copying and padding.adds_cells:
        step = PaddingStep.on(Input.of(case), op="pad", pad=padding.pairs, mode=case.pad_mode)
        return step.named("padded")
    return padding.applied(0.0)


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
