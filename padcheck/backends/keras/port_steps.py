"""The steps that ports add, in Keras."""

from __future__ import annotations

import re
from dataclasses import replace

from padcheck.backends.backend import Snippet
from padcheck.backends.call import Call, Unsupported
from padcheck.backends.formulas import Dialect, numpy_like
from padcheck.backends.keras.resizing import as_up_sampling
from padcheck.backends.port_steps import ExpressionSteps, python_folds, python_operations
from padcheck.core.case import Case
from padcheck.core.layer import Tensors
from padcheck.ops.unpool.ports import UnpoolByIndices

_STATELESS = re.compile(r"(\w+), _ = (\w+)\.stateless_call\((\[[\w,\s]*\]),\s+\[\],\s+(\w+)\)")
_IN_A_LAYER = (
    "Where a model's input size is None, the lines that use the shape must be in a layer's call."
)


class KerasSteps(ExpressionSteps):
    operations = python_operations("keras.ops")
    dialect = Dialect(
        "keras.ops.shape(x)[{}]",
        numpy_like("keras.ops", floor='keras.ops.cast(keras.ops.floor({}), "int32")'),
        # A length is an int or a tensor, and JAX can't pad by what keras.ops.maximum makes of one.
        {"maximum": "(({0} + {1} + abs({0} - {1})) // 2)", "minimum": "keras.ops.minimum({}, {})"},
        'keras.ops.cast({}, "float32")',
    )
    folds = python_folds("keras.ops")
    usually_channels_last = True

    def for_pasting(self, case: Case, call: Call) -> Call:
        """A layer that holds its weights can be part of a model."""
        call = super().for_pasting(case, call)
        if "dy" in call.arrays:
            return call
        call = as_up_sampling(case, call)
        return replace(call, code=_STATELESS.sub(r"\2.set_weights(\3)\n\1 = \2(\4)", call.code))

    def snippet(self, call: Call) -> Snippet:
        snippet = super().snippet(call)
        return snippet._replace(note=_IN_A_LAYER) if "ops.shape(" in call.code else snippet

    def listed(self, cells: list[int]) -> str:
        return f"keras.ops.array({cells})"

    def gathered(self, cells: str, axis: int) -> str:
        return f"keras.ops.take(x, {cells}, axis={axis})"

    def constant(self, numbers: str, shape: list[int]) -> str:
        return f"keras.ops.reshape(keras.ops.array({numbers}), {shape})"

    def unpool_by_indices(self, case: UnpoolByIndices, data: Tensors) -> Call:
        raise Unsupported("padcheck knows no pool with indices in Keras")
