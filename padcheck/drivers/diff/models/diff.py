"""Compares two models at their own input size, and at any others that are asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from padcheck.backends.model import Layers, Model
from padcheck.backends.model_files import refusing
from padcheck.backends.registry import backend_from, nearest_opset
from padcheck.core.errors import BadInput
from padcheck.core.op import PictureWords
from padcheck.core.results import Sizes
from padcheck.core.text import counted, shape_text
from padcheck.drivers.audit.inputs import Shapes, images_of
from padcheck.drivers.diff.models.change import change_for
from padcheck.drivers.diff.models.compare import Comparison, Known, Parting, compare
from padcheck.drivers.diff.models.shapes import main_input, nearby_sizes, shapes_for_both
from padcheck.drivers.diff.result import Change, Diff, Difference, Side
from padcheck.drivers.pictures import Picture
from padcheck.engine.workers.session import Session
from padcheck.ops.registry import op_of

WHAT_IS_COMPARED = (
    "This compares what the two models say that their window layers do. It doesn't compare weights "
    "or other ops, and padcheck audit shows whether a runtime follows them."
)
_GROWTHS = (32, 64)
"""Most networks take an input that is larger by a multiple of 32."""
Place = tuple[str, str]
"""The names of a pair of layers."""


class Opened(NamedTuple):
    name: str
    model: Model

    def layers(self, shapes: Shapes) -> Layers:
        with refusing(self.name):
            return self.model.layers(shapes)


@dataclass(frozen=True)
class _AtOneSize:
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

    def parts_at(self, place: Place) -> bool:
        return place in self.partings or place in self.stops

    def agrees_at(self, place: Place) -> bool:
        if "" in place:
            return not (self.a.stops or self.b.stops)
        agreed = {(a.name, b.name) for a, b in self.comparison.agreed}
        return place in agreed and not self.parts_at(place)


def diff_models(
    a: Opened, b: Opened, shape_texts: Sequence[str], sizes: range | None, timeout: float
) -> Diff:
    shapes = shapes_for_both(a.model, b.model, shape_texts, sizes)
    known: Known = {}

    def compared_at(ours: Shapes, theirs: Shapes) -> _AtOneSize:
        own, other = a.layers(ours), b.layers(theirs)
        return _AtOneSize(own, other, compare(own, other, known))

    own = compared_at(*shapes)
    for side, layers in ((a, own.a), (b, own.b)):
        if not layers.read and not layers.unread and not own.comparison.compared:
            raise BadInput(f"{side.name}: has no conv, pool, pad or resize layer to compare")

    @cache
    def larger() -> list[_AtOneSize]:
        try:
            return [
                compared_at(
                    *(_grown(s.model, its, n) for s, its in zip((a, b), shapes, strict=True))
                )
                for n in _GROWTHS
            ]
        except BadInput:
            return []

    others: dict[int, _AtOneSize] = {}
    if sizes:
        ours, theirs = (images_of(s.model, its) for s, its in zip((a, b), shapes, strict=True))
        others = {n: compared_at(ours.at(shapes[0], n), theirs.at(shapes[1], n)) for n in sizes}
    opset = nearest_opset(b.model.opset)
    with Session(backend_from(b.model.backend, opset), timeout) as session:
        differences = list(_differences(own, others, larger, session))
    if b.model.opset and b.model.opset < opset:
        caveat = f"B is at opset {b.model.opset}, and this is written for {opset}, so raise it."
        differences = [_with_caveat(each, caveat) for each in differences]
    comparison = own.comparison
    sides = [
        Side(
            side.name,
            _inputs_text(side.model, its),
            comparison.compared + _unpaired_on(letter, comparison),
        )
        for side, its, letter in zip((a, b), shapes, "ab", strict=True)
    ]
    is_empty = not comparison.compared and not differences
    return Diff(
        sides[0],
        sides[1],
        comparison.compared,
        differences,
        comparison.unpaired,
        _sizes_overall(own, others) if sizes else None,
        sizes,
        list(_notes((a, b), shapes, own, sizes)),
        ["no layer of one model could be paired with a layer of the other"] if is_empty else [],
        nearby_sizes=nearby_sizes((a.model, b.model), shapes),
    )


def _grown(model: Model, shapes: Shapes, cells: int) -> Shapes:
    images = images_of(model, shapes)
    return images.at(shapes, shapes[images.names[0]][images.axes[-1]] + cells)


def _with_caveat(difference: Difference, caveat: str) -> Difference:
    if not (change := difference.change) or "input-size-differs" in difference.causes:
        return difference
    return replace(difference, change=Change(f"{change.says} {caveat}", change.code))


def _unpaired_on(letter: str, comparison: Comparison) -> int:
    return sum(each.side == letter for each in comparison.unpaired)


def _inputs_text(model: Model, shapes: Shapes) -> str:
    """A model that was saved without weights has an input for each of them."""
    if (main := main_input(model)) is None:
        return "no inputs"
    more = f" and {counted(len(shapes) - 1, 'more input')}" if len(shapes) > 1 else ""
    return f"{main.name} {shape_text(shapes[main.name])}{more}"


def _differences(
    own: _AtOneSize,
    others: Mapping[int, _AtOneSize],
    larger: Callable[[], list[_AtOneSize]],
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
        for place, difference in (news | found.stops).items():
            if place not in seen:
                seen.add(place)
                parting = tuple(n for n, each in others.items() if each.parts_at(place))
                agreeing = tuple(n for n, each in others.items() if each.agrees_at(place))
                sizes = Sizes(parting, agreeing) if others else None
                yield replace(difference, input_size=size, sizes=sizes)


def _with_other_outputs(
    parting: Parting, place: Place, larger: Callable[[], list[_AtOneSize]]
) -> list[Parting]:
    """The pair at other sizes, if A works out from its input the size that it gives the layer."""
    if not (parting.ours.main and parting.ours.main.field_values().get("size")):
        return []
    found = [each.partings[place] for each in larger() if place in each.partings]
    return [each for each in found if each.ours.output_size != parting.ours.output_size]


def _difference(
    parting: Parting, layers_of_b: Layers, session: Session, elsewhere: Sequence[Parting]
) -> Difference:
    a, b, ours, theirs, contrasts, _ = parting
    causes = tuple(dict.fromkeys(each.cause for each in contrasts))
    message = "; ".join(dict.fromkeys(each.sentence for each in contrasts))
    if causes == ("input-size-differs",):
        change = Change(
            "Give B the layers that A has before this one. Those are listed as not compared."
        )
        return Difference(a.name, b.name, causes, message, (a.text, b.text), change=change)
    if "input-size-differs" not in causes and theirs.size != b.compound.size[-len(theirs.size) :]:
        message += f" (on A's input of {shape_text(ours.size)}, where B's layer now gets another)"
    picture = _picture(parting, contrasts[0].axis)
    change = change_for(parting, layers_of_b, session, elsewhere)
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


def _sizes_overall(own: _AtOneSize, others: Mapping[int, _AtOneSize]) -> Sizes:
    """They agree at a size only if as many pairs were compared there as at their own."""
    parting = tuple(size for size, each in others.items() if each.partings or each.stops)
    left_out = len(own.comparison.unpaired)
    whole = (size for size, each in others.items() if len(each.comparison.unpaired) <= left_out)
    return Sizes(parting, tuple(size for size in whole if size not in parting))


def _notes(
    sides: Sequence[Opened], shapes: Sequence[Shapes], own: _AtOneSize, sizes: range | None
) -> Iterator[str]:
    shared = [note for note in own.a.notes if note in own.b.notes]
    for letter, side, its, layers in zip("AB", sides, shapes, (own.a, own.b), strict=True):
        main = main_input(side.model)
        declared = (main.axes or ())[1:] if main else ()
        is_fixed = bool(declared) and all(isinstance(axis, int) for axis in declared)
        if main and is_fixed and (sizes or declared != its[main.name][1:]):
            yield (
                f"{letter} fixes its input at {'×'.join(map(str, (1, *declared)))}. At any other "
                "size, this shows what its layers would do as they stand."
            )
        yield from (f"{letter}: {note}" for note in layers.notes if note not in shared)
    yield from (f"A and B: {note}" for note in shared)
    if own.comparison.parted and len(own.comparison.unpaired) > own.comparison.compared:
        yield "Many layers have no partner, so a pair may be of two that only look alike."
    if own.a.stops and own.b.stops:
        yield "Neither model can run at this size, so only their first layers were compared."
    yield WHAT_IS_COMPARED
