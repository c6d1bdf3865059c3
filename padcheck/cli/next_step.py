"""The commands that a report offers next. Each works as it is printed, from the same folder."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import click

from padcheck.core.errors import BadInput

if TYPE_CHECKING:
    from padcheck.cli.pasted import Calls
    from padcheck.core.case import Case
    from padcheck.core.faults import Sighting
    from padcheck.present.terminal.view import Step

TYPED = "padcheck.typed"
"""Where click's context keeps the arguments, as they were typed."""


def program() -> list[str]:
    """What starts this padcheck. After `make run`, for one, it isn't on the PATH."""
    started, found = os.path.abspath(sys.argv[0]), shutil.which("padcheck")
    if found and os.path.dirname(found) == os.path.dirname(sys.executable):
        return ["padcheck"]
    if started.endswith(os.path.join("padcheck", "__main__.py")):
        return [_shortest(sys.executable), "-m", "padcheck"]
    if os.path.basename(started) != "padcheck" or (found and os.path.samefile(found, started)):
        return ["padcheck"]
    return [_shortest(started)]


def _shortest(path: str) -> str:
    relative = os.path.relpath(path)
    return relative if os.sep in relative and not relative.startswith(os.pardir) else path


def again_with(*more: str) -> list[str]:
    """The command that was typed, with more options."""
    typed: list[str] = click.get_current_context().meta[TYPED]
    end = typed.index("--") if "--" in typed else len(typed)
    return [*program(), *typed[:end], *more, *typed[end:]]


class Explaining(NamedTuple):
    """What `padcheck explain` must be told, to see a mismatch again."""

    specs: Sequence[str]
    opset: int | None
    precision: str
    timeout: float

    def step(self, source: Sequence[str], backend: str) -> Step:
        """`source` is the arguments that give it the case."""
        from padcheck.engine.workers.session import DEFAULT_TIMEOUT
        from padcheck.present.terminal.view import Step

        labelled = (spec for spec in self.specs if spec.startswith(f"{backend}="))
        command = [*program(), "explain", *source, "-b", next(labelled, backend)]
        if self.opset is not None:
            command += ["--opset", str(self.opset)]
        if self.precision != "float32":
            command += ["--precision", self.precision]
        if self.timeout != DEFAULT_TIMEOUT:
            command += ["--timeout", f"{self.timeout:g}"]
        return Step("see the first fault worked out", command)

    def step_for(self, paths: Sequence[str], calls: Calls, sighting: Sighting) -> Step | None:
        source = _source_of(sighting.each.case, paths, calls)
        return self.step(source, sighting.result.backend) if source else None


def as_argument(path: str | os.PathLike[str]) -> str:
    written = os.fspath(path)
    return os.path.join(os.curdir, written) if written.startswith("-") else written


def _source_of(case: Case, paths: Sequence[str], calls: Calls) -> list[str] | None:
    """None for a case that came through a pipe, or a call of several lines."""
    from padcheck.formats.cases.load import load_cases

    retyped = [] if case.dtype == "float32" else ["--dtype", case.dtype]
    name_as_written = case.name.removesuffix(f"-{case.dtype}") if retyped else case.name
    is_the_only_source = len(paths) == 1 and not calls.texts and not retyped
    for path in filter(lambda path: os.path.isfile(path) or os.path.isdir(path), paths):
        with suppress(BadInput):
            held = [case] if is_the_only_source else load_cases([path])
            dtypes = {each.name: each.dtype for each in held}
            if dtypes.get(case.name) == case.dtype:
                return [as_argument(path), "-k", case.name]
            if dtypes.get(name_as_written) == "float32":
                return [as_argument(path), "-k", name_as_written, *retyped]
    arguments = calls.arguments_for(case)
    return arguments and [*arguments, *retyped]
