"""The steps that ports add, in MLX."""

from __future__ import annotations

from padcheck.backends.call import Call, Unsupported
from padcheck.backends.port_steps import ExpressionSteps, python_operations
from padcheck.core.layer import Tensors
from padcheck.ops.unpool.ports import UnpoolByIndices


class MlxSteps(ExpressionSteps):
    operations = python_operations("mx")

    def gathered(self, cells: list[int], axis: int) -> str:
        return f"mx.take(x, mx.array({cells}), axis={axis})"

    def constant(self, numbers: str, shape: list[int]) -> str:
        return f"mx.array({numbers}).reshape({shape})"

    def unpool_by_indices(self, case: UnpoolByIndices, data: Tensors) -> Call:
        raise Unsupported("its pools return no indices")
