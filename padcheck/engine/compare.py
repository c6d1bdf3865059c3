"""Holds an outcome against the reference, and keeps what a report will show of it."""

from __future__ import annotations

import numpy as np

from padcheck.core.case import Case
from padcheck.core.layer import MODERATE, Answer, Array, Tensors
from padcheck.core.outcome import Outcome
from padcheck.core.regions import excerpt_of, region_around
from padcheck.core.results import KEPT_CELLS, Comparison, Difference, Output, Patch, flat_cells
from padcheck.core.trial import Trial
from padcheck.core.verdict import Valueless, differing, why_valueless

NEARBY_CELLS, PATCH_CELLS = 8, 144


def compared(trial: Trial) -> Comparison:
    case, _, answer, outcome = trial
    verdict = trial.verdict
    difference = _difference(case, answer, outcome) if verdict == "value" and answer else None
    return Comparison(
        verdict,
        outcome.message,
        _output(case, outcome),
        difference,
        obstacle=outcome.obstacle,
        remarks=outcome.remarks,
        traceback=outcome.traceback if verdict == "error" else "",
    )


def valueless_of(trial: Trial) -> Valueless | None:
    """For a trial that is ok. Most are settled without working out each cell's tolerance."""
    _, data, answer, outcome = trial
    is_plain = outcome.values is not None and outcome.precision == "float32" and not outcome.grid
    if answer and is_plain and _is_moderate(data) and not answer.defines_nothing():
        return None
    return why_valueless(answer, outcome)


def _is_moderate(data: Tensors) -> bool:
    """Whether no sum can overflow, which would leave its cell undefined."""
    return all(part is None or abs(part).max(initial=0) < MODERATE for part in data)


def _output(case: Case, outcome: Outcome) -> Output | None:
    if outcome.shape is None:
        return None
    shape = case.shape_in_layout(outcome.shape)
    if outcome.values is None or outcome.values.size > KEPT_CELLS:
        return Output(shape, None)
    left_blank = None if outcome.slack is None else case.in_layout(outcome.slack == np.inf)
    # A copy, since `values` is a view of a whole reply.
    return Output(shape, case.in_layout(outcome.values).copy(), left_blank)


def _difference(case: Case, answer: Answer, outcome: Outcome) -> Difference:
    wrong = differing(answer, outcome)
    assert wrong is not None
    assert outcome.values is not None
    wrong = case.in_layout(wrong)
    first = int(wrong.argmax())
    nearby = slice(max(first - NEARBY_CELLS, 0), first + NEARBY_CELLS + 1)
    return Difference(
        cell=tuple(map(int, np.unravel_index(first, wrong.shape))),
        cells=int(wrong.sum()),
        start=nearby.start,
        offset=first - nearby.start,
        expected=flat_cells(
            case.in_layout(answer.values), case.in_layout(answer.undefined), nearby
        ),
        got=case.in_layout(outcome.values).flat[nearby].tolist(),
        wrong=wrong if wrong.size <= KEPT_CELLS else None,
        patch=None if wrong.size <= KEPT_CELLS else _patch(case, answer, outcome.values, wrong),
    )


def _patch(case: Case, answer: Answer, got: Array, wrong: Array) -> Patch:
    """`wrong` is in the case's layout, whose order decides which cell is the first."""
    first = tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
    region = region_around(case.cell_from_layout(first), got.shape, PATCH_CELLS)
    expected = excerpt_of(answer.values, region, answer.undefined)
    marks = excerpt_of(case.from_layout(wrong), region)
    return Patch(region, expected, excerpt_of(got, region), marks)
