"""Holds each pair of layers against each other, for two models at one input size."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from typing import Literal, NamedTuple

from padcheck.backends.flow import Flow
from padcheck.backends.flow_axes import long_axes
from padcheck.backends.model import Layers
from padcheck.core.compound import Compound, Contrast, Size, agree
from padcheck.core.text import listed, shape_text
from padcheck.drivers.diff.contrasts import contrasts_between
from padcheck.drivers.diff.models.aligning import NotComparable, on_the_input_of, with_the_same_axes
from padcheck.drivers.diff.models.factors import factor_after
from padcheck.drivers.diff.models.missing import missing_from
from padcheck.drivers.diff.models.network import Network
from padcheck.drivers.diff.models.node import Node, is_trivial
from padcheck.drivers.diff.models.pairing import paired
from padcheck.drivers.diff.models.standing import Standing
from padcheck.drivers.diff.models.trims import with_values_like
from padcheck.drivers.diff.result import Unpaired

Letter = Literal["a", "b"]
Known = dict[tuple[str, str, bool], list[Contrast]]
"""Most pairs recur, in one model and from one size to the next."""


class Parting(NamedTuple):
    """Two layers that compute differently."""

    a: Node
    b: Node
    ours: Compound
    theirs: Compound
    """With the same axes as A's, and on A's input."""
    contrasts: list[Contrast]
    never_negative: bool
    """Of their input."""
    is_turned: bool = False
    """Whether B holds the spatial axes in another order than A. `ours` is in B's."""


@dataclass
class Comparison:
    agreed: list[tuple[Node, Node]] = field(default_factory=list)
    parted: list[Parting] = field(default_factory=list)
    unpaired: list[Unpaired] = field(default_factory=list)
    missing: list[tuple[Letter, Node]] = field(default_factory=list)
    """Unpaired layers that the other model surely lacks, each with the side that has it."""
    outputs: tuple[Size, ...] = ()
    """The shapes of A's output and B's, if each has one."""

    @property
    def compared(self) -> int:
        return len(self.agreed) + len(self.parted)


def compare(a: Layers, b: Layers, known: Known) -> Comparison:
    return _Comparer(a, b, known).run()


class _Comparer:
    def __init__(self, a: Layers, b: Layers, known: Known) -> None:
        self.layers: dict[Letter, Layers] = {"a": a, "b": b}
        self.a, self.b = Network(a.flows), Network(b.flows)
        self.paired, self.known = paired(self.a, self.b), known
        self.pairs = self.paired.pairs
        self.is_measured = a.is_measured or b.is_measured
        self.settled: set[Node] = set()
        """Those that agree only together with a neighbour."""

    def run(self) -> Comparison:
        found, doubts = Comparison(), self._doubts()
        for a in doubts:
            self._try_with_neighbours(a, list(doubts))
        if self.settled:  # Their sizes no longer explain those of later layers.
            doubts = self._doubts()
        for a, b in self.pairs.items():
            doubt = None if a in self.settled else doubts.get(a)
            if isinstance(doubt, Parting):
                found.parted.append(doubt)
            elif self.a.is_of_a_norm(a) and self.b.is_of_a_norm(b):
                continue
            elif doubt:
                found.unpaired += [
                    Unpaired("a", a.name, str(doubt)),
                    Unpaired("b", b.name, str(doubt)),
                ]
            else:
                found.agreed.append((a, b))
        found.unpaired += [*self._left_over("a", self.a), *self._left_over("b", self.b)]
        found.missing = list(self._missing(found.parted))
        ends = [self.a.ends, self.b.ends]
        if all(len(each) == 1 and each[0].shape for each in ends):
            found.outputs = tuple(each[0].shape or () for each in ends)
        return found

    def _doubts(self) -> dict[Node, Parting | NotComparable]:
        doubts: dict[Node, Parting | NotComparable] = {}
        resized = self._after_another_size()
        for a, b in self.pairs.items():
            try:
                if parting := self._parting(a, b, is_explained=a.entry in resized):
                    doubts[a] = parting
            except NotComparable as reason:
                doubts[a] = reason
        return doubts

    def _missing(self, parted: Sequence[Parting]) -> Iterator[tuple[Letter, Node]]:
        """Not where the next pair differs, since that may be the same thing, seen from there."""
        _, a, b = self.paired
        doubted = {a.numbers[each.a] for each in parted}
        sides: dict[Letter, tuple[Standing, Standing]] = {"a": (a, b), "b": (b, a)}
        for letter, (own, other) in sides.items():
            for node in missing_from(other, own, self.settled):
                place = own.contexts()[node]
                if doubted.isdisjoint(place.above | place.below):
                    yield letter, node

    def _after_another_size(self) -> set[Flow]:
        """A's flows whose twins in B have another size, because an earlier pair's outputs do."""
        ends = {
            a.parts[-1]: a not in self.settled
            and long_axes(self._as_b_holds_it(a, b).output_size)
            != long_axes(b.compound.output_size)
            for a, b in self.pairs.items()
        }
        resized: set[Flow] = set()
        for flow in self.a.flows:
            if ends.get(flow, not resized.isdisjoint(flow.inputs)):
                resized.add(flow)
        return resized

    def _never_negative(self, a: Node, b: Node) -> bool:
        """One side is enough, since a converter may fold the ReLU into a range or a layer."""
        if a.entry in self.a.never_negative or b.entry in self.b.never_negative:
            return True
        # A ReLU after a maximum does what one before it would.
        are_maxima = all(n.compound.main and n.compound.main.op == "max_pool" for n in (a, b))
        return are_maxima and (self.a.is_rectified(a.parts[-1]) or self.b.is_rectified(b.parts[-1]))

    def _as_b_holds_it(self, a: Node, b: Node) -> Compound:
        """A's layer, with its axes swapped if B has swapped H and W at this point."""
        own, other = self.a.axis_order(a), self.b.axis_order(b)
        if len(own) != len(other) or own == other:
            return a.compound
        turned = a.compound.with_axes([own.index(axis) for axis in other])
        # Then it is B's input that is held the other way round, and the swap undoes that.
        is_undone = a.compound.size == b.compound.size != turned.size
        return a.compound if is_undone else turned

    def _require_the_same_source(self, a: Node, b: Node) -> None:
        """Such as pools side by side in one model, and one after another in the other."""
        ours, theirs = self.paired.a.nearest_pairs(True), self.paired.b.nearest_pairs(True)
        if ours[a].isdisjoint(theirs[b]):
            raise NotComparable("A's and B's layers read the results of different layers")

    def _parting(self, a: Node, b: Node, is_explained: bool) -> Parting | None:
        held = self._as_b_holds_it(a, b)
        ours, theirs = with_the_same_axes(held, b.compound)
        theirs = with_values_like(theirs, ours, max(a.pad_rounding, b.pad_rounding))
        contrasts, may_follow_from_data = [], False
        if ours.size != theirs.size:
            sizes = f"A's layer gets {shape_text(ours.size)} and B's gets {shape_text(theirs.size)}"
            # A length that comes from a run may follow from the weights, as a speech model's does.
            may_follow_from_data = self.is_measured and not is_explained
            is_explained |= may_follow_from_data
            self._require_plain_inputs(a, b, is_explained)
            if not is_explained:
                said = f"{sizes}, since the layers before them don't correspond"
                contrasts.append(Contrast("input-size-differs", said))
            theirs = on_the_input_of(ours, theirs)
        never_negative = self._never_negative(a, b)
        key = ours.identity, theirs.identity, never_negative
        if key not in self.known:
            is_same = agree([ours], [theirs], never_negative)
            self.known[key] = [] if is_same else contrasts_between(ours, theirs, never_negative)
        if self.known[key] and ours.main is None and a.compound.size != b.compound.size:
            raise NotComparable("its numbers may follow from its input's size, which differs")
        if not is_explained and ours.output_size != theirs.output_size:
            self._require_plain_results(a, b)
        found = self.known[key]
        if found and all(each.cause.startswith("divisor-") for each in found):
            found = self._after_correction(Parting(a, b, ours, theirs, found, never_negative))
        if found and not a.channels:
            self._require_the_same_source(a, b)
        if may_follow_from_data and not found:
            raise NotComparable(
                f"{sizes}, and no earlier pair explains that; some shapes come from a real run, so "
                "it may follow from the data or the weights; on A's input the two layers agree"
            )
        if not (contrasts := contrasts + found):
            return None
        return Parting(a, b, ours, theirs, contrasts, never_negative, held is not a.compound)

    def _after_correction(self, parting: Parting) -> list[Contrast]:
        """What is left of two means' difference, once any constant that follows is counted in."""
        a, b, ours, theirs, found, *_ = parting
        sides = (("A", ours, factor_after(a, self.a)), ("B", theirs, factor_after(b, self.b)))
        corrected = [[ours], [theirs]]
        for options, (side, compound, factor) in zip(corrected, sides, strict=True):
            if factor is None:
                continue
            if factor.cells is None or factor.cells.size != prod(compound.output_size):
                raise NotComparable(
                    f"the means have other divisors, but {side}'s {factor.node} may make up for "
                    "that, with numbers that padcheck doesn't have"
                )
            options.append(replace(compound, factor=factor.cells.reshape(compound.output_size)))
        trials = list(product(*corrected))[1:]
        return [] if any(agree([own], [other], False) for own, other in trials) else found

    def _require_plain_inputs(self, a: Node, b: Node, is_explained: bool) -> None:
        """An op that padcheck doesn't follow may be doing the padding that seems to be missing."""
        hidden = {"A": self.a.hidden_behind(a), "B": self.b.hidden_behind(b)}
        ops = [f"{side}'s {flow.op} ({flow.node})" for side, flow in hidden.items() if flow]
        if len(ops) == 1 or (ops and not is_explained):
            unfollowed = f"{listed(ops)}, which padcheck doesn't follow"
            raise NotComparable(f"A's and B's inputs differ in size after {unfollowed}")

    def _require_plain_results(self, a: Node, b: Node) -> None:
        """Likewise, it may be doing the crop that seems to be missing."""
        for side, network, own, other in (("A", self.a, a, b), ("B", self.b, b, a)):
            if flow := network.hidden_after(own, other.compound.output_size):
                raise NotComparable(
                    f"A's and B's results differ in size until {side}'s {flow.op} ({flow.node}), "
                    "which padcheck doesn't follow"
                )

    def _try_with_neighbours(self, a: Node, doubted: Sequence[Node]) -> None:
        """A converter may split one layer in two, or move a pad from one layer to the next."""
        b, taken = self.pairs[a], {*self.pairs, *self.pairs.values()}
        usable = {*doubted, *[self.pairs[each] for each in doubted]}
        runs = []
        for network, node in ((self.a, a), (self.b, b)):
            free = [n if n in usable or n not in taken else None for n in network.neighbours(node)]
            before, after = ([list[Node](), *([[each]] if each else [])] for each in free)
            runs.append([[*first, node, *last] for first, last in product(before, after)])
        for ours, theirs in product(*runs):
            twins = [self.pairs[node] for node in ours if node in taken]
            is_whole = twins == [node for node in theirs if node in taken]
            is_longer = len(ours) + len(theirs) > 2
            if is_whole and is_longer and self._agree(ours, theirs):
                self.settled.update(ours, theirs)
                return

    def _agree(self, ours: Sequence[Node], theirs: Sequence[Node]) -> bool:
        is_biased = self._has_bias("a", ours) and self._has_bias("b", theirs)
        own, other = (
            [replace(node.compound, bias=float(is_biased and bool(node.channels))) for node in run]
            for run in (ours, theirs)
        )
        is_one_rank = len({len(each.size) for each in (*own, *other)}) == 1
        return is_one_rank and agree(own, other, self._never_negative(ours[0], theirs[0]))

    def _has_bias(self, side: Letter, run: Sequence[Node]) -> bool:
        names = {node.name for node in run}
        return any(layer.names.b for layer in self.layers[side].read if layer.node in names)

    def _left_over(self, side: Letter, network: Network) -> Iterator[Unpaired]:
        other = "B" if side == "a" else "A"
        done = {*self.pairs, *self.pairs.values(), *self.settled}
        for node in network.nodes:
            if node not in done and not network.is_of_a_norm(node) and not is_trivial(node):
                reason = f"no layer of {other} stands in its place"
                yield Unpaired(side, node.name, reason, node.text)
        layers, followed = self.layers[side], {flow.node for flow in network.flows}
        for name in dict.fromkeys(layer.node for layer in layers.read):
            if name not in followed:
                yield Unpaired(side, name, "padcheck doesn't see the model's input reach it")
        for name, reason in dict.fromkeys(layers.unread):
            yield Unpaired(side, name, reason)
