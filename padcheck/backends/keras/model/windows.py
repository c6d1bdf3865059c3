"""Reads a window layer by writing it as the call that made it, and reading that."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from padcheck.backends.call import arguments
from padcheck.backends.calls.reader import Reader
from padcheck.backends.calls.signature import signature_of
from padcheck.backends.calls.source import python_source
from padcheck.backends.calls.syntax import CallProblem, Name, parse_call
from padcheck.backends.keras import calls as keras_calls
from padcheck.backends.keras.calls.common import LAYER_KEYWORDS
from padcheck.backends.keras.model.applied import Applied, literal, operand
from padcheck.backends.keras.model.nodes import Node
from padcheck.backends.model import Shape, Unreadable, steps_of
from padcheck.backends.readers import Owner, Site
from padcheck.backends.tensorflow import calls as tensorflow_calls
from padcheck.core.case import Keys
from padcheck.core.pasted import Pasted

_NO_PART = {*LAYER_KEYWORDS, "activation", "batch_input_shape", "batch_shape", "seed"}
"""Settings that play no part in the window. An activation is a flow of its own."""
_UNUSED = {"groups": 1, "implementation": 1}
"""What Keras 2 saves for layers that have no such argument."""
_KERNELS = ("kernel", "depthwise_kernel", "filter", "filters", "depthwise_filter")
_SECOND_KERNELS = ("pointwise_kernel", "pointwise_filter")
_DEFAULT_FORMAT = "channels_last"


class Window(NamedTuple):
    owner: Owner
    arguments: Mapping[str, Any]
    """Those that differ from their defaults, with a Name for each tensor."""
    beside: Mapping[str, Any]
    """The size of a function's weights."""

    @property
    def text(self) -> str:
        sources = {
            name: value.text if isinstance(value, Name) else python_source(value)
            for name, value in self.arguments.items()
        }
        first = signature_of(self.owner.function.parameters).positional[:1]
        inputs = [sources.pop(name) for name in first if sources.get(name) == "x"]
        return f"{self.owner.name}({arguments(*inputs, **sources)})"

    def keys_at(self, shape: Shape) -> Keys:
        keys = _read(self.owner.name, self.text, shape, tuple(self.beside.items()))
        return keys | {"shape": list(shape)}

    def call(self, keys: Keys) -> Pasted:
        """For the same layer with the channels of `keys`."""
        first, last = steps_of(keys)[0], steps_of(keys)[-1]
        groups, outputs = first.get("groups", 1), first.get("out_channels", 1)
        counts = {
            "filters": last.get("out_channels"),
            "groups": groups,
            "depth_multiplier": outputs // groups,
        }
        own = {
            name: counts[name] if name in counts and isinstance(value, int) else value
            for name, value in self.arguments.items()
        }
        beside = _weights_beside(self.owner.name, keys) if self.beside else {}
        return Pasted(self._replace(arguments=own).text, self.owner.framework, beside)

    def as_bilinear(self) -> Window:
        """A resize has the same size whatever its method."""
        methods = ("interpolation", "method")
        kept = {name: value for name, value in self.arguments.items() if name not in methods}
        return self._replace(arguments=kept)


def owner_of(node: Node) -> Owner | None:
    """None unless a reader of pasted calls knows it as one of padcheck's ops."""
    snake = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", node.op).lower()
    names = {
        "layer": [f"keras.layers.{node.op}"],
        "op": [f"keras.ops.{snake}", f"keras.ops.image.{snake}"],
        # A slice is a flow, like the other ways of indexing.
        "tf": [] if node.op.endswith(".slice") else [node.op],
        "custom": [],
    }[node.kind]
    owners = (Owner(_reader_of(name), name) for name in names)
    return next((o for o in owners if o.name in o.reader.functions and o.function.op), None)


def _reader_of(name: str) -> Reader:
    return keras_calls.READER if name.startswith("keras.") else tensorflow_calls.READER


def window_of(owner: Owner, call: Applied) -> Window:
    signature = signature_of(owner.function.parameters)
    given = dict(call.config)
    if not owner.function.is_layer:
        free = [name for name in signature.names if name not in given.keys() | call.kwargs.keys()]
        given |= dict(zip(free, call.args, strict=False)) | call.kwargs
    elif call.kwargs.get("mask") is not None:
        raise Unreadable("it is given a mask, which may leave cells out")
    written, beside = dict[str, Any](), dict[str, Any]()
    for name, value in given.items():
        if value is None or name in _NO_PART:
            continue
        if name not in signature.names:
            if name not in _UNUSED or value != _UNUSED[name]:
                raise Unreadable(f"padcheck doesn't know its setting {name}")
        elif owner.function.is_layer or not (tensor := _as_tensor(name, value, call, beside)):
            setting = _hashable(literal(value))
            if owner.function.is_layer and isinstance(setting, tuple) and len(setting) == 1:
                (setting,) = setting
            default = _DEFAULT_FORMAT if name == "data_format" else None
            if setting not in (default, signature.defaults.get(name)):
                written[name] = setting
        else:
            written[name] = tensor
    in_order = {name: written[name] for name in signature.names if name in written}
    return Window(owner, in_order, beside)


def _as_tensor(name: str, value: Any, call: Applied, beside: dict[str, Any]) -> Name | None:
    """The name for a function's input or weights. Adds the weights' size to `beside`."""
    if value is call.args[0]:
        return Name("x")
    if name in _KERNELS:
        beside["filter"] = operand(value).known_shape
        return Name("w")
    if name in _SECOND_KERNELS:
        beside["out_channels"] = operand(value).known_shape[-1]
        return Name("w2")
    return None


def _weights_beside(function: str, keys: Keys) -> Keys:
    """A function's weights, by their whole shape, since its groups follow from that."""
    first, last = steps_of(keys)[0], steps_of(keys)[-1]
    inputs = keys["shape"][keys["layout"].index("C")]
    outputs, groups = first["out_channels"], first.get("groups", 1)
    if first["op"] == "conv_transpose":
        channels = [outputs, inputs]
    elif "depthwise" in function.lower() or "separable" in function:
        channels = [inputs, outputs // inputs]
    else:
        channels = [inputs // groups, outputs]
    second = {"out_channels": last["out_channels"]} if "steps" in keys else {}
    return {"filter": [*first["filter"], *channels], **second}


def _hashable(setting: Any) -> Any:
    """JSON has lists where Python had tuples."""
    if isinstance(setting, list):
        return tuple(map(_hashable, setting))
    if not isinstance(setting, int | float | str | None):
        raise Unreadable("one of its settings isn't a number or a word")
    return setting


@lru_cache(maxsize=4096)
def _read(name: str, text: str, shape: Shape, beside: tuple[tuple[str, Any], ...]) -> Keys:
    site = Site(shape, None, dict(beside))
    try:
        return Owner(_reader_of(name), name).read_call(parse_call(text), site).keys
    except CallProblem as problem:
        raise Unreadable(str(problem).split("; ")[0]) from None
