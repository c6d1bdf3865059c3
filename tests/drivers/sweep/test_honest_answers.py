"""Faults that depend on earlier calls, hangs, budgets, and baselines from before the layers."""

import pytest
from helpers import KERNELS, padcheck, read_json, write

from padcheck.drivers.sweep import budget
from padcheck.drivers.sweep.budget import Budget

CONVS = "{op: conv, rank: 1, size: 4..6, filter: 1..2, stride: 1, dilation: 1, pad: [valid]}"
PRELUDE = f"""
    import sys, time
    sys.path.append({str(KERNELS.parent)!r})
    from kernels import right
    kept = {{}}
    def f(case, x, weights):
"""


def sweep(folder, body, *flags, ranges=CONVS):
    write(folder / "k.py", PRELUDE + "".join(f"        {line}\n" for line in body))
    space = ["--space", write(folder / "s.yaml", ranges)]
    done = padcheck("sweep", "-b", "mine=k.py:f", *space, "--json", "r.json", *flags, cwd=folder)
    return done, read_json(folder / "r.json")


def test_a_buffer_that_is_never_cleared_is_a_finding_with_its_shortest_sequence(tmp_path):
    body = ["y = right(case, x, weights)", "kept[y.shape] = kept.get(y.shape, 0) + y", "return kept[y.shape]"]  # fmt: skip
    done, report = sweep(tmp_path, body, "--out", "found")
    (finding,) = report["findings"]
    assert (done.returncode, finding["cause"]) == (1, "depends-on-earlier-calls")
    assert "depends on earlier calls" in finding["message"]
    assert (len(finding["after"]), report["unconfirmed"]) == (1, {})
    again = padcheck("run", "found", "-b", "mine=k.py:f", "--json", "run.json", cwd=tmp_path)
    verdicts = [each["results"][0]["verdict"] for each in read_json(tmp_path / "run.json")["cases"]]
    assert (again.returncode, verdicts) == (1, ["ok", "value"])


@pytest.mark.heavy
def test_a_sequence_that_no_guess_finds_is_cut_down_from_the_sweeps_own(tmp_path):
    body = ["kept[case.filter, x.size] = 1", "wrong = ((1,), 4) in kept and ((2,), 6) in kept", "return right(case, x, weights) + wrong"]  # fmt: skip
    _, report = sweep(tmp_path, body, ranges=CONVS.replace("4..6", "2..9"))
    (finding,) = report["findings"]
    calls = {(each["filter"], *each["shape"]) for each in (*finding["after"], finding["case"])}
    assert calls >= {(1, 4), (2, 6)}
    assert len(finding["after"]) <= 2


@pytest.mark.heavy
def test_a_long_sequence_is_counted_in_print_and_written_out_whole(tmp_path):
    body = ["kept[case.filter, x.size] = 1", "return right(case, x, weights) + (len(kept) > 8)"]
    flags = "--out", "found", "--jobs", 1
    done, report = sweep(tmp_path, body, *flags, ranges=CONVS.replace("4..6", "2..9"))
    (finding,) = report["findings"]
    assert len(finding["after"]) == 8
    assert "first     7 more calls, which --out writes." in done.stdout
    assert done.stdout.count("conv of") == 2
    padcheck("run", "found", "-b", "mine=k.py:f", "--json", "run.json", cwd=tmp_path)
    verdicts = [each["results"][0]["verdict"] for each in read_json(tmp_path / "run.json")["cases"]]
    assert verdicts == ["ok"] * 8 + ["value"]


@pytest.mark.heavy
def test_only_the_first_of_like_hangs_gets_the_whole_timeout(tmp_path):
    body = ["time.sleep(600 * (case.filter == (2,)))", "return right(case, x, weights)"]
    _, report = sweep(tmp_path, body, "--timeout", 2)
    (finding,) = report["findings"]
    assert (finding["verdict"], finding["count"]) == ("timeout", 3)
    assert finding["message"] == "no answer in 1 s; it or a like case gave none in 2 s"


@pytest.mark.heavy
def test_a_case_that_a_budget_cant_wait_for_is_neither_a_hang_nor_a_pass(tmp_path):
    body = ["time.sleep(600 * (case.filter == (2,) and x.size == 5))", "return right(case, x, weights)"]  # fmt: skip
    done, report = sweep(tmp_path, body, "--budget", 15)
    assert (done.returncode, report["findings"]) == (0, [])
    assert "no time to wait" in report["summary"]["mine"]["reasons"][0]["reason"]


def test_a_budget_keeps_time_for_confirming_only_if_something_failed(monkeypatch):
    now = [100.0]
    monkeypatch.setattr(budget, "monotonic", lambda: now[0])
    ten_seconds = Budget(10)
    now[0] += 2
    ten_seconds.note_start()
    now[0] += 1
    ends = [ten_seconds.checking_ends(findings, 0, 5000) for findings in (0, 5, 500)]
    assert ends[0] == 110 > ends[1] > ends[2] == 106
    assert ten_seconds.checking_ends(5, 1, 5000) < ends[1] - 2
    assert ten_seconds.polishing_ends() == 110 < ten_seconds.last_moment < 115


@pytest.mark.heavy
def test_a_baseline_is_judged_only_on_the_parts_that_it_was_written_for(tmp_path):
    faulty = ["import numpy as np", "values = {'constant_values': case.value} if case.mode == 'constant' else {}", "return np.pad(x, [(0, 0), (0, 0), *case.pad], case.mode, **values) + (len(x) > 2)"]  # fmt: skip
    layers, known = "{op: pad, rank: 1, size: 4, layers: true}", ["--baseline", "known.yaml"]
    write(tmp_path / "known.yaml", "format: 1\nknown: []\n")
    done, report = sweep(tmp_path, faulty, *known, "--strict", ranges=layers)
    assert (done.returncode, [each["baseline"] for each in report["findings"]]) == (0, ["unjudged"])
    assert "UNJUDGED" in done.stdout
    write(tmp_path / "known.yaml", "format: 1\nlayers: {mine: [pad]}\nknown: []\n")
    done, report = sweep(tmp_path, faulty, *known, "--update-baseline", ranges=layers)
    assert [each["baseline"] for each in report["findings"]] == ["new"]
    assert "mine: [pad]" in (tmp_path / "known.yaml").read_text()


PADDED = "{op: max_pool, rank: 1, size: 4..6, filter: 3, stride: 3, dilation: 1, pad: [[1, 1]], ceil: false}"  # fmt: skip


def test_a_refusal_is_one_finding_though_its_numbers_take_it_past_the_length_that_is_shown(tmp_path):  # fmt: skip
    body = ["if case.pad in ('valid', ((0, 0),)): return right(case, x, weights)", "kept['calls'] = kept.get('calls', 0) + 1", "raise ValueError(f'call {100000 ** min(kept[\"calls\"] - 1, 2)} ' + 'no ' * 126)"]  # fmt: skip
    _, report = sweep(tmp_path, body, ranges=PADDED)
    found = [(each["cause"], each["count"]) for each in report["findings"]]
    assert (found, report["unconfirmed"]) == ([("padding-refused", 3)], {})


def test_cases_that_fail_in_other_words_alone_still_make_a_finding(tmp_path):
    body = ["words, kept['warm'] = kept.get('warm', 'cold'), 'warm'", "if case.pad in ('valid', ((0, 0),)): return right(case, x, weights)", "raise ValueError(words)"]  # fmt: skip
    done, report = sweep(tmp_path, body, ranges=PADDED)
    assert (sum(each["count"] for each in report["findings"]), report["unconfirmed"]) == (3, {})
    assert "made no finding" not in done.stdout
