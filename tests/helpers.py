import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from padcheck.backends.registry import backend_from, select
from padcheck.drivers.repro.script import script_for, try_script
from padcheck.drivers.run import run_cases
from padcheck.engine.judge import result_of, run_trial
from padcheck.ops.registry import build_case

ROOT = Path(__file__).parent.parent
CASES = ROOT / "cases"
KERNELS = Path(__file__).parent / "kernels.py"
PADCHECK = [sys.executable, "-m", "padcheck"]


def needs(*backends):
    """Skips without a backend. With PADCHECK_REQUIRE_BACKENDS set, as in CI, that fails instead."""
    for name in backends:
        backend = backend_from(name)
        if reason := backend.unavailable():
            pytest.skip(f"{name}: {reason}")
        if remedy := backend.missing():
            give_up = pytest.fail if os.environ.get("PADCHECK_REQUIRE_BACKENDS") else pytest.skip
            give_up(f"{name} isn't installed: {remedy}")


def kernel(function, label="mine"):
    return f"{label}={KERNELS}:{function}"


def case(op, shape, **keys):
    return build_case({"op": op, "shape": shape, **keys})


def reference(op, shape, **keys):
    made = case(op, shape, **keys)
    return made.in_layout(made.answer(made.tensors()).values).tolist()


def results_on(spec, cases, **options):
    run = run_cases(cases, select([spec], options.pop("opset", None)), **options)
    assert [backend.failure for backend in run.backends] == [None]
    return [each.results[0] for each in run.cases]


def padcheck(*arguments, **options):
    """Runs the real command in a process of its own, as if at 80 columns."""
    env = os.environ | {"COLUMNS": "80"} | options.pop("env", {})
    command = [*PADCHECK, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=env, check=False, **options)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def read_json(path):
    def refuse(constant):
        raise AssertionError(f"{constant} isn't JSON")

    return json.loads(path.read_text(), parse_constant=refuse)


def script_agrees_with_verdict(session, made):
    """Writes and runs the case's repro script, which must fail if and only if the backend does."""
    tried = run_trial(made, session)
    result = result_of(session.backend.name, tried, session)
    script = script_for(session.backend, tried, result)
    trial = try_script(session.backend, script, 300)
    assert trial.reproduces == result.is_mismatch, script.text + trial.output
    assert ("actual:" in trial.output) == (result.verdict in ("ok", "value", "shape")), trial.output
    return script
