"""The releases that a bisection tries, and what it concludes."""

from __future__ import annotations

from padcheck.core.results import CaseResult, Result
from padcheck.core.text import printable
from padcheck.drivers.bisect import Bisection, Tried
from padcheck.present.notes import case_sentences, remark_text, stated_difference, verdict_text
from padcheck.present.terminal.writer import Writer
from padcheck.present.text import cause_text


def print_case_remarks(each: CaseResult, out: Writer) -> None:
    for remark in case_sentences(each.case):
        out.paragraph(remark, hang=2, style="yellow")
    if difference := stated_difference(each):
        against = "Releases are held against the reference, and not against what the case states"
        out.paragraph(f"{against}: {difference}.", hang=2, style="yellow")


def tried_text(tried: Tried) -> str:
    if tried.result is None:
        return printable(f"{tried.version} is stepped over: {tried.note}")
    at = f" (opset {tried.opset})" if tried.opset else ""
    cause = f", {tried.result.cause}" if tried.result.cause else ""
    return f"{tried.version}{at}: {verdict_text(tried.result)}{cause}"


def print_bisection(found: Bisection, at_old_opset: Result | None, out: Writer) -> None:
    """`at_old_opset` is the new release's result at the opset that the old one ran at."""
    old, new, between = found
    assert old.result is not None
    assert new.result is not None
    for remark in dict.fromkeys([*old.result.remarks, *new.result.remarks]):
        out.paragraph(remark_text(new.result.label, remark), hang=2)
    if not found.changes:
        # Of two ends that are ok, the one that compared less says how far they agree.
        verdict = verdict_text(old.result if old.result.comparison.valueless else new.result)
        ends = f"{old.version} and {new.version} both give {verdict}"
        out.paragraph(f"Both ends agree: {ends}. None between was tried.", style="bold")
        return
    for which, version, result in (
        ("Last", old.version, old.result),
        ("First", new.version, new.result),
    ):
        out.paragraph(f"{which} release that gives {result.verdict}: {version}", style="bold")
        detail = verdict_text(result) if result.comparison.valueless else cause_text(result)
        out.paragraph(detail, 2, style="cyan")
    if between:
        out.paragraph(f"The change may be in one that couldn't be run: {', '.join(between)}.")
    if at_old_opset is None or at_old_opset.verdict != new.result.verdict:
        differs = f"At opset {old.opset}, {new.version} doesn't give {new.result.verdict}"
        out.paragraph(f"{differs}, so the change comes with the opset. --opset holds that fixed.")
