"""Window geometry in integers: the only place where `same` and `ceil` become numbers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from math import gcd
from typing import Any, Literal, NamedTuple

import numpy as np

from padcheck.core.layer import Array, Footprint

PadWord = Literal["valid", "same", "same_lower"]

SAME_WORDS = ("same", "same_lower")

AxisPad = PadWord | tuple[int, int]

Pairs = tuple[tuple[int, int], ...]

Index = tuple[Any, ...]
Tap = tuple[int, Any, Any]
"""A filter position, the windows in which it meets a real cell, and those cells."""


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


class Axis(NamedTuple):
    """`windows` windows over `size` cells. Window i starts at cell i * stride - before."""

    size: int
    filter: int
    stride: int
    dilation: int
    before: int
    after: int
    windows: int

    @property
    def span(self) -> int:
        return (self.filter - 1) * abs(self.dilation) + 1

    @property
    def room(self) -> int:
        """How far the first window can slide. Negative if it doesn't fit."""
        return self.size + self.before + self.after - self.span

    @property
    def covered_size(self) -> int:
        """The size for which the last window would end exactly where the padding does."""
        return (self.windows - 1) * self.stride + self.span - self.before - self.after

    def cells(self, window: int) -> range:
        """The positions that a window reads. Those outside range(size) are padding."""
        start = window * self.stride - self.before
        return range(start, start + self.filter * self.dilation, self.dilation)

    def taps(self) -> tuple[Tap, ...]:
        return _taps(self)

    def most_cells(self) -> int:
        """No window reads more cells of the input."""
        return len(self.taps())

    def has_empty_window(self) -> bool:
        return _has_empty_window(self)

    def coverage(self, low: int, high: int) -> Array:
        """For each window, how many of its positions lie in range(low, high)."""
        return _coverage(self, low, high)

    def real_cells(self) -> Array:
        """For each window, how many cells of the input it reads."""
        return self.coverage(0, self.size)

    def declared_cells(self) -> Array:
        """For each window, how many cells of the input and of its declared padding it reads."""
        return self.coverage(-self.before, self.size + self.after)

    def shifted(self) -> list[Axis]:
        """The same windows, one cell late and one cell early."""
        return [self._replace(before=self.before + n, after=self.after - n) for n in (-1, 1)]

    def footprint(self) -> Footprint:
        return Footprint(self.size, self.before, self.after, max(self.windows, 0), self.cells)


@lru_cache(maxsize=8192)
def _coverage(axis: Axis, low: int, high: int) -> Array:
    counts = np.zeros(axis.windows)
    for _, windows, _ in axis._replace(size=high - low, before=axis.before + low).taps():
        counts[windows] += 1
    counts.flags.writeable = False
    return counts


@lru_cache(maxsize=8192)
def _has_empty_window(axis: Axis) -> bool:
    return not axis.real_cells().all()


@lru_cache(maxsize=8192)
def _taps(axis: Axis) -> tuple[Tap, ...]:
    taps = []
    for position in range(axis.filter):
        offset = position * axis.dilation - axis.before
        first = max(0, ceil_div(-offset, axis.stride))
        stop = min(axis.windows, ceil_div(axis.size - offset, axis.stride))
        if first < stop:
            last_cell = (stop - 1) * axis.stride + offset
            cells = slice(first * axis.stride + offset, last_cell + 1, axis.stride)
            taps.append((position, slice(first, stop), cells))
    return tuple(taps)


def same_total(size: int, span: int, stride: int) -> int:
    """The padding that ceil(size / stride) windows need. Negative if they need less than none."""
    return (ceil_div(size, stride) - 1) * stride + span - size


def same_ends(total: int, word: AxisPad) -> tuple[int, int]:
    """A total as [before, after]. One below 0 counts as 0."""
    total = max(total, 0)
    before = total // 2 if word == "same" else total - total // 2
    return before, total - before


@lru_cache(maxsize=16384)
def window_axis(
    size: int, filter: int, stride: int, dilation: int, pad: AxisPad, ceil: bool = False
) -> Axis:
    """The geometry of one axis of a convolution or a pool."""
    span = (filter - 1) * dilation + 1
    if pad in SAME_WORDS:
        before, after = same_ends(same_total(size, span, stride), pad)
        return Axis(size, filter, stride, dilation, before, after, ceil_div(size, stride))
    before, after = (0, 0) if isinstance(pad, str) else pad
    room = size + before + after - span
    windows = (ceil_div(room, stride) if ceil else room // stride) + 1
    if ceil and (windows - 1) * stride >= size + before:
        windows -= 1
    return Axis(size, filter, stride, dilation, before, after, windows)


@lru_cache(maxsize=16384)
def transposed_axis(
    size: int,
    filter: int,
    stride: int,
    dilation: int,
    pad: AxisPad,
    output_padding: int,
    output_size: int | None = None,
) -> Axis:
    """The forward convolution of which a transposed one over `size` cells is the adjoint."""
    full = (size - 1) * stride + (filter - 1) * dilation + 1
    if pad in SAME_WORDS:
        cells = output_size or size * stride
        before, after = same_ends(full + output_padding - cells, pad)
    else:
        before, after = (0, 0) if isinstance(pad, str) else pad
        cells = output_size or full - before - after + output_padding
        output_padding = cells - (full - before - after)
    return Axis(cells, filter, stride, dilation, before, after - output_padding, size)


class AdaptiveAxis(NamedTuple):
    """Window i covers floor(i * size / windows) up to ceil((i + 1) * size / windows)."""

    size: int
    windows: int
    later_axes: int
    """How many spatial axes follow, so that index arrays broadcast against theirs."""

    def bounds(self) -> tuple[Array, Array]:
        edges = np.arange(self.windows + 1) * self.size
        return edges[:-1] // self.windows, -(-edges[1:] // self.windows)

    def taps(self) -> tuple[Tap, ...]:
        return _adaptive_taps(self)

    def most_cells(self) -> int:
        """A window starts up to 1 - gcd / windows of a cell late, and is size / windows long."""
        return ceil_div(self.size + self.windows - gcd(self.size, self.windows), self.windows)

    def has_empty_window(self) -> bool:
        return False

    def coverage(self, low: int, high: int) -> Array:
        starts, stops = self.bounds()
        return np.asarray(np.minimum(stops, high) - np.maximum(starts, low), float)

    def shifted(self) -> list[AdaptiveAxis]:
        return []

    def footprint(self) -> Footprint:
        starts, stops = self.bounds()
        return Footprint(self.size, 0, 0, self.windows, lambda i: range(starts[i], stops[i]))


@lru_cache(maxsize=8)
def _adaptive_taps(axis: AdaptiveAxis) -> tuple[Tap, ...]:
    starts, stops = axis.bounds()
    column = (-1,) + (1,) * axis.later_axes
    taps = []
    for position in range(axis.most_cells()):
        windows = np.flatnonzero(starts + position < stops).reshape(column)
        taps.append((position, windows, starts[windows] + position))
    return tuple(taps)


def reads(axes: Sequence[Axis | AdaptiveAxis]) -> Iterator[tuple[Index, Index, Index]]:
    """For each filter position: its index, the output cells that use it, and the cells they read.

    Padding is never built: a position that falls outside the input is left out.
    """
    by_axis = [axis.taps() for axis in axes]
    if not all(by_axis):
        return iter(())
    positions, windows, cells = zip(*[zip(*taps, strict=True) for taps in by_axis], strict=True)
    return zip(product(*positions), product([...], *windows), product([...], *cells), strict=True)
