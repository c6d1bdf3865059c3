import os
import signal
import subprocess
import time

import pytest
from helpers import PADCHECK, kernel, write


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
