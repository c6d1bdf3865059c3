"""The steps that ports add, in JAX."""

from __future__ import annotations

from padcheck.backends.call import Call, Form, arguments, require
from padcheck.backends.formulas import Dialect, numpy_like
from padcheck.backends.port_steps import ExpressionSteps, python_folds, python_operations
from padcheck.core.layer import Tensors
from padcheck.ops.unpool.ports import UnpoolByIndices

_SCATTER = """
def larger(a, b):
    return jnp.maximum(a[0], b[0]), jnp.where(a[0] > b[0], a[1], b[1])

cells = jnp.arange(x.size).reshape(x.shape)
pooled, indices = lax.reduce_window(
    (x, cells), (-jnp.inf, x.size), larger, {})
flat = jnp.zeros(x.size).at[indices].set(pooled, mode="drop")
y = flat.reshape(x.shape)"""


class JaxSteps(ExpressionSteps):
    operations = python_operations("jnp")
    dialect = Dialect("x.shape[{}]", numpy_like("jnp"))
    folds = python_folds("jnp")

    def listed(self, cells: list[int]) -> str:
        return f"jnp.array({cells})"

    def gathered(self, cells: str, axis: int) -> str:
        return f"jnp.take(x, {cells}, axis={axis})"

    def constant(self, numbers: str, shape: list[int]) -> str:
        return f"jnp.array({numbers}).reshape({shape})"

    def unpool_by_indices(self, case: UnpoolByIndices, data: Tensors) -> Call:
        require(case.is_plain_scatter, "reduce_window is used on whole windows only")
        form = Form(case.channels_last)
        filter, stride, dilation = (
            tuple(form.whole(each, 1)) for each in (case.filter, case.stride, case.dilation)
        )
        window = arguments(
            filter, stride, '"VALID"', window_dilation=dilation if case.is_dilated else None
        )
        return Call.of(_SCATTER.format(window), data, form)
