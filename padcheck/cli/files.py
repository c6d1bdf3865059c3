"""Keeps what a command writes off what it reads."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from padcheck.core.errors import BadInput

if TYPE_CHECKING:
    from padcheck.backends.backend import Backend


@dataclass
class Files:
    """One command's files. A write that fails is noted, so that it costs no other output."""

    inputs: list[Path] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def add_case_files(self, paths: Sequence[str]) -> None:
        from padcheck.formats.cases.load import _case_files

        self.inputs += _case_files(paths, [])

    def add_backend_files(self, backends: Iterable[Backend]) -> None:
        """A kernel's source, and the interpreter of NAME@PYTHON."""
        for backend in backends:
            places = (getattr(backend, "path", None), backend.location)
            self.inputs += [Path(place) for place in places if isinstance(place, str | Path)]

    def check(self, *outputs: Path | None) -> None:
        """Refuses now what would otherwise fail after a long run."""
        problems = [self._clash(path) or _unwritable(path) for path in outputs if path]
        if any(problems):
            raise BadInput(*filter(None, problems))

    def write(self, path: Path, text: str) -> bool:
        """Whether it was written."""
        from padcheck.formats.files import write_file

        try:
            if clash := self._clash(path):
                raise BadInput(clash)
            write_file(path, text)
        except BadInput as error:
            self.failures += error.problems
            return False
        return True

    def _clash(self, output: Path) -> str | None:
        for read in self.inputs:
            if is_same_file(output, read):
                what = "an input" if read == output else f"the same file as the input {read}"
                return f"{output}: is {what}, and would be overwritten; write somewhere else"
        return None


def is_same_file(one: Path, other: Path) -> bool:
    """By any name or link. A terminal or a pipe is no file, and loses nothing to a write."""
    # Writing makes missing folders, after which new/../a.yaml is a.yaml.
    one, other = (Path(os.path.realpath(path)) for path in (one, other))
    return os.path.isfile(one) and os.path.isfile(other) and os.path.samefile(one, other)


def _unwritable(path: Path) -> str | None:
    nearest = next(each for each in (path, *path.absolute().parents) if os.path.exists(each))
    if os.access(nearest, os.W_OK) and (nearest == path or nearest.is_dir()):
        return None
    return f"{path}: can't be written; choose another place"
