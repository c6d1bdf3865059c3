import os
import signal
import subprocess
import time

import pytest
from helpers import PADCHECK, case, kernel, padcheck, results_on, write

from padcheck.backends.registry import backend_from
from padcheck.drivers.repro.script import Script, try_script


def named(*names):
    return [case("max_pool", [4], filter=2, stride=2, name=name) for name in names]


def test_a_misbehaving_case_costs_only_itself():
    names = ["abort", "fine", "hang", "noisy", "exit", "refuse", "decline", "none", "last"]
    results = results_on(kernel("by_name"), named(*names), timeout=2)
    verdicts = ["crash", "ok", "timeout", "ok", "crash", "error", "unsupported", "shape", "ok"]
    assert [result.verdict for result in results] == verdicts
    assert "last words" in results[0].message
    assert results[6].message == "not written yet"


def test_a_small_case_that_fills_memory_is_stopped():
    greedy, fine = results_on(kernel("by_name"), named("greedy", "fine"))
    assert (greedy.verdict, fine.verdict) == ("crash", "ok")
    assert "took over 2 GiB of memory" in greedy.message


def test_a_repro_script_that_fills_memory_is_stopped():
    text = "import time\nprint('expected: 1', flush=True)\nheld = []\n"
    text += "for _ in range(100):\n    held.append(b'x' * 2**25)\n    time.sleep(0.02)"
    trial = try_script(backend_from("onnxruntime"), Script(text, "python", 2**30), 60)
    assert trial == (True, "expected: 1\n(it took over 1 GiB of memory, and was stopped)\n")


def test_a_kernel_gets_channels_first_data_and_filled_in_keys(tmp_path):
    source = """
        def check(case, x, weights):
            assert (x.shape, x.dtype, weights.shape) == ((1, 2, 3), "float32", (2, 2, 1))
            assert x.tolist() == [[[1, 3, 5], [2, 4, 6]]]
            assert (case.stride, case.dilation, case.pad) == ((1,), (1,), ((0, 0),))
            assert (case.groups, case.out_channels, case.bias) == (1, 2, None)
            return weights[:, :, 0] @ x
    """
    made = case("conv", [1, 3, 2], layout="NWC", input="ramp", filter=1, pad=0)
    spec = f"mine={write(tmp_path / 'k.py', source)}:check"
    results = results_on(spec, [made, made.changed(grad="input")])
    assert [result.verdict for result in results] == ["ok", "unsupported"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def other(): pass", "no attribute 'f'"),
        ("def f(:", "SyntaxError"),
        ("exit(7)", "status 7"),
    ],
)
def test_a_named_backend_that_cannot_start_exits_2(tmp_path, source, message):
    write(tmp_path / "k.py", source)
    write(tmp_path / "c.yaml", "{op: max_pool, shape: [4], filter: 2, stride: 2}")
    done = padcheck("run", ".", "-b", "mine=k.py:f", "-b", kernel("right", "b"), "--exit-zero", cwd=tmp_path)  # fmt: skip
    assert done.returncode == 2
    assert "mine can't start" in done.stderr
    assert message in done.stderr


def wait_for(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return bool(state.strip()) and not state.strip().startswith("Z")


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_no_process_outlives_an_interrupted_run(tmp_path, number, status):
    path = write(tmp_path / "hang.yaml", "{op: max_pool, shape: [4], filter: 2, stride: 2}")
    marker = tmp_path / "pids"
    with subprocess.Popen(
        [*PADCHECK, "run", path, "-b", kernel("by_name")],
        env=os.environ | {"PID_FILE": str(marker)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        assert wait_for(marker.exists)
        run.send_signal(number)
        assert b"Traceback" not in run.communicate(timeout=30)[1]
    assert run.returncode == status
    assert wait_for(lambda: not any(map(is_running, marker.read_text().split())))
