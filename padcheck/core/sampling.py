"""Reading an axis at exact fractional coordinates: the ground that resize and crop share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from typing import NamedTuple

import numpy as np

from padcheck.core.layer import (
    FLOAT32_TINY,
    MODERATE,
    ROUNDOFF,
    SPARE_OPERATIONS,
    Array,
    Footprint,
    Grad,
    Layer,
    Tensors,
)
from padcheck.core.spread import spread_of

COORDINATE_OPERATIONS = 8
"""Roundings allowed in one coordinate, times the steepest slope of an interpolation kernel."""
NO_WEIGHT = 1e-5
"""A picture leaves out the cells that weigh less."""
AT_ONCE = 2**18
_CELL_NUMBERS = np.arange(2**12, dtype=np.int32)


def blocks(rows: int, columns: int, at_once: int = AT_ONCE) -> Iterator[tuple[slice, slice]]:
    """A table in pieces, so that work on a very long axis needs little memory beside the table."""
    width = min(columns, at_once)
    height = at_once // width
    for top in range(0, rows, height):
        for left in range(0, columns, width):
            yield slice(top, top + height), slice(left, min(left + width, columns))


def clamped(cells: Array, size: int | Array) -> Array:
    """On a short axis, `clip` takes several times as long."""
    if isinstance(size, int) and size <= len(_CELL_NUMBERS) and cells.dtype.kind == "i":
        return _CELL_NUMBERS[:size].take(cells, mode="clip")
    return np.asarray(np.minimum(np.maximum(cells, 0), size - 1))


@lru_cache(maxsize=1024)
def _ones(shape: tuple[int, ...]) -> Array:
    return np.broadcast_to(1.0, shape)


class Taps(NamedTuple):
    """For each output cell: which of an axis's `size` cells it reads, and their weights."""

    size: int
    cells: Array
    weights: Array

    @classmethod
    def copying(cls, size: int, cells: Array) -> Taps:
        column = clamped(cells, size).astype(np.int32, copy=False)[:, None]
        return cls(size, column, _ones(column.shape))

    @classmethod
    def normalised(cls, size: int, cells: Array, weights: Array) -> Taps:
        """Each output's weights are scaled to add up to 1, in place."""
        weights /= np.add.reduce(weights, 1, keepdims=True)
        return cls(size, cells, weights)

    @property
    def interpolates(self) -> bool:
        return bool(self.cells.shape[1] > 1)

    @property
    def keeps_one_cell(self) -> bool:
        """Whether it gives back the only cell as it is, provided that the cell is finite."""
        if self.size > 1 or len(self.cells) != 1:
            return False
        (weights,) = self.weights.tolist()
        return 1 in weights and weights.count(0) == len(weights) - 1

    def read_only(self) -> Taps:
        self.cells.setflags(write=False)
        self.weights.setflags(write=False)
        return self

    def read(self, x: Array, axis: int) -> Array:
        along = x.swapaxes(axis, -1)
        if along.size * self.cells.size <= AT_ONCE:
            sums: Array = np.add.reduce(along.take(self.cells, -1) * self.weights, -1)
            return sums.swapaxes(axis, -1)
        total: Array = along[..., self.cells[:, 0]] * self.weights[:, 0]
        # A long axis that shrinks to a few cells has millions of taps, too many to take singly.
        at_once = max(1, AT_ONCE // max(1, total.size))
        for first in range(1, self.cells.shape[1], at_once):
            taps = slice(first, first + at_once)
            total += np.einsum(
                "...ij,ij->...i", along[..., self.cells[:, taps]], self.weights[:, taps]
            )
        return total.swapaxes(axis, -1)

    def write(self, y: Array, axis: int) -> Array:
        """The adjoint of `read`."""
        along = y.swapaxes(axis, -1)
        x = np.zeros((*along.shape[:-1], self.size))
        # With one flat index, `add.at` is several times as quick.
        firsts = np.arange(0, x.size, self.size).reshape(*x.shape[:-1], 1, 1)
        outputs, width = self.cells.shape
        for rows, taps in blocks(outputs, width, AT_ONCE // (firsts.size + 1) + 1):
            terms = np.multiply(along[..., rows, None], self.weights[rows, taps], order="C")
            np.add.at(x.ravel(), (firsts + self.cells[rows, taps]).ravel(), terms.ravel())
        return x.swapaxes(axis, -1)

    def neighbourhood(self) -> Taps:
        """Weight 1 on every cell that a coordinate could reach if it were rounded differently."""
        if not self.interpolates:
            return self
        cells = np.concatenate([np.maximum(self.cells[:, :1] - 1, 0), self.cells], 1)
        return Taps(self.size, cells, _ones(cells.shape))


def _widening(widths: Sequence[int]) -> float:
    return prod([width / 4 for width in widths if width > 4])


def least_drift(widths: Sequence[int]) -> float:
    """With so many taps on each axis: for each cell of the axes' length, if every input is 1."""
    if min(widths, default=1) == 1:
        return 0.0
    within_reach = prod([width + 1 for width in widths])
    return ROUNDOFF * COORDINATE_OPERATIONS / _widening(widths) * within_reach


@dataclass(frozen=True, eq=False)
class Resample(Layer):
    """A weighted sum along each spatial axis in turn."""

    taps: Sequence[Taps]

    @property
    def size(self) -> tuple[int, ...]:
        return tuple([len(taps.cells) for taps in self.taps])

    def forward(self, data: Tensors) -> Array:
        y = data.x
        for axis, taps in enumerate(self.taps, 2):
            if not (taps.keeps_one_cell and spread_of(data.x).peak < MODERATE):
                y = taps.read(y, axis)
        # Where nothing was read, the result must still be a new array, and in float64.
        return np.add(y, 0.0, dtype=float) if y is data.x and self.taps else y

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        for axis, taps in enumerate(self.taps, 2):
            dy = taps.write(dy, axis)
        return dy

    def _widened(self) -> Resample:
        return Resample(tuple(taps.neighbourhood() for taps in self.taps))

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        if grad or data.finite() or not any(taps.interpolates for taps in self.taps):
            return False
        # Next to inf or NaN, kernels differ freely: 0 * inf, and a + (b - a) * t, give NaN.
        reached = self._widened().forward(Tensors(~np.isfinite(data.x))) > 0
        must_be_nan = self.magnitude(Tensors(np.isnan(data.x)), None) > 1e-3
        return np.logical_and(reached, ~must_be_nan)

    def terms(self, data: Tensors, grad: Grad) -> int:
        if grad:
            return prod(int(np.bincount(taps.cells.ravel()).max()) for taps in self.taps)
        return prod(taps.cells.shape[1] for taps in self.taps)

    def magnitude(self, data: Tensors, grad: Grad) -> Array:
        positive = Resample(tuple(Taps(n, cells, abs(w)) for n, cells, w in self.taps))
        return positive.compute(data.magnitudes(), grad)

    def squared_terms(self, data: Tensors, grad: Grad) -> Array:
        """A small weight is often 1 less a large one, and is then off as much as that is."""
        if not grad and not any(taps.interpolates for taps in self.taps):
            return np.zeros((*data.x.shape[:2], *self.size))

        def squared(taps: Taps) -> Taps:
            floor = abs(taps.weights).max(1, keepdims=True) / taps.cells.shape[1]
            return taps._replace(weights=np.maximum(abs(taps.weights), floor) ** 2)

        return Resample(tuple(map(squared, self.taps))).compute(data.squares(), grad)

    def rounding(self, data: Tensors, grad: Grad, magnitude: Array) -> Array:
        if not grad and not any(taps.interpolates for taps in self.taps):
            return super().rounding(data, grad, 0 * magnitude)
        drift = self.drift(data, grad, magnitude)
        return np.asarray(super().rounding(data, grad, magnitude) + drift)

    def most_rounding(self, peak: float) -> float:
        """No weight is past 2, and a cell has one more neighbour than it has taps."""
        reach, terms, length = peak, 1, 0
        for size, cells, _ in self.taps:
            count = cells.shape[1]
            reach, terms, length = reach * 2 * (count + 1), terms * count, length + size
        operations = terms + 2 * SPARE_OPERATIONS + COORDINATE_OPERATIONS * length + 1
        return operations * (ROUNDOFF * reach + FLOAT32_TINY)

    def most_gradient_rounding(self, peak: float) -> float:
        """No weight is past 2, and no cell has more terms than the one that is reached most."""
        terms = prod([int(np.bincount(t.neighbourhood().cells.ravel()).max()) for t in self.taps])
        summing = (terms + SPARE_OPERATIONS + 1) * 2 ** len(self.taps)
        drifting = COORDINATE_OPERATIONS * sum([taps.size for taps in self.taps]) + 16
        # An axis that doesn't interpolate has its own weights in the drift.
        drifting *= 2 ** sum([not taps.interpolates for taps in self.taps])
        return float(summing + drifting) * (ROUNDOFF * terms * peak + FLOAT32_TINY)

    def least_rounding(self, data: Tensors) -> Array | float:
        """The drift alone, without the neighbours, or the axes that have one cell."""
        length = sum([taps.size for taps in self.taps if taps.interpolates])
        if not length:
            return 0.0
        within_reach = abs(data.x)
        for axis, (size, cells, _) in enumerate(self.taps, 2):
            if size > 1 or len(cells) > 1:
                within_reach = Taps(size, cells, _ones(cells.shape)).read(within_reach, axis)
        return ROUNDOFF * COORDINATE_OPERATIONS * length / self.widening() * within_reach

    def rounding_floor(self, least: float) -> float:
        """The drift alone, as if every cell within reach were the least."""
        drift = least_drift([taps.cells.shape[1] for taps in self.taps])
        return drift * sum([taps.size for taps in self.taps]) * least

    def drift(self, data: Tensors, grad: Grad, magnitude: Array) -> Array:
        """For each cell, how far the rounding of coordinates and weights can move it."""
        # A float32 coordinate is off in proportion to the axis's length, and every weight with it.
        # Weights near zero are off as much as the others, so all cells within reach count in full.
        length = sum(taps.size for taps in self.taps if taps.interpolates)
        within_reach = self._widened().compute(data.magnitudes(), grad)
        within_reach = np.where(np.isfinite(within_reach), within_reach, 0)
        operations = COORDINATE_OPERATIONS * length / (1 if grad else self.widening()) + 16
        return np.asarray(ROUNDOFF * operations * within_reach)

    def widening(self) -> float:
        """At least how many times lower the weights are for being spread over more cells."""
        return _widening([taps.cells.shape[1] for taps in self.taps])

    def carried(self, data: Tensors, error: Array) -> Array:
        unknown = ~np.isfinite(error)
        moved = super().carried(data, np.where(unknown, 0, error))
        # A weight of 0 doesn't keep NaN out, so an unknown cell spoils all that come near it.
        return np.where(self._widened().forward(Tensors(unknown)) > 0, np.inf, moved)

    def samplers(self) -> Sequence[Layer]:
        return (self,)

    def shifted(self) -> Iterator[Layer]:
        every_axis = tuple(self.taps)
        for index, taps in enumerate(every_axis):
            for step in (-1, 1):
                moved = taps._replace(cells=(taps.cells + step).clip(0, taps.size - 1))
                yield Resample((*every_axis[:index], moved, *every_axis[index + 1 :]))

    def footprint(self, axis: int, image: int = 0) -> Footprint:
        size, cells, weights = self.taps[axis]

        def positions(sample: int) -> list[int]:
            read: list[int] = cells[sample][abs(weights[sample]) > NO_WEIGHT].tolist()
            return read

        def weighed(sample: int) -> dict[int, float]:
            """At an edge, several taps read one cell."""
            read, places = np.unique(cells[sample], return_inverse=True)
            sums = zip(read.tolist(), np.bincount(places, weights[sample]).tolist(), strict=True)
            return {cell: weight for cell, weight in sums if abs(weight) > NO_WEIGHT}

        return Footprint(size, 0, 0, len(cells), positions, weighed)
