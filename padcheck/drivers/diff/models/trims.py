"""A model's pads, crops and strided slices, on the spatial axes of the layer that they serve."""

from __future__ import annotations

import json
from dataclasses import replace
from functools import lru_cache

from padcheck.backends.flow import Flow
from padcheck.backends.flow_axes import Places, is_pad, places_in
from padcheck.backends.model import case_of
from padcheck.core.case import Case, Keys
from padcheck.core.compound import Compound, Trim
from padcheck.core.windows import ceil_div

_NOT_OF_ONE_PLANE = ("groups", "out_channels", "dtype", "quant", "bias", "weights", "export_shape")


def on_one_plane(keys: Keys) -> Case:
    """Raises Unreadable."""
    size = [keys["shape"][place] for place in places_in(keys["layout"])]
    plane = {key: value for key, value in keys.items() if key not in _NOT_OF_ONE_PLANE}
    plane |= {"shape": [1, 1, *size], "layout": f"NC{'DHW'[-len(size) :]}"}
    return _case(json.dumps(plane))


@lru_cache(maxsize=4096)
def _case(keys: str) -> Case:
    return case_of(json.loads(keys))


def may_trim(flow: Flow) -> bool:
    return flow.role == "slice" or is_pad(flow) or _only_picks_cells(flow.keys or {})


def _only_picks_cells(keys: Keys) -> bool:
    """A pool of one cell is how some formats write a strided slice."""
    if keys.get("op") not in ("max_pool", "avg_pool") or keys.get("divisor"):
        return False
    pool = on_one_plane(keys)
    own = pool.entries_by_axis()
    picked = tuple(map(ceil_div, pool.x_shape[2:], own["stride"]))
    is_padded = any(map(any, own.get("pad", ())))
    return max(own["filter"]) == 1 and not is_padded and pool.y_shape[2:] == picked


def trim_of(flow: Flow, places: Places) -> Trim | None:
    """What it does to the spatial axes. None if that is more than a trim can say."""
    pairs: dict[int | None, tuple[int, int]] = {}
    steps: dict[int | None, int] = {}
    filling = {}
    if flow.keys:
        own, touched = on_one_plane(flow.keys).field_values(), places_in(flow.keys["layout"])
        if is_pad(flow):
            pairs = dict(zip(touched, own["pad"], strict=True))
            filling = {"mode": own["mode"], "value": own["value"]}
        else:
            steps = dict(zip(touched, own["stride"], strict=True))
    for place, span in enumerate(flow.spans):
        if place in places and (span.step < 1 or not span or not flow.inputs[0].shape):
            return None
        steps[place] = span.step if len(span) > 1 else 1
        # Cells at the end that the step would skip anyway are no crop.
        spare = (flow.inputs[0].shape or ())[place] - span.start - len(span) * steps[place]
        pairs[place] = (-span.start, -max(spare, 0))
    return Trim(
        tuple(pairs.get(place, (0, 0)) for place in places),
        tuple(steps.get(place, 1) for place in places),
        **filling,
    )


def with_values_like(compound: Compound, other: Compound, rounding: float) -> Compound:
    """Its pads get the other's values, where those are the same but for rounding."""

    def like(trim: Trim) -> Trim:
        values = (each.value for each in other.before if each.adds_cells)
        near = (value for value in values if abs(value - trim.value) <= rounding)
        return trim._replace(value=next(near, trim.value))

    return replace(compound, before=tuple(map(like, compound.before))) if rounding else compound
