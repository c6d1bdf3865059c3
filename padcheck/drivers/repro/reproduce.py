"""From a case and a backend to a script that has been seen to fail."""

from __future__ import annotations

from typing import NamedTuple

from padcheck.core.case import Case
from padcheck.core.results import Result
from padcheck.drivers.repro.script import Script, ScriptRun, script_for, try_script
from padcheck.engine.judge import result_of, run_trial
from padcheck.engine.workers.session import Session

STARTING_SECONDS = 30


class Repro(NamedTuple):
    result: Result
    script: Script | None = None
    """None where the backend has no mismatch on the case."""
    run: ScriptRun | None = None


def reproduce(case: Case, session: Session) -> Repro:
    trial = run_trial(case, session)
    result = result_of(session.backend.name, trial, session)
    if not result.is_mismatch:
        return Repro(result)
    script = script_for(session.backend, trial, result)
    run = try_script(session.backend, script, session.timeout + STARTING_SECONDS)
    return Repro(result, script, run)
