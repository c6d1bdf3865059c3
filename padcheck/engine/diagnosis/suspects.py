"""The causes that fit a mismatch, untested, which is all that a sweep can afford for each one."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from math import inf
from typing import NamedTuple

from padcheck.core.case import Case
from padcheck.core.diagnosis import LOW_PRECISION
from padcheck.core.probing import Ask
from padcheck.core.reading import Reading
from padcheck.core.spread import largest
from padcheck.core.trial import Trial
from padcheck.engine.diagnosis.evidence import (
    fitting,
    fitting_measurements,
    fitting_pairs,
    wrongly_sized_forward,
)
from padcheck.engine.diagnosis.low_precision import as_rounding, seems_rounded
from padcheck.engine.diagnosis.readings import readings
from padcheck.ops.registry import op_of

AFTER_A_SEARCH = 2
FAR_OFF = 1 / 16
"""As a share of the largest right value. It is sixteen of bfloat16's roundings."""


class Suspects(NamedTuple):
    causes: tuple[str, ...] = ()
    doubt: int = 0
    """0 if each reproduces the output alone, 1 for weaker evidence, and more after a search."""


def suspect(trial: Trial, ask: Ask, search: bool = True) -> Suspects:
    """The causes that fit, untested. Without `search`, it gives up if no single cause fits."""
    case, _, _, outcome = trial
    if outcome.status == "timeout" or (outcome.status == "crash" and not case.has_output):
        return Suspects()
    forward = wrongly_sized_forward(case, ask) if outcome.status == "error" else None
    if forward and (causes := suspect(forward, ask, search).causes):
        return Suspects(causes, 1)
    if outcome.status != "output":
        return suspects_of_refusal(case, emptying_causes(trial))
    # Testing for rounding is slow, and it seldom explains a large error, so then it comes second.
    is_far_off = _is_far_off(trial)
    if not is_far_off and seems_rounded(trial, ask):
        return Suspects((LOW_PRECISION,))
    singles = list(readings(case))
    shown, silent = fitting(trial, singles)
    if is_far_off and not shown and seems_rounded(trial, ask):
        return Suspects((LOW_PRECISION,))
    if outcome.is_empty:
        return suspects_of_refusal(case, _first_causes(silent))
    if not (shown or silent) and (rounding := as_rounding(trial, ask)):
        trial, ask = rounding
        shown, silent = fitting(trial, singles)
    if shown:
        return Suspects(_first_causes(shown))
    if silent:
        # In the right shape, these only leave the wrong cells undefined, and a pair may give them.
        pairs = fitting_pairs(trial, singles, ask) if trial.verdict == "value" else []
        return Suspects(_first_causes([*silent, *pairs]), 1)
    if not search:
        return Suspects()
    found = fitting_pairs(trial, singles, ask) or islice(fitting_measurements(trial, ask), 1)
    causes = _first_causes(found)
    return Suspects(causes, AFTER_A_SEARCH) if causes else Suspects()


def _is_far_off(trial: Trial) -> bool:
    answer, got = trial.answer, trial.outcome.values
    if answer is None or got is None or got.shape != answer.values.shape:
        return False
    return FAR_OFF * largest(abs(answer.values)) < largest(abs(got - answer.values)) < inf


def emptying_causes(refused: Trial) -> tuple[str, ...]:
    """Those by which the case would have no output, so that an error is only to be expected."""
    case, _, _, outcome = refused
    moved = readings(case, op_of(case).geometry_causes) if outcome.status == "error" else ()
    return _first_causes(each for each in moved if each.predicts_nothing_like(outcome))


def suspects_of_refusal(case: Case, emptying: Iterable[str]) -> Suspects:
    patterns = [refusal.cause for refusal in op_of(case).refusals(case)]
    return Suspects(tuple(dict.fromkeys([*emptying, *patterns])), 1)


def _first_causes(found: Iterable[Reading]) -> tuple[str, ...]:
    """A pair counts toward its first cause, which is the one that moves windows."""
    return tuple(dict.fromkeys(reading.causes[0] for reading in found))
