import os
import shutil

import pytest
from helpers import ROOT, kernel, padcheck, write

POOL = "{name: c, op: conv, shape: [8], filter: 1, stride: 4, pad: same}"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("run cases/in.yaml -b m=k.py:f --json cases/in.yaml", "cases/in.yaml: is an input"),
        ("run cases -b m=k.py:f --html cases/in.yaml", "cases/in.yaml: is an input"),
        ("run cases -b m=k.py:f --html new/../cases/in.yaml", "the input cases/in.yaml"),
        ("run cases -b m=k.py:f --junit soft", "soft: is the same file as the input cases/in.yaml"),
        ("run cases -b m=k.py:f --markdown hard", "hard: is the same file as the input"),
        ("run cases -b m=k.py:f --json k.py", "k.py: is an input"),
        ("run cases -b m=k.py:f --baseline known.yaml --json known-too", "and the baseline have"),
        ("run cases -b m=k.py:f --json r --html ./r", "r: two reports have one path"),
        ("sweep -b m=k.py:f --json k.py", "k.py: is an input"),
        ("sweep -b m=k.py:f --space m-conv-a.yaml --json m-conv-a.yaml", "a.yaml: is an input"),
        ("sweep -b m=k.py:f --space m-conv-a.yaml --out .", "m-conv-a.yaml: is an input"),
        ("merge shard.json --json shard.json", "shard.json: is an input"),
        ("audit known.prototxt -b m=k.py:f --json known.prototxt", "known.prototxt: is an input"),
        ("audit known.prototxt -b m=k.py:f --baseline known.yaml --out .", "and the baseline have"),
        ("repro cases -b m=c-m.py:f --against o=k.py:f --out .", "c-m.py: is an input"),
    ],
)
def test_no_input_is_written_over(tmp_path, command, said):
    cases = write(tmp_path / "cases/in.yaml", POOL)
    (tmp_path / "soft").symlink_to(cases)
    (tmp_path / "hard").hardlink_to(cases)
    (tmp_path / "known-too").hardlink_to(write(tmp_path / "known.yaml", "{format: 1, known: []}"))
    for name in ("k.py", "c-m.py", "known.prototxt"):
        write(tmp_path / name, "never run")
    write(tmp_path / "m-conv-a.yaml", "{op: conv, rank: 1}")
    shutil.copy(ROOT / "tests/formats/shard-1.json", tmp_path / "shard.json")
    before = contents(tmp_path)
    done = padcheck(*command.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout, contents(tmp_path)) == (2, "", before)
    assert said in done.stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.usefixtures("kept_workers")
def test_a_report_that_fails_costs_no_other_output(tmp_path):
    cases, known = write(tmp_path / "c.yaml", POOL), tmp_path / "known.yaml"
    reports = ["--json", "/dev/full", "--junit", os.devnull, "--markdown", tmp_path / "r.md"]
    done = padcheck("run", cases, "-b", kernel("same_unclamped"), *reports, "--baseline", known, "--update-baseline")  # fmt: skip
    assert done.returncode == 2
    assert done.stderr.startswith("/dev/full: can't be written (No space left on device); ")
    for text in (done.stdout, known.read_text(), (tmp_path / "r.md").read_text()):
        assert "same-unclamped" in text
