"""Finds a dilated layer that is written as space-to-batch, a plain layer, and batch-to-space.

Converters spell the two moves with various reshapes and transposes, so this asks where cells land.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from math import prod
from typing import NamedTuple

import numpy as np

from padcheck.backends.flow import MOVES, Flow
from padcheck.backends.model import Shape
from padcheck.core.layer import Array
from padcheck.drivers.diff.models.axes import places_in
from padcheck.drivers.diff.models.trims import on_one_plane

_CELLS_FOLLOWED = 1024
"""Enough to tell any two orders of axes apart, and cheap for an image of any size."""


class _Whole(NamedTuple):
    """A tensor whose blocks a layer reads or writes."""

    flow: Flow
    order: tuple[int, ...]
    """For each of the layer's axes, its own. Axes past its rank have one cell."""
    blocks: Shape
    """For each of the layer's axes, how many of its cells go to different images."""

    @property
    def stored_shape(self) -> Shape:
        return _with_rank(self.flow.shape or (), len(self.order))

    @property
    def shape(self) -> Shape:
        return tuple(self.stored_shape[axis] for axis in self.order)


def with_blocks_as_dilation(flows: Sequence[Flow]) -> list[Flow]:
    readers: dict[Flow, list[Flow]] = defaultdict(list)
    for flow in flows:
        for source in flow.inputs:
            readers[source].append(flow)
    merged: dict[Flow, tuple[_Whole, Flow, _Whole]] = {}
    spent: set[Flow] = set()
    for layer in filter(_is_on_a_batch_unpadded, flows):
        before, after = _moves_before(layer, readers), _moves_after(layer, readers)
        for source, result in _matching_ends(layer, before, after):
            merged[result.flow] = source, layer, result
            spent.update(before[before.index(source.flow) + 1 :], [layer])
            spent.update(after[: after.index(result.flow)])
            break
    new: dict[Flow, Flow] = {}
    rebuilt: list[Flow] = []
    for flow in flows:
        if flow in merged:
            source, layer, result = merged[flow]
            rebuilt += _dilated(new[source.flow], source, layer, result)
        elif flow not in spent:
            inputs = tuple(new[source] for source in flow.inputs)
            rebuilt.append(flow if inputs == flow.inputs else replace(flow, inputs=inputs))
        new[flow] = rebuilt[-1]
    return rebuilt


def _is_on_a_batch_unpadded(flow: Flow) -> bool:
    keys = flow.keys or {}
    if keys.get("op") not in ("conv", "max_pool", "avg_pool") or "N" not in keys["layout"]:
        return False
    if keys["shape"][keys["layout"].index("N")] == 1:
        return False
    case = on_one_plane(keys)
    own = case.entries_by_axis()
    axes = zip(case.x_shape[2:], own["filter"], own["dilation"], strict=True)
    whole_windows = tuple(cells - (taps - 1) * gap for cells, taps, gap in axes)
    return max(own["stride"]) == 1 and case.y_shape[2:] == whole_windows


def _only_moves(flow: Flow) -> bool:
    return flow.role in MOVES and len(flow.inputs) == 1 and flow.shape is not None


def _moves_before(layer: Flow, readers: Mapping[Flow, list[Flow]]) -> list[Flow]:
    """In order, from the tensor that they start with to the layer's input."""
    found = [layer.inputs[0]]
    while _only_moves(first := found[0]) and len(readers[first]) == 1 and first.inputs[0].shape:
        found.insert(0, first.inputs[0])
    return found


def _moves_after(layer: Flow, readers: Mapping[Flow, list[Flow]]) -> list[Flow]:
    found = [layer]
    while len(readers[found[-1]]) == 1 and _only_moves(reader := readers[found[-1]][0]):
        found.append(reader)
    return found[1:]


def _matching_ends(
    layer: Flow, before: Sequence[Flow], after: Sequence[Flow]
) -> Iterator[tuple[_Whole, _Whole]]:
    """The nearest ends come first, so that two such layers in a row claim no move twice."""
    assert layer.keys is not None
    layout, read, written = layer.keys["layout"], tuple(layer.keys["shape"]), layer.shape or ()
    for start in reversed(range(len(before))):
        cells = _some_cells(read)
        landed = _landing(cells, before[start + 1 :])
        for source in _as_whole(before[start], cells, layout, read, landed):
            for end, flow in enumerate(after, 1):
                own = _some_cells(written)
                for result in _as_whole(flow, _landing(own, after[:end]), layout, written, own):
                    if result.blocks == source.blocks:
                        yield source, result


def _some_cells(shape: Shape) -> Array:
    """As places in the flattened tensor."""
    return np.random.default_rng(0).integers(prod(shape), size=_CELLS_FOLLOWED)


def _landing(cells: Array, moves: Sequence[Flow]) -> Array:
    """Only a transpose changes a cell's place in the flattened tensor."""
    for move in moves:
        if move.role == "transpose":
            places = np.unravel_index(cells, move.inputs[0].shape or ())
            cells = np.ravel_multi_index([places[axis] for axis in move.axes], move.shape or ())
    return cells


def _as_whole(
    flow: Flow, cells: Array, layout: str, batched: Shape, twins: Array
) -> Iterator[_Whole]:
    """Each way in which space-to-batch takes these cells of `flow` to `twins` of `batched`."""
    if len(flow.shape or ()) > len(layout):
        return
    stored = _with_rank(flow.shape or (), len(layout))
    places, batch = np.unravel_index(cells, stored), layout.index("N")
    for order in permutations(range(len(layout))):
        shape = [stored[axis] for axis in order]
        blocks = [1] * len(layout)
        for axis in places_in(layout):
            assert axis is not None
            blocks[axis] = shape[axis] // batched[axis]
        split = [cells // block if block else 0 for cells, block in zip(shape, blocks, strict=True)]
        split[batch] *= prod(blocks)
        if prod(blocks) < 2 or tuple(split) != batched:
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


def _dilated(image: Flow, source: _Whole, layer: Flow, result: _Whole) -> list[Flow]:
    assert layer.keys is not None
    gaps = on_one_plane(layer.keys).entries_by_axis()["dilation"]
    blocks = [source.blocks[axis] for axis in places_in(layer.keys["layout"]) if axis is not None]
    dilation = [gap * block for gap, block in zip(gaps, blocks, strict=True)]
    keys = layer.keys | {"shape": list(source.shape), "dilation": dilation}
    name, op = layer.node, layer.op
    stored = Flow(name, op, "reshape", (image,), source.stored_shape)
    turned = Flow(name, op, "transpose", (stored,), source.shape, axes=source.order)
    window = Flow(name, op, "window", (turned,), result.shape, keys, is_on_blocks=True)
    back = tuple(np.argsort(result.order).tolist())
    turned_back = Flow(name, op, "transpose", (window,), result.stored_shape, axes=back)
    last = Flow(name, op, "reshape", (turned_back,), result.flow.shape)
    return [stored, turned, window, turned_back, last]
