"""The layers in which Keras 2 wraps TensorFlow's functions, as calls of those functions."""

from __future__ import annotations

from base64 import b64decode
from dataclasses import replace
from typing import Any

from padcheck.backends.keras.model.nodes import Node, Ref, leaves

_RAW = "tf.raw_ops."
_RAW_INPUTS = {"Split": ("axis", "value"), "SplitV": ("value", "num_split", "axis")}
"""Where an op's inputs aren't in the order of its function's."""


def as_tensorflow_call(node: Node) -> Node:
    """Any other node comes back as it is."""
    if node.kind == "custom":
        return node
    if node.op in ("TFOpLambda", "SlicingOpLambda"):
        return replace(node, op=f"tf.{node.config['function']}", kind="tf", config={})
    if node.op == "TensorFlowOpLayer":
        return _raw_op(node)
    return node


def _raw_op(node: Node) -> Node:
    """TensorFlow 2.3 and earlier saved a graph's node, with its constant inputs apart."""
    definition, args = node.config["node_def"], leaves(node.args, Ref)
    constants = {int(place): cells for place, cells in node.config.get("constants", {}).items()}
    for place in sorted(constants):
        args.insert(place, constants[place])
    attributes = {name: _attribute(saved) for name, saved in definition.get("attr", {}).items()}
    kwargs = {name: value for name, value in attributes.items() if value is not None}
    op = definition["op"]
    if op == "ConcatV2":
        args = [args[:-1], args[-1]]
    elif op == "Pack":
        args = [args]
    elif op in _RAW_INPUTS:
        kwargs |= dict(zip(_RAW_INPUTS[op], args, strict=True))
        args = [kwargs.pop("value")]
    return replace(node, op=_RAW + op, kind="tf", config={}, args=args, kwargs=kwargs)


def _attribute(saved: dict[str, Any]) -> Any:
    """Protobuf's JSON. None for a type, which the call's tensors settle."""
    if "s" in saved:
        return b64decode(saved["s"]).decode()
    if "i" in saved:
        return int(saved["i"])
    if "list" in saved:
        return [int(number) for number in saved["list"].get("i", [])] or None
    return saved.get("b", saved.get("f"))
