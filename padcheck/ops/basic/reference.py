"""Arithmetic, cell by cell, and the maxima of cells that are read by index."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from padcheck.core.layer import Array, Layer, Tensors
from padcheck.core.sampling import Resample

Operation = Literal["ones_like", "abs", "add", "maximum", "multiply", "divide", "power"]

_FUNCTIONS: dict[Operation, Callable[..., Array]] = {
    "ones_like": lambda x, _: np.ones_like(x),
    "abs": lambda x, _: np.abs(x),
    "add": np.add,
    "maximum": np.maximum,
    "multiply": np.multiply,
    "divide": np.divide,
    "power": np.power,
}


@dataclass(frozen=True, eq=False)
class Elementwise(Layer):
    """Without a `constant`, the second operand comes in the place of weights."""

    input_size: tuple[int, ...]
    operation: Operation
    constant: Array | float | None

    @property
    def size(self) -> tuple[int, ...]:
        return self.input_size

    def forward(self, data: Tensors) -> Array:
        other = data.w if self.constant is None else self.constant
        return _FUNCTIONS[self.operation](data.x.astype(float), other)


class MaximumOfTaps(Resample):
    """Each output is the largest of the cells that it reads, whatever their weights."""

    def forward(self, data: Tensors) -> Array:
        y = data.x
        for axis, taps in enumerate(self.taps, 2):
            y = y.take(taps.cells, axis).max(axis + 1)
        return y
