"""Causes that only quantised convolutions have."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from padcheck.core.cause import Variant, cause
from padcheck.core.dtypes import INTEGERS
from padcheck.core.integer_faults import (
    holds_integer_zero,
    integer_zero,
)
from padcheck.core.layer import Array, Tensors
from padcheck.core.windows import Axis, ceil_div
from padcheck.ops.conv.case import ConvCase
from padcheck.ops.conv.reference import Conv, add_bias, weights_of
from padcheck.ops.window.variations import Change, vary_axes


@dataclass(frozen=True)
class PaddedWith(Conv):
    value: float = 0.0

    def forward(self, data: Tensors) -> Array:
        """Lowering every cell by the value makes zeros of the padding, and the sums make it up."""
        w = weights_of(data)
        lowered = super().forward(data._replace(x=data.x.astype(float) - self.value))
        return add_bias(lowered, self.value * np.sum(w.reshape(len(w), -1), 1, dtype=float))


@cause("pads-with-integer-zero")
def conv_pads_with_integer_zero(case: ConvCase, layer: Conv) -> Iterator[Variant]:
    if (value := integer_zero(case)) and type(layer) is Conv and case.is_padded:
        yield Variant(PaddedWith(layer.axes, layer.groups, value), holds_integer_zero(case))


@cause("stride-before-padding")
def stride_before_padding(case: ConvCase, layer: Conv) -> Iterator[Variant]:
    """With a filter of 1, an optimiser may take the stride first. That is right only unpadded."""

    def vary(axis: Axis, name: str) -> Change:
        if axis.stride == 1 or not (axis.before or axis.after):
            return None
        windows = ceil_div(axis.size, axis.stride) + axis.before + axis.after
        before, after = axis.stride * axis.before, axis.stride * axis.after
        return axis._replace(before=before, after=after, windows=windows), (
            f"{name} is thinned out by its stride of {axis.stride} first, and padded by "
            f"[{axis.before}, {axis.after}] only then"
        )

    is_pointwise = max(case.filter) == 1 and type(layer) is Conv and layer.axes == case.axes
    if case.dtype in INTEGERS and is_pointwise:
        yield from vary_axes(case, layer, vary)
