"""Two results of one case, cut down to the cells around their first difference."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from padcheck.core.case import Case
from padcheck.core.layer import Array, Layer, Tensors
from padcheck.core.regions import (
    Cell,
    Excerpt,
    Region,
    Shape,
    excerpt_of,
    region_around,
)
from padcheck.drivers.exhibits.windows import (
    ImageWindows,
    Relation,
    reads_cotangent,
    relation_of,
    windows_of,
)


class Computed(NamedTuple):
    """A whole result, channels-first."""

    shape: Shape
    values: Array | None = None
    undefined: Array | None = None
    layer: Layer | None = None
    """What gave it, where that is known."""


class Side(NamedTuple):
    shape: Shape
    values: Excerpt | None
    windows: list[ImageWindows] | None


class Terms(NamedTuple):
    """What an exhibit's parts are called."""

    axes: Sequence[str]
    relation: Relation
    source: str = "input"
    mixes_channels: bool = False
    """Its windows may span the source's channels, which no one grid can show."""

    @classmethod
    def of(cls, case: Case) -> Terms:
        leading = case.weight_axes if case.grad == "weights" else "NC"
        source = "cotangent" if reads_cotangent(case) else "input"
        channels = (case.y_shape if reads_cotangent(case) else case.x_shape)[1]
        mixes_channels = bool(case.w_shape) and channels > 1
        return cls([*leading, *case.axis_names], relation_of(case), source, mixes_channels)


class Exhibit(NamedTuple):
    terms: Terms
    cell: Cell
    """The first that differs, or else the first of all."""
    region: Region
    """The cells among which a reader can pick."""
    expected: Side | None
    got: Side | None
    """Its windows are None where they are the expected ones."""
    wrong: Excerpt | None
    """Which values differ. None unless values were compared."""
    source: Excerpt | None
    """What the windows lie on, where one grid can show that."""


def exhibit_of(
    case: Case,
    data: Tensors | None,
    results: tuple[Computed | None, Computed | None],
    wrong: Array | None,
    most_cells: int,
    first: Cell | None = None,
) -> Exhibit | None:
    """`results` are the expected one and the other. None if neither has the case's axes."""
    expected, got = (
        each if each and len(each.shape) == case.rank + 2 else None for each in results
    )
    shapes = [each.shape for each in (expected, got) if each]
    if not any(min(shape) > 0 for shape in shapes):
        return None
    cell = first or first_difference(shapes, wrong)
    region = region_around(cell, tuple(map(max, zip(*shapes, strict=True))), most_cells)

    def side(each: Computed | None) -> Side | None:
        if each is None:
            return None
        values = None if each.values is None else excerpt_of(each.values, region, each.undefined)
        return Side(each.shape, values, windows_of(case, each.layer, region))

    marks = None if wrong is None else excerpt_of(wrong, region)
    exhibit = Exhibit(Terms.of(case), cell, region, side(expected), side(got), marks, None)
    return completed(exhibit, case, data, most_cells)


def completed(exhibit: Exhibit, case: Case, data: Tensors | None, most_cells: int) -> Exhibit:
    """Without windows that would be drawn twice, and with the numbers that windows lie on."""
    expected, got = exhibit.expected, exhibit.got
    if expected and got and got.windows == expected.windows:
        exhibit = exhibit._replace(got=got._replace(windows=None))
    if data is None:
        return exhibit
    source = data.dy if reads_cotangent(case) else data.x
    assert source is not None
    if exhibit.terms.mixes_channels or (centre := _first_read(exhibit)) is None:
        return exhibit
    region = region_around(centre, source.shape, most_cells)
    return exhibit._replace(source=excerpt_of(source, region))


def first_difference(shapes: Sequence[Shape], wrong: Array | None) -> Cell:
    """Where shapes differ, it is past the shorter on the first such axis, which reports name."""
    if wrong is not None:
        return tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
    origin = (0,) * len(shapes[0])
    if min(map(min, shapes)) > 0:
        for axis in range(len(origin)):
            if len(sizes := {shape[axis] for shape in shapes}) > 1:
                return (*origin[:axis], min(sizes), *origin[axis + 1 :])
    return origin


def _first_read(exhibit: Exhibit) -> Cell | None:
    """A cell in the middle of the first difference's window."""
    pairs = zip(exhibit.cell, exhibit.region, strict=True)
    image, _, *offsets = (index - span.start for index, span in pairs)
    for side in (exhibit.expected, exhibit.got):
        if side and side.windows and image < len(side.windows):
            source, axes = side.windows[image]
            centre = [source, exhibit.cell[1]]
            for axis, offset in zip(axes, offsets, strict=True):
                nearest = axis.windows[: offset + 1]
                positions = nearest[-1].positions if nearest else ()
                centre.append(positions[len(positions) // 2] if positions else 0)
            return tuple(centre)
    return None
