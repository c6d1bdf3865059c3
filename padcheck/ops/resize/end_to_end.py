"""Judges many short rows at once, since NumPy takes hardly longer for a hundred than for one.

Rows whose taps are weighed alike are laid end to end, and read as one axis. That only ever shows a
result to be right. Any other result is left to `judge`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeVar

import numpy as np

from padcheck.core.case import Case
from padcheck.core.coordinates import Coordinates, Spacing
from padcheck.core.layer import Array, Tensors
from padcheck.core.outcome import Outcome
from padcheck.core.sampling import Taps, clamped, least_drift
from padcheck.core.spread import spread_of
from padcheck.core.verdict import is_plain_rounding
from padcheck.ops.resize.reference import FILTER_METHODS, ResizeAxis, area_weights, nearest_cells

C = TypeVar("C", bound=Case)
Sampling = tuple[ResizeAxis, Spacing]
"""An axis, and where its samples lie. For area, that is where its windows start."""

LONGEST_ROW = 256
"""Longer ones would take much memory together, and NumPy's cost for a call matters less there."""


class _Row(NamedTuple):
    number: int
    axis: ResizeAxis
    spacing: Spacing
    x: Array
    got: Array


def plainly_right_rows(
    runs: Sequence[tuple[C, Tensors, Outcome]], sampling: Callable[[C, int], Sampling | None]
) -> set[int]:
    """The runs, by number, that vary one axis and whose errors are below every tolerance.

    `sampling` gives that axis of a case, or None if the case is more than a plain resize of it.
    """
    alike: defaultdict[Hashable, list[_Row]] = defaultdict(list)
    for number, (case, data, outcome) in enumerate(runs):
        x, got = data.x, outcome.values
        if got is None or outcome.grid or case.grad or got.shape != case.y_shape:
            continue
        if (index := _only_axis(x, got)) is None or (along := sampling(case, index)) is None:
            continue
        axis, spacing = along
        if axis.method not in FILTER_METHODS and spacing.fits_float64(got.size + 1):
            rules = axis.method, axis.nearest, axis.cubic_a, axis.exclude_outside
            alike[rules, axis.width, x.ndim].append(_Row(number, axis, spacing, x, got))
    with np.errstate(all="ignore"):
        return {number for rows in alike.values() for number in _plainly_right(rows)}


def _only_axis(x: Array, y: Array) -> int | None:
    """The spatial axis that has all the cells of both, if they are few."""
    if x.size <= LONGEST_ROW and 0 < y.size <= LONGEST_ROW:
        for index in range(x.ndim - 1, 1, -1):
            if x.shape[index] == x.size and y.shape[index] == y.size:
                return index - 2
    return None


def _plainly_right(rows: list[_Row]) -> Iterator[int]:
    numbers, axes, spacings, inputs, results = zip(*rows, strict=True)
    outputs = np.array([got.size for got in results])
    expected = joined_taps(axes, spacings, outputs).read(np.concatenate(inputs, None), 0)
    starts = outputs.cumsum() - outputs
    errors = np.maximum.reduceat(abs(np.concatenate(results, None) - expected), starts).tolist()
    sizes = np.maximum.reduceat(abs(expected), starts).tolist()
    # The other axes keep their one cell, but their taps count in the tolerance.
    others, one_cell = inputs[0].ndim - 3, axes[0]._replace(size=1, scale=Fraction(1))
    drift = least_drift([axes[0].width, *[one_cell.width] * others])
    for number, x, worst, size in zip(numbers, inputs, errors, sizes, strict=True):
        spread = spread_of(x)
        if is_plain_rounding(spread, drift * (x.size + others) * spread.least, worst, size):
            yield number


def joined_taps(axes: Sequence[ResizeAxis], spacings: Sequence[Spacing], outputs: Array) -> Taps:
    """Of axes that differ only in size, scale and coordinates, and have equally many taps."""
    like, at = axes[0], Coordinates.end_to_end(spacings, outputs)
    sizes = np.array([axis.size for axis in axes])
    size = sizes.repeat(outputs)[:, None]
    if like.method == "nearest":
        cells = clamped(nearest_cells(at, like.nearest)[:, None], size)
        weights = np.ones(cells.shape)
    elif like.method == "area":
        ends = Coordinates.end_to_end(spacings, outputs, skipped=1)
        cells, weights = area_weights(at, ends, like.width, size)
    else:
        squeeze = np.array([axis.squeeze for axis in axes]).repeat(outputs)[:, None]
        offsets = np.arange(like.width) + (1 - like.width // 2)
        cells, weights = like.kernel_at(at, offsets, size, squeeze)
    firsts = (sizes.cumsum() - sizes).repeat(outputs)[:, None]
    return Taps.normalised(int(sizes.sum()), cells + firsts, weights)
