import os
import signal
import threading

import pytest
from helpers import kernel, write

from padcheck.backends.registry import select
from padcheck.drivers.sweep.document import sweep_document
from padcheck.drivers.sweep.sweep import run_sweep
from padcheck.formats.json_report import json_text
from padcheck.formats.ranges import read_ranges

SMALL = "{op: [max_pool, avg_pool], rank: 1, size: 1..5, dilation: 1, pad: [valid, same, 1]}"


@pytest.mark.heavy
def test_a_dask_cluster_that_loses_a_worker_gives_the_same_findings(tmp_path):
    distributed = pytest.importorskip("distributed")
    ranges, spec = read_ranges(write(tmp_path / "s.yaml", SMALL)), kernel("same_unclamped")
    local = run_sweep(ranges, select([spec]), jobs=1)
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}  # fmt: skip
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        victim, killed = next(iter(client.run(os.getpid).values())), threading.Event()

        def kill_midway(stage, done, total):
            if stage == "Checking" and 0 < done < total and not killed.is_set():
                os.kill(victim, signal.SIGKILL)
                killed.set()

        remote = run_sweep(ranges, select([spec]), scheduler=cluster.scheduler_address, progress=kill_midway)  # fmt: skip
    assert killed.is_set()
    assert json_text(sweep_document(remote, remote.as_run())) == json_text(
        sweep_document(local, local.as_run())
    )
