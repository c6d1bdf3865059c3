"""Shrinks a failing case for as long as it fails in the same way."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from padcheck.core.case import Case
from padcheck.core.diagnosis import UNKNOWN, UNNAMED_CAUSES
from padcheck.core.results import Result
from padcheck.core.text import without_numbers
from padcheck.core.verdict import Verdict
from padcheck.drivers.sweep.order import smaller_cases
from padcheck.drivers.sweep.suspicions import Suspicion
from padcheck.engine.diagnosis.suspects import suspect
from padcheck.engine.judge import live_result, run_trial
from padcheck.engine.workers.session import Session


class Tried(NamedTuple):
    verdict: Verdict
    is_alike: bool
    """Whether it fails in the way that is looked for."""


class Shrunk(NamedTuple):
    case: Case
    right: list[Case]
    """The cases one step smaller that the backend got right."""


def shrunk(case: Case, try_out: Callable[[Case], Tried], tries: int) -> Shrunk:
    while True:
        right: list[Case] = []
        for candidate in smaller_cases(case):
            if (tries := tries - 1) < 0:
                return Shrunk(case, right)
            verdict, is_alike = try_out(candidate)
            if is_alike:
                case = candidate
                break
            if verdict == "ok":
                right.append(candidate)
        else:
            return Shrunk(case, right)


def diagnosed(session: Session, holds: Callable[[Case, Result], bool], case: Case) -> Tried:
    result = live_result(case, session)
    return Tried(result.verdict, holds(case, result))


def suspected(session: Session, suspicion: Suspicion, is_sole: bool, case: Case) -> Tried:
    """By the test that the sweep puts to each of its failures, which is far quicker."""
    if case.is_chain:
        return diagnosed(session, partial(bears_out, suspicion, is_sole=is_sole), case)
    trial = run_trial(case, session)
    verdict = trial.verdict
    if not _shows_alike(suspicion, case, verdict, trial.outcome.message):
        return Tried(verdict, False)
    is_refusal = verdict == "error"
    if suspicion.cause == UNKNOWN and is_refusal:
        return Tried(verdict, True)
    with np.errstate(all="ignore"):
        causes = suspect(trial, session.ask).causes or (UNKNOWN,)
    if suspicion.cause == UNKNOWN:
        return Tried(verdict, causes[0] in UNNAMED_CAUSES)
    # A refusal's suspects go by its traits, so there are usually several.
    has_rivals = len(causes) > 1 and is_sole and not is_refusal
    return Tried(verdict, suspicion.cause in causes and not has_rivals)


def bears_out(suspicion: Suspicion, case: Case, result: Result, is_sole: bool) -> bool:
    causes = {*result.causes, *result.other_causes}
    fits = causes == {suspicion.cause} if is_sole else suspicion.cause in causes
    # A sweep doesn't search every failure for a geometry, so an unexplained one may have one.
    fits = fits or (suspicion.cause == UNKNOWN and result.cause in UNNAMED_CAUSES)
    # A pair that fails for one of its steps alone no longer shows what fusing them does.
    is_whole = result.step is None
    return fits and is_whole and _shows_alike(suspicion, case, result.verdict, result.said)


def _shows_alike(suspicion: Suspicion, case: Case, verdict: Verdict, said: str) -> bool:
    verdicts = [suspicion.verdict] if suspicion.verdict else ["shape", "value"]
    refusal = without_numbers(said) if verdict == "error" else ""
    keeps_rank = suspicion.cause != UNKNOWN or suspicion.rank == case.rank
    return verdict in verdicts and refusal == suspicion.refusal and keeps_rank
