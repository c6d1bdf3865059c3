"""padcheck identify."""

from __future__ import annotations

import sys
from math import prod
from pathlib import Path

import click

from padcheck.cli import options
from padcheck.cli.files import Files
from padcheck.core.errors import BadInput
from padcheck.core.lengths import read_lengths

MOST_AXES = 5
MOST_CELLS = 2**24
"""The function is called hundreds of times."""


@click.command()
@click.argument("spec", metavar="FILE.py:FUNCTION")
@click.option(
    "--shape", "shape_text", required=True, metavar="1x3x32x32", help="The shape of its input."
)
@click.option(
    "--layout", metavar="NCHW", help="The order of the input's axes. Default: try each that fits."
)
@click.option("--json", "json_file", type=options.OUTPUT_FILE, help="Write the answer as JSON.")
@click.option(
    "--timeout",
    type=float,
    default=60,
    callback=options.positive_seconds,
    metavar="SECONDS",
    help="Give up on a call that takes longer than this. Default: 60.",
)
def identify(
    spec: str, shape_text: str, layout: str | None, json_file: Path | None, timeout: float
) -> None:
    """Say which op and settings a function is, and print each framework's call for it.

    The function is called many times, with a float32 NumPy array. Exits 1 if no case reproduces it.
    """
    from padcheck.backends.registry import chosen_opset, function_from
    from padcheck.core.results import CaseResult
    from padcheck.drivers.identify.function import function_in_worker
    from padcheck.drivers.identify.identify import identify as identified
    from padcheck.drivers.matching import matching_calls
    from padcheck.formats.cases.write import case_keys
    from padcheck.formats.json_report import json_text
    from padcheck.formats.mistaken import if_a_model
    from padcheck.present.terminal.identify import identity_message, print_identity
    from padcheck.present.terminal.writer import Writer

    if mistake := if_a_model(spec, "a function"):
        raise BadInput(*mistake)
    kernel, files = function_from(spec), Files()
    shape, layout = _input(shape_text, layout)
    files.add_backend_files([kernel])
    files.check(json_file)
    with function_in_worker(spec, timeout) as function:
        found = identified(function, shape, layout, kernel.name)
    if json_file:
        document = {
            "format": 1,
            "case": found.case and case_keys(found.case),
            "message": identity_message(kernel.name, found),
            "near": found.near and case_keys(found.near),
        }
        files.write(json_file, json_text(document))
    case = found.case or found.near
    calls = matching_calls(CaseResult(case, None, []), [], chosen_opset(None)) if case else []
    print_identity(kernel.name, found, calls, Writer(options.console()))
    if files.failures:
        raise BadInput(*files.failures)
    sys.exit(0 if found.case else 1)


def _input(text: str, layout: str | None) -> tuple[tuple[int, ...], str | None]:
    from padcheck.core.layout_words import read_layout

    shape = tuple(read_lengths("--shape", text, "1x3x32x32"))
    if len(shape) > MOST_AXES:
        raise BadInput(f"--shape: {len(shape)} axes; give at most N, C and three spatial axes")
    if prod(shape) > MOST_CELLS:
        raise BadInput(f"--shape: has more than {MOST_CELLS:,} cells; use a smaller one")
    try:
        return shape, None if layout is None else read_layout(layout, len(shape))
    except ValueError as problem:
        raise BadInput(f"--layout: {problem}") from None
