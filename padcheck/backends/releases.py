"""Release numbers, and the cached folders that other releases of a framework are installed in."""

from __future__ import annotations

import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from padcheck.backends.backend import cache_folder
from padcheck.core.text import one_line

INSTALL_SECONDS = 1800
_FINISHED = ".installed"


class CannotInstall(Exception):
    """The message says why."""


def version_key(version: str) -> tuple[int, ...]:
    """1.20 and 1.20.0 are the same release."""
    return tuple(map(int, re.sub(r"(\.0)+$", "", version).split(".")))


def is_final(version: str) -> bool:
    return bool(re.fullmatch(r"\d{1,9}(\.\d{1,9})*", version))


def run_installer(*command: object, cwd: Path | None = None) -> str:
    try:
        done = subprocess.run(
            list(map(str, command)),
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=INSTALL_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CannotInstall(str(error)) from None
    if done.returncode:
        raise CannotInstall(one_line(done.stderr))
    return done.stdout


def cached_release(name: str, install: Callable[[Path], object]) -> Path:
    folder = cache_folder() / "releases" / name
    if not (folder / _FINISHED).exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        install(folder)
        (folder / _FINISHED).touch()
    return folder
