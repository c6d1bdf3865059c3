"""The structure of a graph: subgraphs, functions, and the nodes that a tensor depends on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

import onnx

from padcheck.backends.onnx.model.values import text


def domain_of(part: onnx.NodeProto | onnx.OperatorSetIdProto) -> str:
    return "" if part.domain == "ai.onnx" else str(part.domain)


def full_name(node: onnx.NodeProto) -> str:
    """Of its op. Another domain's Conv isn't ONNX's."""
    return ".".join(filter(None, [domain_of(node), text(node.op_type)]))


def subgraphs(node: onnx.NodeProto) -> Iterator[onnx.GraphProto]:
    for each in node.attribute:
        yield from [each.g] if each.HasField("g") else each.graphs


def nodes_within(node: onnx.NodeProto) -> Iterator[onnx.NodeProto]:
    """The node itself, and those of its subgraphs."""
    yield node
    for graph in subgraphs(node):
        for inner in graph.node:
            yield from nodes_within(inner)


def names_read(node: onnx.NodeProto) -> set[str]:
    """A subgraph may read any tensor from around it."""
    names = set(node.input)
    for graph in subgraphs(node):
        names.update([each.name for each in graph.output], *map(names_read, graph.node))
    return names - {""}


def nodes_behind(graph: onnx.GraphProto, tensors: Iterable[str]) -> list[onnx.NodeProto]:
    """Those that the tensors are computed by, in the graph's order."""
    needed, nodes = set(tensors), []
    for node in reversed(graph.node):
        if not needed.isdisjoint(node.output):
            needed |= names_read(node)
            nodes.append(node)
    return nodes[::-1]


def bound(node: onnx.NodeProto, arguments: Mapping[str, onnx.AttributeProto]) -> onnx.NodeProto:
    """The node with its function's arguments in place of its references to them."""
    if not any(each.ref_attr_name for each in node.attribute):
        return node
    copy = onnx.NodeProto()
    copy.CopyFrom(node)
    del copy.attribute[:]
    for each in node.attribute:
        if given := arguments.get(each.ref_attr_name) if each.ref_attr_name else each:
            copy.attribute.append(given)
            copy.attribute[-1].name = each.name
    return copy
