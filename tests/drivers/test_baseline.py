import subprocess
import sys

import pytest
from helpers import kernel, needs, padcheck, read_json, write

from padcheck.drivers.regrouping import GROUPING
from padcheck.formats.baseline import read_baseline

pytestmark = pytest.mark.usefixtures("kept_workers")

CASES = """
    defaults: {op: max_pool, shape: [8], filter: 1, pad: same}
    cases:
      - {name: shifted, stride: 4}
      - {name: fine, stride: 1}
"""


@pytest.fixture
def job(tmp_path):
    """job(function, *flags) runs the cases against a baseline that knows same_unclamped's fault."""
    write(tmp_path / "c.yaml", CASES)

    def run(function, *flags, label="mine"):
        spec = kernel(function, label)
        return padcheck(
            "run", "c.yaml", "-b", spec, "--baseline", "known.yaml", *flags, cwd=tmp_path
        )

    assert run("same_unclamped", "--update-baseline").returncode == 0
    return run


def test_a_known_mismatch_passes_and_a_new_one_names_itself(job, tmp_path):
    known = job("same_unclamped", "--strict")
    assert (known.returncode, "shifted" in known.stdout) == (0, False)
    assert "1 mismatch (0 new, 1 known)" in known.stdout
    write(tmp_path / "c.yaml", CASES + "      - {name: another, stride: 2}\n")
    spread = job("same_unclamped", "--json", "r.json")
    assert (spread.returncode, "another" in spread.stdout, "NEW." in spread.stdout) == (
        1,
        True,
        True,
    )
    states = [
        each["results"][0].get("baseline") for each in read_json(tmp_path / "r.json")["cases"]
    ]
    assert states == ["known", None, "new"]


def test_a_known_fault_that_changes_fails(job):
    done = job("same_unclamped_on_last_axis")
    assert done.returncode == 1
    assert "CHANGED, the wrong answer has changed" in done.stdout


def test_fixed_and_stale_entries_are_reported_and_fail_only_when_strict(job, tmp_path):
    fixed = job("right")
    assert (fixed.returncode, "Fixed: shifted on mine." in fixed.stdout) == (0, True)
    assert job("right", "--strict").returncode == 1
    assert job("right", "--strict", "-k", "fine").returncode == 0
    write(tmp_path / "c.yaml", CASES.replace("shifted, stride: 4", "renamed, stride: 1"))
    stale = job("right", "--strict")
    assert (stale.returncode, "Stale: shifted on mine" in stale.stdout) == (1, True)


def test_an_update_keeps_notes_comments_and_what_did_not_run(job, tmp_path):
    path = tmp_path / "known.yaml"
    edited = path.read_text().replace("- case:", "# Ask the kernel team.\n- case:")
    path.write_bytes((edited + "  note: 'see #12'  # until 2.0\n").replace("\n", "\r\n").encode("utf-8-sig"))  # fmt: skip
    job("same_unclamped", "--update-baseline", label="another")
    job("same_unclamped_on_last_axis", "--update-baseline")
    first, second = read_baseline(path).entries
    assert (first.backend, first.note, first.comments) == ("another", None, [])
    assert (second.note, second.comments) == ("see #12", ["# Ask the kernel team.", "# until 2.0"])
    before = path.read_bytes()
    job("same_unclamped_on_last_axis", "--update-baseline")
    assert path.read_bytes() == before
    job("right", "--update-baseline")
    assert [entry.backend for entry in read_baseline(path).entries] == ["another"]


def test_an_update_never_overwrites_a_damaged_baseline_or_follows_a_failed_start(job, tmp_path):
    path = tmp_path / "known.yaml"
    whole = path.read_text()
    assert job("no_such_function", "--update-baseline").returncode == 2
    assert path.read_text() == whole
    path.write_text(whole[:-60])
    assert job("right", "--update-baseline").returncode == 2
    assert path.read_text() == whole[:-60]


def test_a_killed_update_leaves_the_old_baseline_whole(job, tmp_path):
    before = (tmp_path / "known.yaml").read_bytes()
    arguments = ["run", "c.yaml", "-b", kernel("right"), "--baseline", "known.yaml", "--update-baseline"]  # fmt: skip
    script = f"import os; os.fsync = lambda _: os.kill(os.getpid(), 9)\nfrom padcheck.cli.main import cli; cli({arguments})"  # fmt: skip
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -9
    assert (tmp_path / "known.yaml").read_bytes() == before


def test_a_sweep_passes_a_known_finding_and_fails_when_it_spreads(tmp_path):
    write(tmp_path / "s.yaml", "{op: max_pool, rank: 1, size: 1..4, dilation: 1, pad: same}")

    def sweep(function, *flags):
        options = ["--space", "s.yaml", "--baseline", "b.yaml", "--jobs", 1, *flags]
        return padcheck("sweep", "-b", kernel(function), *options, cwd=tmp_path)

    assert sweep("same_unclamped_on_last_axis", "--update-baseline").returncode == 0
    assert sweep("same_unclamped_on_last_axis", "--strict").returncode == 0
    spread = sweep("same_unclamped")
    assert spread.returncode == 1
    assert "CHANGED   it is in" in spread.stdout
    assert "Fixed: max_pool same-unclamped on mine." in sweep("right").stdout


def test_findings_that_an_earlier_release_grouped_are_held_to_their_cases(tmp_path):
    write(tmp_path / "s.yaml", "{op: max_pool, rank: 1, size: 1..4, dilation: 1, pad: same}")
    baseline = tmp_path / "b.yaml"

    def sweep(function, *flags):
        options = ["--space", "s.yaml", "--baseline", baseline, "--jobs", 1, *flags]
        return padcheck("sweep", "-b", kernel(function), *options, cwd=tmp_path)

    sweep("same_unclamped_on_last_axis", "--update-baseline")
    renamed = baseline.read_text().replace("max_pool same-unclamped", "max_pool unknown value")
    baseline.write_text(renamed)
    assert sweep("same_unclamped_on_last_axis").returncode == 1
    baseline.write_text(renamed.replace(f"  grouping: {GROUPING}\n", ""))
    passed = sweep("same_unclamped_on_last_axis", "--strict")
    assert (passed.returncode, "An earlier release grouped" in passed.stdout) == (0, True)
    assert sweep("same_unclamped").returncode == 1


@pytest.mark.heavy
@pytest.mark.parametrize(("spelling", "status"), [("", 0), ("spelling: 2\n", 1)])
def test_a_refusal_of_a_layout_that_an_early_release_never_sent_is_listed(
    tmp_path, spelling, status
):
    needs("tfjs-wasm")
    write(tmp_path / "c.yaml", "{op: conv, shape: [1, 2, 4, 4], layout: NCHW, filter: 2}")
    write(tmp_path / "known.yaml", f"format: 1\n{spelling}known: []\n")
    done = padcheck("run", "c.yaml", "-b", "tfjs-wasm", "--baseline", "known.yaml", cwd=tmp_path)
    assert (done.returncode, "layout-refused" in done.stdout) == (status, True)
