"""The plain steps that a port is made of, in no framework's words. Axes are spatial ones."""

from __future__ import annotations

from typing import Literal, NamedTuple

from padcheck.core.case import Case
from padcheck.core.fields import Pairs
from padcheck.ops.unpool.case import PoolUnpoolCase

MOST_NUMBERS = 1024
"""Past this many listed cells and weights, code is no longer something to read or paste."""

Operation = Literal["ones_like", "abs", "add", "maximum", "multiply", "divide", "power"]


class Pad(NamedTuple):
    source: Value
    pairs: Pairs
    fill: float = 0.0


class Slice(NamedTuple):
    source: Value
    parts: tuple[slice, ...]


class Gather(NamedTuple):
    source: Value
    axis: int
    cells: tuple[int, ...]


class Along(NamedTuple):
    """One number for each cell of an axis, which broadcasts over the other axes."""

    axis: int
    numbers: tuple[float, ...]


class Math(NamedTuple):
    operation: Operation
    operands: tuple[Value, ...]


Value = str | float | Pad | Slice | Gather | Along | Math
"""A string names x, or an earlier step."""


class Native(NamedTuple):
    """A simpler case, as the backend's adapter spells it."""

    case: Case
    source: str = "x"


class Unpool(NamedTuple):
    """A pool with indices and its unpool, in one of the ways that a dialect may know."""

    case: PoolUnpoolCase
    way: Literal["sized", "scatter"]
    source: str = "x"


Steps = dict[str, Value | Native | Unpool]
"""Each step under the name of its result, in order. The last is y."""


class Recipe(NamedTuple):
    does: str
    """What the code does, to follow "It"."""
    steps: Steps


def natively(does: str, case: Case | None) -> list[Recipe]:
    """A port that is only another native call. Empty if there is no such case."""
    return [] if case is None else [Recipe(does, {"y": Native(case)})]


def combined(operation: Operation, values: list[Value]) -> Value:
    total, *others = values
    for value in others:
        total = Math(operation, (total, value))
    return total


def ending_in_y(steps: Steps) -> Steps:
    """Gives the last step's result the name y."""
    *earlier, (_, last) = steps.items()
    return {**dict(earlier), "y": last}
