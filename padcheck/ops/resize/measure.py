"""Measures where a resize's samples lie.

Each input cell holds its own position, so an interpolated cell holds its sample's.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from padcheck.core.coordinates import Coordinates
from padcheck.core.layer import Array
from padcheck.core.probing import Prober, Unmeasurable, along_axis, measured
from padcheck.core.reading import Off, Reading
from padcheck.core.sampling import Resample
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.resize.kernels import RADII
from padcheck.ops.resize.reference import FILTER_METHODS, ResizeAxis

Line = tuple[Fraction, Fraction]

MOST_PHRASES = 4


def _fit_line(places: Array, size: int, right: Line, method: str) -> Line:
    """The start and step of the samples, from those that no edge has clamped."""
    margin = {"nearest": -1, "linear": 1e-3}.get(method, 1)
    known = np.flatnonzero((places > margin) & (places < size - 1 - margin))
    expected = float(right[0]) + float(right[1]) * known
    offset = places[known] - expected
    # Either side of a tie is a nearest cell, so a tipped tie says nothing against the line.
    if (abs(offset) <= (0.5 + 1e-6 if method == "nearest" else 0.01)).all():
        return right
    if np.ptp(offset) < (1 if method == "nearest" else 0.01):
        return right[0] + Fraction((offset.min() + offset.max()) / 2).limit_denominator(
            1000
        ), right[1]
    step, start = np.polyfit(known, places[known], 1)
    return Fraction(start).limit_denominator(1000), Fraction(step).limit_denominator(1000)


def _apart(new: Fraction, right: Fraction, digits: int) -> str:
    """Both numbers to so many decimals, or to as many more as it takes to tell them apart."""
    while round(new, digits) == round(right, digits):
        digits += 1
    return f"{float(round(new, digits)):g} (right: {float(round(right, digits)):g})"


def sample_places(prober: Prober) -> list[Array]:
    """For each spatial axis, where on it each cell of the output was read."""
    if prober.resolution and getattr(prober.case, "method", None) != "nearest":
        raise Unmeasurable  # A blend that the type has rounded would give false decimals.
    return [prober.run(prober.positions(axis)) - 1 for axis in range(prober.case.rank)]


def fit_samples(
    places: Array, size: int, right: Line, method: str, where: str
) -> tuple[Coordinates, dict[str, Off]]:
    """The samples on one axis, and each of their numbers that is wrong, by a phrase for it."""
    line = _fit_line(places, size, right, method)
    # A copied cell places its sample only to within half a cell.
    roughly = "about " if method == "nearest" else ""
    digits = {"start": 1, "step": 2} if roughly else {"start": 3, "step": 3}
    changes = {
        f"{where} has {key} {roughly}{_apart(new, old, digits[key])}": Off(key, float(new - old))
        for key, new, old in zip(("start", "step"), line, right, strict=True)
        if new != old
    }
    return Coordinates.exact(*line, len(places)), changes


def _without_kernels_bias(places: Array, axis: ResizeAxis) -> Array:
    """A filter blends positions to a little off its sample's, and by an edge to far off it."""
    at, reach = axis.samples(), RADII[axis.method] / axis.squeeze
    bias = axis.taps().read(np.arange(float(axis.size)), 0) - (at.whole + at.part)
    is_clear = (places > reach) & (places < axis.size - 1 - reach)
    is_clear &= (at.whole > reach) & (at.whole < axis.size - 2 - reach)
    return np.where(is_clear, places - bias, np.nan)


def measure_resize(case: ResizeCase, prober: Prober) -> Iterator[Reading]:
    if case.method == "area" or not case.has_output or prober.shape != case.y_shape:
        return
    taps = []
    changes: dict[str, Off] = {}
    for index, (axis, seen) in enumerate(zip(case.axes, sample_places(prober), strict=True)):
        places, name = along_axis(seen[0], index), case.axis_names[index]
        if case.method in FILTER_METHODS:
            places = _without_kernels_bias(places, axis)
        samples, wrong = fit_samples(places, axis.size, axis.line(), case.method, name)
        taps.append(axis.taps_at(samples))
        changes |= wrong
    yield from measured(Resample(tuple(taps)), list(changes)[:MOST_PHRASES], changes.values())
