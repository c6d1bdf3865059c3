"""The steps that ports add, in Keras."""

from __future__ import annotations

from padcheck.backends.call import Call, Unsupported
from padcheck.backends.port_steps import ExpressionSteps, python_operations
from padcheck.core.layer import Tensors
from padcheck.ops.unpool.ports import UnpoolByIndices


class KerasSteps(ExpressionSteps):
    operations = python_operations("keras.ops")

    def gathered(self, cells: list[int], axis: int) -> str:
        return f"keras.ops.take(x, keras.ops.array({cells}), axis={axis})"

    def constant(self, numbers: str, shape: list[int]) -> str:
        return f"keras.ops.reshape(keras.ops.array({numbers}), {shape})"

    def unpool_by_indices(self, case: UnpoolByIndices, data: Tensors) -> Call:
        raise Unsupported("padcheck knows no pool with indices in Keras")
