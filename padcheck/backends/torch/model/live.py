"""A live torch model, which is run in its worker at each size that is asked for."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from padcheck.backends.live.framework import Ask
from padcheck.backends.model import MOST_NODES, Layers, Model, ModelInput, Shape, Value
from padcheck.backends.torch.model.graph import Graph, Module, Node, Recorded, Ref
from padcheck.backends.torch.model.walk import Walk
from padcheck.backends.torch.model.windows import is_a_window
from padcheck.core.text import one_line


class LiveModel(Model):
    backend = "torch"

    def __init__(self, ask: Ask) -> None:
        self._ask = ask
        self.inputs = [ModelInput(name, None) for name in ask({})]

    def layers(self, shapes: Mapping[str, Shape]) -> Layers:
        reply = self._ask({"shapes": dict(shapes), "most_nodes": MOST_NODES})
        layers = Layers()
        # The inputs are the first tensors that a trace names.
        given = {
            str(place): layers.enter(name, Value(tuple(shapes[name])))
            for place, (name, _) in enumerate(self.inputs)
        }
        walk = Walk(_graph_in(reply), layers, {})
        walk.run(given)
        if reply["stop"]:
            module, op, message = reply["stop"]
            reason = f"torch says: {one_line(message).rstrip('.')}"
            stop = (walk.namer.name(Module(*module), op), reason)
            layers.stops.append(stop)
            layers.unread += [stop] if is_a_window(op) else []
        return layers


def _graph_in(reply: Mapping[str, Any]) -> Graph:
    nodes = [
        Node(op, {key: _argument(given[key]) for key in given}, tuple(outputs), Module(*module))
        for op, given, outputs, module in reply["nodes"]
    ]
    tensors = {
        str(place): Recorded(tuple(shape), dtype, quant)
        for place, (shape, dtype, quant) in enumerate(reply["tensors"])
    }
    return Graph((), nodes, (), tensors)


def _argument(described: Any) -> Any:
    if isinstance(described, dict):
        return Ref(described["tensor"])
    return list(map(_argument, described)) if isinstance(described, list) else described
