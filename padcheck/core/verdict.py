"""Verdicts, and when two results count as the same."""

from __future__ import annotations

from math import prod
from typing import Literal

import numpy as np

from padcheck.core.layer import ROUNDOFF, Answer, Array
from padcheck.core.outcome import Outcome

Verdict = Literal["ok", "shape", "value", "error", "crash", "timeout", "unsupported"]
MISMATCHES: tuple[Verdict, ...] = ("shape", "value", "error", "crash", "timeout")

Kind = Literal["bug", "convention", "unspecified"]

Obstacle = Literal["inexpressible", "forbidden", "unchecked", "declined"]
"""Why a case is unsupported: the API can't say it, its docs forbid it, padcheck stops short, or a
user's kernel raised NotImplementedError."""

Valueless = Literal["shape-only", "undefined", "no-output"]
"""Why an ok compared no value: none came back, no cell is defined, or the case has no output."""

NEARLY_ALL = 0.75
KEEPS_FRACTIONS = 2.0**22
"""Below this, float32 holds quarters."""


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
    return "ok" if differing(answer, outcome) is None else "value"


def why_valueless(answer: Answer | None, outcome: Outcome) -> Valueless | None:
    """For an outcome that is ok. None if values were compared."""
    if answer is None:
        return "no-output"
    if outcome.status == "output" and outcome.values is None:
        return "shape-only"
    return "undefined" if answer.undefined.all() else None


def plainly_matches(answer: Answer | None, outcome: Outcome) -> bool:
    """Whether every cell has the reference's value, so that no tolerance need be worked out."""
    if answer is None or outcome.values is None or outcome.shape != answer.values.shape:
        return False
    got, expected = outcome.values, answer.values
    if (got == expected).all():
        return True
    with np.errstate(all="ignore"):
        is_close = (abs(got - expected) <= ROUNDOFF * abs(expected)).all()
    return bool(is_close and np.isfinite(expected).all())


def differing(answer: Answer, outcome: Outcome) -> Array | None:
    """The cells that are wrong in an outcome of the right shape, or None if none is."""
    got = outcome.values
    if got is None or plainly_matches(answer, outcome):
        return None
    with np.errstate(all="ignore"):
        error = _error(answer, outcome)
        wrong = _beyond(answer.tolerance, answer, error)
        if wrong.any() and np.any(further := _transform_allowance(answer, error)):
            wrong = _beyond(answer.tolerance + further, answer, error)
        return wrong if wrong.any() else _hidden_shift(answer, got, error)


def tolerance_for(answer: Answer, outcome: Outcome) -> Array:
    """The tolerance that judges this outcome: a direct sum's, unless it needs a transform's."""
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
    error[(got == expected) | (np.isnan(got) & np.isnan(expected)) | answer.undefined] = 0
    return error


def _beyond(tolerance: Array, answer: Answer, error: Array) -> Array:
    within: Array = error <= tolerance + ROUNDOFF * np.nan_to_num(abs(answer.values), posinf=0)
    return ~within


def _transform_allowance(answer: Answer, error: Array) -> Array | float:
    """What Winograd's or the FFT's rounding adds, unless the errors can't have come from those."""
    if not answer.layer.may_be_transformed or _is_from_exact_sums(answer, error):
        return 0.0
    return answer.layer.transform_rounding(answer.data, answer.grad)


def _is_from_exact_sums(answer: Answer, error: Array) -> bool:
    """A transform's rounding touches most cells, and leaves fractions where float32 has room.

    So errors that are all whole numbers are a fault, however small, if nearly all cells are exact
    or if no sum is large enough to round to whole numbers. One huge product voids both signs.
    """
    x, w, _, dy = answer.data
    peaks = sorted(float(abs(factor).max()) for factor in (x, w, dy) if factor is not None)
    if (error != np.round(error)).any() or not prod(peaks[-2:]) < KEEPS_FRACTIONS:
        return False
    telling = error[(answer.values != 0) & (abs(answer.values) < 1 / ROUNDOFF)]
    if np.count_nonzero(telling == 0) > NEARLY_ALL * telling.size:
        return True
    return bool(abs(answer.layer.magnitude(answer.data, answer.grad)).max() < KEEPS_FRACTIONS)


def _hidden_shift(answer: Answer, got: Array, error: Array) -> Array | None:
    """The tolerance is rounding's worst case, and on large, smooth data a shift fits inside it.

    So a result within tolerance is still wrong if a shifted layer explains it far better.
    """
    x, worst = answer.data.x, error.max()
    # Where cells cancel, the reference's own rounding is all of the error, and says nothing.
    if not answer.data.finite() or worst <= 1e-12 * abs(x).max():
        return None
    steps = [abs(np.diff(x, axis=axis)).mean() for axis in range(2, x.ndim) if x.shape[axis] > 1]
    finest_step = min((step for step in steps if step), default=np.inf) / abs(x).max()
    if finest_step > 100 * worst / abs(answer.values).max():
        return None
    for layer in answer.layer.shifted():
        shifted_error = abs(got - layer.compute(answer.data, answer.grad))
        if 4 * shifted_error[~answer.undefined].max() < worst:
            return np.asarray(error > worst / 2)
    return None
