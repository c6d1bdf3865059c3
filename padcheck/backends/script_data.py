"""What goes into a repro script in any language: its arrays, written shortly, and its check."""

from __future__ import annotations

from itertools import permutations
from typing import NamedTuple

import numpy as np

from padcheck.core.case import Case
from padcheck.core.data import LARGE_INPUT, SMALL_INPUT, WEIGHTS, scattered_integers
from padcheck.core.layer import Array

LISTED_CELLS = 12
"""Arrays up to this size read best as plain numbers."""
SCATTERED_CELLS = 256


class Generated(NamedTuple):
    """A flat sequence, shaped as `source`, whose axes are then put in `order`."""

    cycle: tuple[int, int] | None
    """The prime and root of the default data, or None for 1, 2, 3…"""
    source: tuple[int, ...]
    order: tuple[int, ...]

    @property
    def transposed(self) -> bool:
        return self.order != tuple(sorted(self.order))


def is_constant(array: Array) -> bool:
    return array.size > LISTED_CELLS and bool((array == array.flat[0]).all())


def generated(array: Array, case: Case) -> Generated | None:
    """Adapters only move axes, so generated data is a known sequence in some order of axes."""
    if array.size <= LISTED_CELLS or array.dtype != np.float32:
        return None
    ramp = np.arange(1, array.size + 1).astype(np.float32)
    cycles = (SMALL_INPUT, LARGE_INPUT, WEIGHTS) if array.size > SCATTERED_CELLS else ()
    shapes = [array.shape, *case.data_shapes()]
    wanted = array.ravel()
    for cycle in (None, *cycles):
        flat = ramp if cycle is None else scattered_integers(array.size, *cycle)
        if flat[0] != wanted[0]:
            continue
        for shape in shapes:
            source = tuple(length for length in shape if length > 1)
            if np.prod(source) != array.size:
                continue
            for order in permutations(range(len(source))):
                moved = flat.reshape(source).transpose(order)
                if (moved.flat[:64] == wanted[:64]).all() and (moved.ravel() == wanted).all():
                    return Generated(cycle, source, order)
    return None


def shortest(value: np.generic) -> float:
    """The shortest decimal that gives the same float32, and a whole number as an int."""
    number = float(str(value))
    return int(number) if number.is_integer() and abs(number) < 2**24 else number


class Check(NamedTuple):
    shape: tuple[int, ...]
    cells: list[int] | None
    """The flat positions compared, or None for all."""
    expected: Array
    """Flat: one value for each compared cell."""
    tolerance: float
