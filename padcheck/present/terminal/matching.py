"""The part of `padcheck explain` that shows each framework's call."""

from __future__ import annotations

from collections.abc import Sequence

from padcheck.core.text import printable
from padcheck.drivers.conventions import Convention
from padcheck.drivers.matching import Matching
from padcheck.present.terminal.writer import Writer


def print_matching_calls(found: Sequence[Matching], out: Writer, to_run: str = "") -> None:
    """`to_run` goes before -b, where the command itself has no such option."""
    out.line()
    out.line("In each framework", "bold")
    for each in sorted(found, key=lambda each: not each.code):
        out.paragraph(printable(f"{each.framework}: {_standing(each, to_run)}"), 2, 2)
        # What was measured outranks what is expected.
        if all(result.comparison.valueless for result in each.results):
            for convention in each.conventions:
                out.paragraph(_expectation(convention), 4, style="yellow")
        if each.code:
            out.paragraph(each.arrays, 4, style="dim")
            for line in each.code.splitlines():
                out.line(f"      {line}")


def _expectation(convention: Convention) -> str:
    cause, sentence, is_settled = convention
    if not is_settled:
        return f"Its docs leave room for another answer here ({cause}). {sentence}"
    return f"Its docs lead one to expect another answer here ({cause}): {sentence}."


def _standing(each: Matching, to_run: str) -> str:
    """What is known of the code. Only a backend that ran it can vouch for it."""
    to_port = f"padcheck port with --to {each.backend}"
    if not each.code:
        return f"no call to show: {each.obstacle}."
    if each.does:
        return (
            f"no single call to show: {each.obstacle}. This code {each.does}. "
            f"It wasn't run; {to_port} runs it."
        )
    if not each.results:
        return f"not run, so it may give another answer; {to_run}-b {each.backend} runs it."
    right = [r.label for r in each.results if r.verdict == "ok" and not r.comparison.valueless]
    wrong = [result.label for result in each.results if result.is_mismatch]
    parts = [f"gives the reference's answer on {', '.join(right)}"] if right else []
    if wrong:
        to_port = f"; padcheck port with --to {wrong[0]} looks for code that does"
        parts.append(f"does not match on {', '.join(wrong)}{to_port if each.may_be_ported else ''}")
    return f"{', but '.join(parts) or 'it ran, but no value was compared'}."
