"""Causes in transposed convolutions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from padcheck.core.cause import Variant, cause, cells
from padcheck.core.layer import Array, Tensors
from padcheck.core.refusal import Refusal
from padcheck.core.windows import Axis, transposed_axis
from padcheck.ops.conv.causes import LOWER_AS_UPPER, upper_for_undilated
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.conv_transpose.reference import ConvTranspose
from padcheck.ops.window.reference import WindowLayer
from padcheck.ops.window.refusals import longer, plain_geometry
from padcheck.ops.window.variations import Change, vary_axes, with_size_redone


@dataclass(frozen=True)
class FirstGroupsBias(ConvTranspose):
    def forward(self, data: Tensors) -> Array:
        assert data.bias is not None
        first = data.bias[: len(data.bias) // self.groups]
        return super().forward(data._replace(bias=np.tile(first, self.groups)))


@cause("bias-of-first-group")
def bias_of_first_group(case: ConvTransposeCase, layer: WindowLayer) -> Iterator[Variant]:
    if case.bias is not None and case.groups > 1:
        sentence = f"all {case.groups} groups get the first group's bias"
        yield Variant(FirstGroupsBias(layer.axes, case.groups), sentence)


def _right_size(case: ConvTransposeCase, axis: Axis) -> str:
    return f"the size of {axis.size}" if case.explicit_size else f"size × stride = {axis.size}"


@cause("transposed-same-short")
def transposed_same_short(case: ConvTransposeCase, layer: WindowLayer) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        new = with_size_redone(case, axis)
        return new, (
            f"same ends {name} with the last window, at {cells(new.size)}, and doesn't fill it up "
            f"to {_right_size(case, axis)}"
        )

    if case.is_same:
        yield from vary_axes(case, layer, vary)


@cause("transposed-same-trimmed")
def transposed_same_trimmed(case: ConvTransposeCase, layer: WindowLayer) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        size = (axis.windows - 1) * axis.stride + 1
        before = (axis.filter - 1) // 2 if axis.stride <= axis.filter else 0
        return axis._replace(size=size, before=before, after=axis.span - 1 - before), (
            f"same gives {name} a length of ({axis.windows} - 1) × {axis.stride} + 1 = {size}, "
            f"not {_right_size(case, axis)}, and crops {before} from its start"
        )

    if case.is_same and case.is_strided:
        yield from (each for each in vary_axes(case, layer, vary) if not each.partial)


@cause("dilation-ignored")
def same_lower_undilated(case: ConvTransposeCase, layer: WindowLayer) -> Iterator[Variant]:
    """No pair gives this, since the odd cell may be there only once the dilation is left out."""
    if case.pad != "same_lower" or not case.is_dilated or layer.axes != case.axes:
        return
    named = list(zip(layer.axes, case.axis_names, strict=True))
    axes = tuple(upper_for_undilated(case, a, name)._replace(dilation=1) for a, name in named)
    dilated = [(axis, name) for axis, name in named if axis.span > axis.filter]
    if dilated and any(axis.before != axis.after for axis in axes):
        axis, name = dilated[0]
        sentence = f"a window on {name} reads neighbouring cells, not cells {axis.dilation} apart"
        yield Variant(replace(layer, axes=axes), f"{sentence}; {LOWER_AS_UPPER}")


@cause("transposed-valid-long")
def transposed_valid_long(case: ConvTransposeCase, layer: WindowLayer) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        size = max(axis.size, axis.windows * axis.stride)
        return axis._replace(size=size), (
            f"valid fills {name} up to size × stride = {size} cells, though the last window ends "
            f"at {axis.size}"
        )

    if not case.is_padded and not case.explicit_size:
        yield from vary_axes(case, layer, vary)


@cause("output-padding-ignored")
def output_padding_ignored(case: ConvTransposeCase, layer: WindowLayer) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        index = case.axis_names.index(name)
        if case.explicit_size and case.output_padding[index]:
            new = transposed_axis(axis.windows, *axis[1:4], case.axis_pad(index), 0, axis.size)
            crops = f"{name} loses {cells(new.before)} at its start, not {axis.before}"
            sentence = f"output_padding is left out of the total crop, so {crops}"
            return (new, sentence) if new.before != axis.before else None
        size = axis.size - case.output_padding[index]
        sentence = f"output_padding is left out, so {name} has {cells(size)}, not {axis.size}"
        return axis._replace(size=size), sentence

    return vary_axes(case, layer, vary)


@cause("size-ignored")
def size_ignored(case: ConvTransposeCase, layer: WindowLayer) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        pad = case.axis_pad(case.axis_names.index(name))
        new = transposed_axis(axis.windows, *axis[1:4], pad, 0)
        sentence = f"size is left out, so {name} has {cells(new.size)}, not {axis.size}"
        return (new, sentence) if new.size != axis.size else None

    if case.explicit_size and layer.axes == case.axes:
        yield from vary_axes(case, layer, vary)


def size_refused(case: ConvTransposeCase) -> Iterator[Refusal]:
    if case.size and not any(case.output_padding):
        sentence = (
            f"a size of {list(case.size)} is refused, and the same call is accepted without it"
        )
        yield Refusal("size-refused", sentence, [longer(case)], [{"size": None}])


def output_padding_refused(case: ConvTransposeCase) -> Iterator[Refusal]:
    for name, extra, stride in zip(case.axis_names, case.output_padding, case.stride, strict=True):
        if extra >= stride and not case.explicit_size:
            sentence = (
                f"output_padding of {extra} on {name} is refused: it is below the dilation, but "
                f"not below the stride of {stride}"
            )
            kept = plain_geometry(case) | {"output_padding": list(case.output_padding)}
            yield Refusal("output-padding-refused", sentence, [kept], [plain_geometry(case)])
            return
