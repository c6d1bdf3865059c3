"""How far a right kernel can be from the reference, if it computes in float16 or bfloat16.

Rounding the data is no matter of chance, so the reference is worked out again on rounded data.
That also settles which maxima tie. Coordinates stay as exact as float32 makes them. A kernel that
sums in float32 is then off by little more than the rounding of its result, and is held to that if
it can be. Only one that can't is given the room that sums in the low type need.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from padcheck.core.chain import Chain
from padcheck.core.layer import ROUNDOFF, Answer, Array, Tensors
from padcheck.core.low_types import LowType

RESULT_ROUNDINGS = 2
"""Of the sum, and again after a bias or a divisor."""
TERM_ROUNDINGS = 3
"""Of a term's two factors, and of their product."""
DEVIATIONS = 4
"""A rounding is spread evenly within the roundoff, so this is 6.9 standard deviations."""

Unseen = Literal["overflow", "too-coarse"]


class Bounds(NamedTuple):
    """What each cell may hold."""

    centre: Array
    tolerance: Array
    free: Array
    """The cells that may hold anything."""
    may_overflow: Array
    """Those that may also hold NaN, an infinity, or the type's largest number."""
    term: Array | None = None
    """The size of a typical term, if the tolerance is for sums in the low type."""


class Fit(NamedTuple):
    bounds: Bounds
    wrong: Array


def fit(answer: Answer, got: Array, low: LowType) -> Fit:
    """The tightest bounds that hold `got`, or else the widest."""
    with np.errstate(all="ignore"):
        for bounds in _tightest_first(answer, low):
            wrong = _outside(bounds, got, low) & (got != answer.values)
            if not wrong.any():
                break
    return Fit(bounds, wrong)


def only_data_is_rounded(answer: Answer, got: Array, low: LowType) -> bool:
    """Whether `got` is what float32 arithmetic makes of the rounded data."""
    if (theirs := _on_rounded_data(answer, low)) is answer:
        return False
    with np.errstate(all="ignore"):
        bounds = Bounds(theirs.values, theirs.tolerance, theirs.undefined, np.zeros(1, bool))
        return not theirs.undefined.all() and not _outside(bounds, got, low).any()


def _on_rounded_data(answer: Answer, low: LowType) -> Answer:
    if all(part is None or low.holds(part).all() for part in answer.data):
        return answer
    return Answer(answer.layer, low.given(answer.data), answer.grad)


def why_unseen(answer: Answer, got: Array, low: LowType) -> Unseen | None:
    """For a result that fits: what kept the type from showing a fault of one cell, if anything."""
    bounds, _ = fit(answer, got, low)
    with np.errstate(all="ignore"):
        excused = bounds.may_overflow & (bounds.free | ~(abs(got) < low.largest))
        if (excused & np.isfinite(answer.values) & ~answer.undefined).any():
            return "overflow"
        if bounds.term is not None and bounds.term.any():
            shows_a_term = (bounds.tolerance < bounds.term) & ~bounds.free
            if not shows_a_term.any():
                return "too-coarse"
        for moved in shifted_results(answer):
            matters = (abs(moved - answer.values) > answer.tolerance) & ~answer.undefined
            if matters.any() and not _outside(bounds, low.rounded(moved), low).any():
                return "too-coarse"
    return None


def shifted_results(answer: Answer) -> Iterator[Array]:
    """The results of reading one cell late, on each axis in turn."""
    data = answer.data
    signal = data.x if data.dy is None else data.dy
    for axis, size in enumerate(signal.shape[2:], 2):
        if size > 1:
            late = signal.take(np.arange(1, size + 1), axis, mode="clip")
            moved = data._replace(x=late) if data.dy is None else data._replace(dy=late)
            yield answer.layer.compute(moved, answer.grad)


def _outside(bounds: Bounds, got: Array, low: LowType) -> Array:
    centre = bounds.centre
    fits = (abs(got - centre) <= bounds.tolerance) | (got == low.rounded(centre))
    fits |= np.isnan(got) & np.isnan(centre)
    return np.asarray(~(fits | bounds.free | (bounds.may_overflow & ~(abs(got) < low.largest))))


def _tightest_first(answer: Answer, low: LowType) -> Iterator[Bounds]:
    if isinstance(answer.layer, Chain):
        yield _of_chain(answer.layer, answer.data.x, low)
        return
    theirs = _on_rounded_data(answer, low)
    wide_sums = _of_wide_sums(theirs, low)
    # An input that is past the type's range spoils every cell that reads it.
    spoiled = np.isfinite(answer.values) & ~np.isfinite(theirs.values)
    if not theirs.data.finite() and answer.data.finite():
        spoiled |= theirs.undefined
    wide_sums = wide_sums._replace(
        free=wide_sums.free | answer.undefined | spoiled,
        may_overflow=wide_sums.may_overflow | spoiled,
    )
    yield wide_sums
    if theirs is not answer:  # A kernel may round nothing but its result.
        yield _of_wide_sums(answer, low)
    yield _of_low_sums(theirs, wide_sums, low)


def _of_wide_sums(answer: Answer, low: LowType) -> Bounds:
    layer, data, grad, values = answer.layer, answer.data, answer.grad, answer.values
    magnitude = abs(layer.magnitude(data, grad))
    bias = 0 if data.bias is None or grad else abs(data.bias).max()
    result = RESULT_ROUNDINGS * (low.roundoff * (abs(values) + bias) + low.finest)
    # A cell whose terms don't round even in float32 is a copy, and must be the rounded one.
    is_a_sum = (answer.tolerance > ROUNDOFF * abs(values)) & (magnitude > 0)
    tolerance = answer.tolerance + np.where(is_a_sum, result, 0)
    growth = 1 + low.roundoff * (layer.terms(data, grad) + TERM_ROUNDINGS)
    may_overflow = layer.largest_sums(data, grad, magnitude) * min(growth, 2) > low.largest
    free = answer.undefined | (may_overflow & layer.hides_overflow(grad))
    return Bounds(values, tolerance, free, may_overflow)


def _of_low_sums(answer: Answer, wide_sums: Bounds, low: LowType) -> Bounds:
    """Each addition is off by up to the roundoff times the sum so far.

    Where the order of summing knows nothing of the terms' signs, the sum so far walks from 0 to the
    result y, and stays within about the terms' norm of the straight line. So its mean square is
    below norm² + y² / 3. Separate roundings add in squares, and pass DEVIATIONS times their root
    with a chance of about 1e-9 for each cell.

    Terms that are all alike round alike, and are lost whole once the sum is large. So the
    y² / norm² terms that pull one way, which is all of them if they are equal, get the worst case.
    """
    layer, data, grad = answer.layer, answer.data, answer.grad
    terms = max(layer.terms(data, grad), 1)
    squares = np.nan_to_num(layer.squared_terms(data, grad), posinf=0)
    y = np.nan_to_num(abs(answer.values), posinf=0)
    walk = DEVIATIONS * np.sqrt((terms + TERM_ROUNDINGS) * (squares + y**2 / 3))
    drift = y / 2 * np.minimum(y**2 / squares, terms)
    further = np.where(squares > 0, low.roundoff * (walk + drift) + terms * low.finest, 0)
    return wide_sums._replace(
        tolerance=wide_sums.tolerance + further, term=np.sqrt(squares / terms)
    )


def _of_chain(chain: Chain, x: Array, low: LowType) -> Bounds:
    """Each step may round its result, and passes on the errors of its input."""
    x, error, has_overflowed = low.rounded(x), np.zeros(x.shape), False
    term = None
    for case, layer in chain.steps:
        own = low.given(case.tensors_with(x))
        step = Answer(layer, Tensors(x, own.w, own.bias))
        bounds = _of_low_sums(step, _of_wide_sums(step, low), low)
        carried = layer.carried(step.data, error) if error.any() else 0
        x, term = step.values, bounds.term
        error = bounds.tolerance + carried + np.nan_to_num(abs(low.rounded(x) - x), posinf=0)
        overflows = bounds.may_overflow | (abs(x) > low.largest)
        error = np.where(bounds.free | overflows | np.isnan(error), np.inf, error)
        has_overflowed |= bool(overflows.any())
    free = np.isinf(error)
    return Bounds(x, np.where(free, 0, error), free, free & has_overflowed, term)
