"""padcheck run."""

from __future__ import annotations

from functools import partial

import click

from padcheck.cli import options, outputs, pasted
from padcheck.cli.next_step import Explaining


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@pasted.options(several=True)
@options.backend
@options.keyword
@options.jobs
@options.timeout
@options.opset
@options.precision
@options.dtype
@outputs.options
def run(
    paths: tuple[str, ...],
    calls: pasted.Calls,
    specs: tuple[str, ...],
    keyword: str | None,
    jobs: int | None,
    timeout: float,
    opset: int | None,
    precision: str,
    dtypes: tuple[str, ...],
    reports: outputs.Outputs,
) -> None:
    """Run cases on each backend, compare the results with the reference, and list the faults.

    PATH is a case file or a folder of them. padcheck init DIR gives you the shipped ones. A run of
    more than 10 cases shows each fault once, and -v shows every mismatch.

    Exits 0 if there is no mismatch, and 1 if there is one. Exits 2 on bad input, if a named backend
    can't start, or if nothing was compared.
    """
    from padcheck.drivers.run import run_cases
    from padcheck.present.terminal.run import print_run

    calls.lasting_names = reports.baseline is not None
    cases, selection = options.read_inputs(
        paths,
        keyword,
        specs,
        opset,
        reports.check,
        calls=calls,
        files=reports.files,
        precision=precision,
        dtypes=dtypes,
    )
    with options.progress_bar() as bar:
        task = bar.add_task("Running", total=len(cases) * len(selection.backends))
        results = run_cases(cases, selection, jobs, timeout, lambda: bar.advance(task))
    filtered = keyword is not None or (bool(dtypes) and "float32" not in dtypes)
    step_for = partial(Explaining(specs, opset, precision, timeout).step_for, paths, calls)
    reports.finish_run(results, selection.backends, print_run, filtered, step_for=step_for)
