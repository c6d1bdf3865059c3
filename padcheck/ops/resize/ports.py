"""Resizes, crops, pads and adaptive pools as plain steps, simplest first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import get_args

import numpy as np

from padcheck.core.case import Case
from padcheck.core.probing import sibling
from padcheck.core.sampling import Taps
from padcheck.ops.adaptive.case import AdaptivePooling
from padcheck.ops.crop.case import CropAndResizeCase
from padcheck.ops.crop.reference import on_image
from padcheck.ops.pad.case import PadCase
from padcheck.ops.registry import build_case
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.resize.reference import CoordinateRule, NearestRule
from padcheck.port.steps import (
    MOST_NUMBERS,
    Along,
    Gather,
    Math,
    Operation,
    Pad,
    Recipe,
    Steps,
    Value,
    combined,
    ending_in_y,
    natively,
)

INSIDE = {0.0: 0.0000003, 1.0: 0.9999997}
"""Five float32 steps from each edge: more than a sample's coordinate can round outwards."""


def _same_op_input(case: Case, op: str, **keys: object) -> Case:
    return build_case({"op": op, "shape": case.shape, "layout": case.layout, **keys})


def _listed(case: Case, taps: Sequence[Taps], operation: Operation = "add") -> Steps | None:
    """Reads each axis at listed cells. None if the lists would be too long."""
    steps, source, numbers = Steps(), "x", 0
    for axis, (size, cells, weights) in enumerate(taps):
        if _changes_nothing(Taps(size, cells, weights)):
            continue
        name, terms = case.axis_names[axis].lower(), Steps()
        for tap in np.flatnonzero(weights.any(0)):
            read: Value = Gather(source, axis, tuple(cells[:, tap].tolist()))
            numbers += len(cells)
            if (weights[:, tap] != 1).any():
                read = Math("multiply", (read, Along(axis, tuple(weights[:, tap].tolist()))))
                numbers += len(cells)
            terms[f"{name}_tap{len(terms)}"] = read
            if numbers > MOST_NUMBERS:
                return None
        source = f"along_{name}"
        if len(terms) == 1:
            steps[source] = read
        else:
            steps |= {**terms, source: combined(operation, list(terms))}
    return steps or {"copy": Math("multiply", ("x", 1.0))}


def _changes_nothing(taps: Taps) -> bool:
    own = taps.cells == np.arange(len(taps.cells))[:, None]
    return len(taps.cells) == taps.size and not taps.weights[~own].any()


def _by_lists(case: Case, taps: Sequence[Taps], operation: Operation = "add") -> Iterator[Recipe]:
    if steps := _listed(case, taps, operation):
        weighs = any((each.weights != 1).any() for each in taps)
        yield Recipe(f"{'weighs' if weighs else 'reads'} listed cells", ending_in_y(steps))


def _read_alike(one: ResizeCase, other: ResizeCase) -> bool:
    if one.y_shape != other.y_shape:
        return False
    for a, b in zip(one.axes, other.axes, strict=True):
        row = np.random.default_rng(0).random(a.size)
        if not np.allclose(a.taps().read(row, 0), b.taps().read(row, 0), rtol=0, atol=1e-12):
            return False
    return True


def resize_recipes(case: ResizeCase) -> Iterator[Recipe]:
    targets = [{}] if case.scale is None else [{}, {"scale": None, "size": case.y_shape[2:]}]
    rules = get_args(NearestRule) if case.method == "nearest" else [case.nearest]
    smoothing = [case.antialias, not case.antialias]
    for target, antialias, coordinates, nearest in product(
        targets, smoothing, get_args(CoordinateRule), rules
    ):
        keys = {"coordinates": coordinates, "nearest": nearest, "antialias": antialias}
        other = sibling(case, None, None, **keys, **target)
        if isinstance(other, ResizeCase) and _read_alike(case, other):
            yield from natively("resizes with flags that read the same cells at this size", other)
    yield from _by_lists(case, [axis.taps() for axis in case.axes])


def crop_recipes(case: CropAndResizeCase) -> Iterator[Recipe]:
    # A single sample is in the middle of its box, where a resize would take the first cell.
    ends_meet = all(m > 1 or n == 1 for n, m in zip(case.x_shape[2:], case.size, strict=True))
    each_image = case.box_indices == tuple(range(case.x_shape[0]))
    if ends_meet and each_image and set(case.boxes) == {(0, 0, 1, 1)} and not case.grad:
        keys = {"size": case.size, "method": case.method, "coordinates": "align_corners"}
        does = "resizes with aligned corners, since the box is the whole image"
        yield from natively(does, _same_op_input(case, "resize", **keys))
    boxes = [[y1, x1, INSIDE.get(y2, y2), INSIDE.get(x2, x2)] for y1, x1, y2, x2 in case.boxes]
    does = "ends each box 3e-7 inside the image, so that rounding can't put a sample outside"
    yield from natively(does, sibling(case, boxes=boxes))
    if len(case.boxes) == case.x_shape[0] == 1:
        yield from _crop_by_lists(case)


def _crop_by_lists(case: CropAndResizeCase) -> Iterator[Recipe]:
    taps, outside = [], []
    for each, at in zip(case.layer().boxes[0].sampler.taps, case.coordinates(0), strict=True):
        inside = np.flatnonzero(on_image(at, each.size))
        if not inside.size:
            return
        taps.append(Taps(each.size, each.cells[inside], each.weights[inside]))
        outside.append((int(inside[0]), len(each.cells) - 1 - int(inside[-1])))
    if not any(map(any, outside)):
        yield from _by_lists(case, taps)
    elif steps := _listed(case, taps):
        filled = Pad(list(steps)[-1], tuple(outside), case.extrapolation)
        yield Recipe("reads listed cells, and pads what is off the image", {**steps, "y": filled})


def pad_recipes(case: PadCase) -> Iterator[Recipe]:
    if case.mode != "constant":
        sizes = zip(case.x_shape[2:], case.pad, strict=True)
        taps = [Taps.copying(n, np.pad(np.arange(n), pair, case.mode)) for n, pair in sizes]
        yield from _by_lists(case, taps)


def adaptive_recipes(case: AdaptivePooling) -> Iterator[Recipe]:
    op = case.op.removeprefix("adaptive_")
    if not any(axis.size % axis.windows for axis in case.axes) and not case.grad:
        window = [axis.size // axis.windows for axis in case.axes]
        does = "pools fixed windows, since they divide this size evenly"
        yield from natively(does, _same_op_input(case, op, filter=window, stride=window))
    taps = []
    for axis in case.axes:
        starts, stops = (bound[:, None] for bound in axis.bounds())
        cells = starts + np.arange((stops - starts).max())
        # A short window repeats its last cell: that changes no maximum, and has no weight.
        weights = (cells < stops) / (stops - starts) if op == "avg_pool" else np.ones(cells.shape)
        taps.append(Taps(axis.size, np.minimum(cells, stops - 1), weights))
    yield from _by_lists(case, taps, "add" if op == "avg_pool" else "maximum")
