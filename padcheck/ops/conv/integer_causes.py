"""Causes that only quantised convolutions have."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from padcheck.core.cause import Variant, cause
from padcheck.core.integer_faults import (
    holds_integer_zero,
    integer_zero,
)
from padcheck.core.layer import Array, Tensors
from padcheck.ops.conv.case import ConvCase
from padcheck.ops.conv.reference import Conv, add_bias, weights_of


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
