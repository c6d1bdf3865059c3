"""Causes in how padding in numbers, dilation and the filter are applied."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from padcheck.core.cause import Variant, cause, vary_axes
from padcheck.core.windows import Axis, window_axis
from padcheck.ops.conv.case import Convolution
from padcheck.ops.pool.case import Pooling
from padcheck.ops.window.case import Windowed
from padcheck.ops.window.variations import POOLS, WINDOWED, Change, with_size_redone


@cause("padding-dropped", *WINDOWED)
def padding_dropped(case: Windowed, layer: Any) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        before, after = case.pairs[case.axis_names.index(name)]
        new = with_size_redone(case, axis, before=0, after=axis.after - after)
        sentence = f"the padding of [{before}, {after}] on {name} isn't applied"
        return (new, sentence) if before or after else None

    if not case.is_same:
        yield from vary_axes(case, layer, vary)


@cause("pads-swapped", *WINDOWED)
def pads_swapped(case: Windowed, layer: Any) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        before, after = case.pairs[case.axis_names.index(name)]
        new = with_size_redone(case, axis, before=after, after=axis.after - after + before)
        sentence = (
            f"the padding on {name} is applied as [{after}, {before}], not [{before}, {after}]"
        )
        return (new, sentence) if before != after else None

    if not case.is_same:
        yield from vary_axes(case, layer, vary)


@cause("pads-read-in-pairs", *WINDOWED)
def pads_read_in_pairs(case: Windowed, layer: Any) -> Iterator[Variant]:
    if case.is_same or layer.axes != case.axes:
        return
    listed = [pair[end] for end in (0, 1) for pair in case.pairs]
    pairs = tuple(zip(listed[::2], listed[1::2], strict=True))
    if pairs != case.pairs:
        axes = tuple(
            with_size_redone(case, axis, before=before, after=axis.after - right[1] + after)
            for axis, right, (before, after) in zip(case.axes, case.pairs, pairs, strict=True)
        )
        sentence = (
            f"the padding's starts and then ends, {listed}, are read as one [before, after] for "
            f"each axis: {[list(pair) for pair in pairs]}"
        )
        yield Variant(replace(layer, axes=axes), sentence)


@cause("pads-made-even", *WINDOWED)
def pads_made_even(case: Windowed, layer: Any) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        before, after = case.pairs[case.axis_names.index(name)]
        new = with_size_redone(case, axis, after=axis.after - after + before)
        sentence = (
            f"the padding on {name} is applied as [{before}, {before}], not [{before}, {after}]"
        )
        return (new, sentence) if before != after else None

    if not case.is_same:
        yield from vary_axes(case, layer, vary)


@cause("dilation-ignored", *WINDOWED)
def dilation_ignored(case: Windowed, layer: Any) -> Iterator[Variant]:
    def vary(resized: bool, axis: Axis, name: str) -> Change:
        if axis.span == axis.filter:
            return None
        new = axis._replace(dilation=1)
        if resized and case.is_same:
            new = window_axis(*new[:4], case.axis_pad(0))
        elif resized:
            new = with_size_redone(case, new)
        return new, f"a window on {name} reads neighbouring cells, not cells {axis.dilation} apart"

    for resized in (True, False) if case.is_dilated else ():
        yield from vary_axes(case, layer, partial(vary, resized))


@cause("padding-window-dropped", *POOLS)
def padding_window_dropped(case: Pooling, layer: Any) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        if axis.windows < 2 or (start := axis.cells(axis.windows - 1).start) < axis.size:
            return None
        return axis._replace(windows=axis.windows - 1), (
            f"the last window starts in the padding, at {name}={start}, and is dropped though "
            "ceil isn't set"
        )

    if not case.ceil and not case.is_same:
        yield from vary_axes(case, layer, vary)


@cause("last-window-dropped", *POOLS)
def last_window_dropped(case: Pooling, layer: Any) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        start = axis.cells(axis.windows - 1).start
        if not axis.size + axis.after - axis.before <= start < axis.size:
            return None
        return axis._replace(windows=axis.windows - 1), (
            f"the last window starts at {name}={start} but is dropped as past the end, as if the "
            f"padding before {name} were the {axis.after} after it, and not {axis.before}"
        )

    if not case.is_same:
        yield from vary_axes(case, layer, vary)


@cause("filter-flipped", "conv", "conv_transpose")
def filter_flipped(case: Convolution, layer: Any) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        # Reading a window backwards is the same as reversing its weights.
        new = axis._replace(before=axis.before - axis.span + 1, dilation=-axis.dilation)
        sentence = f"the filter's {axis.filter} weights on {name} are applied in reverse order"
        return (new, sentence) if axis.filter > 1 else None

    return vary_axes(case, layer, vary)
