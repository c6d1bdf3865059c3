"""Installs a conda-forge environment with whichever conda tool the user has."""

from __future__ import annotations

import fcntl
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from padcheck.core.errors import BadInput

_FINISHED = "padcheck-finished"


def find_tool() -> str | None:
    # Where the tool is only a shell function, its hook exports the program's path.
    hooked = [os.environ.get(name, "") for name in ("MAMBA_EXE", "CONDA_EXE")]
    return next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda", *hooked])), None)


def python_in(prefix: Path) -> Path:
    return prefix / "bin" / "python"


def is_installed(prefix: Path) -> bool:
    return (prefix / _FINISHED).is_file() and python_in(prefix).is_file()


def install(
    tool: str, prefix: Path, packages: Sequence[str], libraries: Sequence[str], module: str
) -> None:
    """`module` must import at the end.

    `libraries` are packages that conflict with the others, and only their shared libraries are
    taken. conda checks for conflicts even with --no-deps, so they are unpacked aside.
    """
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with prefix.with_name(f"{prefix.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if is_installed(prefix):
            return
        aside = prefix.with_name(f"{prefix.name}-libraries")
        for unfinished in (prefix, aside):
            shutil.rmtree(unfinished, ignore_errors=True)
        create = [tool, "create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge"]
        _run([*create, "--prefix", str(prefix), *packages], f"install {module}")
        _run([*create, "--prefix", str(aside), "--no-deps", *libraries], f"install {libraries[0]}")
        for library in aside.glob("lib/*.so.*"):
            if not (target := prefix / "lib" / library.name).exists():
                library.rename(target)
        shutil.rmtree(aside)
        _run([str(python_in(prefix)), "-I", "-c", f"import {module}"], f"import {module}")
        # An environment can't be built aside and renamed, so a mark tells a whole one from a part.
        (prefix / _FINISHED).touch()


def _run(command: list[str], aim: str) -> None:
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    if done.returncode:
        said = "\n".join((done.stderr.strip() or done.stdout.strip()).splitlines()[-15:])
        raise BadInput(f"{Path(command[0]).name} couldn't {aim}:\n{said}")
