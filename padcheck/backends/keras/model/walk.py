"""One pass over a Keras model, through its nested models, that follows every shape."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import NamedTuple

from padcheck.backends.flow import Role
from padcheck.backends.keras.model.applied import Applied, Made
from padcheck.backends.keras.model.layer_rules import activated
from padcheck.backends.keras.model.nodes import Graph, Key, Node, Ref, mapped
from padcheck.backends.keras.model.unknown import recorded_shapes, rule_for, why_unread
from padcheck.backends.keras.model.window_layers import WindowLayers
from padcheck.backends.keras.model.windows import owner_of
from padcheck.backends.model import (
    DEEPEST_NESTING,
    MOST_NODES,
    OP_FAILURES,
    CannotRun,
    Layers,
    Malformed,
    Shape,
    Unreadable,
    Value,
)


class Traced(NamedTuple):
    """What a live layer called, at given shapes."""

    graph: Graph
    error: str
    """What it raised, if it did. The graph then ends at the call that failed."""


Tracer = Callable[[int, tuple[Shape, ...]], Traced]


class Walk:
    def __init__(self, release: str, trace: Tracer | None) -> None:
        """`release` is the Keras that saved the model."""
        self.layers, self.trace = Layers(), trace
        self.windows = WindowLayers(self.layers, release)
        self.visited = self.depth = 0
        self.is_sure = True
        """False once a shape is the file's word for a layer that wasn't read."""

    def run(self, model: Node, inputs: dict[str, Shape]) -> Layers:
        values = [self.layers.enter(name, Value(shape)) for name, shape in inputs.items()]
        self.visit(Applied(model, values, {}), values, model.name, "")
        self.windows.join_pads()
        return self.layers

    def graph(self, graph: Graph, inputs: Sequence[Value], prefix: str) -> list[Value]:
        self.visited += len(graph.nodes)
        if self.visited > MOST_NODES:
            raise Malformed(f"it has more than the limit of {MOST_NODES:,} nodes")
        if self.depth > DEEPEST_NESTING:
            raise Malformed(f"its models nest past the limit of {DEEPEST_NESTING}")
        values: dict[Key, dict[int, Value]] = {
            key: {0: value} for key, value in zip(graph.inputs, inputs, strict=False)
        }
        if len(graph.inputs) == 1:
            values[graph.inputs[0]] = dict(enumerate(inputs))

        def read(ref: Ref) -> list[Value]:
            outputs = values[ref.key]
            if ref.place is None:
                return list(outputs.values())
            return [outputs.get(ref.place, Value(lost_at=prefix + ref.key[0]))]

        def resolved(leaf: object) -> object:
            if not isinstance(leaf, Ref):
                return leaf
            found = read(leaf)
            return found[0] if len(found) == 1 else found

        self.depth += 1
        for key, node in graph.nodes.items():
            if key in graph.inputs:
                values.setdefault(key, {})
                continue
            call = Applied(node, mapped(node.args, resolved), mapped(node.kwargs, resolved))
            tensors, name = [v for ref in node.refs for v in read(ref)], prefix + node.name
            values[key] = self.visit(call, tensors, name, f"{name}/")
        self.depth -= 1
        return [value for ref in graph.outputs for value in read(ref)]

    def visit(self, call: Applied, inputs: list[Value], name: str, prefix: str) -> dict[int, Value]:
        """Its outputs by place. `prefix` starts the names of the layers inside it."""
        try:
            return dict(enumerate(self.outputs(call, inputs, name, prefix)))
        except (Unreadable, *OP_FAILURES) as failure:
            return self.passed_over(call.node, inputs, name, failure)

    def passed_over(
        self, node: Node, inputs: list[Value], name: str, failure: Exception
    ) -> dict[int, Value]:
        is_window, hides = bool(owner_of(node)), why_unread(node, is_live=bool(self.trace))
        stops = isinstance(failure, CannotRun)
        if stops and not self.is_sure:
            failure = Unreadable(
                f"{failure}, by the shapes that the file records for unread layers"
            )
        if is_window:
            self.layers.pass_over(name, failure)
        elif stops and self.is_sure:
            self.layers.stop(name, str(failure))
        elif hides:
            self.layers.unread.append((name, hides))
        recorded = {} if stops else recorded_shapes(node, inputs)
        if recorded and not self.trace:
            self.is_sure = False
        earlier = (value.lost_at for value in inputs if value.shape is None)
        lost = Value(lost_at=next(filter(None, earlier), f"{name} ({node.op})"))
        role: Role = "unread" if is_window or hides else "other"
        outputs = {place: Value(shape) for place, shape in recorded.items()}
        return {
            place: self.layers.follow(name, node.op, role, inputs, outputs.get(place, lost))
            for place in node.outputs or [0]
        }

    def outputs(self, call: Applied, inputs: list[Value], name: str, prefix: str) -> list[Value]:
        node = call.node
        if node.graph and node.op == "TimeDistributed":
            return self.over_time(node.graph, inputs[0], name, prefix)
        if node.graph:
            if node.kind == "custom":
                reason = (
                    f"its class, {node.op}, may have code of its own, and only its graph was read"
                )
                self.layers.unread.append((name, reason))
            return self.graph(node.graph, inputs, prefix)
        if owner := owner_of(node):
            outputs = [self.windows.add(owner, call, name)]
        elif rule := rule_for(node):
            made = rule(call)
            parts = [made] if isinstance(made, Made) else made
            outputs = [self.made(name, node.op, inputs, part) for part in parts]
        elif self.trace and node.handle is not None and why_unread(node, is_live=True):
            shapes = tuple(value.known_shape for value in inputs)
            return self.traced(self.trace(node.handle, shapes), inputs, name, prefix)
        else:
            raise Unreadable("it has no rule")
        # A recurrent layer's activation is inside its steps, and Activation has no other part.
        if (owner or node.op.endswith("Dense")) and outputs[0].shape:
            activation = node.config.get("activation")
            if part := activated(activation, outputs[0].shape):
                op = activation if isinstance(activation, str) else "Activation"
                return [self.made(name, op, outputs, part)]
        return outputs

    def made(self, name: str, op: str, inputs: Sequence[Value], made: Made) -> Value:
        output = Value(made.shape, made.cells)
        if made.cells is not None:  # Sums on shapes have no flow.
            return output
        inputs = [*inputs, *[f for f in made.factors if not any(f is each for each in inputs)]]
        for role, shape in made.steps:
            inputs = [self.layers.follow(name, op, role, inputs, Value(shape))]
        axes, spans = made.axes, made.spans
        return self.layers.follow(name, op, made.role, inputs, output, axes=axes, spans=spans)

    def over_time(self, graph: Graph, x: Value, name: str, prefix: str) -> list[Value]:
        """Each step gets the same layer, so the steps are read as a larger batch."""
        if x.shape is None:
            return self.graph(graph, [x], prefix)
        steps, op = x.shape[:2], "TimeDistributed"
        merged = self.made(name, op, [x], Made((prod(steps), *x.shape[2:]), "reshape"))
        return [
            self.made(name, op, [y], Made((*steps, *y.shape[1:]), "reshape")) if y.shape else y
            for y in self.graph(graph, [merged], prefix)
        ]

    def traced(self, traced: Traced, inputs: list[Value], name: str, prefix: str) -> list[Value]:
        stops = len(self.layers.stops)
        outputs = self.graph(traced.graph, inputs, prefix)
        if not traced.error:
            return outputs
        if len(self.layers.stops) > stops:
            reason = "it stops part of the way through, so any later layers in it weren't read"
        else:
            reason = f"it raises {traced.error}"
        self.layers.unread.append((name, reason))
        lost = Value(lost_at=name)
        return [self.layers.follow(name, "call", "unread", inputs, lost)]
