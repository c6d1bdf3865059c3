"""The reports, reproduced on the real frameworks at their pinned versions."""

import platform
import re

import numpy as np
import pytest
from helpers import EVERYDAY, SHIPPED, kernel, needs, values
from reading import report_of, words

from padcheck.backends.registry import select
from padcheck.core.run import Run
from padcheck.drivers.faults import faults_in
from padcheck.drivers.run import run_cases, with_stated
from padcheck.present.terminal.view import Step, View

TFJS = ["tfjs-cpu", "tfjs-wasm"]
x86_rounding = pytest.mark.skipif(
    platform.machine() != "x86_64", reason="fused multiply-add rounds coordinates otherwise"
)


def test_the_reference_gives_every_stated_answer():
    run = run_cases(list(SHIPPED.values()), select([kernel("right")]))
    assert [(case.name, result.backend) for case, result in run.mismatches] == []
    assert run.tally()["expect", False]["ok"] > 45


@pytest.mark.parametrize("backend", TFJS)
@pytest.mark.parametrize("op", ["max-pool", "avg-pool", "conv"])
def test_tfjs_shifts_same_windows_in_3d_only(shipped, backend, op):
    assert values(shipped(backend)[f"same-3d-{op}"]) == [2, 4]
    assert shipped(backend)[f"same-2d-{op}"].verdict == "ok"


@pytest.mark.parametrize("backend", ["tensorflow", "jax"])
def test_same_padding_is_right(shipped, backend):
    prefixes = ("tf-2016", "same-3d", "same-2d", "same-stride")
    verdicts = [r.verdict for name, r in shipped(backend).items() if name.startswith(prefixes)]
    assert verdicts == ["ok"] * 20


@pytest.mark.parametrize("backend", ["torch", "onnxruntime", "tfjs-cpu"])
def test_ceil_allows_a_partial_window(shipped, backend):
    assert values(shipped(backend)["ceil-three-readings"]) == [11, 12, 15, 16]


@pytest.mark.parametrize("backend", [pytest.param("tensorflow", marks=x86_rounding), *TFJS])
@pytest.mark.parametrize("method", ["linear", "nearest"])
def test_the_crop_falls_off_the_edge(shipped, backend, method):
    assert values(shipped(backend)[f"crop-56-to-28-{method}"]) == [1] * 27 + [-1000]
    assert shipped(backend)["crop-55-to-28"].verdict == "ok"


@pytest.mark.parametrize(("backend", "told"), [("torch", "ok"), ("onnxruntime", "error")])
def test_unpooling_guesses_15_for_14(shipped, backend, told):
    plane = shipped(backend)["unpool-14-size-guessed"].output.values[0, 0]
    assert (plane.shape, np.argwhere(plane == 196).tolist()) == ((15, 15), [[13, 0]])
    assert shipped(backend)["unpool-14-size-passed"].verdict == told
    assert shipped(backend)["unpool-56-outer-layer"].verdict == "ok"


@pytest.mark.heavy
def test_onnxruntime_shifts_a_stride_4_same_conv(shipped):
    assert values(shipped("onnxruntime")["same-stride-4-conv"]) == [2, 6]
    assert shipped("onnxruntime")["same-stride-3-conv"].verdict == "ok"


@pytest.mark.parametrize(
    ("backend", "ok"),
    [("torch", 15), ("tensorflow", 18), ("jax", 16), ("onnxruntime", 19), ("tfjs-cpu", 18)],
)
def test_everyday_layers_raise_no_alarm(shipped, backend, ok):
    results = [shipped(backend)[name] for name in EVERYDAY]
    # TensorFlow's CPU kernels do refuse channels first, and oneDNN changes which of them do.
    refused = [r for r in results if (backend, r.cause) == ("tensorflow", "layout-refused")]
    verdicts = [r.verdict for r in results if r not in refused]
    ok -= len(refused)
    assert set(verdicts) <= {"ok", "unsupported"}
    assert verdicts.count("ok") == ok


@pytest.mark.heavy
@pytest.mark.parametrize("only", [None, "onnxruntime"])
def test_the_first_run_fits_in_120_lines_and_names_every_fault(shipped, only):
    """It is put together from `shipped`, so that no backend runs the cases twice."""
    selection = select([])
    absent = [each for each in selection.backends if only not in (None, each.name)]
    present = [each for each in selection.backends if each not in absent]
    needs("onnxruntime")
    cases = [
        with_stated(made, *[shipped(each.name)[name] for each in present])
        for name, made in SHIPPED.items()
    ]
    left_out = selection.left_out | {each.name: "not installed" for each in absent}
    run = Run(cases, [each.info() for each in present], left_out)
    step = Step("see the first fault worked out", ["padcheck", "explain"])
    printed = report_of(run, View(step_for=lambda _: step))
    lines = printed.splitlines()
    assert len(lines) < 120
    assert max(map(len, lines)) <= 80
    first_screen = words(" ".join(lines[:24]))
    assert "same-unclamped on onnxruntime" in first_screen
    assert "every window starts one cell late" in first_screen
    rows = [words(row) for row in re.split(r"\n(?=  \S)", printed)]
    for fault in faults_in(cases):
        assert any(all(word in row for word in (fault.cause, *fault.backends)) for row in rows)
    in_full = words(report_of(run, View(verbose=True)))
    assert not re.search(r"[^+] 1 (window|cell|case|channel|row)s", in_full)
