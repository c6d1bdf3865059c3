"""One pass over an ONNX graph, through its subgraphs and functions, that follows every shape."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import onnx

from padcheck.backends.flow import Role
from padcheck.backends.model import (
    DEEPEST_NESTING,
    MOST_NODES,
    OP_FAILURES,
    Layers,
    Malformed,
    Unreadable,
    Value,
    unpooling,
)
from padcheck.backends.onnx.model.flows import OF_THE_SHAPE, part_of
from padcheck.backends.onnx.model.nodes import READERS, Node, unpool_window
from padcheck.backends.onnx.model.values import (
    attribute_value,
    constant_value,
    inferred,
    tensor_value,
    text,
    typed_value,
)
from padcheck.core.case import Keys

MOST_ITERATIONS = 16
"""How far a loop is followed while the shapes that it carries keep changing."""

_VARIANTS = {
    ("", "ConvInteger"): ("Conv", (0, 1)),
    ("", "QLinearConv"): ("Conv", (0, 3)),
    ("com.microsoft", "FusedConv"): ("Conv", (0, 1)),
}
"""Ops with another op's geometry, and the places of that op's inputs among theirs."""

Inputs = Sequence[Value | None]
"""None for an optional input that is left out."""


class Scope(NamedTuple):
    values: ChainMap[str, Value]
    opsets: Mapping[str, int]
    declared: Mapping[str, Value]
    arguments: Mapping[str, onnx.AttributeProto]
    """Inside a function: its attributes."""
    prefix: str
    depth: int


def _domain(name: str) -> str:
    return "" if name == "ai.onnx" else name


def _opsets(imports: Sequence[onnx.OperatorSetIdProto]) -> dict[str, int]:
    return {_domain(each.domain): each.version for each in imports}


class Walk:
    def __init__(self, model: onnx.ModelProto, as_declared: bool) -> None:
        """`as_declared` says whether the file fixes the inputs at these sizes, so that the shapes
        which it declares for other tensors can stand in where no rule gives one.
        """
        self.model, self.layers, self.visited = model, Layers(), 0
        self.functions = {(f.domain, f.name, f.overload): f for f in model.functions}
        self.trusts_declared = as_declared

    def run(self, inputs: Mapping[str, Value]) -> Layers:
        graph = self.model.graph
        top = Scope(ChainMap(), _opsets(self.model.opset_import), {}, {}, "", 0)
        fed = {name: self.layers.enter(name, value) for name, value in inputs.items()}
        self.graph(graph, [fed.get(text(each.name)) for each in graph.input], top)
        return self.layers

    def graph(self, graph: onnx.GraphProto, inputs: Inputs, outer: Scope) -> list[Value]:
        values = {tensor.name: tensor_value(tensor) for tensor in graph.initializer}
        for sparse in graph.sparse_initializer:
            values[sparse.values.name] = Value(tuple(sparse.dims), element=sparse.values.data_type)
        values |= {each.name: v for each, v in zip(graph.input, inputs, strict=False) if v}
        for each in graph.input:
            values.setdefault(each.name, Value(lost_at=f"the input {text(each.name)}"))
        declared = {
            each.name: typed_value(each.type) for each in (*graph.value_info, *graph.output)
        }
        scope = outer._replace(values=outer.values.new_child(values), declared=declared)
        return self.nodes(graph.node, [each.name for each in graph.output], scope)

    def nodes(
        self, nodes: Sequence[onnx.NodeProto], outputs: Sequence[str], scope: Scope
    ) -> list[Value]:
        scope = scope._replace(depth=scope.depth + 1)
        self.visited += len(nodes)
        if scope.depth > DEEPEST_NESTING:
            raise Malformed(f"its subgraphs and functions nest past the limit of {DEEPEST_NESTING}")
        if self.visited > MOST_NODES:
            raise Malformed(f"it has more than the limit of {MOST_NODES:,} nodes")
        for node in nodes:
            self.visit(_bound(node, scope), scope)
        return [scope.values.get(name, Value()) for name in outputs]

    def visit(self, node: onnx.NodeProto, scope: Scope) -> None:
        name = scope.prefix + text(node.name or next(iter(node.output), "") or node.op_type)
        # Inside a function, an input that the call leaves out has a name but no value.
        inputs = [scope.values.get(each) if each else None for each in node.input]
        read, unread = len(self.layers.read), len(self.layers.unread)
        try:
            outputs = self.outputs(node, name, inputs, scope)
        except (Unreadable, *OP_FAILURES) as failure:
            self.layers.pass_over(name, failure)
            outputs = []
        earlier = (value.lost_at for value in inputs if value and value.shape is None)
        lost_at = next(filter(None, earlier), f"{name} ({text(node.op_type)})")
        for place, output in enumerate(node.output):
            value = outputs[place] if place < len(outputs) else Value()
            declared = scope.declared.get(output, Value())
            if value.shape is None:
                usable = self.trusts_declared and declared.shape is not None
                value = declared if usable else value._replace(lost_at=value.lost_at or lost_at)
            elif declared.shape not in (None, value.shape):
                self.trusts_declared = False  # Whatever wrote them follows other rules.
            scope.values[output] = value
        keys = self.layers.read[-1].keys if len(self.layers.read) > read else None
        self.follow(node, name, inputs, scope, keys, is_unread=len(self.layers.unread) > unread)

    def follow(
        self,
        node: onnx.NodeProto,
        name: str,
        inputs: Inputs,
        scope: Scope,
        keys: Keys | None,
        is_unread: bool,
    ) -> None:
        """Gives a flow to each output. That of a function or a fixed branch has one already."""
        op, outputs = text(node.op_type), [scope.values[output] for output in node.output]
        for place, (output, value) in enumerate(zip(node.output, outputs, strict=True)):
            if value.flow or op in OF_THE_SHAPE:
                continue
            if op in ("If", "Loop", "Scan") or (place > 0 and keys):
                value = self.layers.follow(name, op, "other", inputs, value)
            elif keys or is_unread:
                role: Role = "window" if keys else "unread"
                value = self.layers.follow(name, op, role, inputs[:1], value, keys=keys)
            else:
                given = {each.name: attribute_value(each) for each in node.attribute}
                role, axes, spans = part_of(op, given, inputs, outputs, place)
                value = self.layers.follow(name, op, role, inputs, value, axes=axes, spans=spans)
            scope.values[output] = value

    def outputs(self, node: onnx.NodeProto, name: str, inputs: Inputs, scope: Scope) -> list[Value]:
        if function := self.functions.get((node.domain, node.op_type, node.overload)):
            return self.call(function, node, name, inputs, scope)
        domain, op = _domain(node.domain), text(node.op_type)
        attributes = {each.name: attribute_value(each) for each in node.attribute}
        opset = scope.opsets.get(domain, 1)
        if (domain, op) in _VARIANTS:
            op, places = _VARIANTS[domain, op]
            typed = inferred(node, attributes, inputs, opset) or [Value()]
            operands = [inputs[place] for place in places]
            (output,) = self.layer(name, op, attributes, operands, opset)
            return [output._replace(element=typed[0].element)]
        if not domain and (op in READERS or op == "MaxUnpool"):
            return self.layer_or_shape(node, name, attributes, inputs, opset)
        if not domain and op == "Constant":
            return [constant_value(attributes)]
        if not domain and op == "Identity":
            return [inputs[0] or Value()]
        if not domain and op in ("If", "Loop", "Scan"):
            follow = {"If": self.branches, "Loop": self.loop, "Scan": self.scan}[op]
            return follow(name, attributes, inputs, scope)
        self.layers.note_if_spatial(name, op)
        for each in node.attribute:
            for graph in [each.g] if each.HasField("g") else each.graphs:
                self.graph(graph, [], scope)
        return inferred(node, attributes, inputs, opset)

    def layer_or_shape(
        self, node: onnx.NodeProto, name: str, attributes: Keys, inputs: Inputs, opset: int
    ) -> list[Value]:
        try:
            return self.layer(name, node.op_type, attributes, inputs, opset)
        except Unreadable as reason:
            self.layers.pass_over(name, reason)
            # ONNX's rules for windows are among the things that padcheck doubts.
            sure = node.op_type in ("Pad", "Resize", "CenterCropPad")
            return inferred(node, attributes, inputs, opset) if sure else []

    def layer(
        self, name: str, op: str, attributes: Keys, inputs: Inputs, opset: int
    ) -> list[Value]:
        x = inputs[0] or Value()
        shapes = [x.known_shape, *[value.shape if value else None for value in inputs[1:]]]
        constants = {place: value.cells for place, value in enumerate(inputs) if value}
        node = Node(op, attributes, shapes, constants, opset)
        if op == "MaxUnpool":
            told = node.constant(2, "output_shape")
            size = None if told is None else tuple(told.tolist()[2:])
            keys = unpooling(x, inputs[1] or Value(), unpool_window(node), size)
        else:
            keys = READERS[op](node)
        output = Value(self.layers.add(name, keys), element=x.element)
        if op != "MaxPool":
            return [output]
        pool = None if attributes.get("storage_order") else keys
        return [output, Value(output.shape, pool=pool, element=onnx.TensorProto.INT64)]

    def call(
        self,
        function: onnx.FunctionProto,
        node: onnx.NodeProto,
        name: str,
        inputs: Inputs,
        outer: Scope,
    ) -> list[Value]:
        values = {formal: v for formal, v in zip(function.input, inputs, strict=False) if v}
        arguments = {each.name: each for each in (*function.attribute_proto, *node.attribute)}
        opsets = {**outer.opsets, **_opsets(function.opset_import)}
        scope = Scope(ChainMap(values), opsets, {}, arguments, f"{name}/", outer.depth)
        return self.nodes(function.node, function.output, scope)

    def branches(self, name: str, attributes: Keys, inputs: Inputs, scope: Scope) -> list[Value]:
        """Both are audited, since a port needs both."""
        yes, no = (self.graph(attributes[key], [], scope) for key in ("then_branch", "else_branch"))
        if inputs[0] and inputs[0].cells is not None:
            return yes if inputs[0].cells.all() else no
        pairs = zip(yes, no, strict=True)
        return [Value(a.shape if a.shape == b.shape else None, element=a.element) for a, b in pairs]

    def loop(self, name: str, attributes: Keys, inputs: Inputs, scope: Scope) -> list[Value]:
        body = attributes["body"]
        limit, condition, *carried = inputs
        trips = None if limit is None or limit.cells is None else int(limit.cells.item())
        counters = [
            Value((), element=onnx.TensorProto.INT64),
            Value((), element=onnx.TensorProto.BOOL),
        ]
        # A body that passes a true condition straight on runs as often as `limit` says.
        holds = condition is None or (condition.cells is not None and condition.cells.all())
        counted = trips is not None and holds and _keeps_condition(body)
        state = [_varying(value) for value in carried]
        for trip in range(1, MOST_ITERATIONS + 1):
            results = self.graph(body, [*counters, *state], scope)[1 : 1 + len(state)]
            before, state = state, [_varying(value) for value in results]
            if [v.shape for v in before] == [v.shape for v in state] or (counted and trip == trips):
                return state
            if not counted:
                break
        reason = f"its shapes change as it loops, and only the sizes up to pass {trip} were read"
        self.layers.unread.append((name, reason))
        return [
            old if old.shape == v.shape else Value() for old, v in zip(before, state, strict=True)
        ]

    def scan(self, name: str, attributes: Keys, inputs: Inputs, scope: Scope) -> list[Value]:
        scanned = attributes["num_scan_inputs"]
        axes = attributes.get("scan_input_axes", [0] * scanned)
        state = [_varying(value) for value in inputs[:-scanned]]
        slices, steps = [], None
        for value, axis in zip(map(_varying, inputs[-scanned:]), axes, strict=True):
            if value.shape is not None:
                shape = list(value.shape)
                steps, value = shape.pop(axis), value._replace(shape=tuple(shape))
            slices.append(value)
        # Before opset 9, Scan had a batch axis and another list of inputs.
        given = [*state, *slices] if scope.opsets[""] >= 9 else []
        results = self.graph(attributes["body"], given, scope)[len(state) :]
        if not given or steps is None or "scan_output_axes" in attributes:
            return state if given else []
        stacked = [None if v.shape is None else (steps, *v.shape) for v in results]
        return state + [Value(s, element=v.element) for s, v in zip(stacked, results, strict=True)]


def _varying(value: Value | None) -> Value:
    """A value whose cells change from one pass of a loop to the next."""
    return (value or Value())._replace(cells=None, pool=None)


def _keeps_condition(body: onnx.GraphProto) -> bool:
    copies = {node.output[0]: node.input[0] for node in body.node if node.op_type == "Identity"}
    return bool(copies.get(body.output[0].name, body.output[0].name) == body.input[1].name)


def _bound(node: onnx.NodeProto, scope: Scope) -> onnx.NodeProto:
    """The node with its function's arguments in place of its references to them."""
    if not any(each.ref_attr_name for each in node.attribute):
        return node
    bound = onnx.NodeProto()
    bound.CopyFrom(node)
    del bound.attribute[:]
    for each in node.attribute:
        if given := scope.arguments.get(each.ref_attr_name) if each.ref_attr_name else each:
            bound.attribute.append(given)
            bound.attribute[-1].name = each.name
    return bound
