import os
import sys

import pytest
from helpers import CASES, needs, padcheck, read_json, results_on, values, write

from padcheck.formats.cases.load import load_cases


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


@pytest.mark.heavy
def test_bisect_starts_old_tfjs_and_finds_where_its_strided_pointwise_conv_was_fixed(tmp_path):
    """https://github.com/tensorflow/tfjs/issues/1270"""
    needs("tfjs-cpu")
    file = write(
        tmp_path / "c.yaml",
        """
        {op: conv, shape: [1, 4, 4, 1], layout: NHWC, input: ramp, filter: 1, stride: 2, pad: same,
         out_channels: 2, weights: [1, 10], expect: {values: [1, 10, 3, 30, 9, 90, 11, 110]}}
        """,
    )
    span = ["--from", "0.15.2", "--to", "1.0.0"]
    done = padcheck("bisect", file, "-b", "tfjs-cpu", *span, env={"PADCHECK_CACHE": str(tmp_path)})
    assert (done.returncode, "won't start" in done.stdout) == (0, False), done.stdout + done.stderr
    assert "Last release that gives value: 0.15.2" in done.stdout
    assert "First release that gives ok: 0.15.3" in done.stdout
    (old,) = results_on(f"tfjs-cpu@{tmp_path}/releases/tfjs-cpu-0.15.2", load_cases([file]))
    assert values(old) == [6, 60, 8, 80, 14, 140, 16, 160]
