"""Where samples lie on an axis, in exact arithmetic."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from padcheck.core.layer import Array

_EXACT_IN_FLOAT64 = 2**53


class Spacing(NamedTuple):
    """Sample i lies at (first + i * stride) / unit. Whole numbers are quicker than fractions."""

    first: int
    stride: int
    unit: int

    @classmethod
    def of(cls, start: Fraction, step: Fraction) -> Spacing:
        unit = start.denominator * step.denominator
        return cls(start.numerator * step.denominator, step.numerator * start.denominator, unit)

    def start_and_step(self) -> tuple[Fraction, Fraction]:
        return Fraction(self.first, self.unit), Fraction(self.stride, self.unit)

    def fits_float64(self, count: int) -> bool:
        first, stride, unit = self
        return max(unit, abs(first) + abs(stride) * count) < _EXACT_IN_FLOAT64

    def samples(self, count: int) -> Coordinates:
        first, stride, unit = self
        if self.fits_float64(count):
            return Coordinates.of_ratios(first + stride * np.arange(count, dtype=np.int64), unit)
        scaled = first + stride * np.arange(count, dtype=object)
        return Coordinates((scaled // unit).astype(np.int64), (scaled % unit / unit).astype(float))


class Coordinates(NamedTuple):
    """Positions as whole + part, with part in [0, 1), so that edges and ties stay exact."""

    whole: Array
    part: Array

    @classmethod
    def exact(cls, start: Fraction, step: Fraction, count: int) -> Coordinates:
        return Spacing.of(start, step).samples(count)

    @classmethod
    def end_to_end(
        cls, spacings: Sequence[Spacing], counts: Array, skipped: int = 0
    ) -> Coordinates:
        """The samples of each spacing in turn, from number `skipped` on. All must fit float64."""
        first, stride, unit = np.array(list(zip(*spacings, strict=True))).repeat(counts, 1)
        numbers = np.arange(len(first)) - (counts.cumsum() - counts - skipped).repeat(counts)
        return cls.of_ratios(first + stride * numbers, unit)

    @classmethod
    def of_ratios(cls, numerators: Array, denominators: Array | int) -> Coordinates:
        whole, rest = np.divmod(numerators, denominators)
        return cls(whole, rest / denominators)

    @classmethod
    def of(cls, positions: Array) -> Coordinates:
        whole = np.floor(positions.astype(float))
        return cls(whole.astype(np.int64), positions - whole)
