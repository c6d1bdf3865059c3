"""Other ways to write a crop, simplest first."""

from __future__ import annotations

from collections.abc import Iterator
from math import lcm

import numpy as np

from padcheck.core.layout import input_keys
from padcheck.core.probing import sibling
from padcheck.core.program import Recipe, natively
from padcheck.core.sampling import Taps
from padcheck.ops.basic.ports import Reading, by_formulas, listed_cells
from padcheck.ops.crop.case import CropAndResizeCase
from padcheck.ops.crop.reference import box_spacing, on_image
from padcheck.ops.pad.ports import padded
from padcheck.ops.resize.case import ResizeCase, exact_scale
from padcheck.ops.resize.formulas import Kernel, kernel_reading, nearest_reading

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
        yield from _one_box(case)


def _one_box(case: CropAndResizeCase) -> Iterator[Recipe]:
    """The samples on the image are read, and those off it are padding."""
    taps, readings, outside = [], {}, []
    for index, at in enumerate(case.coordinates(0)):
        size, cells, weights = case.layer().boxes[0].sampler.taps[index]
        inside = np.flatnonzero(on_image(at, size))
        if not inside.size:
            return
        taps.append(Taps(size, cells[inside], weights[inside]))
        readings[case.axis_names[index]] = _reading(case, index, int(inside[0]), len(inside))
        outside.append((int(inside[0]), len(cells) - 1 - int(inside[-1])))
    ways = {
        "works out the box's samples from the input's shape": by_formulas(case, readings),
        "reads listed cells": listed_cells(case, taps),
    }
    for does, steps in ways.items():
        if steps and any(map(any, outside)):
            filled = padded(steps[-1], tuple(outside), case.extrapolation)
            yield Recipe.of(f"{does}, and pads what is off the image", *steps, filled)
        elif steps:
            yield Recipe.of(does, *steps)


def _reading(case: CropAndResizeCase, index: int, first: int, count: int) -> Reading:
    axis, (low, high) = case.axis_names[index], map(exact_scale, case.boxes[0][index::2])
    start, step = box_spacing(low, high, 2, case.size[index]).start_and_step()
    start += first * step
    unit = lcm(start.denominator, step.denominator)
    rows = f"{'arange' if case.method == 'nearest' else 'column'}({count})"
    if case.method == "nearest":
        share = f"({rows} * {int(step * unit)} + {int(start * unit)})"
        return nearest_reading(axis, f"{share} * ({axis} - 1)", unit, "round_up")
    share = f"({rows} * {float(step)} + {float(start)})"
    return kernel_reading(axis, f"{share} * ({axis} - 1)", Kernel("linear"))
