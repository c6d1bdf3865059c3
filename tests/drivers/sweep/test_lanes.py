"""A sweep's processes are forks of its first. All end with it, and a lost one is a clear error."""

import psutil
import pytest
from helpers import KERNELS, padcheck, read_json, write

SPACE = "{op: [max_pool, avg_pool], rank: 1}"
KERNEL = """
    import os, signal, sys
    import psutil
    sys.path.append({tests!r})
    from kernels import same_unclamped
    lanes = [p for p in psutil.Process().parents() if "serve()" in " ".join(p.cmdline())]
    with open("lanes", "a") as listed:
        print(*[lane.pid for lane in lanes], file=listed)
    def f(case, x, weights):
        if len(lanes) == {doomed}:
            os.kill(lanes[0].pid, signal.SIGKILL)
        return same_unclamped(case, x, weights)
"""


def sweep(folder, jobs, doomed=None):
    """`doomed` is 1 for the first lane, and 2 for its forks."""
    write(folder / "k.py", KERNEL.format(tests=str(KERNELS.parent), doomed=doomed))
    flags = ["--space", write(folder / "s.yaml", SPACE), "--jobs", jobs, "--json", "r.json"]
    done = padcheck("sweep", "-b", "mine=k.py:f", *flags, cwd=folder)
    return done, set(map(int, (folder / "lanes").read_text().split()))


@pytest.mark.heavy
def test_three_lanes_find_what_one_does_and_none_is_left(tmp_path):
    sweep(tmp_path, "1")
    alone = read_json(tmp_path / "r.json")
    _, lanes = sweep(tmp_path, "3")
    assert len(lanes) == 3
    assert read_json(tmp_path / "r.json") == alone
    assert alone["findings"]
    assert not any(map(psutil.pid_exists, lanes))


@pytest.mark.parametrize("doomed", [1, 2])
def test_a_lane_that_is_killed_ends_the_sweep_with_a_clear_error(tmp_path, doomed):
    done, _ = sweep(tmp_path, "2", doomed)
    assert done.returncode == 2
    assert "a sweep process ended early" in done.stderr
