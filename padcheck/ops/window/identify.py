"""Finds the windows that a black box slides, from the cells that some of them read."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import gcd, log1p
from typing import NamedTuple

from padcheck.core.black_box import BlackBox, sampled
from padcheck.core.case import Keys
from padcheck.core.windows import Axis, PadWord, window_axis

Seen = Mapping[int, set[int]]
"""For some of an axis's windows, the cells that each reads."""

SHORT_AXIS = 24
"""On one this short, no window may be clear of the padding, so small windows are all tried."""
HIDDEN_TAPS = 2
"""At each end of a filter: those that only ever meet padding, or whose weights are 0."""
FOR_EACH_AXIS = 12


class Placement(NamedTuple):
    filter: int
    stride: int
    dilation: int
    before: int


def windows_seen(box: BlackBox, axis: int) -> Seen:
    return {output: box.cells_read(axis, output) for output in sampled(box.size_out[axis])}


def placements(seen: Seen, size: int, windows: int) -> set[Placement]:
    """Those worth testing. Padding that copies misleads at the ends, so the middle counts alone."""
    middle = {windows // 2: seen[windows // 2]}
    widest = max(map(len, seen.values()))
    if windows == 1:
        strides = {1, 2, 3, 4, size, widest, max(seen[0], default=0) + 1}
    else:
        usual = size // (windows - 1)
        strides = {1, 2, 3, 4, *range(max(size // (windows + 1) - widest, 1), usual + 4)}
    found = set()
    for stride, some in product(strides, (seen, middle)):
        offsets = {cell - window * stride for window, cells in some.items() for cell in cells}
        if not offsets:
            continue
        first, last = min(offsets), max(offsets)
        for dilation in {1, gcd(*[offset - first for offset in offsets]) or 1}:
            # A wrong stride makes the windows seem to be one long filter, mostly of zeros.
            if (last - first) // dilation > 4 * widest + SHORT_AXIS:
                continue
            for early, late in product(range(HIDDEN_TAPS + 1), repeat=2):
                taps = (last - first) // dilation + 1 + early + late
                found.add(Placement(taps, stride, dilation, early * dilation - first))
    if size <= SHORT_AXIS:
        for taps, stride, dilation in product(range(1, 8), range(1, 5), range(1, 4)):
            befores = range((taps - 1) * dilation + 2)
            found |= {Placement(taps, stride, dilation, before) for before in befores}
    return {each for each in found if each.before >= 0 and (each.filter > 1 or each.dilation == 1)}


def with_ends(placement: Placement, size: int, windows: int, ceil: bool = False) -> Iterator[Axis]:
    """With each padding at the end that gives that many windows."""
    taps, stride, dilation, before = placement
    exact = (windows - 1) * stride + (taps - 1) * dilation + 1 - size - before
    for after in sorted({0, before, *range(max(exact - min(stride, 4), 0), max(exact, 0) + 2)}):
        axis = window_axis(size, taps, stride, dilation, (before, after), ceil)
        if axis.windows == windows:
            yield axis


def axis_oddness(axis: Axis) -> float:
    uneven = axis.before != axis.after
    wide = max(axis.before, axis.after) > axis.span // 2
    lengths = 2 * axis.filter + (axis.before + axis.after) / 2 + axis.stride / 8
    return 0.05 * (axis.dilation > 1) + 0.5 * uneven + wide + log1p(lengths / 20)


def plainest_first(choices: Sequence[Sequence[Axis]]) -> list[tuple[float, tuple[Axis, ...]]]:
    """Ways to take one choice for each axis, with their oddness. Axes tend to be alike."""

    def oddness(axes: tuple[Axis, ...]) -> float:
        unlike = sum(len(set(values)) > 1 for values in zip(*[a[1:6] for a in axes], strict=True))
        return sum(map(axis_oddness, axes)) / len(axes) + 0.3 * unlike

    best = [sorted(axes, key=lambda a: (axis_oddness(a), a))[:FOR_EACH_AXIS] for axes in choices]
    return sorted((oddness(axes), axes) for axes in product(*best))


def window_keys(axes: Sequence[Axis]) -> Keys:
    keys: Keys = {"filter": [a.filter for a in axes], "stride": [a.stride for a in axes]}
    if any(axis.dilation > 1 for axis in axes):
        keys["dilation"] = [axis.dilation for axis in axes]
    if any(axis.before or axis.after for axis in axes):
        keys["pad"] = [[axis.before, axis.after] for axis in axes]
    return keys


def spellings(axes: Sequence[Axis]) -> Iterator[tuple[float, Keys]]:
    """With the padding in numbers, and as a word if one gives it. Uneven numbers are the odder."""
    keys = window_keys(axes)
    yield 0, keys
    words: tuple[PadWord, ...] = ("same", "same_lower")
    for word in words:
        if "pad" in keys and all(window_axis(*axis[:4], word) == axis for axis in axes):
            yield (-0.3 if any(a.before != a.after for a in axes) else 0.3), keys | {"pad": word}
            return
