"""Differences that fit inside the worst case of rounding, and that no rounding makes.

Rounding moves a cell by an amount that depends on the cell's fraction, and it is over before the
result is normalised. So it explains neither one shift of every cell, nor another normalisation.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from padcheck.core.black_box import LOW
from padcheck.core.layer import ROUNDOFF, SPARE_OPERATIONS, Array
from padcheck.drivers.identify.views import Normalisation

FEWEST_LEVELS = 32
"""Truncating and rounding to the nearest part at half of the cells, and hardly ever at all 32."""
_HIGHEST = 255
_IN_FLOAT32 = 1e-5
"""As a share of a channel's range. A normalisation is measured only this well."""
_HALF_BITS = (8, 11)
"""Of a number's digits, in bfloat16 and float16."""


def even_shifts(a: Array, b: Array) -> Array:
    """For each channel, what B adds to every cell of A, or 0. Both are channels-first."""
    if a.ndim < 3:
        return np.zeros(1)
    return np.array([_even_shift(a[:, c], b[:, c]) for c in range(a.shape[1])]).reshape(
        -1, *[1] * (a.ndim - 2)
    )


def _even_shift(a: Array, b: Array) -> float:
    if not (a.size and np.isfinite(a).all() and np.isfinite(b).all()):
        return 0
    inner = (a.min() < a) & (a < a.max())  # The others may have been cut off.
    if len(np.unique(a[inner])) < FEWEST_LEVELS:
        return 0
    shifts = b[inner].astype(float) - a[inner]
    noise = SPARE_OPERATIONS * ROUNDOFF * abs(a).max()
    return float(shifts.mean()) if np.ptp(shifts) <= noise < abs(shifts).min() else 0


class Scaling(NamedTuple):
    """A normalisation, by what each channel makes of 0 and of 255."""

    ends: Array
    doubt: Array
    """How far off the measurement of those may be."""

    @classmethod
    def of(cls, found: Normalisation, y: Array, is_exact: bool) -> Scaling:
        """With `is_exact`, undoing it in the result `y` gives whole numbers."""
        _, scales, shifts = found
        doubt = _IN_FLOAT32 * (abs(scales) * _HIGHEST + abs(shifts))
        if not is_exact:
            doubt = doubt + half_rounding(found, y)
        return cls(np.array([shifts, shifts + _HIGHEST * scales]), doubt)

    def parts_from(self, other: Scaling) -> Array:
        """For each channel."""
        return np.asarray(abs(self.ends - other.ends).max(0) > self.doubt + other.doubt)


def half_rounding(found: Normalisation, y: Array) -> Array:
    """For each channel, what a result in half precision does to its measured normalisation.

    That is a line through two points, each rounded twice, and drawn on to twice the second.
    """
    _, scales, shifts = found
    roundoff = next((2.0**-bits for bits in _HALF_BITS if _fits_in(y, bits)), 0)
    return np.asarray(2 * roundoff * (3 * abs(shifts) + 2 * abs(shifts + 2 * LOW * scales)))


def _fits_in(y: Array, bits: int) -> bool:
    return not (np.ldexp(np.frexp(y)[0], bits) % 1).any()
