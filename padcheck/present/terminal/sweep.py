"""The terminal report of a sweep: its faults and findings, its space, and what wasn't compared."""

from __future__ import annotations

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from padcheck.core.faults import Fault, Sighting
from padcheck.core.run import Run
from padcheck.core.text import counted, printable
from padcheck.present.faults import UNNAMED, failing_first, fault_facts, under_headings
from padcheck.present.terminal.comparison import brief_cells
from padcheck.present.terminal.emitted import print_emitted
from padcheck.present.terminal.ending import print_ending
from padcheck.present.terminal.fault_table import Row, print_lead, print_rows, rows_of
from padcheck.present.terminal.view import MOST_LINES, View
from padcheck.present.terminal.writer import LineCounter, Writer
from padcheck.present.text import earlier_calls, stage_text

FEW_FINDINGS = 10
"""Up to this many, a sweep shows every finding."""
_VALUES_WIDTH = 24


def print_sweep(run: Run, console: Console, view: View) -> None:
    """Findings that a baseline knows are only counted, unless the view is verbose."""
    faults, counter = failing_first(run, view.verbose), LineCounter(console)
    _write(run, faults, view, True, counter)
    # Without its space, "no findings" would mean nothing.
    has_space = view.verbose or not faults or counter.lines <= MOST_LINES
    _write(run, faults, view, has_space, Writer(console))


def _write(run: Run, faults: Sequence[Fault], view: View, has_space: bool, out: Writer) -> None:
    assert run.swept is not None
    findings, left_out = sum(len(fault.sightings) for fault in faults), view.known_left_out(run)
    if view.verbose or findings <= FEW_FINDINGS:
        example = faults[0].example if faults else None
        for heading, group in under_headings(faults):
            out.line(heading, "bold")
            for fault in group:
                _print_fault(fault, out)
                out.line()
    else:
        rows = rows_of(faults)
        example = rows[0].example
        print_lead(run, rows, out)
        print_rows(rows, _print_example, out)
        left_out = ["every finding"]
    if any(each.failures > 1 and not each.has_named_cause for each in faults):
        out.paragraph(UNNAMED)
        out.line()
    if not has_space:
        left_out.append("the space that was swept")
    if lines := run.swept.notes if has_space else run.swept.shortfalls:
        out.line("The space" if has_space else "Not done", "bold")
        for line in lines:
            out.paragraph(f"- {printable(line)}", 0, 2)
        out.line()
    print_ending(run, out, view.verbose)
    view.print_next(out, left_out, example)


def _print_example(row: Row, out: Writer) -> None:
    if not row.has_sentence:
        return
    each, result = row.example
    assert each.group is not None
    calls = " Then ".join([*earlier_calls(each.group), each.case.describe()])
    where = f"On {result.backend}, " if len(row.backends) > 1 else ""
    why = f"{result.message.removesuffix('.')}. {stage_text(result)}"
    out.paragraph(printable(f"{where}{calls.removesuffix('.')}: {why}"), 6, style="cyan")
    others = len(row.sightings) - 1
    more = f" And {counted(others, 'more finding')}." if others else ""
    out.paragraph(printable(f"When {each.case.op}, {each.group.condition}.{more}"), 6)
    if result.standing and result.standing.change:
        out.paragraph(f"Changed: {result.standing.change}.", 6, style="bold")


def _print_fault(fault: Fault, out: Writer) -> None:
    each, result = fault.example
    out.paragraph(printable(fault.title), 2, 2, "red")
    out.paragraph(fault_facts(fault, is_swept=True), 4, 2)
    where = f"on {printable(result.backend)}, " if len(fault.backends) > 1 else ""
    for earlier in earlier_calls(each.group):
        out.paragraph(f"first     {earlier}", 4, 10)
    out.paragraph(f"example   {where}{each.case.describe()}", 4, 10)
    expected, got, place = brief_cells(each, result, _VALUES_WIDTH)
    if result.output and got:
        at = f"{' at' if result.difference else ', on'} {place}" if place else ""
        if not result.difference and expected.plain[:1].isdigit():
            expected = Text(f"shape {expected}")
        out.paragraph(f"expected  {expected}, and got {got}{at}", 4, 10)
    out.paragraph(f"{result.verdict:<9} {printable(result.message)}", 4, 10, "cyan")
    if result.said and result.said not in result.message:
        out.paragraph(f"it said   {printable(result.said)}", 4, 10, "dim")
    if blame := result.blame:
        out.paragraph(f"stage     {blame.stage}: {printable(blame.reason)}", 4, 10)
        print_emitted(result, out, 14)
    for sighting in fault.sightings:
        _print_finding(fault, sighting, out)


def _print_finding(fault: Fault, sighting: Sighting, out: Writer) -> None:
    each, result = sighting
    assert each.group is not None
    subject = [printable(result.backend)] if len(fault.backends) > 1 else []
    subject += [each.case.op, each.group.condition]
    out.paragraph(f"when      {', '.join(subject)}", 4, 10)
    if standing := result.standing:
        out.paragraph(f"{standing.state.upper():<9} {standing.change}", 4, 10, "bold")
