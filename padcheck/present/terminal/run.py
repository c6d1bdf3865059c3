"""The terminal report: the faults, each mismatch, and then one line for each backend."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from math import prod
from textwrap import wrap

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from padcheck.core.results import CaseResult, Output, Result
from padcheck.core.run import Run
from padcheck.core.text import printable, shape_text
from padcheck.present.faults import failing_faults, fault_facts, under_headings
from padcheck.present.summary import backend_table
from padcheck.present.terminal.emitted import print_emitted
from padcheck.present.terminal.ending import print_ending, print_tracebacks
from padcheck.present.terminal.writer import Writer
from padcheck.present.text import axis_letters, cause_text, cell_text, digits_to_tell_apart, number

_HEADINGS = ("backend", "verdict", "expected", "got", "first difference")
_INDENT = _GAP = 2


def print_run(run: Run, console: Console) -> None:
    _print_faults(run, Writer(console))
    print_mismatches(run.cases, console)
    print_summary(run, console)


def _print_faults(run: Run, out: Writer) -> None:
    for heading, faults in under_headings(failing_faults(run)):
        out.line(heading, "bold")
        for fault in faults:
            out.paragraph(printable(fault.title), 2, 2, "red")
            out.paragraph(fault_facts(fault, is_swept=False), 4, 2)
            print_emitted(fault.example.result, out, 4)
        out.line()


def print_mismatches(cases: Sequence[CaseResult], console: Console) -> None:
    """Those that a baseline knows are left out, and so is recorded output if there is one."""
    has_baseline = any(result.standing for each in cases for result in each.results)
    shown = ([r for r in each.mismatches if r.is_news or not has_baseline] for each in cases)
    failing = [replace(each, results=rs) for each, rs in zip(cases, shown, strict=True) if rs]
    if not failing:
        return
    live = [len(r.label) for each in failing for r in each.mismatches if not r.recorded]
    label = min(max([len("case / backend") - _INDENT, *live]), 24)
    rest = max(min(console.width, 140) - _INDENT - label - len("verdict") - 4, 30)
    place = max(rest // 4, len(_HEADINGS[-1]))
    widths = label, len("verdict"), (rest - place) // 2, (rest - place) // 2, place
    heading = Text(" ").join(
        Text(name.ljust(width))
        for name, width in zip(
            ("case / backend", *_HEADINGS[1:]), (label + _INDENT, *widths[1:]), strict=True
        )
    )
    console.print(heading, style="bold")
    console.print("─" * min(len(heading), console.width), style="dim")
    for each in failing:
        console.print(Text(printable(each.case.name), "bold"), soft_wrap=True)
        for part in _case_rows(each, widths):
            console.print(part, soft_wrap=True)
    console.print()


def _case_rows(each: CaseResult, widths: Sequence[int]) -> Iterator[Text]:
    """Backends with the same cause stand together above its sentence."""
    sentences = list(dict.fromkeys(map(_sentence, each.mismatches)))
    ordered = sorted(each.mismatches, key=lambda result: sentences.index(_sentence(result)))
    for sentence, results in groupby(ordered, _sentence):
        for result in results:
            label = Text(result.label)
            if label.cell_len > widths[0]:
                yield Text(" " * _INDENT) + label
                label = Text()
            cells = [label, Text(result.verdict, "red"), *_comparison(each, result, widths[2])]
            for cell, width in zip(cells[:-1], widths, strict=False):
                cell.pad_right(max(width - cell.cell_len, 0))
            row = Text(" " * _INDENT) + Text(" ").join(cells)
            row.rstrip()
            yield row
        for line in wrap(sentence, _INDENT + sum(widths), break_on_hyphens=False):
            yield Text(" " * 2 * _INDENT + line, "cyan")


def _sentence(result: Result) -> str:
    if result.standing is None:
        return cause_text(result)
    state, change = result.standing
    return f"{', '.join(filter(None, [state.upper(), change]))}. {cause_text(result)}"


def _comparison(each: CaseResult, result: Result, width: int) -> list[Text]:
    """Expected, got, and where they first differ."""
    if result.comparison.only_alone:
        return [Text(), Text(), Text(f"step {result.step} alone")]
    reference, output, difference = each.reference, result.output, result.difference
    if reference is not None and difference is not None:
        first, digits = difference.offset, digits_to_tell_apart(*difference.first)
        sides = [
            [number(v, digits) for v in side] for side in (difference.expected, difference.got)
        ]
        part = _widest_part(sides, first, difference.start, prod(reference.shape), width)
        shown = [
            _excerpt(side, part, difference.start, prod(reference.shape), first, style)
            for side, style in zip(sides, ("green", "red"), strict=True)
        ]
        return [*shown, Text(cell_text(each.case, reference.shape, difference.cell))]
    expected = Text("no output" if reference is None else shape_text(reference.shape))
    if output is None:
        return [expected, Text({"error": "a refusal"}.get(result.verdict, "nothing")), Text()]
    return [expected, Text(shape_text(output.shape), "red"), Text(_axis_that_differs(each, output))]


def _axis_that_differs(each: CaseResult, output: Output) -> str:
    if each.reference is None or len(each.reference.shape) != len(output.shape):
        return ""
    axes = zip(
        axis_letters(each.case, output.shape), each.reference.shape, output.shape, strict=True
    )
    return next((f"{name}: {got} for {right}" for name, right, got in axes if right != got), "")


def _widest_part(sides: list[list[str]], first: int, start: int, total: int, width: int) -> slice:
    """The longest stretch around the first difference that fits the column on both sides."""
    parts = [
        slice(low, high) for low in range(first + 1) for high in range(first + 1, len(sides[0]) + 1)
    ]
    fitting = [
        part
        for part in parts
        if all(len(_excerpt(side, part, start, total, first, "")) <= width for side in sides)
    ]
    return max(
        fitting,
        key=lambda part: (part.stop - part.start, -abs(part.start + part.stop - 2 * first - 1)),
        default=slice(first, first + 1),
    )


def _excerpt(cells: list[str], part: slice, start: int, total: int, first: int, style: str) -> Text:
    shown = [Text(cell, style if place == first else "") for place, cell in enumerate(cells)][part]
    opening = "[… " if start + part.start else "["
    return Text.assemble(
        opening, Text(", ").join(shown), " …]" if start + part.stop < total else "]"
    )


def plain_table(*headings: str, numeric: Sequence[str] = ()) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for heading in numeric:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def print_summary(run: Run, console: Console) -> None:
    out = Writer(console)
    print_tracebacks(run.cases, out)
    headings, rows = backend_table(run)
    table = plain_table(*headings[:2], numeric=headings[2:])
    room = _room_for_names(headings, rows, console.width)
    names = [_in_lines(name, room) for name, *_ in rows]
    widest = max(map(len, "\n".join([headings[0], *names]).splitlines()))
    table.columns[0].width = widest if widest <= room else None
    for name, (_, *others) in zip(names, rows, strict=True):
        table.add_row(*map(Text, [name, *others]))
    console.print(table)
    print_ending(run, out)


def _room_for_names(headings: list[str], rows: list[list[str]], width: int) -> int:
    """What is left when each other column is as wide as its longest word."""
    _, *others = zip(headings, *rows, strict=True)
    return width - sum(max(map(len, " ".join(column).split())) + _GAP for column in others)


def _in_lines(name: str, room: int) -> str:
    """A route's name is broken only between its parts."""
    lines = [""]
    for part in re.split(r"(?<=\+)", name):
        if lines[-1] and len(lines[-1] + part) > room:
            lines.append("")
        lines[-1] += part
    return "\n".join(lines)
