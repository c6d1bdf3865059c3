"""How many windows an axis has, step by step."""

from __future__ import annotations

from collections.abc import Iterator

from padcheck.core.op import Working
from padcheck.core.windows import Axis, ceil_div, same_total
from padcheck.ops.window.case import Windowed


def span_working(axis: Axis) -> Working:
    return "span", f"({axis.filter} - 1) × {axis.dilation} + 1 = {axis.span}"


def window_arithmetic(case: Windowed, axis: Axis) -> Iterator[Working]:
    yield span_working(axis)
    if case.is_same:
        yield "windows", f"ceil({axis.size} / {axis.stride}) = {axis.windows}"
        formula = f"({axis.windows} - 1) × {axis.stride} + {axis.span} - {axis.size}"
        total = same_total(axis.size, axis.span, axis.stride)
        yield "padding", split_text(formula, total, axis.before, axis.after)
    else:
        yield from _counted_windows(axis, case.rounds_up)


def split_text(formula: str, total: int, before: int, after: int) -> str:
    clamped = ", clamped to 0" if total < 0 else ""
    return f"{formula} = {total}{clamped}: {before} before, {after} after"


def _counted_windows(axis: Axis, ceil: bool) -> Iterator[Working]:
    count = (ceil_div(axis.room, axis.stride) if ceil else axis.room // axis.stride) + 1
    terms = f"{axis.size} + {axis.before} + {axis.after} - {axis.span}"
    yield "windows", f"{'ceil' if ceil else 'floor'}(({terms}) / {axis.stride}) + 1 = {count}"
    if count != axis.windows:
        start = (count - 1) * axis.stride - axis.before
        yield "", f"less one, which would start past the input, at {start}: {axis.windows}"
