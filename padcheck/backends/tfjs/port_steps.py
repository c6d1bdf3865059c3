"""The steps that ports add, in TF.js."""

from __future__ import annotations

from padcheck.backends.call import Call, arguments
from padcheck.backends.formulas import Dialect
from padcheck.backends.port_steps import ExpressionSteps, slice_bounds
from padcheck.backends.tensorflow.port_steps import form_for_argmax
from padcheck.core.layer import Tensors
from padcheck.ops.unpool.ports import UnpoolByIndices

_METHODS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "mod", "<": "less", "==": "equal"}
_METHODS |= {"minimum": "minimum", "maximum": "maximum"}
# Whole numbers are held as floats too, since a JavaScript number makes a float of any tensor.
_OF_TENSORS = {
    **{name: f"{{}}.{method}({{}})" for name, method in _METHODS.items()},
    **{f"number {name}": f"tf.{method}({{}}, {{}})" for name, method in _METHODS.items()},
    **{name: f"{{}}.{name}()" for name in ("floor", "abs", "sin", "cos", "exp")},
    "//": "{}.div({}).floor()",
    "arange": "tf.range({all})",
    "arange_to": "tf.range(0, {})",
    "column": "tf.range(0, {}).expandDims(1)",
    "clip": "{}.clipByValue({}, {})",
    "where": "tf.where({all})",
    "row_sums": "{}.sum(1, true)",
}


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
    dialect = Dialect(
        "x.shape[{}]",
        _OF_TENSORS,
        {"//": "Math.floor({} / {})", "maximum": "Math.max({all})", "minimum": "Math.min({all})"},
    )
    folds = {"sum": "tf.sum({}, {})", "max": "tf.max({}, {})"}
    usually_channels_last = True

    def with_last_axes(self, table: str, count: int) -> str:
        return table + ".expandDims(-1)" * count

    def listed(self, cells: list[int]) -> str:
        return f"tf.tensor({cells})"

    def sliced(self, parts: list[slice]) -> str:
        begin, end, strides, mask = slice_bounds(parts)
        return f"tf.stridedSlice({arguments('x', begin, end, strides, 0, bin(mask))})"

    def gathered(self, cells: str, axis: int) -> str:
        return f"tf.gather(x, {cells}.toInt(), {axis})"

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
