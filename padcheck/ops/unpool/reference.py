"""A max pool with indices, and the unpool that puts each maximum back."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from padcheck.core.layer import Array, Grad, Tensors
from padcheck.core.windows import Axis, reads
from padcheck.ops.pool.reference import MaxPool


@dataclass(frozen=True)
class PoolUnpool(MaxPool[Axis]):
    """Each maximum in its place, and 0 elsewhere."""

    @property
    def size(self) -> tuple[int, ...]:
        pooled = super().size
        return tuple([axis.size for axis in self.axes]) if min(pooled) > 0 else pooled

    def _kept(self, x: Array) -> Array:
        maxima, kept = self.maxima(x), np.zeros(x.shape, bool)
        for _, windows, cells in reads(self.axes):
            kept[cells] |= x[cells] == maxima[windows]
        return kept

    def forward(self, data: Tensors) -> Array:
        return np.where(self._kept(data.x), data.x.astype(float), 0.0)

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        return np.where(self._kept(data.x), dy, 0.0)

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        if not self.real_cells().all():
            return True  # A window wholly in padding has no index, so it may land anywhere.
        if ((winners := self.winners(data.x)) == 1).all():
            return False
        sole_winner = self.route(data.x, winners == 1) > 0
        return np.logical_and(self.contested(data.x), ~sole_winner | bool(grad))

    def carried(self, data: Tensors, error: Array) -> Array:
        """Where rounding could make either of two cells the maximum, both may hold anything."""
        sure, possible = self.maxima(data.x - error), data.x + error
        rivals, contested = np.zeros(sure.shape), np.zeros(data.x.shape, bool)
        for _, windows, cells in reads(self.axes):
            rivals[windows] += ~(possible[cells] < sure[windows])
        for _, windows, cells in reads(self.axes):
            contested[cells] |= (rivals[windows] > 1) & ~(possible[cells] < sure[windows])
        return np.where(contested, np.inf, np.where(self._kept(data.x), error, 0.0))
