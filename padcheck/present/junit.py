"""JUnit XML: one suite for each backend, with known mismatches as skipped."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from padcheck.core.results import CaseResult, Result
from padcheck.core.run import Run
from padcheck.core.text import printable
from padcheck.present.summary import baseline_notes, particulars, version_text
from padcheck.present.text import cause_text

_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def junit_text(run: Run) -> str:
    root = Element("testsuites", name="padcheck")
    suites: dict[str, Element] = {}

    def test(suite: str, name: str, outcome: str = "", message: str = "") -> Element:
        if suite not in suites:
            suites[suite] = SubElement(root, "testsuite", name=suite)
        element = SubElement(suites[suite], "testcase", classname=suite, name=printable(name))
        return SubElement(element, outcome, message=printable(message)) if outcome else element

    for backend in run.backends:
        name = printable(backend.name)
        suites[name] = SubElement(root, "testsuite", name=name)
        SubElement(
            SubElement(suites[name], "properties"),
            "property",
            name="version",
            value=version_text(backend),
        )
        if backend.failure and not backend.named:
            test(name, "start", "skipped", backend.failure)
        if run.swept and run.swept.checked[backend.name]:
            test(name, f"swept {', '.join(run.swept.ops)}")
    for each in run.cases:
        for result in each.results:
            element = test(result.label, each.case.name, *_outcome(result))
            if result.is_mismatch:
                element.set("type", result.verdict)
                element.text = _details(each, result)
    for problem in run.problems:
        test("padcheck", problem.partition(":")[0], "error", problem)
    for note in baseline_notes(run):
        test(
            "baseline", note, "failure" if run.outdated and run.outdated.strict else "skipped", note
        )
    for node, reason in run.unread:
        test("unread layers", node, "skipped", reason)
    for element in (root, *suites.values()):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for attribute, tag in _COUNTED.items():
            element.set(attribute, str(len(element.findall(f".//testcase/{tag}"))))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _outcome(result: Result) -> tuple[str, str]:
    if result.verdict == "ok":
        return "", ""
    if result.fails:
        return "failure", f"{result.verdict}: {cause_text(result)}"
    why = "recorded" if result.recorded else "known" if result.is_mismatch else "unsupported"
    return "skipped", f"{why}: {cause_text(result)}"


def _details(each: CaseResult, result: Result) -> str:
    lines = [each.case.describe(), *filter(None, [printable(each.case.description)])]
    lines += [f"{label}: {text}" for label, text in particulars(each, result)]
    return "\n".join(
        lines
        + ([result.hazard.port.code] if result.hazard.port and result.hazard.port.code else [])
    )
