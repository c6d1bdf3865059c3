"""A window layer with the pads and crops around it, on one channel.

One model pads inside a convolution, and its port does so in a layer of its own. As compounds, the
two can be held against each other.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import prod
from operator import mul
from typing import Any, NamedTuple

import numpy as np

from padcheck.core.case import Case
from padcheck.core.layer import Array, Footprint, Tensors
from padcheck.core.text import listed
from padcheck.core.windows import Pairs, ceil_div

Size = tuple[int, ...]

TRIAL_CELLS = 2**14
"""A small layer is tried on several planes, since a maximum shows only one cell of its window."""
MOST_PLANES = 64
SPREAD = 8.0
"""Trial data lies within this of zero."""


class Contrast(NamedTuple):
    """One way in which B's layer departs from A's."""

    cause: str
    sentence: str
    """It names A and B, and has no full stop."""
    axis: int = 0
    """The spatial axis that shows it."""


class Trim(NamedTuple):
    """Crops where a number is negative, pads where it is positive, then keeps every nth cell."""

    pairs: Pairs
    steps: Size
    mode: str = "constant"
    value: float = 0.0

    @property
    def adds_cells(self) -> bool:
        return max(map(max, self.pairs)) > 0

    @property
    def changes_nothing(self) -> bool:
        return not any(map(any, self.pairs)) and max(self.steps) == 1

    def size_after(self, size: Size) -> Size:
        axes = zip(size, self.pairs, self.steps, strict=True)
        return tuple(ceil_div(cells + sum(pair), step) for cells, pair, step in axes)

    def merged(self, later: Trim) -> Trim | None:
        """The two as one, where it is plain that one does the same."""
        both = list(zip(self.pairs, later.pairs, strict=True))
        on_other_axes = not any(any(own) and any(other) for own, other in both)
        lowest = min(min(*own, *other) for own, other in both)
        pad_alike = (self.mode, self.value) == (later.mode, later.value) and lowest >= 0
        only_crop = not self.adds_cells and not later.adds_cells
        if max(self.steps) > 1 and not (only_crop and self._leaves_alone(later)):
            return None
        if not (only_crop or (pad_alike and (on_other_axes or self.mode == "constant"))):
            return None
        pairs = tuple((own[0] + other[0], own[1] + other[1]) for own, other in both)
        return self._replace(pairs=pairs, steps=tuple(map(mul, self.steps, later.steps)))

    def _leaves_alone(self, later: Trim) -> bool:
        return not any(step > 1 and any(p) for step, p in zip(self.steps, later.pairs, strict=True))

    def applied(self, x: Array, fill: float) -> Array:
        ends = zip(x.shape[2:], self.pairs, strict=True)
        kept: Any = (..., *[slice(max(-start, 0), n - max(-end, 0)) for n, (start, end) in ends])
        added = [(0, 0), (0, 0), *[(max(start, 0), max(end, 0)) for start, end in self.pairs]]
        how: Any = {"constant_values": fill} if self.mode == "constant" else {"mode": self.mode}
        strided: Any = (..., *[slice(None, None, step) for step in self.steps])
        return np.asarray(np.pad(x[kept], added, **how)[strided])

    def text(self) -> str:
        parts = []
        if self.adds_cells:
            holding = f"with {self.value:g}" if self.mode == "constant" else f"in {self.mode} mode"
            parts.append(f"pad {[list(pair) for pair in self.pairs]} {holding}")
        elif any(map(any, self.pairs)):
            parts.append(f"crop {[[-start, -end] for start, end in self.pairs]}")
        if max(self.steps) > 1:
            parts.append(f"slice with step {list(self.steps)}")
        return ", then ".join(parts)


class Line(NamedTuple):
    """Cell i of a result is position start + i * step of the input."""

    start: int = 0
    step: int = 1


def line_of(trims: Sequence[Trim], axis: int) -> Line:
    start, step = Line()
    for trim in trims:
        start, step = start - trim.pairs[axis][0] * step, step * trim.steps[axis]
    return Line(start, step)


def size_after(trims: Sequence[Trim], size: Size) -> Size:
    for trim in trims:
        size = trim.size_after(size)
    return size


@dataclass(frozen=True, eq=False)
class Compound:
    size: Size
    """Of its input."""
    before: tuple[Trim, ...]
    main: Case | None
    """Channels-first, on one image of one channel. None for pads and crops that stand alone."""
    after: tuple[Trim, ...] = ()
    factor: Array | None = None
    """What a converter multiplies the output by, to correct a mean's divisor."""
    bias: float = 0.0
    """Added to the layer's result. It tells padding before a convolution from padding after it."""

    @property
    def axis_names(self) -> str:
        return "DHW"[-len(self.size) :]

    @property
    def output_size(self) -> Size:
        inner = self.main.y_shape[2:] if self.main else size_after(self.before, self.size)
        return size_after(self.after, inner)

    @property
    def has_output(self) -> bool:
        return min(self.output_size) > 0

    @property
    def weights(self) -> int:
        return prod(self.main.w_shape) if self.main and self.main.w_shape else 0

    @property
    def identity(self) -> str:
        """Equal for compounds that are written alike."""
        return repr((self.size, self.before, self.main and self.main.meaning(), self.after))

    def text(self) -> str:
        main = [f"{self.main.op} with {self.main.settings_text()}"] if self.main else []
        parts = [*map(Trim.text, self.before), *main, *map(Trim.text, self.after)]
        return "; then ".join(filter(None, parts)) or "no padding"

    def at(self, size: Size, /, **keys: Any) -> Compound | None:
        """The same settings, or others, on another input. None if they make no case there."""
        inner = size_after(self.before, size)
        try:
            main = self.main and self.main.changed(shape=(1, 1, *inner), **keys)
        except ValueError:
            return None
        return replace(self, size=size, main=main) if min(inner) > 0 else None

    def with_axes(self, axes: Sequence[int]) -> Compound:
        """With its spatial axes in this order. One that is left out must have one cell."""

        def picked(entries: tuple[Any, ...]) -> tuple[Any, ...]:
            return tuple(entries[axis] for axis in axes)

        def trims(old: tuple[Trim, ...]) -> tuple[Trim, ...]:
            return tuple(t._replace(pairs=picked(t.pairs), steps=picked(t.steps)) for t in old)

        main = self.main
        if main is not None:
            entries = {key: picked(value) for key, value in main.entries_by_axis().items()}
            given = {key: entries[key] for key in entries.keys() & main.model_fields_set}
            shape, layout = (1, 1, *picked(main.x_shape[2:])), f"NC{'DHW'[-len(axes) :]}"
            main = main.changed(shape=shape, layout=layout, **given)
        return Compound(picked(self.size), trims(self.before), main, trims(self.after))

    def result(self, x: Array, error: Array) -> tuple[Array, Array]:
        """The output, and how far float32 may be from it. An undefined cell's error is infinite."""
        for trim in self.before:
            x, error = trim.applied(x, trim.value), trim.applied(error, 0)
        if self.main is not None:
            layer, w = self.main.layer(), None
            if self.main.w_shape:
                w = np.random.default_rng(1).uniform(1, 2, self.weights).reshape(self.main.w_shape)
            data = Tensors(x, w)
            undefined, rounding = layer.slack(data, None)
            error = rounding + layer.carried(data, error) if error.any() else rounding
            x, error = layer.forward(data) + self.bias, np.where(undefined, np.inf, error)
        for trim in self.after:
            x, error = trim.applied(x, trim.value), trim.applied(error, 0)
        return (x, error) if self.factor is None else (x * self.factor, error * abs(self.factor))

    def footprint(self, axis: int) -> Footprint | None:
        """Each output's positions in the input. It isn't for a layer that is drawn in reverse."""
        outer, inner = line_of(self.before, axis), line_of(self.after, axis)
        own = self.main.layer().footprint(axis) if self.main else None
        if self.main and own is None:
            return None

        def positions(cell: int) -> list[int]:
            window = inner.start + cell * inner.step
            read = own.positions(window) if own else [window]
            return [outer.start + position * outer.step for position in read]

        def weights(cell: int) -> dict[int, float]:
            assert own is not None
            assert own.weights is not None
            weighed = own.weights(inner.start + cell * inner.step)
            return {outer.start + place * outer.step: weight for place, weight in weighed.items()}

        before, after = (own.before, own.after) if own else (0, 0)
        for trim in self.before:
            before, after = before + trim.pairs[axis][0], after + trim.pairs[axis][1]
        length = max(self.output_size[axis], 0)
        found = Footprint(self.size[axis], max(before, 0), max(after, 0), length, positions)
        return found._replace(weights=weights) if own and own.weights else found


def on_axes(
    compound: Compound, say: Callable[[int, str], tuple[str, str] | None]
) -> Iterator[Contrast]:
    """`say` gives a cause and a sentence for an axis and its name. Axes alike share a sentence."""
    alike: dict[tuple[str, str], list[int]] = {}
    for axis in range(len(compound.size)):
        if said := say(axis, ""):
            alike.setdefault(said, []).append(axis)
    for axes in alike.values():
        if said := say(axes[0], listed([compound.axis_names[axis] for axis in axes])):
            yield Contrast(*said, axes[0])


def agree(a: Sequence[Compound], b: Sequence[Compound], never_negative: bool) -> bool:
    """Whether two runs of compounds give the same cells, with the same weights, on trial data."""
    if (a[0].size, a[-1].output_size) != (b[0].size, b[-1].output_size):
        return False
    if _filters(a) != _filters(b):
        return False
    if not a[-1].has_output or [c.identity for c in a] == [c.identity for c in b]:
        return True
    x = _trial_data(a[0].size, never_negative)
    with np.errstate(all="ignore"):
        (ours, our_error), (theirs, their_error) = _through(a, x), _through(b, x)
        allowed = our_error + their_error
        is_close = (ours == theirs) | (abs(ours - theirs) <= allowed) | np.isinf(allowed)
    return bool(is_close.all())


def _filters(compounds: Sequence[Compound]) -> list[Size]:
    return [each.main.w_shape for each in compounds if each.main and each.main.w_shape]


def _through(compounds: Sequence[Compound], x: Array) -> tuple[Array, Array]:
    error = np.zeros(x.shape)
    for compound in compounds:
        x, error = compound.result(x, error)
    return x, error


def _trial_data(size: Size, never_negative: bool) -> Array:
    """Planes of both signs take turns with negative ones, which zero padding would beat."""
    planes = min(max(TRIAL_CELLS // prod(size), 2), MOST_PLANES)
    x = np.random.default_rng(0).uniform(-SPREAD, SPREAD, (planes, 1, *size))
    x[1::2] = -abs(x[1::2])
    return abs(x) if never_negative else x
