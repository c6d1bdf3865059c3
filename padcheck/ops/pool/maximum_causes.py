"""Causes in what can win a maximum."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from padcheck.core.case import Case
from padcheck.core.cause import ByIdentity, Variant, cause, on_some_axes, swapped
from padcheck.core.layer import FLOAT32_MAX, Array, Layer, Tensors, outer
from padcheck.ops.pool.case import Pooling
from padcheck.ops.pool.reference import MaxPool
from padcheck.ops.window.reference import A, WindowLayer


@dataclass(frozen=True, eq=False)
class AtLeast(ByIdentity, MaxPool[A]):
    floor: Array | float = 0.0

    def forward(self, data: Tensors) -> Array:
        return np.maximum(self.maxima(data.x), self.floor)


@cause("max-pads-with-zero")
def max_pads_with_zero(case: Pooling, layer: WindowLayer) -> Iterator[Variant]:
    def build(whole_windows: dict[int, Array]) -> Layer:
        untouched = swapped([np.ones(axis.windows, bool) for axis in layer.axes], whole_windows)
        return AtLeast(layer.axes, np.where(outer(list(untouched)), -np.inf, 0.0))

    if not layer.has_windows:
        return
    for with_overhang in (True, False):
        changes = {}
        for index, (axis, name) in enumerate(zip(layer.axes, case.axis_names, strict=True)):
            whole = axis.real_cells() == (axis.filter if with_overhang else axis.declared_cells())
            if not whole.all():
                wins = f"so it beats negative cells in window {name}={whole.argmin()}"
                changes[index] = whole, f"padding counts as 0, {wins} and others that touch it"
        yield from on_some_axes(case, changes, build)


@cause("max-starts-at-zero")
def max_starts_at_zero(case: Case, layer: MaxPool[A]) -> Iterator[Variant]:
    sentence = "the running maximum starts at 0, so a window of negative cells gives 0"
    yield Variant(AtLeast(layer.axes, 0.0), sentence)


@cause("max-starts-at-lowest")
def max_starts_at_lowest(case: Case, layer: MaxPool[A]) -> Iterator[Variant]:
    if isinstance(case.input, tuple) and -np.inf in case.input:
        sentence = "the running maximum starts at -3.4e38, so a window of -inf gives that number"
        yield Variant(AtLeast(layer.axes, -FLOAT32_MAX), sentence)
        shader_floor = float(np.float32(-1e20))
        yield Variant(AtLeast(layer.axes, shader_floor), sentence.replace("3.4e38", "1e20"))
