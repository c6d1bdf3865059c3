"""What the ports of convolutions and pools share: padding in numbers, or as a step of its own."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from padcheck.core.case import Case
from padcheck.core.probing import sibling
from padcheck.core.program import Input, Recipe, Source, Step, natively
from padcheck.core.windows import Axis, Pairs
from padcheck.ops.pad.ports import padded
from padcheck.ops.window.case import Windowed


def needed_padding(case: Windowed) -> Pairs:
    """The padding with which whole windows alone give the case's windows."""
    return tuple((axis.before, _end_padding(axis)) for axis in case.axes)


def overhang(axis: Axis) -> int:
    """How far the last window reaches past the end. Negative if it stops short."""
    return (axis.windows - 1) * axis.stride + axis.span - axis.size - axis.before


def _end_padding(axis: Axis) -> int:
    """The declared padding where that gives the right count, since it is more often even."""
    least = overhang(axis)
    return axis.after if least <= axis.after < least + axis.stride else max(least, 0)


def declared_padding(case: Windowed) -> Pairs:
    """The part of `needed_padding` that the case declares. The rest is ceil mode's overhang."""
    return tuple((axis.before, min(axis.after, _end_padding(axis))) for axis in case.axes)


def pads_any(pairs: Pairs) -> bool:
    return any(map(any, pairs))


def padded_size(case: Windowed) -> tuple[int, ...]:
    return tuple(
        n + sum(pair) for n, pair in zip(case.x_shape[2:], needed_padding(case), strict=True)
    )


def on_padded_input(case: Windowed, **keys: Any) -> Case | None:
    """The case on an input that has its padding already."""
    about_padding = dict.fromkeys(["ceil", "count_pad", "pad_mode"])
    return sibling(case, padded_size(case), pad="valid", **about_padding, **keys)


def with_padding(case: Windowed, fill: float, source: Source | None = None) -> Source:
    """What to pool or convolve: the input, or `source`, padded if that is needed."""
    source, pairs = source or Input.of(case), needed_padding(case)
    return padded(source, pairs, fill).named("padded") if pads_any(pairs) else source


def in_numbers(case: Windowed, **keys: Any) -> Iterator[Recipe]:
    pairs = needed_padding(case)
    if not pads_any(pairs):
        yield from natively("asks for whole windows and no padding", on_padded_input(case, **keys))
    does = (
        "pads the end in place of ceil mode" if case.rounds_up else "gives the padding in numbers"
    )
    yield from natively(does, sibling(case, pad=pairs, ceil=None, **keys))


def padding_first(does: str, case: Windowed, fill: float, **keys: Any) -> Iterator[Recipe]:
    if pads_any(needed_padding(case)) and (core := on_padded_input(case, **keys)):
        source = with_padding(case, fill)
        yield Recipe.of(does, source, Step(core, (source,)))
