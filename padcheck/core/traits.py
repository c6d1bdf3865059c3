"""Facts about a case that a sweep's conditions are worded from.

A case's traits are the bits of an int. Shards store those ints, so each trait keeps its bit, and a
new one takes the next that is free. Where two traits say the same, the lower bit is preferred.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from math import inf
from typing import NamedTuple

from padcheck.core.case import Case
from padcheck.core.dtypes import INTEGERS
from padcheck.core.layout import channels_first_shape, is_channels_last


class Trait(NamedTuple):
    present: str
    absent: str
    decides_refusals: bool
    """Whether it tends to decide how a runtime fails. That steers effort, and never a verdict."""
    is_odd: bool = False
    """Whether real layers seldom have it, so that an example is better without it."""


_BY_BIT: dict[int, Trait] = {}


def trait(
    bit: int,
    present: str,
    absent: str = "",
    *,
    decides_refusals: bool = False,
    is_odd: bool = False,
) -> int:
    """Declares a trait, and gives its mask."""
    assert bit not in _BY_BIT, f"bit {bit} is taken"
    _BY_BIT[bit] = Trait(present, absent or f"not {present}", decides_refusals, is_odd)
    return 1 << bit


def trait_for_each(
    first_bit: int, key: str, values: Iterable[object], *, decides_refusals: bool = False
) -> dict[object, int]:
    return {
        value: trait(bit, f"{key} {value}", f"{key} not {value}", decides_refusals=decides_refusals)
        for bit, value in enumerate(values, first_bit)
    }


def trait_words() -> list[tuple[str, str]]:
    """For each bit, the trait and its absence."""
    return [_BY_BIT[bit][:2] for bit in range(len(_BY_BIT))]


@cache
def refusal_mask() -> int:
    return sum(1 << bit for bit, each in _BY_BIT.items() if each.decides_refusals)


@cache
def oddity_mask() -> int:
    return sum(1 << bit for bit, each in _BY_BIT.items() if each.is_odd)


def holding(tests: Mapping[int, object]) -> int:
    """The traits whose tests are true."""
    return sum([mask for mask, holds in tests.items() if holds])


_RANK = trait_for_each(0, "rank", (1, 2, 3), decides_refusals=True)
_NO_OUTPUT = trait(3, "no output", "has an output", decides_refusals=True)
_SHRINKS = trait(55, "shrinks", "doesn't shrink")
_GROWS = trait(56, "enlarges", "doesn't enlarge")
_TO_ONE = trait(57, "an axis shrinks to 1", "no axis shrinks to 1", is_odd=True)
_ONE_COLUMN = trait(79, "the output is one cell wide", "the output is wider than one cell")
_CHANNELS = trait(62, "channels > 1", "one channel")
_BATCH = trait(63, "batch > 1", "batch 1")
_VECTOR = trait(64, "channels a multiple of 8", "channels not a multiple of 8")
_LAST = trait(65, "channels-last")
_FIRST = trait(80, "channels-first")
_NEGATIVE_DATA = trait(67, "all-negative data", "data of both signs")
_INFINITE_DATA = trait(68, "data is -inf", "finite data")
_CELLS = trait(69, "size > 1", "size 1")
_WIDE = trait(70, "W > H", "W <= H")
_TALL = trait(71, "H > W", "H <= W")
_QUADS = trait(77, "channels a multiple of 4", "channels not a multiple of 4")
_IMAGE = trait(81, "a plain image", "quantised")
_SIXTEEN = trait(82, "channels >= 16", "channels < 16")


def input_traits(case: Case) -> int:
    """The traits that a case of any op has."""
    traits = _shape_traits(case.shape, case.layout)
    if not case.has_output:
        traits |= _NO_OUTPUT
    if case.dtype in INTEGERS:
        traits |= holding({_IMAGE: case.quant is None, _SIXTEEN: case.x_shape[1] >= 16})
    # The only data that a sweep lists is all negative.
    if case.input:
        traits |= _NEGATIVE_DATA | holding({_INFINITE_DATA: case.input[0] == -inf})
    return traits


@lru_cache(maxsize=1024)
def _shape_traits(shape: tuple[int, ...], layout: str) -> int:
    batch, channels, *size = channels_first_shape(shape, layout)
    # Kernels take a row for an image of height 1.
    *_, height, width = 1, *size
    return _RANK[len(size)] | holding(
        {
            _FIRST: "C" in layout and not is_channels_last(layout),
            _LAST: is_channels_last(layout),
            _BATCH: batch > 1,
            _CHANNELS: channels > 1,
            _VECTOR: channels % 8 == 0,
            _QUADS: channels % 4 == 0,
            _CELLS: max(size) > 1,
            _WIDE: width > height,
            _TALL: height > width,
        }
    )


def rescaling_traits(case: Case) -> int:
    """For an op that is told its output's size."""
    traits = _ONE_COLUMN if case.y_shape[-1] == 1 else 0
    for old, new in zip(case.x_shape[2:], case.y_shape[2:], strict=True):
        if new > old:
            traits |= _GROWS
        elif new < old:
            traits |= _SHRINKS | _TO_ONE if new == 1 else _SHRINKS
    return traits
