"""Causes in which one part of a kernel follows ceil, and another doesn't."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import prod
from operator import le

import numpy as np

from padcheck.core.cause import Overrun, Variant, cause
from padcheck.core.layer import Array, Grad, Layer, Tensors
from padcheck.ops.pool.case import Pooling
from padcheck.ops.pool.maximum_causes import max_starts_at_zero
from padcheck.ops.pool.packing import Packed, repacked, size_text, with_whole_windows
from padcheck.ops.pool.reference import AvgPool, MaxPool
from padcheck.ops.window.reference import WindowLayer


@cause("ceil-sizes-only")
def ceil_sizes_only(case: Pooling, layer: WindowLayer) -> Iterator[Variant]:
    if not case.rounds_up or type(layer) not in (MaxPool, AvgPool):
        return
    small = with_whole_windows(case, layer)
    if small.has_windows and prod(small.size) < prod(layer.size):
        sentence = (
            f"the output is sized {size_text(layer)} as ceil asks, but only the whole windows "
            f"({size_text(small)}) are computed and packed into its start, and the rest is "
            "never written"
        )
        yield Variant(Packed(small, layer.size), sentence, partial=True)


@dataclass(frozen=True)
class ZeroFilled(Layer):
    """A result at the start of each axis of a longer output, which is 0 elsewhere."""

    computed: Layer
    buffer: tuple[int, ...]

    @property
    def size(self) -> tuple[int, ...]:
        return self.buffer

    def _filled(self, y: Array) -> Array:
        spare = np.subtract(self.buffer, self.computed.size)
        return np.pad(y, [(0, 0), (0, 0), *[(0, cells) for cells in spare]])

    def forward(self, data: Tensors) -> Array:
        return self._filled(self.computed.forward(data))

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        raise Overrun

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        shape = (*data.x.shape[:2], *self.computed.size)
        return self._filled(np.broadcast_to(self.computed.undefined(data, grad), shape))


@cause("ceil-counts-padding-twice")
def ceil_counts_padding_twice(case: Pooling, layer: WindowLayer) -> Iterator[Variant]:
    if not (case.rounds_up and case.is_padded) or case.is_strided or case.grad:
        return
    fitting = replace(layer, axes=tuple(a._replace(windows=max(a.room + 1, 0)) for a in layer.axes))
    size = tuple(axis.room + 1 + axis.before + axis.after for axis in layer.axes)
    if min(size) > 0 and size != fitting.size:
        filled = ZeroFilled(fitting, size)
        sentence = (
            f"with ceil the padding counts twice in the size, which is {size_text(filled)}, and "
            f"the cells past the windows that fit ({size_text(fitting)}) hold 0"
        )
        yield Variant(filled, sentence)


@dataclass(frozen=True)
class WholeWindowsBackward(Layer):
    """A pool whose backward pass knows only the windows of `small`."""

    full: Layer
    small: Layer
    reads_packed: bool = False
    """Whether it takes the cotangent's memory for one of its own size."""

    @property
    def size(self) -> tuple[int, ...]:
        return self.full.size

    def forward(self, data: Tensors) -> Array:
        return self.full.forward(data)

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        if min(self.small.size) < 1:
            return np.zeros(data.x.shape)
        if self.reads_packed:
            return self.small.input_gradient(data, repacked(dy, self.small.size))
        whole = tuple(map(slice, (*dy.shape[:2], *self.small.size)))
        return self.small.input_gradient(data, dy[whole])

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        return self.full.undefined(data, grad)

    def terms(self, data: Tensors, grad: Grad) -> int:
        return self.full.terms(data, grad)

    def magnitude(self, data: Tensors, grad: Grad) -> Array:
        if grad and self.reads_packed:
            return self.compute(data.magnitudes()._replace(x=data.x), grad)
        return self.full.magnitude(data, grad)


def _backward_passes(case: Pooling, small: WindowLayer) -> Iterator[tuple[Layer, str]]:
    """A kernel that ignores ceil may have a second fault, which no pair could add afterward."""
    yield small, ""
    if isinstance(small, AvgPool):
        if case.is_padded and not (small.count_pad or small.divisor):
            yield replace(small, count_pad=True), ", and the divisor includes padding"
    elif isinstance(small, MaxPool):
        for variant in max_starts_at_zero.rule(case, small):
            yield variant.layer, f", and {variant.sentence}"


@cause("gradient-ignores-ceil")
def gradient_ignores_ceil(case: Pooling, layer: WindowLayer) -> Iterator[Variant]:
    if not (case.grad and case.rounds_up and type(layer) in (MaxPool, AvgPool)):
        return
    small = with_whole_windows(case, layer)
    if small.size == layer.size or not all(map(le, small.size, layer.size)):
        return
    sentence = (
        f"the output is sized {size_text(layer)} as ceil asks, but the backward pass sizes it "
        f"{size_text(small)}, so partial windows pass no gradient back"
    )
    if not small.has_windows:
        yield Variant(WholeWindowsBackward(layer, small), sentence)
        return
    for backward, also in _backward_passes(case, small):
        yield Variant(WholeWindowsBackward(layer, backward), sentence + also)
        misread = f"{sentence}, and the cotangent's cells are read as if it had that size{also}"
        yield Variant(WholeWindowsBackward(layer, backward, reads_packed=True), misread)
