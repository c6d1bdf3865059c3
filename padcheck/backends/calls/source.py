"""Writes a pasted call out again, from its parsed values, so no user's text is ever run."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from padcheck.backends.call import Call, Form, Rearrange, arguments, python_float
from padcheck.backends.calls.arguments import Constant
from padcheck.backends.calls.given import Given
from padcheck.core.case import Case
from padcheck.core.layer import Tensors
from padcheck.core.layout import axes_left_out


def python_source(value: object) -> str:
    if isinstance(value, Constant):
        return value.source
    if isinstance(value, float):
        return python_float(value)
    if isinstance(value, dict):
        pairs = (f"{key!a}: {python_source(entry)}" for key, entry in value.items())
        return f"{{{', '.join(pairs)}}}"
    if not isinstance(value, list | tuple):
        return ascii(value)
    entries = ", ".join(map(python_source, value))
    if isinstance(value, list):
        return f"[{entries}]"
    return f"({entries},)" if len(value) == 1 else f"({entries})"


def source_of(given: Given, write: Callable[[object], str] = python_source) -> str:
    """The function's call, or the layer's construction, with each argument where it was."""
    written = [(name, write(value)) for name, value in given.written.items()]
    by_position = len(given.invocation.positional)
    positional = [source for _, source in written[:by_position]]
    return f"{given.callee}({arguments(*positional, **dict(written[by_position:]))})"


def call_of(
    given: Given, code: str, case: Case, data: Tensors, place_weights: Rearrange | None = None
) -> Call:
    """`code` is Python that reads `given.x`, w and b, and leaves y in the case's layout."""
    if left_out := axes_left_out(case.layout):
        code += f"\ny = y[{', '.join(['None'] * left_out)}]"
    return Call.of(code, with_bias(given, case, data), Form(case.channels_last), place_weights)


def with_bias(given: Given, case: Case, data: Tensors) -> Tensors:
    if given.has_bias and data.bias is None:
        return data._replace(bias=np.zeros(case.y_shape[1], np.float32))
    return data
