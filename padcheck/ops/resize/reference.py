"""ONNX Resize, one axis at a time, with coordinates in exact arithmetic."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import ceil, inf, prod
from operator import ge, gt
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from padcheck.core.coordinates import Coordinates, Spacing
from padcheck.core.layer import ROUNDOFF, Array, Grad, Tensors
from padcheck.core.sampling import AT_ONCE, COORDINATE_OPERATIONS, Resample, Taps, blocks, clamped
from padcheck.core.windows import ceil_div
from padcheck.ops.resize.kernels import RADII, kernel_weights

SweptMethod = Literal["nearest", "linear", "cubic", "area"]
SweptRule = Literal["half_pixel", "align_corners", "asymmetric", "pytorch_half_pixel"]
"""Baselines hold a digest of the sweep's space, and shards its traits, so these two never grow."""
FilterMethod = Literal["lanczos3", "lanczos4", "lanczos5", "box", "hamming", "gaussian", "mitchell"]
Method = Literal[SweptMethod, FilterMethod]
CoordinateRule = Literal[SweptRule, "half_pixel_symmetric"]
NearestRule = Literal["round_up", "round_down", "floor", "ceil"]

FILTER_METHODS: tuple[FilterMethod, ...] = get_args(FilterMethod)

_WEIGHT_OPERATIONS = 16
"""Roundings allowed in evaluating a kernel, each as large as the kernel's peak makes it."""
_LONGEST_TINY_AXIS = 16
"""The readings of small cases meet the same few thousand such axes again and again."""
_LONGEST_SHORT_AXIS = 2**14
"""A case has room for only one axis that is longer, and its taps can take gigabytes."""
_ROUNDS_UP = {"round_up": (ge, 0.5), "round_down": (gt, 0.5), "floor": (ge, 1.0), "ceil": (gt, 0.0)}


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
    """The number of outputs, where it isn't floor(size * scale)."""
    placement: tuple[Fraction, Fraction] | None = None
    """The start and step, for a reading in which `coordinates` doesn't give them."""

    @property
    def outputs(self) -> int:
        if self.length is not None:
            return self.length
        new, old = self.scale.as_integer_ratio()
        return self.size * new // old

    @property
    def is_exact(self) -> bool:
        """Whether the scale is the ratio of the sizes, so that either can stand for the other."""
        new, old = self.scale.as_integer_ratio()
        return self.size * new == self.outputs * old

    @property
    def direction(self) -> int:
        """-1 if the scale is below 1, 1 if it is above, and else 0. Fractions compare slowly."""
        new, old = self.scale.as_integer_ratio()
        return (new > old) - (new < old)

    @property
    def squeeze(self) -> float:
        """Antialiasing multiplies distances by this, which widens the kernel."""
        return float(self.scale) if self.antialias and self.direction < 0 else 1.0

    @property
    def width(self) -> int:
        """How many taps each output has."""
        if self.method == "nearest":
            return 1
        if self.method == "area":
            return ceil_div(self.scale.denominator, self.scale.numerator) + 1
        return 2 * ceil(RADII[self.method] / self.squeeze)

    @property
    def is_long(self) -> bool:
        return max(self.size, self.outputs) > _LONGEST_SHORT_AXIS

    def line(self) -> tuple[Fraction, Fraction]:
        """Output cell i reads the input at start + i * step."""
        return self.placement or self.spacing().start_and_step()

    def spacing(self) -> Spacing:
        if self.placement is not None:
            return Spacing.of(*self.placement)
        (new, old), rule = self.scale.as_integer_ratio(), self.coordinates
        if rule == "asymmetric":
            return Spacing(0, old, new)
        if rule in ("align_corners", "pytorch_half_pixel") and self.outputs == 1:
            return Spacing(0, 0, 1)
        if rule == "align_corners":
            return Spacing(0, self.size - 1, self.outputs - 1) if self.outputs else Spacing(0, 0, 1)
        # What the outputs leave uncovered is shared between the two ends.
        uncovered = self.size * new - self.outputs * old if rule == "half_pixel_symmetric" else 0
        return Spacing(old - new + uncovered, 2 * old, 2 * new)

    def windows(self) -> Spacing:
        """For area: output cell i averages the stretch from i / scale to (i + 1) / scale."""
        return Spacing(0, self.scale.denominator, self.scale.numerator)

    def samples(self) -> Coordinates:
        return self.spacing().samples(self.outputs)

    def taps(self) -> Taps:
        longest = max(self.size, self.outputs)
        if longest <= _LONGEST_TINY_AXIS:
            return _tiny_taps(self)
        return _short_taps(self) if longest <= _LONGEST_SHORT_AXIS else _long_taps(self)

    def taps_at(self, at: Coordinates, spare: int = 0) -> Taps:
        """With `spare` cells more at each end of the kernel."""
        if self.method == "nearest":
            return Taps.copying(self.size, nearest_cells(at, self.nearest))
        size, squeeze, reach = self.size, self.squeeze, self.width // 2 + spare
        shape = len(at.whole), 2 * reach
        if prod(shape) <= AT_ONCE:
            cells, weights = self.kernel_at(at, np.arange(1 - reach, 1 + reach), size, squeeze)
            return Taps.normalised(size, cells.astype(np.int32, copy=False), weights)
        cells, weights = np.empty(shape, np.int32), np.empty(shape)
        for block in blocks(*shape):
            rows, columns = block
            some = Coordinates(at.whole[rows], at.part[rows])
            offsets = np.arange(columns.start + 1 - reach, columns.stop + 1 - reach)
            cells[block], weights[block] = self.kernel_at(some, offsets, size, squeeze)
        return Taps.normalised(size, cells, weights)

    def kernel_at(
        self, at: Coordinates, offsets: Array, size: int | Array, squeeze: float | Array
    ) -> tuple[Array, Array]:
        """The cells at those offsets from each sample, and their weights before normalising.

        `size` and `squeeze` may be columns, for the samples of several axes.
        """
        unclamped = at.whole[:, None] + offsets
        cells = clamped(unclamped, size)
        weights = kernel_weights(self.method, (offsets - at.part[:, None]) * squeeze, self.cubic_a)
        # A box of one cell has no others to reweight, so it reads the edge.
        if self.exclude_outside and (self.method != "box" or self.squeeze < 1):
            weights[unclamped != cells] = 0
        return cells, weights

    def largest_weights(self) -> Taps:
        """How large each weight could be, if the samples and the kernel were in float32."""
        at = self.samples()
        taps = self.taps_at(at, spare=1)
        change = np.zeros(taps.weights.shape)
        # A box's weights change only where a tie is tipped, which is reported and not excused.
        if self.method != "box":
            drift = COORDINATE_OPERATIONS * ROUNDOFF * (self.size + 1)
            # The two moves are added, since a Gaussian's cut-off can jump against the slope, and
            # can be passed at both ends at once.
            for part in (at.part - drift, at.part + drift):
                moved = self.taps_at(at._replace(part=part), spare=1)
                change += abs(moved.weights - taps.weights)
        evaluating = _WEIGHT_OPERATIONS * ROUNDOFF * self.squeeze
        return taps._replace(weights=abs(taps.weights) + change + evaluating)


@dataclass(frozen=True)
class _TapsOnDemand(Sequence[Taps]):
    """A diagnosis holds a dozen variants of a layer, and needs the taps of one at a time."""

    axes: tuple[ResizeAxis, ...]

    def __len__(self) -> int:
        return len(self.axes)

    def __getitem__(self, index: Any) -> Any:
        return self.axes[index].taps()


@dataclass(frozen=True, eq=False)
class Resize(Resample):
    axes: tuple[ResizeAxis, ...]

    @classmethod
    def along(cls, axes: tuple[ResizeAxis, ...]) -> Resize:
        for axis in axes:
            if axis.is_long:
                return cls(_TapsOnDemand(axes), axes)
        return cls(tuple(map(ResizeAxis.taps, axes)), axes)

    @property
    def size(self) -> tuple[int, ...]:
        return tuple([axis.outputs for axis in self.axes])

    def widening(self) -> float:
        if self.axes[0].method not in FILTER_METHODS:
            return super().widening()
        return prod(1 / axis.squeeze for axis in self.axes)

    def most_rounding(self, peak: float) -> float:
        return super().most_rounding(peak) if self._has_quick_bounds else inf

    def most_gradient_rounding(self, peak: float) -> float:
        return super().most_gradient_rounding(peak) if self._has_quick_bounds else inf

    def rounding_floor(self, least: float) -> float:
        return super().rounding_floor(least) if self._has_quick_bounds else 0.0

    @property
    def _has_quick_bounds(self) -> bool:
        return self.axes[0].method not in FILTER_METHODS and isinstance(self.taps, tuple)

    def drift(self, data: Tensors, grad: Grad, magnitude: Array) -> Array:
        """Counting every cell of a long kernel in full would let another kernel pass for it."""
        # On a long axis a sample can move so far that a weight rises and falls again on the way.
        if self.axes[0].method not in FILTER_METHODS or any(axis.is_long for axis in self.axes):
            return super().drift(data, grad, magnitude)
        largest = Resample(tuple(axis.largest_weights() for axis in self.axes))
        growth = largest.compute(data.magnitudes(), grad) - magnitude
        return np.asarray(np.nan_to_num(growth, posinf=0))


def nearest_cells(at: Coordinates, rule: NearestRule) -> Array:
    passes, limit = _ROUNDS_UP[rule]
    return np.asarray(at.whole + passes(at.part, limit))


def _exact_taps(axis: ResizeAxis) -> Taps:
    taps = _area_taps(axis) if axis.method == "area" else axis.taps_at(axis.samples())
    return taps.read_only()


_tiny_taps = lru_cache(maxsize=2048)(_exact_taps)
_short_taps = lru_cache(maxsize=256)(_exact_taps)
_long_taps = lru_cache(maxsize=1)(_exact_taps)


def _area_taps(axis: ResizeAxis) -> Taps:
    whole, part = axis.windows().samples(axis.outputs + 1)
    starts, ends = Coordinates(whole[:-1], part[:-1]), Coordinates(whole[1:], part[1:])
    return Taps.normalised(axis.size, *area_weights(starts, ends, axis.width, axis.size))


def area_weights(
    starts: Coordinates, ends: Coordinates, width: int, size: int | Array
) -> tuple[Array, Array]:
    """The first `width` cells from each start, and how much of each lies before the end."""
    offsets = np.arange(width)
    low, high = starts.part[:, None], (ends.whole - starts.whole + ends.part)[:, None]
    overlap = np.maximum(np.minimum(offsets + 1, high) - np.maximum(offsets, low), 0)
    cells = starts.whole[:, None] + offsets
    overlap[cells >= size] = 0
    return clamped(cells, size), overlap
