"""Arithmetic, cell by cell."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from padcheck.core.layer import Array, Layer, Tensors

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
