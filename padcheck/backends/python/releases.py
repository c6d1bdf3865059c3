"""Lists a package's releases with pip, and installs them with uv."""

from __future__ import annotations

import re
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from padcheck.backends.releases import cached_release, run_installer
from padcheck.core.errors import BadInput


def _uv() -> list[str]:
    if find_spec("uv"):
        return [sys.executable, "-m", "uv"]
    if shutil.which("uv"):
        return ["uv"]
    raise BadInput("bisect installs releases with uv; pip install uv")


def listed_releases(distribution: str) -> list[str]:
    uv = _uv()
    pip = [sys.executable, "-m", "pip"] if find_spec("pip") else [*uv, "tool", "run", "pip"]
    listing = run_installer(*pip, "index", "versions", "--only-binary", ":all:", distribution)
    listed = listing.partition("Available versions:")[2].partition("\n")[0]
    return [version.strip().partition("+")[0] for version in listed.split(",")]


def interpreters_with(requirements: list[str]) -> Iterator[Path]:
    """Releases from before NumPy 2 seldom say that they can't run with it, so both are offered."""
    python = f"py{sys.version_info.major}{sys.version_info.minor}"
    for label, numpy in (("numpy2", "numpy"), ("numpy1", "numpy<2")):
        name = re.sub(r"[^\w.]+", "-", "-".join([*requirements, python, label]))
        yield cached_release(name, partial(_install, [*requirements, numpy])) / "bin/python"


def _install(requirements: list[str], folder: Path) -> None:
    run_installer(*_uv(), "venv", "--no-project", "--python", sys.executable, folder)
    into = ["--python", folder / "bin/python", "--only-binary", ":all:"]
    run_installer(*_uv(), "pip", "install", *into, *requirements)
