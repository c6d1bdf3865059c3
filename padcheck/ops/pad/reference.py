"""Padding the spatial axes, as `numpy.pad` does."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from padcheck.core.layer import Array, Footprint, Grad, Layer, Tensors

PadMode = Literal["constant", "reflect", "symmetric", "edge", "wrap"]


@dataclass(frozen=True)
class Pad(Layer):
    input_size: tuple[int, ...]
    pairs: tuple[tuple[int, int], ...]
    mode: PadMode = "constant"
    value: float = 0.0

    @property
    def size(self) -> tuple[int, ...]:
        return tuple(n + sum(pair) for n, pair in zip(self.input_size, self.pairs, strict=True))

    def _pad(self, x: Array, value: float) -> Array:
        pairs = ((0, 0), (0, 0), *self.pairs)
        if self.mode == "constant":
            return np.pad(x, pairs, constant_values=value)
        return np.pad(x, pairs, self.mode)

    def forward(self, data: Tensors) -> Array:
        return self._pad(data.x.astype(float), self.value)

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        # Padding the cells' own numbers says where each came from. Number 0 is the constant.
        source = self._pad(np.arange(1, data.x.size + 1).reshape(data.x.shape), 0)
        return np.bincount(source.ravel(), dy.ravel())[1:].reshape(data.x.shape)

    def terms(self, data: Tensors, grad: Grad) -> int:
        return int(self.input_gradient(data, np.ones_like(data.dy)).max()) if grad else 0

    def magnitude(self, data: Tensors, grad: Grad) -> Array:
        if grad:
            return super().magnitude(data, grad)
        return np.zeros((*data.x.shape[:2], *self.size))  # Cells are copied: nothing rounds.

    def footprint(self, axis: int, image: int = 0) -> Footprint:
        size, (before, after) = self.input_size[axis], self.pairs[axis]
        one_axis = Pad((size,), ((before, after),), self.mode, np.nan)
        source = one_axis.forward(Tensors(np.arange(size)[None, None])).ravel()
        source = np.where(np.isnan(source), np.arange(len(source)) - before, source).astype(int)
        return Footprint(size, before, after, len(source), lambda i: [int(source[i])])
