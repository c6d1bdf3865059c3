"""The one description of a computation: cases, each of which reads the results of earlier ones.

A case file's case is a program in which each step reads the one before. A port is a program too, in
which a step may read any two. Either is spelled by `Backend.spell_program`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from padcheck.core.case import Case


class Input(NamedTuple):
    """The program's own input."""

    shape: tuple[int, ...]
    """Channels-first."""
    layout: str
    name: str = "x"

    @classmethod
    def of(cls, case: Case) -> Input:
        return cls(case.x_shape, case.layout)


@dataclass(frozen=True, eq=False)
class Step:
    case: Case
    inputs: tuple[Input | Step, ...]
    name: str = ""
    """What its result is called. A step without a name is written inside the one that reads it."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.case.y_shape

    @property
    def layout(self) -> str:
        return self.case.layout

    def named(self, name: str) -> Step:
        return replace(self, name=name)


Source = Input | Step
Program = tuple[Step, ...]
"""The steps that get a line each, in order. The last one's result is the program's."""


def program_of(case: Case) -> Program:
    steps: list[Step] = []
    for number, link in enumerate(case.chain, 1):
        steps.append(Step(link, (steps[-1] if steps else Input.of(link),), f"step{number}"))
    return tuple(steps)


def every_step(program: Program) -> Iterator[Step]:
    """Those without a name too, each after the steps that it reads."""
    for step in program:
        yield from every_step(tuple(s for s in step.inputs if isinstance(s, Step) and not s.name))
        yield step


def with_cases(program: Program, change: Callable[[Case], Case]) -> Program:
    changed: dict[Source, Step] = {}
    for step in every_step(program):
        inputs = tuple(changed.get(source, source) for source in step.inputs)
        changed[step] = Step(change(step.case), inputs, step.name)
    return tuple(changed[step] for step in program)


class Recipe(NamedTuple):
    """A program that should give a case's answer by other means."""

    does: str
    """What the code does, to follow "It"."""
    program: Program

    @classmethod
    def of(cls, does: str, *results: Source) -> Recipe:
        """`results` may repeat, or be the input, where a step turned out not to be needed."""
        return cls(does, tuple(each for each in dict.fromkeys(results) if isinstance(each, Step)))


def natively(does: str, case: Case | None) -> list[Recipe]:
    """A port that is only another native call. Empty if there is no such case."""
    return [] if case is None else [Recipe(does, program_of(case))]
