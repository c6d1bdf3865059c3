"""The real numbers that a quantised tensor can hold, and those that a convolution's are given."""

from __future__ import annotations

from math import ceil, log2
from typing import Literal, NamedTuple

import numpy as np

from padcheck.core.layer import Array

IntegerType = Literal["int8", "uint8", "int32"]

CODES: dict[str, tuple[int, int]] = {
    "int8": (-128, 127),
    "uint8": (0, 255),
    "int32": (-(2**31), 2**31 - 128),  # The largest that float32 holds.
}
LARGEST_WEIGHT = 63
"""In steps. Without VNNI, x86 kernels add pairs of products in 16 bits, which 127 overflows."""
LARGEST_SUM = 126
"""In steps from the output's zero point, which leaves room for rounding at both ends."""


class Grid(NamedTuple):
    """The integer `code` stands for (code - zero_point) * scale. One `scale` is a step."""

    name: IntegerType
    scale: float = 1.0
    zero_point: int = 0

    @property
    def is_plain(self) -> bool:
        """Whether each code stands for itself, as in an image."""
        return self.scale == 1 and self.zero_point == 0

    @property
    def lowest(self) -> float:
        return (CODES[self.name][0] - self.zero_point) * self.scale

    @property
    def highest(self) -> float:
        return (CODES[self.name][1] - self.zero_point) * self.scale

    def codes(self, values: Array | float) -> Array:
        """The nearest, with ties to even. Values past the type's ends saturate."""
        steps = np.round(np.asarray(values, float) / self.scale)
        return np.asarray(np.clip(steps + self.zero_point, *CODES[self.name]).astype(self.name))

    def real(self, codes: Array) -> Array:
        return np.asarray((codes.astype(float) - self.zero_point) * self.scale, np.float32)

    def rounded(self, values: Array) -> Array:
        return self.real(self.codes(values))

    def saturated(self, values: Array) -> Array:
        return np.asarray(np.clip(values, self.lowest, self.highest))


def weights_grid(w: Array) -> Grid:
    """Small whole numbers stand for themselves. Others get the finest power of two that fits."""
    peak = float(abs(w).max())
    if peak <= LARGEST_WEIGHT and (w == np.round(w)).all():
        return Grid("int8")
    return Grid("int8", 2.0 ** ceil(log2(peak / LARGEST_WEIGHT)))


def bias_grid(x: Grid, w: Array) -> Grid:
    """It is also the grid of a convolution's sums, before they are narrowed to the output's."""
    return Grid("int32", x.scale * weights_grid(w).scale)


def sums_grid(x: Grid, w: Array, peak: float) -> Grid:
    """The finest that holds a convolution's sums, of those that drop only their lowest bits."""
    finest = bias_grid(x, w).scale
    dropped_bits = ceil(log2(max(peak / finest / LARGEST_SUM, 1)))
    return Grid(x.name, finest * 2**dropped_bits, 128 if x.name == "uint8" else 0)
