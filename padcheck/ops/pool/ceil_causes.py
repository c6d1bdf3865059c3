"""Causes in which one part of a kernel follows ceil, and another doesn't."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import prod
from operator import le

import numpy as np

from padcheck.core.cause import Overrun, Variant, cause
from padcheck.core.layer import Array, Footprint, Grad, Layer, Tensors
from padcheck.core.layout import channels_to_end, channels_to_front
from padcheck.core.windows import window_axis
from padcheck.ops.pool.case import Pooling
from padcheck.ops.pool.reference import AvgPool, MaxPool
from padcheck.ops.window.reference import WindowLayer


@dataclass(frozen=True)
class Underfilled(Layer):
    """A smaller result written, channels-last, into the start of a larger buffer."""

    small: Layer
    buffer: tuple[int, ...]

    @property
    def size(self) -> tuple[int, ...]:
        return self.buffer

    def _packed(self, y: Array, rest: float) -> Array:
        packed = np.full((len(y), *self.buffer, y.shape[1]), rest, float)
        packed.flat[: y.size] = channels_to_end(y).ravel()
        return channels_to_front(packed)

    def forward(self, data: Tensors) -> Array:
        return self._packed(self.small.forward(data), 0)

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        raise Overrun

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        shape = (*data.x.shape[:2], *self.small.size)
        return self._packed(np.broadcast_to(self.small.undefined(data, grad), shape), 1) > 0

    def carried(self, data: Tensors, error: Array) -> Array:
        return self._packed(self.small.carried(data, error), 0)

    def footprint(self, axis: int, image: int = 0) -> Footprint | None:
        return self.small.footprint(axis)


@cause("ceil-sizes-only")
def ceil_sizes_only(case: Pooling, layer: WindowLayer) -> Iterator[Variant]:
    if not case.rounds_up or type(layer) not in (MaxPool, AvgPool):
        return
    floored = tuple(window_axis(*axis[:4], (axis.before, axis.after)) for axis in case.axes)
    small = replace(layer, axes=floored)
    if small.has_windows and prod(small.size) < prod(layer.size):
        sizes = ["×".join(map(str, each.size)) for each in (layer, small)]
        sentence = (
            f"the output is sized {sizes[0]} as ceil asks, but only the {sizes[1]} whole windows "
            "are computed and packed into its start, and the rest is never written"
        )
        yield Variant(Underfilled(small, layer.size), sentence, partial=True)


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


@cause("gradient-ignores-ceil")
def gradient_ignores_ceil(case: Pooling, layer: WindowLayer) -> Iterator[Variant]:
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
