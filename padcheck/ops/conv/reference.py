"""Convolution (cross-correlation) and its adjoint."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import prod

import numpy as np

from padcheck.core.layer import Array, Grad, Layer, Tensors, outer
from padcheck.core.windows import Axis, one_cell_shifts, reads


def correlate(x: Array, w: Array, axes: tuple[Axis, ...], groups: int) -> Array:
    """Each window of `x`, weighted by `w` ([out, in / groups, *filter]) and summed."""
    y = np.zeros((len(x), len(w), *[axis.windows for axis in axes]))
    matrices = _matrices(w, groups)
    for position, windows, cells in reads(axes):
        y[windows] += _mix_channels(matrices[position], x[cells])
    return y


def spread(y: Array, w: Array, axes: tuple[Axis, ...], groups: int) -> Array:
    """The adjoint of `correlate` in `x`: each cell of `y` is spread over its window."""
    x = np.zeros((len(y), w.shape[1] * groups, *[axis.size for axis in axes]))
    matrices = _matrices(w, groups).swapaxes(-1, -2)
    for position, windows, cells in reads(axes):
        x[cells] += _mix_channels(matrices[position], y[windows])
    return x


def pair_up(x: Array, y: Array, axes: tuple[Axis, ...], groups: int) -> Array:
    """The adjoint of `correlate` in `w`."""
    w = np.zeros((y.shape[1], x.shape[1] // groups, *[axis.filter for axis in axes]))
    for position, windows, cells in reads(axes):
        products = _grouped(y[windows], groups) @ _grouped(x[cells], groups).swapaxes(-1, -2)
        w[(..., *position)] = products.sum(0).reshape(w.shape[:2])
    return w


def _matrices(w: Array, groups: int) -> Array:
    """Weights as [*filter, group, out, in]: one matrix per position and group."""
    by_position = w.transpose(*range(2, w.ndim), 0, 1).astype(float, order="C")
    return by_position.reshape(*w.shape[2:], groups, -1, w.shape[1])


def _grouped(cells: Array, groups: int) -> Array:
    return cells.astype(float, order="C").reshape(len(cells), groups, cells.shape[1] // groups, -1)


def _mix_channels(matrices: Array, cells: Array) -> Array:
    mixed: Array = matrices @ _grouped(cells, len(matrices))
    return mixed.reshape(len(cells), -1, *cells.shape[2:])


def _weights(data: Tensors) -> Array:
    assert data.w is not None
    return data.w


def _add_bias(y: Array, bias: Array | None) -> Array:
    return y if bias is None else y + bias.reshape(-1, *[1] * (y.ndim - 2))


@dataclass(frozen=True)
class Conv(Layer):
    axes: tuple[Axis, ...]
    groups: int = 1

    @property
    def size(self) -> tuple[int, ...]:
        return tuple([axis.windows for axis in self.axes])

    def forward(self, data: Tensors) -> Array:
        return _add_bias(correlate(data.x, _weights(data), self.axes, self.groups), data.bias)

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        return spread(dy, _weights(data), self.axes, self.groups)

    def weights_gradient(self, data: Tensors, dy: Array) -> Array:
        return pair_up(data.x, dy, self.axes, self.groups)

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        # A weight that isn't finite gives NaN or nothing on padding, as a kernel prefers.
        return False if grad or np.isfinite(_weights(data)).all() else self._uses_padding()

    def _uses_padding(self) -> Array | bool:
        whole = outer([axis.coverage(0, axis.size) == axis.filter for axis in self.axes])
        return np.logical_not(whole)

    def terms(self, data: Tensors, grad: Grad) -> int:
        w = _weights(data)
        if grad == "weights":
            return len(data.x) * prod(axis.windows for axis in self.axes)
        return max(len(w) // self.groups, w.shape[1]) * prod(w.shape[2:])

    def shifted(self) -> Iterator[Layer]:
        return (replace(self, axes=axes) for axes in one_cell_shifts(self.axes))


@dataclass(frozen=True)
class ConvTranspose(Conv):
    """`axes` describe the forward convolution, so their `size` is this layer's output."""

    @property
    def size(self) -> tuple[int, ...]:
        return tuple([axis.size for axis in self.axes])

    def forward(self, data: Tensors) -> Array:
        return _add_bias(spread(data.x, _weights(data), self.axes, self.groups), data.bias)

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        return correlate(dy, _weights(data), self.axes, self.groups)

    def weights_gradient(self, data: Tensors, dy: Array) -> Array:
        return pair_up(dy, data.x, self.axes, self.groups)

    def _uses_padding(self) -> Array | bool:
        # Many kernels put zeros between and around the input cells, so any cell may.
        return True
