"""Pairs two models' layers by where they stand, since names and order don't survive a converter.

Convolutions come first: their channels tell them apart, and converters seldom add or drop one.
Every other layer is then placed by the convolutions around it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from padcheck.drivers.diff.models.network import Network
from padcheck.drivers.diff.models.node import Node, is_trivial
from padcheck.drivers.diff.models.standing import (
    Context,
    Label,
    Standing,
    is_convolution,
    spacing_of,
    window_of,
)
from padcheck.ops.registry import family_of


class Paired(NamedTuple):
    pairs: dict[Node, Node]
    """In A's order."""
    a: Standing
    b: Standing


def _extent(node: Node) -> tuple[list[int], list[int]]:
    sizes = node.compound.size, node.compound.output_size
    return [n for n in sizes[0] if n > 1], [n for n in sizes[1] if n > 1]


def _family(node: Node) -> str:
    main = node.compound.main
    return family_of(main).removeprefix("adaptive ") if main else ""


class _Pairing:
    def __init__(self, a: Network, b: Network) -> None:
        self.a, self.b = Standing(a), Standing(b)
        self.pairs: dict[Node, Node] = {}
        self._count = 0

    def join(self, a: Node, b: Node) -> None:
        self._count += 1
        self.pairs[a] = b
        self.a.numbers[a] = self.b.numbers[b] = self._count

    def part(self, a: Node) -> None:
        del self.a.numbers[a], self.b.numbers[self.pairs.pop(a)]

    def join_best(
        self, candidates: Iterable[tuple[Node, Node]], first: Callable[[Node, Node], object]
    ) -> None:
        """`first` ranks a pair, ahead of what tells parallel branches apart."""

        def rank(pair: tuple[Node, Node]) -> tuple[object, ...]:
            a, b = pair
            return (
                first(a, b),
                self.a.inputs[a.flow] == self.b.inputs[b.flow],
                self.a.slots[a.flow] == self.b.slots[b.flow],
                window_of(a) == window_of(b),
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
        lined_up = _longest_common(list(map(window_of, ours)), list(map(window_of, theirs)))
        guessed = [(ours[own], theirs[other]) for own, other in lined_up]
        for a, b in guessed:
            self.join(a, b)
        own, others = self.a.contexts(), self.b.contexts()
        for a, b in guessed:
            if not _overlap(own[a], others[b]):
                self.part(a)

    def drop_doubtful(self) -> None:
        """Two that differ are no pair if they stand among others, and one has a twin elsewhere."""
        unlike = {a: b for a, b in self.pairs.items() if window_of(a) != window_of(b)}
        ours = set(map(window_of, [*self.a.free(self.a.convolutions), *unlike]))
        theirs = set(map(window_of, [*self.b.free(self.b.convolutions), *unlike.values()]))
        own, others = self.a.contexts(), self.b.contexts()
        for a, b in unlike.items():
            if own[a] != others[b] and (window_of(a) in theirs or window_of(b) in ours):
                self.part(a)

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
    is_alike = _same_op(a, b) and spacing_of(a) == spacing_of(b) and is_grouped_alike
    return is_alike and (inputs == other_inputs) != (outputs == other_outputs)


def _same_family(a: Node, b: Node) -> bool:
    """A mean or a slice may be mere arithmetic, so it stands only for what gives the same size."""
    is_comparable = (a.is_layer and b.is_layer) or _extent(a)[1] == _extent(b)[1]
    return is_comparable and _family(a) == _family(b)


def _same_sizes(a: Node, b: Node) -> bool:
    return _extent(a) == _extent(b) and _extent(a)[0] != _extent(a)[1]


def paired(a: Network, b: Network) -> Paired:
    pairing = _Pairing(a, b)
    pairing.by_lineage(lambda node: node.channels)
    if not pairing.pairs:  # The same network at another width.
        pairing.by_lineage(lambda node: node.channels[2] > 1)
    if pairing.a.free(pairing.a.convolutions) and pairing.b.free(pairing.b.convolutions):
        pairing.by_order()
        for fits in (_same_channels, _other_width):
            pairing.by_context(is_convolution, fits)
        pairing.drop_doubtful()
    others = {node for node in (*a.nodes, *b.nodes) if not node.channels}
    changing = {node for node in others if not is_trivial(node)}
    pairing.by_context(changing.__contains__, _same_family)
    # Such as a resize in place of a pool, and then one that does nothing where the other does.
    pairing.by_context(changing.__contains__, _same_sizes)
    pairing.by_context(others.__contains__, _same_family)
    pairs = {node: pairing.pairs[node] for node in a.nodes if node in pairing.pairs}
    return Paired(pairs, pairing.a, pairing.b)
