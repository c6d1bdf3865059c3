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

Obstacle = Literal["inexpressible", "forbidden", "unchecked"]
"""Why a case is unsupported: the API can't say it, its docs forbid it, or padcheck stops short."""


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


def differing(answer: Answer, outcome: Outcome) -> Array | None:
    """The cells that are wrong in an outcome of the right shape, or None if none is."""
    got, expected = outcome.values, answer.values
    if got is None or (got == expected).all():
        return None
    with np.errstate(all="ignore"):
        error = abs(got - expected)
        if outcome.slack is not None:
            error = np.where(outcome.slack == np.inf, 0, error - outcome.slack)
        if (error <= ROUNDOFF * abs(expected)).all() and np.isfinite(expected).all():
            return None
        error[(got == expected) | (np.isnan(got) & np.isnan(expected)) | answer.undefined] = 0
        wrong = ~(error <= answer.tolerance + ROUNDOFF * np.nan_to_num(abs(expected), posinf=0))
        return wrong if wrong.any() else _hidden_shift(answer, got, error)


def _hidden_shift(answer: Answer, got: Array, error: Array) -> Array | None:
    """The tolerance is rounding's worst case, and on large, smooth data a shift fits inside it.

    So a result within tolerance is still wrong if a shifted layer explains it far better.
    """
    x, worst = answer.data.x, error.max()
    if worst <= 0 or not answer.data.finite():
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
