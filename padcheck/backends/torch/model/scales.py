"""The ops that go between real numbers and tensors of plain integers that stand for them."""

from __future__ import annotations

from collections.abc import Sequence

from padcheck.backends.model import Value
from padcheck.backends.model_pads import IntegerPads, Quantisation
from padcheck.backends.torch.model.calls import Given
from padcheck.backends.torch.model.graph import Graph, Node

_WRITE = "quantized_decomposed.quantize_per_"
_READ = ("quantized_decomposed.dequantize_per_", "_make_per_")


def note_scales(
    pads: IntegerPads, graph: Graph, node: Node, given: Given, outputs: Sequence[Value]
) -> None:
    if node.op == "int_repr":
        pads.written(outputs[0], Quantisation(**graph.tensors[node.reads[0]].quant or {}))
    elif node.op.startswith(_WRITE):
        pads.written(outputs[0], _quantisation(given))
    elif node.op.startswith(_READ):
        pads.read(given.get("input", given.get("self")), _quantisation(given))


def _quantisation(given: Given) -> Quantisation:
    """Those that are given as tensors aren't in the graph."""
    numbers = (given.get("scale"), given.get("zero_point"))
    return Quantisation(*[each if isinstance(each, int | float) else None for each in numbers])
