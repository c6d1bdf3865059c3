"""How a family of backends writes the steps that aren't native calls."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from padcheck.backends.backend import Backend
from padcheck.backends.call import Call, Form, Unsupported
from padcheck.core.case import Case
from padcheck.port.steps import Along, Gather, Math, Operation, Pad, Slice, Unpool, Value

WIDTH = 96
_SHORT_LIST = re.compile(r"\[[^\[\]]{,40}\]")
_X_OR_Y = re.compile(r"(?<![\w.\"'])[xy]\b")


def renamed(code: str, source: str, name: str) -> str:
    """Native code that reads `source` instead of x, and leaves `name` instead of y."""
    return _X_OR_Y.sub(lambda found: source if found[0] == "x" else name, code)


def wrapped(line: str, indent: str = "    ") -> str:
    """Breaks a line after commas, which must all be inside brackets."""
    first, *pieces = _SHORT_LIST.sub(lambda found: found[0].replace(" ", "\0"), line).split(", ")
    lines = [first]
    for piece in pieces:
        if len(lines[-1]) + len(piece) + 3 > WIDTH:
            lines[-1] += ","
            lines.append(indent + piece)
        else:
            lines[-1] += f", {piece}"
    return "\n".join(lines).replace("\0", " ")


def shortest(numbers: Iterable[float]) -> str:
    """The fewest digits that give each float32."""
    return ", ".join(str(np.float32(number)) for number in numbers)


@dataclass
class Dialect(ABC):
    """Writes one port, for tensors of `rank` spatial axes that are held in `form`."""

    backend: Backend
    form: Form
    rank: int

    @classmethod
    def unpool_form(cls, case: Case) -> Form | None:
        """The form that `unpool` needs, if that isn't the one that the backend pads in."""
        return None

    @abstractmethod
    def assign(self, name: str, value: Value) -> str: ...

    def unpool(self, name: str, step: Unpool) -> str:
        raise Unsupported(f"padcheck knows no pool with indices in {self.backend.title}")

    def finish(self, call: Call, code: str) -> Call:
        """`call` has the arrays, and the type that the backend runs."""
        return replace(call, code=code)

    def position(self, axis: int) -> int:
        """Where a spatial axis is among all of a tensor's axes."""
        return axis + self.form.lift + (1 if self.form.channels_last else 2)

    def shape_along(self, value: Along) -> list[int]:
        lengths = [len(value.numbers) if axis == value.axis else 1 for axis in range(self.rank)]
        return self.form.whole(lengths, 1)

    def strided_slice(self, value: Slice) -> tuple[list[int], list[int], list[int], int]:
        """TensorFlow's begin, end, strides, and the mask of the axes that run to their ends."""
        parts = self.form.whole(value.parts, slice(None))
        mask = sum(1 << axis for axis, part in enumerate(parts) if part.stop is None)
        begin, end = [part.start or 0 for part in parts], [part.stop or 0 for part in parts]
        return begin, end, [part.step or 1 for part in parts], mask


class ExpressionDialect(Dialect):
    """A language in which steps nest."""

    statement: ClassVar[str] = "{} = {}"
    operations: ClassVar[dict[Operation, str]]

    def assign(self, name: str, value: Value) -> str:
        return wrapped(self.statement.format(name, self.expression(value)))

    def expression(self, value: Value) -> str:
        match value:
            case str():
                return value
            case Pad():
                return self.pad(self.expression(value.source), value)
            case Slice():
                return self.slice(self.expression(value.source), value)
            case Gather():
                return self.gather(self.expression(value.source), value)
            case Along():
                return self.along(value)
            case Math():
                operands = map(self.expression, value.operands)
                return self.operations[value.operation].format(*operands)
        return self.number(value)

    def number(self, value: float) -> str:
        return repr(value).removesuffix(".0")

    def pairs(self, value: Pad) -> list[list[int]]:
        return self.form.whole([list(pair) for pair in value.pairs], [0, 0])

    @abstractmethod
    def pad(self, source: str, value: Pad) -> str: ...

    @abstractmethod
    def slice(self, source: str, value: Slice) -> str: ...

    @abstractmethod
    def gather(self, source: str, value: Gather) -> str: ...

    @abstractmethod
    def along(self, value: Along) -> str: ...
