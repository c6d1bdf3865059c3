"""The resizes that frameworks offer, among which one may come near a resize that they lack."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import get_args

from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.resize.reference import Method

_COORDINATES = ("half_pixel", "align_corners", "asymmetric")


def other_resizes(case: ResizeCase, size: tuple[int, ...]) -> Iterator[ResizeCase]:
    """The case's own rules come first, and then its own method."""
    sized = dict.fromkeys(["scale", "keep_aspect", "round_size"]) | {"size": size}
    yield case.changed(**sized)
    methods = dict.fromkeys([case.method, *get_args(Method)])
    for method, coordinates, antialias in product(methods, _COORDINATES, (False, True)):
        keys = {"method": method, "coordinates": coordinates, "antialias": antialias}
        floors = method == "nearest" and coordinates == "asymmetric"
        yield case.changed(**sized, **keys, nearest="floor" if floors else None)
