"""Causes in how many windows a pool has."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from padcheck.core.cause import Variant, cause, cells, early_or_late
from padcheck.core.text import counted
from padcheck.core.windows import Axis, ceil_div, window_axis
from padcheck.ops.pool.case import Pooling
from padcheck.ops.pool.packing import Packed, size_text, with_whole_windows
from padcheck.ops.pool.reference import AvgPool, MaxPool
from padcheck.ops.window import count_causes
from padcheck.ops.window.reference import WindowLayer
from padcheck.ops.window.variations import Change, vary_axes


@cause("ceil-applied-to-same")
def ceil_applied_to_same(case: Pooling, layer: WindowLayer) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        windows = ceil_div(axis.room, axis.stride) + 1
        return axis._replace(windows=windows), (
            f"ceil rounds up the size that same has already fixed, so {name} has "
            f"{counted(windows, 'window')}, not {axis.windows}"
        )

    if case.is_same and case.ceil:
        yield from vary_axes(case, layer, vary)


@cause("ceil-ignored")
def ceil_ignored(case: Pooling, layer: WindowLayer) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        windows = axis.room // axis.stride + 1
        counted = "only whole windows count" if windows < axis.windows else "ceil has no effect"
        sentence = f"{counted}, so {name} has length {max(windows, 0)}, not {axis.windows}"
        return axis._replace(windows=windows), sentence

    if case.rounds_up and layer.axes == case.axes:
        yield from vary_axes(case, layer, vary)


@cause("ceil-keeps-outside-window")
def ceil_keeps_outside_window(case: Pooling, layer: WindowLayer) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        windows = ceil_div(axis.room, axis.stride) + 1
        start = (windows - 1) * axis.stride - axis.before
        return axis._replace(windows=windows), (
            f"ceil keeps a last window that starts at {name}={start}, past the input's "
            f"{cells(axis.size)}, so {name} has {counted(windows, 'window')}, not {axis.windows}"
        )

    if case.rounds_up:
        yield from vary_axes(case, layer, vary)


@cause("ceil-repads")
def ceil_repads(case: Pooling, layer: WindowLayer) -> Iterator[Variant]:
    def vary(share: Callable[[int], int], axis: Axis, name: str) -> Change:
        overhang = (axis.windows - 1) * axis.stride - axis.room
        if overhang <= 0 or not (extra := share(overhang)):
            return None
        new = axis._replace(
            before=axis.before + extra, after=axis.after + max(extra, overhang - extra)
        )
        return new, (
            f"ceil raises the padding before {name} from {axis.before} to {new.before} so that "
            f"whole windows fit, and every window starts {early_or_late(-extra)}"
        )

    if case.rounds_up:
        for share in (lambda n: n - n // 2, lambda n: n // 2):
            yield from vary_axes(case, layer, partial(vary, share))


@cause("ceil-forced")
def ceil_forced(case: Pooling, layer: WindowLayer) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        new = window_axis(*axis[:4], (axis.before, axis.after), True)
        effect = "the size is rounded up" if new.windows > axis.windows else "ceil's rule applies"
        return new, (
            f"{effect} where only whole windows count, so {name} has length {new.windows}, "
            f"not {max(axis.windows, 0)}"
        )

    if not case.ceil and not case.is_same:
        yield from vary_axes(case, layer, vary)


@cause(count_causes.size_from_first_axis.id)
def size_from_first_axis(case: Pooling, layer: WindowLayer) -> Iterator[Variant]:
    """A library that is handed the wrongly sized output may count the windows for itself."""
    for variant in count_causes.size_from_first_axis.rule(case, layer):
        yield variant
        if case.grad or type(layer) not in (MaxPool, AvgPool):
            continue
        if (whole := with_whole_windows(case, layer)).has_windows:
            packed = f"the whole windows ({size_text(whole)}) are packed into the output's start"
            sentence = f"{variant.sentence}, and {packed}"
            yield variant._replace(layer=Packed(whole, variant.layer.size), sentence=sentence)


@cause("padding-window-dropped")
def padding_window_dropped(case: Pooling, layer: WindowLayer) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        if axis.windows < 2 or (start := axis.cells(axis.windows - 1).start) < axis.size:
            return None
        return axis._replace(windows=axis.windows - 1), (
            f"the last window starts in the padding, at {name}={start}, and is dropped, where the "
            "reference keeps it"
        )

    if not case.ceil and not case.is_same:
        yield from vary_axes(case, layer, vary)


@cause("last-window-dropped")
def last_window_dropped(case: Pooling, layer: WindowLayer) -> Iterator[Variant]:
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
