"""Lists a backend's releases, and installs them into cached environments."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from padcheck.backends.backend import Backend, cache_folder
from padcheck.backends.python.backend import PythonBackend
from padcheck.backends.tfjs.adapter import Tfjs
from padcheck.core.errors import BadInput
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


def _run(*command: object, cwd: Path | None = None) -> str:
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


def _uv() -> list[str]:
    if find_spec("uv"):
        return [sys.executable, "-m", "uv"]
    if shutil.which("uv"):
        return ["uv"]
    raise BadInput("bisect installs releases with uv; pip install uv")


def releases_of(backend: Backend) -> list[str]:
    """Final releases, oldest first, from the index that the user's pip or npm is set up for."""
    try:
        if isinstance(backend, Tfjs):
            versions = json.loads(_run("npm", "view", backend.modules()[-1], "versions", "--json"))
        elif isinstance(backend, PythonBackend) and backend.distributions:
            _uv()
            pip = (
                [sys.executable, "-m", "pip"]
                if find_spec("pip")
                else [*_uv(), "tool", "run", "pip"]
            )
            listing = _run(
                *pip, "index", "versions", "--only-binary", ":all:", backend.distributions[0]
            )
            listed = listing.partition("Available versions:")[2].partition("\n")[0]
            versions = [version.strip().partition("+")[0] for version in listed.split(",")]
        else:
            raise BadInput(f"{backend.name} has no releases on PyPI or npm to bisect")
    except CannotInstall as error:
        raise BadInput(f"the releases of {backend.name} can't be listed: {error}") from None
    return sorted(set(filter(is_final, versions)), key=version_key)


def installations(backend: Backend, version: str) -> Iterator[Backend]:
    """The backend at that release. If it won't start, the next one yielded is worth a try."""
    if isinstance(backend, Tfjs):
        packages = [f"{name}@{version}" for name in backend.modules()]
        flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--legacy-peer-deps"]
        folder = _cached(
            f"tfjs-{backend.engine}-{version}",
            lambda f: _run("npm", "install", "--prefix", f, *flags, *packages),
        )
        yield replace(backend, location=str(folder), facts={})
        return
    assert isinstance(backend, PythonBackend)
    # Releases from before NumPy 2 seldom say that they can't run with it.
    for label, numpy in (("numpy2", "numpy"), ("numpy1", "numpy<2")):

        def install(folder: Path, numpy: str = numpy) -> None:
            _run(*_uv(), "venv", "--no-project", "--python", sys.executable, folder)
            wanted = [*backend.requirements(version), numpy]
            _run(
                *_uv(),
                "pip",
                "install",
                "--python",
                folder / "bin/python",
                "--only-binary",
                ":all:",
                *wanted,
            )

        python = f"py{sys.version_info.major}{sys.version_info.minor}"
        name = re.sub(r"[^\w.]+", "-", "-".join([*backend.requirements(version), python, label]))
        yield replace(backend, location=str(_cached(name, install) / "bin/python"), facts={})


def _cached(name: str, install: Callable[[Path], object]) -> Path:
    folder = cache_folder() / "releases" / name
    if not (folder / _FINISHED).exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        install(folder)
        (folder / _FINISHED).touch()
    return folder
