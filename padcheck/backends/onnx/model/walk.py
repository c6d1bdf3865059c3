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
    CannotRun,
    EmptyInput,
    Layers,
    Malformed,
    NotKnown,
    Unreadable,
    Value,
)
from padcheck.backends.onnx.graph import CONTRIB
from padcheck.backends.onnx.model.contrib import contrib_outputs
from padcheck.backends.onnx.model.control import CONTROL, Around
from padcheck.backends.onnx.model.flows import OF_THE_SHAPE, parts_of
from padcheck.backends.onnx.model.gaps import Gaps
from padcheck.backends.onnx.model.graphs import bound, domain_of, full_name, subgraphs
from padcheck.backends.onnx.model.misfits import Misfit, require_fit
from padcheck.backends.onnx.model.own import Header
from padcheck.backends.onnx.model.values import (
    Inputs,
    attribute_value,
    constant_value,
    inferred,
    tensor_value,
    text,
    typed_value,
)
from padcheck.backends.onnx.model.windows import Windows, dequantised, is_window, pads_sizes
from padcheck.core.case import Keys


class Scope(NamedTuple):
    values: ChainMap[str, Value]
    opsets: Mapping[str, int]
    declared: Mapping[str, Value]
    arguments: Mapping[str, onnx.AttributeProto]
    """Inside a function: its attributes."""
    prefix: str
    depth: int
    always_runs: bool = True
    """False inside a branch or a loop."""


def _opsets(imports: Sequence[onnx.OperatorSetIdProto]) -> dict[str, int]:
    return {domain_of(each): each.version for each in imports}


class Walk:
    def __init__(self, model: onnx.ModelProto, gaps: Gaps, header: Header) -> None:
        self.model, self.gaps, self.layers, self.visited = model, gaps, Layers(), 0
        self.functions = {(f.domain, f.name, f.overload): f for f in model.functions}
        self.windows = Windows(self.layers, header)

    def run(self, inputs: Mapping[str, Value]) -> Layers:
        graph = self.model.graph
        top = Scope(ChainMap(), _opsets(self.model.opset_import), {}, {}, "", 0)
        fed = {name: self.layers.enter(name, value) for name, value in inputs.items()}
        outputs = self.graph(graph, [fed.get(text(each.name)) for each in graph.input], top)
        self.windows.finish(outputs)
        for node, reason in self.gaps.stops_that_count(graph):
            self.layers.stop(node, reason)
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
            if scope.depth == 1:
                self.gaps.reach(node, scope.values)
            self.visit(bound(node, scope.arguments), scope)
        return [scope.values.get(name, Value()) for name in outputs]

    def visit(self, node: onnx.NodeProto, scope: Scope) -> None:
        name = scope.prefix + text(node.name or next(iter(node.output), "") or node.op_type)
        # Inside a function, an input that the call leaves out has a name but no value.
        inputs = [scope.values.get(each) if each else None for each in node.input]
        read, unread = len(self.layers.read), len(self.layers.unread)
        try:
            outputs = self.outputs(node, name, inputs, scope)
        except (Misfit, Unreadable, *OP_FAILURES) as failure:
            outputs = self.after_failure(node, name, inputs, scope, failure)
        earlier = (value.lost_at for value in inputs if value and value.shape is None)
        lost_at = next(filter(None, earlier), f"{name} ({full_name(node)})")
        for place, output in enumerate(node.output):
            value = outputs[place] if place < len(outputs) else Value(element=0)
            declared = scope.declared.get(output, Value())
            value = self.gaps.filled(output, value, declared, in_main_graph=scope.depth == 1)
            if value.shape is None:
                value = value._replace(lost_at=value.lost_at or lost_at)
            scope.values[output] = value
        keys = self.layers.read[-1].keys if len(self.layers.read) > read else None
        self.follow(node, name, inputs, scope, keys, is_unread=len(self.layers.unread) > unread)
        if node.op_type != "Identity" and self.function_of(node) is None:
            self.windows.see(node, inputs, [scope.values[each] for each in node.output])

    def after_failure(
        self, node: onnx.NodeProto, name: str, inputs: Inputs, scope: Scope, failure: Exception
    ) -> list[Value]:
        op, reason = text(node.op_type), self.layers.reason(failure)
        # Runtimes give a pool on too small an input one window, or none, and go on.
        if isinstance(failure, Misfit | EmptyInput) or (
            isinstance(failure, CannotRun) and "Conv" in op
        ):
            is_sure = scope.always_runs and self.windows.have_agreed_sizes
            self.gaps.misfit(name, reason, is_sure)
        if isinstance(failure, NotKnown):
            self.gaps.need_inputs()
        if is_window(domain_of(node), op) or op in CONTROL:
            is_in_doubt = isinstance(failure, CannotRun)  # `gaps` says whether it is a stop.
            self.layers.pass_over(name, Unreadable(reason) if is_in_doubt else failure)
        # ONNX's rules for windows are among the things that padcheck doubts.
        if op not in ("Pad", "Resize", "CenterCropPad"):
            return []
        self.windows.have_agreed_sizes &= op != "Resize"
        return inferred(node, {}, inputs, scope.opsets.get("", 1))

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
            if op in CONTROL or (place > 0 and keys):
                value = self.layers.follow(name, op, "other", inputs, value)
            elif keys or is_unread:
                role: Role = "window" if keys else "unread"
                called = op if keys else full_name(node)
                value = self.layers.follow(name, called, role, inputs[:1], value, keys=keys)
            elif any(each and each.flow for each in inputs):
                given = {each.name: attribute_value(each) for each in node.attribute}
                earlier, last = parts_of(op, given, inputs, outputs, place)
                sources = inputs
                for (role, axes, _), shape in earlier:
                    sources = [self.layers.follow(name, op, role, sources, Value(shape), axes=axes)]
                role, axes, spans = last
                called = full_name(node) if role == "other" else op
                value = self.layers.follow(
                    name, called, role, sources, value, axes=axes, spans=spans
                )
            scope.values[output] = value

    def function_of(self, node: onnx.NodeProto) -> onnx.FunctionProto | None:
        return self.functions.get((node.domain, node.op_type, node.overload))

    def outputs(self, node: onnx.NodeProto, name: str, inputs: Inputs, scope: Scope) -> list[Value]:
        if function := self.function_of(node):
            return self.call(function, node, name, inputs, scope)
        domain, op = domain_of(node), text(node.op_type)
        attributes = {each.name: attribute_value(each) for each in node.attribute}
        opset = scope.opsets.get("", 1)
        if not domain and pads_sizes(op, inputs):
            return inferred(node, attributes, inputs, opset)
        if is_window(domain, op):
            return self.windows.read(node, name, attributes, inputs, opset)
        if not domain and op == "Constant":
            return [constant_value(attributes)]
        if not domain and op == "Identity":
            return [inputs[0] or Value()]
        inside = scope._replace(always_runs=False)
        if not domain and op in CONTROL:
            around = Around(
                lambda graph, given: self.graph(graph, given, inside),
                lambda reason: self.layers.unread.append((name, reason)),
                opset,
            )
            return CONTROL[op](attributes, inputs, around)
        self.layers.note_if_spatial(name, op, full_name(node))
        for graph in subgraphs(node):
            self.graph(graph, [], inside)
        # ONNX Runtime keeps this one op of its own in ONNX's domain.
        if domain == CONTRIB or op == "SimplifiedLayerNormalization":
            outputs = contrib_outputs(op, attributes, inputs)
        else:
            require_fit("" if domain else op, attributes, inputs, opset)
            outputs = inferred(node, attributes, inputs, scope.opsets.get(domain, 1))
        if op == "DequantizeLinear":
            return [dequantised(each, attributes, inputs) for each in outputs]
        return outputs

    def call(
        self,
        function: onnx.FunctionProto,
        node: onnx.NodeProto,
        name: str,
        inputs: Inputs,
        outer: Scope,
    ) -> list[Value]:
        values = {formal: v for formal, v in zip(function.input, inputs, strict=False) if v}
        scope = outer._replace(
            values=ChainMap(values),
            opsets={**outer.opsets, **_opsets(function.opset_import)},
            declared={},
            arguments={each.name: each for each in (*function.attribute_proto, *node.attribute)},
            prefix=f"{name}/",
        )
        return self.nodes(function.node, function.output, scope)
