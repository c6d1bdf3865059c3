"""The cases that a sweep gives resize."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import get_args

from padcheck.core.case import Keys
from padcheck.core.ranges import Ranges
from padcheck.core.space import (
    Part,
    each_axis,
    mixed_output_sizes,
    mixed_parts,
    to_each_size,
)
from padcheck.ops.resize.reference import NearestRule, SweptRule

EVERY_RULE_UP_TO = 5

COMMON_RESIZES: list[Keys] = [
    {"method": "nearest"},
    {"method": "nearest", "coordinates": "asymmetric", "nearest": "floor"},
    {"method": "linear"},
    {"method": "linear", "coordinates": "align_corners"},
    {"method": "linear", "antialias": True, "exclude_outside": True},
    {"method": "cubic"},
    {"method": "area"},
]


def _every_resize() -> Iterator[Keys]:
    yield {"method": "area"}
    for coordinates, flag in product(get_args(SweptRule), (False, True)):
        if not flag:
            for nearest in get_args(NearestRule):
                yield {"method": "nearest", "coordinates": coordinates, "nearest": nearest}
        for exclude in (False, True):
            rules = {"coordinates": coordinates, "antialias": flag, "exclude_outside": exclude}
            if flag or not exclude:
                yield {"method": "linear", **rules}
            yield from ({"method": "cubic", **rules, "cubic_a": a} for a in (-0.75, -0.5))


def resize_parts(ranges: Ranges) -> Iterator[Part]:
    # Most frameworks resize only images, so the long run of sizes is on an image's W if it can be.
    last_axis = each_axis([2 if 2 in ranges.rank else ranges.rank[0]])[:1]
    for size in ranges.sample_size:
        part = to_each_size("resize", COMMON_RESIZES, ranges.sample_size, last_axis, size)
        yield part._replace(same_shapes=len(COMMON_RESIZES))
    small = [size for size in ranges.sample_size if size <= EVERY_RULE_UP_TO]
    every = list(_every_resize())
    for size in small:
        yield to_each_size("resize", every, small, each_axis(ranges.rank), size)
    scales = [(2, 2, 2), (1, 0.5, 0.5), (1, 1.5, 1.5), (1.5, 0.6, 0.7), (1, 3, 0.8), (0.7, 1, 2.3)]
    outputs = mixed_output_sizes() + [{"scale": scale} for scale in scales]
    yield from mixed_parts(
        "resize", ranges.rank, ranges, rule=COMMON_RESIZES + every[1::7], output=outputs
    )
