"""A sweep's findings, for the terminal."""

from __future__ import annotations

from itertools import groupby

from rich.console import Console

from padcheck.core.run import Run
from padcheck.core.text import counted, printable
from padcheck.present.terminal.run import print_summary
from padcheck.present.terminal.writer import Writer


def print_sweep(run: Run, console: Console) -> None:
    """Findings that a baseline knows are only counted."""
    assert run.swept is not None
    out = Writer(console)
    out.line("The space", "bold")
    for line in run.swept.notes:
        out.paragraph(f"- {printable(line)}", 0, 2)
    failing = [each for each in run.cases if each.results[0].fails]
    for backend, findings in groupby(failing, lambda each: each.results[0].backend):
        out.line()
        out.line(printable(backend), "bold")
        for each in findings:
            (result,), group = each.results, each.group
            assert group is not None
            heading = f"{each.case.op}: {result.cause} ({result.kind})"
            out.paragraph(f"{heading}, {counted(group.cases, 'case')}", 2, 2, "red")
            if standing := result.standing:
                out.paragraph(f"{standing.state.upper():<9} {standing.change}", 4, 10, "bold")
            out.paragraph(f"when      {group.condition}", 4, 10)
            out.paragraph(f"smallest  {each.case.describe()}", 4, 10)
            out.paragraph(f"{result.verdict:<9} {printable(result.message)}", 4, 10, "cyan")
    out.line()
    print_summary(run, console)
