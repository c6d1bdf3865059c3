"""Pairs two models' layers by where they stand, since names and order don't survive a converter.

Convolutions come first: their channels tell them apart, and converters seldom add or drop one.
Every other layer is then placed by the convolutions around it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from padcheck.backends.flow import Flow
from padcheck.drivers.diff.models.network import Network, Node, is_trivial
from padcheck.ops.registry import family_of

EDGE = -1
"""Stands for the model's input or output among a layer's neighbours."""


Label = Callable[[Node], Hashable]


class Context(NamedTuple):
    """The nearest marked layers on each side."""

    above: frozenset[Hashable]
    below: frozenset[Hashable]


class _Side:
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
    def next_windows(self) -> dict[Node, frozenset[Hashable]]:
        """Those of the next two convolutions, which tell branches apart that start alike."""
        first = self.nearest(False, lambda node, _: _window(node) if node.channels else None)
        return self.nearest(False, lambda n, _: (_window(n), first[n]) if n.channels else None)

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
        depths = self.depths(_is_convolution)
        return sorted(
            self.free(self.convolutions),
            key=lambda node: (depths[node], repr(_window(node)), self.slots[node.flow] or 0),
        )

    def free(self, nodes: Iterable[Node]) -> list[Node]:
        return [node for node in nodes if node not in self.numbers]


def _is_convolution(node: Node) -> bool:
    return bool(node.channels)


def _slot(flow: Flow, reader: Flow, readers_own: int | None) -> int | None:
    if reader.role != "concat":
        return readers_own
    earlier = reader.inputs[: reader.inputs.index(flow)]
    return sum(each.shape[reader.axes[0]] for each in earlier if each.shape)


def _window(node: Node) -> Hashable:
    """The settings that a port seldom gets wrong."""
    main = node.compound.main
    return (main.op, node.channels, _spacing(node)) if main else ()


def _spacing(node: Node) -> Hashable:
    """Filter, stride and dilation, without any axis that a converter added."""
    own = node.compound.main.entries_by_axis() if node.compound.main else {}
    axes = zip(*[own[key] for key in ("filter", "stride", "dilation") if key in own], strict=True)
    return tuple(axis for axis in axes if max(axis) > 1)


def _extent(node: Node) -> tuple[list[int], list[int]]:
    sizes = node.compound.size, node.compound.output_size
    return [n for n in sizes[0] if n > 1], [n for n in sizes[1] if n > 1]


def _family(node: Node) -> str:
    main = node.compound.main
    return family_of(main).removeprefix("adaptive ") if main else ""


class _Pairing:
    def __init__(self, a: Network, b: Network) -> None:
        self.a, self.b = _Side(a), _Side(b)
        self.pairs: dict[Node, Node] = {}
        self._count = 0

    def join(self, a: Node, b: Node) -> None:
        self._count += 1
        self.pairs[a] = b
        self.a.numbers[a] = self.b.numbers[b] = self._count

    def join_best(
        self, candidates: Iterable[tuple[Node, Node]], first: Callable[[Node, Node], object]
    ) -> None:
        """`first` ranks a pair, ahead of what tells parallel branches apart."""

        def rank(pair: tuple[Node, Node]) -> tuple[object, ...]:
            a, b = pair
            return (
                first(a, b),
                self.a.slots[a.flow] == self.b.slots[b.flow],
                _window(a) == _window(b),
                _extent(a) == _extent(b),
                self.a.next_windows[a] == self.b.next_windows[b],
                a.compound.identity == b.compound.identity,
                a.name == b.name,
            )

        candidates = list(candidates)
        for a, b in sorted(candidates, key=rank, reverse=True) if candidates[1:] else candidates:
            if a not in self.a.numbers and b not in self.b.numbers:
                self.join(a, b)

    def by_lineage(self, label: Label) -> None:
        """Where the labels of every convolution before and after are the same."""
        groups: dict[tuple[int, int], tuple[list[Node], list[Node]]] = defaultdict(lambda: ([], []))
        for place, side in enumerate((self.a, self.b)):
            above, below = side.lineage(True, label), side.lineage(False, label)
            for node in side.convolutions:
                groups[above[node], below[node]][place].append(node)
        for ours, theirs in groups.values():
            candidates = [(a, b) for a in ours for b in theirs if _same_op(a, b)]
            self.join_best(candidates, self._same_above() if candidates[1:] else lambda a, b: 0)

    def _same_above(self) -> Callable[[Node, Node], bool]:
        ours, theirs = self.a.nearest_pairs(upwards=True), self.b.nearest_pairs(upwards=True)
        return lambda a, b: ours[a] == theirs[b]

    def by_order(self) -> None:
        """One model has a convolution that the other lacks, so the rest are lined up by depth."""
        ours, theirs = self.a.free_convolutions(), self.b.free_convolutions()
        lined_up = _longest_common(list(map(_window, ours)), list(map(_window, theirs)))
        guessed = [(ours[own], theirs[other]) for own, other in lined_up]
        for a, b in guessed:
            self.join(a, b)
        own, others = self.a.contexts(), self.b.contexts()
        for a, b in guessed:
            if not _overlap(own[a], others[b]):
                del self.pairs[a], self.a.numbers[a], self.b.numbers[b]

    def by_context(self, nodes: Callable[[Node], bool], fits: Callable[[Node, Node], bool]) -> None:
        """Until no more are found: those between the same pairs, or failing that, nearly so."""
        for is_near in (Context.__eq__, _overlap):
            count = -1
            while count < len(self.pairs):
                count = len(self.pairs)
                self._between_pairs(nodes, fits, is_near)

    def _between_pairs(
        self,
        nodes: Callable[[Node], bool],
        fits: Callable[[Node, Node], bool],
        is_near: Callable[[Context, Context], bool],
    ) -> None:
        ours, theirs = (side.free(filter(nodes, side.network.nodes)) for side in (self.a, self.b))
        if not ours or not theirs:
            return
        own, others = self.a.contexts(), self.b.contexts()
        depths = self.a.depths(nodes) | self.b.depths(nodes)
        near = [(a, b) for a in ours for b in theirs if is_near(own[a], others[b]) and fits(a, b)]

        def crowd(contexts: Mapping[Node, Context], free: Sequence[Node], node: Node) -> int:
            return sum(contexts[each] == contexts[node] for each in free)

        def first(a: Node, b: Node) -> tuple[bool, ...]:
            # With as many layers on both sides, two that changed places must not pass for right.
            is_in_step = crowd(own, ours, a) == crowd(others, theirs, b) and depths[a] == depths[b]
            return own[a].above == others[b].above, own[a].below == others[b].below, is_in_step

        self.join_best(near, first)


def _longest_common(a: Sequence[Hashable], b: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The places of a longest common subsequence. difflib's runs would slip by a whole block."""
    numbers = {item: number for number, item in enumerate(b)}
    theirs = np.array([numbers[item] for item in b])
    lengths = np.zeros((len(a) + 1, len(b) + 1), np.int32)
    for row, item in enumerate(a):
        extended = lengths[row, :-1] + (theirs == numbers.get(item, -1))
        lengths[row + 1, 1:] = np.maximum.accumulate(np.maximum(extended, lengths[row, 1:]))
    found, row, column = [], len(a), len(b)
    while lengths[row, column]:
        if lengths[row - 1, column] == lengths[row, column]:
            row -= 1
        elif lengths[row, column - 1] == lengths[row, column]:
            column -= 1
        else:
            row, column = row - 1, column - 1
            found.append((row, column))
    return found[::-1]


def _overlap(a: Context, b: Context) -> bool:
    """Whether they are the same on one side, and have something in common on the other."""
    shares_both = bool(a.above & b.above) and bool(a.below & b.below)
    return shares_both and (a.above == b.above or a.below == b.below)


def _same_op(a: Node, b: Node) -> bool:
    return bool(a.compound.main and b.compound.main and a.compound.main.op == b.compound.main.op)


def _same_channels(a: Node, b: Node) -> bool:
    return _same_op(a, b) and a.channels == b.channels


def _other_width(a: Node, b: Node) -> bool:
    """Such as a last layer with another number of classes."""
    (inputs, outputs, groups), (other_inputs, other_outputs, other_groups) = a.channels, b.channels
    is_grouped_alike = groups == other_groups or (groups, other_groups) == (inputs, other_inputs)
    is_alike = _same_op(a, b) and _spacing(a) == _spacing(b) and is_grouped_alike
    return is_alike and (inputs == other_inputs) != (outputs == other_outputs)


def _same_family(a: Node, b: Node) -> bool:
    """A mean or a slice may be mere arithmetic, so it stands only for what gives the same size."""
    is_comparable = (a.is_layer and b.is_layer) or _extent(a)[1] == _extent(b)[1]
    return is_comparable and _family(a) == _family(b)


def _same_sizes(a: Node, b: Node) -> bool:
    return _extent(a) == _extent(b) and _extent(a)[0] != _extent(a)[1]


def paired(a: Network, b: Network) -> dict[Node, Node]:
    """In A's order."""
    pairing = _Pairing(a, b)
    pairing.by_lineage(lambda node: node.channels)
    if not pairing.pairs:  # The same network at another width.
        pairing.by_lineage(lambda node: node.channels[2] > 1)
    if pairing.a.free(pairing.a.convolutions) and pairing.b.free(pairing.b.convolutions):
        pairing.by_order()
        for fits in (_same_channels, _other_width):
            pairing.by_context(_is_convolution, fits)
    others = {node for node in (*a.nodes, *b.nodes) if not node.channels}
    changing = {node for node in others if not is_trivial(node)}
    pairing.by_context(changing.__contains__, _same_family)
    # Such as a resize in place of a pool, and then one that does nothing where the other does.
    pairing.by_context(changing.__contains__, _same_sizes)
    pairing.by_context(others.__contains__, _same_family)
    return {node: pairing.pairs[node] for node in a.nodes if node in pairing.pairs}
