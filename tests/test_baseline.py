import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import case, kernel, padcheck, read_json, write

from padcheck.core.errors import BadInput
from padcheck.core.fingerprint import fingerprint_of
from padcheck.core.outcome import Outcome
from padcheck.formats.baseline import baseline_text, read_baseline

FORMATS = Path(__file__).with_name("formats")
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


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[: text.index("  fingerprint")],
        lambda text: text.replace("format: 1", "format: 2"),
        lambda text: text.replace("verdict: value", "verdict: ok"),
        lambda text: text.replace(" ~", " ~x"),
        lambda text: text + "<<<<<<< HEAD\n",
        lambda text: text + text[text.index("- case") :],
        lambda text: CASES,
    ],
)
def test_a_damaged_baseline_is_refused(tmp_path, damage):
    text = damage((FORMATS / "baseline-1.yaml").read_text())
    with pytest.raises(BadInput, match=r"b\.yaml:\d+: "):
        read_baseline(write(tmp_path / "b.yaml", text))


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


def test_a_fingerprint_ignores_rounding_and_notices_one_cell():
    made = case("avg_pool", [40, 40], filter=3, stride=1, pad=1)
    answer = made.answer(made.tensors())
    wrong = made.changed(count_pad=True).answer(made.tensors()).values.astype(np.float32)

    def mark(values):
        return fingerprint_of(answer, Outcome.of(values), None)

    written = str(mark(wrong))
    ulps = np.random.default_rng(0).integers(-3, 4, wrong.shape) * np.spacing(wrong)
    assert mark((wrong + ulps).astype(np.float32)).matches(written)
    for value in (wrong[0, 0, 9, 9] + 0.25, np.nan, -3.4e38):
        other = wrong.copy()
        other[0, 0, 9, 9] = value
        assert not mark(other).matches(written)


def test_files_in_format_1_still_open(tmp_path):
    path = FORMATS / "baseline-1.yaml"
    assert baseline_text(read_baseline(path)) == path.read_text()
    flags = ["-b", kernel("same_unclamped"), "--baseline", path, "--strict"]
    assert padcheck("run", write(tmp_path / "c.yaml", CASES), *flags).returncode == 0
    merged = padcheck("merge", FORMATS / "shard-1.json", "--baseline", path, "--strict")
    assert (merged.returncode, "1 finding (0 new, 1 known)" in merged.stdout) == (0, True)
