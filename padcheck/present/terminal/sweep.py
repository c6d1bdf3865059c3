"""A sweep's findings, for the terminal and as JSON."""

from __future__ import annotations

from itertools import groupby
from typing import Any

from rich.console import Console

from padcheck.core.results import Run
from padcheck.core.text import counted, printable
from padcheck.drivers.sweep.findings import Finding
from padcheck.drivers.sweep.merge import shard_state
from padcheck.drivers.sweep.sweep import Sweep
from padcheck.formats.cases.write import case_keys
from padcheck.formats.json_report import FORMAT, backend_entry, baseline_entry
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
            if result.baseline:
                out.paragraph(f"{result.baseline.upper():<9} {result.change or ''}", 4, 10, "bold")
            out.paragraph(f"when      {group.condition}", 4, 10)
            out.paragraph(f"smallest  {each.case.describe()}", 4, 10)
            out.paragraph(f"{result.verdict:<9} {printable(result.message)}", 4, 10, "cyan")
    out.line()
    print_summary(run, console)


def sweep_document(sweep: Sweep, run: Run) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "space": sweep.space,
        "total": sweep.total,
        "covered": sweep.covered,
        "backends": [backend_entry(backend) for backend in sweep.backends],
        "left_out": sweep.left_out,
        "checked": sweep.checked,
        "unconfirmed": sweep.unconfirmed,
        "findings": [_finding(finding) for finding in sweep.findings],
        **baseline_entry(run),
    } | ({"shard": shard_state(sweep)} if sweep.shard else {})


def _finding(finding: Finding) -> dict[str, Any]:
    keys = ("backend", "op", "verdict", "cause", "kind", "count", "condition", "message")
    optional = {
        key: value for key in ("doc", "baseline") if (value := getattr(finding.result, key))
    }
    return (
        {key: getattr(finding, key) for key in keys} | optional | {"case": case_keys(finding.case)}
    )
