"""The releases that a bisection tries, and what it concludes."""

from __future__ import annotations

from padcheck.core.results import Result
from padcheck.core.text import printable
from padcheck.drivers.bisect import Bisection, Tried
from padcheck.present.terminal.writer import Writer
from padcheck.present.text import cause_text


def tried_text(tried: Tried) -> str:
    if tried.result is None:
        return printable(f"{tried.version} is stepped over: {tried.note}")
    at = f" (opset {tried.opset})" if tried.opset else ""
    cause = f", {tried.result.cause}" if tried.result.cause else ""
    return f"{tried.version}{at}: {tried.result.verdict}{cause}"


def print_bisection(found: Bisection, at_old_opset: Result | None, out: Writer) -> None:
    """`at_old_opset` is the new release's result at the opset that the old one ran at."""
    old, new, between = found
    assert old.result is not None
    assert new.result is not None
    if not found.changes:
        ends = f"{old.version} and {new.version} both give {old.result.verdict}"
        out.paragraph(f"Both ends agree: {ends}. None between was tried.", style="bold")
        return
    for which, version, result in (
        ("Last", old.version, old.result),
        ("First", new.version, new.result),
    ):
        out.paragraph(f"{which} release that gives {result.verdict}: {version}", style="bold")
        out.paragraph(cause_text(result), 2, style="cyan")
    if between:
        out.paragraph(f"The change may be in one that couldn't be run: {', '.join(between)}.")
    if at_old_opset is None or at_old_opset.verdict != new.result.verdict:
        differs = f"At opset {old.opset}, {new.version} doesn't give {new.result.verdict}"
        out.paragraph(f"{differs}, so the change comes with the opset. --opset holds that fixed.")
