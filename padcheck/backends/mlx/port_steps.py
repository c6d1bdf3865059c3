"""The steps that ports add, in MLX."""

from __future__ import annotations

from padcheck.backends.call import Call, Unsupported
from padcheck.backends.formulas import Dialect, numpy_like
from padcheck.backends.port_steps import ExpressionSteps, python_folds, python_operations
from padcheck.core.layer import Tensors
from padcheck.ops.unpool.ports import UnpoolByIndices


class MlxSteps(ExpressionSteps):
    operations = python_operations("mx")
    dialect = Dialect("x.shape[{}]", numpy_like("mx"))
    folds = python_folds("mx")
    usually_channels_last = True

    def listed(self, cells: list[int]) -> str:
        return f"mx.array({cells})"

    def gathered(self, cells: str, axis: int) -> str:
        return f"mx.take(x, {cells}, axis={axis})"

    def constant(self, numbers: str, shape: list[int]) -> str:
        return f"mx.array({numbers}).reshape({shape})"

    def unpool_by_indices(self, case: UnpoolByIndices, data: Tensors) -> Call:
        raise Unsupported("its pools return no indices")
