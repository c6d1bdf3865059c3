"""Writes a mismatch's script in its backend's language, and runs it."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import wrap
from typing import IO, NamedTuple

from padcheck.backends.backend import NO_TELEMETRY, Backend
from padcheck.core.case import Case
from padcheck.core.diagnosis import UNKNOWN
from padcheck.core.results import Result
from padcheck.core.text import printable
from padcheck.core.trial import Trial
from padcheck.drivers.repro.check import check_for
from padcheck.engine.workers.memory import FOR_ANY_CALL, MemoryWatch, allowance


class Script(NamedTuple):
    text: str
    language: str
    memory: int
    """The bytes that a trial run may take."""

    @property
    def suffix(self) -> str:
        return {"python": ".py", "javascript": ".js"}[self.language]


class ScriptRun(NamedTuple):
    """What a script did when it was run."""

    reproduces: bool
    output: str


def can_script(backend: Backend, case: Case) -> bool:
    """Where steps are never joined, there is no one call to write down."""
    return len(case.chain) == 1 or not backend.takes_one_step_at_a_time


def script_for(backend: Backend, mismatch: Trial, result: Result) -> Script:
    """The backend must have been started, since its facts decide how it spells the case."""
    case = mismatch.case
    call = backend.spell_case(case, mismatch.data)
    check = check_for(mismatch, call)
    cause = [] if result.cause == UNKNOWN and not case.is_chain else [f"Seen: {result.message}."]
    heading = [line for text in (case.describe(), *cause) for line in wrap(printable(text), 92)]
    memory = allowance(case) + FOR_ANY_CALL  # The script also has a framework to import.
    return Script(backend.script(case, call, check, heading), backend.language, memory)


def try_script(backend: Backend, script: Script, timeout: float) -> ScriptRun:
    """A script that fails before it prints what it expects is broken, and reproduces nothing."""
    with TemporaryDirectory() as folder:
        path, log = Path(folder, f"repro{script.suffix}"), Path(folder, "errors")
        path.write_text(script.text, encoding="utf-8")
        command, env = backend.script_command(path)
        with (
            log.open("wb") as errors,
            Path(folder, "output").open("w+", errors="replace") as printed,
        ):
            env = os.environ | dict(env) | NO_TELEMETRY
            status = _run(command, env, printed, errors, timeout, script.memory)
            printed.seek(0)
            output = printed.read(20_000)
        if "actual:" not in output:
            lines = log.read_text(errors="replace").splitlines()
            said = [
                line.strip() for line in lines if re.search(r"Error\b|Exception\b|Fail\b", line)
            ]
            ending = (
                f"(it {status})" if isinstance(status, str) else f"(it ends with status {status})"
            )
            output += (said[-1][:400] if said else ending) + "\n"
    return ScriptRun(status != 0 and "expected:" in output, output)


def _run(
    command: list[str],
    env: dict[str, str],
    output: IO[str],
    errors: IO[bytes],
    timeout: float,
    memory: int,
) -> int | str:
    """The exit status, or why the script was stopped."""
    with subprocess.Popen(
        command,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=errors,
        start_new_session=True,
    ) as child:
        watch, deadline = MemoryWatch(child.pid, memory), time.monotonic() + timeout
        try:
            while time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    return child.wait(0.25)
                if watch.is_exceeded():
                    return str(watch)
            return "hangs"
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
