"""The types that are narrower than float32, and rounding to them."""

from __future__ import annotations

from typing import Literal, NamedTuple

import numpy as np

from padcheck.core.layer import Array, Tensors

Precision = Literal["float32", "float16", "bfloat16"]


class LowType(NamedTuple):
    name: Precision
    bits: int
    """In the significand, so that every whole number up to 2**bits is exact."""
    largest: float
    finest: float
    """The step between its smallest numbers, or what a processor may flush to zero."""

    @property
    def roundoff(self) -> float:
        return 2.0**-self.bits

    def rounded(self, values: Array) -> Array:
        """To the nearest, with ties to even, and back in float32."""
        with np.errstate(all="ignore"):
            if self.name == "float16":
                return values.astype(np.float16).astype(np.float32)
            single = values.astype(np.float32)
            bits = single.view(np.uint32)
            upper_half = (bits + (0x7FFF + ((bits >> 16) & 1))) & 0xFFFF0000
            return np.where(np.isnan(single), single, upper_half.view(np.float32))

    def holds(self, values: Array) -> Array:
        return np.asarray((self.rounded(values) == values) | np.isnan(values))

    def given(self, data: Tensors) -> Tensors:
        """The data as a kernel in this type sees it."""
        x, w, bias, dy = (None if part is None else self.rounded(part) for part in data)
        assert x is not None
        return Tensors(x, w, bias, dy)


LOW_TYPES: dict[str, LowType] = {
    "bfloat16": LowType("bfloat16", 8, 2.0**128 - 2.0**120, 2.0**-126),
    "float16": LowType("float16", 11, 65504.0, 2.0**-24),
}
"""The fewest bits come first, since float16 also holds bfloat16's everyday values."""
