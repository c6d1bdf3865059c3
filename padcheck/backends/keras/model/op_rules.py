"""The shapes and roles of the ops that have no window. Keras's and TensorFlow's share a table."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np

from padcheck.backends.flow import Role
from padcheck.backends.keras.model.applied import (
    Applied,
    Made,
    Rule,
    axes_among,
    broadcast,
    computed,
    operand,
    reshaped,
    rules,
    transposed,
    whole_numbers,
    with_length,
)
from padcheck.backends.keras.model.indexing import INDEXING_RULES
from padcheck.backends.keras.model.layer_rules import RECTIFIERS, concatenate, relu, same_shape
from padcheck.backends.model import CannotRun, Shape
from padcheck.core.text import shape_text

_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "add addv2 biasadd": np.add,
    "subtract sub": np.subtract,
    "multiply mul": np.multiply,
    "divide truedivide truediv realdiv": np.true_divide,
    "floordivide floordiv": np.floor_divide,
    "mod floormod": np.mod,
    "maximum": np.maximum,
    "minimum": np.minimum,
}
_OPERANDS = ("x", "y", "x1", "x2", "bias", "condition")


def rule_name(op: str) -> str:
    """Keras's ExpandDims and TensorFlow's tf.expand_dims are both expanddims."""
    return op.rpartition(".")[2].replace("_", "").lower()


def _copy(call: Applied) -> Made:
    return Made(call.shape, "copy", cells=call.x.cells)


def _cast(call: Applied) -> Made:
    cells, dtype = call.x.cells, call.given(1, "dtype")
    if cells is None or dtype not in ("int32", "int64", "float32", "float64"):
        return Made(call.shape, "copy")
    return Made(call.shape, "copy", cells=cells.astype(dtype))


def _clip(call: Applied) -> Made:
    lowest = operand(call.given(1, "x_min", "clip_value_min")).cells
    return Made(call.shape, "rectifier" if lowest is not None and lowest.min() >= 0 else "cellwise")


def _of_several(compute: Callable[..., Any] | None, call: Applied) -> Made:
    named = [call.kwargs[name] for name in _OPERANDS if call.kwargs.get(name) is not None]
    inputs = [operand(each) for each in (*call.args, *named)]
    if "bias" in call.node.op.lower():  # Its axis may be the first, and it changes no shape.
        return Made(inputs[0].known_shape, "cellwise")
    shape = broadcast([each.known_shape for each in inputs])
    cells = computed(inputs, shape, compute) if compute else None
    scaling = inputs if compute is np.multiply else inputs[1:] if compute is np.true_divide else []
    return Made(shape, "cellwise", cells=cells, factors=tuple(f for f in scaling if not f.flow))


def _where(call: Applied) -> Made:
    """With only a condition it lists places, and TensorFlow 1's broadcasts in its own way."""
    if call.given(1, "x", "x1") is None or "compat.v1" in call.node.op:
        raise ValueError("not a choice between two tensors")
    return _of_several(None, call)


def _shape(call: Applied) -> Made:
    return Made((len(call.shape),), cells=np.array(call.shape))


def _in_shape(call: Applied, shape: Shape) -> Made:
    return Made(shape, "reshape", cells=computed([call.x], shape, lambda x: x.reshape(shape)))


def _reshape(call: Applied) -> Made:
    return _in_shape(call, reshaped(call.shape, call.setting(1, "newshape", "shape")))


def _expand_dims(call: Applied) -> Made:
    given = whole_numbers(call.setting(1, "axis", "dim"))
    rank, lengths = len(call.shape) + len(given), iter(call.shape)
    added = axes_among(list(given), rank)
    return _in_shape(call, tuple([1 if axis in added else next(lengths) for axis in range(rank)]))


def _squeeze(call: Applied) -> Made:
    shape, given = call.shape, call.setting(1, "axis", "squeeze_dims")
    ones = [axis for axis, length in enumerate(shape) if length == 1]
    axes = axes_among(ones if given is None else given, len(shape))
    if not set(axes) <= set(ones):
        raise CannotRun(f"it can't remove axes {list(axes)} of {shape_text(shape)}")
    return _in_shape(call, tuple(n for axis, n in enumerate(shape) if axis not in axes))


def _transpose(call: Applied) -> Made:
    rank = len(call.shape)
    axes = call.setting(1, "axes", "perm", default=list(range(rank))[::-1])
    return transposed(call.shape, axes_among(axes, rank))


def _swap_axes(call: Applied) -> Made:
    axes = list(range(len(call.shape)))
    first, second = call.config["axis1"], call.config["axis2"]
    axes[first], axes[second] = axes[second], axes[first]
    return transposed(call.shape, tuple(axes))


def _move_axis(call: Applied) -> Made:
    rank = len(call.shape)
    sources, places = (axes_among(call.config[key], rank) for key in ("source", "destination"))
    axes = [axis for axis in range(rank) if axis not in sources]
    for place, source in sorted(zip(places, sources, strict=True)):
        axes.insert(place, source)
    return transposed(call.shape, tuple(axes))


def _stack(call: Applied) -> Made:
    parts = list(map(operand, call.args[0]))
    each = broadcast([part.known_shape for part in parts])
    (axis,) = axes_among(call.setting(1, "axis", default=0), len(each) + 1)
    shape = (*each[:axis], len(parts), *each[axis:])
    return Made(shape, cells=computed(parts, shape, lambda *cells: np.stack(cells, axis)))


def _reduction(role: Role, call: Applied) -> Made:
    shape = call.shape
    given = call.setting(1, "axis", "reduction_indices", default=list(range(len(shape))))
    axes, keeps = axes_among(given, len(shape)), call.setting(None, "keepdims", "keep_dims")
    kept = [1 if axis in axes else n for axis, n in enumerate(shape) if keeps or axis not in axes]
    return Made(tuple(kept), role, () if role == "other" else axes)


def _matmul(call: Applied) -> Made:
    left, right = call.shape, operand(call.given(1, "b", "x2")).known_shape
    rows = left[-1 if call.given(None, "transpose_a", "adjoint_a", "adj_x") else -2]
    columns = right[-2 if call.given(None, "transpose_b", "adjoint_b", "adj_y") else -1]
    if len(right) < 2:
        raise ValueError("not a matrix")
    return Made((*broadcast([left[:-2], right[:-2]]), rows, columns))


def _tile(call: Applied) -> Made:
    counts = whole_numbers(call.setting(1, "repeats", "multiples"))
    pairs = zip_longest(reversed(call.shape), reversed(counts), fillvalue=1)
    return Made(tuple(length * times for length, times in pairs)[::-1], "repeat")


def _repeat(call: Applied) -> Made:
    """It adds an axis of one cell, repeats that, and joins it to the one before."""
    shape, (times,) = call.shape, whole_numbers(call.setting(1, "repeats"))
    (axis,) = axes_among(call.setting(2, "axis"), len(shape))
    apart, repeated = ((*shape[: axis + 1], n, *shape[axis + 1 :]) for n in (1, times))
    joined = with_length(shape, axis, shape[axis] * times)
    return Made(joined, "reshape", steps=(("reshape", apart), ("repeat", repeated)))


def _broadcast_to(call: Applied) -> Made:
    return Made(whole_numbers(call.setting(1, "shape")), "repeat")


def _blocks(to_space: bool, call: Applied) -> Made:
    (block,) = whole_numbers(call.setting(1, "block_size"))
    is_first = call.setting(None, "data_format") in ("channels_first", "NCHW")
    batch, height, width, channels = (call.shape[axis] for axis in _NHWC[is_first])
    if to_space:
        lengths = batch, height * block, width * block, channels // block**2
    else:
        lengths = batch, height // block, width // block, channels * block**2
    if channels % block**2 if to_space else height % block or width % block:
        raise CannotRun(f"{shape_text(call.shape)} doesn't divide into blocks of {block}")
    return Made(tuple(lengths[axis] for axis in ((0, 3, 1, 2) if is_first else range(4))))


_NHWC = {False: (0, 1, 2, 3), True: (0, 2, 3, 1)}

OP_RULES: dict[str, Rule] = {
    **INDEXING_RULES,
    **rules(partial(same_shape, "rectifier"), RECTIFIERS.replace("_", "")),
    **rules(partial(same_shape, "rectifier"), "abs absolute exp square"),
    **rules(
        partial(same_shape, "cellwise"),
        "tanh silu swish hardsilu hardswish gelu elu selu celu leakyrelu softsign logsigmoid "
        "logsoftmax hardtanh hardshrink softshrink tanhshrink squareplus sparseplus threshold "
        "negative neg sqrt rsqrt reciprocal log log1p erf sin cos sign floor ceil round batchnorm "
        "batchnormalization layernorm rmsnorm normalize l2normalize localresponsenormalization lrn",
    ),
    **rules(partial(same_shape, "other"), "flip reverse reversev2 roll cumsum zeroslike oneslike"),
    **rules(_copy, "identity copy stopgradient converttotensor ensureshape"),
    **rules(_cast, "cast saturatecast"),
    **rules(_clip, "clip clipbyvalue"),
    **rules(
        partial(_of_several, None),
        "pow power squareddifference dividenonan greater greaterequal less lessequal equal "
        "notequal logicaland logicalor",
    ),
    **{
        name: partial(_of_several, compute)
        for names, compute in _ARITHMETIC.items()
        for name in names.split()
    },
    **rules(concatenate, "concatenate concat concatv2"),
    **rules(_stack, "stack pack"),
    **rules(partial(_reduction, "mean"), "mean reducemean"),
    **rules(partial(_reduction, "maximum"), "max amax reducemax"),
    **rules(
        partial(_reduction, "other"),
        "sum reducesum min amin reducemin prod reduceprod var reducevariance std reducestd",
    ),
    **rules(_matmul, "matmul batchmatmulv2"),
    "broadcastto": _broadcast_to,
    "depthtospace": partial(_blocks, True),
    "spacetodepth": partial(_blocks, False),
    "expanddims": _expand_dims,
    "moveaxis": _move_axis,
    "relu": relu,
    "repeat": _repeat,
    "reshape": _reshape,
    "shape": _shape,
    "squeeze": _squeeze,
    "swapaxes": _swap_axes,
    "tile": _tile,
    "transpose": _transpose,
    "where": _where,
}
