"""Runs a chain on code that padcheck can't join: each step's result is the next one's input."""

from __future__ import annotations

import numpy as np

from padcheck.core.case import Case
from padcheck.core.chain import on_input
from padcheck.core.layer import Tensors
from padcheck.core.outcome import Outcome
from padcheck.core.probing import Ask
from padcheck.core.text import shape_text


def step_by_step(case: Case, data: Tensors, ask: Ask) -> Outcome:
    first, *later = case.chain
    outcome = ask(first, first.tensors_with(data.x))
    remarks = list(outcome.remarks)
    for number, written in enumerate(later, 2):
        if outcome.shape is None:
            break
        if (step := on_input(written, outcome.shape)) is None:
            given = f"step {number - 1} gave shape {shape_text(outcome.shape)}"
            return Outcome("error", message=f"{given}, which step {number} can't take")
        x = np.zeros(step.x_shape) if outcome.values is None else outcome.values
        with np.errstate(over="ignore"):
            outcome = ask(step, step.tensors_with(x.astype(np.float32)))
        remarks += outcome.remarks
    return outcome._replace(remarks=tuple(dict.fromkeys(remarks)))
