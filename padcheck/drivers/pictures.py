"""Which cells each window reads, for the reference and for backends that differ."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from padcheck.core.case import Case
from padcheck.core.layer import Footprint, Layer
from padcheck.core.layout import channels_first_shape
from padcheck.core.op import PictureWords
from padcheck.ops.registry import op_of


class Picture(NamedTuple):
    """One spatial axis."""

    axis: str
    footprints: dict[str, Footprint]
    """By label, with the reference's first."""
    focus: int | None
    """The window that holds the first wrong cell, if that is known."""
    words: PictureWords


def pictures_of(
    case: Case, others: Mapping[str, Layer], wrong_cell: tuple[int, ...] | None
) -> dict[int, Picture]:
    """By spatial axis. `others` are what backends compute, and `wrong_cell` is in the layout."""
    words, layers = op_of(case).picture, {"reference": case.layer(), **others}
    cell = None
    if wrong_cell is not None and words.rows_are_cells and not case.grad:
        is_in_layout = len(wrong_cell) == len(case.layout)
        cell = channels_first_shape(wrong_cell, case.layout) if is_in_layout else wrong_cell
    image = cell[0] if cell and len(wrong_cell or ()) > case.rank else 0
    pictures = {}
    for axis, name in enumerate(case.axis_names):
        if _is_worth_drawing(case, axis):
            found = {label: layer.footprint(axis, image) for label, layer in layers.items()}
            footprints = {label: each for label, each in found.items() if each}
            pictures[axis] = Picture(name, footprints, cell[2 + axis] if cell else None, words)
    return pictures


def _is_worth_drawing(case: Case, axis: int) -> bool:
    """An axis of one cell isn't, unless it is the last of a case that has no other kind."""
    if max(case.x_shape[2 + axis], case.y_shape[2 + axis]) > 1 or case.y_shape[2 + axis] < 1:
        return True
    return max(case.x_shape[2:] + case.y_shape[2:]) == 1 and axis == case.rank - 1
