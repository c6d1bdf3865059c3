"""What the causes that move windows have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from padcheck.core.cause import Variant, on_some_axes, swapped
from padcheck.core.windows import Axis, transposed_axis, window_axis
from padcheck.ops.window.case import Windowed
from padcheck.ops.window.reference import WindowLayer

Change = tuple[Axis, str] | None
"""A changed axis and its sentence, or None where the rule makes no difference."""


def vary_axes(
    case: Windowed, layer: WindowLayer, vary: Callable[[Axis, str], Change]
) -> Iterator[Variant]:
    """Tries `vary(axis, its name)` on each set of axes."""
    changes = {}
    for index, (axis, name) in enumerate(zip(layer.axes, case.axis_names, strict=True)):
        if (change := vary(axis, name)) and change[0] != axis:
            changes[index] = change
    if not changes:
        return iter(())
    return on_some_axes(case, changes, lambda new: layer.with_axes(swapped(layer.axes, new)))


def with_size_redone(case: Windowed, axis: Axis, **changes: int) -> Axis:
    return case.resized(axis._replace(**changes))


def with_output_redone(case: Windowed, index: int, axis: Axis) -> Axis:
    """An axis whose window has changed, with its size and any `same` padding worked out again."""
    if not case.is_same:
        return case.resized(axis)
    pad = case.axis_pad(index)
    if case.is_transposed:
        return transposed_axis(axis.windows, *axis[1:4], pad, 0)
    return window_axis(*axis[:4], pad)
