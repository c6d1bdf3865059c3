"""Turns the pairs that part, at one size or at several, into differences with their changes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from padcheck.backends.model import Layers
from padcheck.core.op import PictureWords
from padcheck.core.results import Sizes
from padcheck.core.text import shape_text
from padcheck.drivers.diff.models.change import change_for
from padcheck.drivers.diff.models.compare import Comparison, Parting
from padcheck.drivers.diff.result import Change, Difference
from padcheck.drivers.pictures import Picture
from padcheck.engine.workers.session import Session
from padcheck.ops.registry import op_of

_EARLIER = (
    "Make B's layers before this one match A's. Those with no partner are listed as not compared."
)
Place = tuple[str, str]
"""The names of a pair of layers."""


@dataclass(frozen=True)
class AtOneSize:
    a: Layers
    b: Layers
    comparison: Comparison

    @property
    def partings(self) -> dict[Place, Parting]:
        """A layer that is applied twice has one name, so its first difference stands for both."""
        found: dict[Place, Parting] = {}
        for each in self.comparison.parted:
            found.setdefault((each.a.name, each.b.name), each)
        return found

    @property
    def stops(self) -> dict[Place, Difference]:
        """Where only one of the two can run."""
        if bool(self.a.stops) == bool(self.b.stops):
            return {}
        (node, reason), *_ = self.a.stops or self.b.stops
        side, place = ("A", (node, "")) if self.a.stops else ("B", ("", node))
        message = f"only {side} can't run, and it stops at this layer: {reason}"
        return {place: Difference(*place, ("cannot-run",), message)}

    @property
    def one_sided(self) -> dict[Place, Difference]:
        """Layers that only one of the two has, and where only one can run."""
        found = {}
        for side, node in self.comparison.missing:
            place, settings = (node.name, ""), (node.text, "")
            says = f"In B, add {node.compound.text()} in that place."
            if side == "b":
                place, settings, says = place[::-1], settings[::-1], "In B, take this layer out."
            has, lacks = "AB" if side == "a" else "BA"
            message = f"{has} has this layer, and {lacks} has nothing in its place"
            causes = ("layer-missing",)
            found[place] = Difference(*place, causes, message, settings, change=Change(says))
        return found | self.stops

    def parts_at(self, place: Place) -> bool:
        return place in self.partings or place in self.one_sided

    def agrees_at(self, place: Place) -> bool:
        if "" in place:
            is_left = any(each.layer in place for each in self.comparison.unpaired)
            return not (self.a.stops or self.b.stops or is_left)
        agreed = {(a.name, b.name) for a, b in self.comparison.agreed}
        return place in agreed and not self.parts_at(place)


def differences_of(
    own: AtOneSize,
    others: Mapping[int, AtOneSize],
    larger: Callable[[], list[AtOneSize]],
    session: Session,
) -> Iterator[Difference]:
    """Each pair once: at the models' own size if it parts there, or else at the first other."""
    seen: set[Place] = set()
    for size, found in [(None, own), *others.items()]:
        news = {
            p: _difference(each, found.b, session, _with_other_outputs(each, p, larger))
            for p, each in found.partings.items()
            if p not in seen
        }
        for place, difference in (news | found.one_sided).items():
            if place not in seen:
                seen.add(place)
                parting = tuple(n for n, each in others.items() if each.parts_at(place))
                agreeing = tuple(n for n, each in others.items() if each.agrees_at(place))
                sizes = Sizes(parting, agreeing) if others else None
                yield replace(difference, input_size=size, sizes=sizes)


def _with_other_outputs(
    parting: Parting, place: Place, larger: Callable[[], list[AtOneSize]]
) -> list[Parting]:
    """The pair at other sizes, if A works out from its input the size that it gives the layer."""
    if not (parting.ours.main and parting.ours.main.field_values().get("size")):
        return []
    found = [each.partings[place] for each in larger() if place in each.partings]
    return [each for each in found if each.ours.output_size != parting.ours.output_size]


def _difference(
    parting: Parting, layers_of_b: Layers, session: Session, elsewhere: Sequence[Parting]
) -> Difference:
    a, b, ours, theirs, contrasts, *_ = parting
    causes = tuple(dict.fromkeys(each.cause for each in contrasts))
    message = "; ".join(dict.fromkeys(each.sentence for each in contrasts))
    if causes == ("input-size-differs",):
        return Difference(
            a.name, b.name, causes, message, (a.text, b.text), change=Change(_EARLIER)
        )
    if parting.is_turned:
        message += " (B holds the axes in another order here, and these are B's names for them)"
    if "input-size-differs" not in causes and theirs.size != b.compound.size[-len(theirs.size) :]:
        message += f" (on A's input of {shape_text(ours.size)}, where B's layer now gets another)"
    picture = _picture(parting, contrasts[0].axis)
    change = change_for(parting, layers_of_b, session, elsewhere)
    if "input-size-differs" in causes:
        change = change._replace(says=f"{_EARLIER} Then: {change.says}")
    return Difference(a.name, b.name, causes, message, (a.text, b.text), picture, change)


def _picture(parting: Parting, axis: int) -> Picture | None:
    footprints, words = {}, set()
    for label, compound in (("A", parting.ours), ("B", parting.theirs)):
        op = op_of(compound.main) if compound.main else None
        footprint = op.footprint_of(compound, axis) if op else compound.footprint(axis)
        if footprint is None:
            return None
        footprints[label] = footprint
        words.add(op.picture if op else PictureWords())
    shared = words.pop() if len(words) == 1 else PictureWords()
    return Picture(parting.ours.axis_names[axis], footprints, None, shared)
