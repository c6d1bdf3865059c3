"""A pinned Python environment that `padcheck setup` makes for one converter."""

from __future__ import annotations

import fcntl
import os
import platform
import shutil
import subprocess
import sys
import zlib
from pathlib import Path
from typing import NamedTuple

from padcheck.backends.backend import cache_folder
from padcheck.backends.python.conda import find_tool, python_in
from padcheck.backends.releases import CannotInstall, run_installer

_FINISHED = "padcheck-finished"
_OWN_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
LINUX_X86, LINUX_ARM, MAC_ARM = "x86_64 Linux", "aarch64 Linux", "arm64 Darwin"


def this_platform() -> str:
    return f"{platform.machine()} {platform.system()}"


class Environment(NamedTuple):
    name: str
    requirements: tuple[str, ...]
    """Pinned. They include the converter's source framework and its runtime."""
    without_dependencies: tuple[str, ...] = ()
    """Pinned too. These ask for much that converting never imports."""
    python: str = ""
    """A version such as 3.12, if padcheck's own may not do."""
    from_conda: tuple[str, ...] = ()
    """conda-forge's packages, each as NAME=VERSION=BUILD, that pip then adds to."""
    platforms: tuple[str, ...] = (LINUX_X86, LINUX_ARM, MAC_ARM)
    """Where all of its packages are built."""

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

    def with_release(self, distribution: str, version: str) -> Environment:
        def repinned(pins: tuple[str, ...]) -> tuple[str, ...]:
            start = f"{distribution}=="
            return tuple(start + version if pin.startswith(start) else pin for pin in pins)

        return self._replace(
            requirements=repinned(self.requirements),
            without_dependencies=repinned(self.without_dependencies),
        )

    def unavailable(self) -> str | None:
        if this_platform() in self.platforms:
            return None
        return (
            f"padcheck's {self.name} is built for {' and '.join(self.platforms)}, and this is "
            f"{this_platform()}; for one of your own, use {self.name}@PYTHON"
        )

    def install(self) -> None:
        """May raise CannotInstall."""
        if reason := self.unavailable():
            raise CannotInstall(reason)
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
        version = self.python or _OWN_PYTHON
        if python := None if self.from_conda else _find_python(version):
            run_installer(python, "-m", "venv", self.folder)
        elif tool := find_tool():
            create = ["create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge"]
            packages = [f"python={version}", "pip", *self.from_conda]
            run_installer(tool, *create, "--prefix", self.folder, *packages)
        else:
            instead = "" if self.from_conda else f"python{version}, "
            raise CannotInstall(f"it needs {instead}micromamba, mamba or conda on PATH")


def _find_python(version: str) -> str | None:
    if version == _OWN_PYTHON:
        return sys.executable
    if not (command := shutil.which(f"python{version}")):
        return None
    # pyenv puts every version's command on PATH, but only that of the chosen one runs.
    asked = subprocess.run(
        [command, "-c", "import ensurepip, sys; print(sys.executable)"],
        env=os.environ | {"PYENV_VERSION": version},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    return None if asked.returncode else asked.stdout.strip()
