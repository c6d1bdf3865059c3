"""Compares two models at their own input size, and at any others that are asked for."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from padcheck.backends.flow_axes import long_axes
from padcheck.backends.model import Layers, Model
from padcheck.backends.model_files import refusing
from padcheck.backends.registry import backend_from, nearest_opset
from padcheck.core.errors import BadInput
from padcheck.core.results import Sizes
from padcheck.core.text import counted, shape_text
from padcheck.drivers.audit.inputs import Shapes, images_of
from padcheck.drivers.diff.models.compare import Comparison, Known, compare
from padcheck.drivers.diff.models.differences import AtOneSize, differences_of
from padcheck.drivers.diff.models.shapes import main_input, nearby_sizes, shapes_for_both
from padcheck.drivers.diff.result import Change, Diff, Difference, Side
from padcheck.engine.workers.session import Session

WHAT_IS_COMPARED = (
    "This compares what the two models say that their window layers do. It doesn't compare weights "
    "or other ops, and padcheck audit shows whether a runtime follows them."
)


_GROWTHS = (32, 64)
"""Most networks take an input that is larger by a multiple of 32."""


class Opened(NamedTuple):
    name: str
    model: Model

    def layers(self, shapes: Shapes) -> Layers:
        with refusing(self.name):
            return self.model.layers(shapes)


def diff_models(
    a: Opened, b: Opened, shape_texts: Sequence[str], sizes: range | None, timeout: float
) -> Diff:
    shapes = shapes_for_both(a.model, b.model, shape_texts, sizes)
    known: Known = {}

    def compared_at(ours: Shapes, theirs: Shapes) -> AtOneSize:
        own, other = a.layers(ours), b.layers(theirs)
        return AtOneSize(own, other, compare(own, other, known))

    own = compared_at(*shapes)
    for side, layers in ((a, own.a), (b, own.b)):
        if not layers.read and not layers.unread and not own.comparison.compared:
            raise BadInput(f"{side.name}: has no conv, pool, pad or resize layer to compare")

    @cache
    def larger() -> list[AtOneSize]:
        try:
            return [
                compared_at(
                    *(_grown(s.model, its, n) for s, its in zip((a, b), shapes, strict=True))
                )
                for n in _GROWTHS
            ]
        except BadInput:
            return []

    others: dict[int, AtOneSize] = {}
    if sizes:
        ours, theirs = (images_of(s.model, its) for s, its in zip((a, b), shapes, strict=True))
        others = {n: compared_at(ours.at(shapes[0], n), theirs.at(shapes[1], n)) for n in sizes}
    opset = nearest_opset(b.model.opset)
    with Session(backend_from(b.model.backend, opset), timeout) as session:
        differences = list(differences_of(own, others, larger, session))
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
    return Diff(
        sides[0],
        sides[1],
        comparison.compared,
        differences,
        comparison.unpaired,
        _sizes_overall(own, others) if sizes else None,
        sizes,
        list(_notes((a, b), shapes, own, sizes)),
        list(_problems(own, bool(differences), bool(sizes))),
        nearby_sizes=nearby_sizes((a.model, b.model), shapes),
    )


def _problems(own: AtOneSize, any_differs: bool, has_other_sizes: bool) -> Iterator[str]:
    if not own.comparison.compared and not any_differs:
        yield "no layer of one model could be compared with a layer of the other"
    elif own.a.stops and own.b.stops and not any_differs and not has_other_sizes:
        node, reason = own.a.stops[0]
        yield f"neither model can run at this size, and A stops at {node}: {reason}"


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


def _sizes_overall(own: AtOneSize, others: Mapping[int, AtOneSize]) -> Sizes:
    """They agree at a size only if as many pairs were compared there as at their own."""
    parting = tuple(size for size, each in others.items() if each.partings or each.one_sided)
    left_out = len(own.comparison.unpaired)
    whole = (size for size, each in others.items() if len(each.comparison.unpaired) <= left_out)
    return Sizes(parting, tuple(size for size in whole if size not in parting))


def _notes(
    sides: Sequence[Opened], shapes: Sequence[Shapes], own: AtOneSize, sizes: range | None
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
    outputs = own.comparison.outputs
    if len({tuple(sorted(long_axes(shape))) for shape in outputs}) > 1 and not own.partings:
        yield "A's output is {} and B's is {}.".format(*map(shape_text, outputs))
    if own.a.stops and own.b.stops:
        yield "Neither model can run at this size, so only their first layers were compared."
    yield WHAT_IS_COMPARED
