"""The baseline and report options that run, sweep, merge and audit share, and how they end."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import wraps
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from padcheck.cli import options as shared
from padcheck.cli.files import Files, is_same_file
from padcheck.cli.next_step import again_with
from padcheck.core.errors import BadInput
from padcheck.core.text import counted

if TYPE_CHECKING:
    from rich.console import Console

    from padcheck.backends.backend import Backend
    from padcheck.core.faults import Sighting
    from padcheck.core.run import Run
    from padcheck.formats.baseline import Baseline
    from padcheck.present.terminal.view import Step, View

_OPTIONS = [
    click.option(
        "-v",
        "--verbose",
        is_flag=True,
        help="Show every mismatch, and why each case wasn't compared.",
    ),
    click.option(
        "--baseline",
        type=shared.OUTPUT_FILE,
        help="Fail only on mismatches that this file doesn't list.",
    ),
    click.option(
        "--update-baseline",
        is_flag=True,
        help="Write this run's mismatches to the baseline, and exit 0.",
    ),
    click.option(
        "--strict",
        is_flag=True,
        help="Also fail if a baseline entry is fixed, or can't be checked.",
    ),
    click.option("--json", "json_file", type=shared.OUTPUT_FILE, help="Write the report as JSON."),
    click.option("--junit", type=shared.OUTPUT_FILE, help="Write the report as JUnit XML."),
    click.option(
        "--markdown", type=shared.OUTPUT_FILE, help="Write a summary in Markdown, for a CI job."
    ),
    click.option("--html", type=shared.OUTPUT_FILE, help="Write the report as one HTML page."),
    click.option("--exit-zero", is_flag=True, help="Exit 0 even if there are mismatches."),
]


@dataclass
class Outputs:
    verbose: bool
    baseline: Path | None
    update_baseline: bool
    strict: bool
    json_file: Path | None
    junit: Path | None
    markdown: Path | None
    html: Path | None
    exit_zero: bool
    known: Baseline | None = field(default=None, init=False)
    files: Files = field(default_factory=Files, init=False)
    """The command adds its inputs to these before `check`."""

    def check(self, *more: Path | None) -> None:
        """Reads the baseline, and refuses whatever would only fail after the work is done.

        `more` are the other files that the command will write.
        """
        from padcheck.formats.baseline import Baseline, read_baseline

        reports = [self.json_file, self.junit, self.markdown, self.html, *more]
        problems: list[str] = []
        with shared.collecting(problems):
            self.files.check(*reports, self.baseline if self.update_baseline else None)
        paths = [p for p in (*reports, self.baseline) if p and not p.is_char_device()]
        for one, other in combinations(paths, 2):
            if os.path.realpath(one) == os.path.realpath(other) or is_same_file(one, other):
                shared_by = "a report and the baseline" if other is self.baseline else "two reports"
                problems.append(f"{one}: {shared_by} have one path; change one")
        if self.baseline is None:
            if self.update_baseline or self.strict:
                problems.append("--update-baseline and --strict need --baseline FILE; add it")
        elif self.baseline.exists():
            self.files.inputs.append(self.baseline)
            with shared.collecting(problems):
                self.known = read_baseline(self.baseline)
        elif self.update_baseline:
            self.known = Baseline()
        else:
            problems.append(f"{self.baseline}: no such file; create it with --update-baseline")
        if problems:
            raise BadInput(*problems)

    def finish_run(
        self,
        run: Run,
        backends: Sequence[Backend],
        print_report: Callable[[Run, Console, View], None],
        filtered: bool = False,
        document: Callable[[Run], dict[str, Any]] | None = None,
        step_for: Callable[[Sighting], Step | None] = lambda _: None,
    ) -> NoReturn:
        """`filtered` says that the user left cases out. `document` replaces a run's usual JSON.

        `step_for` gives the command that leads on from a mismatch.
        """
        from padcheck.drivers.faults import faults_in
        from padcheck.formats.json_report import json_text, run_document
        from padcheck.present.terminal.view import View

        run, note = self._held_against_baseline(run, filtered)
        if self.json_file:
            written = document(run) if document else run_document(run, faults_in(run.cases))
            self.files.write(self.json_file, json_text(written))
        self._write_pages(run, backends)
        print_report(run, shared.console(), View(self.verbose, again_with("-v"), step_for, note))
        problems = [*run.problems, *self.files.failures]
        if run.swept and run.swept.interrupted:
            raise KeyboardInterrupt(*problems)
        if problems:
            raise BadInput(*problems)
        sys.exit(0 if self.exit_zero or self.update_baseline else run.exit_status)

    def _held_against_baseline(self, run: Run, filtered: bool) -> tuple[Run, str]:
        if self.known is None or self.baseline is None:
            return run, ""
        from padcheck.drivers.baseline import apply_baseline
        from padcheck.formats.baseline import baseline_text
        from padcheck.formats.files import write_file

        run, updated = apply_baseline(run, self.known, filtered, self.strict)
        if not self.update_baseline:
            return run, "To accept these, add --update-baseline." if run.exit_status == 1 else ""
        if run.problems or (run.swept and not run.swept.complete):
            untouched = f"{self.baseline} is left as it is, since the work wasn't completed"
            return replace(run, incomplete=untouched), ""
        try:
            write_file(self.baseline, baseline_text(updated))
        except BadInput as error:
            return replace(run, incomplete=str(error)), ""
        return run, f"Wrote {counted(len(updated.entries), 'entry', 'entries')} to {self.baseline}."

    def _write_pages(self, run: Run, backends: Sequence[Backend]) -> None:
        if self.junit:
            from padcheck.present.junit import junit_text

            self.files.write(self.junit, junit_text(run))
        if self.markdown:
            from padcheck.present.markdown import markdown_text

            self.files.write(self.markdown, markdown_text(run))
        if self.html:
            from padcheck.drivers.details import details_of
            from padcheck.present.html.page import html_text

            self.files.write(self.html, html_text(run, details_of(run, backends)))


def options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options to a command, which gets them as one argument, `reports`."""

    @wraps(command)
    def gathered(**given: Any) -> None:
        reports = Outputs(
            **{each.name: given.pop(each.name) for each in fields(Outputs) if each.init}
        )
        command(**given, reports=reports)

    for option in reversed(_OPTIONS):
        option(gathered)
    return gathered
