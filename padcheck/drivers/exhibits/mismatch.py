"""The exhibits of a mismatch: its result beside the reference's, and a chain's wrong step."""

from __future__ import annotations

from itertools import islice

import numpy as np

from padcheck.core.case import Case
from padcheck.core.chain import steps_alone
from padcheck.core.layer import Answer, Layer, Tensors
from padcheck.core.outcome import Outcome
from padcheck.core.reading import Reading
from padcheck.core.regions import Cell, Shape
from padcheck.core.results import CaseResult, Output, Patch, Result
from padcheck.core.trial import Trial
from padcheck.core.verdict import differing
from padcheck.drivers.exhibits.exhibit import Computed, Exhibit, Side, Terms, completed, exhibit_of
from padcheck.drivers.exhibits.windows import windows_of


def whole_exhibit(
    each: CaseResult, result: Result, data: Tensors | None, most_cells: int
) -> Exhibit | None:
    assert result.explanation is not None
    if result.comparison.only_alone:
        return None
    case, difference = each.case, result.difference
    layer, evidence = result.explanation.diagnosis.layer, result.explanation.evidence
    first = case.cell_from_layout(difference.cell) if difference else None
    is_kept = all(one.values is not None for one in (each.reference, result.output) if one)
    if evidence and not is_kept:
        return _of_trial(evidence, layer, most_cells, first)
    if first and each.reference and difference and difference.patch:
        shape = case.cell_from_layout(each.reference.shape, 1)
        exhibit = _of_patch(case, shape, first, difference.patch, layer)
        return completed(exhibit, case, data, most_cells)
    expected = _computed(case, each.reference, case.layer() if case.has_output else None)
    wrong = None
    if difference and difference.wrong is not None:
        wrong = case.from_layout(difference.wrong)
    results = expected, _computed(case, result.output, layer)
    return exhibit_of(case, data, results, wrong, most_cells, first)


def step_exhibit(case: Case, result: Result, data: Tensors, most_cells: int) -> Exhibit | None:
    """The step that is wrong alone. Unless its own run was kept, the cause gives its values."""
    assert result.explanation is not None
    diagnosis, evidence = result.explanation.diagnosis, result.explanation.evidence
    layer = diagnosis.step_layer
    if result.comparison.only_alone and evidence:
        return _of_trial(evidence, layer, most_cells)
    if diagnosis.step is None or layer is None:
        return None
    step, given = next(islice(steps_alone(case.chain, data.x), diagnosis.step - 1, None))
    if (theirs := Reading((), layer, "").answer(step, given)) is None:
        return None
    outcome = Outcome.of(theirs.values)._replace(slack=np.where(theirs.undefined, np.inf, 0))
    return _of_trial(Trial(step, given, step.answer(given), outcome), layer, most_cells)


def _of_answer(answer: Answer | None) -> Computed | None:
    if answer is None:
        return None
    return Computed(answer.values.shape, answer.values, answer.undefined, answer.layer)


def _of_trial(
    trial: Trial, layer: Layer | None, most_cells: int, first: Cell | None = None
) -> Exhibit | None:
    case, data, answer, outcome = trial
    got = wrong = None
    if outcome.shape is not None:
        left_open = None if outcome.slack is None else outcome.slack == np.inf
        got = Computed(outcome.shape, outcome.values, left_open, layer)
    if answer and outcome.shape == answer.values.shape:
        wrong = differing(answer, outcome)
    return exhibit_of(case, data, (_of_answer(answer), got), wrong, most_cells, first)


def _computed(case: Case, output: Output | None, layer: Layer | None) -> Computed | None:
    if output is None:
        return None
    values, undefined = (
        None if part is None else case.from_layout(part)
        for part in (output.values, output.undefined)
    )
    return Computed(case.cell_from_layout(output.shape, 1), values, undefined, layer)


def _of_patch(case: Case, shape: Shape, first: Cell, patch: Patch, layer: Layer | None) -> Exhibit:
    region = patch.region
    expected = Side(shape, patch.expected, windows_of(case, case.layer(), region))
    got = Side(shape, patch.got, windows_of(case, layer, region))
    return Exhibit(Terms.of(case), first, region, expected, got, patch.wrong, None)
