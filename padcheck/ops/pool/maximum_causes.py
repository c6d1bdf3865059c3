"""Causes in what can win a maximum."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from padcheck.core.case import Case
from padcheck.core.cause import ByIdentity, Variant, cause, on_some_axes, swapped
from padcheck.core.dtypes import INTEGERS
from padcheck.core.layer import FLOAT32_MAX, Array, Layer, Tensors, outer
from padcheck.core.low_types import LOW_TYPES
from padcheck.ops.pool.case import Pooling
from padcheck.ops.pool.reference import MaxPool
from padcheck.ops.window.reference import A, WindowLayer

_LOWEST = {-FLOAT32_MAX: "-3.4e38", float(np.float32(-1e20)): "-1e20"}
"""What stands for -inf in C, and in shaders."""


@dataclass(frozen=True, eq=False)
class AtLeast(ByIdentity, MaxPool[A]):
    floor: Array | float = 0.0

    def forward(self, data: Tensors) -> Array:
        return np.maximum(self.maxima(data.x), self.floor)

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        return self.route(data.x, np.where(self.maxima(data.x) > self.floor, dy, 0))

    def most_rounding(self, peak: float) -> float:
        """A floor below 0 shows only in empty windows, which are undefined."""
        return super().most_rounding(max(peak, float(np.max(self.floor))))


class _FirstCellByDefault(AtLeast[A]):
    """A window that no cell wins keeps index 0, which counts if the window holds that cell."""

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        gradient, first = super().input_gradient(data, dy), (0,) * data.x.ndim
        gradient[first] += self.spread(np.where(self.maxima(data.x) > self.floor, 0, dy))[first]
        return gradient


def padded_with(
    case: Pooling, layer: WindowLayer, value: float, what: str, start: float = -np.inf
) -> Iterator[Variant]:
    def build(whole_windows: dict[int, Array]) -> Layer:
        untouched = swapped([np.ones(axis.windows, bool) for axis in layer.axes], whole_windows)
        return AtLeast(layer.axes, np.where(outer(list(untouched)), start, value))

    if not layer.has_windows:
        return
    for with_overhang in (True, False):
        changes = {}
        for index, (axis, name) in enumerate(zip(layer.axes, case.axis_names, strict=True)):
            whole = axis.real_cells() == (axis.filter if with_overhang else axis.declared_cells())
            if not whole.all():
                where = f"in window {name}={whole.argmin()} and others that touch it"
                changes[index] = whole, f"padding counts as {what} {where}"
        yield from on_some_axes(case, changes, build)


def _holds_minus_infinity(case: Case) -> bool:
    return case.dtype not in INTEGERS and isinstance(case.input, tuple) and -np.inf in case.input


def _lowest(case: Case) -> dict[float, str]:
    """The type's own lowest number comes first."""
    if (low := LOW_TYPES.get(case.dtype)) is None:
        return _LOWEST
    return {-low.largest: f"{-low.largest:.5g}"}


@cause("max-pads-with-zero")
def max_pads_with_zero(case: Pooling, layer: WindowLayer) -> Iterator[Variant]:
    what = "0, so it beats negative cells"
    yield from padded_with(case, layer, 0.0, what)
    for start, written in _lowest(case).items() if _holds_minus_infinity(case) else ():
        for variant in padded_with(case, layer, 0.0, what, start):
            also = f"and the running maximum starts at {written}"
            yield variant._replace(sentence=f"{variant.sentence}, {also}")


@cause("max-pads-with-lowest")
def max_pads_with_lowest(case: Pooling, layer: WindowLayer) -> Iterator[Variant]:
    if _holds_minus_infinity(case):
        lowest, written = next(iter(_lowest(case).items()))
        yield from padded_with(case, layer, lowest, f"{written}, so it beats -inf")


@cause("max-starts-at-zero")
def max_starts_at_zero(case: Case, layer: MaxPool[A]) -> Iterator[Variant]:
    sentence = "the running maximum starts at 0, so a window of negative cells"
    if not case.grad:
        yield Variant(AtLeast(layer.axes, 0.0), f"{sentence} gives 0")
        return
    yield Variant(AtLeast(layer.axes, 0.0), f"{sentence} passes no gradient back")
    to_first = "passes no gradient back, or passes it to the tensor's first cell"
    yield Variant(_FirstCellByDefault(layer.axes, 0.0), f"{sentence} {to_first}")


@cause("max-starts-at-lowest")
def max_starts_at_lowest(case: Case, layer: MaxPool[A]) -> Iterator[Variant]:
    if _holds_minus_infinity(case):
        for start, written in _lowest(case).items():
            gives = "so a window of -inf gives that number"
            sentence = f"the running maximum starts at {written}, {gives}"
            yield Variant(AtLeast(layer.axes, start), sentence)
