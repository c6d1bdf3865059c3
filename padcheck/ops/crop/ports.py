"""Other ways to write a crop, simplest first."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from padcheck.core.layout import input_keys
from padcheck.core.probing import sibling
from padcheck.core.program import Recipe, natively
from padcheck.core.sampling import Taps
from padcheck.ops.basic.ports import by_lists, listed_cells
from padcheck.ops.crop.case import CropAndResizeCase
from padcheck.ops.crop.reference import on_image
from padcheck.ops.pad.ports import padded
from padcheck.ops.resize.case import ResizeCase

INSIDE = {0.0: 0.0000003, 1.0: 0.9999997}
"""Five float32 steps from each edge: more than a sample's coordinate can round outwards."""


def crop_recipes(case: CropAndResizeCase) -> Iterator[Recipe]:
    # A single sample is in the middle of its box, where a resize would take the first cell.
    ends_meet = all(m > 1 or n == 1 for n, m in zip(case.x_shape[2:], case.size, strict=True))
    each_image = case.box_indices == tuple(range(case.x_shape[0]))
    if ends_meet and each_image and set(case.boxes) == {(0, 0, 1, 1)} and not case.grad:
        keys = {"size": case.size, "method": case.method, "coordinates": "align_corners"}
        does = "resizes with aligned corners, since the box is the whole image"
        yield from natively(
            does, ResizeCase.model_validate(keys | input_keys(case.x_shape, case.layout))
        )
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
        yield from by_lists(case, taps)
    elif steps := listed_cells(case, taps):
        filled = padded(steps[-1], tuple(outside), case.extrapolation)
        yield Recipe.of("reads listed cells, and pads what is off the image", *steps, filled)
