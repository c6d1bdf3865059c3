"""The shapes of ONNX's other ops, and the small sums that feed sizes to Resize and Pad."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from math import prod
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from padcheck.backends.model import OP_FAILURES, SMALL_CELLS, Shape, Value
from padcheck.core.layer import Array

Attributes = Mapping[str, Any]
Inputs = Sequence[Value | None]
"""None for an optional input that is left out."""
Fold = Callable[[list[Any], Attributes, Shape], Any]
"""From the inputs' cells (None for one left out), the attributes and the output's shape."""

_ONNX_FAILURES = (
    onnx.defs.SchemaError,
    onnx.checker.ValidationError,
    onnx.shape_inference.InferenceError,
    RuntimeError,
    *OP_FAILURES,
)


def text(name: str | bytes) -> str:
    """Protobuf hands over a name that isn't UTF-8 as bytes."""
    return name.decode(errors="replace") if isinstance(name, bytes) else name


def attribute_value(attribute: onnx.AttributeProto) -> Any:
    value = helper.get_attribute_value(attribute)
    return text(value) if isinstance(value, bytes) else value


def tensor_value(tensor: onnx.TensorProto) -> Value:
    value = Value(tuple(tensor.dims), element=tensor.data_type)
    if tensor.data_location == onnx.TensorProto.EXTERNAL:
        return value._replace(is_external=True)
    if prod(tensor.dims) > SMALL_CELLS:
        return value._replace(large_cells=partial(_cells_of, tensor))
    return value._replace(cells=_cells_of(tensor))


def _cells_of(tensor: onnx.TensorProto) -> Array | None:
    try:
        return numpy_helper.to_array(tensor)
    except OP_FAILURES:  # Its data was stripped.
        return None


def declared_axes(kind: onnx.TypeProto) -> tuple[int | str, ...] | None:
    if not kind.tensor_type.HasField("shape"):
        return None
    return tuple(
        axis.dim_value
        if axis.HasField("dim_value") and axis.dim_value >= 0
        else text(axis.dim_param)
        for axis in kind.tensor_type.shape.dim
    )


def typed_value(kind: onnx.TypeProto) -> Value:
    axes = declared_axes(kind)
    shape = tuple(axis for axis in axes or () if isinstance(axis, int))
    return Value(shape if shape == axes else None, element=kind.tensor_type.elem_type)


def constant_value(attributes: Attributes) -> Value:
    ((name, given),) = attributes.items()
    if name == "value":
        return tensor_value(given)
    if name == "sparse_value":
        return Value(tuple(given.dims), element=given.values.data_type)
    cells = np.array(given, np.int64 if name.startswith("value_int") else np.float32)
    return tensor_value(numpy_helper.from_array(cells))


def inferred(
    node: onnx.NodeProto, attributes: Attributes, inputs: Sequence[Value | None], opset: int
) -> list[Value]:
    """The outputs by ONNX's own shape rules, with the cells of the first where they follow."""
    given = {name: value for name, value in zip(node.input, inputs, strict=True) if value}
    try:
        kinds = onnx.shape_inference.infer_node_outputs(
            onnx.defs.get_schema(node.op_type, opset, node.domain),
            node,
            {name: helper.make_tensor_type_proto(v.element, v.shape) for name, v in given.items()},
            {n: numpy_helper.from_array(v.cells) for n, v in given.items() if v.cells is not None},
            opset_imports=[helper.make_opsetid(node.domain, opset)],
        )
    except _ONNX_FAILURES:
        return []
    outputs = [typed_value(kinds.get(name, onnx.TypeProto())) for name in node.output]
    if node.op_type == "Split":
        return _pieces(inputs[0] or Value(), attributes.get("axis", 0), outputs)
    if outputs:
        outputs[0] = outputs[0]._replace(cells=_folded(node, attributes, inputs, outputs[0]))
    return outputs


def _pieces(whole: Value, axis: int, outputs: list[Value]) -> list[Value]:
    lengths = [each.shape[axis] for each in outputs if each.shape]
    if whole.cells is None or not outputs or len(lengths) < len(outputs):
        return outputs
    pieces = np.split(whole.cells, np.cumsum(lengths)[:-1], axis)
    return [each._replace(cells=piece) for each, piece in zip(outputs, pieces, strict=True)]


def _folded(
    node: onnx.NodeProto, attributes: Attributes, inputs: Sequence[Value | None], output: Value
) -> Array | None:
    if output.shape is None or prod(output.shape) > SMALL_CELLS or node.op_type not in _FOLDS:
        return None
    part = "shape" if node.op_type in ("Shape", "Size") else "cells"
    if any(value and getattr(value, part) is None for value in inputs):
        return None
    operands = [getattr(value, part, None) for value in inputs]
    try:
        with np.errstate(all="raise"):
            cells = np.asarray(_FOLDS[node.op_type](operands, attributes, output.shape))
            kind = helper.tensor_dtype_to_np_dtype(output.element)
            return cells.astype(kind).reshape(output.shape)
    except OP_FAILURES:
        return None


def slices_of(x: list[Any], given: Attributes, rank: int) -> tuple[slice, ...]:
    """What a Slice keeps of each axis. `x` has the cells of its inputs."""
    if "starts" in given:
        x = [x[0], given["starts"], given["ends"], given.get("axes")]
    starts, ends = x[1:3]
    axes, steps = [*x[3:], None, None][:2]
    index = [slice(None)] * rank
    for place, axis in enumerate(range(len(starts)) if axes is None else axes):
        step = 1 if steps is None else int(steps[place])
        index[axis] = slice(int(starts[place]), int(ends[place]), step)
    return tuple(index)


def _filled(x: list[Any], given: Attributes, shape: Shape) -> Any:
    return np.full(shape, tensor_value(given["value"]).cells if "value" in given else 0)


def _clip(x: list[Any], given: Attributes, shape: Shape) -> Any:
    low, high = [*x[1:], given.get("min"), given.get("max")][:2]
    return np.clip(x[0], low, high)


def _pad(x: list[Any], given: Attributes, shape: Shape) -> Any:
    cells, (pads, value, axes) = x[0], [*x[1:], None, None, None][:3]
    if given.get("mode", "constant") != "constant":
        raise ValueError
    ends = np.zeros((cells.ndim, 2), np.int64)
    pairs = np.array(given.get("pads", pads)).reshape(2, -1).T
    ends[slice(None) if axes is None else axes] = pairs
    return np.pad(cells, ends, constant_values=0 if value is None else value.item())


def _elementwise(function: Any) -> Fold:
    return lambda x, given, shape: reduce(function, x) if function.nin == 2 else function(x[0])


# The result is cast to the output's type and reshaped to its shape, which is all that some ops do.
_FOLDS: dict[str, Fold] = {
    **dict.fromkeys(
        ["Identity", "Cast", "CastLike", "Reshape", "Flatten", "Squeeze", "Unsqueeze"],
        lambda x, given, shape: x[0],
    ),
    **{
        op: _elementwise(function)
        for op, function in {
            "Add": np.add,
            "Sub": np.subtract,
            "Mul": np.multiply,
            "Div": np.divide,
            "Pow": np.power,
            "Min": np.minimum,
            "Max": np.maximum,
            "Neg": np.negative,
            "Abs": np.abs,
            "Sqrt": np.sqrt,
            "Reciprocal": np.reciprocal,
            "Floor": np.floor,
            "Ceil": np.ceil,
            "Round": np.rint,
            "Equal": np.equal,
            "Less": np.less,
            "LessOrEqual": np.less_equal,
            "Greater": np.greater,
            "GreaterOrEqual": np.greater_equal,
            "Not": np.logical_not,
            "And": np.logical_and,
            "Or": np.logical_or,
        }.items()
    },
    "Shape": lambda x, given, shape: x[0][given.get("start", 0) : given.get("end")],
    "Size": lambda x, given, shape: prod(x[0]),
    "Mod": lambda x, given, shape: (np.fmod if given.get("fmod") else np.mod)(*x),
    "Where": lambda x, given, shape: np.where(*x),
    "Gather": lambda x, given, shape: np.take(x[0], x[1], given.get("axis", 0)),
    "Concat": lambda x, given, shape: np.concatenate(x, given["axis"]),
    "Transpose": lambda x, given, shape: np.transpose(x[0], given.get("perm")),
    "Expand": lambda x, given, shape: np.broadcast_to(x[0], shape),
    "Tile": lambda x, given, shape: np.tile(*x),
    "Range": lambda x, given, shape: x[0] + x[2] * np.arange(shape[0]),
    "ReduceProd": lambda x, given, shape: x[0].prod(),
    "Slice": lambda x, given, shape: x[0][slices_of(x, given, x[0].ndim)],
    "Clip": _clip,
    "Pad": _pad,
    "ConstantOfShape": _filled,
}
