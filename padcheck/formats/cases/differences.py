"""Whether two readings of a case give different answers, and by which keys."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from padcheck.core.case import Case, Keys
from padcheck.core.file_values import file_value, shortest_form

COMPARED_CELLS = 2**20
"""Past this, two cases with different keys are taken to differ, so that loading stays quick."""


def settling_keys(ours: Case, theirs: Case) -> Keys:
    """The keys by which `theirs` gives another answer. Empty if it gives the same."""
    if theirs.op != ours.op:
        return {} if answer_alike(ours, theirs) else {"op": theirs.op}
    own = ours.meaning()
    differing = {
        key: value
        for key, value in theirs.meaning().items()
        if key not in Case.model_fields and value != own[key]
    }
    if not differing or answer_alike(ours, theirs):
        return {}
    needed = dict(differing)
    for key in differing:
        fewer = {other: file_value(value) for other, value in needed.items() if other != key}
        with suppress(ValueError):
            if answer_alike(ours.changed(**fewer), theirs):
                del needed[key]
    return {key: value for key, value in needed.items() if value is not None}


def answer_alike(one: Case, other: Case) -> bool:
    """On default data, since a case's own, such as all ones, may hide the difference."""
    if not (one.has_output and other.has_output):
        return one.has_output == other.has_output
    if (one.x_shape, one.y_shape) != (other.x_shape, other.y_shape):
        return False
    if one.total_cells > COMPARED_CELLS:
        return one.op == other.op and one.meaning() | {"name": ""} == other.meaning() | {"name": ""}
    cases = [case.changed(input=None, grad=None, cotangent=None) for case in (one, other)]
    with np.errstate(all="ignore"):
        first, second = (case.answer(case.tensors()) for case in cases)
    assert first is not None
    assert second is not None
    return bool(np.allclose(first.values, second.values, rtol=1e-9, atol=1e-9, equal_nan=True))


def as_text(keys: Keys) -> str:
    def text(value: object) -> str:
        value = file_value(value)
        return str(shortest_form(value) if isinstance(value, list) else value).lower()

    return " and ".join(f"{key}: {text(value)}" for key, value in keys.items())
