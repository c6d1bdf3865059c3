"""Pools by index tables, which gather all of an axis's filter positions in one NumPy call.

They take memory for each position, so large tensors are left to the loops in `reference.py`.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from padcheck.core.layer import Array
from padcheck.core.windows import AdaptiveAxis, Axis

AnyAxis = Axis | AdaptiveAxis
MOST_ENTRIES = 2**11
"""In one table, since many are kept."""
MOST_GATHERED = 2**22
MOST_ADDED = 2**18
"""Sums are in float64, and past this they are quicker on slices, which fixed windows have."""
SHORT_FILTER = 4
"""On a single axis, a loop over so few positions is quicker than making a table."""


class Table(NamedTuple):
    """Each column lists the sources of one target: a window's cells, or a cell's windows."""

    sources: Array
    gaps: tuple[Array, ...] | None
    """The entries that stand for no source."""

    @classmethod
    def of(cls, sources: Array, is_gap: Array) -> Table:
        sources.flags.writeable = False
        return cls(sources, is_gap.nonzero() if np.count_nonzero(is_gap) else None)

    def gather(self, x: Array, axis: int, in_gaps: float) -> Array:
        """`x` with this table's two axes in place of that one."""
        gathered = x.take(self.sources, axis, mode="clip")
        if self.gaps:
            gathered[(slice(None),) * axis + self.gaps] = in_gaps
        return gathered


@lru_cache(maxsize=1024)
def _cells_of_windows(axis: AnyAxis) -> Table:
    if isinstance(axis, AdaptiveAxis):
        starts, stops = axis.bounds()
        cells = starts + np.arange(axis.most_cells())[:, None]
        return Table.of(cells, cells >= stops)
    starts = np.arange(-axis.before, axis.windows * axis.stride - axis.before, axis.stride)
    cells = starts + np.arange(0, axis.filter * axis.dilation, axis.dilation)[:, None]
    return Table.of(cells, (cells < 0) | (cells >= axis.size))


@lru_cache(maxsize=1024)
def _windows_of_cells(axis: AnyAxis) -> Table:
    if isinstance(axis, AdaptiveAxis):
        # A window and a cell are stretches of one line, and which holds the other is all the same.
        return _cells_of_windows(axis._replace(size=axis.windows, windows=axis.size))
    windows = np.full((axis.filter, axis.size), -1)
    for position, own, cells in axis.taps():
        windows[position, cells] = np.arange(own.start, own.stop)
    # With a stride, a cell meets only some of the positions, so whole rows can go.
    windows.sort(0)
    windows = windows[(windows >= 0).any(1)]
    return Table.of(windows, windows < 0)


def _is_idle(axis: AnyAxis, x: Array, number: int) -> bool:
    """Whether each window holds just the cell that has its number."""
    if not axis.size == axis.windows == x.shape[number]:
        return False
    return isinstance(axis, AdaptiveAxis) or (axis.filter, axis.stride, axis.before) == (1, 1, 0)


def suit_tables(axes: Sequence[AnyAxis], tensor: Array, adds_values: bool = False) -> bool:
    """`tensor` is an input or an output."""
    if len(axes) == 1 and isinstance(axes[0], Axis) and axes[0].filter <= SHORT_FILTER:
        return False
    cells, deepest = tensor.shape[0] * tensor.shape[1], 1
    for axis in axes:
        if axis.size < 1 or axis.windows < 1:
            return False
        longer = max(axis.size, axis.windows)
        # Adaptive windows overlap by a cell at most, so their tables have about this many entries.
        depth = axis.filter if isinstance(axis, Axis) else 3
        if depth * longer > MOST_ENTRIES:
            return False
        cells, deepest = cells * longer, max(deepest, depth)
    is_dear = adds_values and isinstance(axes[0], Axis)
    return bool(cells * deepest <= min(MOST_GATHERED, MOST_ADDED if is_dear else inf))


def _planes_last(x: Array, dtype: DTypeLike) -> Array:
    """Then whatever is gathered is a run of cells, on the last axis too."""
    return x.transpose(*range(2, x.ndim), 0, 1).astype(dtype, order="C")


def _planes_first(x: Array, dtype: DTypeLike = float) -> Array:
    return x.transpose(-2, -1, *range(x.ndim - 2)).astype(dtype, order="C")


def _stages(axes: Sequence[AnyAxis], x: Array, combine: np.ufunc, start: float) -> list[Array]:
    """The input, and what it has become after each axis. The planes are last."""
    # A maximum is a copy, and needs no more precision than its cells have.
    dtype = np.promote_types(x.dtype, np.float32) if combine is np.maximum else float
    stages = [x := _planes_last(x, dtype)]
    for number, axis in enumerate(axes):
        if not _is_idle(axis, x, number):
            cells = _cells_of_windows(axis).gather(x, number, start)
            x = combine.reduce(cells, number, initial=start)
        stages.append(x)
    return stages


def fold_by_tables(axes: Sequence[AnyAxis], x: Array, combine: np.ufunc, start: float) -> Array:
    stages = _stages(axes, x, combine, start)
    is_untouched = stages[-1] is stages[0]
    return _planes_first(combine(stages[-1], start) if is_untouched else stages[-1])


def spread_by_tables(axes: Sequence[AnyAxis], y: Array) -> Array:
    y = _planes_last(y, float)
    for number, axis in reversed(list(enumerate(axes))):
        y = np.add.reduce(_windows_of_cells(axis).gather(y, number, 0), number, initial=0)
    return _planes_first(y)


def _beside_table(x: Array, axis: int) -> Array:
    return x[(slice(None),) * axis + (None,)]


def route_by_tables(axes: Sequence[AnyAxis], x: Array, y: Array) -> Array:
    """A cell holds a window's maximum if it holds the maximum at each stage on the way to it."""
    stages = _stages(axes, x, np.maximum, -np.inf)
    is_mask = y.dtype == bool
    y = _planes_last(y, bool if is_mask else float)
    for number, axis in reversed(list(enumerate(axes))):
        table = _windows_of_cells(axis)
        maxima = table.gather(stages[number + 1], number, np.nan)
        holds = maxima == _beside_table(stages[number], number)
        sent = y.take(table.sources, number, mode="clip")
        if is_mask:
            y = np.logical_or.reduce(holds & sent, number)
        else:
            y = np.add.reduce(np.where(holds, sent, 0), number, initial=0)
    return _planes_first(y, y.dtype)


def winners_by_tables(axes: Sequence[AnyAxis], x: Array) -> Array:
    x, counts = _planes_last(x, np.promote_types(x.dtype, np.float32)), None
    for number, axis in enumerate(axes):
        table = _cells_of_windows(axis)
        cells = table.gather(x, number, -np.inf)
        x = np.maximum.reduce(cells, number)
        holds = cells == _beside_table(x, number)
        if table.gaps:
            holds[(slice(None),) * number + table.gaps] = False
        each = holds if counts is None else holds * counts.take(table.sources, number, mode="clip")
        counts = np.add.reduce(each, number, np.int32)
    assert counts is not None
    return _planes_first(counts)
