"""Each page's `sh` blocks are run in order, and must print the output that the page quotes."""

import os
import re
import shlex
import subprocess
import sys
from contextlib import chdir, redirect_stdout
from functools import cache
from io import StringIO
from pathlib import Path

import pytest
import yaml
from helpers import ROOT, needs, padcheck, write

README = ROOT / "README.md"
PAGES = {page.name: page for page in [README, *sorted((ROOT / "docs").glob("*.md"))]}
# What a page's commands must print besides what it quotes.
ALSO_PRINTED = {
    "backends.md": "onnxruntime … runs by default",
    "models.md": "2 window layers",
    "python.md": "FAILED test_kernel.py::test_sweep[max_pool]",
}
NEEDS = {
    "diff.md": ["pillow", "opencv"],
    "routes.md": ["onnxsim"],
    "port.md": ["torch"],
    "run.md": ["pillow"],
    "models.md": ["torch"],
}
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.S | re.M)
FENCED_OR_HEADING = re.compile(rf"{FENCED.pattern}|^#+ ", re.S | re.M)
# One that needs nothing of a shell but its quoting.
PLAIN_COMMAND = r"""padcheck (?:[\w ./=:+-]|\\\n|'[^'\n]*'|"[^"$\n]*")+\n"""
PYTHON_SCRIPT = r"python - <<'END'\n(?:.*\n)*?END\n"


def examples(page):
    """Each `sh` block, with the output that is quoted before the next `sh` block or heading."""
    found, quoted = [], []
    for language, text in FENCED_OR_HEADING.findall(page.read_text("utf-8")):
        if language == "sh":
            found.append((text, quoted := []))
        elif language in ("text", "python"):  # What port prints is code.
            quoted.append(text)
        elif not text:
            quoted = []
    return found


def assert_quotes(quoted, printed):
    """A line may be wrapped elsewhere, and … stands for anything."""
    rest = " ".join(printed.split())
    for piece in filter(None, [" ".join(part.split()) for part in quoted.split("…")]):
        assert piece in rest, f"the page has:\n{piece}\n\nbut the command printed:\n{printed}"
        rest = rest.partition(piece)[2]


@pytest.fixture
def one_core():
    """A sweep starts a process for each core, which at these sizes only adds work."""
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    if cores:
        os.sched_setaffinity(0, [max(cores)])
    yield
    if cores:
        os.sched_setaffinity(0, cores)


def output_of(script, folder):
    """padcheck and Python run in this process, which is quicker, and all else in a shell."""
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "COLUMNS": "80",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    printed = ""
    for piece in filter(None, re.split(f"(?m)^({PLAIN_COMMAND}|{PYTHON_SCRIPT})", script)):
        if re.fullmatch(PYTHON_SCRIPT, piece):
            with chdir(folder), redirect_stdout(StringIO()) as out:
                exec("\n".join(piece.splitlines()[1:-1]), {})
            printed += out.getvalue()
            continue
        if re.fullmatch(PLAIN_COMMAND, piece):
            done = padcheck(*shlex.split(piece.replace("\\\n", ""))[1:], cwd=folder)
        else:
            shell = ["bash", "-c", f"trap '[ $? = 1 ] || exit 2' ERR\n{piece}true"]
            done = subprocess.run(shell, cwd=folder, env=env, capture_output=True, text=True)
        # Status 1 is a mismatch, which most examples are there to show.
        assert (done.returncode in (0, 1), done.stderr) == (True, ""), piece
        printed += done.stdout
    return printed


@pytest.mark.heavy
@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if examples(page)])
@pytest.mark.usefixtures("one_core")
def test_a_pages_commands_print_what_it_says(tmp_path, name):
    needs(*NEEDS.get(name, ()))
    # The README's examples must work without a clone.
    for shared in () if name == README.name else ("cases", "examples"):
        (tmp_path / shared).symlink_to(ROOT / shared)
    everything = ""
    for script, quotes in examples(PAGES[name]):
        printed = output_of(script, tmp_path)
        for quoted in quotes:
            assert_quotes(quoted, printed)
        everything += printed
    assert_quotes(ALSO_PRINTED.get(name, ""), everything)


def test_a_quote_is_held_to_the_words_and_their_order():
    assert_quotes("1 case,\n… mismatch.", "1 case, no\n  mismatch.")
    for wrong in ("2 cases", "mismatch … 1 case"):
        with pytest.raises(AssertionError):
            assert_quotes(wrong, "1 case, no mismatch.")


def test_the_readme_quotes_the_output_of_its_three_examples():
    assert [len(quotes) for _, quotes in examples(README)] == [1, 1, 1]


def test_the_readme_links_to_every_page():
    linked = set(re.findall(r"\]\(docs/(\w+\.md)", README.read_text("utf-8")))
    assert linked == set(PAGES) - {README.name}


def test_the_example_backend_works_as_a_plug_in(tmp_path):
    ((script, _),) = examples(PAGES["extending.md"])
    output_of(script, tmp_path)
    write(tmp_path / "plug-1.dist-info/METADATA", "Name: plug\nVersion: 1\n")
    write(tmp_path / "plug-1.dist-info/entry_points.txt", "[padcheck.backends]\nnumpy = numpy_backend:NumPy")  # fmt: skip
    done = padcheck("sweep", "-b", "numpy", "--op", "pad", "--rank", 1, "--jobs", 1, env={"PYTHONPATH": str(tmp_path)})  # fmt: skip
    assert (done.returncode, "no findings" in done.stdout) == (0, True)


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


@cache
def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_links_lead_somewhere():
    broken = [
        (page.name, link)
        for page in [*PAGES.values(), ROOT / "reports/findings.md"]
        for link in re.findall(r"\]\((?!http)([^)]+)", prose(page))
        if not leads_somewhere(page, link)
    ]
    assert broken == []


def test_the_pages_that_messages_and_comments_name_exist():
    patterns = ["padcheck/**/*.py", "scripts/*.py", "cases/**/*.yaml", "examples/*"]
    broken = [
        (path.name, link)
        for pattern in patterns
        for path in ROOT.glob(pattern)
        for link in re.findall(r"\bdocs/\w+\.md(?:#[\w-]+)?", path.read_text("utf-8"))
        if not leads_somewhere(README, link)
    ]
    assert broken == []


def test_every_cause_is_documented():
    sections = yaml.safe_load((ROOT / "scripts/cause_examples.yaml").read_bytes())
    documented = {cause for causes in sections.values() for cause in causes}
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("padcheck/**/*.py"))
    assert documented == set(re.findall(r'(?:@cause|yield Refusal)\(\s*"([\w-]+)"', source))


def test_the_generated_tables_are_up_to_date(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    for page, text in __import__("manual_tables").pages():
        assert page.read_text("utf-8") == text, "run: make docs"
