"""The exhibit of a picture of one axis, which has two layers' windows and no values."""

from __future__ import annotations

import numpy as np

from padcheck.core.regions import excerpt_of, region_around
from padcheck.drivers.exhibits.exhibit import Exhibit, Side, Terms, first_difference
from padcheck.drivers.exhibits.windows import WINDOWS_BY_RELATION, ImageWindows, Window, relation_in
from padcheck.drivers.pictures import Picture

MOST_CELLS = 256


def exhibit_of_picture(picture: Picture) -> Exhibit | None:
    """It opens at the first cell whose windows differ. None if neither layer has an output."""
    relation = relation_in(picture.words)
    footprints, windows_on = picture.footprints.values(), WINDOWS_BY_RELATION[relation]
    lengths = [each.length if relation == "reads" else max(each.size, 0) for each in footprints]
    if not any(lengths):
        return None
    shapes = [(1, 1, length) for length in lengths]
    ours, theirs = (windows_on(each, range(min(lengths))).windows for each in footprints)
    differs = [_differ(a, b) for a, b in zip(ours, theirs, strict=True)]
    marks = np.array([[differs]], bool)
    cell = first_difference(shapes, marks if marks.any() else None)
    region = region_around(cell, max(shapes), MOST_CELLS)
    a, b = (
        Side(shape, None, [ImageWindows(0, [windows_on(footprint, region[2])])])
        for shape, footprint in zip(shapes, footprints, strict=True)
    )
    terms = Terms(["N", "C", picture.axis], relation)
    return Exhibit(terms, cell, region, a, b, excerpt_of(marks, region), None)


def _differ(a: Window, b: Window) -> bool:
    return _weighed(a) != _weighed(b) or len({a.divisor, b.divisor} - {None}) > 1


def _weighed(window: Window) -> dict[int, float]:
    """Weights count as far as a picture shows them."""
    weights = window.weights or [1.0] * len(window.positions)
    return {cell: round(weight, 3) for cell, weight in zip(window.positions, weights, strict=True)}
