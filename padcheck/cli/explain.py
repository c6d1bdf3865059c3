"""padcheck explain and repro."""

from __future__ import annotations

import shlex
import sys
from pathlib import Path

import click

from padcheck.cli import options, pasted
from padcheck.cli.files import Files
from padcheck.core.errors import BadInput
from padcheck.core.text import printable

MOST_EXPLAINED = 12
_REPRO_SUFFIXES = (".py", ".js", ".md")


@click.command()
@click.argument("path", required=False)
@pasted.options()
@options.backend
@options.keyword
@options.timeout
@options.opset
@options.precision
@options.dtype
def explain(
    path: str | None,
    calls: pasted.Calls,
    specs: tuple[str, ...],
    keyword: str | None,
    timeout: float,
    opset: int | None,
    precision: str,
    dtypes: tuple[str, ...],
) -> None:
    """Work one case out: its arithmetic, its windows, and what each backend gives.

    PATH is a case file, or a folder of them in which -k picks the case. The output ends with each
    framework's call for the case. Exits 0 even if a backend has a mismatch.
    """
    from padcheck.backends.registry import chosen_opset
    from padcheck.core.dtypes import read_dtypes
    from padcheck.core.typed_cases import in_each_type
    from padcheck.drivers.explain import explained
    from padcheck.drivers.matching import matching_calls
    from padcheck.drivers.run import run_cases
    from padcheck.present.terminal.explain import print_explanation
    from padcheck.present.terminal.matching import print_matching_calls
    from padcheck.present.terminal.writer import Writer

    cases, selection = options.read_inputs(
        [path] if path else [], keyword, specs, opset, calls=calls, precision=precision
    )
    cases = options.named_exactly(cases, keyword)
    if len(cases) > MOST_EXPLAINED:
        example = shlex.quote(cases[0].name)
        raise BadInput(f"{path}: {len(cases):,} cases match; pick one, as with -k {example}")
    cases, selection = in_each_type(cases, read_dtypes(dtypes)), selection.for_dtypes(dtypes)
    run, console = run_cases(cases, selection, timeout=timeout), options.console()
    for each in run.cases:
        if each is not run.cases[0]:
            console.rule()
        print_explanation(explained(each), console)
        calls_for_it = matching_calls(each, selection.backends, chosen_opset(opset))
        print_matching_calls(calls_for_it, Writer(console))
    if run.failed_starts:
        raise BadInput(*run.failed_starts)


@click.command()
@click.argument("path", required=False)
@pasted.options()
@options.one_backend
@click.option("--out", type=options.OUTPUT_FOLDER, required=True, help="The folder to write into.")
@options.keyword
@click.option(
    "--against",
    multiple=True,
    metavar="NAME",
    help="Show this backend's result in the report too. Repeatable. Default: the installed "
    "backends that start quickly.",
)
@options.timeout
@options.opset
def repro(
    path: str | None,
    calls: pasted.Calls,
    spec: str,
    out: Path,
    keyword: str | None,
    against: tuple[str, ...],
    timeout: float,
    opset: int | None,
) -> None:
    """Write a standalone script and a bug report for each of a backend's mismatches.

    PATH is a case file or a folder of them. Each script is run before its report is written.
    Exits 1 if the backend has no mismatch to reproduce.
    """
    from padcheck.backends.registry import select
    from padcheck.core.run import Run
    from padcheck.core.text import file_stem
    from padcheck.drivers.repro.reproduce import reproduce
    from padcheck.drivers.run import run_cases, with_stated
    from padcheck.present.bug_report import bug_report
    from padcheck.present.terminal.repro import print_unreproduced
    from padcheck.present.terminal.writer import Writer

    files = Files()
    cases, selection = options.read_inputs(
        [path] if path else [],
        keyword,
        [spec],
        opset,
        lambda: files.check(out),
        calls=calls,
        files=files,
    )
    cases, others = options.named_exactly(cases, keyword), select(against, opset)
    files.add_backend_files(others.backends)
    for backend in selection.backends:
        stems = {file_stem(case.name, backend.name) for case in cases}
        files.check(
            *[
                earlier
                for earlier in out.glob("*")
                if earlier.stem in stems and earlier.suffix in _REPRO_SUFFIXES
            ]
        )
    with options.session_of(selection, timeout) as session:
        backend = session.backend
        repros = [reproduce(case, session) for case in cases]
    found = [each for each in repros if each.script]
    tried_cases = [with_stated(case, each.result) for case, each in zip(cases, repros, strict=True)]
    print_unreproduced(Run(tried_cases, selection.infos({})), Writer(options.console()))
    if not found:
        click.echo("Nothing to reproduce.")
        sys.exit(1)
    others.backends[:] = [other for other in others.backends if other.name != backend.name]
    run = run_cases([each.case for each in found], others, timeout=timeout)
    failures = {info.name: info.failure for info in run.backends if info.failure}
    taken: list[str] = []
    for (case, result, script, tried), elsewhere in zip(found, run.cases, strict=True):
        assert script is not None
        assert tried is not None
        stem = options.unused(file_stem(case.name, backend.name), taken)
        script_file, report_file = out / f"{stem}{script.suffix}", out / f"{stem}.md"
        if not files.write(script_file, script.text):
            continue
        if not tried.reproduces:
            click.echo(f"{script_file} doesn't fail on its own, so there is no report. It printed:")
            click.echo("\n".join(map(printable, tried.output.splitlines())))
            continue
        infos = [backend.for_cases([case]).info(), *others.for_cases([case]).infos(failures)]
        reported = files.write(report_file, bug_report(elsewhere, result, infos, script, tried))
        command, env = backend.script_command(script_file)
        settings = [f"{name}={shlex.quote(value)}" for name, value in env.items()]
        click.echo(
            f"Wrote {report_file}. Run its script with:" if reported else "Run the script with:"
        )
        click.echo(f"  {' '.join([*settings, shlex.join(command)])}")
    if files.failures:
        raise BadInput(*files.failures)
    sys.exit(0 if all(each.run and each.run.reproduces for each in found) else 1)
