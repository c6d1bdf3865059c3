"""Options and steps that several commands share."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from padcheck.core.errors import BadInput
from padcheck.core.text import quoted

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

    from padcheck.backends.registry import Selection
    from padcheck.cli.files import Files
    from padcheck.cli.pasted import Calls
    from padcheck.core.case import Case
    from padcheck.engine.workers.session import Session

OUTPUT_FILE = click.Path(dir_okay=False, readable=False, path_type=Path)
OUTPUT_FOLDER = click.Path(file_okay=False, path_type=Path)
LONGEST_TIMEOUT = 10**6
_BACKEND_FORMS = (
    "Give a backend or route that padcheck backends lists, NAME@PYTHON for another interpreter, or "
    "LABEL=FILE.py:FUNCTION for your own kernel."
)


def positive_seconds(
    ctx: click.Context, param: click.Parameter, value: float | None
) -> float | None:
    if value is not None and not 0 < value <= LONGEST_TIMEOUT:
        raise click.BadParameter(f"use more than 0 and at most {LONGEST_TIMEOUT:,} seconds")
    return value


def only_one(ctx: click.Context, param: click.Parameter, specs: tuple[str, ...]) -> str:
    """Click would keep the last, and the others would look as if they had been checked."""
    if len(set(specs)) > 1:
        raise click.BadParameter("this command takes one backend; run it once for each")
    return specs[0]


backend = click.option(
    "-b",
    "--backend",
    "specs",
    multiple=True,
    metavar="NAME",
    help=f"Run on this backend. {_BACKEND_FORMS} Repeatable, and -b all adds the slow ones. "
    "Default: the installed backends that start quickly.",
)
one_backend = click.option(
    "-b",
    "--backend",
    "spec",
    required=True,
    multiple=True,
    callback=only_one,
    metavar="NAME",
    help=f"Run on this backend. {_BACKEND_FORMS}",
)
keyword = click.option(
    "-k", "keyword", metavar="TEXT", help="Take only the cases whose name or tags contain TEXT."
)
jobs = click.option(
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="Run N workers at once. Default: one for each core.",
)
timeout = click.option(
    "--timeout",
    type=float,
    default=60,
    callback=positive_seconds,
    metavar="SECONDS",
    help="Give up on a case that takes a backend longer than this. Default: 60.",
)
opset = click.option(
    "--opset",
    type=int,
    metavar="N",
    help="Give this opset to backends that read ONNX. Default: 22.",
)
precision = click.option(
    "--precision",
    type=click.Choice(["float32", "float16", "bfloat16"]),
    default="float32",
    metavar="TYPE",
    help="Accept the rounding of a backend that is given float32 but computes in float16 or "
    "bfloat16.",
)
dtype = click.option(
    "--dtype",
    "dtypes",
    multiple=True,
    type=click.Choice(["float32", "float16", "bfloat16", "int8", "uint8"]),
    metavar="TYPE",
    help="Give backends data of this type: float32 (the default), float16, bfloat16, int8 or "
    "uint8. Repeatable.",
)


@contextmanager
def collecting(problems: list[str]) -> Iterator[None]:
    """Notes bad input instead of stopping at it, so that one pass reports every problem."""
    try:
        yield
    except BadInput as error:
        problems += error.problems


def read_inputs(
    paths: Sequence[str],
    keyword: str | None,
    specs: Sequence[str],
    opset: int | None,
    *checks: Callable[[], None],
    calls: Calls,
    files: Files | None = None,
    precision: str = "float32",
    dtypes: Sequence[str] = (),
) -> tuple[list[Case], Selection]:
    """Checks all that the user gave, before any framework starts. `files` learns what is read."""
    from padcheck.backends.registry import select
    from padcheck.core.dtypes import read_dtypes
    from padcheck.core.typed_cases import in_each_type
    from padcheck.formats.cases.load import load_cases

    problems: list[str] = []
    cases: list[Case] = []
    with collecting(problems):
        cases = load_cases(paths)
    with collecting(problems):
        cases += calls.cases(paths, [case.name for case in cases])
        cases = cases if problems else matching(cases, keyword)
        cases = in_each_type(cases, read_dtypes(dtypes))
    with collecting(problems):
        selection = select(specs, opset).with_frameworks_of(cases, opset).judged_in(precision)
        if files:
            files.add_backend_files(selection.backends)
    if files:
        files.add_case_files(paths)
    for check in checks:
        with collecting(problems):
            check()
    if problems:
        raise BadInput(*problems)
    return cases, selection


def matching(cases: list[Case], keyword: str | None) -> list[Case]:
    if keyword is None:
        return cases
    wanted = keyword.casefold()
    found = [c for c in cases if any(wanted in text.casefold() for text in (c.name, *c.tags))]
    if not found:
        raise BadInput(f"-k: no case's name or tags contain {quoted(keyword)}; try other text")
    return found


def named_exactly(cases: list[Case], keyword: str | None) -> list[Case]:
    """For commands about one case: a whole name picks it, even if other names contain it."""
    return [case for case in cases if case.name == keyword] or cases


@contextmanager
def session_of(selection: Selection, timeout: float) -> Iterator[Session]:
    from padcheck.engine.workers.session import Session
    from padcheck.engine.workers.worker import CannotStart

    if len(selection.backends) != 1:
        raise BadInput("this command takes one backend; name it")
    try:
        with Session(selection.backends[0], timeout) as session:
            yield session
    except CannotStart as failure:
        raise BadInput(f"{selection.backends[0].name} can't start: {failure}") from None


def unused(stem: str, taken: list[str]) -> str:
    """Numbers a file name that is taken, in any letter case, and takes it."""
    numbered = (f"{stem}-{number}" for number in range(2, len(taken) + 2))
    free = next(name for name in (stem, *numbered) if name.lower() not in taken)
    taken.append(free.lower())
    return free


def console() -> Console:
    from rich.console import Console

    return Console(highlight=False, markup=False, emoji=False)


def progress_bar() -> Progress:
    """Shown on a terminal only, and gone when the work is done."""
    from rich import progress
    from rich.console import Console

    errors = Console(stderr=True)
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=errors,
        transient=True,
        disable=not errors.is_terminal,
    )
