"""Padding the spatial axes, as `numpy.pad` does, after cropping where a number is negative."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from padcheck.core.layer import Array, Footprint, Grad, Layer, Tensors
from padcheck.core.windows import Pairs

PadMode = Literal["constant", "reflect", "symmetric", "edge", "wrap"]


@dataclass(frozen=True)
class Pad(Layer):
    input_size: tuple[int, ...]
    pairs: Pairs
    mode: PadMode = "constant"
    value: float = 0.0

    @property
    def size(self) -> tuple[int, ...]:
        return tuple(n + sum(pair) for n, pair in zip(self.input_size, self.pairs, strict=True))

    @property
    def added(self) -> Pairs:
        return tuple((max(before, 0), max(after, 0)) for before, after in self.pairs)

    @property
    def removed(self) -> Pairs:
        return tuple((max(-before, 0), max(-after, 0)) for before, after in self.pairs)

    @property
    def kept_size(self) -> tuple[int, ...]:
        return tuple(n - sum(pair) for n, pair in zip(self.input_size, self.removed, strict=True))

    def cropped(self, x: Array) -> Array:
        ends = zip(x.shape[2:], self.removed, strict=True)
        kept: Any = (..., *[slice(before, size - after) for size, (before, after) in ends])
        return np.asarray(x[kept])

    def extended(self, x: Array, value: float) -> Array:
        pairs = ((0, 0), (0, 0), *self.added)
        if self.mode == "constant":
            return np.pad(x, pairs, constant_values=value)
        return np.pad(x, pairs, self.mode)

    def applied(self, x: Array, value: float) -> Array:
        if min(self.kept_size) < 1:  # ONNX lets a crop run on into the other end's constants.
            return np.full((*x.shape[:2], *self.size), value, x.dtype)
        return self.extended(self.cropped(x), value)

    def forward(self, data: Tensors) -> Array:
        return self.applied(data.x.astype(float), self.value)

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        # Padding the cells' own numbers says where each came from. Number 0 is the constant.
        source = self.applied(np.arange(1, data.x.size + 1).reshape(data.x.shape), 0)
        return np.bincount(source.ravel(), dy.ravel(), data.x.size + 1)[1:].reshape(data.x.shape)

    def terms(self, data: Tensors, grad: Grad) -> int:
        return int(self.input_gradient(data, np.ones_like(data.dy)).max()) if grad else 0

    def magnitude(self, data: Tensors, grad: Grad) -> Array:
        if grad:
            return super().magnitude(data, grad)
        return np.zeros((*data.x.shape[:2], *self.size))  # Cells are copied: nothing rounds.

    def carried(self, data: Tensors, error: Array) -> Array:
        return self.applied(error, 0)

    def sources(self, axis: int) -> Array:
        """The position that each cell of the output copies. A constant's is outside the input."""
        size, pair = self.input_size[axis], self.pairs[axis]
        if self.mode == "constant":
            return np.arange(self.size[axis]) - pair[0]
        one_axis = replace(self, input_size=(size,), pairs=(pair,))
        return one_axis.applied(np.arange(size)[None, None], 0).ravel()

    def footprint(self, axis: int, image: int = 0) -> Footprint:
        sources = self.sources(axis)
        size, (before, after) = self.input_size[axis], self.added[axis]
        return Footprint(size, before, after, len(sources), lambda i: [int(sources[i])])
