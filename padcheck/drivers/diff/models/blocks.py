"""Finds a dilated layer that is written as space-to-batch, a plain layer, and batch-to-space."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations
from math import prod
from typing import NamedTuple

import numpy as np

from padcheck.backends.flow import Flow
from padcheck.backends.flow_graph import Readers, readers_in
from padcheck.backends.model import Shape
from padcheck.core.layer import Array
from padcheck.drivers.diff.models.moves import (
    Replacement,
    only_moves,
    origins,
    row_after,
    row_before,
    some_cells,
    with_replacements,
)
from padcheck.drivers.diff.models.trims import on_one_plane

_HELPERS = "the ops that move its cells into the batch and back"


class _Whole(NamedTuple):
    """A tensor whose blocks a layer reads or writes."""

    flow: Flow
    order: tuple[int, ...]
    """For each of the layer's axes, its own. Axes past its rank have one cell."""
    blocks: Shape
    """For each of the layer's axes, how many neighbouring cells go to different images."""

    @property
    def stored_shape(self) -> Shape:
        return _with_rank(self.flow.shape or (), len(self.order))

    @property
    def shape(self) -> Shape:
        return tuple(self.stored_shape[axis] for axis in self.order)


def with_blocks_as_dilation(flows: Sequence[Flow]) -> list[Flow]:
    readers = readers_in(flows)
    found = (next(_around(flow, readers), None) for flow in flows if _is_unpadded_on_a_batch(flow))
    return with_replacements(flows, list(filter(None, found)))


def _is_unpadded_on_a_batch(flow: Flow) -> bool:
    keys = flow.keys or {}
    if keys.get("op") not in ("conv", "max_pool", "avg_pool") or "N" not in keys["layout"]:
        return False
    if keys["shape"][keys["layout"].index("N")] == 1 or flow.shape is None:
        return False
    case = on_one_plane(keys)
    own = case.entries_by_axis()
    axes = zip(case.x_shape[2:], own["filter"], own["dilation"], strict=True)
    whole_windows = tuple(cells - (taps - 1) * gap for cells, taps, gap in axes)
    return max(own["stride"]) == 1 and case.y_shape[2:] == whole_windows


def _around(layer: Flow, readers: Readers) -> Iterator[Replacement]:
    """The nearest ends come first, so that two such layers in a row claim no move twice."""
    assert layer.keys is not None
    layout, read = layer.keys["layout"], tuple(layer.keys["shape"])
    inner = [layer, *row_after(layer, readers, partial(_treats_cells_alike, layout))]
    before, written = row_before(layer, readers, only_moves), inner[-1].shape or ()
    after = row_after(inner[-1], readers, only_moves)
    for start in reversed(range(len(before))):
        into, cells = before[start + 1 :], some_cells(read)
        for source in _as_whole(before[start], origins(cells, into), layout, read, cells):
            for end, last in enumerate(after, 1):
                back, own = after[:end], some_cells(last.shape or ())
                for result in _as_whole(last, own, layout, written, origins(own, back)):
                    if result.blocks == source.blocks and _is_dilated(read, written, source.blocks):
                        build = partial(_dilated, source, inner, result)
                        yield Replacement(source.flow, [*into, *inner, *back], build)


def _is_dilated(read: Shape, written: Shape, blocks: Shape) -> bool:
    """Blocks on an axis where the filter has one tap are only another way to see the batch."""
    axes = zip(read, written, blocks, strict=True)
    return any(block > 1 and result < length for length, result, block in axes)


def _treats_cells_alike(layout: str, flow: Flow) -> bool:
    """Such as a bias or a separable layer's second half, which may work on the blocks too."""
    if not flow.keys:
        return flow.role in ("copy", "cellwise", "rectifier") and flow.shape == flow.inputs[0].shape
    is_alike = flow.keys["layout"] == layout and _is_unpadded_on_a_batch(flow)
    return is_alike and max(on_one_plane(flow.keys).entries_by_axis()["filter"]) == 1


def _as_whole(
    flow: Flow, cells: Array, layout: str, batched: Shape, twins: Array
) -> Iterator[_Whole]:
    """Each way in which space-to-batch takes these cells of `flow` to `twins` of `batched`."""
    if not flow.shape or len(flow.shape) > len(layout):
        return
    stored = _with_rank(flow.shape, len(layout))
    places, batch = np.unravel_index(cells, stored), layout.index("N")
    for order in permutations(range(len(layout))):
        shape = [stored[axis] for axis in order]
        lengths = zip(layout, shape, batched, strict=True)
        blocks = [1 if name in "NC" else max(whole // part, 1) for name, whole, part in lengths]
        split = [length // block for length, block in zip(shape, blocks, strict=True)]
        split[batch] *= prod(blocks)
        if tuple(split) != batched:
            continue
        own = [places[axis] for axis in order]
        moved = [place // block for place, block in zip(own, blocks, strict=True)]
        within = [place % block for place, block in zip(own, blocks, strict=True)]
        moved[batch] = np.ravel_multi_index([*within, own[batch]], [*blocks, shape[batch]])
        if np.array_equal(np.ravel_multi_index(moved, batched), twins):
            yield _Whole(flow, order, tuple(blocks))


def _with_rank(shape: Shape, rank: int) -> Shape:
    """A 1-D layer is run as a 2-D one, between moves that have an axis fewer."""
    return (*shape, *[1] * (rank - len(shape)))


def _dilated(source: _Whole, inner: Sequence[Flow], result: _Whole, image: Flow) -> list[Flow]:
    layer = inner[0]
    assert layer.keys is not None
    name, op, layout = layer.node, layer.op, layer.keys["layout"]
    blocks = [block for axis, block in zip(layout, source.blocks, strict=True) if axis not in "NC"]
    gaps = on_one_plane(layer.keys).entries_by_axis()["dilation"]
    dilation = [gap * block for gap, block in zip(gaps, blocks, strict=True)]
    row = [Flow(name, op, "reshape", (image,), source.stored_shape)]
    row.append(Flow(name, op, "transpose", (row[-1],), source.shape, axes=source.order))
    for flow in [replace(layer, keys=layer.keys | {"dilation": dilation}), *inner[1:]]:
        lengths = zip(layout, flow.shape or (), result.shape, strict=True)
        shape = tuple(own if axis == "C" else whole for axis, own, whole in lengths)
        keys = flow.keys and flow.keys | {"shape": list(row[-1].shape or ())}
        row.append(replace(flow, inputs=(row[-1],), shape=shape, keys=keys, helpers=_HELPERS))
    back = tuple(np.argsort(result.order).tolist())
    row.append(Flow(name, op, "transpose", (row[-1],), result.stored_shape, axes=back))
    return [*row, Flow(name, op, "reshape", (row[-1],), result.flow.shape)]
