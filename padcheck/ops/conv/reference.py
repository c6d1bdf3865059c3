"""Convolution, which is cross-correlation, and its two adjoints."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import prod
from typing import ClassVar

import numpy as np

from padcheck.core.layer import ROUNDOFF, Array, Grad, Tensors, outer
from padcheck.core.windows import Axis, reads
from padcheck.ops.conv.transforms import fft_roundings, tile_peaks, winograd_roundings
from padcheck.ops.window.reference import Sliding

MOST_PATCH_CELLS = 2**18
"""Past this, copying every window out is no quicker than taking one filter position at a time."""


def correlate(x: Array, w: Array, axes: tuple[Axis, ...], groups: int) -> Array:
    """Each window of `x`, weighted by `w` ([out, in / groups, *filter]) and summed."""
    shape = (len(x), len(w), *[axis.windows for axis in axes])
    if _suits_patches(x, axes, w, tuple([axis.filter for axis in axes])):
        patches = _patches(x, axes, groups)
        return np.reshape(w.reshape(groups, len(w) // groups, -1).astype(float) @ patches, shape)
    y = np.zeros(shape)
    matrices = _matrices(w, groups)
    for position, windows, cells in reads(axes):
        sums = y[windows]
        sums += _mixed(matrices[position], _grouped(x[cells], groups)).reshape(sums.shape)
    return y


def spread(y: Array, w: Array, axes: tuple[Axis, ...], groups: int) -> Array:
    """The adjoint of `correlate` in `x`: each cell of `y` is spread over its window."""
    x = np.zeros((len(y), w.shape[1] * groups, *[axis.size for axis in axes]))
    matrices = _matrices(w, groups).swapaxes(-1, -2)
    grouped, shape = _grouped(y, groups), (*x.shape[:2], *y.shape[2:])
    for position, windows, cells in reads(axes):
        reached = x[cells]
        reached += _mixed(matrices[position], grouped).reshape(shape)[windows]
    return x


def pair_up(x: Array, y: Array, axes: tuple[Axis, ...], groups: int) -> Array:
    """The adjoint of `correlate` in `w`."""
    shape = (y.shape[1], x.shape[1] // groups, *[axis.filter for axis in axes])
    if _suits_patches(x, axes, y, tuple([axis.windows for axis in axes])):
        patches = _patches(x, axes, groups)
        return np.reshape((_grouped(y, groups) @ patches.swapaxes(-1, -2)).sum(0), shape)
    w, y = np.zeros(shape), y.astype(float, order="C")
    for position, windows, cells in reads(axes):
        products = _grouped(y[windows], groups) @ _grouped(x[cells], groups).swapaxes(-1, -2)
        w[(..., *position)] = products.sum(0).reshape(w.shape[:2])
    return w


def _suits_patches(x: Array, axes: tuple[Axis, ...], factors: Array, size: tuple[int, ...]) -> bool:
    """`factors` are to multiply the patches, whose padding adds nothing only if they are finite.

    A cause may leave some of them unused, and their spatial size is then not `size`.
    """
    cells = prod(x.shape[:2]) * prod([axis.filter * max(axis.windows, 0) for axis in axes])
    is_suited = 0 < cells <= MOST_PATCH_CELLS and factors.shape[2:] == size
    return is_suited and bool(np.isfinite(factors).all())


def _patches(x: Array, axes: tuple[Axis, ...], groups: int) -> Array:
    """The cells of every window, as [N, group, channel and position, window]."""
    counts = [axis.windows for axis in axes]
    patches = np.zeros((*x.shape[:2], *[axis.filter for axis in axes], *counts))
    by_position = patches.transpose(*range(2, x.ndim), 0, 1, *range(x.ndim, patches.ndim))
    for position, windows, cells in reads(axes):
        by_position[position + windows] = x[cells]
    return patches.reshape(len(x), groups, -1, prod(counts))


def _matrices(w: Array, groups: int) -> Array:
    """Weights as [*filter, group, out, in]: one matrix per position and group."""
    by_position = w.transpose(*range(2, w.ndim), 0, 1).astype(float, order="C")
    return by_position.reshape(*w.shape[2:], groups, -1, w.shape[1])


def _grouped(cells: Array, groups: int) -> Array:
    in_order = cells.astype(float, order="C", copy=False)
    return in_order.reshape(len(cells), groups, cells.shape[1] // groups, -1)


def _mixed(matrices: Array, grouped: Array) -> Array:
    # With one channel in each group there is nothing to add up, and @ is several times slower.
    mixed: Array = matrices * grouped if matrices.shape[-1] == 1 else matrices @ grouped
    return mixed


def weights_of(data: Tensors) -> Array:
    assert data.w is not None
    return data.w


def add_bias(y: Array, bias: Array | None) -> Array:
    return y if bias is None else y + bias.reshape(-1, *[1] * (y.ndim - 2))


def _finite_magnitudes(values: Array) -> Array:
    return np.where(np.isfinite(values), abs(values), 0).astype(float)


def _plane_norms(planes: Array, order: float) -> Array:
    norms = np.linalg.norm(planes.reshape(*planes.shape[:2], -1), order, axis=2)
    return np.asarray(norms.reshape(*planes.shape[:2], *[1] * (planes.ndim - 2)))


@dataclass(frozen=True)
class Conv(Sliding[Axis]):
    is_transposed: ClassVar[bool] = False

    groups: int = 1

    def forward(self, data: Tensors) -> Array:
        return add_bias(correlate(data.x, weights_of(data), self.axes, self.groups), data.bias)

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        return spread(dy, weights_of(data), self.axes, self.groups)

    def weights_gradient(self, data: Tensors, dy: Array) -> Array:
        return pair_up(data.x, dy, self.axes, self.groups)

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        # A weight that isn't finite gives NaN or nothing on padding, as a kernel prefers.
        return False if grad or np.isfinite(weights_of(data)).all() else self._uses_padding()

    def _uses_padding(self) -> Array | bool:
        whole = outer([axis.coverage(0, axis.size) == axis.filter for axis in self.axes])
        return np.logical_not(whole)

    def terms(self, data: Tensors, grad: Grad) -> int:
        w = weights_of(data)
        if grad == "weights":
            return len(data.x) * prod(axis.windows for axis in self.axes)
        return max(len(w) // self.groups, w.shape[1]) * prod(w.shape[2:])

    def squared_terms(self, data: Tensors, grad: Grad) -> Array:
        return self.magnitude(data.squares(), grad)

    @property
    def may_be_transformed(self) -> bool:
        """A kernel can take a stride by keeping only some of its results."""
        return True

    def transform_rounding(self, data: Tensors, grad: Grad) -> Array | float:
        x, w = _finite_magnitudes(data.x), _finite_magnitudes(weights_of(data))
        dy = x if data.dy is None else _finite_magnitudes(data.dy)
        if grad == "weights":
            # Here both factors are whole planes, which suits the usual bound of ‖x‖₂ ‖dy‖₂.
            one_cell = replace(self, axes=(Axis(1, 1, 1, 1, 0, 0, 1),) * len(self.axes))
            pairs = one_cell.weights_gradient(Tensors(_plane_norms(x, 2)), _plane_norms(dy, 2))
            return ROUNDOFF * fft_roundings(self.axes, len(x)) * pairs
        signal, is_adjoint = (dy, not self.is_transposed) if grad else (x, self.is_transposed)
        channels = signal.shape[1] // self.groups

        def over_channels(peaks: Array, order: int) -> Array:
            cells = tuple(Axis(size, 1, 1, 1, 0, 0, size) for size in peaks.shape[2:])
            mix = spread if is_adjoint else correlate
            return mix(peaks, _plane_norms(w, order), cells, self.groups)

        bound = fft_roundings(self.axes, channels) * over_channels(_plane_norms(signal, np.inf), 1)
        if roundings := winograd_roundings(self.axes, channels):
            tiles = over_channels(tile_peaks(signal, self.axes, is_adjoint), 2)
            bound = np.maximum(bound, roundings * tiles)
        return ROUNDOFF * bound

    def carried(self, data: Tensors, error: Array) -> Array:
        """The most of three sums: in squares, with one sign, and with the input's signs.

        Rounding can't know the next step's weights, so its errors line up only in those ways.
        Giving every error its weight's sign would multiply the bound by the root of the number of
        terms at each convolution, and after three of 64 channels it would pass any result.
        """
        w, bias = weights_of(data).astype(float), data.bias
        no_bias = None if bias is None else np.zeros(len(bias))
        unrelated = np.sqrt(self.forward(Tensors(error**2, w**2, no_bias)))
        related = [
            abs(self.forward(Tensors(error * sign, w, no_bias))) for sign in (1, np.sign(data.x))
        ]
        return np.asarray(np.max([unrelated, *related], axis=0))
