"""Lists and installs a package's releases. pip does both, so that both use the same index."""

from __future__ import annotations

import re
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from padcheck.backends.releases import cached_release, run_installer
from padcheck.core.errors import BadInput

_WHEELS_ONLY = ("--only-binary", ":all:")


def _pip() -> list[str]:
    """uv can't list releases, so it only supplies pip to an environment that has none."""
    if find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    uv = [sys.executable, "-m", "uv"] if find_spec("uv") else ["uv"]
    if not shutil.which(uv[0]):
        raise BadInput("bisect installs releases with pip; add it with: python -m ensurepip")
    return [*uv, "tool", "run", "--python", sys.executable, "pip"]


def listed_releases(distribution: str, python: str = "") -> list[str]:
    """`python` is a version, if they are for another than this one."""
    target = ["--python-version", python] if python else []
    listing = run_installer(*_pip(), "index", "versions", *target, *_WHEELS_ONLY, distribution)
    listed = listing.partition("Available versions:")[2].partition("\n")[0]
    return [version.strip().partition("+")[0] for version in listed.split(",")]


def interpreters_with(requirements: list[str]) -> Iterator[Path]:
    """Releases from before NumPy 2 seldom say that they can't run with it, so both are offered."""
    python = f"py{sys.version_info.major}{sys.version_info.minor}"
    for label, numpy in (("numpy2", "numpy"), ("numpy1", "numpy<2")):
        name = re.sub(r"[^\w.]+", "-", "-".join([*requirements, python, label]))
        yield cached_release(name, partial(_install, [*requirements, numpy])) / "bin/python"


def _install(requirements: list[str], folder: Path) -> None:
    run_installer(sys.executable, "-m", "venv", "--without-pip", folder)
    # With --python, pip would leave behind the settings that this environment lists releases with.
    into = ["--no-user", "--target", sysconfig.get_path("purelib", "venv", {"base": str(folder)})]
    run_installer(*_pip(), "install", *into, "--no-compile", *_WHEELS_ONLY, *requirements)
