"""What a pad on quantised integers adds, as the real number that its integer stands for.

Only the flows change. An audit runs the file's own node, on the integers themselves.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np

from padcheck.backends.flow import Flow
from padcheck.backends.flow_graph import Readers, reached, readers_in, with_changes
from padcheck.backends.model import Layers, Value, as_decimal
from padcheck.core.case import Keys
from padcheck.core.grid import CODES

_UNKNOWN = "it pads quantised integers, and the model doesn't fix one scale and zero point for them"
_REARRANGE = ("transpose", "reshape", "repeat", "slice", "concat", "maximum")
_KEEP_THE_SCALE = ("pad", "max_pool", "resize", "clone", "contiguous", "relu", "clip", "clamp")


class Quantisation(NamedTuple):
    """Each is None unless it is one fixed number for the whole tensor."""

    scale: float | None = None
    zero_point: float | None = None


class IntegerPads:
    """A reader tells it which ops write and read quantised integers."""

    def __init__(self, layers: Layers) -> None:
        self._layers = layers
        self._written: dict[Flow, Quantisation] = {}
        self._read: dict[Flow, list[Quantisation]] = defaultdict(list)
        self._readers: Readers = {}

    def written(self, integers: Value, how: Quantisation) -> None:
        if integers.flow:
            self._written[integers.flow] = how

    def read(self, integers: Value | None, how: Quantisation) -> None:
        if integers and integers.flow:
            self._read[integers.flow].append(how)

    def settle(self) -> None:
        """Once the walk is over, since it is a later op that says what the integers mean."""
        layers = self._layers
        self._readers = readers_in(layers.flows)
        dtypes = {layer.node: layer.keys.get("dtype") for layer in layers.read}
        changed: dict[Flow, Flow] = {}
        for flow in filter(_adds_a_constant, layers.flows):
            keys = self._in_real_numbers(flow)
            if keys and self._never_wins(flow, keys, dtypes.get(flow.node)):
                keys = keys | {"value": -inf}
            if keys is not flow.keys:
                changed[flow] = replace(flow, role=flow.role if keys else "unread", keys=keys)
        if changed:
            layers.flows[:] = with_changes(layers.flows, changed)
        for node in (flow.node for flow in changed.values() if flow.keys is None):
            _withdraw(layers, node)

    def _in_real_numbers(self, pad: Flow) -> Keys | None:
        """The very same keys if it doesn't pad quantised integers, and None if that isn't known."""
        keys = pad.keys or {}
        later = reached([pad], lambda flow: filter(self._keeps_integers, self._readers[flow]))
        earlier = reached([pad], lambda flow: flow.inputs if self._keeps_integers(flow) else ())
        read = [how for flow in later for how in self._read[flow]]
        written = [self._written[flow] for flow in earlier if flow in self._written]
        if not (read or written):
            return keys
        zero_points = {how.zero_point for how in read or written}
        if len(zero_points) > 1 or (zero_point := zero_points.pop()) is None:
            return None
        steps = keys.get("value", 0) - zero_point
        # A convolution of integers is told only their zero point.
        scales = {how.scale for how in [each for each in read if each.scale] or written}
        if len(scales) != 1 or (scale := scales.pop()) is None:
            return keys | {"value": 0.0} if steps == 0 else None
        quant = {"scale": as_decimal(scale), "zero_point": int(zero_point)}
        return keys | {"value": as_decimal(steps * quant["scale"]), "quant": quant}

    def _keeps_integers(self, flow: Flow) -> bool:
        op = flow.keys["op"] if flow.keys else flow.op.lower().strip("_")
        return flow not in self._written and (flow.role in _REARRANGE or op in _KEEP_THE_SCALE)

    def _never_wins(self, pad: Flow, keys: Keys, dtype: str | None) -> bool:
        """Before a max pool, the lowest integer is how a quantised model writes minus infinity."""
        readers, quant = self._readers[pad], keys.get("quant")
        if not (readers and quant and dtype in CODES and keys.get("value", 0) < 0):
            return False
        is_lowest = keys["value"] / quant["scale"] + quant["zero_point"] < CODES[dtype][0] + 0.5
        return is_lowest and all(each.keys and each.keys["op"] == "max_pool" for each in readers)


def _adds_a_constant(flow: Flow) -> bool:
    keys = flow.keys or {}
    if keys.get("op") != "pad" or keys.get("mode", "constant") != "constant":
        return False
    return bool(np.max(keys["pad"]) > 0)


def _withdraw(layers: Layers, node: str) -> None:
    layers.unread.append((node, _UNKNOWN))
    layers.read[:] = [
        layer._replace(before=None) if layer.before and layer.before.node == node else layer
        for layer in layers.read
        if layer.node != node
    ]
