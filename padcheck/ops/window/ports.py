"""What the ports of convolutions and pools share: other padding, or padding as a step."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple, TypeVar, cast

from padcheck.core.case import Case, Keys
from padcheck.core.probing import sibling
from padcheck.core.program import Input, Recipe, Source, Step, natively
from padcheck.core.windows import Axis, Pairs, same_ends
from padcheck.ops.basic.formulas import Worked
from padcheck.ops.basic.ports import on_axis_named
from padcheck.ops.pad.ports import padded
from padcheck.ops.window.case import Windowed

W = TypeVar("W", bound=Windowed)
MOST_RESIDUES = 64


def overhang(axis: Axis) -> int:
    """How far the last window reaches past the end. Negative if it stops short."""
    return (axis.windows - 1) * axis.stride + axis.span - axis.size - axis.before


def pads_any(pairs: Pairs) -> bool:
    return any(map(any, pairs))


class Padding(NamedTuple):
    """The padding with which whole windows alone give the case's windows."""

    case: Windowed
    pairs: Pairs
    for_any_size: bool

    @classmethod
    def at_any_size(cls, case: Windowed) -> Padding:
        return cls(case, tuple(_pair_at_any_size(case, index) for index in range(case.rank)), True)

    @classmethod
    def at_its_size(cls, case: Windowed) -> Padding:
        return cls(case, tuple((axis.before, _end_padding(axis)) for axis in case.axes), False)

    @property
    def adds_cells(self) -> bool:
        return pads_any(self.pairs)

    @property
    def is_in_numbers(self) -> bool:
        return not any(isinstance(before, Worked) for before, _ in self.pairs)

    def core(self, **keys: Any) -> Case | None:
        """The case on an input that has its padding already."""
        size = [n + sum(pair) for n, pair in zip(self.case.x_shape[2:], self.pairs, strict=True)]
        about_padding = dict.fromkeys(["ceil", "count_pad", "pad_mode"])
        return sibling(self.case, size, pad="valid", **about_padding, **keys)

    def applied(self, fill: float, source: Source | None = None) -> Source:
        """What to pool or convolve: the input, or `source`, padded if that is needed."""
        source = source or Input.of(self.case)
        return padded(source, self.pairs, fill).named("padded") if self.adds_cells else source

    def first(self, does: str, fill: float) -> Iterator[Recipe]:
        if self.adds_cells and (core := self.core()):
            source = self.applied(fill)
            yield Recipe.of(does, source, Step(core, (source,)))


def _end_padding(axis: Axis) -> int:
    """The declared padding where that gives the right count, since it is more often even."""
    least = overhang(axis)
    return axis.after if least <= axis.after < least + axis.stride else max(least, 0)


def _pair_at_any_size(case: Windowed, index: int) -> tuple[int, int]:
    axis, word = case.axes[index], case.axis_pad(index)
    reach = axis.span - 1
    if case.rounds_up:
        # A stride less one adds ceil's window, and a span less one adds none that starts outside.
        return axis.before, max(min(axis.after + axis.stride - 1, reach), axis.after - 1)
    if not case.is_same:
        return axis.before, axis.after
    most = same_ends(reach, word)
    if same_ends(axis.span - axis.stride, word)[0] == most[0]:
        return most  # Only the end varies with the size, and cells that no window reads do no harm.
    name = case.axis_names[index]
    needed = f"{reach} - ({name} - 1) % {axis.stride}"
    total = on_axis_named(
        "pad", name, f"maximum({needed}, 0)" if axis.stride > axis.span else needed
    )
    halves = [f"{total} // 2", f"({total} + 1) // 2"]
    before, after = halves if word == "same" else halves[::-1]
    return Worked.of(axis.before, before), Worked.of(axis.after, after)


def at_any_size_first(
    case: W,
    in_steps: Callable[[W, Padding], Iterator[Recipe]],
    options: Sequence[Keys] = ({},),
    counts: Callable[[W, Axis], object] = lambda case, axis: None,
) -> Iterator[Recipe]:
    """One call and then several, for any size, and then the same for the case's size alone.

    One call may have each of the `options`, and must have the case's `counts`, if it has any.
    """

    def windows(each: W, index: int, size: int) -> object:
        axis = each.axis(index, size)
        return axis.before, axis.windows, counts(each, axis)

    for padding in (Padding.at_any_size(case), Padding.at_its_size(case)):
        for (does, keys), option in product(_spellings(padding), options):
            other = cast("W | None", sibling(case, **keys, **option))
            if other and all(windows(other, *at) == windows(case, *at) for at in _sizes(padding)):
                yield from natively(does, other)
        yield from in_steps(case, padding)


def _sizes(padding: Padding) -> Iterator[tuple[int, int]]:
    """Each axis, with the lengths at which two calls must agree. Windows repeat with the stride."""
    for index, axis in enumerate(padding.case.axes):
        yield index, axis.size
        if padding.for_any_size:
            step = max(1, axis.stride // MOST_RESIDUES)
            yield from ((index, axis.span + n) for n in (1, *range(0, axis.stride, step)))


def _spellings(padding: Padding) -> Iterator[tuple[str, Keys]]:
    """Other ways to ask for padding. Only some give the case's windows."""
    case = padding.case
    if not padding.adds_cells:
        keys = dict.fromkeys(["ceil", "pad_mode"])
        yield "asks for whole windows and no padding", keys | {"pad": "valid"}
    yield "asks for same padding", {"pad": "same", "ceil": None}
    if padding.adds_cells and padding.is_in_numbers:
        does = (
            "pads the end in place of ceil mode"
            if case.rounds_up
            else "gives the padding in numbers"
        )
        yield does, {"pad": padding.pairs, "ceil": None}
    if padding.is_in_numbers:
        even = [(before, before) for before, _ in padding.pairs]
        yield "uses ceil mode in place of the padding at the end", {"pad": even, "ceil": True}
