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

    def forward(self, data: Tensors) -> Array:
        return np.where(self.holders(data.x), data.x.astype(float), 0.0)

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        return np.where(self.holders(data.x), dy, 0.0)

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        if self.has_empty_window():
            return True  # A window wholly in padding has no index, so it may land anywhere.
        winners = self.winners(data.x)
        if not np.count_nonzero(winners != 1):
            return False
        contested = self.contested(data.x, winners)
        return contested if grad else np.logical_and(contested, ~self.holders(data.x, winners == 1))

    def carried(self, data: Tensors, error: Array) -> Array:
        """Where rounding could make either of two cells the maximum, both may hold anything."""
        sure, possible = self.maxima(data.x - error), data.x + error
        rivals, contested = np.zeros(sure.shape), np.zeros(data.x.shape, bool)
        for _, windows, cells in reads(self.axes):
            rivals[windows] += ~(possible[cells] < sure[windows])
        for _, windows, cells in reads(self.axes):
            contested[cells] |= (rivals[windows] > 1) & ~(possible[cells] < sure[windows])
        return np.where(contested, np.inf, np.where(self.holders(data.x), error, 0.0))
