"""What a cause is: one rule of the reference changed, with an id and a sentence."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Generic, NamedTuple, TypeVar

from padcheck.core.case import Case
from padcheck.core.layer import Layer

T = TypeVar("T")
C = TypeVar("C", bound=Case)
L = TypeVar("L", bound=Layer)


class Variant(NamedTuple):
    layer: Layer
    sentence: str
    """With this case's numbers. It has no capital or full stop, so that two can be joined."""
    partial: bool = False
    """Whether the fault is on only some of the axes that it could be on."""
    control: tuple[int, ...] | None = None
    """Where many faults could mimic this one: an input size that the backend must get right."""
    detail: str = ""
    """A part of the sentence that other variants may have otherwise, with the same result."""


class Overrun(Exception):
    """A variant would write outside its output on this data, so it predicts nothing."""


Rule = Callable[[C, L], Iterable[Variant]]
"""Takes a case and a layer, which another rule may have changed already, and varies the layer."""


@dataclass(frozen=True)
class Cause(Generic[C, L]):
    id: str
    rule: Rule[C, L]


Causes = tuple[Cause[Any, Any], ...]
"""An op's list mixes its own causes with those of the ops that it builds on."""


def cause(id: str) -> Callable[[Rule[C, L]], Cause[C, L]]:
    """Names a rule. It counts for each op that lists it."""
    return lambda rule: Cause(id, rule)


def on_some_axes(
    case: Case, changes: Mapping[int, tuple[T, str]], build: Callable[[dict[int, T]], Layer]
) -> Iterator[Variant]:
    """A fault on all the axes in `changes`, then on each smaller set of them."""
    for count in range(len(changes), 0, -1):
        for first, *others in combinations(changes, count):
            layer = build({index: changes[index][0] for index in (first, *others)})
            names = " and ".join(case.axis_names[index] for index in others)
            sentence = changes[first][1] + (f" (likewise on {names})" if others else "")
            yield Variant(layer, sentence, count < len(changes))


def swapped(items: Iterable[T], new: Mapping[int, T]) -> tuple[T, ...]:
    return tuple([new.get(index, item) for index, item in enumerate(items)])


def cells(count: int) -> str:
    return "one cell" if count == 1 else f"{count} cells"


def early_or_late(shift: int) -> str:
    return f"{cells(abs(shift))} {'late' if shift > 0 else 'early'}"


class ByIdentity:
    """Otherwise a layer compares as its base class does, and variants pass for duplicates."""

    __eq__, __hash__ = object.__eq__, object.__hash__
