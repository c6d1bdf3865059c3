"""The ways in which a function's input and output can be read as N, C and spatial axes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from padcheck.core.black_box import LOW, BlackBox
from padcheck.core.layer import Array
from padcheck.core.layout import (
    batched,
    channels_first,
    channels_first_shape,
    is_channels_last,
    spatial_axes,
)
from padcheck.drivers.identify.function import Function

COLOURS = 4
_LAYOUTS = {
    1: [["W"]],
    2: [["HW"], ["CW", "WC"]],
    3: [["CHW", "HWC"], ["NCW", "NWC"], ["DHW"]],
    4: [["NCHW", "NHWC"], ["CDHW", "DHWC"]],
    5: [["NCDHW", "NDHWC"]],
}
MOST_SHAPES = 3


class Normalisation(NamedTuple):
    """Channel c of a result is scales[c] times channel sources[c] of an op's, plus shifts[c]."""

    sources: Array
    scales: Array
    shifts: Array

    @classmethod
    def none(cls, channels: int) -> Normalisation:
        return cls(np.arange(channels), np.ones(channels), np.zeros(channels))

    def clauses(self) -> list[str]:
        """They follow "it". There are none if it changes nothing."""
        clauses = []
        if (self.sources != range(len(self.sources))).any():
            clauses.append(f"puts the channels in the order {', '.join(map(str, self.sources))}")
        if not np.allclose(self.scales, 1, atol=1e-4):
            clauses.append(f"multiplies by {by_channel(self.scales)}")
        if self.shifts.any():
            clauses.append(f"adds {by_channel(self.shifts)}")
        return clauses

    def undone(self, y: Array) -> Array:
        """`y` is channels-first."""
        column = (-1, *[1] * (y.ndim - 2))
        plain: Array = (y - self.shifts.reshape(column)) / self.scales.reshape(column)
        return plain[:, self.sources.argsort()]


@dataclass(eq=False)
class View:
    shape: tuple[int, ...]
    layout: str
    box: BlackBox
    restore: Callable[[Array], Array]
    """From what the function returns to what the box does."""
    besides: tuple[str, ...] = ()
    """What the function does that `restore` undoes, and that no case says."""
    is_moved: bool = False
    """Whether the function returns the channels at the other end."""
    normalisation: Normalisation | None = None


def layouts_for(shape: tuple[int, ...]) -> list[str]:
    """The likeliest first: images before rows, and few channels before many."""

    def channels(layout: str) -> int:
        return channels_first_shape(shape, layout)[1]

    groups = _LAYOUTS[len(shape)]
    if len(shape) == 3 and shape[0] == 1 and shape[1] != shape[2] and min(shape[1:]) <= COLOURS:
        groups = [groups[1], groups[0], groups[2]]
    return [
        layout
        for group in groups
        for layout in sorted(group, key=lambda each: max(channels(each), COLOURS))
    ]


def _whole_shapes(
    returned: tuple[int, ...], layout: str, x_shape: tuple[int, ...]
) -> list[tuple[int, ...]]:
    """The output's shape with N and C, for each way to put back or take out axes of length 1."""
    whole = batched(layout)
    if len(returned) in (len(layout), len(whole)):
        shapes = [(1,) * (len(whole) - len(returned)) + returned]
    else:
        lengths = [length for length in returned if length != 1]
        shapes = [
            tuple(dict(zip(places, lengths, strict=True)).get(i, 1) for i in range(len(whole)))
            for places in combinations(range(len(whole)), len(lengths))
        ]

    def changes(shape: tuple[int, ...]) -> tuple[bool, int]:
        new = channels_first_shape(shape, whole)
        return new[1] != x_shape[1], sum(map(int.__ne__, new, x_shape))

    return sorted((shape for shape in shapes if shape[0] == x_shape[0]), key=changes)[:MOST_SHAPES]


def views_of(
    function: Function,
    shape: tuple[int, ...],
    returned: tuple[int, ...],
    layout: str,
    rounds: bool,
    moved: bool = False,
) -> Iterator[View]:
    """With `moved`, the output has its channels at the other end."""
    x_shape, out, besides = channels_first_shape(shape, layout), layout, []
    if moved:
        if x_shape[1] == 1:
            return
        axes, last = spatial_axes(layout), is_channels_last(layout)
        out = "N" * ("N" in layout) + (f"C{axes}" if last else f"{axes}C")
        besides = [f"returns the channels {'first' if last else 'last'}"]

    def given(x: Array) -> Array:
        return function((np.moveaxis(x, 1, -1) if is_channels_last(layout) else x).reshape(shape))

    for whole in _whole_shapes(returned, out, x_shape):

        def restore(y: Array, whole: tuple[int, ...] = whole) -> Array:
            return channels_first(y.reshape(whole), batched(out))

        y_shape = channels_first_shape(whole, batched(out))
        box = BlackBox(_then(given, restore), x_shape, y_shape, rounds)
        yield View(shape, layout, box, restore, tuple(besides), moved)


def _then(first: Function, second: Function) -> Function:
    return lambda x: second(first(x))


def _middle(box: BlackBox) -> Any:
    """The index of a cell of each channel, as far from any padding as there is."""
    return (0, slice(None), *[length // 2 for length in box.size_out])


def channel_gains(box: BlackBox) -> Array:
    """[out, in]: what the middle of the output makes of each channel, when that is flat."""
    middle = _middle(box)
    alone = np.eye(box.x_shape[1]).reshape(box.x_shape[1], -1, *[1] * box.rank)
    return np.transpose([box.response(2 * LOW * each)[middle] / (2 * LOW) for each in alone])


def without_normalisation(view: View) -> View | None:
    """The function with its scaling, shifting and reordering of channels undone, if it has any."""
    box = view.box
    is_image = box.keeps_channel_count and box.x_shape[1] <= COLOURS
    if not is_image or not np.isfinite(box.at_zero).all():
        return None
    gains, shifts = channel_gains(box), box.at_zero[_middle(box)]
    sources = abs(gains).argmax(1)
    scales = gains[range(len(gains)), sources]
    if not np.count_nonzero(gains) == len(set(sources)) == len(gains) == np.count_nonzero(scales):
        return None
    found = _despite_truncation(Normalisation(sources, scales, shifts), box)
    if not (clauses := found.clauses()):
        return None
    undone = BlackBox(_then(box.function, found.undone), box.x_shape, box.y_shape, box.rounds)
    restore, besides = _then(view.restore, found.undone), (*clauses, *view.besides)
    return replace(view, box=undone, restore=restore, besides=besides, normalisation=found)


def _despite_truncation(found: Normalisation, box: BlackBox) -> Normalisation:
    """Code that truncates may make 127 of a flat 128, which is no scaling."""
    if not box.rounds:
        return found
    y = box(box.noise(box.x_shape))
    larger = found._replace(scales=found.scales * 2 * LOW / (2 * LOW - 1))
    plain, other = (each.undone(y) for each in (found, larger))
    is_whole = [abs(each - each.round()).max() < 0.01 for each in (plain, other)]
    return larger if is_whole == [False, True] else found


def by_channel(values: Array) -> str:
    words = [f"{value:.4g}" for value in values]
    return words[0] if len(set(words)) == 1 else f"[{', '.join(words)}]"
