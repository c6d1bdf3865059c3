"""Other ways to write a resize, simplest first."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import get_args

import numpy as np

from padcheck.core.case import Keys
from padcheck.core.probing import sibling
from padcheck.core.program import Recipe, natively
from padcheck.ops.basic.ports import by_lists
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.resize.reference import NearestRule, SweptRule


def _read_alike(one: ResizeCase, other: ResizeCase) -> bool:
    if one.y_shape != other.y_shape:
        return False
    for a, b in zip(one.axes, other.axes, strict=True):
        row = np.random.default_rng(0).random(a.size)
        if not np.allclose(a.taps().read(row, 0), b.taps().read(row, 0), rtol=0, atol=1e-12):
            return False
    return True


def _targets(case: ResizeCase) -> list[Keys]:
    """The ways to ask for the output's size."""
    cleared = dict.fromkeys(["size", "scale", "keep_aspect", "round_size"])
    targets: list[Keys] = [{}]
    if case.scale or case.keeps_aspect:
        targets.append(cleared | {"size": case.y_shape[2:]})
    if case.round_size or case.keeps_aspect:
        targets.append(cleared | {"scale": [float(axis.scale) for axis in case.axes]})
    return targets


def resize_recipes(case: ResizeCase) -> Iterator[Recipe]:
    methods = ["box", "area", "nearest"] if case.method == "box" else [case.method]
    placements = dict.fromkeys([*get_args(SweptRule), case.coordinates])
    rules = get_args(NearestRule) if case.method == "nearest" else [case.nearest]
    smoothing = [case.antialias, not case.antialias]
    for method, target, antialias, coordinates, nearest in product(
        methods, _targets(case), smoothing, placements, rules
    ):
        keys = {"coordinates": coordinates, "nearest": nearest, "antialias": antialias}
        other = sibling(case, None, None, method=method, **keys, **target)
        if isinstance(other, ResizeCase) and _read_alike(case, other):
            yield from natively("resizes with flags that read the same cells at this size", other)
    yield from by_lists(case, [axis.taps() for axis in case.axes])
