"""padcheck audit."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import click

from padcheck.cli import options, outputs
from padcheck.core.errors import BadInput


@click.command()
@click.argument("model", type=click.Path(readable=False, path_type=Path))
@options.backend
@click.option(
    "--shape",
    "shapes",
    multiple=True,
    metavar="INPUT=1x3x224x224",
    help="An input's shape, where it is dynamic or to try another. Repeatable.",
)
@click.option(
    "--sizes",
    metavar="LOW..HIGH",
    help="Say which of these input sizes set each hazard off. At most 256 sizes.",
)
@click.option("--out", type=options.OUTPUT_FOLDER, help="Write the cases into this folder.")
@click.option("--keep-channels", is_flag=True, help="Don't reduce channels and batch. Slower.")
@outputs.options
@options.jobs
@options.timeout
@options.opset
def audit(
    model: Path,
    specs: tuple[str, ...],
    shapes: tuple[str, ...],
    sizes: str | None,
    out: Path | None,
    keep_channels: bool,
    reports: outputs.Outputs,
    jobs: int | None,
    timeout: float,
    opset: int | None,
) -> None:
    """List a model's layers that change on a backend, with causes and ports.

    MODEL is ONNX (.onnx, .onnxtxt, .textproto), .tflite or Caffe's .prototxt. It is read as data,
    and needs no weights. Exits as run does; a layer that a backend can't spell is no mismatch.
    """
    from padcheck.backends.registry import select
    from padcheck.drivers.audit.audit import read_audit, run_audit
    from padcheck.drivers.audit.inputs import parse_sizes
    from padcheck.drivers.audit.plan import cases_yaml
    from padcheck.present.terminal.audit import print_audit

    case_file = out / f"{model.stem.lstrip('.')}.yaml" if out else None
    reports.files.inputs.append(model)
    problems: list[str] = []
    with options.collecting(problems):
        read = read_audit(
            model, shapes, None if sizes is None else parse_sizes(sizes), keep_channels
        )
    with options.collecting(problems):
        selection = select(specs, opset)
        reports.files.add_backend_files(selection.backends)
    with options.collecting(problems):
        reports.check(case_file)
    if problems:
        raise BadInput(*problems)
    with options.progress_bar() as bar:
        task = bar.add_task("Auditing", total=read.steps * len(selection.backends))
        run = run_audit(read, selection, jobs, timeout, lambda: bar.advance(task))
    if case_file and run.cases:
        reports.files.write(case_file, cases_yaml([each.case for each in run.cases]))
    reports.finish_run(run, selection.backends, partial(print_audit, read))
