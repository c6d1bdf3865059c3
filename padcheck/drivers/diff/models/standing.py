"""Where each layer stands in its model: among which others, how deep, and on which branch."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import NamedTuple

from padcheck.backends.flow import Flow
from padcheck.drivers.diff.models.network import Network
from padcheck.drivers.diff.models.node import Node

EDGE = -1
"""Stands for the model's input or output among a layer's neighbours."""


Label = Callable[[Node], Hashable]


class Context(NamedTuple):
    """The nearest marked layers on each side."""

    above: frozenset[Hashable]
    below: frozenset[Hashable]


class Standing:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.convolutions = [node for node in network.nodes if node.channels]
        self.numbers: dict[Node, int] = {}
        """Of the pairs that its nodes are in."""
        self._nodes_at = {node.flow: node for node in network.nodes}

    def nearest(
        self, upwards: bool, mark: Callable[[Node, frozenset[Hashable]], Hashable | None]
    ) -> dict[Node, frozenset[Hashable]]:
        """`mark` gets a node and its nearest marks. Where it gives None, those are passed on."""
        flows, readers = self.network.flows, self.network.readers
        passed: dict[Flow, frozenset[Hashable]] = {}
        found = {}
        for flow in flows if upwards else reversed(flows):
            marks = [passed[each] for each in (flow.inputs if upwards else readers[flow])]
            passed[flow] = marks[0].union(*marks[1:]) if marks else frozenset([EDGE])
            if node := self._nodes_at.get(flow):
                found[node] = passed[flow]
                if (own := mark(node, found[node])) is not None:
                    passed[flow] = frozenset([own])
        return found

    def nearest_pairs(self, upwards: bool) -> dict[Node, frozenset[Hashable]]:
        return self.nearest(upwards, lambda node, _: self.numbers.get(node))

    def contexts(self) -> dict[Node, Context]:
        above, below = self.nearest_pairs(upwards=True), self.nearest_pairs(upwards=False)
        return {node: Context(above[node], below[node]) for node in self.network.nodes}

    def lineage(self, upwards: bool, label: Label) -> dict[Node, int]:
        """For each convolution, a digest of its label and those of all that lie that way."""

        def digest(node: Node, marks: frozenset[Hashable]) -> int | None:
            return hash((label(node), marks)) if node.channels else None

        found = self.nearest(upwards, digest)
        return {node: hash((label(node), found[node])) for node in self.convolutions}

    def depths(self, counts: Callable[[Node], bool]) -> dict[Node, int]:
        """How many nodes that count lie on the longest way from the input, or from a pair."""

        def deepest(marks: frozenset[Hashable]) -> int:
            return max([0, *[mark for mark in marks if isinstance(mark, int)]])

        def depth(node: Node, marks: frozenset[Hashable]) -> int | None:
            return 0 if node in self.numbers else deepest(marks) + 1 if counts(node) else None

        return {node: deepest(marks) for node, marks in self.nearest(True, depth).items()}

    @cached_property
    def inputs(self) -> dict[Flow, frozenset[str]]:
        """The names of the model's inputs that reach each flow."""
        found: dict[Flow, frozenset[str]] = {}
        for flow in self.network.flows:
            own = frozenset([flow.node] if flow.role == "input" else [])
            found[flow] = own.union(*[found[source] for source in flow.inputs])
        return found

    @cached_property
    def next_windows(self) -> dict[Node, frozenset[Hashable]]:
        """Those of the next two convolutions, which tell branches apart that start alike."""
        first = self.nearest(False, lambda node, _: window_of(node) if node.channels else None)
        return self.nearest(False, lambda n, _: (window_of(n), first[n]) if n.channels else None)

    @cached_property
    def slots(self) -> dict[Flow, int | None]:
        """Where the branch that a flow is on lands in the concatenation at its end."""
        slots: dict[Flow, int | None] = {}
        for flow in reversed(self.network.flows):
            readers = self.network.readers[flow]
            found = {_slot(flow, reader, slots[reader]) for reader in readers}
            direct = [_slot(flow, each, slots[each]) for each in readers if each.role == "concat"]
            slots[flow] = direct[0] if direct else found.pop() if len(found) == 1 else None
        return slots

    def free_convolutions(self) -> list[Node]:
        """In an order that doesn't depend on the file's."""
        depths = self.depths(is_convolution)
        return sorted(
            self.free(self.convolutions),
            key=lambda node: (depths[node], repr(window_of(node)), self.slots[node.flow] or 0),
        )

    def free(self, nodes: Iterable[Node]) -> list[Node]:
        return [node for node in nodes if node not in self.numbers]


def is_convolution(node: Node) -> bool:
    return bool(node.channels)


def _slot(flow: Flow, reader: Flow, readers_own: int | None) -> int | None:
    if reader.role != "concat":
        return readers_own
    earlier = reader.inputs[: reader.inputs.index(flow)]
    return sum(each.shape[reader.axes[0]] for each in earlier if each.shape)


def window_of(node: Node) -> Hashable:
    """The settings that a port seldom gets wrong."""
    main = node.compound.main
    return (main.op, node.channels, spacing_of(node)) if main else ()


def spacing_of(node: Node) -> Hashable:
    """Filter, stride and dilation, without any axis that a converter added."""
    own = node.compound.main.entries_by_axis() if node.compound.main else {}
    axes = zip(*[own[key] for key in ("filter", "stride", "dilation") if key in own], strict=True)
    return tuple(axis for axis in axes if max(axis) > 1)
