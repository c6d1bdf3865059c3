"""Other ways to write a resize, simplest first."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import get_args

import numpy as np

from padcheck.core.case import Keys
from padcheck.core.layout import channels_first_shape
from padcheck.core.lazy import lazy
from padcheck.core.probing import sibling
from padcheck.core.program import Recipe, natively
from padcheck.core.windows import ceil_div
from padcheck.ops.basic.case import NativeStep
from padcheck.ops.basic.formulas import Worked
from padcheck.ops.basic.ports import by_formulas, by_lists
from padcheck.ops.resize.case import LARGEST_DENOMINATOR, ResizeCase
from padcheck.ops.resize.formulas import output_count, resize_reading
from padcheck.ops.resize.reference import NearestRule, ResizeAxis, SweptRule

_SMALL_SIZES = (2, 3, 4, 5, 6, 7, 12, 23)
_FINEST_SCALE = 8
"""The largest denominator of a scale that a size is taken to come from."""


class ResizeToShape(NativeStep, ResizeCase):
    """For an API that is told the output's size, or its whole shape."""

    @lazy
    def x_shape(self) -> tuple[int, ...]:
        batch, *others = channels_first_shape(self.shape, self.layout)
        return (Worked.of(batch, "N"), *others)

    @lazy
    def axes(self) -> tuple[ResizeAxis, ...]:
        plain = ResizeCase.unvalidated(self.field_values(), set())
        counts = [output_count(plain, index) for index in range(self.rank)]
        return tuple(
            _with_length(axis, count) if isinstance(count, str) else axis
            for axis, count in zip(plain.axes, counts, strict=True)
        )


def _with_length(axis: ResizeAxis, count: str) -> ResizeAxis:
    # Aligned corners place the samples by the two sizes, whatever scale gave the output's.
    by_sizes = axis.coordinates == "align_corners" and not axis.antialias
    scale = Fraction(axis.outputs, axis.size) if by_sizes else axis.scale
    return axis._replace(length=Worked.of(axis.outputs, count), scale=scale)


@lru_cache(maxsize=4096)
def _axes_read_alike(a: ResizeAxis, b: ResizeAxis) -> bool:
    if a.outputs != b.outputs or not a.outputs:
        return a.outputs == b.outputs
    row = np.random.default_rng(0).random(a.size)
    return np.allclose(a.taps().read(row, 0), b.taps().read(row, 0), rtol=0, atol=1e-12)


def _read_alike(one: ResizeCase, other: ResizeCase) -> bool:
    return all(map(_axes_read_alike, one.axes, other.axes))


def _read_alike_elsewhere(one: ResizeCase, other: ResizeCase) -> bool:
    """On short axes, and on some that are longer than the output, and so shrink."""
    sizes = [[n + index for index in range(one.rank)] for n in _SMALL_SIZES]
    sizes += [[times * n + more for n in one.size] for times, more in ((2, 0), (3, 1)) if one.size]
    if one.scale:  # The samples repeat after this many cells.
        sizes.append([2 * min(a.scale.denominator, LARGEST_DENOMINATOR) + 1 for a in one.axes])
    pairs = ((sibling(one, size), sibling(other, size)) for size in sizes)
    return all(
        _read_alike(a, b)
        for a, b in pairs
        if isinstance(a, ResizeCase) and isinstance(b, ResizeCase)
    )


def _targets(case: ResizeCase) -> list[Keys]:
    """The ways to ask for the output's size."""
    cleared = dict.fromkeys(["size", "scale", "keep_aspect", "round_size"])
    targets: list[Keys] = [{}]
    if case.scale or case.keeps_aspect:
        targets.append(cleared | {"size": case.y_shape[2:]})
    if case.round_size or case.keeps_aspect:
        targets.append(cleared | {"scale": [float(axis.scale) for axis in case.axes]})
    return targets


def _with_other_flags(case: ResizeCase) -> Iterator[ResizeCase]:
    """Those that read the same cells at this size, with the fewest changes first."""
    methods = ["box", "area", "nearest"] if case.box else [case.method]
    placements = dict.fromkeys([case.coordinates, *get_args(SweptRule)])
    rules = [case.nearest, *get_args(NearestRule)] if case.method == "nearest" else [case.nearest]
    smoothing = [case.antialias, not case.antialias]
    for method, target, antialias, coordinates, nearest in product(
        methods, _targets(case), smoothing, placements, dict.fromkeys(rules)
    ):
        keys = {"coordinates": coordinates, "nearest": nearest, "antialias": antialias}
        other = sibling(case, None, None, method=method, **keys, **target)
        if isinstance(other, ResizeCase) and _read_alike(case, other):
            yield other


def _by_formulas(case: ResizeCase) -> Iterator[Recipe]:
    blurs = case.gaussian or case.mitchell
    readings = {}
    for index, (name, axis) in enumerate(zip(case.axis_names, case.axes, strict=True)):
        if axis.size == axis.outputs == 1 or (case.scale and axis.scale == 1 and not blurs):
            continue
        if (reading := resize_reading(case, index)) is None:
            return
        readings[name] = reading
    what = "cells" if case.method == "nearest" else "cells and weights"
    yield Recipe.of(
        f"works out each output's {what} from the input's shape", *by_formulas(case, readings)
    )


def _with_a_scale(case: ResizeCase) -> ResizeCase | None:
    """A size is often worked out from a scale, and then only that is right at other sizes."""
    if case.size is None or case.keeps_aspect:
        return None
    scales = [_simplest_scale(axis.size, axis.outputs) for axis in case.axes]
    other = sibling(case, size=None, scale=scales) if all(scales) else None
    return other if isinstance(other, ResizeCase) and _read_alike(case, other) else None


def _simplest_scale(cells: int, outputs: int) -> float | None:
    for per in range(1, _FINEST_SCALE + 1):
        times = ceil_div(outputs * per, cells)
        if cells * times // per == outputs:
            return times / per
    return None


def resize_recipes(case: ResizeCase) -> Iterator[Recipe]:
    yield from natively("works out the output's shape from the input's", ResizeToShape.like(case))
    only_here = []
    for other in _with_other_flags(case):
        if _read_alike_elsewhere(case, other):
            does = "resizes with other flags that read the same cells"
            yield from natively(does, other)
            yield from natively(does, ResizeToShape.like(other))
        else:
            only_here.append(other)
    yield from _by_formulas(case)
    for other in only_here:
        yield from natively("resizes with flags that read the same cells at this size", other)
    if scaled := _with_a_scale(case):
        yield from natively("gives a scale in place of the size", scaled)
        yield from resize_recipes(scaled)
    else:
        yield from by_lists(case, [axis.taps() for axis in case.axes])
