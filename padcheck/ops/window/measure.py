"""Measures which cells each window reads, and fits a start, stride, dilation and filter to that.

The inputs hold their own positions, so a maximum gives a window's first or last cell, and a sum
gives its centre.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from padcheck.core.layer import Array
from padcheck.core.probing import Prober, Unmeasurable, along_axis, measured
from padcheck.core.reading import Off, Reading
from padcheck.core.windows import Axis
from padcheck.ops.window.case import Windowed

MOST_PROPOSALS = 48
MEASURED_WINDOWS = 48
"""Outputs at each end of an axis that a fit looks at."""
LONGEST_FILTER = 256
NARROW_SLACK = 1 / 32
"""As a share of an axis. In 8 bits a centre is the ratio of two sums of at least 63 steps."""


Locate = Callable[[int], list[Array]]
"""For a spatial axis: each window's centre on it, or its first and its last cell."""


def centres(prober: Prober, weights: Array, power: float = 1) -> Locate:
    """For an op that sums the `power`th powers of its cells. `weights` are its sums of ones."""

    def locate(axis: int) -> list[Array]:
        return [prober.run(prober.positions(axis) ** (1 / power))[0] ** power / weights - 1]

    return locate


def fitted_windows(case: Windowed, locate: Locate) -> Iterator[tuple[tuple[Axis, ...], list[str]]]:
    """Geometries that fit, nearest first, each with a phrase for each axis that is wrong."""
    fits = [
        _fit_axis(case, index, np.stack([along_axis(each, index) for each in locate(index)]))
        for index in range(case.rank)
    ]
    nearest = sorted(product(*fits), key=lambda axes: _distance(axes, case.axes))
    for axes in nearest[:MOST_PROPOSALS]:
        compared = zip(case.axis_names, axes, case.axes, strict=True)
        yield axes, [phrase for each in compared if (phrase := axis_changes(case, *each))]


def measure_windows(case: Windowed, locate: Locate) -> Iterator[Reading]:
    for axes, changes in fitted_windows(case, locate):
        yield from measured(replace(case.layer(), axes=axes), changes, numbers_off(case, axes))


def _distance(axes: tuple[Axis, ...], right: tuple[Axis, ...]) -> int:
    """How many numbers differ. A shift alone is the likeliest fault, so it counts least."""
    return sum(
        (a.before != b.before) + 2 * sum(a[field] != b[field] for field in (1, 2, 3))
        for a, b in zip(axes, right, strict=True)
    )


def _fit_axis(case: Windowed, index: int, seen: Array) -> list[Axis]:
    """The geometries that give the measured centres, or first and last cells, nearest first."""
    right = case.axes[index]
    if right.filter > LONGEST_FILTER:
        raise Unmeasurable
    outputs = seen.shape[1]
    sized = right._replace(size=outputs) if case.is_transposed else right._replace(windows=outputs)
    looked_at = np.unique(
        np.r_[:MEASURED_WINDOWS, outputs - MEASURED_WINDOWS : outputs].clip(0, outputs - 1)
    )
    seen = seen[:, looked_at]
    reach = min(right.span + right.stride + abs(right.before), 30) + 2
    befores = np.unique(np.r_[right.before - reach : right.before + reach + 1, 0])
    # Weights fix the length of a filter.
    filters = [right.filter] if case.w_shape else _near(right.filter, 1)
    slack = 0.02 + 1e-5 * seen
    if case.dtype != "float32" and len(seen) == 1:
        slack = slack + NARROW_SLACK * case.x_shape[2 + index]
    found = []
    for filter, stride, dilation in product(
        filters, _near(right.stride, 2), _near(right.dilation, 2)
    ):
        offsets = np.arange(filter) * dilation - befores[:, None, None]
        if case.is_transposed:
            cells, remainders = np.divmod(looked_at[:, None] - offsets, stride)
            real = (remainders == 0) & (cells >= 0) & (cells < sized.windows)
        else:
            cells = case.cells_at(looked_at[:, None] * stride + offsets, sized.size)
            real = (cells >= 0) & (cells < sized.size)
        count = real.sum(-1)
        if len(seen) == 1:
            predicted = [(cells * real).sum(-1) / count]
        else:
            predicted = [np.where(real, cells, sized.size).min(-1), (cells * real).max(-1)]
        close = np.all(abs(np.stack(predicted, 1) - seen) < slack, axis=1)
        for before in befores[(close | (count == 0)).all(1) & count.any(1)].tolist():
            after = right.after + right.before - before
            found.append(Axis(sized.size, filter, stride, dilation, before, after, sized.windows))
    found.sort(key=lambda axis: (_distance((axis,), (right,)), abs(axis.before - right.before)))
    return found[:8]


def _near(value: int, reach: int) -> list[int]:
    return sorted({1, 2 * value, *range(max(value - reach, 1), value + reach + 1)})


def _wrong_numbers(case: Windowed, got: Axis, right: Axis) -> dict[str, tuple[int, int]]:
    lengths = [axis.size if case.is_transposed else axis.windows for axis in (got, right)]
    numbers = {
        "start": (-got.before, -right.before),
        "stride": (got.stride, right.stride),
        "dilation": (got.dilation, right.dilation),
        "filter": (got.filter, right.filter),
        "length": (lengths[0], max(lengths[1], 0)),
    }
    return {key: (new, old) for key, (new, old) in numbers.items() if new != old}


def axis_changes(case: Windowed, name: str, got: Axis, right: Axis) -> str:
    wrong = _wrong_numbers(case, got, right).items()
    changes = [f"{key} {new} (right: {old})" for key, (new, old) in wrong]
    return f"{name} has {', '.join(changes)}" if changes else ""


def numbers_off(case: Windowed, axes: tuple[Axis, ...]) -> list[Off]:
    return [
        Off(key, new - old)
        for got, right in zip(axes, case.axes, strict=True)
        for key, (new, old) in _wrong_numbers(case, got, right).items()
    ]
