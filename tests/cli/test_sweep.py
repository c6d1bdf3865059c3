import json
import signal
import subprocess

import pytest
from helpers import KERNELS, PADCHECK, kernel, padcheck, read_json, results_on, write

from padcheck.formats.cases.load import load_cases

SMALL = "{op: [max_pool, avg_pool], rank: 1, size: 2..4, filter: 1..2, stride: 1..3, dilation: 1, pad: [valid, same]}"


@pytest.mark.usefixtures("kept_workers")
def test_shards_merge_into_the_whole_sweep_and_findings_run_as_cases(tmp_path):
    flags = ["--space", write(tmp_path / "s.yaml", SMALL), "-b", kernel("same_unclamped"), "--jobs", 1]  # fmt: skip
    assert padcheck("sweep", *flags, "--json", tmp_path / "whole.json").returncode == 1
    shards = [tmp_path / f"{number}.json" for number in (1, 2, 3)]
    for number, shard in enumerate(shards, 1):
        padcheck("sweep", *flags, "--shard", f"{number}/3", "--json", shard)
    merged = padcheck("merge", *shards, "--json", tmp_path / "all.json", "--out", tmp_path / "out")
    assert merged.returncode == 1
    assert read_json(tmp_path / "all.json") == read_json(tmp_path / "whole.json")
    results = results_on(kernel("same_unclamped"), load_cases([tmp_path / "out"]))
    assert [result.cause for result in results] == ["same-unclamped"] * 2
    assert "shard 3/3 is missing" in padcheck("merge", *shards[:2]).stderr
    assert "give each once" in padcheck("merge", *shards, shards[0]).stderr


def test_a_budget_takes_the_simplest_cases_and_says_its_share():
    done = padcheck("sweep", "-b", kernel("right"), "--op", "conv", "--budget", "0.01", "--jobs", 1)
    assert done.returncode == 0
    assert "%), simplest first: no findings." in " ".join(done.stdout.split())


def test_ctrl_c_reports_what_was_found_so_far(tmp_path):
    source = f"""
        import os, signal, sys, time
        sys.path.append({str(KERNELS.parent)!r})
        from kernels import same_unclamped
        def f(case, x, weights):
            if x.size == 50:
                os.kill(int(open({str(tmp_path / "pid")!r}).read()), signal.SIGINT)
                time.sleep(600)
            return same_unclamped(case, x, weights)
    """
    space = write(tmp_path / "s.yaml", "{op: max_pool, rank: 1, size: [2, 50]}")
    flags = ["--space", space, "--jobs", "1", "--json", tmp_path / "r.json"]
    with subprocess.Popen(
        [*PADCHECK, "sweep", "-b", f"mine={write(tmp_path / 'k.py', source)}:f", *flags],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as sweep:
        (tmp_path / "pid").write_text(str(sweep.pid))
        printed = sweep.communicate(timeout=120)[0]
    assert sweep.returncode == 130
    assert b"Interrupted after 384 of 768 cases (50%)" in printed
    assert json.loads((tmp_path / "r.json").read_text())["findings"][0]["cause"] == "same-unclamped"
