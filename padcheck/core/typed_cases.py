"""What follows from a case's type: its data, its output's type, and the case in other types."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from padcheck.core.case import Case
from padcheck.core.dtypes import DType, NumberType
from padcheck.core.errors import BadInput
from padcheck.core.grid import Grid, sums_grid
from padcheck.core.layer import Tensors

C = TypeVar("C", bound=Case)


def output_type(case: Case, data: Tensors) -> NumberType | None:
    """A quantised convolution's output is calibrated on the right result, as a user's would be."""
    kind = case.number_type
    if not isinstance(kind, Grid) or data.w is None:
        return kind
    peak = abs(case.layer().forward(data)).max() if case.has_output else 0
    return sums_grid(kind, data.w, float(np.nan_to_num(peak)))


def in_type_of(model: Case, case: C) -> C:
    """A case that was built from nothing must have the type of the one that it is to explain."""
    if case.dtype == model.dtype:
        return case
    return case.changed(dtype=model.dtype, quant=model.quant)


def in_each_type(cases: Sequence[Case], dtypes: Sequence[DType]) -> list[Case]:
    """What --dtype makes of cases. One that names a type of its own keeps it."""
    typed, problems = [], []
    for case in cases:
        if not dtypes:
            typed.append(case)
        elif case.dtype != "float32":
            kept = [] if case.dtype in dtypes else [f"it keeps its own dtype, {case.dtype}"]
            typed.append(case.read_from(case.call, [*case.written_warnings, *kept]))
        else:
            try:
                typed += [_in_type(case, dtype) for dtype in dtypes]
            except ValueError:
                problems.append(f"{case.name}: has numbers that no integer type holds")
    if problems:
        raise BadInput(
            *[f"{problem}; leave it out, or use another --dtype" for problem in problems]
        )
    names = [case.name for case in typed]
    if dtypes and len(set(names)) < len(names):
        taken = next(name for name in names if names.count(name) > 1)
        raise BadInput(f"{taken}: --dtype gives a case this name, which another has; rename one")
    return typed


def _in_type(case: Case, dtype: DType) -> Case:
    """Stated outputs were for float32 data. The new name keeps a baseline's entries apart."""
    if dtype == "float32":
        return case
    typed = case.changed(name=f"{case.name}-{dtype}", dtype=dtype, expect=None, observed=None)
    return typed.read_from(case.call, case.written_warnings)
