import html
import json
import os
import re
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from helpers import CASES, case, kernel, needs, padcheck, write
from markdown_it import MarkdownIt

from padcheck.backends.registry import select
from padcheck.backends.tfjs.browser import find_browser
from padcheck.drivers.details import details_of
from padcheck.drivers.run import run_cases
from padcheck.present.html.page import html_text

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
    formats = ["--junit", "r.xml", "--markdown", "r.md", "--html", "r.html"]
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


def in_browser(page, folder, script):
    """What `script` returns once the page has loaded in a real browser."""
    needs("tfjs-webgl")
    driver = write(
        folder / "driver.html",
        f"""<iframe src="{page.name}" width="1200" height="800"></iframe><pre></pre><script>
        onload = () => {{ const page = frames[0].document, all = (q) => [...page.querySelectorAll(q)];
          const choose = (name, value) => {{ const field = page.forms[0].elements[name];
            field.value = value; field.dispatchEvent(new Event('input', {{bubbles: true}})); }};
          document.querySelector('pre').textContent = JSON.stringify((() => {{ {script} }})()); }};
        </script>""",
    )
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--allow-file-access-from-files",
        "--dump-dom",
    ]
    flags += ["--no-sandbox"] * (os.geteuid() == 0) + [f"--user-data-dir={folder / 'profile'}"]
    dom = subprocess.run([find_browser(), *flags, driver.as_uri()], capture_output=True, text=True, timeout=120).stdout  # fmt: skip
    return json.loads(html.unescape(re.search(r"<pre>(.*?)</pre>", dom, re.S)[1]))


@pytest.mark.heavy
def test_the_page_shows_a_mismatch_in_a_real_browser(reports):
    script = """
        const text = (q) => all(q).map((node) => node.textContent);
        const seen = {title: text('aside h2'), wrong: text('.grid .wrong'), script: text('aside pre')[0],
          read: all('svg .read').map((r) => r.parentNode.getAttribute('class') + r.getAttribute('x')),
          injected: all('img').length, mismatches: text('tbody th').length};
        choose('show', ''); seen.all = text('.matrix tbody th');
        choose('text', 'DECL'); seen.searched = text('.matrix tbody th');
        return seen;"""
    seen = in_browser(reports / "r.html", reports, script)
    assert seen["title"] == [f"{HOSTILE} on mine: value"]
    assert seen["wrong"] == ["1", "3", "2", "4"]
    assert seen["read"] == ["reference76", "reference120", "actual98", "actual142"]
    assert "sys.exit(0 if same else 1)" in seen["script"]
    assert (seen["injected"], len(seen["all"]), seen["searched"]) == (0, 4, ["declined"])
    assert not re.search(r"(src|href)=[\"']?http", (reports / "r.html").read_text())


@pytest.mark.heavy
def test_a_page_of_5000_cases_draws_only_what_is_looked_at(tmp_path):
    selection = select([kernel("same_unclamped")])
    run = run_cases([case("max_pool", [4], filter=1, stride=2, pad="same")], selection)
    (each,) = run.cases
    copies = [replace(each, case=each.case.changed(name=f"case-{n}")) for n in range(5000)]
    run = replace(run, cases=copies)
    page = write(tmp_path / "big.html", html_text(run, details_of(run, selection.backends)))
    script = """const first = all('.matrix tbody tr').length; choose('text', 'case-4999');
        return [first, all('.matrix tbody tr').length];"""
    assert in_browser(page, tmp_path, script) == [200, 1]
    assert page.stat().st_size < 8 * 2**20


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
