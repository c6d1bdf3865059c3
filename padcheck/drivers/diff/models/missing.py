"""Finds a pool, resize or crop that one model has, where the other has nothing that could be it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from math import prod

from padcheck.backends.flow import MOVES, Flow
from padcheck.backends.flow_axes import REDUCE
from padcheck.backends.flow_graph import reached
from padcheck.drivers.diff.models.cellwise import CELLWISE
from padcheck.drivers.diff.models.network import Network
from padcheck.drivers.diff.models.node import Node, is_trivial
from padcheck.drivers.diff.models.standing import EDGE, Context, Standing

_PLAIN = (*MOVES, *CELLWISE, "concat", "input")


def missing_from(other: Standing, own: Standing, settled: Collection[Node]) -> list[Node]:
    """A convolution never counts, since its weights may have been folded into another's."""
    free = [node for node in own.free(own.network.nodes) if node not in settled]
    candidates = [node for node in free if _must_show(node, own.network)]
    contexts = own.contexts() if candidates else {}
    # A converter merges layers that do the same to the same tensor.
    kept = {(contexts[node].above, node.compound.identity) for node in own.numbers if contexts}
    candidates = [n for n in candidates if (contexts[n].above, n.compound.identity) not in kept]
    if len(own.network.ends) > len(other.network.ends):
        # An end that the other model lacks may be unused, or used only for its shape.
        candidates = [node for node in candidates if contexts[node].below != {EDGE}]
    return [node for node in candidates if _is_bare(other, contexts[node])]


def _must_show(node: Node, network: Network) -> bool:
    """The other model may have one op for a norm and its means, or a broadcast for a resize."""
    is_global = prod(node.compound.output_size) == 1
    may_be_of_a_norm = node.flow.role in REDUCE or (is_global and network.only_goes_into_sums(node))
    may_be_left_out = may_be_of_a_norm or prod(node.compound.size) == 1 or is_trivial(node)
    return not (node.channels or may_be_left_out)


def _is_bare(side: Standing, place: Context) -> bool:
    """Whether the pairs around a place are joined, and only by ops that are surely no windows."""
    network, paired = side.network, {node.flow: n for node, n in side.numbers.items()}
    starts = [f for f in network.flows if _is_among(place.above, paired.get(f), f.inputs)]
    ends = [f for f in network.flows if _is_among(place.below, paired.get(f), network.readers[f])]
    sources = {flow: flow.inputs for flow in network.flows}
    between = _up_to_the_next_pairs(starts, network.readers, paired)
    between &= _up_to_the_next_pairs(ends, sources, paired)
    parts = {part for node in side.numbers for part in node.parts}
    return bool(between) and all(flow in parts or flow.role in _PLAIN for flow in between)


def _is_among(marks: Collection[object], number: int | None, beyond: Collection[Flow]) -> bool:
    """A flow with nothing beyond it is the model's input or output."""
    return number in marks or (EDGE in marks and not beyond)


def _up_to_the_next_pairs(
    starts: Collection[Flow], onward: Mapping[Flow, Iterable[Flow]], paired: Collection[Flow]
) -> set[Flow]:
    return reached(starts, lambda f: onward[f] if f in starts or f not in paired else ())
