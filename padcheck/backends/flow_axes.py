"""Which axes of each tensor in a model are spatial, through its transposes and reshapes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import prod

from padcheck.backends.flow import Flow

Places = tuple[int | None, ...]
"""For each spatial axis, its place among a tensor's. None for one of one cell that it lacks."""

KEEP_THEIR_AXES = ("copy", "cellwise", "rectifier", "slice", "concat")
REDUCE = ("mean", "maximum")


def is_pad(flow: Flow) -> bool:
    """A pad takes any axes, so the layout that it was read in may not be the tensor's."""
    return flow.keys is not None and flow.keys["op"] == "pad"


def places_in(layout: str) -> Places:
    return tuple(place for place, name in enumerate(layout) if name not in "NC")


def length_at(flow: Flow, place: int | None) -> int:
    return 1 if place is None or flow.shape is None else flow.shape[place]


def long_axes(size: Sequence[int]) -> list[int]:
    return [cells for cells in size if cells != 1]


def spatial_places(flows: Sequence[Flow]) -> dict[Flow, Places]:
    """A layer's layout settles those after it, and any before it that no earlier layer does."""
    known: dict[Flow, Places] = {}
    for flow in flows:
        if flow.keys and not is_pad(flow):
            places = places_in(flow.keys["layout"])
            is_whole = len(flow.shape or ()) == len(flow.keys["layout"])
            known[flow] = places if is_whole else (None,) * len(places)
        else:
            found = (
                carried(flow, source, known[source]) for source in flow.inputs if source in known
            )
            if (first := next(filter(None, found), None)) is not None:
                known[flow] = first
            elif unflattened := _from_before_a_flattening(flow, known):
                known[flow] = unflattened
    for flow in reversed(flows):
        for source in (each for each in flow.inputs if each not in known):
            if flow.keys and not (is_pad(flow) and flow in known):
                known[source] = places_in(flow.keys["layout"])
            elif flow in known and (earlier := carried_back(flow, source, known[flow])):
                known[source] = earlier
    return known


def _from_before_a_flattening(flow: Flow, known: Mapping[Flow, Places]) -> Places | None:
    """A converter may flatten a tensor for a sum, and then give it its shape again."""
    earlier = flow
    while earlier not in known:
        keeps_the_order = earlier.role in ("reshape", "copy", "cellwise", "rectifier")
        if not keeps_the_order or flow.role != "reshape":
            return None
        earlier = earlier.inputs[0]
    return known[earlier] if earlier.shape == flow.shape else None


def in_the_inputs_order(flows: Sequence[Flow], places: Mapping[Flow, Places]) -> dict[Flow, Places]:
    """Like `places`, but H and W keep their order where a transpose swaps them before a layer."""
    found: dict[Flow, Places] = {}
    for flow in (each for each in flows if each in places):
        source = next((each for each in flow.inputs if each in found), None)
        if source is None:
            own = tuple(sorted(places[flow], key=lambda place: place or 0))
        else:
            own = (found[source] if flow.keys else carried(flow, source, found[source])) or ()
        found[flow] = own if is_reordering(own, places[flow]) else places[flow]
    return found


def is_reordering(places: Places, others: Places) -> bool:
    return None not in places and set(places) == set(others) and len(places) == len(others)


def carried(flow: Flow, source: Flow, places: Places) -> Places | None:
    """From one of an op's inputs to its result. None where the op may have mixed them up."""
    if flow.role == "transpose":
        return tuple(None if place is None else flow.axes.index(place) for place in places)
    if flow.role in REDUCE and flow.shape is not None and source.shape is not None:
        if len(flow.shape) == len(source.shape):
            return places
        kept = [axis for axis in range(len(source.shape)) if axis not in flow.axes]
        return tuple(kept.index(place) if place in kept else None for place in places)
    return _moved(flow, source.shape, flow.shape, places)


def carried_back(flow: Flow, source: Flow, places: Places) -> Places | None:
    if flow.role == "transpose":
        return tuple(None if place is None else flow.axes[place] for place in places)
    return _moved(flow, flow.shape, source.shape, places)


def _moved(
    flow: Flow, old: tuple[int, ...] | None, new: tuple[int, ...] | None, places: Places
) -> Places | None:
    if old is None or new is None:
        return None
    if flow.role in KEEP_THEIR_AXES or is_pad(flow) or (flow.role == "reshape" and old == new):
        return places if len(old) == len(new) else None
    if flow.role != "reshape":
        return None
    # An axis survives a reshape if it keeps its length, and as many cells lie before it.
    survivors = {(prod(new[:place]), cells): place for place, cells in enumerate(new) if cells > 1}
    moved: list[int | None] = []
    for place in places:
        if place is None or old[place] == 1:
            moved.append(None)
        elif (key := (prod(old[:place]), old[place])) in survivors:
            moved.append(survivors[key])
        else:
            return None
    return tuple(moved)
