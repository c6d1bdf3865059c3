"""A port in the type of the case that it stands for."""

from __future__ import annotations

from copy import copy
from typing import TYPE_CHECKING

from padcheck.backends.call import Call
from padcheck.backends.typed import with_fill_rounded
from padcheck.core.case import Case
from padcheck.core.grid import Grid
from padcheck.core.layer import Tensors
from padcheck.core.low_types import LowType
from padcheck.core.program import Input, Program, every_step, with_cases
from padcheck.core.typed_cases import output_type
from padcheck.ops.pad.ports import padded

if TYPE_CHECKING:
    from padcheck.backends.backend import Backend


def typed_like(case: Case, program: Program) -> Program:
    """A pad's constant becomes one that the type has, so -inf is an integer type's lowest."""
    grid = case.number_type

    def typed(step: Case) -> Case:
        step = step.model_copy(update={"dtype": case.dtype, "quant": case.quant})
        return with_fill_rounded(step, grid) if isinstance(grid, Grid) else step

    return with_cases(program, typed)


def main_case(program: Program) -> Case:
    """The step that needs a kernel in the type. Moving cells needs no more than a pad does."""
    cases = [step.case for step in every_step(program)]
    natives = [each for each in cases if not (each.is_port_step and each.takes_any_layout)]
    if natives:
        return natives[0]
    step = padded(Input.of(cases[0]), ((0, 0),) * cases[0].rank)
    return typed_like(cases[0], (step,))[0].case


def between_casts(backend: Backend, case: Case, program: Program, data: Tensors) -> Call:
    """An adapter puts its casts or scales around what `spell_float32` gives, here every step."""
    main, kind, result = main_case(program), case.number_type, output_type(case, data)
    backend.require_dtype(main)
    around = copy(backend)
    vars(around)["spell_float32"] = lambda _, given: backend.spell_program(program, given)
    if isinstance(kind, LowType):
        call = around.in_float(main, data, kind)
    else:
        assert isinstance(kind, Grid)
        assert isinstance(result, Grid)
        call = around.quantised(main, data, kind, result)
    call.held_in = call.held_in or result
    return call
