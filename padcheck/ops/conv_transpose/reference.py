"""Transposed convolution: the adjoint of a convolution."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from padcheck.core.layer import Array, Tensors
from padcheck.ops.conv.reference import Conv, add_bias, correlate, pair_up, spread, weights_of


@dataclass(frozen=True)
class ConvTranspose(Conv):
    """`axes` describe the forward convolution, so their `size` is this layer's output.

    A window is then the output cells that one input cell reaches.
    """

    is_transposed: ClassVar[bool] = True

    @property
    def size(self) -> tuple[int, ...]:
        return tuple([axis.size for axis in self.axes])

    def forward(self, data: Tensors) -> Array:
        return add_bias(spread(data.x, weights_of(data), self.axes, self.groups), data.bias)

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        return correlate(dy, weights_of(data), self.axes, self.groups)

    def weights_gradient(self, data: Tensors, dy: Array) -> Array:
        return pair_up(dy, data.x, self.axes, self.groups)

    def _uses_padding(self) -> Array | bool:
        # Many kernels put zeros between and around the input cells, so any cell may.
        return True
