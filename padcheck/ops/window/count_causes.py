"""Causes in how the number of windows is rounded."""

from __future__ import annotations

from collections.abc import Iterator

from padcheck.core.cause import Variant, cause, cells
from padcheck.core.text import counted
from padcheck.core.windows import Axis, ceil_div
from padcheck.ops.window.case import Windowed
from padcheck.ops.window.reference import WindowLayer
from padcheck.ops.window.variations import Change, vary_axes


def truncated_windows(case: Windowed, axis: Axis) -> int:
    """How many windows a kernel counts if its division rounds toward zero."""
    return axis.windows if axis.windows > 0 else int(_dividend(case, axis) / axis.stride) + 1


def _truncation_leaves_a_window(case: Windowed, axis: Axis) -> bool:
    return axis.windows <= 0 and -axis.stride < _dividend(case, axis) < 0


def _dividend(case: Windowed, axis: Axis) -> int:
    """What a kernel divides by the stride. To round up, it first adds stride - 1."""
    return axis.room + axis.stride - 1 if case.rounds_up else axis.room


@cause("size-truncated")
def size_truncated(case: Windowed, layer: WindowLayer) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        if not _truncation_leaves_a_window(case, axis):
            return None
        return axis._replace(windows=1), (
            f"the window overruns {name} by {cells(-axis.room)}, and {_dividend(case, axis)} / "
            f"{axis.stride} is rounded toward zero, not down, which leaves one window for none"
        )

    return vary_axes(case, layer, vary)


@cause("size-at-least-one")
def size_at_least_one(case: Windowed, layer: WindowLayer) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        if axis.windows > 0:
            return None
        return axis._replace(windows=1), (
            f"the window overruns {name} by {cells(-axis.room)}, and that shortfall counts as "
            "0, which leaves one window for none"
        )

    yield from vary_axes(case, layer, vary)


@cause("size-from-first-axis")
def size_from_first_axis(case: Windowed, layer: WindowLayer) -> Iterator[Variant]:
    first = layer.axes[0]

    def vary(axis: Axis, name: str) -> Change:
        if (axis.span, axis.stride) == (first.span, first.stride):
            return None
        spare = axis.room + axis.span - first.span
        windows = (ceil_div(spare, first.stride) if case.rounds_up else spare // first.stride) + 1
        return axis._replace(windows=windows), (
            f"{name} is sized with {case.axis_names[0]}'s span of {first.span} and stride of "
            f"{first.stride}, so it has {counted(max(windows, 0), 'window')}, "
            f"not {max(axis.windows, 0)}"
        )

    if not case.is_same:
        yield from vary_axes(case, layer, vary)
