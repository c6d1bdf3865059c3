"""Adds a Keras model's window layers to its Layers, each with its own call and its flows."""

from __future__ import annotations

import re
from collections import Counter

from padcheck.backends.flow import Flow
from padcheck.backends.keras.model.applied import Applied, operand
from padcheck.backends.keras.model.layer_rules import require_as_built
from padcheck.backends.keras.model.nodes import Node
from padcheck.backends.keras.model.windows import Window, window_of
from padcheck.backends.model import (
    CannotRun,
    EmptyInput,
    Layers,
    Unreadable,
    Value,
    output_shape,
    steps_of,
)
from padcheck.backends.names import Names
from padcheck.backends.readers import Owner
from padcheck.core.case import Keys

_THEN = "so Keras raises or gives an empty tensor"
_HALVES = ("float16", "bfloat16")
_FOLDS_A_PAD = ("conv", "max_pool", "avg_pool")
# From 2.3.0-tf on, which is TensorFlow 2.2, it is certain to be tf.image.resize's bilinear.
_BEFORE_HALF_PIXELS = re.compile(r"1\.|2\.[012]\.|2\.3\.\d+$")


class WindowLayers:
    def __init__(self, layers: Layers, release: str) -> None:
        self.layers, self.release = layers, release
        self._places: dict[Flow, int] = {}
        """For a layer of one step: where it is among those that were read."""

    def add(self, owner: Owner, call: Applied, name: str) -> Value:
        node = call.node
        x = call.x if owner.function.is_layer else operand(call.args[0])
        shape, window = x.known_shape, window_of(owner, call)
        try:
            self._require_same_meaning(window)
            keys = window.keys_at(shape) | _number_type(node)
        except Unreadable as reason:
            if owner.function.op != "resize":
                raise
            output = Value(output_shape(window.as_bilinear().keys_at(shape)))
            self.layers.pass_over(name, reason)
            return self.layers.follow(name, node.op, "unread", [x], output)
        if owner.function.is_layer and owner.function.op.startswith("conv"):
            require_as_built(call, keys["layout"].index("C"))
        try:
            shape = self.layers.add(name, keys, window.call, names=_names(name, owner, node))
        except EmptyInput as empty:
            raise CannotRun(f"{self.layers.reason(empty)}, {_THEN}") from None
        except CannotRun as reason:
            if owner.function.op == "pad":
                raise
            raise Unreadable(f"{reason}, {_THEN}") from None
        for step in steps_of(keys):
            output = Value(output_shape(step) if "steps" in keys else shape)
            x = self.layers.follow(name, node.op, "window", [x], output, keys=step)
        if x.flow and "steps" not in keys:
            self._places[x.flow] = len(self.layers.read) - 1
        if node.op.startswith("Global") and not node.config.get("keepdims"):
            flat = Value((shape[0], shape[keys["layout"].index("C")]))
            return self.layers.follow(name, node.op, "reshape", [x], flat)
        return x

    def _require_same_meaning(self, window: Window) -> None:
        is_upsampling = window.owner.name.endswith("UpSampling2D")
        interpolates = is_upsampling and "interpolation" in window.arguments
        if interpolates and _BEFORE_HALF_PIXELS.match(self.release):
            raise Unreadable(
                f"Keras {self.release} saved it, and its coordinates depend on the release that "
                "loads it; save it again with the one that you use"
            )

    def join_pads(self) -> None:
        """Converters fold a pad into the convolution or pool that alone reads it."""
        read = self.layers.read
        readers = Counter(earlier for flow in self.layers.flows for earlier in flow.inputs)
        for flow, place in self._places.items():
            (earlier,) = flow.inputs
            if earlier in self._places and readers[earlier] == 1:
                pad, layer = read[self._places[earlier]], read[place]
                if _can_fold(pad.keys, layer.keys):
                    read[place] = layer._replace(before=pad)


def _names(name: str, owner: Owner, node: Node) -> Names:
    """Keras names a layer's weights, and not the tensors between layers."""
    if not owner.function.is_layer or not owner.function.op.startswith("conv"):
        return Names(name)
    bias = f"{name}/bias" if node.config.get("use_bias", True) else ""
    return Names(name, w=f"{name}/kernel", b=bias)


def _can_fold(first: Keys, second: Keys) -> bool:
    if first["op"] != "pad" or second["op"] not in _FOLDS_A_PAD:
        return False
    # padcheck runs chains only in float32.
    is_alike = first["layout"] == second["layout"] and "dtype" not in first | second
    return is_alike and min(map(min, first["pad"])) >= 0


def _number_type(node: Node) -> Keys:
    """The type that its dtype policy computes in, if that is narrower than float32."""
    policy = node.config.get("dtype")
    name = policy["config"].get("name") if isinstance(policy, dict) else policy
    dtype = str(name).removeprefix("mixed_")
    return {"dtype": dtype} if node.kind == "layer" and dtype in _HALVES else {}
