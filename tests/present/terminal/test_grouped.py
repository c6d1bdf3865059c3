"""A run of many cases shows each fault once."""

import re
from dataclasses import replace

import pytest
from helpers import KERNELS, kernel, padcheck, write
from reading import MANY_CASES, report_of, words

from padcheck.backends.registry import select
from padcheck.core.typed_cases import in_each_type
from padcheck.drivers.run import run_cases
from padcheck.formats.cases.load import load_cases
from padcheck.present.terminal import run as run_report
from padcheck.present.terminal.view import View

pytestmark = pytest.mark.usefixtures("kept_workers")

FUNCTIONS = {
    "short": "ceil_ignored",
    "late": "same_unclamped",
    "later": "same_unclamped",
    "picky": "refuses_all_same",
}
BACKENDS = [part for label, name in FUNCTIONS.items() for part in ("-b", kernel(name, label))]


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "cases.yaml", MANY_CASES)
    return tmp_path


def run(folder, *flags, backends=BACKENDS):
    return padcheck("run", "cases.yaml", *backends, *flags, cwd=folder).stdout


def test_each_fault_has_its_cause_backends_example_and_sentence_once(folder):
    printed = run(folder)
    lines = [words(line) for line in printed.splitlines()]
    assert max(map(len, printed.splitlines())) <= 80
    assert printed.count("same-unclamped") == printed.count("ceil-ignored") == 1
    row = lines.index("same-unclamped on late, later [1, 3] [2, 4] W=0")
    assert lines[row - 1] == "Wrong values (unspecified) expected got where"
    assert lines[row + 1].startswith("shifted on late: total padding on W is -1")
    assert "ceil-ignored on short 3 2 W" in lines


def test_silent_faults_come_first_and_what_wasnt_compared_last(folder):
    printed = run(folder)
    parts = ["Wrong values", "Wrong shapes", "Refusals", "Not compared", "12 cases, ", "Next, to"]
    places = [printed.index(f"\n{part}") for part in parts]
    assert places == sorted(places)
    assert "late left 1 of 12 cases unsupported" in words(printed[places[3] : places[4]])


def test_recorded_output_is_counted_and_is_no_backend(folder):
    printed = words(run(folder))
    assert "old-release" not in printed
    assert "1 of 1 recorded output under observed differs from the reference." in printed
    live, stated = run(folder, "-v").split("case / stated output")
    assert "old-release" not in live
    assert "old-release (recorded)" in stated


def test_verbose_and_a_few_cases_give_every_mismatch(folder):
    assert "Add -v to see every mismatch." in run(folder)
    for flags in (["-v"], ["-k", "shifted"]):
        printed = words(run(folder, *flags))
        assert printed.count("value [1, 3] [2, 4] W=0") == 2
        assert printed.count("value [1, 5] [3, 7] W=0") == 2
        assert "-v" not in printed


@pytest.mark.parametrize("cases", [[], ["-k", "al"]], ids=["many", "few"])
def test_a_baseline_leaves_out_what_it_knows_and_says_so(folder, cases):
    flags = ["--baseline", "known.yaml", *cases]
    run(folder, *flags, "--update-baseline", backends=BACKENDS[:2])
    printed = words(run(folder, *flags, backends=BACKENDS[:2]))
    assert "ceil-ignored" not in printed
    assert re.search(r"to see the (1 known mismatch|2 known mismatches)", printed)


def test_what_is_new_to_a_baseline_comes_first(folder):
    run(folder, "--baseline", "known.yaml", "--update-baseline", backends=BACKENDS[2:4])
    both = [*BACKENDS[2:4], *BACKENDS[:2]]
    printed = run(folder, "--baseline", "known.yaml", backends=both)
    assert printed.startswith("2 mismatches that the baseline doesn't know, from 1 fault.")
    assert "NEW: ceil-ignored on short" in printed
    assert "same-unclamped" not in printed
    in_full = run(folder, "--baseline", "known.yaml", "-v", backends=both)
    assert re.findall("NEW|KNOWN", in_full) == ["NEW", "NEW", "KNOWN", "KNOWN"]


def test_a_wrong_expect_is_shown_apart_from_the_backends(folder):
    write(folder / "cases.yaml", MANY_CASES + "- {name: odd, op: pad, shape: [1], pad: 1, expect: {values: [0, 2, 0]}}")  # fmt: skip
    printed = run(folder, backends=["-b", kernel("right")])
    assert printed.startswith("case / stated output")
    assert "expect value [0, 1, 0] [0, 2, 0] W=1" in words(printed)


@pytest.fixture
def many_faults(folder):
    names = ["same_unclamped", "two_cells_late", "ceil_ignored", "stride_one_more", "divisor_seven"]
    backends = select([kernel(name, name) for name in names])
    return run_cases(load_cases([folder / "cases.yaml"]), backends)


def test_a_report_that_is_short_of_room_keeps_every_row_and_counts_what_it_drops(
    many_faults, monkeypatch
):
    def rows(printed):
        table = printed.partition("\nbackend ")[0].partition("\nRan on")[0]
        return re.findall(r"^  \S.*", table, re.M)

    monkeypatch.setattr(run_report, "FEWEST_SENTENCES", 1)
    whole, heights, were_dropped = report_of(many_faults), set(), False
    for most in range(len(whole.splitlines()), 0, -1):
        monkeypatch.setattr(run_report, "MOST_LINES", most)
        printed = report_of(many_faults, View())
        lines = printed.splitlines()
        if len(lines) > most:
            break
        heights.add(len(lines))
        assert rows(printed) == rows(whole)
        bare = len(re.findall(r"^  \S+ on .*\n(?!    )", printed.partition("\nRan on")[0], re.M))
        if "\nRan on" in printed and bare:
            were_dropped = True
            assert f"Add -v to see the {bare} sentence" in words(printed)
    assert were_dropped
    assert len(heights) > 3


def test_types_share_a_row_only_on_the_same_backends(folder):
    source = f"""
        import sys
        sys.path.append({str(KERNELS.parent)!r})
        from kernels import same_unclamped as f
        f.dtype = True
    """
    typed = f"typed={write(folder / 'k.py', source)}:f"
    cases = in_each_type(load_cases([folder / "cases.yaml"]), ["float32", "float16"])
    both = run_cases(cases, select([typed, kernel("same_unclamped", "plain")]))
    assert "same-unclamped on plain, typed" in report_of(both)
    assert "same-unclamped (in float16) on typed" in report_of(both)
    alone = [replace(e, results=[r for r in e.results if r.backend != "plain"]) for e in both.cases]
    printed = report_of(replace(both, cases=alone, backends=both.backends[:1]))
    assert "same-unclamped (in float16 and float32) on typed" in printed
