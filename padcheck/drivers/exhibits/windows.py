"""For each cell of a result, the cells that it is made from."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from padcheck.core.case import Case
from padcheck.core.layer import Footprint, Layer
from padcheck.core.op import PictureWords
from padcheck.core.regions import Region
from padcheck.ops.registry import op_of

Relation = Literal["reads", "is-reached", "shares-windows"]
"""How a result's cell comes by its window: it has one of its own, as in a pool; the windows of
other cells land on it, as in a transposed convolution; or it lies in windows, as in an unpool."""


class Window(NamedTuple):
    """On one axis."""

    positions: Sequence[int]
    weights: Sequence[float] = ()
    """One for each position, where the op interpolates."""
    divisor: float | None = None
    """A mean's divisor is the product of these over the axes."""


class AxisWindows(NamedTuple):
    size: int
    before: int
    after: int
    windows: list[Window]
    """For each of the region's indices that the result has."""


class ImageWindows(NamedTuple):
    source: int
    """The image that is read."""
    axes: list[AxisWindows]


def relation_of(case: Case) -> Relation:
    if case.is_chain:
        return "reads"
    return relation_in(op_of(case).picture, bool(case.grad))


def relation_in(words: PictureWords, is_gradient: bool = False) -> Relation:
    if not (words.rows_are_cells or words.rows_are_input):
        return "shares-windows"
    # A gradient runs the other way.
    return "reads" if words.rows_are_cells != is_gradient else "is-reached"


def reads_cotangent(case: Case) -> bool:
    return bool(case.grad) and relation_of(case) != "shares-windows"


def windows_of(case: Case, layer: Layer | None, region: Region) -> list[ImageWindows] | None:
    """For each of the region's images. None where no picture can show them."""
    images = case.y_shape[0]
    if layer is None or case.is_chain or case.grad == "weights":
        return None
    if case.grad and [*map(layer.image_read_by, range(images))] != [*range(case.x_shape[0])]:
        return None  # An image's gradient then comes from any number of boxes.
    windows_on, found = WINDOWS_BY_RELATION[relation_of(case)], []
    for image in range(region[0].start, min(region[0].stop, images)):
        axes = []
        for axis, indices in enumerate(region[2:]):
            if (footprint := layer.footprint(axis, image)) is None:
                return None
            axes.append(windows_on(footprint, indices))
        found.append(ImageWindows(layer.image_read_by(image), axes))
    return found


def _window(footprint: Footprint, row: int) -> Window:
    if footprint.weights is None:
        divisor = footprint.divisor(row) if footprint.divisor else None
        return Window(footprint.positions(row), divisor=divisor)
    weights = footprint.weights(row)
    return Window(list(weights), list(weights.values()))


def _own(footprint: Footprint, indices: range) -> AxisWindows:
    rows = range(indices.start, min(indices.stop, footprint.length))
    windows = [_window(footprint, row) for row in rows]
    return AxisWindows(footprint.size, footprint.before, footprint.after, windows)


def _rows_over(footprint: Footprint, indices: range) -> dict[int, list[int]]:
    """For each position, the rows that cover it."""
    cells = range(indices.start, min(indices.stop, footprint.size))
    rows: dict[int, list[int]] = {cell: [] for cell in cells}
    for row in range(footprint.length):
        fewer, more = sorted([footprint.positions(row), cells], key=len)
        for cell in {cell for cell in fewer if cell in more}:
            rows[cell].append(row)
    return rows


def _reaching(footprint: Footprint, indices: range) -> AxisWindows:
    weigh, windows = footprint.weights, []
    for cell, rows in _rows_over(footprint, indices).items():
        windows.append(Window(rows, [weigh(row).get(cell, 0.0) for row in rows] if weigh else ()))
    return AxisWindows(footprint.length, 0, 0, windows)


def _shared(footprint: Footprint, indices: range) -> AxisWindows:
    windows = [
        Window(sorted({position for row in rows for position in footprint.positions(row)}))
        for rows in _rows_over(footprint, indices).values()
    ]
    return AxisWindows(footprint.size, footprint.before, footprint.after, windows)


WINDOWS_BY_RELATION = {"reads": _own, "is-reached": _reaching, "shares-windows": _shared}
