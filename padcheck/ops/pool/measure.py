"""Measures a pool's windows, and an average's divisors."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from padcheck.core.layer import Array, outer
from padcheck.core.probing import Prober, measured
from padcheck.core.reading import Off, Reading
from padcheck.ops.pool.case import AvgPoolCase, LpPoolCase, MaxPoolCase
from padcheck.ops.pool.divisor_causes import DividedBy
from padcheck.ops.window.measure import centres, fitted_windows, measure_windows, numbers_off

LARGEST_DIVISOR = 2**24
"""A divisor counts cells. A larger or negative one would only fit memory that was never written."""


def measure_max_pool(case: MaxPoolCase, prober: Prober) -> Iterator[Reading]:
    def ends(axis: int) -> list[Array]:
        places, size = prober.positions(axis), case.x_shape[2 + axis]
        first, last = size - prober.run(size + 1 - places)[0], prober.run(places)[0] - 1
        return [np.where((end >= 0) & (end < size), end, np.nan) for end in (first, last)]

    return measure_windows(case, ends)


def measure_lp_pool(case: LpPoolCase, prober: Prober) -> Iterator[Reading]:
    return measure_windows(case, centres(prober, prober.run(1)[0] ** case.p, case.p))


def measure_avg_pool(case: AvgPoolCase, prober: Prober) -> Iterator[Reading]:
    weights = prober.run(1)[0]
    for axes, changes in fitted_windows(case, centres(prober, weights)):
        layer, off = replace(case.layer(), axes=axes), numbers_off(case, axes)
        divisors = np.nan_to_num(layer.real_cells() / weights, posinf=0, neginf=0).round()
        reads, right = layer.real_cells() > 0, outer(layer.divisors())
        if prober.resolution:
            is_right = abs(layer.real_cells() / right - weights) <= prober.resolution
            divisors = np.where(is_right, right, divisors)
        if (reads & ((divisors < 0) | (divisors > LARGEST_DIVISOR))).any():
            continue
        if (wrong := np.argwhere(reads & (divisors != right))).size:
            cell = tuple(wrong[0])
            window = " ".join(f"{n}={i}" for n, i in zip(case.axis_names, cell, strict=True))
            changes.append(
                f"window {window} has divisor {divisors[cell]:g} (right: {right[cell]:g})"
            )
            off.append(Off("divisor", divisors[cell] - right[cell]))
            layer = DividedBy(axes, by=(divisors,))
        yield from measured(layer, changes, off)
