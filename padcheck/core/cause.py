"""What a cause is: one rule of the reference changed, with an id and a sentence."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple, TypeVar

from padcheck.core.case import Case
from padcheck.core.layer import Layer

T = TypeVar("T")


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


Rule = Callable[[Any, Any], Iterable[Variant]]
"""Takes a case and a layer, which another rule may have changed already, and varies the layer."""


class Cause(NamedTuple):
    id: str
    ops: tuple[str, ...]
    rule: Rule


CAUSES: list[Cause] = []


def cause(id: str, *ops: str) -> Callable[[Rule], Rule]:
    """Adds a rule to the catalogue. Where several causes fit alike, the first added leads."""

    def add(rule: Rule) -> Rule:
        CAUSES.append(Cause(id, ops, rule))
        return rule

    return add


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


def vary_axes(
    case: Case, layer: Any, vary: Callable[[Any, str], tuple[Any, str] | None]
) -> Iterator[Variant]:
    """`vary(axis, its name)` gives a changed axis and a sentence, or None if the rule is idle."""
    changes = {}
    for index, (axis, name) in enumerate(zip(layer.axes, case.axis_names, strict=True)):
        if (change := vary(axis, name)) and change[0] != axis:
            changes[index] = change
    return on_some_axes(case, changes, lambda new: replace(layer, axes=swapped(layer.axes, new)))


def swapped(items: Iterable[T], new: Mapping[int, T]) -> tuple[T, ...]:
    return tuple([new.get(index, item) for index, item in enumerate(items)])


def cells(count: int) -> str:
    return "one cell" if count == 1 else f"{count} cells"


def early_or_late(shift: int) -> str:
    return f"{cells(abs(shift))} {'late' if shift > 0 else 'early'}"
