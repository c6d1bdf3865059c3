import itertools
import json
import os
import signal
import subprocess
import threading

import pytest
from helpers import KERNELS, PADCHECK, case, kernel, needs, padcheck, read_json, results_on, write

from padcheck.backends.registry import select
from padcheck.core.errors import BadInput
from padcheck.core.ranges import Ranges
from padcheck.core.space import pairwise
from padcheck.drivers.sweep.document import sweep_document
from padcheck.drivers.sweep.order import size_of, smaller_cases
from padcheck.drivers.sweep.space import Space
from padcheck.drivers.sweep.sweep import run_sweep
from padcheck.engine.workers.session import Session
from padcheck.formats.cases.load import load_cases
from padcheck.formats.json_report import json_text
from padcheck.formats.ranges import read_ranges

SMALL = "{op: [max_pool, avg_pool], rank: 1, size: 1..5, dilation: 1, pad: [valid, same, 1]}"


def swept(spec, jobs=1, options=None, **ranges):
    ranges = Ranges.model_validate({"mixed": False} | ranges)
    sweep = run_sweep(ranges, select([spec]), jobs=jobs, **options or {})
    assert sweep.problems == []
    return sweep


def geometry(finding):
    keys = finding.case.file_keys()
    return {key: keys[key] for key in keys if key not in ("name", "description", "op", "layout")}


def test_pairwise_rows_hold_every_pair_of_levels():
    factors = {f"f{n}": range(2 + n % 16) for n in range(18)}
    part = pairwise((0,), factors, dict)
    rows = [part.keys(index) for index in range(part.length)]
    for a, b in itertools.combinations(factors, 2):
        assert len({(row[a], row[b]) for row in rows}) == len(factors[a]) * len(factors[b])


def test_the_default_space_is_complete_on_each_axis():
    space = Space(Ranges(op=("avg_pool",), mixed=False))
    # Sizes, filters, strides, dilations; 5 pads with and without ceil and 2 without; count_pad.
    assert space.total == 6 * (8 * 4 * 4 * 2) * (5 * 2 + 2) * 2


def test_a_finding_has_a_checked_condition_and_the_smallest_case():
    (finding,) = swept(kernel("same_unclamped"), op="max_pool", rank=1, dilation=1, pad=["valid", "same"]).findings  # fmt: skip
    negative = sum((-(-n // s) - 1) * s + k < n for n in range(1, 9) for k in range(1, 5) for s in range(1, 5))  # fmt: skip
    assert finding.cause == "same-unclamped"
    assert finding.condition == f"same needs total padding < 0: {finding.count} of {negative} fail, no others"  # fmt: skip
    assert geometry(finding) == {"shape": [2], "filter": 1, "stride": 2, "pad": "same"}


def test_a_finding_is_shrunk_below_the_ranges():
    ranges = {"op": "conv", "rank": 3, "size": 41, "filter": 3, "stride": 2, "pad": "same"}
    (finding,) = swept(kernel("filter_flipped"), **ranges).findings
    assert (finding.cause, geometry(finding)) == ("filter-flipped", {"shape": [1], "filter": 2, "pad": "same"})  # fmt: skip


def test_every_step_of_shrinking_is_smaller():
    made = case("conv", [2, 9, 7, 4], layout="NHWC", groups=4, filter=3, pad=[[1, 2], 1], bias=[1] * 4)  # fmt: skip
    steps = list(smaller_cases(made))
    assert len(steps) > 15
    assert all(size_of(step) < size_of(made) for step in steps)


def test_a_right_kernel_has_no_findings():
    ranges = {"op": ["conv", "max_pool", "avg_pool"], "rank": 1, "size": "1..5", "mixed": True}
    sweep = swept(kernel("right"), jobs=2, **ranges)
    assert (sweep.findings, sweep.reduction.unconfirmed, sweep.exit_status) == ([], {}, 0)
    assert sweep.checked["mine"] > 7000


@pytest.mark.parametrize(
    ("function", "op"),
    [
        ("same_wrong_side", "avg_pool"),
        ("same_ignores_dilation", "max_pool"),
        ("ceil_ignored", "max_pool"),
        ("ceil_forced", "max_pool"),
        ("ceil_keeps_outside_window", "max_pool"),
        ("ceil_repads", "max_pool"),
        ("size_truncated", "conv"),
        ("pads_swapped", "conv"),
        ("dilation_ignored", "conv"),
        ("divisor_counts_padding", "avg_pool"),
        ("divisor_skips_padding", "avg_pool"),
        ("divisor_counts_overhang", "avg_pool"),
        ("max_pads_with_zero", "max_pool"),
        ("max_starts_at_zero", "max_pool"),
        ("transposed_same_short", "conv_transpose"),
        ("transposed_valid_long", "conv_transpose"),
        ("output_padding_ignored", "conv_transpose"),
    ],
)
def test_one_fault_in_an_independent_kernel_is_one_finding(function, op):
    sweep = swept(kernel(function), op=op, rank=1, size=[2, 5], filter="1..3", stride="1..3")
    assert [finding.cause for finding in sweep.findings] == [function.replace("_", "-")]


def test_noise_is_unknown_and_a_shift_is_geometry():
    ranges = {"op": "conv", "rank": 1, "size": [5, 6], "dilation": 1, "pad": "valid"}
    assert [each.cause for each in swept(kernel("noise"), **ranges).findings] == ["unknown"]
    assert swept(kernel("two_cells_late"), **ranges).findings[0].cause == "geometry"


def test_crashes_cost_only_their_cases(tmp_path):
    source = f"""
        import os, sys
        sys.path.append({str(KERNELS.parent)!r})
        from kernels import right
        def f(case, x, weights):
            return os.abort() if case.stride == (3,) and case.filter == (2,) else right(case, x, weights)
    """
    spec = f"mine={write(tmp_path / 'k.py', source)}:f"
    sweep = swept(spec, op="conv", rank=1, size=[4, 5], dilation=1, pad="same")
    assert [(each.verdict, each.count) for each in sweep.findings] == [("crash", 2)]
    assert sweep.checked == {"mine": 32}


def test_a_refused_case_spoils_no_others_in_its_batch():
    needs("onnxruntime")
    ranges = Ranges(op=("max_pool",), rank=(1,), size=(3, 8), mixed=False)
    space = Space(ranges)
    cases = [each for chunk in space.chunks(1000) for each in space.cases(chunk)]
    alone = sum(result.is_mismatch for result in results_on("onnxruntime", cases))
    sweep = run_sweep(ranges, select(["onnxruntime"]), jobs=1)
    assert sum(finding.count for finding in sweep.findings) == alone > 100


@pytest.mark.parametrize(
    ("backend", "ranges", "cause", "smallest"),
    [
        ("tfjs-cpu", {"op": "conv", "size": "1..3", "dilation": 1}, "same-unclamped", {"shape": [1, 1, 2], "filter": 1, "stride": [1, 1, 2], "pad": "same"}),
        ("onnxruntime", {"op": "conv", "rank": 1, "pad": "same"}, "same-unclamped", {"shape": [4], "filter": 1, "stride": 4, "pad": "same"}),
        ("tfjs-wasm", {"op": "crop_and_resize", "sample_size": "4..22"}, "edge-rounding", {"shape": [1, 4], "boxes": [[0, 0, 1, 1]], "size": [1, 22], "extrapolation": -1000}),
        ("torch", {"op": "pool_unpool", "rank": 1, "size": "1..3"}, "unpool-size-guessed", {"shape": [1], "filter": 2, "stride": 2, "ceil": True}),
    ],
)  # fmt: skip
def test_the_founding_faults_are_found_unaided(backend, ranges, cause, smallest):
    needs(backend)
    found = {finding.cause: finding for finding in swept(backend, jobs=2, **ranges).findings}
    assert geometry(found[cause]) == smallest


def test_a_wasm_sweep_stays_small_on_a_pool_that_asks_for_gigabytes():
    needs("tfjs-wasm")
    no_output = case("max_pool", [1], filter=2, stride=3)
    with Session(select(["tfjs-wasm"]).backends[0], quick=True) as session:
        worker = session.start()
        assert session.ask(no_output, no_output.tensors()).values is None
        # A worker that has grown large is replaced.
        assert session.start() is worker


def test_shards_merge_into_the_whole_sweep_and_findings_run_as_cases(tmp_path):
    flags = ["--space", write(tmp_path / "s.yaml", SMALL), "-b", kernel("same_unclamped")]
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


def test_a_budget_takes_the_simplest_cases_and_says_its_share():
    done = padcheck("sweep", "-b", kernel("right"), "--op", "conv", "--budget", "0.01")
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


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("strde: 1..3", "s.yaml:1: strde: unknown key; did you mean stride?"),
        ("op: conv\nstride: 0..3", "s.yaml:2: stride: 0 is out of range"),
        ("size: 9..3", "must run upward"),
        ("size: 1..100000000", "within the limit"),
        ("pad: [sme]", "did you mean same?"),
        ("op: cnv", "did you mean conv?"),
        ("{op: crop_and_resize, rank: 1}", "hold no case"),
        ("{filter: 1..64, stride: 1..64, dilation: 1..64}", "past the limit"),
    ],
)
def test_bad_ranges_are_refused(tmp_path, text, message):
    with pytest.raises(BadInput, match=message.replace("?", r"\?")):
        Space(read_ranges(write(tmp_path / "s.yaml", text)))
