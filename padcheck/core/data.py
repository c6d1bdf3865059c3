"""The numbers in a tensor that a case leaves out, or names with a word."""

from __future__ import annotations

from functools import cache, lru_cache
from math import prod
from typing import Literal

import numpy as np

from padcheck.core.layer import Array
from padcheck.core.layout import channels_first

Values = tuple[float, ...] | Literal["ramp", "ones"] | None

# (prime, primitive root). Baselines hold fingerprints of results, so these never change.
SMALL_INPUT = (199, 48)
LARGE_INPUT = (1021, 134)
WEIGHTS = (61, 10)
KEPT_CELLS = 2**17


@cache
def _powers(prime: int, root: int) -> Array:
    """Every non-zero integer from -(prime // 2) to prime // 2, once, in no order."""
    powers = np.array([pow(root, exponent, prime) for exponent in range(1, prime)])
    cycle = np.where(powers > prime // 2, powers - prime, powers).astype(np.float32)
    cycle.flags.writeable = False
    return cycle


def scattered_integers(count: int, prime: int, root: int) -> Array:
    """Cell q * (prime - 1) + r is root ** (1 + r + q * q) modulo prime, centred on zero.

    The q * q term turns each repeat of the cycle, so that no row length can hide a shift.
    """
    cycle = _powers(prime, root)
    if count <= len(cycle):
        return cycle[:count]
    if count <= KEPT_CELLS:
        return _first_cells(prime, root)[:count]
    return _turned(cycle, count)


@cache
def _first_cells(prime: int, root: int) -> Array:
    cells = _turned(_powers(prime, root), KEPT_CELLS)
    cells.flags.writeable = False
    return cells


def _turned(cycle: Array, count: int) -> Array:
    turns = np.arange(-(-count // len(cycle))) ** 2 % len(cycle)
    rotations = np.lib.stride_tricks.sliding_window_view(np.tile(cycle, 2), len(cycle))
    return rotations[turns].ravel()[:count]


def fill_channels_first(values: Values, shape: tuple[int, ...], layout: str) -> Array:
    if values is None and prod(shape) < SMALL_INPUT[0]:
        return _small_input(shape, layout)
    return channels_first(fill(values, shape), layout)


@lru_cache(maxsize=1024)
def _small_input(shape: tuple[int, ...], layout: str) -> Array:
    """It can be shared, since it is a view of a cycle, which is read-only."""
    return channels_first(fill(None, shape), layout)


def fill(values: Values, shape: tuple[int, ...], weights: bool = False) -> Array:
    count = prod(shape)
    if values is None:
        cycle = WEIGHTS if weights else SMALL_INPUT if count < SMALL_INPUT[0] else LARGE_INPUT
        return scattered_integers(count, *cycle).reshape(shape)
    if values == "ramp":
        return np.arange(1, count + 1).astype(np.float32).reshape(shape)
    if values == "ones":
        return np.ones(shape, np.float32)
    return np.array(values, np.float32).reshape(shape)
