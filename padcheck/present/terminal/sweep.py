"""A sweep's faults and findings, for the terminal."""

from __future__ import annotations

from rich.console import Console

from padcheck.core.faults import Fault, Sighting
from padcheck.core.run import Run
from padcheck.core.text import printable
from padcheck.present.faults import UNNAMED, failing_faults, fault_facts, under_headings
from padcheck.present.terminal.emitted import print_emitted
from padcheck.present.terminal.run import print_summary
from padcheck.present.terminal.writer import Writer


def print_sweep(run: Run, console: Console) -> None:
    """Findings that a baseline knows are only counted."""
    assert run.swept is not None
    out, faults = Writer(console), failing_faults(run)
    for heading, group in under_headings(faults):
        out.line(heading, "bold")
        for fault in group:
            _print_fault(fault, out)
            out.line()
    if any(each.failures > 1 and not each.has_named_cause for each in faults):
        out.paragraph(UNNAMED)
        out.line()
    out.line("The space", "bold")
    for line in run.swept.notes:
        out.paragraph(f"- {printable(line)}", 0, 2)
    out.line()
    print_summary(run, console)


def _print_fault(fault: Fault, out: Writer) -> None:
    each, result = fault.example
    out.paragraph(printable(fault.title), 2, 2, "red")
    out.paragraph(fault_facts(fault, is_swept=True), 4, 2)
    where = f"on {printable(result.backend)}, " if len(fault.backends) > 1 else ""
    for earlier in each.group.earlier if each.group else ():
        out.paragraph(f"first     {earlier.describe()}", 4, 10)
    out.paragraph(f"example   {where}{each.case.describe()}", 4, 10)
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
