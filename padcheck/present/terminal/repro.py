"""What `padcheck repro` says of its cases, besides the files that it writes."""

from __future__ import annotations

from padcheck.core.run import Run
from padcheck.core.text import counted, printable
from padcheck.present.notes import stated_difference, verdict_text
from padcheck.present.terminal.ending import print_notes
from padcheck.present.terminal.writer import Writer

MOST_LINES = 12


def print_unreproduced(run: Run, out: Writer) -> None:
    """`run` is of one backend. A plain ok is listed only if no case has a mismatch."""
    plain, qualified = [], []
    for each in run.cases:
        result, difference = each.results[0], stated_difference(each)
        line = printable(f"{each.case.name}: {result.label} is {verdict_text(result)}")
        if result.is_mismatch:
            qualified += [printable(f"{each.case.name}: {difference}")] if difference else []
        elif difference or verdict_text(result) != "ok":
            qualified.append(f"{line}; but {difference}" if difference else line)
        else:
            plain.append(line)
    is_clear = not any(each.results[0].is_mismatch for each in run.cases)
    _print_some(qualified, "padcheck run tells of them all", out)
    _print_some(plain if is_clear else [], "each is ok", out)
    print_notes(run, out)


def _print_some(lines: list[str], of_the_rest: str, out: Writer) -> None:
    for line in lines[:MOST_LINES]:
        out.paragraph(line, hang=2)
    if rest := lines[MOST_LINES:]:
        out.paragraph(f"And {counted(len(rest), 'more case')}; {of_the_rest}.")
