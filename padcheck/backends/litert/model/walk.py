"""One pass over a subgraph, that follows every shape and the flow of data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from padcheck.backends.litert.model.codes import COMPOSITE, OF_THE_SHAPE
from padcheck.backends.litert.model.dilated import IN_BLOCKS, Dilated, dilated_in, on_blocks
from padcheck.backends.litert.model.flows import part_of, role_of
from padcheck.backends.litert.model.graph import Operator, Subgraph
from padcheck.backends.litert.model.names import names_in
from padcheck.backends.litert.model.operators import Applied, as_delegated, image_place, node_of
from padcheck.backends.litert.model.own_layers import OwnLayers
from padcheck.backends.litert.model.repeats import as_resize, repeats_in
from padcheck.backends.litert.model.shapes import other_outputs
from padcheck.backends.litert.nodes import OPTIONS, Node
from padcheck.backends.model import (
    DEEPEST_NESTING,
    MOST_NODES,
    OP_FAILURES,
    CannotRun,
    EmptyInput,
    Layers,
    Malformed,
    Unreadable,
    Value,
    output_shape,
    sounds_spatial,
)
from padcheck.core.case import Keys

_ONLY_DELEGATED = (
    "The file fixes a TRANSPOSE_CONV's output for another input size. It is read as XNNPACK, "
    "LiteRT's default delegate, runs it: with an output that follows its input. LiteRT's own "
    "kernel refuses that."
)


class Outline:
    """What holds for a subgraph at every size."""

    def __init__(self, graph: Subgraph) -> None:
        self.graph, self.names = graph, names_in(graph)
        self.on_blocks = on_blocks(graph)
        self.dilated = {op.place: each for each in dilated_in(graph) for op in each.operators}
        self.repeats = {run[-1].place: run for run in repeats_in(graph)}


@dataclass
class Reading:
    """What the walks of one model at one size share."""

    outlines: list[Outline]
    layers: Layers = field(default_factory=Layers)
    lost: list[tuple[str, str]] = field(default_factory=list)
    """The layers that don't run quite as stored, each with how it does."""
    walked: set[int] = field(default_factory=set)
    operators: int = 0


class Walk:
    def __init__(self, reading: Reading, subgraph: int, is_sure: bool, depth: int = 0) -> None:
        """`is_sure` says that every run gets here, with the shapes that it will be fed."""
        self.reading, self.layers, self.depth = reading, reading.layers, depth
        self.outline = reading.outlines[subgraph]
        self.graph = self.outline.graph
        self.own = OwnLayers(self.graph, self.layers, reading.lost)
        self.values = {index: tensor.stored for index, tensor in enumerate(self.graph.tensors)}
        self.unsure = set() if is_sure else set(self.values)
        """The tensors whose shapes may not be those of a real run, and so prove no fault."""
        reading.walked.add(subgraph)
        reading.operators += len(self.graph.operators) + len(self.values) // 4
        if depth > DEEPEST_NESTING:
            raise Malformed(f"its subgraphs nest past the limit of {DEEPEST_NESTING}")
        if reading.operators > MOST_NODES:
            raise Malformed(f"it has more than the limit of {MOST_NODES:,} nodes")

    def run(self, fed: Mapping[int, Value]) -> None:
        self.values |= fed
        for operator in self.graph.operators:
            if dilated := self.outline.dilated.get(operator.place):
                self.store(operator, self.outputs(operator))
                if operator is dilated.operators[-1]:
                    self.dilated(dilated)
            elif operator.op in OPTIONS and operator.outputs:
                self.window(operator)
            elif operator.op == COMPOSITE:
                self.composite(operator)
            else:
                self.store(operator, self.outputs(operator))
                self.follow(operator)

    def composite(self, operator: Operator) -> None:
        subgraph = operator.options.number(1)
        if subgraph not in range(len(self.reading.outlines)):
            raise Malformed("it is damaged: it refers to a subgraph that it doesn't have")
        is_sure = self.unsure.isdisjoint(operator.inputs)
        inner = Walk(self.reading, subgraph, is_sure, self.depth + 1)
        inner.run(dict(zip(inner.graph.inputs, self.applied(operator).inputs, strict=False)))
        for outer, own in zip(operator.outputs, inner.graph.outputs, strict=False):
            self.values[outer] = inner.values[own]
            if own in inner.unsure:
                self.unsure.add(outer)

    def applied(self, operator: Operator) -> Applied:
        inputs = [self.values[index] for index in operator.inputs]
        return Applied(operator.op, operator.options, inputs)

    def name(self, operator: Operator) -> str:
        return self.outline.names[operator.place]

    def outputs(self, operator: Operator) -> list[Value]:
        op = self.applied(operator)
        try:
            if operator.place in self.outline.on_blocks and op.name in OPTIONS:
                return [Value(output_shape(node_of(op).meaning()))]
            with np.errstate(all="raise"):
                return other_outputs(op)
        except CannotRun as reason:
            if self.unsure.isdisjoint(operator.inputs):
                self.layers.stop(self.name(operator), str(reason))
        except (Unreadable, *OP_FAILURES):
            pass
        return []

    def store(self, operator: Operator, outputs: list[Value]) -> None:
        inputs = [(self.values[index], self.graph.tensors[index]) for index in operator.inputs]
        as_stored = all(value.shape == tensor.shape for value, tensor in inputs)
        lost_at = next((v.lost_at for v, _ in inputs if v.shape is None), self.name(operator))
        for place, index in enumerate(operator.outputs):
            value = outputs[place] if place < len(outputs) else Value()
            tensor = self.graph.tensors[index]
            if not self.unsure.isdisjoint(operator.inputs):
                self.unsure.add(index)
            if value.shape is None:
                # A rank of 0 is also how a file says that it doesn't know.
                usable = as_stored and tensor.shape and tensor.stored.shape
                value = tensor.stored if usable else Value(lost_at=lost_at)
                if tensor.dynamic:
                    self.unsure.add(index)
            elif value.cells is not None:
                with np.errstate(all="ignore"):
                    value = value._replace(cells=tensor.holding(value.cells))
            self.values[index] = value

    def pass_over(self, operator: Operator, failure: Exception) -> None:
        if isinstance(failure, EmptyInput):
            reason = self.layers.reason(failure)
            failure = CannotRun(f"{reason}, so LiteRT refuses it or gives an empty tensor")
        if isinstance(failure, CannotRun) and not self.unsure.isdisjoint(operator.inputs):
            failure = Unreadable(str(failure))
        self.layers.pass_over(self.name(operator), failure)

    def node(self, operator: Operator) -> Node:
        node = node_of(self.applied(operator))
        if node.op != "TRANSPOSE_CONV" or not self.graph.is_constant(operator.inputs[0]):
            return node
        followed = as_delegated(node, self.graph.tensors[operator.inputs[2]].shape)
        if followed != node:
            self.layers.note(_ONLY_DELEGATED)
        return followed

    def window(self, operator: Operator) -> None:
        op, keys = self.applied(operator), None
        try:
            if operator.place in self.outline.on_blocks:
                raise Unreadable(IN_BLOCKS)
            keys = self.own.add(self.name(operator), operator, self.node(operator))
            outputs = [Value(output_shape(keys))]
        except (Unreadable, *OP_FAILURES) as failure:
            self.pass_over(operator, failure)
            outputs = [] if isinstance(failure, CannotRun) else self.outputs(operator)
        self.store(operator, outputs)
        image = op.inputs[image_place(op.name) :][:1]
        self.follow_window(operator, list(image), operator.outputs[0], keys)

    def dilated(self, dilated: Dilated) -> None:
        """Its parts have their shapes by now, and no flows."""
        first, *_, last = dilated.operators
        operator, keys, result = dilated.window, None, last.outputs[0]
        try:
            keys = self.own.add(self.name(operator), operator, dilated.node(self.applied))
        except CannotRun as reason:  # Whichever part can't run has said so.
            self.pass_over(operator, Unreadable(str(reason)))
        except (Unreadable, *OP_FAILURES) as failure:
            self.pass_over(operator, failure)
        self.follow_window(operator, list(self.applied(first).inputs[:1]), result, keys)
        for later in dilated.cellwise:
            self.follow_cellwise(later, later.op, result)
            self.follow_cellwise(later, self.applied(later).activation, result)

    def follow_window(
        self, operator: Operator, image: list[Value], result: int, keys: Keys | None
    ) -> None:
        name, output = self.name(operator), self.values[result]
        self.values[result] = self.layers.follow(
            name, operator.op, "window" if keys else "unread", image, output, keys=keys
        )
        self.follow_cellwise(operator, self.applied(operator).activation, result)

    def follow_repeats(self, run: list[Operator]) -> None:
        """One flow takes the place of theirs. It is no layer, since LiteRT runs no resize."""
        x, *results = (self.values[i] for i in [run[0].inputs[0], *[op.outputs[0] for op in run]])
        shapes = [value.shape for value in (x, *results) if value.shape]
        if len(shapes) > len(run) and x.flow and (keys := as_resize(run, shapes)):
            replaced = {value.flow for value in results}
            self.layers.flows[:] = [flow for flow in self.layers.flows if flow not in replaced]
            self.values[run[-1].outputs[0]] = self.layers.follow(
                self.name(run[1]), run[1].op, "window", [x], results[-1], keys=keys
            )

    def follow_cellwise(self, operator: Operator, op: str, result: int) -> None:
        if op != "NONE":
            name, value = self.name(operator), self.values[result]
            self.values[result] = self.layers.follow(name, op, role_of(op), [value], value)

    def follow(self, operator: Operator) -> None:
        op, name = self.applied(operator), self.name(operator)
        self.layers.note_if_spatial(name, op.name)
        for place, index in enumerate(operator.outputs if op.name not in OF_THE_SHAPE else ()):
            role, axes, spans = part_of(op, place)
            if sounds_spatial(op.name):
                role = "unread"
            self.values[index] = self.layers.follow(
                name, op.name, role, op.inputs, self.values[index], axes=axes, spans=spans
            )
            self.follow_cellwise(operator, op.activation, index)
        if run := self.outline.repeats.get(operator.place):
            self.follow_repeats(run)
