"""Causes in what a pool does with the right windows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np

from padcheck.core.cause import Overrun, Variant, cause, on_some_axes, swapped
from padcheck.core.layer import FLOAT32_MAX, Array, Grad, Layer, Tensors, outer
from padcheck.core.layout import channels_to_end, channels_to_front
from padcheck.core.windows import Axis, window_axis
from padcheck.ops.pool.case import AvgPoolCase, LpPoolCase, Pooling
from padcheck.ops.pool.reference import AvgPool, LpPool, MaxPool


class _ByIdentity:
    """Otherwise a layer compares as its base class does, and variants pass for duplicates."""

    __eq__, __hash__ = object.__eq__, object.__hash__


@dataclass(frozen=True, eq=False)
class DividedBy(_ByIdentity, AvgPool):
    by: tuple[Array, ...] = ()

    def divisors(self) -> list[Array]:
        return list(self.by)


def _declared(axis: Axis) -> Array:
    return axis.coverage(-axis.before, axis.size + axis.after)


def _real(axis: Axis) -> Array:
    return axis.coverage(0, axis.size)


def _vary_divisor(
    case: AvgPoolCase, layer: Any, count: Callable[[Axis], Array], what: str
) -> Iterator[Variant]:
    right, changes = layer.divisors(), {}
    for index, (axis, name) in enumerate(zip(layer.axes, case.axis_names, strict=True)):
        counts = count(axis)
        if (differ := np.flatnonzero(counts != right[index])).size:
            window = differ[0]
            numbers = f"counts {counts[window]:g} cells on that axis, not {right[index][window]:g}"
            changes[index] = counts, f"the divisor {what}: window {name}={window} {numbers}"
    return on_some_axes(case, changes, lambda new: DividedBy(layer.axes, by=swapped(right, new)))


def has_windows(layer: Layer) -> bool:
    return min(layer.size) > 0


@cause("divisor-counts-padding", "avg_pool")
def divisor_counts_padding(case: AvgPoolCase, layer: Any) -> Iterator[Variant]:
    if not case.count_pad and has_windows(layer):
        yield from _vary_divisor(case, layer, _declared, "includes padding")


@cause("divisor-skips-padding", "avg_pool")
def divisor_skips_padding(case: AvgPoolCase, layer: Any) -> Iterator[Variant]:
    if case.count_pad and has_windows(layer):
        yield from _vary_divisor(case, layer, _real, "leaves out padding though count_pad is set")


@cause("divisor-counts-overhang", "avg_pool")
def divisor_counts_overhang(case: AvgPoolCase, layer: Any) -> Iterator[Variant]:
    def whole_filter(axis: Axis) -> Array:
        return np.full(axis.windows, float(axis.filter))

    def all_but_padding(axis: Axis) -> Array:
        return np.asarray(_real(axis) + axis.filter - _declared(axis))

    if not has_windows(layer):
        return
    for count in (whole_filter,) if case.count_pad else (all_but_padding, whole_filter):
        what = f"includes the overhang {'that ceil adds' if case.rounds_up else 'past the end'}"
        what += ", and padding" * (count is whole_filter and not case.count_pad and case.is_padded)
        for variant in _vary_divisor(case, layer, count, what):
            assert isinstance(variant.layer, DividedBy)
            limits = [_declared(a) if count is whole_filter else _real(a) for a in layer.axes]
            if any((by > limit).any() for by, limit in zip(variant.layer.by, limits, strict=True)):
                yield variant


@dataclass(frozen=True, eq=False)
class AtLeast(_ByIdentity, MaxPool):
    floor: Array | float = 0.0

    def forward(self, data: Tensors) -> Array:
        return np.maximum(self.maxima(data.x), self.floor)


@cause("max-pads-with-zero", "max_pool")
def max_pads_with_zero(case: Pooling, layer: Any) -> Iterator[Variant]:
    def build(whole_windows: dict[int, Array]) -> Layer:
        untouched = swapped([np.ones(axis.windows, bool) for axis in layer.axes], whole_windows)
        return AtLeast(layer.axes, np.where(outer(list(untouched)), -np.inf, 0.0))

    for with_overhang in (True, False) if has_windows(layer) else ():
        changes = {}
        for index, (axis, name) in enumerate(zip(layer.axes, case.axis_names, strict=True)):
            whole = _real(axis) == (axis.filter if with_overhang else _declared(axis))
            if not whole.all():
                wins = f"so it beats negative cells in window {name}={whole.argmin()}"
                changes[index] = whole, f"padding counts as 0, {wins} and others that touch it"
        yield from on_some_axes(case, changes, build)


@cause("max-starts-at-zero", "max_pool", "adaptive_max_pool")
def max_starts_at_zero(case: Pooling, layer: Any) -> Iterator[Variant]:
    sentence = "the running maximum starts at 0, so a window of negative cells gives 0"
    yield Variant(AtLeast(layer.axes, 0.0), sentence)


@cause("max-starts-at-lowest", "max_pool", "adaptive_max_pool")
def max_starts_at_lowest(case: Pooling, layer: Any) -> Iterator[Variant]:
    if isinstance(case.input, tuple) and -np.inf in case.input:
        sentence = "the running maximum starts at -3.4e38, so a window of -inf gives that number"
        yield Variant(AtLeast(layer.axes, -FLOAT32_MAX), sentence)
        shader_floor = float(np.float32(-1e20))
        yield Variant(AtLeast(layer.axes, shader_floor), sentence.replace("3.4e38", "1e20"))


@dataclass(frozen=True)
class SignedLpPool(LpPool):
    def powers(self, x: Array) -> Array:
        return self.fold(x.astype(float) ** self.p)

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        pulled = self.spread(dy * self.forward(data) ** (1 - self.p))
        return np.asarray(data.x.astype(float) ** (self.p - 1) * pulled)

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        return LpPool(self.axes, self.p).undefined(data, grad)

    def magnitude(self, data: Tensors, grad: Grad) -> Array:
        return LpPool(self.axes, self.p).magnitude(data, grad)


@cause("lp-without-abs", "lp_pool")
def lp_without_abs(case: LpPoolCase, layer: Any) -> Iterator[Variant]:
    if case.p % 2:
        sentence = f"cells are raised to the power {case.p:g} with their signs, not as magnitudes"
        yield Variant(SignedLpPool(layer.axes, layer.p), sentence)


@dataclass(frozen=True, eq=False)
class ScaledLpPool(_ByIdentity, LpPool):
    """Each window's sum of powers is scaled before the root is taken."""

    by: tuple[Array, ...] = ()

    def powers(self, x: Array) -> Array:
        return np.asarray(super().powers(x) * outer(list(self.by)))

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        return super().input_gradient(data, dy * outer(list(self.by)))


@cause("lp-of-mean", "lp_pool")
def lp_of_mean(case: LpPoolCase, layer: Any) -> Iterator[Variant]:
    if has_windows(layer):
        by = tuple(1 / np.maximum(_real(axis), 1) for axis in layer.axes)
        sentence = (
            f"it takes the root of the mean of each window's powers of {case.p:g}, not their sum"
        )
        yield Variant(ScaledLpPool(layer.axes, layer.p, by), sentence)


@cause("lp-scales-partial-windows", "lp_pool")
def lp_scales_partial_windows(case: LpPoolCase, layer: Any) -> Iterator[Variant]:
    for count in (_real, _declared) if has_windows(layer) else ():
        counts = [np.maximum(count(axis), 1) for axis in layer.axes]
        by = tuple(axis.filter / each for axis, each in zip(layer.axes, counts, strict=True))
        for axis, name, each in zip(layer.axes, case.axis_names, counts, strict=True):
            if each[window := each.argmin()] < axis.filter:
                sentence = (
                    f"the sum of powers is worked out as mean × filter, so window {name}={window} "
                    f"is scaled by {axis.filter} / {each[window]:g}"
                )
                yield Variant(ScaledLpPool(layer.axes, layer.p, by), sentence)
                break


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


@cause("ceil-sizes-only", "max_pool", "avg_pool")
def ceil_sizes_only(case: Pooling, layer: Any) -> Iterator[Variant]:
    if not case.rounds_up or type(layer) not in (MaxPool, AvgPool):
        return
    floored = tuple(window_axis(*axis[:4], (axis.before, axis.after)) for axis in case.axes)
    small = replace(layer, axes=floored)
    if has_windows(small) and prod(small.size) < prod(layer.size):
        sizes = ["×".join(map(str, each.size)) for each in (layer, small)]
        sentence = (
            f"the output is sized {sizes[0]} as ceil asks, but only the {sizes[1]} whole windows "
            "are computed and packed into its start, and the rest is never written"
        )
        yield Variant(Underfilled(small, layer.size), sentence, partial=True)
