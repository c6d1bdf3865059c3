"""The constant by which a converter corrects a mean, where its format has another divisor."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from padcheck.backends.flow import MOVES
from padcheck.backends.flow_axes import length_at
from padcheck.core.layer import Array
from padcheck.drivers.diff.models.network import Network
from padcheck.drivers.diff.models.node import Node

_SCALING = ("mul", "div", "rescaling")


class Factor(NamedTuple):
    node: str
    cells: Array | None
    """One for each spatial cell of the layer's output. None if the file doesn't hold them."""


def factor_after(node: Node, network: Network) -> Factor | None:
    """None unless the next op multiplies or divides every channel by one constant."""
    flow = node.parts[-1]
    while len(readers := network.readers[flow]) == 1:
        if (flow := readers[0]).role not in MOVES:
            break
    else:
        return None
    divides, places = "div" in flow.op.lower(), network.places.get(flow)
    is_scaling = flow.role == "cellwise" and any(word in flow.op.lower() for word in _SCALING)
    if not is_scaling or len(flow.inputs) > 1 or places is None or flow.shape is None:
        return None
    if len(flow.constants) != 1:
        return Factor(flow.node, None)
    (constant,) = flow.constants
    if (cells := constant.cells()) is None:
        own = (1,) * len(flow.shape) + (constant.shape or flow.shape)
        varies = any(own[place - len(flow.shape)] > 1 for place in places if place is not None)
        return Factor(flow.node, None) if varies or max(own) == 1 else None
    spatial = [place for place in places if place is not None]
    size = [length_at(flow, place) for place in places]
    whole = np.broadcast_to(np.asarray(cells, float), flow.shape)
    planes = np.moveaxis(whole, spatial, range(-len(spatial), 0)).reshape(-1, *size)
    if (planes != planes[0]).any():
        return None
    with np.errstate(all="ignore"):
        return Factor(flow.node, 1 / planes[0] if divides else planes[0])
