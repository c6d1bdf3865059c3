"""Ports of a chain: its steps as they are, but for one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from padcheck.core.case import Case
from padcheck.core.program import Input, Program, Recipe, Source, Step, every_step, program_of
from padcheck.ops.registry import op_of


def with_one_step_ported(case: Case) -> Iterator[Recipe]:
    """The last step first, since it is the one that a runtime fuses the others into."""
    steps = program_of(case)
    for index, step in reversed(list(enumerate(steps))):
        plain = step.case.read_from(None)
        for does, port in op_of(plain).ports(plain):
            # Formulas read the shape of the chain's input, which only the first step's has.
            if index and any(getattr(each.case, "reads_shape", False) for each in every_step(port)):
                continue
            ported = _reading(step.inputs[0], (*port[:-1], port[-1].named(step.name)))
            program = [*steps[:index], *ported]
            for later in steps[index + 1 :]:
                program.append(replace(later, inputs=(program[-1],)))
            yield Recipe(f"{does}, in step {index + 1}", tuple(program))


def _reading(source: Source, program: Program) -> Program:
    """The program, with `source` in the place of its input."""
    moved: dict[Source, Source] = {}
    for step in every_step(program):
        inputs = [source if isinstance(each, Input) else moved[each] for each in step.inputs]
        moved[step] = replace(step, inputs=tuple(inputs))
    return tuple(each for step in program if isinstance(each := moved[step], Step))
