import html
import re
from xml.etree import ElementTree

import pytest
from helpers import CASES, kernel, padcheck, write
from markdown_it import MarkdownIt

pytestmark = pytest.mark.usefixtures("kept_workers")

HOSTILE = "</script><img src=x onerror=alert(1)> | *a* `b` [c](d) & ]]> _e_ \x1b"
SHOWN = HOSTILE.replace("\x1b", "\\x1b")


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    quoted = '"' + HOSTILE.replace("\x1b", "\\e") + '"'
    text = f"""
        defaults: {{op: max_pool, shape: [4], input: ramp, filter: 1, pad: same}}
        cases:
          - {{name: known, stride: 4}}
          - {{name: {quoted}, description: {quoted}, stride: 2}}
          - {{name: fine, stride: 1, observed: {{old: {{values: [0, 0, 0, 0]}}}}}}
          - {{name: declined, op: lp_pool, stride: 1}}
    """
    run = ["run", write(folder / "c.yaml", text), "-b", kernel("same_unclamped"), "--baseline", "b.yaml"]  # fmt: skip
    padcheck(*run, "-k", "known", "--update-baseline", cwd=folder)
    formats = ["--junit", "r.xml", "--markdown", "r.md"]
    assert padcheck(*run, *formats, cwd=folder).returncode == 1
    return folder


def test_junit_fails_the_new_mismatch_and_skips_the_known_one(reports):
    root = ElementTree.parse(reports / "r.xml").getroot()
    outcomes = {(t.get("classname"), t.get("name")): [c.tag for c in t] for t in root.iter("testcase")}  # fmt: skip
    assert outcomes == {
        ("mine", "known"): ["skipped"],
        ("mine", SHOWN): ["failure"],
        ("mine", "fine"): [],
        ("mine", "declined"): ["skipped"],
        ("old (recorded)", "fine"): ["skipped"],
    }
    assert root.attrib == {"name": "padcheck", "tests": "5", "failures": "1", "errors": "0"}
    assert [suite.get("skipped") for suite in root] == ["2", "1"]
    assert "got: shape 2 [2, 4]" in root.find(".//failure").text


def test_markdown_keeps_names_as_text(reports):
    page = MarkdownIt("commonmark").enable("table").render((reports / "r.md").read_text())
    cells = [html.unescape(cell) for cell in re.findall(r"<td[^>]*>(.*?)</td>", page)]
    assert cells[:3] == [SHOWN, "mine", "value"]
    assert not re.search("<(img|script|em|code|a )", page)
    assert "1 new, 1 known" in page


@pytest.mark.parametrize("function", ["same_wrong_side", "noise", "by_name"])
def test_every_shipped_case_can_be_reported_in_every_format(tmp_path, function):
    files = {flag: tmp_path / flag[2:] for flag in ("--junit", "--markdown", "--html", "--json")}
    padcheck(
        "run", CASES, "-b", kernel(function), *[part for pair in files.items() for part in pair]
    )
    assert all(
        "same-3d-conv" in files[flag].read_text() for flag in ("--junit", "--html", "--json")
    )
    assert files["--markdown"].read_text().startswith("## padcheck: ")


def test_a_sweep_has_the_same_reports(tmp_path):
    space = write(tmp_path / "s.yaml", "{op: max_pool, rank: 1, size: 2, pad: same}")
    formats = ["--junit", "r.xml", "--markdown", "r.md", "--html", "r.html"]
    padcheck(
        "sweep",
        "--space",
        space,
        "--jobs",
        1,
        "-b",
        kernel("same_unclamped"),
        *formats,
        cwd=tmp_path,
    )
    assert all("fail, no others" in (tmp_path / name).read_text() for name in formats[1::2])
