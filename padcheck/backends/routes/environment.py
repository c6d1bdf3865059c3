"""A pinned Python environment that `padcheck setup` makes for one converter."""

from __future__ import annotations

import fcntl
import shutil
import sys
import zlib
from pathlib import Path
from typing import NamedTuple

from padcheck.backends.backend import cache_folder
from padcheck.backends.python.conda import find_tool, python_in
from padcheck.backends.releases import CannotInstall, run_installer

_FINISHED = "padcheck-finished"


class Environment(NamedTuple):
    name: str
    requirements: tuple[str, ...]
    """Pinned. They include the converter's source framework and its runtime."""
    without_dependencies: tuple[str, ...] = ()
    """Pinned too. These ask for much that converting never imports."""
    python: str = ""
    """A version such as 3.12, if padcheck's own may not do."""

    @property
    def folder(self) -> Path:
        """Other pins get another folder, so that an upgrade never runs on the old ones."""
        digest = zlib.crc32(repr(tuple(self)).encode())
        return cache_folder() / "converters" / f"{self.name}-{digest:08x}"

    @property
    def interpreter(self) -> Path:
        return python_in(self.folder)

    @property
    def is_installed(self) -> bool:
        return (self.folder / _FINISHED).is_file() and self.interpreter.is_file()

    @property
    def pins(self) -> tuple[str, ...]:
        return (*self.requirements, *self.without_dependencies)

    def version_of(self, distribution: str) -> str | None:
        versions = dict(pin.partition(";")[0].strip().split("==") for pin in self.pins)
        return versions.get(distribution)

    def install(self) -> None:
        """May raise CannotInstall."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with self.folder.with_name(f"{self.name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if self.is_installed:
                return
            shutil.rmtree(self.folder, ignore_errors=True)
            self._create()
            pip = [self.interpreter, "-m", "pip", "install", "--quiet", "--no-compile"]
            run_installer(*pip, *self.requirements)
            if self.without_dependencies:
                run_installer(*pip, "--no-deps", *self.without_dependencies)
            (self.folder / _FINISHED).touch()

    def _create(self) -> None:
        own = f"{sys.version_info.major}.{sys.version_info.minor}"
        is_own = self.python in ("", own)
        if python := sys.executable if is_own else shutil.which(f"python{self.python}"):
            run_installer(python, "-m", "venv", self.folder)
        elif tool := find_tool():
            create = ["create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge"]
            run_installer(tool, *create, "--prefix", self.folder, f"python={self.python}", "pip")
        else:
            raise CannotInstall(f"it needs python{self.python}, micromamba, mamba or conda on PATH")
