"""Every format says what wasn't compared, and how calls were read and made."""

import io
import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from helpers import case, kernel, needs, padcheck, read_json, write
from markdown_it import MarkdownIt
from rich.console import Console

from padcheck.backends.registry import select
from padcheck.core.pasted import Pasted
from padcheck.core.results import CaseResult, Comparison, Result
from padcheck.core.run import BackendInfo, Run
from padcheck.drivers.details import details_of
from padcheck.drivers.run import run_cases
from padcheck.formats.json_report import json_text, run_document
from padcheck.present.html.page import html_text
from padcheck.present.junit import junit_text
from padcheck.present.markdown import markdown_text
from padcheck.present.terminal.run import print_run

pytestmark = pytest.mark.usefixtures("kept_workers")

POOL = case("max_pool", [4], filter=2, stride=2)
CALL = "nn.MaxPool1d(2) # <b>&"


def terminal(run):
    console = Console(file=io.StringIO(), width=80)
    print_run(run, console)
    assert max(map(len, console.file.getvalue().splitlines())) <= 80
    return console.file.getvalue()


def markdown(run):
    page = MarkdownIt("commonmark").enable("table").render(markdown_text(run))
    return "".join(ElementTree.fromstring(f"<body>{page}</body>").itertext())


def junit(run):
    return "\n".join(ElementTree.fromstring(junit_text(run).encode()).itertext())


def page(run):
    data = re.search('id="data">(.*?)</script>', html_text(run, details_of(run, [])))[1]
    return json.dumps(json.loads(data), ensure_ascii=False).replace("\\", "")


def words(text):
    return " ".join(text.split())


def run_of(comparisons, named=True, made=POOL):
    cases = [
        CaseResult(made.model_copy(update={"name": f"c{number}"}), None, [Result("b", comparison)])
        for number, comparison in enumerate(comparisons)
    ]
    return Run(cases, [BackendInfo("b", named=named)])


def unsupported(reason, obstacle="inexpressible"):
    return Comparison("unsupported", reason, obstacle=obstacle)


@pytest.fixture(scope="module")
def mixed():
    remarked = Comparison("ok", remarks=("That is <the> odd flag.",))
    run = run_of(
        [
            remarked,
            remarked,
            Comparison("ok", valueless="shape-only"),
            *[unsupported("it has no ceil")] * 3,
            unsupported("stride must be 1", "forbidden"),
            unsupported("too loose", "unchecked"),
            unsupported("not yet", "declined"),
        ]
    )
    first, *others = run.cases
    pasted = first.case.read_from(Pasted(CALL, "PyTorch"), ["Two frameworks share the name."])
    return replace(run, cases=[replace(first, case=pasted), *others])


@pytest.mark.parametrize("render", [terminal, markdown, junit, page])
def test_every_format_has_reasons_remarks_calls_and_warnings(mixed, render):
    text = words(render(mixed))
    for piece in (
        "b left 6 of 9 cases unsupported",
        "Its API has no way to say this",
        "3 cases: it has no ceil",
        "Its docs forbid this",
        "padcheck doesn't check this",
        "It declined",
        "only the shape was compared",
        f"read as PyTorch's {CALL}",
        "Two frameworks share the name.",
        "9 cases: no mismatch in what was compared.",
    ):
        assert piece in text
    in_panels = render is page
    assert text.count("That is <the> odd flag.") == 1 + in_panels


def test_json_has_them_too(mixed):
    document = json.loads(json_text(run_document(mixed, [])))
    summary, first = document["summary"]["b"], document["cases"][0]
    assert (summary["compared"], summary["unsupported"]) == (3, 6)
    assert summary["reasons"][0] == {"obstacle": "inexpressible", "reason": "it has no ceil", "count": 3}  # fmt: skip
    assert summary["valueless"] == {"shape-only": 1}
    assert (first["read_as"], first["call"], len(first["warnings"])) == ("PyTorch", CALL, 1)
    assert first["results"][0]["remarks"] == ["That is <the> odd flag."]
    assert document["cases"][-1]["results"][0]["obstacle"] == "declined"


def test_the_terminal_says_how_many_reasons_it_leaves_out():
    many = [unsupported(f"reason {number}") for number in range(45)]
    assert "And 5 more reasons, for 5 cases; --json lists" in words(terminal(run_of(many)))
    by_default = words(terminal(run_of(many, named=False)))
    assert "45: its API has no way to say this" in by_default
    assert "name it with -b" in by_default
    assert "reason 1" in terminal(run_of(many[:2], named=False))


def test_the_terminal_counts_many_pasted_calls():
    run = run_of([Comparison("ok")] * 9, made=POOL.read_from(Pasted(CALL, "PyTorch")))
    assert "Of 9 pasted calls, padcheck read 9 as PyTorch's" in terminal(run)


def test_junit_keeps_to_its_schema(mixed):
    allowed = {
        "testsuites": {"name", "tests", "failures", "errors"},
        "testsuite": {"name", "tests", "failures", "errors", "skipped"},
        "testcase": {"name", "classname"},
        "properties": set(),
        "property": {"name", "value"},
        "skipped": {"message"},
        "system-out": set(),
    }
    root = ElementTree.fromstring(junit_text(mixed).encode())
    assert {element.tag: set(element.attrib) for element in root.iter()} == allowed
    assert [child.tag for child in root[0]] == ["properties", *["testcase"] * 9, "system-out"]


def test_markdown_fits_a_job_summary_in_bytes():
    long = "\N{GRINNING FACE}&" * 1000
    names = [f"{number}{long}" for number in range(2)]
    results = [Result(name, Comparison("error", long)) for name in names]
    cases = [CaseResult(POOL.model_copy(update={"name": long}), None, results, (long,))] * 60
    run = Run(cases, list(map(BackendInfo, names)), unread=[(long, long)] * 120)
    text = markdown_text(run)
    assert 2**19 < len(text.encode()) <= 2**20
    assert text.startswith("## padcheck: 60 cases, 120 mismatches.")
    assert "| backend | version |" in text
    assert re.search(r"Left out for size: \d+ more rows", text)


def test_a_traceback_is_shown_once_for_each_place():
    cases = [POOL.changed(name="refuse", shape=[size]) for size in (4, 6)]
    run = run_cases(cases, select([kernel("by_name")]))
    assert terminal(run).count("in by_name") == 1
    assert "\x1b" not in terminal(run)
    assert all("in by_name" in render(run) for render in (junit, page))
    assert "in by_name" in run_document(run, [])["cases"][0]["results"][0]["traceback"]


def test_an_ok_that_compared_no_value_says_why():
    cases = [
        case("max_pool", [1], filter=2, stride=1),
        case("max_pool", [2], filter=2, stride=1, input=[float("nan"), 1]),
        case("conv", [2], filter=2, input=[3e38, -3e38], weights=[1, 1]),
        POOL,
    ]
    results = [each.results[0] for each in run_cases(cases, select([kernel("right")])).cases]
    assert {result.verdict for result in results} == {"ok"}
    assert [r.comparison.valueless for r in results] == ["no-output", "undefined", "undefined", None]  # fmt: skip


@pytest.mark.heavy
def test_pillow_isnt_called_clear_of_a_resize_that_it_never_ran(tmp_path):
    needs("pillow", "opencv")
    text = "{op: resize, shape: [375, 500], size: [224, 224], method: linear}"
    done = padcheck("run", write(tmp_path / "c.yaml", text), "-b", "pillow", "-b", "opencv")
    assert done.returncode == 0
    assert "always antialiases" in words(done.stdout)
    assert words(done.stdout).endswith("no mismatch in what was compared. pillow wasn't compared.")


@pytest.mark.heavy
def test_a_remark_is_made_of_a_case_that_is_ok(tmp_path):
    needs("opencv")
    text = "{op: resize, shape: [4, 4], size: [8, 8], method: nearest}"
    done = padcheck("run", write(tmp_path / "c.yaml", text), "-b", "opencv", "--json", tmp_path / "r.json")  # fmt: skip
    (result,) = read_json(tmp_path / "r.json")["cases"][0]["results"]
    assert result["verdict"] == "ok"
    assert "INTER_NEAREST_EXACT" in result["remarks"][0]
    assert words(result["remarks"][0]) in words(done.stdout)
