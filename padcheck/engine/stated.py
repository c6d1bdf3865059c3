"""Output that a person wrote down, as an outcome that can be judged like a backend's."""

from __future__ import annotations

from math import prod
from typing import Literal

import numpy as np

from padcheck.core.case import Case
from padcheck.core.layer import Answer
from padcheck.core.outcome import Outcome
from padcheck.core.stated import Stated, rounding_of
from padcheck.core.typed_cases import output_type


def stated_outcome(case: Case, answer: Answer | None, stated: Stated | Literal["error"]) -> Outcome:
    if stated == "error":
        return Outcome("error", message="stated to have no output")
    shape = stated.shape
    if shape is None:
        assert stated.values is not None
        right = (0,) if answer is None else case.shape_in_layout(answer.values.shape)
        shape = right if prod(right) == len(stated.values) else _likely_shape(case, stated)
    elif case.call and answer is not None and not case.grad:
        shape = _with_dropped_axes(case, shape)
    if stated.values is None:
        return Outcome("output", case.from_layout(np.empty(shape, np.dtype([]))).shape)
    values = np.array([0 if cell is None else float(cell) for cell in stated.values])
    slack = np.array([np.inf if cell is None else rounding_of(cell) for cell in stated.values])
    values, slack = (case.from_layout(array.reshape(shape)) for array in (values, slack))
    outcome = Outcome("output", values.shape, values, slack=slack)
    kind = output_type(case, answer.data) if answer else None
    return outcome.held_in(kind) if kind else outcome


def _with_dropped_axes(case: Case, shape: tuple[int, ...]) -> tuple[int, ...]:
    """A call may return no axes for a global pool's one cell, or for an image's one channel."""
    right = case.shape_in_layout(case.y_shape)
    if len(right) != len(case.layout):
        return shape
    for dropped in (case.axis_names, "C" if case.layout == "HWC" else ""):
        lengths = [cells for axis, cells in zip(case.layout, right, strict=True) if axis in dropped]
        if set(lengths) == {1} and len(shape) == len(right) - len(lengths):
            kept = iter(shape)
            return tuple(1 if axis in dropped else next(kept) for axis in case.layout)
    return shape


def _likely_shape(case: Case, stated: Stated) -> tuple[int, ...]:
    """Values alone give a shape only where the input is one row. Otherwise they stay flat."""
    count = len(stated.values or ())
    long_axes = [axis for axis, length in enumerate(case.shape) if length > 1]
    if len(long_axes) == 1 and not case.grad:
        others = case.shape_in_layout(case.y_shape)
        if prod(length for axis, length in enumerate(others) if axis != long_axes[0]) == 1:
            return tuple(count if axis == long_axes[0] else 1 for axis in range(len(case.shape)))
    return (count,)
