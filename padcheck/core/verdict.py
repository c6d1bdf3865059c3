"""Verdicts, and when two results count as the same."""

from __future__ import annotations

from math import inf, prod
from typing import Literal

import numpy as np

from padcheck.core.layer import MODERATE, ROUNDOFF, Answer, Array
from padcheck.core.low_types import LOW_TYPES
from padcheck.core.outcome import Outcome
from padcheck.core.precision import fit, why_unseen
from padcheck.core.quantised import is_too_coarse, tolerance_on, wrong_on
from padcheck.core.spread import Spread, largest
from padcheck.core.whole_sums import is_from_exact_sums, whole_sum_tolerance

Verdict = Literal["ok", "shape", "value", "error", "crash", "timeout", "unsupported"]
MISMATCHES: tuple[Verdict, ...] = ("shape", "value", "error", "crash", "timeout")

Kind = Literal["bug", "convention", "unspecified"]

Obstacle = Literal["inexpressible", "forbidden", "unchecked", "declined"]
"""Why a case is unsupported: the API can't say it, its docs forbid it, padcheck stops short, or a
user's kernel raised NotImplementedError."""

Valueless = Literal["shape-only", "undefined", "no-output", "overflow", "too-coarse"]
"""Why an ok compared no value: none came back, no cell is defined, or the case has no output.

In a low precision, also why it compared too little: cells overflowed, or a fault could have passed.
"""
IN_PART: tuple[Valueless, ...] = ("overflow", "too-coarse")


def judge(answer: Answer | None, outcome: Outcome) -> Verdict:
    """`answer` is None where the case has no output."""
    if outcome.status == "error" and (answer is None or answer.defines_nothing()):
        return "ok"
    if outcome.status != "output":
        return outcome.status
    assert outcome.shape is not None
    if answer is None:
        return "shape" if prod(outcome.shape) else "ok"
    if outcome.shape != answer.values.shape:
        return "shape"
    if not answer.layer.may_be_transformed and plainly_differs(answer, outcome):
        return "value"
    return "ok" if differing(answer, outcome) is None else "value"


def why_valueless(answer: Answer | None, outcome: Outcome) -> Valueless | None:
    """For an outcome that is ok. None if values were compared."""
    if answer is None:
        return "no-output"
    if outcome.status == "output" and outcome.values is None:
        return "shape-only"
    if answer.is_all_undefined:
        return "undefined"
    if outcome.grid:
        return "too-coarse" if is_too_coarse(outcome.grid, answer) else None
    low, got = LOW_TYPES.get(outcome.precision), outcome.values
    if low is None or got is None or _differing_in_float32(answer, outcome) is None:
        return None
    return why_unseen(answer, got, low)


def plainly_matches(answer: Answer | None, outcome: Outcome) -> bool:
    """Whether every cell is so near the reference's value that no tolerance need be worked out."""
    if answer is None or outcome.values is None or outcome.shape != answer.values.shape:
        return False
    got, expected = outcome.values, answer.values
    if not np.count_nonzero(got != expected):  # On few cells, `any` takes twice as long.
        return True
    with np.errstate(all="ignore"):
        error = abs(got - expected)
        place = error.argmax()
        worst, size_there = error.item(place), abs(expected.item(place))
        if not worst < inf:
            return False
        if not (outcome.grid or answer.grad or answer.layer.may_be_transformed):
            floor = answer.layer.rounding_floor(answer.spread.least)
            if is_plain_rounding(answer.spread, floor, worst, size_there):
                return True
        if worst > ROUNDOFF * size_there:
            return False
        return not np.count_nonzero(error > ROUNDOFF * abs(expected))


def is_plain_rounding(spread: Spread, floor: float, worst: float, some_size: float) -> bool:
    """Whether the worst error is below a layer's `rounding_floor`, and can hide no shift.

    `some_size` is that of any one right value. The larger it is, the more errors pass.
    """
    is_small = worst <= floor and spread.peak < MODERATE
    return is_small and not _could_be_a_shift(spread, worst, some_size)


def plainly_differs(answer: Answer, outcome: Outcome) -> bool:
    """A quick test, of an outcome in the right shape. False leaves the question open."""
    if outcome.values is None or outcome.slack is not None or outcome.precision in LOW_TYPES:
        return False
    if outcome.grid or (most := answer.most_tolerance) == inf:
        return False
    with np.errstate(all="ignore"):
        error = abs(outcome.values - answer.values)
    if answer.has_undefined:
        error[answer.undefined] = 0
    return largest(error) > most


def differing(answer: Answer, outcome: Outcome) -> Array | None:
    """The cells that are wrong in an outcome of the right shape, or None if none is."""
    if outcome.grid and outcome.values is not None:
        off = wrong_on(outcome.grid, answer, outcome.values, outcome.slack)
        return off if off.any() else None
    wrong = _differing_in_float32(answer, outcome)
    if wrong is None or outcome.precision not in LOW_TYPES:
        return wrong
    assert outcome.values is not None
    wrong = fit(answer, outcome.values, LOW_TYPES[outcome.precision]).wrong
    return wrong if wrong.any() else None


def _differing_in_float32(answer: Answer, outcome: Outcome) -> Array | None:
    got = outcome.values
    if got is None or plainly_matches(answer, outcome):
        return None
    with np.errstate(all="ignore"):
        error = _error(answer, outcome)
        wrong = _beyond_direct_sums(answer, error)
        may_be_excused = answer.layer.may_be_transformed and np.count_nonzero(wrong)
        if may_be_excused and np.count_nonzero(further := _transform_allowance(answer, error)):
            wrong = _beyond(answer.tolerance + further, answer, error)
        if np.count_nonzero(wrong):
            return wrong
        inexact = _inexact(answer, error)
        return _hidden_shift(answer, got, error) if inexact is None else inexact


def tolerance_for(answer: Answer, outcome: Outcome) -> Array:
    """The tolerance that judges this outcome: a direct sum's, unless it needs a transform's."""
    if outcome.grid:
        return tolerance_on(outcome.grid, answer)
    if outcome.values is None or outcome.shape != answer.values.shape:
        return answer.tolerance
    with np.errstate(all="ignore"):
        error = _error(answer, outcome)
        wider = answer.tolerance + _transform_allowance(answer, error)
        helps = _beyond(answer.tolerance, answer, error) & ~_beyond(wider, answer, error)
    return wider if helps.any() else answer.tolerance


def _error(answer: Answer, outcome: Outcome) -> Array:
    got, expected = outcome.values, answer.values
    assert got is not None
    error: Array = abs(got - expected)
    if outcome.slack is not None:
        error = np.where(outcome.slack == np.inf, 0, error - outcome.slack)
    if outcome.slack is not None or not largest(error) < inf:
        error[(got == expected) | (np.isnan(got) & np.isnan(expected))] = 0
    if answer.has_undefined:
        error[answer.undefined] = 0
    return error


def _beyond_direct_sums(answer: Answer, error: Array) -> Array:
    """Where each error is plainly large or plainly small, the tolerance needn't be worked out."""
    if not answer.grad and answer.most_tolerance < inf:
        wrong: Array = error > answer.most_tolerance
        is_plain = wrong | (error <= answer.layer.least_rounding(answer.data))
        if np.count_nonzero(is_plain) == is_plain.size:
            return wrong
    return _beyond(answer.tolerance, answer, error)


def _beyond(tolerance: Array, answer: Answer, error: Array) -> Array:
    sizes = abs(answer.values)
    within: Array = error <= tolerance + ROUNDOFF * np.where(sizes < inf, sizes, 0)
    return ~within


def _transform_allowance(answer: Answer, error: Array) -> Array | float:
    """What Winograd's or the FFT's rounding adds, unless the errors can't have come from those."""
    if not answer.layer.may_be_transformed or is_from_exact_sums(answer, error):
        return 0.0
    return answer.layer.transform_rounding(answer.data, answer.grad)


def _inexact(answer: Answer, error: Array) -> Array | None:
    """The cells that a direct sum of whole numbers would have got closer than this."""
    is_one_sum_of_products = answer.layer.may_be_transformed and answer.data.w is not None
    if not (is_one_sum_of_products and is_from_exact_sums(answer, error)):
        return None
    wrong = _beyond(whole_sum_tolerance(answer), answer, error)
    return wrong if wrong.any() else None


def _could_be_a_shift(spread: Spread, worst: float, size: float) -> bool:
    """Whether the input is smooth enough for a shift to move values of this size so little."""
    # Where cells cancel, the reference's own rounding is all of the error, and says nothing.
    if worst <= 1e-12 * spread.peak:
        return False
    return not spread.finest_step * size > 100 * worst


def _hidden_shift(answer: Answer, got: Array, error: Array) -> Array | None:
    """The tolerance is rounding's worst case, and on large, smooth data a shift fits inside it.

    So a result within tolerance is still wrong if a shifted layer explains it far better.
    """
    worst, size = largest(error), largest(abs(answer.values))
    if not (_could_be_a_shift(answer.spread, worst, size) and answer.data.finite()):
        return None
    for layer in answer.layer.shifted():
        shifted_error = abs(got - layer.compute(answer.data, answer.grad))
        if 4 * shifted_error[~answer.undefined].max() < worst:
            return np.asarray(error > worst / 2)
    return None
