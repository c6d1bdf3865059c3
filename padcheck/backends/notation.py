"""Joining the code of a program's steps, in a language of statements and expressions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from padcheck.backends.call import Call, Form
from padcheck.core.program import Program, Source, Step

WIDTH = 100
_OVERHANG = 20
"""A line this much too long reads better than one that is broken inside an argument."""
_TEXT_OR_NAME = re.compile(
    r""" "(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)*' | (?<![\w.])\w+\b(?!=) """, re.VERBOSE
)
"""Quoted text is matched so as to pass over it. So is no attribute, and no argument's keyword."""
SECOND_INPUT = "other"
"""What a step's code calls its second input."""


class Notation(NamedTuple):
    """How a framework writes what joins two steps. Each text has slots for `format`."""

    statement: str = "{} = {}"
    transposed: str = ""
    """Takes a tensor and a list of its axes."""
    expanded: str = ""
    squeezed: str = ""
    """These take a tensor and an axis. Without them, a chain's steps all keep one rank."""

    def moved(self, tensor: str, held: Form, wanted: Form, rank: int) -> str:
        """Axes are moved, added and removed, but never reshaped, which could hide a wrong size."""
        first_spatial = 1 if held.channels_last else 2
        if wanted.lift != held.lift:
            change = self.expanded if wanted.lift > held.lift else self.squeezed
            tensor = change.format(tensor, first_spatial)
        if wanted.channels_last != held.channels_last:
            before = held._replace(lift=wanted.lift).layout(rank)
            tensor = self.transposed.format(tensor, [before.index(a) for a in wanted.layout(rank)])
        return tensor

    def join(self, program: Program, calls: Mapping[Step, Call]) -> str:
        lines = []
        for step in program:
            inputs = [self._expression(source, calls) for source in step.inputs]
            if isinstance(source := step.inputs[0], Step):
                given = self.moved(inputs[0], calls[source].form, calls[step].form, step.case.rank)
                if given != inputs[0]:
                    inputs[0] = f"{step.name}_input"
                    lines.append(self.statement.format(inputs[0], given))
            names = _input_names(inputs) | array_names(step, calls)
            code = with_names(
                calls[step].code, names | {"y": "y" if step is program[-1] else step.name}
            )
            lines.append(code)
        return "\n".join(lines).lstrip("\n")

    def _expression(self, source: Source, calls: Mapping[Step, Call]) -> str:
        if source.name or not isinstance(source, Step):
            return source.name
        opening, closing = self.statement.format("y", "\0").split("\0")
        code = calls[source].code.removeprefix(opening).removesuffix(closing)
        return with_names(code, _input_names([self._expression(s, calls) for s in source.inputs]))


def _input_names(inputs: Sequence[str]) -> dict[str, str]:
    return dict(zip(("x", SECOND_INPUT), inputs, strict=False))


def with_names(code: str, names: Mapping[str, str]) -> str:
    return _TEXT_OR_NAME.sub(lambda found: names.get(found[0], found[0]), code)


def array_names(step: Step, calls: Mapping[Step, Call]) -> dict[str, str]:
    """What a program calls the step's weights. Where several steps have some, they are numbered."""
    several = sum(len(call.arrays) > 1 for call in calls.values()) > 1
    suffix = str(list(calls).index(step) + 1) if several else ""
    return {name: name + suffix for name in calls[step].arrays if name != "x"}


def wrapped(line: str, indent: str = "    ") -> str:
    """Breaks a line after commas, at those that are inside the fewest brackets."""
    depth, commas = 0, []
    for place, letter in enumerate(line):
        depth += (letter in "([{") - (letter in ")]}")
        if depth and line.startswith(", ", place):
            commas.append((depth, place + 1))
    lines, start, lead = [], 0, ""
    while len(lead) + len(line) - start > WIDTH:
        end = start + WIDTH - len(lead)
        fitting = [(depth, -place) for depth, place in commas if start + WIDTH // 4 < place <= end]
        if not fitting or (min(fitting)[0] > 1 and len(line) < end + _OVERHANG):
            break
        place = -min(fitting)[1]
        lines.append(lead + line[start:place])
        start, lead = place + 1, indent
    return "\n".join([*lines, lead + line[start:]])


def float32_list(numbers: Iterable[float]) -> str:
    """The fewest digits that give each float32."""
    return ", ".join(str(np.float32(number)) for number in numbers)
