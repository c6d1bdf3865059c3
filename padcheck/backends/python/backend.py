"""A backend whose framework a Python interpreter imports."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import ClassVar

from padcheck.backends.backend import Backend, Launch, Listing, Snippet
from padcheck.backends.call import Call
from padcheck.backends.python.releases import interpreters_with, listed_releases
from padcheck.backends.python.script import python_script
from padcheck.backends.script_data import Check
from padcheck.core.case import Case


def version_installed(names: Iterable[str]) -> str | None:
    """Of the first of the distributions that is installed."""
    from importlib.metadata import distributions  # Slow to import, and rarely needed.

    return next((each.version for name in names for each in distributions(name=name)), None)


class PythonBackend(Backend):
    """A framework that a Python interpreter imports."""

    modules: ClassVar[tuple[str, ...]]
    """Top-level modules that must be installed."""
    distributions: ClassVar[tuple[str, ...]]
    """The names that the framework may be installed under, the usual one first."""
    imports: ClassVar[str]
    """Source that workers and repro scripts run first. NumPy is already there as np."""
    version: ClassVar[str]
    """An expression."""
    tensor: ClassVar[str] = "{}"
    """An expression that turns the NumPy array {} into what the calls take."""
    array: ClassVar[str] = "{}"
    """An expression that turns the result {} into something that np.asarray takes."""
    asks: ClassVar[dict[str, str]] = {}
    """Expressions that the worker evaluates for `facts`."""
    env: ClassVar[dict[str, str]] = {}
    quick_env: ClassVar[dict[str, str]] = {}
    worker_env: ClassVar[dict[str, str]] = {}
    """Settings that change no result, and that a repro script therefore leaves out."""
    worker_prelude: ClassVar[str] = ""
    """Source that only workers need."""
    quick_prelude: ClassVar[str] = ""
    """Settings for sweeps only. Their findings are confirmed without them."""
    before_forks: ClassVar[str] = ""
    """Source that imports what the framework would otherwise import again in each fork."""
    aborts_often: ClassVar[bool] = False
    """Whether a sweep's calls should run in a fork of the worker, which makes a crash cheap."""

    def missing(self) -> str | None:
        if self.location or all(find_spec(module) for module in self.modules):
            return None
        return f"pip install {self.distributions[0]}"

    def installed_version(self) -> str | None:
        return None if self.location else version_installed(self.distributions)

    def releases(self) -> list[str]:
        return listed_releases(self.distributions[0]) if self.distributions else super().releases()

    def requirements(self, version: str) -> list[str]:
        """What bisect installs, beside NumPy, to run that release."""
        return [f"{self.distributions[0]}=={version}", *self.modules[1:]]

    def installations(self, version: str) -> Iterator[Backend]:
        for python in interpreters_with(self.requirements(version)):
            yield replace(self, location=str(python), facts={})

    def interpreter(self) -> str:
        return self.location or sys.executable

    def prelude(self) -> str:
        return self.imports

    def script_env(self) -> dict[str, str]:
        """What a repro script sets before it imports the framework."""
        return self.env

    def listing(self, call: Call) -> Listing:
        return Listing(self.prelude(), call.arrays, call.code)

    def snippet(self, call: Call) -> Snippet:
        snippet = super().snippet(call)
        if re.search(r"\bnp\.", snippet.imports + snippet.code):
            return snippet._replace(imports=f"import numpy as np\n{snippet.imports}")
        return snippet

    def script(self, case: Case, call: Call, check: Check | None, heading: list[str]) -> str:
        return python_script(self, case, call, check, heading)

    def script_command(self, script: Path) -> tuple[list[str], Mapping[str, str]]:
        return [self.interpreter(), str(script)], {}

    def launch(self, quick: bool) -> Launch:
        setup = {
            "prelude": "\n".join([self.prelude(), self.worker_prelude, quick * self.quick_prelude]),
            "forks": quick and self.aborts_often,
            "before_forks": self.before_forks,
            "quick": f"import os; os.environ.update({self.quick_env})\n{self.quick_prelude}",
            "facts": {"version": f"str({self.version})", **self.asks},
            "tensor": self.tensor.format("value"),
            "array": self.array.format("value"),
        }
        env = self.worker_env | (self.env | self.quick_env if quick else self.env)
        return Launch(
            [self.interpreter(), str(Path(__file__).with_name("python_worker.py"))], env, setup
        )
