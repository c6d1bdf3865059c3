"""Causes at a sample that lies on a cell, which floating point puts a hair to one side of it.

A kernel that rounds that place twice, once after adding to it, can get two answers that disagree.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil

import numpy as np

from padcheck.core.cause import Variant, cause, swapped
from padcheck.core.coordinates import Coordinates
from padcheck.core.layer import Array
from padcheck.core.sampling import Resample
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.resize.kernels import RADII
from padcheck.ops.resize.reference import Resize, ResizeAxis


def _is_half_pixel(case: ResizeCase, axis: ResizeAxis) -> bool:
    return case.coordinates.endswith("half_pixel") and axis.outputs > 1 and not axis.placement


def _divided_places(case: ResizeCase, axis: ResizeAxis) -> Array:
    """In float64, divided by the scale, which is a float32 if the case gives it."""
    scale = float(np.float32(axis.scale) if case.scale else axis.scale)
    return np.asarray((np.arange(axis.outputs) + 0.5) / scale - 0.5)


@cause("whole-sample-shifted")
def whole_sample_shifted(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if case.method == "area" or case.grad or layer.axes != case.axes:
        return
    changes, sentences = {}, []
    for index, axis in enumerate(layer.axes):
        if not _is_half_pixel(case, axis):
            continue
        places = _divided_places(case, axis)
        margin = ceil(RADII.get(axis.method, 1) / (axis.squeeze if axis.method in RADII else 1))
        slips = (places % 1 > 0) & (places % 1 < 0.5) & ((places + margin) % 1 == 0)
        changes[index] = Coordinates.of(places)._replace(whole=np.floor(places).astype(int) - slips)
        sentences += [
            f"sample {case.axis_names[index]}={sample} lies on cell {cell}, floating point puts "
            f"it a hair later, and it then reads around cell {cell - 1}"
            for sample in np.flatnonzero(slips)[:1]
            for cell in [int(places[sample])]
        ]
    if sentences:
        taps = {index: layer.axes[index].taps_at(at) for index, at in changes.items()}
        yield Variant(Resample(swapped(layer.taps, taps)), sentences[0])


def _multiplied_places(case: ResizeCase, axis: ResizeAxis) -> Array:
    """In float32, as a multiple of the step, from a start that centres the samples."""
    step = 1 / float(axis.scale)
    start = (axis.size - 1 - (axis.outputs - 1) * step) / 2
    if case.coordinates == "align_corners":
        start, step = 0, (axis.size - 1) / max(axis.outputs - 1, 1)
    samples = np.arange(axis.outputs, dtype=np.float32)
    return np.asarray(samples * np.float32(step) + np.float32(start))


@cause("whole-sample-lost")
def whole_sample_lost(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    """floor(place) and floor(place + 1) are then two apart, and the cell between has no weight."""
    if case.method != "cubic" or case.antialias or case.coordinates == "asymmetric":
        return
    changes, sentences = {}, []
    for index, axis in enumerate(layer.axes):
        places = _multiplied_places(case, axis)
        lost = np.flatnonzero(np.floor(places + np.float32(1)) - np.floor(places) == 2)
        if lost.size:
            weights = layer.taps[index].weights.copy()
            weights[lost] = 0
            changes[index] = layer.taps[index]._replace(weights=weights)
            sentences.append(
                f"sample {case.axis_names[index]}={lost[0]} lies on cell "
                f"{round(float(places[lost[0]]))}, floating point puts it a hair earlier, and it "
                "then skips that cell and gives 0"
            )
    if sentences:
        yield Variant(Resample(swapped(layer.taps, changes)), sentences[0])
