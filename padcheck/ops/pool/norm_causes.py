"""Causes in how a window's norm is taken."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf, prod

import numpy as np

from padcheck.core.cause import ByIdentity, Variant, cause
from padcheck.core.layer import Array, Grad, Tensors, outer
from padcheck.core.windows import Axis
from padcheck.ops.pool.case import LpPoolCase
from padcheck.ops.pool.reference import LpPool, power


@dataclass(frozen=True)
class SignedLpPool(LpPool):
    def powers(self, x: Array) -> Array:
        return self.fold(power(x.astype(float), self.p))

    def most_rounding(self, peak: float) -> float:
        return inf

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        pulled = self.spread(dy * power(self.forward(data), 1 - self.p))
        return np.asarray(data.x.astype(float) ** (self.p - 1) * pulled)

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        return LpPool(self.axes, self.p).undefined(data, grad)

    def magnitude(self, data: Tensors, grad: Grad) -> Array:
        """Where a window's powers cancel, the rounding of their sum is magnified."""
        unsigned = LpPool(self.axes, self.p)
        cancelled = unsigned.powers(data.x) / abs(SignedLpPool.powers(self, data.x))
        cancelled = np.nan_to_num(cancelled, nan=1, posinf=1)
        if not grad:
            return np.asarray(unsigned.magnitude(data, grad) * cancelled ** (1 - 1 / self.p))
        assert data.dy is not None
        return unsigned.magnitude(data._replace(dy=data.dy * cancelled ** (2 - 1 / self.p)), grad)


@cause("lp-without-abs")
def lp_without_abs(case: LpPoolCase, layer: LpPool) -> Iterator[Variant]:
    if case.p % 2:
        sentence = f"cells are raised to the power {case.p:g} with their signs, not as magnitudes"
        yield Variant(SignedLpPool(layer.axes, layer.p), sentence)


@dataclass(frozen=True, eq=False)
class ScaledLpPool(ByIdentity, LpPool):
    """Each window's sum of powers is scaled before the root is taken."""

    by: tuple[Array, ...] = ()

    def powers(self, x: Array) -> Array:
        return np.asarray(super().powers(x) * outer(list(self.by)))

    def most_weight(self) -> float:
        return super().most_weight() * prod([float(each.max()) for each in self.by])

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        return super().input_gradient(data, dy * outer(list(self.by)))


class _SignedScaledLpPool(ScaledLpPool, SignedLpPool):
    """A kernel that scales partial windows may keep signs too, and odd powers then show both."""


@cause("lp-of-mean")
def lp_of_mean(case: LpPoolCase, layer: LpPool) -> Iterator[Variant]:
    if layer.has_windows:
        by = tuple(1 / np.maximum(axis.real_cells(), 1) for axis in layer.axes)
        sentence = (
            f"it takes the root of the mean of each window's powers of {case.p:g}, not their sum"
        )
        yield Variant(ScaledLpPool(layer.axes, layer.p, by), sentence)


@cause("lp-scales-partial-windows")
def lp_scales_partial_windows(case: LpPoolCase, layer: LpPool) -> Iterator[Variant]:
    if not layer.has_windows:
        return
    for count in (Axis.real_cells, Axis.declared_cells):
        counts = [np.maximum(count(axis), 1) for axis in layer.axes]
        by = tuple(axis.filter / each for axis, each in zip(layer.axes, counts, strict=True))
        for axis, name, each in zip(layer.axes, case.axis_names, counts, strict=True):
            if each[window := each.argmin()] < axis.filter:
                sentence = (
                    f"the sum of powers is worked out as mean × filter, so window {name}={window} "
                    f"is scaled by {axis.filter} / {each[window]:g}"
                )
                yield Variant(ScaledLpPool(layer.axes, layer.p, by), sentence)
                if case.p % 2:
                    sentence += ", and cells keep their signs"
                    yield Variant(_SignedScaledLpPool(layer.axes, layer.p, by), sentence)
                break
