"""Finds a pool, resize or crop that one model has, where the other has nothing that could be it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from math import prod

from padcheck.backends.flow import MOVES, Flow
from padcheck.drivers.diff.models.cellwise import CELLWISE
from padcheck.drivers.diff.models.network import Network, Node, is_trivial
from padcheck.drivers.diff.models.standing import EDGE, Context, Standing

_PLAIN = (*MOVES, *CELLWISE, "concat", "input")


def missing_from(other: Standing, own: Standing, settled: Collection[Node]) -> list[Node]:
    """A convolution never counts, since its weights may have been folded into another's."""
    free = [node for node in own.free(own.network.nodes) if node not in settled]
    candidates = [node for node in free if _must_show(node, own.network)]
    contexts = own.contexts() if candidates else {}
    return [node for node in candidates if _is_bare(other, contexts[node])]


def _must_show(node: Node, network: Network) -> bool:
    """The other model may have one op for a whole norm, with its means inside."""
    is_of_a_norm = prod(node.compound.output_size) == 1 and network.only_goes_into_sums(node)
    return not (node.channels or is_of_a_norm or network.is_of_a_norm(node) or is_trivial(node))


def _is_bare(side: Standing, place: Context) -> bool:
    """Whether the pairs around a place are joined, and only by ops that are surely no windows."""
    network, paired = side.network, {node.flow: n for node, n in side.numbers.items()}
    starts = [f for f in network.flows if _is_among(place.above, paired.get(f), f.inputs)]
    ends = [f for f in network.flows if _is_among(place.below, paired.get(f), network.readers[f])]
    after = _reached(starts, network.readers, paired)
    between = after & _reached(ends, {flow: flow.inputs for flow in network.flows}, paired)
    parts = {part for node in side.numbers for part in node.parts}
    return bool(between) and all(flow in parts or flow.role in _PLAIN for flow in between)


def _is_among(marks: Collection[object], number: int | None, beyond: Collection[Flow]) -> bool:
    """A flow with nothing beyond it is the model's input or output."""
    return number in marks or (EDGE in marks and not beyond)


def _reached(
    starts: Iterable[Flow], onward: Mapping[Flow, Iterable[Flow]], paired: Collection[Flow]
) -> set[Flow]:
    """Up to the next paired layers, and with those."""
    waiting = list(starts)
    found = set(waiting)
    while waiting:
        for flow in set(onward[waiting.pop()]) - found:
            found.add(flow)
            if flow not in paired:
                waiting.append(flow)
    return found
