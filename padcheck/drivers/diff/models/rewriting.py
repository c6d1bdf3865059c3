"""A model's flows, without what only shows how it was saved."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from padcheck.backends.flow import Flow
from padcheck.backends.flow_graph import readers_in, with_changes
from padcheck.backends.model import Unreadable, layout_touching
from padcheck.drivers.diff.models.blocks import with_blocks_as_dilation
from padcheck.drivers.diff.models.cellwise import CELLWISE
from padcheck.drivers.diff.models.repeats import with_repeats_as_resizes

_MODES: tuple[Any, ...] = ("edge", "reflect", "symmetric", "wrap")


def plainer(flows: Sequence[Flow]) -> list[Flow]:
    flows = _with_concats_as_pads(_without_vectors(_without_scalars(flows)))
    flows = _without_rearranged_pieces(_without_unused_pieces(flows))
    return with_repeats_as_resizes(with_blocks_as_dilation(flows))


def _without_scalars(flows: Sequence[Flow]) -> list[Flow]:
    """Dynamic quantisation takes a scale from a layer's input, and carries it round the layer."""
    scalars: set[Flow] = set()
    for flow in (each for each in flows if each.inputs):
        # It may be multiplied by the weights' scales, one for each channel.
        if flow.shape == () or (_is_vector(flow) and scalars.issuperset(flow.inputs)):
            scalars.add(flow)
    kept = {
        flow: tuple(source for source in flow.inputs if source not in scalars) or flow.inputs
        for flow in flows
    }
    needed: set[Flow] = set()
    for flow in reversed(flows):
        if flow in needed or flow not in scalars:
            needed.update([flow, *kept[flow]])
    changed = {flow: replace(flow, inputs=own) for flow, own in kept.items() if own != flow.inputs}
    return with_changes((flow for flow in flows if flow in needed), changed)


def _without_vectors(flows: Sequence[Flow]) -> list[Flow]:
    """A model that was saved without weights has an input for each bias and each norm's scale."""
    vectors = {flow for flow in flows[1:] if flow.role == "input" and _is_vector(flow)}
    changed = {}
    for flow in (each for each in flows if each.role in CELLWISE):
        images = tuple(source for source in flow.inputs if source not in vectors)
        if images and images != flow.inputs:
            changed[flow] = replace(flow, inputs=images)
    return with_changes(flows, changed)


def _is_vector(flow: Flow) -> bool:
    return bool(flow.shape and not flow.keys and sum(cells > 1 for cells in flow.shape) < 2)


def _with_concats_as_pads(flows: Sequence[Flow]) -> list[Flow]:
    """A converter may write a pad as slices of a tensor, joined to its ends."""
    new: dict[Flow, Flow] = {}
    spent: set[Flow] = set()
    for flow in flows:
        pad = _as_pad(flow) if flow.role == "concat" else None
        own = pad or flow
        inputs = tuple(new.get(source, source) for source in own.inputs)
        if pad or inputs != own.inputs:
            new[flow] = replace(own, inputs=inputs)
        if pad:
            spent.update(new.get(piece, piece) for piece in flow.inputs)
    rebuilt = [new.get(flow, flow) for flow in flows]
    spent.difference_update(source for flow in rebuilt for source in flow.inputs)
    return [flow for flow in rebuilt if flow not in spent]


def _without_unused_pieces(flows: Sequence[Flow]) -> list[Flow]:
    """A split of which one part is used is a crop."""
    readers = readers_in(flows)
    used = {(flow.node, flow.inputs) for flow in flows if flow.role == "slice" and readers[flow]}
    return [f for f in flows if f.role != "slice" or readers[f] or (f.node, f.inputs) not in used]


def _without_rearranged_pieces(flows: Sequence[Flow]) -> list[Flow]:
    """A converter writes a roll as slices that are joined again. Those crop nothing."""
    readers = readers_in(flows)

    def is_rejoined(piece: Flow) -> bool:
        whole = piece.inputs[0].shape or ()
        return bool(readers[piece]) and all(
            each.role == "concat" and len(piece.spans[each.axes[0]]) < whole[each.axes[0]]
            for each in readers[piece]
        )

    pieces = [flow for flow in flows if flow.role == "slice" and is_rejoined(flow)]
    return with_changes(flows, {piece: replace(piece, role="other") for piece in pieces})


def _as_pad(concat: Flow) -> Flow | None:
    (axis,) = concat.axes
    sliced = {piece.inputs[0] for piece in concat.inputs if piece.role == "slice"}
    wholes = [piece for piece in concat.inputs if piece in sliced]
    if len(wholes) != 1 or (shape := wholes[0].shape) is None or concat.shape is None:
        return None
    (whole,), cells = wholes, range(shape[axis])
    if any(piece is not whole and not _is_band_of(piece, whole, axis) for piece in concat.inputs):
        return None
    pieces = [cells if piece is whole else piece.spans[axis] for piece in concat.inputs]
    place = concat.inputs.index(whole)
    ends = [sum(map(len, pieces[:place])), sum(map(len, pieces[place + 1 :]))]
    read = [cell for piece in pieces for cell in piece]
    mode = next((m for m in _MODES if np.pad(np.array(cells), ends, m).tolist() == read), None)
    # A constant that is joined on has no flow, and shows only in the length.
    if mode is None or len(read) != concat.shape[axis]:
        return None
    try:
        layout, axes = layout_touching(shape, {axis})
    except Unreadable:
        return None
    pad = [ends if each == axis else [0, 0] for each in axes]
    keys = {"op": "pad", "shape": list(shape), "layout": layout, "pad": pad, "mode": mode}
    return Flow(concat.node, concat.op, "window", (whole,), concat.shape, keys)


def _is_band_of(piece: Flow, whole: Flow, axis: int) -> bool:
    if piece.role != "slice" or piece.inputs[0] is not whole:
        return False
    spans = enumerate(zip(piece.spans, whole.shape or (), strict=True))
    return all(span == range(cells) for place, (span, cells) in spans if place != axis)
