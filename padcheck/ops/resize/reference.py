"""ONNX Resize, one axis at a time, with coordinates in exact arithmetic."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import ceil
from typing import Literal, NamedTuple

import numpy as np

from padcheck.core.layer import Array
from padcheck.core.sampling import Coordinates, Resample, Taps

Method = Literal["nearest", "linear", "cubic", "area"]
CoordinateRule = Literal["half_pixel", "align_corners", "asymmetric", "pytorch_half_pixel"]
NearestRule = Literal["round_up", "round_down", "floor", "ceil"]


class ResizeAxis(NamedTuple):
    size: int
    scale: Fraction
    method: Method = "linear"
    coordinates: CoordinateRule = "half_pixel"
    nearest: NearestRule = "round_up"
    antialias: bool = False
    cubic_a: float = -0.75
    exclude_outside: bool = False
    length: int | None = None
    """The number of outputs, for a reading in which `scale` doesn't give it."""
    placement: tuple[Fraction, Fraction] | None = None
    """The start and step, for a reading in which `coordinates` doesn't give them."""

    @property
    def outputs(self) -> int:
        return (
            self.size * self.scale.numerator // self.scale.denominator
            if self.length is None
            else self.length
        )

    def line(self) -> tuple[Fraction, Fraction]:
        """Output cell i reads the input at start + i * step."""
        if self.placement is not None:
            return self.placement
        zero, step = Fraction(0), 1 / self.scale
        if self.coordinates == "asymmetric":
            return zero, step
        if self.coordinates == "align_corners":
            return zero, Fraction(self.size - 1, self.outputs - 1) if self.outputs > 1 else zero
        if self.coordinates == "pytorch_half_pixel" and self.outputs == 1:
            return zero, zero
        return (step - 1) / 2, step

    def taps(self) -> Taps:
        return _exact_taps(self)

    def taps_at(self, at: Coordinates) -> Taps:
        if self.method == "nearest":
            return Taps.copying(self.size, nearest_cells(at, self.nearest))
        squeeze = min(float(self.scale), 1.0) if self.antialias else 1.0
        reach = ceil((1 if self.method == "linear" else 2) / squeeze)
        offsets = np.arange(1 - reach, reach + 1)
        distance = abs(offsets - at.part[:, None]) * squeeze
        if self.method == "linear":
            weights = np.maximum(1 - distance, 0)
        else:
            weights = _cubic(distance, self.cubic_a)
        cells = at.whole[:, None] + offsets
        clamped = cells.clip(0, self.size - 1)
        if self.exclude_outside:
            weights = np.where(cells == clamped, weights, 0)
        return Taps(self.size, clamped, weights / weights.sum(1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Resize(Resample):
    axes: tuple[ResizeAxis, ...]

    @classmethod
    def along(cls, axes: tuple[ResizeAxis, ...]) -> Resize:
        return cls(tuple([axis.taps() for axis in axes]), axes)


def nearest_cells(at: Coordinates, rule: NearestRule) -> Array:
    rounds_up = {
        "round_up": at.part >= 0.5,
        "round_down": at.part > 0.5,
        "floor": at.part >= 1,
        "ceil": at.part > 0,
    }
    return np.add(at.whole, rounds_up[rule])


@lru_cache(maxsize=256)
def _exact_taps(axis: ResizeAxis) -> Taps:
    if axis.method == "area":
        return _area_taps(axis)
    return axis.taps_at(Coordinates.exact(*axis.line(), axis.outputs))


def _cubic(distance: Array, a: float) -> Array:
    """Keys's cubic convolution kernel."""
    near = ((a + 2) * distance - (a + 3)) * distance**2 + 1
    far = a * (distance - 1) * (distance - 2) ** 2
    return np.where(distance <= 1, near, np.where(distance < 2, far, 0))


def _area_taps(axis: ResizeAxis) -> Taps:
    """Output cell i averages the stretch from i / scale to (i + 1) / scale."""
    edges = Coordinates.exact(Fraction(0), 1 / axis.scale, axis.outputs + 1)
    offsets = np.arange(ceil(1 / axis.scale) + 1)
    low, high = edges.part[:-1, None], (np.diff(edges.whole) + edges.part[1:])[:, None]
    overlap = np.maximum(np.minimum(offsets + 1, high) - np.maximum(offsets, low), 0)
    cells = edges.whole[:-1, None] + offsets
    overlap[cells >= axis.size] = 0
    return Taps(axis.size, cells.clip(0, axis.size - 1), overlap / overlap.sum(1, keepdims=True))
