"""The cause in which two axes take each other's settings."""

from __future__ import annotations

from collections.abc import Iterator

from padcheck.core.cause import Variant, cause, swapped
from padcheck.core.windows import Axis
from padcheck.ops.window.case import Windowed
from padcheck.ops.window.reference import WindowLayer
from padcheck.ops.window.variations import with_output_redone


def swappable_axes(case: Windowed) -> list[tuple[int, int]]:
    """The last two, and the two that change places when a list of three is read backwards."""
    return [(first, case.rank - 1) for first in reversed(range(case.rank - 1))]


def _padding(case: Windowed, index: int) -> list[int]:
    axis = case.axes[index]
    return [axis.before, axis.after] if case.is_same else list(case.pairs[index])


def _settings(case: Windowed, index: int) -> dict[str, object]:
    # Weights fix a filter's shape, so swapping that is filter-transposed.
    keys = ("stride", "dilation") if case.w_shape else ("filter", "stride", "dilation")
    return {key: getattr(case, key)[index] for key in keys} | {"padding": _padding(case, index)}


def _taking(case: Windowed, index: int, other: int, keys: list[str]) -> Axis:
    axis = case.axes[index]
    new = axis._replace(**{key: getattr(case, key)[other] for key in keys if key != "padding"})
    if "padding" not in keys:
        return new
    before, after = _padding(case, other)
    # What output_padding adds stays with its axis.
    return new._replace(before=before, after=axis.after - _padding(case, index)[1] + after)


@cause("axes-swapped")
def axes_swapped(case: Windowed, layer: WindowLayer) -> Iterator[Variant]:
    """One setting, or all that differ. With one, the output's size may stay right."""
    if layer.axes != case.axes:
        return
    for first, second in swappable_axes(case):
        ours, theirs = _settings(case, first), _settings(case, second)
        unequal = [key for key in ours if ours[key] != theirs[key]]
        window = [key for key in unequal if key != "padding"]
        together = window if case.is_same else unequal
        for keys in [*([key] for key in unequal), *([together] if len(together) > 1 else [])]:
            names = case.axis_names[first], case.axis_names[second]
            has = ", and ".join(f"{key} {theirs[key]}, not {ours[key]}" for key in keys)
            sentence = (
                f"{names[0]} and {names[1]} take each other's {' and '.join(keys)}: "
                f"{names[0]} has {has}"
            )
            kept = {a: _taking(case, a, b, keys) for a, b in ((first, second), (second, first))}
            # Each of these has the right shape, and so costs a sweep a whole computation.
            if len(keys) == 1:
                yield Variant(layer.with_axes(swapped(layer.axes, kept)), sentence)
            if not (case.is_same and "padding" in keys):
                redone = {index: with_output_redone(case, index, a) for index, a in kept.items()}
                yield Variant(layer.with_axes(swapped(layer.axes, redone)), sentence)
