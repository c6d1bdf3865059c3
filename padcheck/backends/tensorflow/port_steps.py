"""The steps that ports add, in TensorFlow."""

from __future__ import annotations

from dataclasses import replace
from textwrap import indent
from typing import ClassVar

from padcheck.backends.backend import OtherwiseSet
from padcheck.backends.call import Call, Form, arguments, require
from padcheck.backends.formulas import Dialect, numpy_like
from padcheck.backends.port_steps import ExpressionSteps, python_operations
from padcheck.backends.python.backend import PythonBackend
from padcheck.core.layer import Tensors
from padcheck.ops.unpool.ports import UnpoolByIndices


def form_for_argmax(case: UnpoolByIndices, name: str) -> Form:
    """For the pool with indices, which TF.js copies under another `name`."""
    require(case.rank < 3 and not case.is_dilated, f"{name} takes only images, with no dilation")
    require(case.is_plain_scatter, f"{name} is used on whole windows only")
    return Form(channels_last=True, lift=2 - case.rank)


def with_onednn_flipped(backend: PythonBackend) -> OtherwiseSet:
    """It is on by default only on some processors, and some ops exist only with it."""
    flag, other = int(not backend.facts.get("onednn")), replace(backend, facts={})
    vars(other)["env"] = backend.env | {"TF_ENABLE_ONEDNN_OPTS": str(flag)}
    return OtherwiseSet(other, f"oneDNN {'on' if flag else 'off'}", "oneDNN on and off")


class TensorFlowSteps(ExpressionSteps):
    runs_eagerly: ClassVar[bool]

    operations = python_operations("tf")
    dialect = Dialect(
        "tf.shape(x)[{}]",
        numpy_like(
            "tf",
            arange="tf.range({all})",
            floor="tf.cast(tf.floor({}), tf.int32)",
            row_sums="tf.reduce_sum({}, 1, keepdims=True)",
            clip="tf.clip_by_value({all})",
        ),
        numpy_like("tf"),
        "tf.cast({}, tf.float32)",
    )
    folds = {name: f"tf.reduce_{name}({{}}, axis={{}})" for name in ("sum", "max")}
    like_input = "tf.cast({}, x.dtype)"
    usually_channels_last = True
    # It fuses ops, and oneDNN's fused kernels take less than the plain ones do.
    compiled_in = "a tf.function"

    def left_open(self, call: Call, made_at: tuple[int, ...]) -> Call | None:
        """At the very size that it is made at, the function has that size fixed."""
        if not self.runs_eagerly or "dy" in call.arrays or call.restore:
            return None
        shape = call.arrays["x"].shape
        channels = len(shape) - 1 if call.form.channels_last else 1
        is_fixed = list(shape) == call.form.shape(made_at)
        lengths = [n if is_fixed or axis == channels else None for axis, n in enumerate(shape)]
        code = (
            f"@tf.function(input_signature=[tf.TensorSpec({lengths}, x.dtype)], autograph=False)\n"
            f"def layer(x):\n{indent(call.code, '    ')}\n    return y\n"
            "y = layer(x)"
        )
        return replace(call, code=code)

    def gathered(self, cells: str, axis: int) -> str:
        return f"tf.gather(x, {cells}, axis={axis})"

    def constant(self, numbers: str, shape: list[int]) -> str:
        return f"tf.reshape({numbers}, {shape})"

    def unpool_by_indices(self, case: UnpoolByIndices, data: Tensors) -> Call:
        form = form_for_argmax(case, "max_pool_with_argmax")
        window = form.spatial(case.filter, 1), form.spatial(case.stride, 1)
        pool = arguments("x", *window, '"VALID"', include_batch_in_index=True)
        code = (
            f"pooled, indices = tf.nn.max_pool_with_argmax(\n    {pool})\n"
            "flat = tf.tensor_scatter_nd_update(\n"
            "    tf.zeros([tf.size(x)]), tf.reshape(indices, [-1, 1]), tf.reshape(pooled, [-1]))\n"
            "y = tf.reshape(flat, tf.shape(x))"
        )
        return Call.of(code, data, form)
