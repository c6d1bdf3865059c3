"""Calls as Python functions, for the frameworks that compile or transform a function."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import indent

from padcheck.backends.call import Call
from padcheck.core.layer import Array


def function(name: str, parameters: str, code: str) -> str:
    return f"def {name}({parameters}):\n{indent(code, '    ')}\n    return y\n"


def compiled_alone(call: Call, decorator: str) -> str:
    names = ", ".join(call.arrays)
    return f"@{decorator}\n{function('layer', names, call.code)}\ny = layer({names})"


def compiled_together(calls: Sequence[Call], decorator: str) -> Call:
    """Compiling costs far more than running, and one program costs far less than many.

    Each call's arrays get its number as a suffix, and y lists the results.
    """
    functions, uses = [], []
    arrays: dict[str, Array] = {}
    for number, call in enumerate(calls):
        own = {f"{name}{number}": array for name, array in call.arrays.items()}
        functions.append(function(f"call{number}", ", ".join(call.arrays), call.code))
        uses.append(f"call{number}({', '.join(own)})")
        arrays |= own
    together = compiled_alone(Call(f"y = [{', '.join(uses)}]", arrays), decorator)
    return Call("\n".join([*functions, together]), arrays)
