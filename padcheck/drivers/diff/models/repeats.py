"""Finds a nearest-neighbour upsampling that is written as reshapes and repeats, as Keras's is."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import permutations
from math import prod

import numpy as np

from padcheck.backends.flow import Flow
from padcheck.backends.flow_axes import Places, spatial_places
from padcheck.backends.flow_graph import Readers, readers_in
from padcheck.backends.model import Shape
from padcheck.drivers.diff.models.moves import (
    Replacement,
    only_moves,
    origins,
    row_after,
    row_before,
    some_cells,
    with_replacements,
)

Order = tuple[int, ...]


def with_repeats_as_resizes(flows: Sequence[Flow]) -> list[Flow]:
    repeats = [flow for flow in flows if flow.role == "repeat" and len(flow.inputs) == 1]
    if not repeats:
        return list(flows)
    readers, places = readers_in(flows), spatial_places(flows)
    found: list[Replacement] = []
    taken: set[Flow] = set()
    for flow in repeats:
        if flow not in taken and (one := next(_around(flow, readers, places, taken), None)):
            found.append(one)
            taken.update(one.row)
    return with_replacements(flows, found)


def _around(
    repeat: Flow, readers: Readers, places: Mapping[Flow, Places], taken: set[Flow]
) -> Iterator[Replacement]:
    """The longest row comes first, since each axis has a repeat of its own."""
    before = row_before(repeat, readers, lambda flow: only_moves(flow) and flow not in taken)
    after = row_after(repeat, readers, lambda flow: only_moves(flow) or flow.role == "repeat")
    # A row that is held as an image of one row is upsampled as a row.
    for start, source in sorted(enumerate(before), key=lambda each: len(each[1].shape or ())):
        layout = _layout_of(source.shape or (), places.get(source, ()))
        for end in reversed(range(len(after)) if layout and repeat.shape else ()):
            row = [*before[start + 1 :], repeat, *after[: end + 1]]
            if order := _order_as_upsampled(source.shape or (), layout, row):
                yield Replacement(source, row, partial(_resize, repeat, layout, order, row[-1]))


def _layout_of(shape: Shape, places: Places) -> str:
    """Empty for what is no image. One cell that is repeated is a broadcast, and no layer."""
    rank, places = len(shape) - 2, tuple(place for place in places if place is not None)
    for layout in ("NC{}", "N{}C"):
        named = layout.format("DHW"[-rank:])
        spatial = tuple(place for place, axis in enumerate(named) if axis not in "NC")
        if 1 <= rank <= 3 and spatial == places and prod(shape[place] for place in spatial) > 1:
            return named
    return ""


def _order_as_upsampled(shape: Shape, layout: str, row: Sequence[Flow]) -> Order | None:
    """For each axis of the image, its place in the row's result, if that is the image enlarged."""
    result = row[-1].shape or ()
    cells = some_cells(result)
    places, read = np.unravel_index(cells, result), origins(cells, row)
    for order in permutations(range(len(result))) if len(result) == len(shape) else ():
        scales = [result[axis] / length for axis, length in zip(order, shape, strict=True)]
        named = zip(layout, scales, strict=True)
        if all(scale == 1 if axis in "NC" else scale.is_integer() for axis, scale in named):
            nearest = [places[axis] // int(n) for axis, n in zip(order, scales, strict=True)]
            if np.array_equal(np.ravel_multi_index(nearest, shape), read):
                return order
    return None


def _resize(repeat: Flow, layout: str, order: Order, last: Flow, image: Flow) -> list[Flow]:
    assert image.shape is not None
    assert last.shape is not None
    shape = tuple(last.shape[axis] for axis in order)
    lengths = zip(layout, image.shape, shape, strict=True)
    scale = [new // old for axis, old, new in lengths if axis not in "NC"]
    keys = {"op": "resize", "shape": list(image.shape), "layout": layout}
    keys |= {"scale": scale, "method": "nearest"}
    helpers = "the reshapes and repeats around it"
    resize = Flow(repeat.node, repeat.op, "window", (image,), shape, keys, helpers=helpers)
    back = tuple(np.argsort(order).tolist())
    return [resize, Flow(repeat.node, repeat.op, "transpose", (resize,), last.shape, axes=back)]
