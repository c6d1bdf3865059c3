"""Causes in how `same` is turned into padding."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from padcheck.core.cause import Variant, cause, early_or_late
from padcheck.core.windows import Axis, same_total, window_axis
from padcheck.ops.window.case import Windowed
from padcheck.ops.window.reference import WindowLayer
from padcheck.ops.window.variations import Change, vary_axes, with_size_redone

_HALVINGS: tuple[Callable[[int], int], ...] = (
    lambda total: total // 2,
    lambda total: int(total / 2),  # C's division rounds toward zero.
    lambda total: int((total + 1) / 2),
)


def size_without_negative_padding(case: Windowed) -> tuple[int, ...]:
    """The largest input, up to the case's, for which `same` needs no less than no padding."""
    return tuple(a.size + min(same_total(a.size, a.span, a.stride), 0) for a in case.axes)


@cause("same-unclamped")
def same_unclamped(case: Windowed, layer: WindowLayer) -> Iterator[Variant]:
    def vary(halve: Callable[[int], int], axis: Axis, name: str) -> Change:
        total = case.total_for_same(axis, name)
        if total >= 0 or not (before := halve(total)):
            return None
        sentence = f"total padding on {name} is {total} and isn't clamped, so every window starts"
        moved = axis._replace(before=before, after=total - before)
        return moved, f"{sentence} {early_or_late(-before)}"

    if case.is_same:
        for halve in _HALVINGS:
            yield from vary_axes(case, layer, partial(vary, halve))


@cause("same-wrong-side")
def same_wrong_side(case: Windowed, layer: WindowLayer) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        # Swapping an unclamped axis's ends would only restate same-unclamped.
        if min(axis.before, axis.after) < 0:
            return None
        side = "start" if axis.after > axis.before else "end"
        return axis._replace(before=axis.after, after=axis.before), (
            f"the odd cell of padding on {name} goes at the {side} ([{axis.after}, {axis.before}] "
            f"for [{axis.before}, {axis.after}]), so every window starts "
            f"{early_or_late(axis.before - axis.after)}"
        )

    if case.is_same:
        yield from vary_axes(case, layer, vary)


@cause("same-ignores-dilation")
def same_ignores_dilation(case: Windowed, layer: WindowLayer) -> Iterator[Variant]:
    def recounted(axis: Axis) -> Axis:
        """With C's division, which leaves one window where the filter just overruns."""
        new = with_size_redone(case, axis)
        overruns = not case.is_transposed and -axis.stride < axis.room < 0
        return new._replace(windows=1) if overruns else new

    def rounded_up(axis: Axis) -> Axis:
        """`ceil` does nothing beside the right padding, but it counts beside too little."""
        return window_axis(*axis[:4], (axis.before, axis.after), ceil=True)

    def vary(
        recount: Callable[[Axis], Axis], halve: Callable[[int], int] | None, axis: Axis, name: str
    ) -> Change:
        if axis.span == axis.filter:
            return None
        plain = case.with_same_redone(axis._replace(dilation=1), name)
        before, after = plain.before, plain.after
        if halve and (total := case.total_for_same(plain, name)) < 0:
            before, after = halve(total), total - halve(total)
        if (new := axis._replace(before=before, after=after)) == axis:
            return None
        sentence = (
            f"same pads {name} for a filter of {axis.filter}, not its dilated span of {axis.span}: "
            f"[{before}, {after}] for [{axis.before}, {axis.after}]"
        )
        return recount(new), sentence

    if case.is_same and case.is_dilated:
        named = zip(case.axes, case.axis_names, strict=True)
        negative = any(case.total_for_same(a._replace(dilation=1), n) < 0 for a, n in named)
        recounts: list[Callable[[Axis], Axis]] = [
            lambda axis: axis,
            partial(with_size_redone, case),
            recounted,
        ]
        for recount in [*recounts, rounded_up] if case.has_ceil else recounts:
            for halve in (None, *_HALVINGS) if negative else (None,):
                yield from vary_axes(case, layer, partial(vary, recount, halve))


@cause("same-skips-padding")
def same_skips_padding(case: Windowed, layer: WindowLayer) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        if axis.stride <= axis.filter or axis.before <= 0:
            return None
        return axis._replace(before=0, after=axis.before + axis.after), (
            f"same puts no padding before {name} when the stride of {axis.stride} exceeds the "
            f"filter of {axis.filter}, so every window starts {early_or_late(axis.before)}"
        )

    if case.is_same:
        yield from vary_axes(case, layer, vary)


@cause("same-rounds-down")
def same_rounds_down(case: Windowed, layer: WindowLayer) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> tuple[Axis, str]:
        windows = axis.size // axis.stride
        total = (windows - 1) * axis.stride + axis.span - axis.size
        new = axis._replace(before=total // 2, after=total - total // 2, windows=windows)
        return new, (
            f"same rounds {axis.size} / {axis.stride} down, so {name} has length {windows}, not "
            f"{axis.windows}, and is padded by [{new.before}, {new.after}]"
        )

    uneven = [index for index, axis in enumerate(case.axes) if axis.size % axis.stride]
    if case.is_same and uneven and layer.axes == case.axes:
        axes, sentences = zip(*map(vary, case.axes, case.axis_names), strict=True)
        yield Variant(layer.with_axes(axes), sentences[uneven[0]])
