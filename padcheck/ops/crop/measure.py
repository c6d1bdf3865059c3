"""Measures where each box's samples lie."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

import numpy as np

from padcheck.core.coordinates import Coordinates
from padcheck.core.probing import Prober, along_axis, measured
from padcheck.core.reading import Off, Reading
from padcheck.ops.crop.case import CropAndResizeCase
from padcheck.ops.resize.measure import MOST_PHRASES, fit_samples, sample_places


def measure_crop(case: CropAndResizeCase, prober: Prober) -> Iterator[Reading]:
    if prober.shape != case.y_shape:
        return
    # A sample off the image says nothing of its place.
    seen = [np.where(prober.run(0.375) == 0.375, each, np.nan) for each in sample_places(prober)]
    coordinates: list[list[Coordinates]] = [[] for _ in case.boxes]
    changes: dict[str, Off] = {}
    for box, (axis, name) in product(range(len(case.boxes)), enumerate(case.axis_names)):
        where = f"{name} of box {box}" if len(case.boxes) > 1 else name
        places, size = along_axis(seen[axis][box], axis), case.x_shape[2 + axis]
        samples, wrong = fit_samples(places, size, case.line(box, axis), case.method, where)
        coordinates[box].append(samples)
        changes |= wrong
    if changes:
        yield from measured(
            case.layer_at(coordinates), list(changes)[:MOST_PHRASES], changes.values()
        )
