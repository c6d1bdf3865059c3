"""Pools, over fixed or adaptive windows. Padding is never a value: it can't win a maximum."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf, prod
from typing import Any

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
    outer,
    overflows,
)
from padcheck.core.windows import AdaptiveAxis, Axis, reads
from padcheck.ops.pool.tables import (
    fold_by_tables,
    route_by_tables,
    spread_by_tables,
    suit_tables,
    winners_by_tables,
)
from padcheck.ops.window.reference import A, Sliding

POW_OPERATIONS = 64
"""pow is usually exp(p * log(x)), which magnifies the logarithm's rounding."""


def _add_at(x: Array, cells: Any, values: Array) -> None:
    if isinstance(cells[-1], slice):
        x[cells] += values
    else:  # Adaptive windows can share a cell, which += would add to only once.
        np.add.at(x, cells, values)


def _fold_stretches(rows: Array, axis: AdaptiveAxis, combine: np.ufunc) -> Array:
    """`reduceat` combines from each edge up to the next, so every other result is a window's."""
    edges = np.empty(2 * axis.windows, np.intp)
    edges[::2], edges[1::2] = axis.bounds()
    # An edge must be the number of a row, so there is one to spare at the end.
    return combine.reduceat(np.concatenate([rows, rows[:1]], dtype=float), edges)[::2]


def power(x: Array, exponent: float) -> Array:
    """Multiplying is quicker than `pow`, which is ten times slower still on negative numbers."""
    if exponent == 3:
        return np.asarray(x * x * x)
    return np.divide(1, x * x) if exponent == -2 else x**exponent


@dataclass(frozen=True)
class Pool(Sliding[A]):
    def fold(self, x: Array, combine: np.ufunc = np.add, start: float = 0.0) -> Array:
        """Combines the real cells of each window, along one axis after another."""
        if suit_tables(self.axes, x, adds_values=combine is np.add):
            return fold_by_tables(self.axes, x, combine, start)
        for number, axis in enumerate(self.axes):
            rows = x.swapaxes(0, 2 + number)
            if isinstance(axis, AdaptiveAxis):
                folded = combine(start, _fold_stretches(rows, axis, combine))
            else:
                folded = np.empty((axis.windows, *rows.shape[1:]))
                folded.fill(start)
                for _, windows, cells in axis.taps():
                    combine(so_far := folded[windows], rows[cells], out=so_far)
            x = folded.swapaxes(0, 2 + number)
        return np.ascontiguousarray(x)

    def spread(self, y: Array) -> Array:
        """Adds each window's value to all of its cells: the adjoint of a summing `fold`."""
        if suit_tables(self.axes, y, adds_values=True):
            return spread_by_tables(self.axes, y)
        x = np.zeros((*y.shape[:2], *[axis.size for axis in self.axes]))
        for _, windows, cells in reads(self.axes):
            _add_at(x, cells, y[windows])
        return x

    def real_cells(self) -> Array:
        return outer([axis.coverage(0, axis.size) for axis in self.axes])

    def has_empty_window(self) -> bool:
        """An axis without windows leaves none at all."""
        is_any_empty = any(axis.has_empty_window() for axis in self.axes)
        return is_any_empty and all(axis.windows > 0 for axis in self.axes)

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        return not grad and self.has_empty_window() and np.equal(self.real_cells(), 0)

    def most_cells(self) -> int:
        """No window reads more cells of the input."""
        return prod([axis.most_cells() for axis in self.axes])

    def terms(self, data: Tensors, grad: Grad) -> int:
        if grad:
            return int(self.spread(np.ones((1, 1, *[axis.windows for axis in self.axes]))).max())
        return self.most_cells()


@dataclass(frozen=True)
class AvgPool(Pool[A]):
    count_pad: bool = False
    divisor: int | None = None

    def divisors(self) -> list[Array]:
        """Per axis, each window's count. Declared padding may count; ceil's overhang never does."""
        if self.divisor:
            first, *others = [np.ones(axis.windows) for axis in self.axes]
            return [self.divisor * first, *others]
        return [
            axis.coverage(-axis.before, axis.size + axis.after)
            if self.count_pad and isinstance(axis, Axis)
            else axis.coverage(0, axis.size)
            for axis in self.axes
        ]

    def forward(self, data: Tensors) -> Array:
        return np.divide(self.fold(data.x), outer(self.divisors()))

    def footprint(self, axis: int, image: int = 0) -> Footprint:
        windows = super().footprint(axis)
        if not self.has_windows:
            return windows
        return windows._replace(divisor=self.divisors()[axis].tolist().__getitem__)

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        return self.spread(dy / outer(self.divisors()))

    def squared_terms(self, data: Tensors, grad: Grad) -> Array:
        if data.dy is not None and grad:
            return self.spread(np.square(data.dy / outer(self.divisors())))
        return np.divide(self.magnitude(data.squares(), None), outer(self.divisors()))

    def largest_sums(self, data: Tensors, grad: Grad, magnitude: Array) -> Array:
        return magnitude if grad else np.multiply(magnitude, outer(self.divisors()))

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        if grad or (sizes := abs(data.x)).max() < MODERATE:
            return super().undefined(data, grad)
        return np.asarray(overflows(self.fold(sizes)) | super().undefined(data, grad))

    def most_rounding(self, peak: float) -> float:
        """A divisor is at least 1, or it leaves no finite cell."""
        terms = self.most_cells()
        return (terms + SPARE_OPERATIONS + 1) * (ROUNDOFF * terms * peak + FLOAT32_TINY)


@dataclass(frozen=True)
class LpPool(Pool[Axis]):
    p: float = 2

    def powers(self, x: Array) -> Array:
        return self.fold(power(np.abs(x, dtype=float), self.p))

    def forward(self, data: Tensors) -> Array:
        return np.power(self.powers(data.x), 1 / self.p)

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        slope = np.sign(data.x) * np.abs(data.x, dtype=float) ** (self.p - 1)
        return np.multiply(slope, self.spread(dy * power(self.forward(data), 1 - self.p)))

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        sizes, limit = abs(data.x), MODERATE ** (1 / max(self.p, 1))
        # Then no sum of powers leaves float32's range, and only an empty window's is 0.
        if sizes.min() > 1 / limit and sizes.max() < limit:
            return super().undefined(data, grad)
        with np.errstate(all="ignore"):
            powers = self.powers(data.x)
        out_of_range = overflows(powers) | ((powers > 0) & (powers < FLOAT32_TINY * 2**24))
        if grad:
            # A norm has no derivative at zero.
            at_zero = (data.x == 0) & (self.p <= 1)
            return np.asarray((self.spread(out_of_range | (powers == 0)) > 0) | at_zero)
        return np.logical_or(out_of_range, super().undefined(data, grad))

    def terms(self, data: Tensors, grad: Grad) -> int:
        return super().terms(data, grad) + self.most_cells() + POW_OPERATIONS

    def most_rounding(self, peak: float) -> float:
        if self.p < 1:
            return inf
        operations = 2 * self.most_cells() + POW_OPERATIONS + SPARE_OPERATIONS + 1
        largest_norm: float = peak * self.most_weight() ** (1 / self.p)
        return operations * (ROUNDOFF * largest_norm + FLOAT32_TINY)

    def most_weight(self) -> float:
        """No sum of powers is more than this many times its largest."""
        return self.most_cells()

    def squared_terms(self, data: Tensors, grad: Grad) -> Array:
        if grad:
            return super().squared_terms(data, grad)
        # A cell's term is its power's share of the norm.
        shares = self.fold(np.abs(data.x, dtype=float) ** (2 * self.p)) / self.powers(data.x) ** 2
        return np.asarray(shares * self.forward(data) ** 2)

    def largest_sums(self, data: Tensors, grad: Grad, magnitude: Array) -> Array:
        powers = self.powers(data.x)
        if data.dy is not None and grad:
            slopes = np.abs(data.x, dtype=float) ** (self.p - 1) * self.spread(abs(data.dy))
            return np.asarray(np.fmax(np.fmax(magnitude, slopes), self.spread(powers)))
        return np.asarray(np.fmax(magnitude, powers))

    def hides_overflow(self, grad: Grad) -> bool:
        """A gradient is divided by the norm."""
        return grad is not None

    def carried(self, data: Tensors, error: Array) -> Array:
        """A norm grows with each cell's magnitude, so it lies between these two."""
        low, high = np.maximum(abs(data.x) - error, 0), abs(data.x) + error
        return np.subtract(self.forward(Tensors(high)), self.forward(Tensors(low)))


@dataclass(frozen=True)
class MaxPool(Pool[A]):
    def maxima(self, x: Array) -> Array:
        return self.fold(x, np.maximum, -np.inf)

    def forward(self, data: Tensors) -> Array:
        return self.maxima(data.x)

    def route(self, x: Array, y: Array) -> Array:
        """Adds each window's value in `y` to the cells of `x` that hold its maximum."""
        if suit_tables(self.axes, x, adds_values=True):
            return route_by_tables(self.axes, x, y.astype(float, copy=False))
        maxima, routed = self.maxima(x), np.zeros(x.shape)
        for _, windows, cells in reads(self.axes):
            _add_at(routed, cells, np.where(x[cells] == maxima[windows], y[windows], 0))
        return routed

    def holders(self, x: Array, chosen: Array | None = None) -> Array:
        """The cells of `x` that hold the maximum of a chosen window. By default, of any."""
        if suit_tables(self.axes, x):
            every = (*x.shape[:2], *[axis.windows for axis in self.axes])
            return route_by_tables(self.axes, x, np.ones(every, bool) if chosen is None else chosen)
        maxima, holders = self.maxima(x), np.zeros(x.shape, bool)
        for _, windows, cells in reads(self.axes):
            holds = x[cells] == maxima[windows]
            _add_at(holders, cells, holds if chosen is None else holds & chosen[windows])
        return holders

    def winners(self, x: Array) -> Array:
        """For each window, how many cells hold its maximum: 0 if it is empty or holds NaN."""
        if suit_tables(self.axes, x):
            return winners_by_tables(self.axes, x)
        maxima = self.maxima(x)
        counts = np.zeros(maxima.shape)
        for _, windows, cells in reads(self.axes):
            counts[windows] += x[cells] == maxima[windows]
        return counts

    def contested(self, x: Array, winners: Array) -> Array:
        """The cells that tie for a maximum, or share a window with NaN."""
        tied = self.holders(x, winners > 1)
        return tied if winners.all() else np.logical_or(tied, self.spread(winners == 0) > 0)

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        return self.route(data.x, dy)

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        if not grad:
            empty = super().undefined(data, grad)
            has_nan = np.count_nonzero(np.isnan(data.x))
            return np.logical_or(np.isnan(self.maxima(data.x)), empty) if has_nan else empty
        if self.has_empty_window():
            return True  # Nothing says where the gradient of a window wholly in padding goes.
        winners = self.winners(data.x)
        return self.contested(data.x, winners) if np.count_nonzero(winners != 1) else False

    def most_rounding(self, peak: float) -> float:
        """A copy is allowed the one rounding that any result is."""
        return ROUNDOFF * peak + (self.most_cells() + SPARE_OPERATIONS) * FLOAT32_TINY

    def magnitude(self, data: Tensors, grad: Grad) -> Array:
        if grad:
            return self.compute(data.magnitudes()._replace(x=data.x), grad)
        return np.zeros((*data.x.shape[:2], *self.size))  # A maximum is a copy: nothing rounds.

    def carried(self, data: Tensors, error: Array) -> Array:
        return self.fold(error, np.maximum)

    def shifted(self) -> Iterator[Layer]:
        return iter(())
