"""padcheck diff."""

from __future__ import annotations

import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from padcheck.cli import options
from padcheck.cli.files import Files
from padcheck.cli.next_step import again_with
from padcheck.core.errors import BadInput

if TYPE_CHECKING:
    from padcheck.drivers.diff.result import Diff
    from padcheck.present.terminal.view import Step


@click.command()
@click.argument("a")
@click.argument("b")
@click.option(
    "--shape",
    "shapes",
    multiple=True,
    metavar="1x3x224x224",
    help="The input's shape, in either side's layout. For a model's other inputs, add NAME=1x10.",
)
@click.option("--sizes", metavar="LOW..HIGH", help="Say at which of these input sizes they differ.")
@click.option(
    "--dtype",
    metavar="TYPE",
    help="For calls and functions: the data's type, such as uint8. Default: float32.",
)
@click.option("--filter", metavar="3x3", help="For calls: the size of weights that are only named.")
@click.option("--require-all", is_flag=True, help="Exit 2 if any window layer wasn't compared.")
@click.option("-v", "--verbose", is_flag=True, help="Show every layer in full.")
@click.option("--json", "json_file", type=options.OUTPUT_FILE, help="Write the answer as JSON.")
@click.option(
    "--html", "html_file", type=options.OUTPUT_FILE, help="Write the answer as one HTML page."
)
@options.timeout
def diff(
    a: str,
    b: str,
    shapes: tuple[str, ...],
    sizes: str | None,
    dtype: str | None,
    filter: str | None,
    require_all: bool,
    verbose: bool,
    json_file: Path | None,
    html_file: Path | None,
    timeout: float,
) -> None:
    """Say where and why a port, B, differs from its original, A.

    A and B are two models, or two calls or functions. A model is a file or FILE.py:NAME, and a
    function is FILE.py:NAME too. Of two models, the layers that convolve, pool, pad, crop or resize
    are compared, and the learned weights aren't.

    Exits 0 if nothing that was compared differs, and 1 if something does. Exits 2 on bad input, or
    if nothing could be compared.
    """
    from padcheck.drivers.audit.inputs import parse_sizes
    from padcheck.drivers.diff.diff import run_diff
    from padcheck.drivers.diff.document import diff_document
    from padcheck.drivers.models import model_file
    from padcheck.formats.json_report import json_text
    from padcheck.present.html.diff import diff_page
    from padcheck.present.terminal.diff import print_model_diff
    from padcheck.present.terminal.diff_calls import print_call_diff
    from padcheck.present.terminal.view import View
    from padcheck.present.terminal.writer import Writer

    gc.freeze()  # What is imported stays, and a collection would only walk through it.
    files = Files([path for path in map(model_file, (a, b)) if path])
    files.check(json_file, html_file)
    asked = None if sizes is None else parse_sizes(sizes)
    found = run_diff(a, b, shapes, asked, dtype, filter, timeout, require_all)
    if json_file:
        files.write(json_file, json_text(diff_document(found)))
    if html_file:
        files.write(html_file, diff_page(found))
    if found.is_of_calls:
        print_call_diff(found, Writer(options.console()))
    else:
        view = View(verbose, again_with("-v"))
        print_model_diff(found, Writer(options.console()), view, _step_after(found, html_file))
    if problems := [*found.problems, *files.failures]:
        raise BadInput(*problems)
    sys.exit(found.exit_status)


def _step_after(found: Diff, html_file: Path | None) -> Step | None:
    """Many ports are right at one input size, and wrong at the next."""
    from padcheck.present.terminal.view import Step

    if found.problems:
        return None
    if (sizes := found.nearby_sizes) and not found.asked_sizes:
        command = again_with("--sizes", f"{sizes[0]}..{sizes[-1]}")
        return Step("compare them at other input sizes too", command)
    if found.differences and not html_file:
        return Step("pick any cell and see its windows", again_with("--html", "diff.html"))
    return None
