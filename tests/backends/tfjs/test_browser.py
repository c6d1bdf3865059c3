"""TF.js on WebGL and WebGPU, live in Chromium."""

import os
import platform
import signal
import subprocess
import time

import pytest
from helpers import (
    CASES,
    SHIPPED,
    case,
    needs,
    padcheck,
    script_agrees_with_verdict,
    values,
)

from padcheck.backends.registry import backend_from
from padcheck.engine.judge import live_result
from padcheck.engine.workers.session import Session

pytestmark = pytest.mark.heavy

BROWSERS = ["tfjs-webgl", "tfjs-webgpu"]


@pytest.fixture(scope="module", params=BROWSERS)
def session(request):
    """Shaders are slow to compile, so these tests run only the cases that they look at."""
    needs(request.param)
    with Session(backend_from(request.param)) as started:
        yield started


def result_on(session, made):
    return live_result(made, session)


@pytest.mark.parametrize("op", ["max-pool", "avg-pool", "conv"])
def test_same_windows_shift_in_3d_only(session, op):
    result = result_on(session, SHIPPED[f"same-3d-{op}"])
    assert (values(result), result.cause, result.kind) == ([2, 4], "same-unclamped", "bug")
    assert result_on(session, SHIPPED[f"same-2d-{op}"]).verdict == "ok"


@pytest.mark.skipif(
    platform.machine() != "x86_64", reason="fused multiply-add rounds coordinates otherwise"
)
@pytest.mark.parametrize("method", ["linear", "nearest"])
def test_the_crop_falls_off_the_edge(session, method):
    result = result_on(session, SHIPPED[f"crop-56-to-28-{method}"])
    assert (values(result), result.cause) == ([1] * 27 + [-1000], "edge-rounding")
    assert result_on(session, SHIPPED["crop-55-to-28"]).verdict == "ok"
    # The cpu backend, which works in float64, fails this one: so it is the shader that ran.
    assert result_on(session, SHIPPED["crop-8-to-26"]).verdict == "ok"


def test_each_backend_misreads_box_indices_in_its_own_way(session):
    made = case("crop_and_resize", [2, 1, 1, 1], layout="NHWC", input=[5, 7], boxes=[[0, 0, 1, 1]], box_indices=[1], size=1)  # fmt: skip
    result = result_on(session, made)
    seen = {"tfjs-webgl": ([5], "box-index-ignored"), "tfjs-webgpu": ([0], "box-index-limited")}
    assert (values(result), result.cause) == seen[session.backend.name]


def test_the_gradient_of_a_partial_window_is_dropped(session):
    result = result_on(session, SHIPPED["ceil-avg-gradient"])
    assert values(result) == pytest.approx([1 / 3] * 3 + [0, 0])
    assert result.cause == "gradient-ignores-ceil"


def test_only_webgl_has_a_floor_under_its_maximum(session):
    result = result_on(session, SHIPPED["max-of-minus-infinity"])
    assert result.cause == ("max-starts-at-lowest" if "webgl" in session.backend.name else None)


def test_a_bad_shader_harms_no_later_case(session):
    five_axes = case("pad", [2, 2, 2], layout="DHW", pad=1, mode="reflect")
    session.ask(five_axes, five_axes.tensors())
    assert result_on(session, SHIPPED["same-2d-max-pool"]).verdict == "ok"


def test_a_large_tensor_crosses_to_the_page_and_back(session):
    assert result_on(session, case("pad", [300, 300], pad=1, value=float("inf"))).verdict == "ok"
    assert session.backend.settings()["chromium"][0].isdigit()


def test_a_script_fails_only_on_a_fault(session):
    script = script_agrees_with_verdict(session, SHIPPED["same-3d-max-pool"])
    assert "_CPU_FORWARD', false" in script.text
    right = script_agrees_with_verdict(session, case("max_pool", [20, 20], filter=2, stride=2))
    assert "scattered(" in right.text


def processes_naming(folder):
    """The parent of each live process whose command line holds the folder."""
    command = ["ps", "-A", "-ww", "-o", "ppid=,args="]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return [line.split(maxsplit=1) for line in lines if str(folder) in line]


@pytest.mark.parametrize("killed", ["worker", "group"])
def test_a_killed_worker_leaves_no_profile_or_process(tmp_path, monkeypatch, killed):
    needs("tfjs-webgl")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with Session(backend_from("tfjs-webgl")) as session:
        session.start()
        assert len(list(tmp_path.iterdir())) == 1
        (worker,) = [int(up) for up, line in processes_naming(tmp_path) if line.startswith("sh -c")]
        (os.kill if killed == "worker" else os.killpg)(worker, signal.SIGKILL)
        deadline = time.monotonic() + 30
        while processes_naming(tmp_path) and time.monotonic() < deadline:
            time.sleep(0.1)
        assert (processes_naming(tmp_path), list(tmp_path.iterdir())) == ([], [])


@pytest.mark.parametrize(
    ("browser", "words"), [("no-such-browser", "PADCHECK_CHROMIUM"), ("false", "can't start")]
)
def test_a_wrong_browser_is_named(browser, words):
    needs("tfjs-webgl")
    done = padcheck("run", CASES / "founding", "-b", "tfjs-webgl", env={"PADCHECK_CHROMIUM": browser})  # fmt: skip
    assert done.returncode == 2
    assert words in done.stderr
    assert browser in done.stderr
