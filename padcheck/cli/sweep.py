"""padcheck sweep and merge."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from padcheck.cli import options, outputs
from padcheck.cli.next_step import Explaining, again_with, as_argument
from padcheck.core.errors import BadInput
from padcheck.core.text import file_stem

if TYPE_CHECKING:
    from padcheck.backends.backend import Backend
    from padcheck.core.faults import Sighting
    from padcheck.drivers.sweep.result import Sweep
    from padcheck.present.terminal.view import Step

_out = click.option(
    "--out", type=options.OUTPUT_FOLDER, help="Write each finding's smallest case into this folder."
)


def _shard(ctx: click.Context, param: click.Parameter, value: str | None) -> tuple[int, int] | None:
    if value is None:
        return None
    parts = re.fullmatch(r"(\d{1,6})/(\d{1,6})", value.strip())
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise click.BadParameter("write I/N, with I from 1 to N, as in 1/4")
    return int(parts[1]), int(parts[2])


@click.command()
@click.option(
    "--op",
    "ops",
    multiple=True,
    metavar="OP",
    help="Sweep only this op, such as conv or max_pool. Repeatable.",
)
@click.option(
    "--rank",
    "ranks",
    multiple=True,
    type=int,
    metavar="N",
    help="Sweep only cases with N spatial axes: 1, 2 or 3. Repeatable.",
)
@options.backend
@click.option(
    "--space",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Take the sizes, filters, strides and pads to try from this YAML file.",
)
@click.option(
    "--budget",
    type=float,
    callback=options.positive_seconds,
    metavar="SECONDS",
    help="End the whole command after about this long. The most varied cases come first.",
)
@click.option(
    "--dynamic",
    is_flag=True,
    help="On a route, export each case at one size and run it at another.",
)
@_out
@click.option(
    "--shard",
    callback=_shard,
    metavar="I/N",
    help="Sweep only part I of N. padcheck merge joins the parts.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@options.jobs
@options.timeout
@options.opset
@options.precision
@options.dtype
@outputs.options
def sweep(
    ops: tuple[str, ...],
    ranks: tuple[int, ...],
    specs: tuple[str, ...],
    space: Path | None,
    budget: float | None,
    dynamic: bool,
    out: Path | None,
    shard: tuple[int, int] | None,
    scheduler: str | None,
    jobs: int | None,
    timeout: float,
    opset: int | None,
    precision: str,
    dtypes: tuple[str, ...],
    reports: outputs.Outputs,
) -> None:
    """Search a backend or your own kernel for faults, with cases that padcheck makes.

    The cases are every small geometry, and the layers of real networks. Those that fail in the same
    way make one finding, which has a smallest case and a condition. Without --budget, a sweep
    checks every case, which can take many minutes.

    Exits 0 if there is no finding, and 1 if there is one. Exits 2 on bad input, if a named backend
    can't start, or if nothing was compared.
    """
    began = time.monotonic()
    # As in the other lanes: on small matrices, the threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from padcheck.backends.registry import select
    from padcheck.drivers.sweep.sweep import run_sweep
    from padcheck.formats.ranges import read_ranges

    reports.files.inputs += [space] if space else []
    problems: list[str] = []
    with options.collecting(problems):
        ranges = read_ranges(space, ops, ranks, dynamic, dtypes)
    with options.collecting(problems):
        selection = select(specs, opset).judged_in(precision)
        reports.files.add_backend_files(selection.backends)
    with options.collecting(problems):
        reports.check(out)
    if reports.update_baseline and shard:
        problems.append("--update-baseline needs a whole sweep; give it to padcheck merge")
    if problems:
        raise BadInput(*problems)
    selection = selection.for_dtypes(ranges.dtype)
    if out:
        reports.files.check(*_named_like_findings(out, selection.backends, ranges.op))
    with options.progress_bar() as bar:
        task = bar.add_task("Starting")
        result = run_sweep(
            ranges,
            selection,
            jobs=jobs,
            timeout=timeout,
            budget=budget,
            spent=time.monotonic() - began,
            shard=shard,
            scheduler=scheduler,
            progress=lambda stage, done, total: bar.update(
                task, description=stage, completed=done, total=total
            ),
        )
    _report(result, selection.backends, out, reports, Explaining(specs, opset, precision, timeout))


@click.command()
@click.argument("shards", nargs=-1, required=True, type=click.Path(path_type=Path))
@_out
@outputs.options
def merge(shards: tuple[Path, ...], out: Path | None, reports: outputs.Outputs) -> None:
    """Join the parts of a sweep, and list the faults as the whole sweep would.

    SHARDS are the reports that padcheck sweep --shard I/N --json FILE wrote, one for each I. The
    exit status is the whole sweep's.
    """
    from padcheck.drivers.sweep.merge import merge_shards

    reports.files.inputs += shards
    reports.check(out)
    _report(merge_shards(shards), [], out, reports, None)


def _named_like_findings(out: Path, backends: Sequence[Backend], ops: Sequence[str]) -> list[Path]:
    """The files that a finding may replace. Its name starts with its backend and its op."""
    starts = [file_stem(backend.name, op) for backend in backends for op in ops]
    patterns = [f"{start.replace('_', '-').lower()}-*.yaml" for start in starts]
    return [path for pattern in patterns for path in out.glob(pattern)]


def _report(
    result: Sweep,
    backends: Sequence[Backend],
    out: Path | None,
    reports: outputs.Outputs,
    explaining: Explaining | None,
) -> None:
    """`explaining` is None where the backends that were swept may not be on this machine."""
    from padcheck.drivers.sweep.document import sweep_document
    from padcheck.formats.cases.write import yaml_after
    from padcheck.present.terminal.sweep import print_sweep

    if out:
        for finding in result.findings:
            text = yaml_after(finding.group.earlier, finding.case)
            reports.files.write(out / f"{finding.case.name}.yaml", text)
    document = partial(sweep_document, result)
    step_for = partial(_step_for, out, explaining)
    reports.finish_run(result.as_run(), backends, print_sweep, document=document, step_for=step_for)


def _step_for(out: Path | None, explaining: Explaining | None, finding: Sighting) -> Step | None:
    from padcheck.present.terminal.view import Step

    if out is None:
        return Step("get each finding as a case file", again_with("--out", "findings"))
    file = out / f"{finding.each.case.name}.yaml"
    if explaining is None or not file.exists():
        return None
    return explaining.step([as_argument(file)], finding.result.backend)
