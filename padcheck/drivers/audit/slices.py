"""The crops that a model writes as slices. They are no layers, so an audit only names them."""

from __future__ import annotations

from collections.abc import Sequence

from padcheck.backends.flow import Flow
from padcheck.backends.flow_axes import Places, length_at, spatial_places
from padcheck.core.text import counted, listed

MOST_NAMES = 3


def slices_notes(flows: Sequence[Flow]) -> list[str]:
    slices = [flow for flow in flows if flow.role == "slice"]
    places = spatial_places(flows) if slices else {}
    nodes = list(dict.fromkeys(f.node for f in slices if _crops(f, places.get(f.inputs[0], ()))))
    if not nodes:
        return []
    names = nodes[:MOST_NAMES]
    if len(nodes) > MOST_NAMES:
        names.append(counted(len(nodes) - MOST_NAMES, "other"))
    slices_are = counted(len(nodes), "slice of a spatial axis is", "slices of spatial axes are")
    return [f"{slices_are} neither checked nor counted: {listed(names)}."]


def _crops(flow: Flow, places: Places) -> bool:
    return any(length_at(flow, place) != length_at(flow.inputs[0], place) for place in places)
