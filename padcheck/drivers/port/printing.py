"""A port that has been checked, as its reader gets it."""

from __future__ import annotations

from dataclasses import replace

from padcheck.backends.backend import Backend, Snippet
from padcheck.backends.call import Call
from padcheck.backends.names import Names
from padcheck.core.case import Case
from padcheck.core.dtypes import type_text
from padcheck.core.program import Recipe
from padcheck.drivers.port.arrays import describe_arrays
from padcheck.drivers.port.candidates import AS_WRITTEN


def printed(
    case: Case, recipe: Recipe, call: Call, backend: Backend, names: Names
) -> tuple[Snippet, str]:
    """The code, and a sentence on what it reads."""
    held_in = ""
    if case.dtype != "float32" and (plain := _without_casts(case, recipe, call, backend)):
        call, held_in = (
            plain,
            f"{case.dtype}{type_text(case.dtype, case.quant).partition(case.dtype)[2]}",
        )
    snippet = backend.snippet(call)
    code, shown = snippet.named(snippet, names)
    return snippet._replace(code=code), describe_arrays(case, call, snippet, shown, held_in)


def _without_casts(case: Case, recipe: Recipe, call: Call, backend: Backend) -> Call | None:
    """The lines between those that put x into the type and take y out, if that is all they do."""
    data = case.tensors()
    if recipe.does == AS_WRITTEN:
        code = backend.spell_float32(case, data).code
    else:
        code = backend.spell_program(recipe.program, data).code
    return replace(call, code=code) if f"\n{code}\n" in f"\n{call.code}\n" else None
