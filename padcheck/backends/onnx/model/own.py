"""A model's own node, written as the call that a user could paste for it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import isfinite, isnan
from typing import Any, NamedTuple

from padcheck.backends.model import ModelInput, as_decimal
from padcheck.backends.onnx.graph import OLDEST_OPSET
from padcheck.backends.onnx.model.nodes import Node
from padcheck.backends.onnx.opsets import FRAMEWORK
from padcheck.core.case import Keys
from padcheck.core.pasted import Pasted

_CONSTANTS = {
    "Pad": "data pads constant_value axes",
    "CenterCropPad": "input_data shape",
    "Resize": "X roi scales sizes",
    "Upsample": "X scales",
    "MaxUnpool": "X I output_shape",
}
"""The inputs, in order, of the ops that take more than tensors of data."""
_WHOLE_SHAPES = ("sizes", "shape", "output_shape")
"""Inputs that may have N and C in them."""
_OF_A_FUSED_ACTIVATION = ("activation", "activation_params")


class Header(NamedTuple):
    """What a file says of all of its nodes."""

    names_opset: bool
    inputs: Sequence[ModelInput]


class OwnNode(NamedTuple):
    name: str
    """The op, as a call names it."""
    node: Node
    """As its op in floats takes it."""
    opset: int | None
    """None where the file names none."""
    more: Mapping[str, Any] = {}
    """The call's arguments that say how it is quantised, and which of its axes are dynamic."""

    def why_no_call(self, keys: Keys) -> str:
        """Empty if it has one."""
        if self.opset is not None and self.opset < OLDEST_OPSET:
            return f"padcheck writes no node from before opset {OLDEST_OPSET}"
        if self.name == "MaxUnpool" and keys["ceil"]:
            return "an unpool's call can't say that its pool has ceil_mode"
        return ""

    def call(self, keys: Keys) -> Pasted:
        """`keys` are its own, or have fewer channels and images."""
        arguments = self._attributes(keys) | self._constants(keys) | dict(self.more)
        if self.opset is not None:
            arguments["opset"] = self.opset
        written = [f"{name}={_source(value)}" for name, value in arguments.items()]
        if "out_channels" not in keys:
            return Pasted(f"onnx.{self.name}({', '.join(written)})", FRAMEWORK)
        bias = ["B=b"] if 2 in self.node.constants else []
        beside = {key: keys[key] for key in ("filter", "out_channels")}
        return Pasted(f"onnx.{self.name}({', '.join([*bias, *written])})", FRAMEWORK, beside)

    def _attributes(self, keys: Keys) -> dict[str, Any]:
        given = dict(sorted(self.node.attributes.items()))
        if "group" in given:
            given["group"] = keys["groups"]
        if "output_shape" in given:  # Some exporters start it with N and C.
            given["output_shape"] = given["output_shape"][2 - len(keys["shape"]) :]
        return {name: value for name, value in given.items() if name not in _OF_A_FUSED_ACTIVATION}

    def _constants(self, keys: Keys) -> dict[str, Any]:
        node, constants = self.node, {}
        op = "Upsample" if self.name == "Resize" and node.opset < 11 else self.name
        for place, name in enumerate(_CONSTANTS.get(op, "").split()):
            if place and name != "I" and (cells := node.constants.get(place)) is not None:
                constants[name] = cells.ravel().tolist()
        if keys["op"] == "resize":  # Only a crop reads it, and exporters put anything there.
            constants.pop("roi", None)
        if constants.pop("constant_value", None):
            constants["constant_value"] = keys["value"]
        for name in filter(constants.get, _WHOLE_SHAPES):
            constants[name] = self._for_input(constants[name], keys["shape"])
        return constants

    def _for_input(self, lengths: list[int], shape: list[int]) -> list[int]:
        """An axis that the node leaves alone has the length that the case gives it."""
        axes = self.node.attributes.get("axes", range(len(shape)))
        pairs = zip(axes, lengths, strict=True)
        return [shape[axis] if n == self.node.shape[axis] else n for axis, n in pairs]


def _source(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_source, value))}]"
    if not isinstance(value, float):
        return repr(value)
    if isfinite(value):
        return repr(as_decimal(value))
    return "math.nan" if isnan(value) else "math.inf" if value > 0 else "-math.inf"
