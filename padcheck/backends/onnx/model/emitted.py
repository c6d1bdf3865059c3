"""A converter's ONNX graph in a few lines, for a reader."""

from __future__ import annotations

from collections.abc import Mapping
from math import prod

import onnx
from onnx import numpy_helper

from padcheck.backends.model import sounds_spatial
from padcheck.backends.notation import float32_list
from padcheck.backends.onnx.model.evaluate import every_node
from padcheck.backends.onnx.model.values import attribute_value
from padcheck.core.text import printable, shape_text

LISTED_CELLS = 10


def opset_of(model: onnx.ModelProto) -> int:
    return next(int(each.version) for each in model.opset_import if each.domain in ("", "ai.onnx"))


def window_ops(model: onnx.ModelProto) -> list[str]:
    names = (node.op_type for node in every_node(model.graph))
    return list(dict.fromkeys(filter(sounds_spatial, names)))


def nodes_text(model: onnx.ModelProto) -> str:
    """Constants are written where they are read."""
    nodes = list(every_node(model.graph))
    constants = {tensor.name: _tensor_text(tensor) for tensor in model.graph.initializer}
    for node in nodes:
        if node.op_type == "Constant":
            constants[node.output[0]] = _value_text(attribute_value(node.attribute[0]))
    lines = [_node_text(node, constants) for node in nodes if node.op_type != "Constant"]
    return "\n".join([f"opset {opset_of(model)}", *lines])


def _node_text(node: onnx.NodeProto, constants: Mapping[str, str]) -> str:
    inputs = [constants.get(name, name or '""') for name in node.input]
    attributes = [f"{each.name}={_value_text(attribute_value(each))}" for each in node.attribute]
    return f"{', '.join(node.output)} = {node.op_type}({', '.join([*inputs, *attributes])})"


def _value_text(value: object) -> str:
    if isinstance(value, onnx.TensorProto):
        return _tensor_text(value)
    if isinstance(value, onnx.GraphProto):
        return "{the nodes below}"
    if isinstance(value, str) and not value.isprintable():
        return "<binary data>"
    return float32_list([value]) if isinstance(value, float) else printable(str(value))


def _tensor_text(tensor: onnx.TensorProto) -> str:
    if prod(tensor.dims) > LISTED_CELLS:
        return f"<{shape_text(tensor.dims)}>"
    cells = ", ".join(map(str, numpy_helper.to_array(tensor).flat))
    return f"[{cells}]" if tensor.dims else cells
