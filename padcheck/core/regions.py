"""The part of a tensor that a result keeps, or that a page has room for."""

from __future__ import annotations

from collections.abc import Sequence
from math import isqrt, prod
from typing import NamedTuple

from padcheck.core.layer import Array

Shape = tuple[int, ...]
Cell = tuple[int, ...]
Region = tuple[range, ...]
"""The indices that are kept, on each axis."""


class Excerpt(NamedTuple):
    start: Cell
    values: Array
    """A cell that nothing defines holds None."""


def region_around(cell: Sequence[int], shape: Shape, most_cells: int) -> Region:
    """Most of the room goes to the last two long axes, which a page shows as a grid."""
    lengths = [1] * len(shape)
    long_axes = [axis for axis, size in enumerate(shape) if size > 1]
    if len(long_axes) > 1:
        rows, columns = long_axes[-2:]
        lengths[rows] = min(shape[rows], max(isqrt(most_cells), most_cells // shape[columns]))
        long_axes.remove(rows)
    for axis in reversed(long_axes):
        lengths[axis] = min(shape[axis], most_cells // prod(lengths))
    starts = [
        max(min(index - length // 2, size - length), 0)
        for index, length, size in zip(cell, lengths, shape, strict=True)
    ]
    return tuple(range(start, start + n) for start, n in zip(starts, lengths, strict=True))


def excerpt_of(values: Array, region: Region, undefined: Array | None = None) -> Excerpt:
    """It is smaller than the region where the tensor ends sooner."""
    part = tuple(slice(span.start, span.stop) for span in region)
    kept = values[part].copy()  # A view would keep the whole tensor alive.
    if undefined is not None and undefined[part].any():
        kept = kept.astype(object)
        kept[undefined[part]] = None
    return Excerpt(tuple(span.start for span in region), kept)
