"""Follows a graph's nodes at given input shapes, and gathers its layers and its flow of data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from padcheck.backends.model import (
    OP_FAILURES,
    CannotRun,
    EmptyInput,
    Layers,
    ModelLayer,
    Shape,
    Unreadable,
    Value,
    output_shape,
)
from padcheck.backends.model_pads import IntegerPads
from padcheck.backends.torch.model import symbols, windows
from padcheck.backends.torch.model.aliases import Aliases
from padcheck.backends.torch.model.calls import Given, is_a_pad
from padcheck.backends.torch.model.flows import cells_read, factors_of, parts_of
from padcheck.backends.torch.model.graph import Graph, Node, Ref, flattened
from padcheck.backends.torch.model.inference import shapes_by_rule
from padcheck.backends.torch.model.names import Namer
from padcheck.backends.torch.model.padding_modes import with_padding_modes
from padcheck.backends.torch.model.scales import note_scales
from padcheck.backends.torch.model.unread import reasons_unread

_INLINED = ("higher_order.wrap_with_set_grad_enabled", "higher_order.wrap_with_autocast")


class Walk:
    def __init__(
        self, graph: Graph, layers: Layers, known: Mapping[str, int], outer: Walk | None = None
    ) -> None:
        """`known` has the lengths that the symbols of dynamic axes stand for."""
        self._graph, self._layers, self._known = graph, layers, known
        self._is_outermost = outer is None
        self.namer: Namer = outer.namer if outer else Namer()
        self.integer_pads: IntegerPads = outer.integer_pads if outer else IntegerPads(layers)
        self._values: dict[str, Any] = {}
        """A tensor's is a Value. A number's is itself, or a Value without a shape if unknown."""
        self._readers = Counter(name for node in graph.nodes for name in node.reads)
        self._readers.update(graph.outputs)
        self._aliases = Aliases()
        self._pads: dict[str, ModelLayer] = {}
        self._has_recorded_inputs = False

    def run(self, inputs: Mapping[str, Any]) -> list[Any]:
        self._values.update(inputs)
        self._has_recorded_inputs = all(
            value.shape == self._recorded_shape(name)
            for name, value in inputs.items()
            if isinstance(value, Value)
        )
        unread = reasons_unread(self._graph.nodes)
        for node in with_padding_modes(self._graph, self._readers):
            given = {key: self._resolved(value) for key, value in node.given.items()}
            if node.bodies:
                results = self._of_bodies(node, given)
            elif not any(name in self._graph.tensors for name in node.outputs):
                results = [self._number(node, given)]
            elif windows.is_a_window(node.op):
                results = self._window(node, given)
            else:
                results = self._other(node, given, unread.get(node))
            self._values.update(zip(node.outputs, results, strict=False))
            self._aliases.note(node)
        outputs = [self._value(name) for name in self._graph.outputs]
        if self._is_outermost:
            self.integer_pads.settle()
        return outputs

    def _resolved(self, argument: Any) -> Any:
        if isinstance(argument, Ref):
            return self._value(argument.name)
        return list(map(self._resolved, argument)) if isinstance(argument, list) else argument

    def _value(self, name: str) -> Any:
        if name not in self._values:  # Weights and other constants.
            self._values[name] = Value(self._recorded_shape(name))
        if writes := self._aliases.writes_to(name):
            old = self._values[name]
            sources = [old, *[self._values[each] for each in writes if each in self._values]]
            if last := next((each.flow for each in reversed(sources) if each.flow), None):
                self._values[name] = self._layers.follow(last.node, last.op, "other", sources, old)
        return self._values[name]

    def _recorded_shape(self, name: str) -> Shape | None:
        recorded = self._graph.tensors.get(name)
        return symbols.shape_of(recorded, self._known) if recorded else None

    def _is_as_recorded(self, node: Node) -> bool:
        """Whether torch's record of the node's results holds for the inputs that it has now.

        A shape that depends on the data is unknown to both, and later ones may be known again.
        """
        return all(
            value.shape == self._recorded_shape(name)
            and (value.shape is not None or self._has_recorded_inputs)
            for name in node.reads
            if isinstance(value := self._values[name], Value)
        )

    def _has_run_so(self, node: Node) -> bool:
        """Whether torch saw these very shapes. A dynamic one may break export's assumptions."""
        records = [self._graph.tensors.get(name) for name in node.reads]
        is_fixed = all(each and each.fixed_shape is not None for each in records)
        return is_fixed and self._is_as_recorded(node)

    def _outputs(self, node: Node, name: str, shapes: Sequence[Shape | None]) -> list[Value]:
        inputs = [self._values[each] for each in node.reads]
        lost = (each.lost_at for each in inputs if isinstance(each, Value) and each.shape is None)
        lost_at = next(lost, "") or name
        padded = [*shapes, *[None] * len(node.outputs)][: len(node.outputs)]
        return [Value(shape, lost_at=lost_at if shape is None else "") for shape in padded]

    def _shapes(self, node: Node, given: Given) -> Sequence[Shape | None]:
        """Raises CannotRun."""
        if not self._has_run_so(node):
            with suppress(*OP_FAILURES):
                if (shapes := shapes_by_rule(node, given)) is not None:
                    return shapes
        return list(map(self._recorded_shape, node.outputs)) if self._is_as_recorded(node) else []

    def _number(self, node: Node, given: Given) -> Any:
        operands = list(flattened(given.values()))
        if node.op == "_assert_scalar" and given.get("self") is False:
            name = self.namer.name(node.module, "assert")
            self._layers.stops.append((name, "a check that export put on the sizes fails"))
        if node.op == "sym_size":
            with suppress(*OP_FAILURES):
                return given["self"].shape[given["dim"]]
        if (number := symbols.computed(node.op, operands)) is not None:
            return number
        name = self.namer.name(node.module, node.op)
        return next(iter(self._outputs(node, name, [])), None)

    def _other(self, node: Node, given: Given, unread: str | None) -> list[Value]:
        name, shapes = self.namer.name(node.module, node.called if unread else node.op), None
        try:
            shapes = self._shapes(node, given)
        except CannotRun as reason:
            self._layers.stops.append((name, str(reason)))
        outputs = self._outputs(node, name, shapes or [])
        tensors = [each for each in flattened(given.values()) if isinstance(each, Value)]
        tensors = list(cells_read(node.plain_op, tensors))
        if unread:
            self._layers.unread.append((name, unread))
            return [self._layers.follow(name, node.op, "unread", tensors, y) for y in outputs]
        results, op = [], node.plain_op
        for place, y in enumerate(outputs):
            if place == 0 or self._readers[node.outputs[place]]:
                steps, (role, axes, spans) = parts_of(op, given, tensors, outputs, place)
                sources = [*tensors, *factors_of(op, given)]
                for step, shape in steps:
                    sources = [self._layers.follow(name, node.op, step, sources, Value(shape))]
                y = self._layers.follow(name, node.op, role, sources, y, axes=axes, spans=spans)
            results.append(y)
        note_scales(self.integer_pads, self._graph, node, given, results)
        return results

    def _window(self, node: Node, given: Given) -> list[Value]:
        name, layers = self.namer.name(node.module, node.op), self._layers
        image = next((each for each in given.values() if isinstance(each, Value)), Value())
        try:
            layer = self._layer(name, node, given, image)
            shape = output_shape(layer.keys)
        except (Unreadable, *OP_FAILURES) as failure:
            return self._unread_window(name, node, given, image, failure)
        layers.read.append(layer)
        if is_a_pad(node.op) and self._readers[node.outputs[0]] == 1 and "dtype" not in layer.keys:
            self._pads[node.outputs[0]] = layer
        if self._has_run_so(node):
            shape = self._recorded_shape(node.outputs[0]) or shape
        elif "unpool" in node.op:  # Its size may not be the reference's.
            rank = len(given["output_size"])
            shape = (*shape[:-rank], *given["output_size"])
        y = layers.follow(name, node.op, "window", [image], Value(shape), keys=layer.keys)
        if "_add" in node.op:
            y = layers.follow(name, node.op, "cellwise", [y, given.get("qaccum")], y)
        if node.op.endswith("_relu"):
            y = layers.follow(name, node.op, "rectifier", [y], y)
        return [y, Value(shape, pool=layer.keys if "filter" in layer.keys else None)]

    def _layer(self, name: str, node: Node, given: Given, image: Value) -> ModelLayer:
        tensors, source = self._graph.tensors, node.reads[0]
        numbers = [self._values[each] for each in node.reads if each not in tensors]
        if unknown := next((each for each in numbers if isinstance(each, Value)), None):
            raise Unreadable(f"one of its arguments isn't known after {unknown.lost_at}")
        typed = windows.type_keys(tensors[source], tensors[node.outputs[0]])
        layer = windows.layer_of(name, node, given, image, typed)
        windows.require_copies_fit(layer.keys)
        # A case's call has only literals, so it can't be exported with a size that is computed.
        exported = {} if numbers else windows.export_keys(layer.keys, tensors[source])
        is_folded = "stride" in layer.keys and "unpool" not in node.op
        before = self._pads.get(source) if is_folded else None
        if before and before.keys["layout"] != layer.keys["layout"]:
            before = None
        return layer._replace(keys=layer.keys | exported, before=before)

    def _unread_window(
        self, name: str, node: Node, given: Given, image: Value, failure: Exception
    ) -> list[Value]:
        # Export traces without data, and lets an empty image through that a real run refuses.
        has_run = self._has_run_so(node) and not isinstance(failure, EmptyInput)
        if isinstance(failure, CannotRun) and has_run:
            failure = Unreadable(str(failure))
        self._layers.pass_over(name, failure)
        shapes = [] if isinstance(failure, CannotRun) else self._shapes(node, given)
        y, *indices = self._outputs(node, name, shapes)
        return [self._layers.follow(name, node.op, "unread", [image], y), *indices]

    def _of_bodies(self, node: Node, given: Given) -> list[Any]:
        operands = list(flattened(given.values()))
        if node.op in _INLINED:
            return self._run_body(node.bodies[0], operands)
        is_cond = node.op == "higher_order.cond"
        if is_cond and len(node.bodies) == 2 and isinstance(operands[0], bool):
            return self._run_body(node.bodies[0 if operands[0] else 1], operands)
        name, stops = self.namer.name(node.module, node.op), len(self._layers.stops)
        ways = [
            self._run_body(body, operands if is_cond else self._loop_inputs(node, body, name))
            for body in node.bodies
        ]
        del self._layers.stops[stops:]  # The data decides whether a body runs.
        shapes = self._shapes(node, given)
        if is_cond:
            found = [{getattr(y, "shape", None) for y in each} for each in zip(*ways, strict=False)]
            shapes = [each.pop() if len(each) == 1 else None for each in found]
        sources = [each for each in flattened([operands, ways]) if isinstance(each, Value)]
        outputs = self._outputs(node, name, shapes)
        return [self._layers.follow(name, node.op, "other", sources, y) for y in outputs]

    def _loop_inputs(self, node: Node, body: Graph, name: str) -> list[Value]:
        """What a loop's body is given: nothing where torch's record holds, or else unknowns."""
        return [] if self._is_as_recorded(node) else [Value(lost_at=name)] * len(body.inputs)

    def _run_body(self, body: Graph, operands: Sequence[Any]) -> list[Any]:
        """A node's last operands are its body's inputs."""
        inputs = dict(zip(reversed(body.inputs), reversed(operands), strict=False))
        return Walk(body, self._layers, self._known, self).run(inputs)
