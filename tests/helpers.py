import json
import os
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from textwrap import dedent

import pytest
from click.testing import CliRunner

from padcheck.backends.registry import backend_from, backend_names, route_names, select
from padcheck.cli.main import cli
from padcheck.drivers.repro.script import script_for, try_script
from padcheck.drivers.run import run_cases
from padcheck.engine.judge import result_of, run_trial
from padcheck.formats.cases.load import load_cases
from padcheck.ops.registry import build_case

ROOT = Path(__file__).parent.parent
CASES = ROOT / "cases"
KERNELS = Path(__file__).parent / "kernels.py"
PADCHECK = [sys.executable, "-m", "padcheck"]
SHIPPED = {each.name: each for each in load_cases([CASES])}
EVERYDAY = [each.name for each in load_cases([CASES / "everyday.yaml"])]


class Running:
    heavy = True
    """Whether the test in progress is marked heavy. conftest.py keeps it up to date."""


def is_heavy(spec):
    name = spec.partition("@")[0].partition("+")[0] if isinstance(spec, str) else None
    return name in (*backend_names(), *route_names())


def may_start(spec):
    if not Running.heavy and is_heavy(spec):
        pytest.fail(f"this test uses {spec}, so mark it with @pytest.mark.heavy")


def needs(*backends):
    """Skips without a backend. With PADCHECK_REQUIRE_BACKENDS set, as in CI, that fails instead."""
    for name in backends:
        may_start(name)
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


def values(result):
    return result.output.values.ravel().tolist()


def padcheck(*arguments, cwd=".", env=None, **options):
    """Runs the command as if at 80 columns. Importing it takes longer than most commands do, so
    it gets a process of its own only with `env`, or with options for subprocess.run."""
    arguments, columns = list(map(str, arguments)), {"COLUMNS": "80"}
    if env is None and not options:
        with chdir(cwd):
            ran = CliRunner().invoke(cli, arguments, env=columns, catch_exceptions=False, prog_name="padcheck")  # fmt: skip
        return subprocess.CompletedProcess(arguments, ran.exit_code, ran.stdout, ran.stderr)
    options |= {"cwd": cwd, "env": os.environ | columns | (env or {})}
    done = subprocess.run([*PADCHECK, *arguments], capture_output=True, text=True, **options)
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


def assert_each_is_right_in_one_call(session, cases):
    tasks = [(each, each.tensors()) for each in cases]
    outcomes = session.call_fused(list(session.spell(tasks)[1].values()))
    for (each, data), outcome in zip(tasks, outcomes, strict=True):
        assert outcome.values.tolist() == each.answer(data).values.tolist(), session.backend.name
