"""How far a right kernel can be from the reference, if its output is quantised.

Sums of integers are exact, so a kernel rounds only its result, and may do that in either direction.
A cell is therefore right if it is less than one step from the reference, and a copy must be exact.
Only a resize gets more, since it holds its weights in fixed point and rounds after each axis.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations
from math import frexp

import numpy as np

from padcheck.core.grid import Grid
from padcheck.core.layer import Answer, Array, Layer
from padcheck.core.precision import shifted_results
from padcheck.core.sampling import Resample, Taps

EXACT_MARGIN, FLOAT32_MARGIN = 1e-9, 2.0**-15
"""In steps. The second is for making float32s of 256 steps, which a power of two does exactly."""
WEIGHT_ROUNDOFF = 2.0**-11
"""As a share of the largest weight. The coarsest kernels keep 10 bits after the point."""


def _under_a_step(grid: Grid) -> float:
    is_power_of_two = frexp(grid.scale)[0] == 0.5
    return grid.scale * (1 - (EXACT_MARGIN if is_power_of_two else FLOAT32_MARGIN))


def tolerance_on(grid: Grid, answer: Answer) -> Array:
    """For each cell. `answer.tolerance` counts too, since a runtime may work in float32."""
    if steps := _resampling_steps(grid, answer):
        return np.asarray(steps * grid.scale + answer.tolerance)
    return np.asarray(np.maximum(_under_a_step(grid), grid.scale / 2 + answer.tolerance))


def covering_tolerance(grid: Grid, answer: Answer) -> Array:
    """For a check that knows only one right value for each cell, as a repro script's does."""
    right = grid.saturated(answer.values)
    others = [abs(values - right) for values in _saturated_on_the_way(grid, answer)]
    return np.asarray(tolerance_on(grid, answer) + (np.max(others, axis=0) if others else 0))


def wrong_on(grid: Grid, answer: Answer, got: Array, slack: Array | None = None) -> Array:
    """The cells that no rounding or saturation explains. `slack` is as in an Outcome."""
    with np.errstate(all="ignore"):
        if slack is not None:  # A person may write down the exact result.
            got = grid.saturated(got)
        error = _error(got, grid.saturated(answer.values), answer, slack)
        if (error <= _under_a_step(grid)).all():
            return np.zeros(got.shape, bool)
        for values in _saturated_on_the_way(grid, answer):
            error = np.minimum(error, _error(got, values, answer, slack))
        wrong: Array = ~(error <= tolerance_on(grid, answer))
        if not wrong.any() and _is_shifted(grid, answer, got):
            return np.asarray(error > _under_a_step(grid))
        return wrong


def is_too_coarse(grid: Grid, answer: Answer) -> bool:
    """Whether a kernel could lose a term of every sum, or read one cell late, and still pass."""
    layer, data = answer.layer, answer.data
    with np.errstate(all="ignore"):
        if not layer.samplers() and (terms := layer.terms(data, None)) > 1:
            typical_term = np.sqrt(np.nan_to_num(layer.squared_terms(data, None)) / terms)
            if 0 < typical_term.max() < grid.scale / 2:
                return True
        for moved in shifted_results(answer):
            matters = (abs(moved - answer.values) > answer.tolerance) & ~answer.undefined
            held = grid.rounded(np.nan_to_num(moved))
            if matters.any() and not wrong_on(grid, answer, held).any():
                return True
    return False


def _error(got: Array, right: Array, answer: Answer, slack: Array | None) -> Array:
    error = abs(got - right)
    if slack is not None:
        error = np.where(slack == np.inf, 0, error - slack)
    return np.where(answer.undefined, 0, error)


def _passes(layer: Layer) -> list[Taps]:
    """The axes along which a resize blends cells."""
    every = layer.taps if isinstance(layer, Resample) else ()
    return [t for t in every if t.size > 1 and (abs(t.weights - t.weights.round()) > 1e-9).any()]


def _resampling_steps(grid: Grid, answer: Answer) -> float:
    """It is 0 if nothing is blended."""
    if not (blending := list(filter(None, map(_passes, answer.layer.samplers())))):
        return 0.0
    codes = grid.codes(answer.data.x).astype(float)
    peak = max(abs(codes).max(), abs(codes - grid.zero_point).max())
    return max(_steps_after(passes, peak) for passes in blending)


def _steps_after(passes: list[Taps], peak: float) -> float:
    """Each pass adds half a step, and its weights' error, to what it makes of the earlier ones'.

    The last may truncate, which is half a step more.
    """
    gain = max(abs(taps.weights).sum(1).max() for taps in passes)
    steps = 0.0
    for taps in passes:
        of_weights = WEIGHT_ROUNDOFF * abs(taps.weights).max() * taps.weights.shape[1] * peak
        steps = steps * gain + of_weights + 0.5
    return float(steps + 0.5)


def _saturated_on_the_way(grid: Grid, answer: Answer) -> Iterator[Array]:
    """A kernel may store each pass in the type, which cuts off its overshoot. Any may be first."""
    layer = answer.layer
    if not isinstance(layer, Resample) or type(layer).forward is not Resample.forward:
        return
    if len(passes := _passes(layer)) > 1 and any((taps.weights < 0).any() for taps in passes):
        for order in permutations(enumerate(layer.taps, 2)):
            y = answer.data.x
            for axis, taps in order:
                y = grid.saturated(taps.read(y, axis))
            yield y


def _is_shifted(grid: Grid, answer: Answer, got: Array) -> bool:
    """On smooth data a shift fits inside a resize's tolerance, but it is still no rounding."""
    nearest = (0.5 + FLOAT32_MARGIN) * grid.scale
    for layer in answer.layer.shifted():
        shifted = grid.saturated(layer.compute(answer.data, None))
        is_varied = np.ptp(shifted) > 2 * grid.scale
        if is_varied and (_error(got, shifted, answer, None) <= nearest).all():
            return True
    return False
