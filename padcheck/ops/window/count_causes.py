"""Causes in how the number of windows is rounded."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from padcheck.core.cause import Variant, cause, cells, early_or_late, vary_axes
from padcheck.core.windows import Axis, ceil_div, window_axis
from padcheck.ops.pool.case import Pooling
from padcheck.ops.window.case import Windowed
from padcheck.ops.window.variations import FORWARD, POOLS, Change, room


@cause("ceil-ignored", *POOLS)
def ceil_ignored(case: Pooling, layer: Any) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        windows = room(axis) // axis.stride + 1
        counted = "only whole windows count" if windows < axis.windows else "ceil has no effect"
        sentence = f"{counted}, so {name} has length {max(windows, 0)}, not {axis.windows}"
        return axis._replace(windows=windows), sentence

    if case.rounds_up and layer.axes == case.axes:
        yield from vary_axes(case, layer, vary)


@cause("ceil-keeps-outside-window", *POOLS)
def ceil_keeps_outside_window(case: Pooling, layer: Any) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        windows = ceil_div(room(axis), axis.stride) + 1
        start = (windows - 1) * axis.stride - axis.before
        return axis._replace(windows=windows), (
            f"ceil keeps a last window that starts at {name}={start}, past the input's "
            f"{cells(axis.size)}, so {name} has {windows} windows, not {axis.windows}"
        )

    if case.rounds_up:
        yield from vary_axes(case, layer, vary)


@cause("ceil-repads", *POOLS)
def ceil_repads(case: Pooling, layer: Any) -> Iterator[Variant]:
    def vary(share: Callable[[int], int], axis: Axis, name: str) -> Change:
        overhang = (axis.windows - 1) * axis.stride - room(axis)
        if overhang <= 0 or not (extra := share(overhang)):
            return None
        new = axis._replace(
            before=axis.before + extra, after=axis.after + max(extra, overhang - extra)
        )
        return new, (
            f"ceil raises the padding before {name} from {axis.before} to {new.before} so that "
            f"whole windows fit, and every window starts {early_or_late(-extra)}"
        )

    for share in (lambda n: n - n // 2, lambda n: n // 2) if case.rounds_up else ():
        yield from vary_axes(case, layer, partial(vary, share))


def truncated_windows(case: Windowed, axis: Axis) -> int:
    """How many windows a kernel counts if its division rounds toward zero."""
    return axis.windows if axis.windows > 0 else int(_dividend(case, axis) / axis.stride) + 1


def _truncation_leaves_a_window(case: Windowed, axis: Axis) -> bool:
    return axis.windows <= 0 and -axis.stride < _dividend(case, axis) < 0


def _dividend(case: Windowed, axis: Axis) -> int:
    """What a kernel divides by the stride. To round up, it first adds stride - 1."""
    return room(axis) + (axis.stride - 1) * (isinstance(case, Pooling) and case.rounds_up)


@cause("size-truncated", *FORWARD)
def size_truncated(case: Windowed, layer: Any) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        if not _truncation_leaves_a_window(case, axis):
            return None
        return axis._replace(windows=1), (
            f"the window overruns {name} by {cells(-room(axis))}, and {_dividend(case, axis)} / "
            f"{axis.stride} is rounded toward zero, not down, which leaves one window for none"
        )

    return vary_axes(case, layer, vary)


@cause("size-at-least-one", "conv", "max_pool", "avg_pool", "lp_pool")
def size_at_least_one(case: Windowed, layer: Any) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        if axis.windows > 0:
            return None
        return axis._replace(windows=1), (
            f"the window overruns {name} by {cells(-room(axis))}, and that shortfall counts as "
            "0, which leaves one window for none"
        )

    # With a smaller overrun this would only restate size-truncated.
    if any(a.windows <= 0 and not _truncation_leaves_a_window(case, a) for a in layer.axes):
        yield from vary_axes(case, layer, vary)


@cause("ceil-forced", *POOLS)
def ceil_forced(case: Pooling, layer: Any) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        new = window_axis(*axis[:4], (axis.before, axis.after), True)
        effect = "the size is rounded up" if new.windows > axis.windows else "ceil's rule applies"
        return new, (
            f"{effect} though ceil isn't set, so {name} has length {new.windows}, "
            f"not {max(axis.windows, 0)}"
        )

    if not case.ceil and not case.is_same:
        yield from vary_axes(case, layer, vary)


@cause("size-from-first-axis", *FORWARD)
def size_from_first_axis(case: Windowed, layer: Any) -> Iterator[Variant]:
    first, rounds_up = layer.axes[0], isinstance(case, Pooling) and case.rounds_up

    def vary(axis: Axis, name: str) -> Change:
        if (axis.span, axis.stride) == (first.span, first.stride):
            return None
        spare = room(axis) + axis.span - first.span
        windows = (ceil_div(spare, first.stride) if rounds_up else spare // first.stride) + 1
        return axis._replace(windows=windows), (
            f"{name} is sized with {case.axis_names[0]}'s span of {first.span} and stride of "
            f"{first.stride}, so it has {max(windows, 0)} windows, not {max(axis.windows, 0)}"
        )

    if not case.is_same:
        yield from vary_axes(case, layer, vary)
