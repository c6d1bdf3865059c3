"""What a backend did with a case, and the readings that would do the same."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from math import prod
from typing import NamedTuple

from padcheck.core.case import Case
from padcheck.core.probing import Ask, AskingAtOnce, Prober, Unmeasurable, sibling
from padcheck.core.reading import Reading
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
    case, data, answer, outcome = trial
    wrong = None
    if answer is not None and outcome.shape == answer.values.shape:
        wrong = differing(answer, outcome)
    nothing_is_right = answer is None or wrong is None or (wrong | answer.undefined).all()
    fits = Fits([], [])
    for reading in candidates:
        if reading.predicts_nothing_like(outcome):
            fits.silent.append(reading)
        elif outcome.values is None and not case.grad:  # Only the shape is known.
            if outcome.shape == (*case.y_shape[:2], *reading.layer.size):
                fits.shown.append(reading)
        elif (theirs := reading.reproduces(case, data, outcome)) is not None:
            explains = wrong is None or not theirs.undefined[wrong].all()
            if explains and wrong is not None and answer and outcome.grid:
                # A rule that moves no wrong cell by half a step only widens the tolerance.
                moves = ~(abs(theirs.values - answer.values)[wrong] < outcome.grid.scale / 2)
                if not moves.any():
                    continue
            (fits.shown if explains else fits.silent).append(reading)
        elif nothing_is_right and (outcome.shape or ())[2:] == reading.layer.size:
            theirs = reading.answer(case, data)
            if theirs is not None and theirs.undefined.all():
                fits.silent.append(reading)
    return fits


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
