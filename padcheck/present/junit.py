"""JUnit XML: one suite for each backend, with known mismatches as skipped.

It keeps to the elements and attributes of Jenkins's schema, junit-10.xsd.
"""

from __future__ import annotations

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from padcheck.core.account import Account
from padcheck.core.results import CaseResult, Result
from padcheck.core.run import BackendInfo, Run, Swept
from padcheck.core.text import counted, printable
from padcheck.present.audit_text import stop_text
from padcheck.present.headline import caveats, headline
from padcheck.present.notes import account_notes, case_remarks, indented, unsupported_notes
from padcheck.present.summary import baseline_notes, particulars, version_text
from padcheck.present.text import cause_text, printable_lines

_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


class _Suites(dict[str, Element]):
    def __missing__(self, name: str) -> Element:
        self[name] = Element("testsuite", name=name)
        return self[name]

    def add_test(self, suite: str, name: str, outcome: str = "", message: str = "") -> Element:
        test = SubElement(self[suite], "testcase", classname=suite, name=printable(name))
        if outcome:
            SubElement(test, outcome, message=printable(message))
        return test


def junit_text(run: Run) -> str:
    suites, accounts = _Suites(), run.accounts()
    for backend in run.backends:
        _open_suite(suites, backend, accounts[backend.name], run.swept)
    for each in run.cases:
        for result in each.results:
            test = suites.add_test(result.label, each.case.name, *_outcome(result))
            if result.is_mismatch:
                test[0].set("type", result.verdict)
                test[0].text = _details(each, result)
            _add_output(test, case_remarks(each.case))
    for problem in run.problems:
        suites.add_test("padcheck", problem.partition(":")[0], "error", problem)
    for note in baseline_notes(run):
        outcome = "failure" if run.outdated and run.outdated.strict else "skipped"
        suites.add_test("baseline", note, outcome, note)
    for stop in run.stops:
        suites.add_test("model", stop.node, "failure" if stop.fails else "skipped", stop_text(stop))
    for node, reason in run.unread:
        suites.add_test("unread layers", node, "skipped", reason)
    last_word = " ".join(["The whole run:", headline(run), *caveats(run)])
    about = list(map(printable, run.audited.notes)) if run.audited else []
    for name, account in accounts.items():
        lines = [*indented(account_notes({name: account})), *about, last_word]
        _add_output(suites[printable(name)], lines)
    return _document(suites.values())


def _open_suite(
    suites: _Suites, backend: BackendInfo, account: Account, swept: Swept | None
) -> None:
    name = printable(backend.name)
    properties = SubElement(suites[name], "properties")
    SubElement(properties, "property", name="version", value=version_text(backend))
    SubElement(properties, "property", name="compared", value=str(account.compared))
    SubElement(properties, "property", name="unsupported", value=str(account.unsupported))
    if backend.failure and not backend.named:
        suites.add_test(name, "start", "skipped", backend.failure)
    if swept is None:
        return
    # A sweep has no test for each case, so these stand for what it did and didn't compare.
    if account.compared:
        suites.add_test(name, f"swept {', '.join(swept.ops)}")
    if account.unsupported:
        message = f"{counted(account.unsupported, 'case')} unsupported"
        test = suites.add_test(name, "unsupported cases", "skipped", message)
        test[0].text = "\n".join(indented(unsupported_notes({backend.name: account})))
    if swept.unreached:
        suites.add_test(name, "cases that weren't reached", "skipped", swept.coverage)


def _add_output(element: Element, lines: list[str]) -> None:
    if lines:
        SubElement(element, "system-out").text = "\n".join(lines)


def _document(suites: Iterable[Element]) -> str:
    root = Element("testsuites", name="padcheck")
    root.extend(suites)
    for element in (root, *root):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for attribute, tag in _COUNTED.items():
            element.set(attribute, str(len(element.findall(f".//testcase/{tag}"))))
    del root.attrib["skipped"]  # The schema allows it only on a suite.
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _outcome(result: Result) -> tuple[str, str]:
    if result.verdict == "ok":
        return "", ""
    if result.fails:
        return "failure", f"{result.verdict}: {cause_text(result)}"
    why = "recorded" if result.recorded else "unsupported"
    if result.standing:
        why = result.standing.state
    return "skipped", f"{why}: {cause_text(result)}"


def _details(each: CaseResult, result: Result) -> str:
    lines = [each.case.describe(), *filter(None, [printable(each.case.description)])]
    lines += [f"{label}: {text}" for label, text in particulars(each, result)]
    if result.hazard.port and result.hazard.port.code:
        lines.append(result.hazard.port.code)
    return "\n".join(lines + printable_lines(result.traceback))
