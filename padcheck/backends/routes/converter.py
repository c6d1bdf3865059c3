"""What a converter's file provides. A route joins it to a source and a runtime as one script.

The parts hand each other these variables:

- A source leaves `layer` and `example` (torch), `layer` (TensorFlow) or `model` (ONNX's bytes).
- A converter leaves `model`, which the worker keeps for the next call on other input.
- A runner reads `model` and `inputs`, NumPy arrays by name, and leaves the list `outputs`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from padcheck.backends.routes.environment import Environment

Format = Literal["torch", "tensorflow", "onnx"]


class Signature(NamedTuple):
    """One case's way into a model, and out of it."""

    input: str
    output: str
    shape: tuple[int, ...]
    """At export, in the source's layout."""
    run_shape: tuple[int, ...]

    @property
    def dynamic(self) -> tuple[int, ...]:
        """The axes that have another length when it runs."""
        lengths = enumerate(zip(self.shape, self.run_shape, strict=True))
        return tuple(axis for axis, (exported, run) in lengths if exported != run)

    def axis_name(self, axis: int) -> str:
        return f"{self.input}_axis{axis}"


Signatures = Sequence[Signature]
"""There are several where a sweep converts many cases at once."""


@dataclass(frozen=True)
class Converter(ABC):
    title: ClassVar[str]
    """Its name in prose."""
    takes: ClassVar[Format]
    modules: ClassVar[tuple[str, ...]]
    """Top-level modules that it needs, besides its source's."""
    distributions: ClassVar[tuple[str, ...]]
    """What to install for those. The first is the one whose releases bisect tries."""
    imports: ClassVar[str]
    version: ClassVar[str]
    """An expression, for the first of `distributions`."""
    env: ClassVar[dict[str, str]] = {}
    environment: ClassVar[Environment | None] = None
    """For one that is too heavy to install beside the frameworks, or conflicts with them."""
    newest_opset: ClassVar[int | None] = None
    """For one that takes ONNX, and would refuse every model at the default opset."""
    writes_files: ClassVar[bool] = False
    """Whether it should run in an empty folder, which is gone once `model` is made."""
    fuses: ClassVar[int] = 1
    """How many cases a sweep may convert at once."""
    forks_safely: ClassVar[bool] = False
    before_forks: ClassVar[str] = ""
    worker_prelude: ClassVar[str] = ""
    quick_prelude: ClassVar[str] = ""
    """These four are as for a backend."""
    reason: ClassVar[str] = ""
    """A regular expression for what an error says is wrong, where that isn't its first line."""
    advice: ClassVar[tuple[str, ...]] = ()
    """What follows one of these in that reason is left out, so that like errors match."""

    runner: ClassVar[str] = ""
    """Empty if `model` is ONNX, which any ONNX runtime can then run."""
    runtime_title: ClassVar[str] = ""
    runtime_package: ClassVar[str] = ""
    """Its distribution, if reports should give a version for it beside the converter's."""
    emitted: ClassVar[str] = ""
    """With a runner: an expression that describes `model`, with a line for each op."""

    @abstractmethod
    def convert(self, signatures: Signatures) -> str:
        """The code that a user would write, with default settings."""
