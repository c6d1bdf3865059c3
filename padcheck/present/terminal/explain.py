"""`padcheck explain`, as text."""

from __future__ import annotations

from collections.abc import Sequence

from rich.console import Console

from padcheck.core.results import CaseResult, Output
from padcheck.core.text import counted, printable, shape_text
from padcheck.drivers.explain import AxisAccount, DistinctReading, Explanation
from padcheck.present.notes import case_sentences, remark_text
from padcheck.present.terminal.emitted import print_emitted
from padcheck.present.terminal.picture import LEGEND, print_picture
from padcheck.present.terminal.writer import Writer
from padcheck.present.text import cause_text, numbers

ROWS = 6
SHOWN_VALUES = 16


def print_explanation(explanation: Explanation, console: Console) -> None:
    each, steps, readings = explanation
    case, out = each.case, Writer(console)
    out.line(printable(case.name), "bold")
    for text in filter(None, [case.describe(), case.description, case.source]):
        out.paragraph(printable(" ".join(text.split())))
    for remark in case_sentences(case):
        out.paragraph(remark, hang=2, style="yellow")
    for number, step in enumerate(steps, 1):
        if case.is_chain:
            out.line()
            out.paragraph(f"Step {number}: {step.case.describe()}", hang=2, style="bold")
        for axis in step.axes:
            _print_axis(axis, out)
    if any(axis.picture for step in steps for axis in step.axes):
        out.line()
        out.paragraph(LEGEND, style="dim")
    _print_readings(readings, out)
    _print_backends(each, out)


def _print_axis(axis: AxisAccount, out: Writer) -> None:
    out.line()
    out.line(f"Axis {axis.name}: {counted(axis.cells, 'cell')}", "bold")
    for label, working in axis.arithmetic:
        out.paragraph(f"{label:<9} {working}", 2, 10)
    if axis.picture:
        out.line()
        print_picture(axis.picture, ROWS, out)


def _result_text(output: Output | None) -> str:
    if output is None:
        return "no output"
    values = output.flat()
    listed = f", values {numbers(values)}" if values and len(values) <= SHOWN_VALUES else ""
    return f"shape {shape_text(output.shape)}{listed}"


def _print_readings(found: Sequence[DistinctReading], out: Writer) -> None:
    out.line()
    out.line(counted(len(found), "reading"), "bold")
    for number, reading in enumerate(found, 1):
        result = _result_text(reading.output)
        out.paragraph(f"{number}. {' or '.join(reading.causes)}: {result}", 2, 3)
        out.paragraph(reading.sentence, 5, style="cyan")
        out.paragraph(f"followed by: {', '.join(reading.followers) or 'none here'}", 5, 2)
        if reading.unchecked:
            out.paragraph(f"fits, with no value compared: {', '.join(reading.unchecked)}", 5, 2)


def _print_backends(each: CaseResult, out: Writer) -> None:
    others = [result for result in each.results if result.verdict != "ok"]
    if others:
        out.line()
        out.line("Backends that don't give the reference's answer", "bold")
    for result in sorted(others, key=lambda result: not result.is_mismatch):
        out.paragraph(f"{result.label}: {result.verdict}: {cause_text(result)}", 2, 3)
        if result.said and result.said not in result.message:
            out.paragraph(f"It said: {printable(result.said)}", 5, style="dim")
        print_emitted(result, out, 5)
        if claim := result.documented:
            out.paragraph(f"Its docs, in short: {claim.says} {claim.doc}", 5, style="dim")
        elif claim := result.claim:
            out.paragraph(claim.says, 5, style="dim")
    for result in each.results:
        for remark in result.remarks:
            out.line()
            out.paragraph(remark_text(result.label, remark), hang=2)
