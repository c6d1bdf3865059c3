"""Convolution whose padding copies cells of the input."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from padcheck.core.layer import Array, Grad, Tensors
from padcheck.core.windows import Axis
from padcheck.ops.conv.reference import Conv
from padcheck.ops.pad.reference import Pad, PadMode


def _reach(axis: Axis) -> tuple[int, int]:
    """How far the windows read before the input's start and past its end."""
    first, last = axis.cells(0), axis.cells(max(axis.windows, 1) - 1)
    return max(-min(first), 0), max(max(last) + 1 - axis.size, 0)


def copied_cells(positions: Array, size: int, mode: PadMode) -> Array:
    """The cell that each position on an axis holds, in the padding or not."""
    before, after = max(-int(positions.min()), 0), max(int(positions.max()) + 1 - size, 0)
    return np.asarray(Pad((size,), ((before, after),), mode).sources(0)[positions + before])


@dataclass(frozen=True)
class CopyingConv(Conv):
    """A pad and then a convolution. The pad follows the windows, wherever a cause moves them."""

    mode: PadMode = "reflect"

    def padding(self) -> Pad:
        return Pad(tuple(axis.size for axis in self.axes), tuple(map(_reach, self.axes)), self.mode)

    def _on_padded(self, data: Tensors) -> tuple[Conv, Tensors]:
        padding = self.padding()
        axes = tuple(
            axis._replace(size=size, before=axis.before - before, after=axis.after - after)
            for axis, size, (before, after) in zip(
                self.axes, padding.size, padding.pairs, strict=True
            )
        )
        return Conv(axes, self.groups), data._replace(x=padding.forward(data))

    def forward(self, data: Tensors) -> Array:
        conv, padded = self._on_padded(data)
        return conv.forward(padded)

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        conv, padded = self._on_padded(data)
        return self.padding().input_gradient(data, conv.input_gradient(padded, dy))

    def weights_gradient(self, data: Tensors, dy: Array) -> Array:
        conv, padded = self._on_padded(data)
        return conv.weights_gradient(padded, dy)

    def _uses_padding(self) -> Array | bool:
        # Copies are no zeros that a kernel could leave out.
        return self.mode == "constant" and super()._uses_padding()

    def transform_rounding(self, data: Tensors, grad: Grad) -> Array | float:
        conv, padded = self._on_padded(data)
        bound = conv.transform_rounding(padded, grad)
        if grad == "input":
            return self.padding().input_gradient(data, np.broadcast_to(bound, padded.x.shape))
        return bound

    def terms(self, data: Tensors, grad: Grad) -> int:
        terms = super().terms(data, grad)
        if grad == "input" and self.mode != "constant":
            # A cell also collects the gradient of each of its copies.
            for axis in range(len(self.axes)):
                terms *= int(np.bincount(self.padding().sources(axis)).max())
        return terms
