import os
import sys

import pytest
from helpers import CASES, padcheck, read_json


@pytest.mark.heavy
@pytest.mark.skipif(sys.version_info >= (3, 13), reason="these releases have no wheels for it")
def test_bisect_names_a_real_release_which_then_runs_beside_the_installed_one(tmp_path):
    env = {"PADCHECK_CACHE": str(tmp_path)}
    which = [CASES, "-k", "ceil-avg-divisor"]
    done = padcheck(
        "bisect", *which, "-b", "onnxruntime", "--from", "1.20", "--to", "1.22", env=env
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Last release that gives value: 1.20.1\n  divisor-counts-overhang" in done.stdout
    assert "First release that gives ok: 1.21.0" in done.stdout
    (python,) = tmp_path.glob("releases/onnxruntime-1.20.1-*/bin/python")
    both = padcheck("run", *which, "-b", f"onnxruntime@{python}", "-b", "onnxruntime", "--opset", 19, "--json", tmp_path / "r.json")  # fmt: skip
    report = read_json(tmp_path / "r.json")
    assert (both.returncode, report["backends"][0]["version"]) == (1, "1.20.1")
    assert [result["verdict"] for result in report["cases"][0]["results"]] == ["value", "ok", "ok"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-b", "onnxruntime"], "pick one"),
        (["-b", "onnxruntime", "-k", "ceil-avg-divisor", "--from", "1.0; ls"], "isn't a release"),
        (["-b", f"mine={os.path.abspath(__file__)}:f", "-k", "ceil-avg-divisor"], "no releases"),
    ],
)
def test_bad_bisections_are_refused(flags, message):
    done = padcheck("bisect", CASES, *flags)
    assert (done.returncode, message in done.stderr) == (2, True)
