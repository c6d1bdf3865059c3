"""padcheck audit."""

from __future__ import annotations

import gc
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from padcheck.cli import options, outputs
from padcheck.cli.next_step import Explaining, again_with, as_argument
from padcheck.core.errors import BadInput

if TYPE_CHECKING:
    from padcheck.core.faults import Sighting
    from padcheck.present.terminal.view import Step


@click.command()
@click.argument("model")
@options.backend
@click.option(
    "--shape",
    "shapes",
    multiple=True,
    metavar="[INPUT=]1x3x224x224",
    help="An input's shape, where it is dynamic or to try another. Repeatable.",
)
@click.option(
    "--sizes",
    metavar="LOW..HIGH",
    help="Say which of these input sizes set each fault off. At most 256 sizes.",
)
@click.option("--out", type=options.OUTPUT_FOLDER, help="Write the cases into this folder.")
@click.option("--keep-channels", is_flag=True, help="Don't reduce channels and batch. Slower.")
@click.option("--require-all", is_flag=True, help="Exit 2 if any layer wasn't compared.")
@outputs.options
@options.jobs
@options.timeout
@options.opset
def audit(
    model: str,
    specs: tuple[str, ...],
    shapes: tuple[str, ...],
    sizes: str | None,
    out: Path | None,
    keep_channels: bool,
    require_all: bool,
    reports: outputs.Outputs,
    jobs: int | None,
    timeout: float,
    opset: int | None,
) -> None:
    """List the layers of a model that a backend gets wrong, with causes and ports.

    MODEL is ONNX (.onnx, .onnxtxt, .textproto), .tflite, .keras, .h5, .pt2 or Caffe's .prototxt,
    which is read as data and needs no weights, or FILE.py:NAME for a torch or Keras model. With a
    route as the backend, it shows what that converter does to each layer. With --opset, layers are
    rewritten for that opset.

    Exits 0 if nothing mismatches, 1 if a layer does or the model can't run at a size, and 2 on bad
    input or if nothing could be compared. A layer that wasn't compared is counted, and fails only
    --require-all.
    """
    from padcheck.backends.backend import Backend
    from padcheck.backends.registry import select
    from padcheck.engine.workers.team import team_of

    problems: list[str] = []
    with ExitStack() as workers:
        backends: list[Backend] = []
        with options.collecting(backend_problems := list[str]()):
            selection = select(specs, opset)
            backends = selection.backends
        team = workers.enter_context(team_of(backends, jobs, timeout))
        team.start_early()

        from padcheck.drivers.audit.audit import audit_on, read_audit
        from padcheck.drivers.audit.inputs import parse_sizes
        from padcheck.drivers.models import model_file
        from padcheck.formats.cases.write import cases_yaml
        from padcheck.present.terminal.audit import print_audit

        gc.freeze()  # What is imported stays, and a collection would only walk through it.
        file = model_file(model) or Path(model)
        case_file = out / f"{file.stem.lstrip('.')}.yaml" if out else None
        reports.files.inputs.append(file)
        reports.files.add_backend_files(backends)
        with options.collecting(problems):
            lengths = None if sizes is None else parse_sizes(sizes)
            read = read_audit(model, shapes, lengths, keep_channels, timeout, opset is not None)
        problems += backend_problems
        with options.collecting(problems):
            reports.check(case_file)
        if problems:
            raise BadInput(*problems)
        with options.progress_bar() as bar:
            task = bar.add_task("Auditing", total=read.steps * len(backends))
            run = audit_on(team, read, selection, lambda: bar.advance(task), require_all)
    if case_file and run.cases:
        reports.files.write(case_file, cases_yaml([each.case for each in run.cases]))
    step_for = partial(_step_for, case_file, Explaining(specs, opset, "float32", timeout))
    reports.finish_run(run, backends, print_audit, step_for=step_for)


def _step_for(case_file: Path | None, explaining: Explaining, layer: Sighting) -> Step | None:
    from padcheck.present.terminal.view import Step

    if case_file is None:
        return Step("get the layers as a case file", again_with("--out", "layers"))
    source = [as_argument(case_file), "-k", layer.each.case.name]
    return explaining.step(source, layer.result.backend) if case_file.exists() else None
