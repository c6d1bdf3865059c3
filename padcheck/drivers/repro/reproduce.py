"""From a case and a backend to a script that has been seen to fail."""

from __future__ import annotations

from itertools import islice
from typing import NamedTuple

from padcheck.core.case import Case
from padcheck.core.chain import steps_alone
from padcheck.core.errors import BadInput
from padcheck.core.results import Result
from padcheck.core.trial import Trial
from padcheck.drivers.repro.script import Script, ScriptRun, can_script, script_for, try_script
from padcheck.engine.judge import result_of, run_trial
from padcheck.engine.workers.session import Session

STARTING_SECONDS = 30


class Repro(NamedTuple):
    case: Case
    """The one that the script runs."""
    result: Result
    script: Script | None = None
    """None where the backend has no mismatch on the case."""
    run: ScriptRun | None = None


def reproduce(case: Case, session: Session) -> Repro:
    trial = run_trial(case, session)
    result = result_of(session.backend.name, trial, session)
    if not result.is_mismatch:
        return Repro(case, result)
    if not can_script(session.backend, case):
        return reproduce(_wrong_step(trial, result), session)
    script = script_for(session.backend, trial, result)
    run = try_script(session.backend, script, session.timeout + STARTING_SECONDS)
    return Repro(case, result, script, run)


def _wrong_step(trial: Trial, result: Result) -> Case:
    if result.step is None:
        why = f"{result.backend} gets one step at a time, and none is wrong alone"
        raise BadInput(f"{trial.case.name}: {why}, so no script can show the fault; leave it out")
    alone = steps_alone(trial.case.chain, trial.data.x)
    step, data = next(islice(alone, result.step - 1, None))
    return step.with_input(data.x)
