"""The table with a row for each mismatch, under its case's name."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from textwrap import wrap

from rich.text import Text

from padcheck.core.results import CaseResult, Result
from padcheck.core.text import printable
from padcheck.present.terminal.comparison import comparison_cells
from padcheck.present.terminal.writer import Writer
from padcheck.present.text import cause_text

_HEADINGS = ("verdict", "expected", "got", "first difference")
_INDENT = 2


def with_mismatches(
    cases: Sequence[CaseResult], keep: Callable[[Result], bool]
) -> list[CaseResult]:
    """The cases that have such mismatches, with only those. What fails the job comes first."""
    kept = (replace(each, results=list(filter(keep, each.mismatches))) for each in cases)
    return sorted(
        (each for each in kept if each.results),
        key=lambda each: min((not result.fails, result.is_known) for result in each.results),
    )


def print_mismatches(cases: Sequence[CaseResult], whose: str, out: Writer) -> None:
    """`whose` heads the column of the results' labels."""
    if not cases:
        return
    first = f"case / {whose}"
    live = [len(result.label) for each in cases for result in each.results if not result.recorded]
    label = min(max([len(first) - _INDENT, *live]), 24)
    rest = max(min(out.console.width, 140) - _INDENT - label - len("verdict") - 4, 30)
    place = max(rest // 4, len(_HEADINGS[-1]))
    value = max((rest - place) // 2, len("expected"))
    widths = label, len("verdict"), value, value, place
    names = (name.ljust(width) for name, width in zip(_HEADINGS, widths[1:], strict=True))
    heading = " ".join([first.ljust(label + _INDENT), *names])
    out.line(heading, "bold")
    out.line("─" * min(len(heading), out.console.width), "dim")
    for each in cases:
        out.line(printable(each.case.name), "bold")
        for part in _case_rows(each, widths, out.console.width):
            out.text(part)
    out.line()


def _case_rows(each: CaseResult, widths: Sequence[int], room: int) -> Iterator[Text]:
    """Backends with the same cause stand together above its sentence."""
    sentences = list(dict.fromkeys(map(_sentence, each.mismatches)))
    ordered = sorted(each.mismatches, key=lambda result: sentences.index(_sentence(result)))
    for sentence, results in groupby(ordered, _sentence):
        for result in results:
            label = Text(result.label)
            if label.cell_len > widths[0]:
                yield Text(" " * _INDENT) + label
                label = Text()
            cells = [label, Text(result.verdict, "red"), *comparison_cells(each, result, widths[2])]
            for cell, width in zip(cells[:-1], widths, strict=False):
                cell.pad_right(max(width - cell.cell_len, 0))
            row = Text(" " * _INDENT) + Text(" ").join(cells)
            row.rstrip()
            yield row
        width = min(_INDENT + sum(widths), room - 2 * _INDENT)
        for line in wrap(sentence, width, break_on_hyphens=False):
            yield Text(" " * 2 * _INDENT + line, "cyan")


def _sentence(result: Result) -> str:
    if result.standing is None:
        return cause_text(result)
    state, change = result.standing
    return f"{', '.join(filter(None, [state.upper(), change]))}. {cause_text(result)}"
