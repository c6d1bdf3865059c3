"""From a case and a backend to a script that has been seen to fail."""

from __future__ import annotations

from typing import NamedTuple

from padcheck.core.case import Case
from padcheck.core.results import Result
from padcheck.core.trial import Trial
from padcheck.drivers.repro.script import Script, ScriptRun, script_for, try_script
from padcheck.drivers.run import Prepared, result_of
from padcheck.engine.workers.session import Session

STARTING_SECONDS = 30


class Repro(NamedTuple):
    result: Result
    script: Script | None = None
    """None where the backend has no mismatch on the case."""
    trial: ScriptRun | None = None


def reproduce(case: Case, session: Session) -> Repro:
    prepared = Prepared.of(case)
    outcome = session.ask(case, prepared.data)
    result = result_of(session.backend.name, prepared, outcome, session)
    if not result.is_mismatch:
        return Repro(result)
    script = script_for(session.backend, Trial(*prepared, outcome), result)
    return Repro(
        result, script, try_script(session.backend, script, session.timeout + STARTING_SECONDS)
    )
