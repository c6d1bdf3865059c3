"""Causes in how padding in numbers and dilation are applied."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from padcheck.core.cause import Causes, Variant, cause
from padcheck.core.windows import Axis
from padcheck.ops.window.case import Windowed
from padcheck.ops.window.reference import WindowLayer
from padcheck.ops.window.variations import Change, vary_axes, with_size_redone


@cause("padding-dropped")
def padding_dropped(case: Windowed, layer: WindowLayer) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        before, after = case.pairs[case.axis_names.index(name)]
        new = with_size_redone(case, axis, before=0, after=axis.after - after)
        sentence = f"the padding of [{before}, {after}] on {name} isn't applied"
        return (new, sentence) if before or after else None

    if not case.is_same:
        yield from vary_axes(case, layer, vary)


@cause("pads-swapped")
def pads_swapped(case: Windowed, layer: WindowLayer) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        before, after = case.pairs[case.axis_names.index(name)]
        new = with_size_redone(case, axis, before=after, after=axis.after - after + before)
        sentence = (
            f"the padding on {name} is applied as [{after}, {before}], not [{before}, {after}]"
        )
        return (new, sentence) if before != after else None

    if not case.is_same:
        yield from vary_axes(case, layer, vary)


@cause("pads-read-in-pairs")
def pads_read_in_pairs(case: Windowed, layer: WindowLayer) -> Iterator[Variant]:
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
        yield Variant(layer.with_axes(axes), sentence)


@cause("pads-made-even")
def pads_made_even(case: Windowed, layer: WindowLayer) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        before, after = case.pairs[case.axis_names.index(name)]
        new = with_size_redone(case, axis, after=axis.after - after + before)
        sentence = (
            f"the padding on {name} is applied as [{before}, {before}], not [{before}, {after}]"
        )
        return (new, sentence) if before != after else None

    if not case.is_same:
        yield from vary_axes(case, layer, vary)


@cause("dilation-ignored")
def dilation_ignored(case: Windowed, layer: WindowLayer) -> Iterator[Variant]:
    def vary(resized: bool, axis: Axis, name: str) -> Change:
        if axis.span == axis.filter:
            return None
        new = axis._replace(dilation=1)
        if resized and case.is_same:
            new = case.with_same_redone(new, name)
        elif resized:
            new = with_size_redone(case, new)
        return new, f"a window on {name} reads neighbouring cells, not cells {axis.dilation} apart"

    if case.is_dilated:
        for resized in (True, False):
            yield from vary_axes(case, layer, partial(vary, resized))


PLACEMENT_CAUSES: Causes = (
    padding_dropped,
    pads_swapped,
    pads_read_in_pairs,
    pads_made_even,
    dilation_ignored,
)
