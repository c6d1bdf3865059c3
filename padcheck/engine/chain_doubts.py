"""A chain can match its reference and yet have shown little. Such a match isn't called ok."""

from __future__ import annotations

from itertools import islice

import numpy as np

from padcheck.core.layer import Answer, Array
from padcheck.core.probing import Ask
from padcheck.core.results import Comparison
from padcheck.core.trial import Trial
from padcheck.core.verdict import MISMATCHES
from padcheck.engine.diagnosis.chains import is_unjudged, trials_alone

LOOSEST = 0.01
"""A tolerance past this share of the largest value could hide another resize kernel's result."""


def doubt_about(trial: Trial, ask: Ask) -> Comparison | None:
    """What to report in place of a matching chain's ok, if anything."""
    answer, outcome = trial.answer, trial.outcome
    if answer is None:
        return _earlier_refusal(trial, ask)
    if outcome.status == "output" and outcome.values is None:
        return None  # Only the shape was compared, and no tolerance bears on that.
    if answer.undefined.all():
        return _unchecked("no cell of the chain's result is defined, so no value could be compared")
    is_loose = _tolerance(answer) > LOOSEST * _largest(answer.values[~answer.undefined])
    if not is_loose and not answer.undefined.any():
        return None
    weakness = (
        "has too many undefined cells" if answer.undefined.any() else "has too wide a tolerance"
    )
    for number, alone in enumerate(trials_alone(trial, ask), 1):
        if alone.verdict in MISMATCHES or is_unjudged(alone):
            found = "is wrong" if alone.verdict in MISMATCHES else "can't be judged"
            return _unchecked(
                f"step {number} {found} alone, and the chain's result {weakness} to vouch for it"
            )
    # A result that merely cancels to 0 has a tolerance that is still tiny beside the input.
    if is_loose and _tolerance(answer) > LOOSEST * _largest(trial.data.x):
        return _unchecked(
            "each step is right alone, but the chain's tolerance could hide a fault between them"
        )
    return None


def _earlier_refusal(trial: Trial, ask: Ask) -> Comparison | None:
    """Only the last step has no output, so only its refusal is right."""
    if trial.outcome.status != "error":
        return None
    earlier = islice(trials_alone(trial, ask), len(trial.case.chain) - 1)
    for number, alone in enumerate(earlier, 1):
        if alone.verdict == "error":
            return Comparison("error", alone.outcome.message)
        if alone.outcome.status != "output":
            return _unchecked(f"step {number} gives no result alone, so the last may not have run")
    return None


def _unchecked(reason: str) -> Comparison:
    return Comparison("unsupported", reason)


def _tolerance(answer: Answer) -> float:
    return _largest(answer.tolerance)


def _largest(values: Array) -> float:
    return float(np.abs(values[np.isfinite(values)]).max(initial=0))
