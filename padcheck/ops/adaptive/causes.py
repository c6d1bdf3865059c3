"""Causes in where an adaptive pool's windows lie."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from padcheck.core.cause import Variant, cause, cells
from padcheck.core.probing import Changes
from padcheck.core.refusal import Refusal
from padcheck.core.windows import AdaptiveAxis, Axis, ceil_div, window_axis
from padcheck.ops.adaptive.case import AdaptivePooling
from padcheck.ops.pool.reference import Pool

_FILTERS: tuple[Callable[[int, int], int], ...] = (
    lambda size, windows: size - (windows - 1) * (size // windows),  # The last ends at the edge.
    lambda size, windows: size // windows,
    ceil_div,
)


def _reads_alike(fixed: Axis, right: AdaptiveAxis) -> bool:
    starts, stops = right.bounds()
    steps_alike = starts[-1] == (fixed.windows - 1) * fixed.stride
    return bool(
        fixed.windows == right.windows and steps_alike and (stops - starts == fixed.filter).all()
    )


def _fixed_axes(case: AdaptivePooling) -> Iterator[tuple[tuple[Axis, ...], str]]:
    """Each with the words that say where its numbers come from. No stride may be 0."""
    exported = list(zip((case.export_x_shape or ())[2:], case.axes, strict=False))
    for filter_of in _FILTERS:
        if exported and all(size >= axis.windows for size, axis in exported):
            kept = (
                window_axis(a.size, filter_of(size, a.windows), size // a.windows, 1, "valid")
                for size, a in exported
            )
            yield tuple(kept), ", as they were at export"
        if all(axis.size >= axis.windows for axis in case.axes):
            own = (
                Axis(size, filter_of(size, windows), size // windows, 1, 0, 0, windows)
                for size, windows, _ in case.axes
            )
            yield tuple(own), ""


@cause("adaptive-window-fixed")
def adaptive_window_fixed(case: AdaptivePooling, layer: Pool[Any]) -> Iterator[Variant]:
    for axes, origin in _fixed_axes(case):
        wrong = [
            f"{cells(fixed.filter)} with stride {fixed.stride} on {name}"
            for fixed, right, name in zip(axes, case.axes, case.axis_names, strict=True)
            if not _reads_alike(fixed, right)
        ]
        if wrong:
            sentence = f"the windows are fixed, not adaptive: {', and '.join(wrong)}{origin}"
            yield Variant(replace(layer, axes=axes), sentence)


def one_cell_axis_refused(case: AdaptivePooling) -> Iterator[Refusal]:
    def pooling(cells: int, windows: int) -> Changes:
        return {"size_in": [cells] * case.rank, "size": windows}

    for axis, name in zip(case.axes, case.axis_names, strict=True):
        if 1 in (axis.size, axis.windows):
            sentence = (
                f"pooling {name} from {axis.size} to {axis.windows} is refused, and the same call "
                "is accepted where every axis has at least 2 cells before and after"
            )
            at_least_two: Changes = {
                "size_in": [max(each.size, 2) for each in case.axes],
                "size": [max(each.windows, 2) for each in case.axes],
            }
            refused, accepted = [pooling(4, 1), pooling(1, 2)], [pooling(4, 2), at_least_two]
            yield Refusal("one-cell-axis-refused", sentence, refused, accepted)
            return
