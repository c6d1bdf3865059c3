"""How a framework's calls become the model that a converter is given."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from padcheck.backends.call import Call
from padcheck.backends.python.backend import PythonBackend
from padcheck.backends.routes.converter import Signatures
from padcheck.core.layer import Array


class Written(NamedTuple):
    code: str
    constants: dict[str, Array]
    """What the code reads, such as weights. It never reads the input."""


class Source(ABC):
    imports: ClassVar[str] = ""
    """Besides the framework's own."""
    runs: ClassVar[bool] = True
    """False for a file format, which has no result of its own."""

    def __init__(self, speller: PythonBackend) -> None:
        self.speller = speller

    def exportable(self, call: Call) -> Call:
        """The call as a model would hold it. May raise Unsupported."""
        return call

    @abstractmethod
    def model(self, calls: Sequence[Call], signatures: Signatures) -> Written: ...

    def unconverted(self, call: Call) -> Call:
        """The call as the framework itself makes it, in a route's worker."""
        tensor, array = self.speller.tensor.format, self.speller.array.format
        lines = [f"{name} = {tensor(name)}" for name in call.arrays]
        lines += [call.code, f"y = {array('y')}"]
        return Call("\n".join(lines), call.arrays, restore=call.result)


def weights_of(call: Call, suffix: str = "") -> dict[str, Array]:
    return {name + suffix: array for name, array in call.arrays.items() if name != "x"}
