"""A port that has been checked, as its reader gets it."""

from __future__ import annotations

from dataclasses import replace

from padcheck.backends.backend import Backend, Snippet
from padcheck.backends.call import Call
from padcheck.backends.names import Names
from padcheck.core.case import Case
from padcheck.core.dtypes import INTEGERS, type_text
from padcheck.core.program import Recipe
from padcheck.drivers.port.arrays import describe_arrays
from padcheck.drivers.port.candidates import without_type

_STAND_INS = " The scales of the weights and the output are stand-ins, so keep your model's."


def printed(
    case: Case, recipe: Recipe, call: Call, backend: Backend, names: Names
) -> tuple[Snippet, str]:
    """The code, and a sentence on what it reads."""
    held_in = note = ""
    if case.dtype != "float32":
        code = without_type(backend, case, recipe, case.tensors()).code
        # The lines that put x into the type and take y out of it are the test's, and no model's.
        if f"\n{code}\n" in f"\n{call.code}\n":
            call, held_in = replace(call, code=code), case.dtype
        if case.quant or not held_in:
            note = f" It computes in {type_text(case.dtype, case.quant).removeprefix(', ')}."
        if case.w_shape and case.dtype in INTEGERS:
            note += _STAND_INS
    snippet = backend.snippet(call)
    code, shown = snippet.named(snippet, names)
    # A port's case has the bias that its layer has, so nothing is left to say of a call's.
    arrays = describe_arrays(case.read_from(None), call, snippet, shown, held_in)
    return snippet._replace(code=code), arrays + note
