"""The steps that ports add, in TF.js."""

from __future__ import annotations

from padcheck.backends.call import Call, arguments
from padcheck.backends.port_steps import ExpressionSteps, slice_bounds
from padcheck.backends.tensorflow.port_steps import form_for_argmax
from padcheck.core.layer import Tensors
from padcheck.ops.unpool.ports import UnpoolByIndices


class TfjsSteps(ExpressionSteps):
    operations = {
        "ones_like": "tf.onesLike({})",
        "abs": "tf.abs({})",
        "maximum": "tf.maximum({}, {})",
        "add": "tf.add({}, {})",
        "multiply": "tf.mul({}, {})",
        "divide": "tf.div({}, {})",
        "power": "tf.pow({}, {})",
    }

    def sliced(self, parts: list[slice]) -> str:
        begin, end, strides, mask = slice_bounds(parts)
        return f"tf.stridedSlice({arguments('x', begin, end, strides, 0, bin(mask))})"

    def gathered(self, cells: list[int], axis: int) -> str:
        return f"tf.gather(x, {cells}, {axis})"

    def constant(self, numbers: str, shape: list[int]) -> str:
        return f"tf.tensor({numbers}, {shape})"

    def unpool_by_indices(self, case: UnpoolByIndices, data: Tensors) -> Call:
        form = form_for_argmax(case, "maxPoolWithArgmax")
        window = form.spatial(case.filter, 1), form.spatial(case.stride, 1)
        pool = arguments("x", *window, "'valid'", "true")
        code = (
            f"const {{result, indexes}} = tf.maxPoolWithArgmax({pool});\n"
            "const cells = indexes.reshape([-1, 1]).toInt();\n"
            "const flat = tf.tensorScatterUpdate(tf.zeros([x.size]), cells, result.flatten());\n"
            "const y = flat.reshape(x.shape);"
        )
        return Call.of(code, data, form)
