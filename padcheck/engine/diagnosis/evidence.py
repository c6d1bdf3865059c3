"""What a backend did with a case, and the readings that would do the same."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from math import prod
from typing import NamedTuple

from padcheck.core.case import Case
from padcheck.core.layer import Answer, Array
from padcheck.core.probing import Ask, AskingAtOnce, Prober, Unmeasurable, sibling
from padcheck.core.reading import Reading, is_reproduced
from padcheck.core.trial import Trial
from padcheck.core.verdict import differing
from padcheck.engine.diagnosis.readings import paired_readings, readings, readings_named
from padcheck.ops.registry import op_of

MOST_PAIRS, MOST_LARGE_PAIRS = 400, 12
PAIRS_UP_TO_CELLS = 2**16
"""Trying pairs of causes computes the layer hundreds of times."""


class Fits(NamedTuple):
    shown: list[Reading]
    """The readings that reproduce the outcome."""
    silent: list[Reading]
    """Those that only don't contradict it."""


def fitting(trial: Trial, candidates: Iterable[Reading]) -> Fits:
    case, data, _, outcome = trial
    fits = Fits([], [])
    has_no_cells = outcome.values is None or not outcome.values.size
    for reading in candidates:
        if has_no_cells and reading.predicts_nothing_like(outcome):
            fits.silent.append(reading)
        elif outcome.values is None and not case.grad:  # Only the shape is known.
            if outcome.shape == (*case.y_shape[:2], *reading.layer.size):
                fits.shown.append(reading)
        elif (theirs := reading.answer_sized_like(case, data, outcome)) is None:
            continue
        elif is_reproduced(outcome, theirs):
            if not _defines_a_wrong_cell(trial, theirs):
                fits.silent.append(reading)
            elif not _only_widens_tolerance(trial, theirs):
                fits.shown.append(reading)
        elif theirs.is_all_undefined and _is_nothing_right(trial, reading.layer.size):
            fits.silent.append(reading)
    return fits


def _wrong_cells(trial: Trial) -> Array | None:
    """None if there are none, or if the shapes differ."""
    _, _, answer, outcome = trial
    if answer is None or outcome.shape != answer.values.shape:
        return None
    return differing(answer, outcome)


def _defines_a_wrong_cell(trial: Trial, theirs: Answer) -> bool:
    wrong = _wrong_cells(trial) if theirs.has_undefined else None
    return wrong is None or not theirs.undefined[wrong].all()


def _only_widens_tolerance(trial: Trial, theirs: Answer) -> bool:
    """So it is with a rule that moves no wrong cell by half a step of the grid."""
    answer, grid = trial.answer, trial.outcome.grid
    if not grid or answer is None or (wrong := _wrong_cells(trial)) is None:
        return False
    return bool((abs(theirs.values - answer.values)[wrong] < grid.scale / 2).all())


def _is_nothing_right(trial: Trial, size: tuple[int, ...]) -> bool:
    """In an output of that spatial size."""
    if (trial.outcome.shape or ())[2:] != size:
        return False
    wrong = _wrong_cells(trial)
    return trial.answer is None or wrong is None or bool((wrong | trial.answer.undefined).all())


def fitting_pairs(trial: Trial, singles: Sequence[Reading], ask: Ask) -> list[Reading]:
    if trial.outcome.values is None or not singles:
        return []
    if _is_small(trial):
        return fitting(trial, islice(paired_readings(trial.case, singles), MOST_PAIRS)).shown
    # The search is on one plane, and only the pairs that fit there are tried on the whole.
    plane = tried(_one_plane(trial.case), ask)
    if plane is None or plane.verdict == "ok" or not _is_small(plane):
        return []
    found = {pair.causes for pair in fitting_pairs(plane, list(readings(plane.case)), ask)}
    return fitting(trial, islice(readings_named(trial.case, found), MOST_LARGE_PAIRS)).shown


def _is_small(trial: Trial) -> bool:
    return trial.data.x.size + prod(trial.outcome.shape or ()) <= PAIRS_UP_TO_CELLS


def _one_plane(case: Case) -> Case | None:
    weights = dict.fromkeys(["weights", "bias", "groups", "out_channels"]) if case.w_shape else {}
    return sibling(case, batch=1, channels=1, input=None, **weights)


def fitting_measurements(trial: Trial, ask: Ask) -> Iterator[Reading]:
    """Geometries that were measured on the backend, and reproduce the outcome. Nearest first."""
    case, data, _, outcome = trial
    if case.grad or outcome.values is None or outcome.values.ndim != case.rank + 2:
        return
    if outcome.values.size:
        with suppress(Unmeasurable):
            for proposal in op_of(case).measure(
                case, Prober(case, data, outcome.values.shape, ask)
            ):
                yield from fitting(trial, [proposal]).shown


def tried(case: Case | None, ask: Ask) -> Trial | None:
    """What the backend does with another case, right or wrong. None if it can't spell it."""
    return tried_together([case], ask)[0]


def tried_together(cases: Sequence[Case | None], ask: Ask) -> list[Trial | None]:
    tasks = {number: (case, case.tensors()) for number, case in enumerate(cases) if case}
    if isinstance(ask, AskingAtOnce):
        outcomes = ask.several(list(tasks.values()))
    else:
        outcomes = [ask(*task) for task in tasks.values()]
    trials = {
        number: Trial(case, data, case.answer(data), outcome)
        for (number, (case, data)), outcome in zip(tasks.items(), outcomes, strict=True)
        if outcome.status != "unsupported"
    }
    return [trials.get(number) for number in range(len(cases))]


def wrongly_sized_forward(case: Case, ask: Ask) -> Trial | None:
    """A gradient is refused when the output has the wrong size, since dy then doesn't fit."""
    if not case.grad:
        return None
    forward = tried(case.changed(grad=None, cotangent=None, expect=None, observed=None), ask)
    return forward if forward and forward.verdict == "shape" else None
