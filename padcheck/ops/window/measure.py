"""Where no named cause fits: measures which cells each output read, and fits geometry to that.

The inputs hold their own positions, so a maximum gives a window's first or last cell, and a sum
gives its centre. Every fit is only a proposal, which the caller checks against the real output.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from math import prod
from typing import Any

import numpy as np

from padcheck.core.case import Case
from padcheck.core.layer import Array, Tensors, outer
from padcheck.core.sampling import Coordinates, Resample
from padcheck.core.windows import Axis
from padcheck.engine.diagnosis.probes import Ask
from padcheck.engine.diagnosis.readings import Reading
from padcheck.ops.crop.case import CropAndResizeCase
from padcheck.ops.pool.case import AvgPoolCase, LpPoolCase
from padcheck.ops.pool.causes import DividedBy
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.window.case import Windowed

GEOMETRY = "geometry"
MOST_PROPOSALS = 48
MEASURED_WINDOWS = 48
"""Outputs at each end of an axis that a fit looks at."""
LONGEST_FILTER = 256
LARGEST_DIVISOR = 2**24
"""A divisor counts cells. A larger or negative one would only fit memory that was never written."""


class Unmeasurable(Exception):
    pass


class Prober:
    def __init__(self, case: Case, data: Tensors, shape: tuple[int, ...], ask: Ask) -> None:
        self.case, self.data, self.shape, self.ask = case, data, shape, ask

    def run(self, plane: Array | float) -> Array:
        """The first channel of the output, when every input plane is `plane`."""
        x = np.broadcast_to(np.float32(plane), self.data.x.shape)
        w = None if self.data.w is None else np.ones_like(self.data.w)
        outcome = self.ask(self.case, self.data._replace(x=x, w=w))
        if outcome.shape != self.shape or outcome.values is None:
            raise Unmeasurable
        bias = 0 if self.data.bias is None else self.data.bias[0]
        return np.asarray(outcome.values[:, 0].astype(float) - bias)

    def positions(self, axis: int) -> Array:
        """A plane whose cells hold their position on one axis, counted from 1."""
        size = self.data.x.shape[2 + axis]
        return np.arange(1.0, size + 1).reshape(-1, *[1] * (self.case.rank - axis - 1))


def measured_readings(
    case: Case, data: Tensors, shape: tuple[int, ...], ask: Ask
) -> Iterator[Reading]:
    if case.grad or len(shape) != case.rank + 2 or not prod(shape):
        return
    prober = Prober(case, data, shape, ask)
    try:
        if isinstance(case, Windowed) and case.op != "pool_unpool":
            yield from _window_readings(case, prober)
        elif isinstance(case, CropAndResizeCase | ResizeCase) and case.has_output:
            yield from _sampling_readings(case, prober)
    except Unmeasurable:
        return


def _along(values: Array, axis: int) -> Array:
    """One value for each output on an axis: the first that is known, over the other axes."""
    rows = np.moveaxis(values, axis, 0).reshape(values.shape[axis], -1)
    return np.asarray(rows[np.arange(len(rows)), np.isfinite(rows).argmax(1)])


def _window_readings(case: Windowed, prober: Prober) -> Iterator[Reading]:
    power = case.p if isinstance(case, LpPoolCase) else 1
    weights = None if case.op == "max_pool" else prober.run(1)[0] ** power
    fits = []
    for index, right in enumerate(case.axes):
        places, size = prober.positions(index), case.x_shape[2 + index]
        if weights is None:
            ends = size - prober.run(size + 1 - places)[0], prober.run(places)[0] - 1
            seen = [np.where((end >= 0) & (end < size), end, np.nan) for end in ends]
        else:
            seen = [prober.run(places ** (1 / power))[0] ** power / weights - 1]
        measured = np.stack([_along(each, index) for each in seen])
        fits.append(_fit_axis(right, measured, case.op == "conv_transpose", case.op))
    base: Any = case.layer()
    for axes in islice(
        sorted(product(*fits), key=lambda axes: _distance(axes, case.axes)), MOST_PROPOSALS
    ):
        layer = replace(base, axes=axes)
        changes = [
            _axis_changes(case, *each)
            for each in zip(case.axis_names, axes, case.axes, strict=True)
        ]
        if isinstance(case, AvgPoolCase) and weights is not None:
            divisors = np.nan_to_num(layer.real_cells() / weights, posinf=0, neginf=0).round()
            reads = layer.real_cells() > 0
            if (reads & ((divisors < 0) | (divisors > LARGEST_DIVISOR))).any():
                continue
            if (wrong := np.argwhere(reads & (divisors != outer(layer.divisors())))).size:
                cell = tuple(wrong[0])
                window = " ".join(f"{n}={i}" for n, i in zip(case.axis_names, cell, strict=True))
                right_divisor = outer(layer.divisors())[cell]
                changes.append(
                    f"window {window} has divisor {divisors[cell]:g} (right: {right_divisor:g})"
                )
                layer = DividedBy(axes, by=(divisors,))
        if any(changes):
            yield Reading((GEOMETRY,), layer, f"measured: {'; '.join(filter(None, changes))}")


def _distance(axes: tuple[Axis, ...], right: tuple[Axis, ...]) -> int:
    """How many numbers differ. A shift alone is the likeliest fault, so it counts least."""
    return sum(
        (a.before != b.before) + 2 * sum(a[field] != b[field] for field in (1, 2, 3))
        for a, b in zip(axes, right, strict=True)
    )


def _fit_axis(right: Axis, measured: Array, transposed: bool, op: str) -> list[Axis]:
    """The geometries that give the measured centres, or first and last cells, nearest first."""
    if right.filter > LONGEST_FILTER:
        raise Unmeasurable
    outputs = measured.shape[1]
    sized = right._replace(size=outputs) if transposed else right._replace(windows=outputs)
    looked_at = np.unique(
        np.r_[:MEASURED_WINDOWS, outputs - MEASURED_WINDOWS : outputs].clip(0, outputs - 1)
    )
    measured = measured[:, looked_at]
    reach = min(right.span + right.stride + abs(right.before), 30) + 2
    befores = np.unique(np.r_[right.before - reach : right.before + reach + 1, 0])
    filters = [right.filter] if op.startswith("conv") else _near(right.filter, 1)
    found = []
    for filter, stride, dilation in product(
        filters, _near(right.stride, 2), _near(right.dilation, 2)
    ):
        offsets = np.arange(filter) * dilation - befores[:, None, None]
        if transposed:
            cells, remainders = np.divmod(looked_at[:, None] - offsets, stride)
            real = (remainders == 0) & (cells >= 0) & (cells < sized.windows)
        else:
            cells = looked_at[:, None] * stride + offsets
            real = (cells >= 0) & (cells < sized.size)
        count = real.sum(-1)
        if len(measured) == 1:
            predicted = [(cells * real).sum(-1) / count]
        else:
            predicted = [np.where(real, cells, sized.size).min(-1), (cells * real).max(-1)]
        close = np.all(abs(np.stack(predicted, 1) - measured) < 0.02 + 1e-5 * measured, axis=1)
        for before in befores[(close | (count == 0)).all(1) & count.any(1)].tolist():
            after = right.after + right.before - before
            found.append(Axis(sized.size, filter, stride, dilation, before, after, sized.windows))
    found.sort(key=lambda axis: (_distance((axis,), (right,)), abs(axis.before - right.before)))
    return found[:8]


def _near(value: int, reach: int) -> list[int]:
    return sorted({1, 2 * value, *range(max(value - reach, 1), value + reach + 1)})


def _axis_changes(case: Windowed, name: str, got: Axis, right: Axis) -> str:
    lengths = [axis.size if case.op == "conv_transpose" else axis.windows for axis in (got, right)]
    numbers = {
        "start": (-got.before, -right.before),
        "stride": (got.stride, right.stride),
        "dilation": (got.dilation, right.dilation),
        "filter": (got.filter, right.filter),
        "length": (lengths[0], max(lengths[1], 0)),
    }
    changes = [f"{key} {new} (right: {old})" for key, (new, old) in numbers.items() if new != old]
    return f"{name} has {', '.join(changes)}" if changes else ""


Line = tuple[Fraction, Fraction]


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


def _sampling_readings(case: CropAndResizeCase | ResizeCase, prober: Prober) -> Iterator[Reading]:
    if case.method == "area" or prober.shape != case.y_shape:
        return
    seen = [prober.run(prober.positions(axis)) - 1 for axis in range(case.rank)]
    if isinstance(case, CropAndResizeCase):
        # A sample off the image says nothing of its place.
        seen = [np.where(prober.run(0.375) == 0.375, places, np.nan) for places in seen]
    boxes = range(len(case.boxes) if isinstance(case, CropAndResizeCase) else 1)
    coordinates: list[list[Coordinates]] = [[] for _ in boxes]
    changes = []
    for box, (axis, name) in product(boxes, enumerate(case.axis_names)):
        right = case.axes[axis].line() if isinstance(case, ResizeCase) else case.line(box, axis)
        places = _along(seen[axis][box], axis)
        line = _fit_line(places, case.x_shape[2 + axis], right, case.method)
        coordinates[box].append(Coordinates.exact(*line, len(places)))
        for key, new, old in zip(("start", "step"), line, right, strict=True):
            if new != old:
                where = f"{name} of box {box}" if len(boxes) > 1 else name
                changes.append(f"{where} has {key} {float(new):g} (right: {float(old):g})")
    if changes:
        sentence = f"measured: {'; '.join(changes[:4])}"
        if isinstance(case, CropAndResizeCase):
            yield Reading((GEOMETRY,), case.layer_at(coordinates), sentence)
        else:
            taps = [axis.taps_at(at) for axis, at in zip(case.axes, coordinates[0], strict=True)]
            yield Reading((GEOMETRY,), Resample(tuple(taps)), sentence)
