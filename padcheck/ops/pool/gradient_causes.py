"""Causes that leave the forward result right, and show only in a gradient."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from operator import le
from typing import Any

import numpy as np

from padcheck.core.cause import Variant, cause
from padcheck.core.layer import Array, Grad, Layer, Tensors
from padcheck.core.windows import window_axis
from padcheck.ops.pool.case import Pooling, PoolUnpoolCase
from padcheck.ops.pool.reference import AvgPool, MaxPool, PoolUnpool


@dataclass(frozen=True)
class RepeatingUnpool(PoolUnpool):
    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        wins = self.route(data.x, np.ones_like(self.maxima(data.x)))
        return np.multiply(wins, dy)


@cause("unpool-gradient-repeated", "pool_unpool")
def unpool_gradient_repeated(case: PoolUnpoolCase, layer: Any) -> Iterator[Variant]:
    overlap = any(axis.windows > 1 and axis.stride < axis.span for axis in case.axes)
    if case.grad and overlap and type(layer) is PoolUnpool:
        sentence = "a cell that wins several windows is written once, but gets a gradient from each"
        yield Variant(RepeatingUnpool(layer.axes), sentence)


@dataclass(frozen=True)
class WholeWindowsBackward(Layer):
    """A pool whose backward pass knows only the windows of `small`."""

    full: Layer
    small: Layer

    @property
    def size(self) -> tuple[int, ...]:
        return self.full.size

    def forward(self, data: Tensors) -> Array:
        return self.full.forward(data)

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        whole = tuple(map(slice, (*dy.shape[:2], *self.small.size)))
        return self.small.input_gradient(data, dy[whole])

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        return self.full.undefined(data, grad)

    def terms(self, data: Tensors, grad: Grad) -> int:
        return self.full.terms(data, grad)

    def magnitude(self, data: Tensors, grad: Grad) -> Array:
        return self.full.magnitude(data, grad)


@cause("gradient-ignores-ceil", "max_pool", "avg_pool")
def gradient_ignores_ceil(case: Pooling, layer: Any) -> Iterator[Variant]:
    if not (case.grad and case.rounds_up and type(layer) in (MaxPool, AvgPool)):
        return
    floored = tuple(window_axis(*axis[:4], (axis.before, axis.after)) for axis in case.axes)
    small = replace(layer, axes=floored)
    fewer = all(map(le, small.size, layer.size)) and small.size != layer.size
    if fewer and min(small.size) > 0:
        sizes = ["×".join(map(str, each.size)) for each in (layer, small)]
        sentence = (
            f"the output is sized {sizes[0]} as ceil asks, but the backward pass sizes it "
            f"{sizes[1]}, so partial windows pass no gradient back"
        )
        yield Variant(WholeWindowsBackward(layer, small), sentence)
