"""Streams of cases, each in an order whose every beginning is varied."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import accumulate, combinations, count
from math import gcd
from typing import Any, NamedTuple

import numpy as np

from padcheck.core.case import Keys
from padcheck.core.layer import Array
from padcheck.core.space import Kind, Part, Seat

GOLDEN_SECTION = 0.6180339887498949
MOST_SORTED = 2**16
"""Sorting a longer stream by its kinds of case would take memory that grows with the space."""
CHEAP_CELLS = 512
"""Up to this size, a call's cost hardly grows."""
REPEATED_LAYERS = 16
SMALL_LAYERS = 160
"""A part of layers starts with about so many small cases."""
CALLS_IN_A_REPEAT = 4


class Stream(NamedTuple):
    """Cases of one op and rank, or one-axis cases whose rank is this and up."""

    op: str
    rank: int
    length: int
    keys: Callable[[int], Keys]
    pace: int = 1
    """How many cases it gives in a round for each that the slowest gives. Cheap ones give more."""
    worth: float = 1.0
    """Its share of a budget's time. Those that span ranks, or mix most things, get the most."""
    is_layers: bool = False
    """Whether it is one of those that `layers` adds, and that early baselines don't cover."""
    seats: tuple[Seat, ...] = ()
    """Of each run of twins, if its cases vary one axis. No ranges can take those past a limit."""

    @property
    def twins(self) -> int:
        return len(self.seats) or 1


def range_streams(op: str, parts: Iterable[Part]) -> Iterator[Stream]:
    """The complete parts with the same twins make one stream, and each pairwise part makes one."""
    complete: defaultdict[tuple[Seat, ...], list[Part]] = defaultdict(list)
    for part in parts:
        if not part.seats:
            yield _varied(op, [part])._replace(pace=4, worth=4)
        elif part.length:
            complete[part.seats].append(part)
    for own in complete.values():
        yield _varied(op, own)._replace(pace=32, worth=12)


def layer_streams(op: str, layers: Iterable[Part], pairs: Iterable[Part]) -> Iterator[Stream]:
    """These parts are in their order already."""
    for part in layers:
        *_, gradient, rank = part.order
        pace = 1 if gradient else 4
        yield Stream(op, rank, part.length, part.keys, pace, worth=min(pace, 3), is_layers=True)
        if not gradient:
            calls = min(REPEATED_LAYERS, part.length - 1) * CALLS_IN_A_REPEAT
            yield Stream(op, rank, calls, partial(_repeated, part), is_layers=True)
    for part in pairs:
        yield Stream(op, part.order[-1], part.length, part.keys, is_layers=True)


def _repeated(layers: Part, index: int) -> Keys:
    """A call of another shape, then one call twice, and then its shapes with other numbers."""
    layer, call = divmod(index, CALLS_IN_A_REPEAT)
    step = max(min(layers.length // 2, SMALL_LAYERS) // REPEATED_LAYERS, 1)
    if call == 0:
        return layers.keys((layer + 1) * step)
    keys = layers.keys(layer * step)
    return keys | {"input": "ramp", "weights": "ramp"} if call == CALLS_IN_A_REPEAT - 1 else keys


def _varied(op: str, parts: Sequence[Part]) -> Stream:
    """It is rows that are put in order, so that twins stay together."""
    seats, twins = parts[0].seats, len(parts[0].seats) or 1
    ends = list(accumulate(part.length // twins for part in parts))
    length = ends[-1]
    scattered = _scattering(length, gcd(*[part.same_shapes for part in parts]))
    is_sorted = length <= MOST_SORTED and all(part.kinds or part.costs for part in parts)

    @cache
    def best_first() -> list[int]:
        places = scattered(np.arange(length))
        if seats:
            ranks = _novelty(
                [kind for part in parts if part.kinds for kind in part.kinds()], places
            )
        else:
            costs = np.array([cost for part in parts if part.costs for cost in part.costs()])
            ranks = np.log2(np.maximum(costs[places], CHEAP_CELLS)).astype(int)
        order: list[int] = places[np.argsort(ranks, kind="stable")].tolist()
        return order

    def keys(index: int) -> Keys:
        row, twin = divmod(index, twins)
        place = best_first()[row] if is_sorted else scattered(row)
        number = bisect_right(ends, place)
        return parts[number].keys((place - ends[number]) * twins + parts[number].length + twin)

    return Stream(op, parts[0].order[1], length * twins, keys, seats=seats)


def _scattering(length: int, together: int) -> Callable[[Any], Any]:
    """Gives the place of a row, or of each in an array. Runs of `together` rows stay whole."""
    runs = length // together
    # Steps of the golden section leave no long stretch of the stream out for long.
    step = next(n for n in count(round(runs * GOLDEN_SECTION)) if gcd(n, runs) == 1)
    return lambda row: row // together * step % runs * together + row % together


def _novelty(every: Sequence[Kind], places: Array) -> Array:
    """For the kinds at those places, in that order: the lower, the more each adds to those before.

    First are those with a new pair of traits, then a new triple, a new mix of all, and so on.
    """
    numbers: dict[Kind, int] = {}
    turns = _turns(np.array([numbers.setdefault(kind, len(numbers)) for kind in every])[places])
    firsts = np.flatnonzero(turns == 0)
    columns = zip(*[every[place] for place in places[firsts]], strict=True)
    traits = [
        np.unique([repr(each) for each in column], return_inverse=True)[1] for column in columns
    ]
    for width in (3, 2):
        for some in combinations(traits, width):
            mixes = np.ravel_multi_index(some, [each.max() + 1 for each in some])
            turns[firsts[np.unique(mixes, return_index=True)[1]]] = width - 4
    return turns


def _turns(kinds: Array) -> Array:
    """For each entry, how many of its kind come before it."""
    order = np.argsort(kinds, kind="stable")
    turns = np.empty(len(kinds), int)
    turns[order] = np.arange(len(kinds)) - np.searchsorted(kinds[order], kinds[order])
    return turns
