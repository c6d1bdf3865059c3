"""Other cases that fit as well, and a shape on which they part from the answer."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from padcheck.core.case import Case
from padcheck.core.chain import on_input
from padcheck.core.layer import Array

MOST_RIVALS = 3
MORE_CELLS = (1, 2, 3, 5, 7, 12)


class Rivals(NamedTuple):
    cases: Sequence[Case] = ()
    shape: tuple[int, ...] | None = None
    """One on which each of them differs from the answer, if one was found."""


def _output(case: Case, shape: tuple[int, ...]) -> Array | None:
    grown = on_input(case, shape)
    if grown is None or not grown.has_output:
        return None
    x = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    return grown.layer().forward(grown.tensors_with(x))


def _differ(one: Array | None, other: Array | None) -> bool:
    if one is None or other is None:
        return False
    return one.shape != other.shape or not np.allclose(one, other, 1e-3, 1e-3, equal_nan=True)


def rivals_of(case: Case, others: Sequence[Case]) -> Rivals:
    """`others` are plainest first. Those that are the same op on every shape tried are left out."""
    if not others:
        return Rivals()
    batch, channels, *size = case.x_shape
    shapes = [(batch, channels, *[cells + more for cells in size]) for more in MORE_CELLS]
    outputs: dict[tuple[int, int], Array | None] = {}
    cases = [case, *others]

    def part(one: int, other: int, place: int) -> bool:
        for index in (one, other):
            if (index, place) not in outputs:
                outputs[index, place] = _output(cases[index], shapes[place])
        return _differ(outputs[one, place], outputs[other, place])

    places, kept = range(len(shapes)), [0]
    for index in range(1, len(cases)):
        if len(kept) <= MOST_RIVALS and all(any(part(k, index, p) for p in places) for k in kept):
            kept.append(index)
    listed = [cases[index] for index in kept[1:]]
    for pairs in (list(combinations(kept, 2)), [(0, index) for index in kept[1:]]):
        for place in places if listed else ():
            if all(part(*pair, place) for pair in pairs):
                return Rivals(listed, case.shape_in_layout(shapes[place]))
    return Rivals(listed)
