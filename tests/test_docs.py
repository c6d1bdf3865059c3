"""The manual's commands are run, in the order of each page, in a folder like a checkout."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from helpers import ROOT, needs, padcheck, write

PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").glob("*.md")])
# What each page's commands must print, among other things.
PRINTED = {
    "audit.md": "1×1×15×15 for 1×1×14×14",
    "calls.md": "read as PyTorch's nn.AvgPool2d(3, 2, 1)",
    "ci.md": "(0 new, ",
    "diff.md": "divisor-counts-padding: B counts the padding in each mean, and A doesn't",
    "extending.md": "",
    "identify.md": "shrink is resize with size 20, method nearest",
    "models.md": "2 window layers",
    "port.md": "F.pad(x, (0, 1, 0, 1))",
    "python.md": "ceil-ignored (unspecified) on mine",
    "repro.md": "    window 1    . . . . . # . .",
    "routes.md": "pad-folded (bug, in the converter) on onnxsim, in pad-then-pool",
    "run.md": "unpool-size-guessed",
    "sweep.md": "same-unclamped (bug) on onnxruntime",
    "types.md": "AveragePool in uint8: the overhang of ceil mode counts in the mean",
}
NEEDS = {
    "diff.md": ["pillow", "opencv"],
    "routes.md": ["onnxsim"],
    "port.md": ["torch"],
    "models.md": ["torch"],
}
PLAIN_COMMAND = re.compile(r"^(padcheck [\w ./=:-]+\n)", re.M)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.fixture
def one_core():
    """A sweep starts a process for each core, which at these sizes only adds work."""
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    if cores:
        os.sched_setaffinity(0, [max(cores)])
    yield
    if cores:
        os.sched_setaffinity(0, cores)


def run_page(name, folder):
    """A padcheck command runs in this process, which is quicker, and all else in a shell."""
    for shared in ("cases", "examples"):
        (folder / shared).symlink_to(ROOT / shared)
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "COLUMNS": "80",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    script, printed = "".join(blocks(ROOT / "docs" / name, "sh")), ""
    for piece in filter(None, PLAIN_COMMAND.split(script)):
        if PLAIN_COMMAND.fullmatch(piece):
            done = padcheck(*piece.split()[1:], cwd=folder)
        else:
            shell = ["bash", "-c", f"trap '[ $? = 1 ] || exit 2' ERR\n{piece}true"]
            done = subprocess.run(shell, cwd=folder, env=env, capture_output=True, text=True)
        # Status 1 is a mismatch, which most examples are there to show.
        assert (done.returncode in (0, 1), done.stderr) == (True, ""), piece
        printed += done.stdout
    return printed


@pytest.mark.heavy
@pytest.mark.parametrize("name", [name for name, printed in PRINTED.items() if printed])
@pytest.mark.usefixtures("one_core")
def test_a_pages_commands_work(tmp_path, name):
    needs(*NEEDS.get(name, ()))
    assert PRINTED[name] in run_page(name, tmp_path)


def test_every_page_with_commands_is_run():
    assert [page.name for page in PAGES if blocks(page, "sh")] == sorted(PRINTED)


def test_the_example_backend_works_as_a_plug_in(tmp_path):
    run_page("extending.md", tmp_path)
    write(tmp_path / "plug-1.dist-info/METADATA", "Name: plug\nVersion: 1\n")
    write(tmp_path / "plug-1.dist-info/entry_points.txt", "[padcheck.backends]\nnumpy = numpy_backend:NumPy")  # fmt: skip
    done = padcheck("sweep", "-b", "numpy", "--op", "pad", "--rank", 1, "--jobs", 1, env={"PYTHONPATH": str(tmp_path)})  # fmt: skip
    assert (done.returncode, "no findings" in done.stdout) == (0, True)


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_every_cause_is_documented():
    sections = yaml.safe_load((ROOT / "scripts/cause_examples.yaml").read_bytes())
    documented = {cause for causes in sections.values() for cause in causes}
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("padcheck/**/*.py"))
    assert documented == set(re.findall(r'(?:@cause|yield Refusal)\(\s*"([\w-]+)"', source))


def test_the_generated_tables_are_up_to_date(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    for page, text in __import__("manual_tables").pages():
        assert page.read_text("utf-8") == text, "run: make docs"
