"""Results that are right for other settings than the case's: a key ignored, or taken wrongly."""

from __future__ import annotations

from collections.abc import Iterable

from padcheck.core.probing import Ask, other_inputs
from padcheck.core.reading import Reading
from padcheck.core.trial import Trial
from padcheck.engine.diagnosis.evidence import fitting
from padcheck.engine.diagnosis.fresh import FreshCases
from padcheck.engine.diagnosis.gists import geometry_gist
from padcheck.engine.diagnosis.slips import slipped_readings
from padcheck.engine.measuring.description import Description
from padcheck.ops.registry import op_of

SEARCHED_CELLS = 2**14
"""A search computes the layer hundreds of times."""


def _is_searchable(trial: Trial) -> bool:
    return trial.case.total_cells <= SEARCHED_CELLS and trial.outcome.values is not None


def _holds(reading: Reading, trial: Trial, ask: Ask) -> bool:
    case, data, _, _ = trial
    inputs = other_inputs(data, case)
    others = (reading.reproduces(case, each, ask(case, each)) for each in inputs)
    return bool(fitting(trial, [reading]).shown) and all(others)


def with_other_settings(trial: Trial, ask: Ask, fresh: FreshCases) -> Description | None:
    """It must give the result for other inputs, and for larger cases that fail."""
    for slip, reading in slipped_readings(trial.case) if _is_searchable(trial) else ():
        if _holds(reading, trial, ask) and (larger := fresh.wrong_outputs):
            there = (
                fitting(t, [r for _, r in slipped_readings(t.case, slip)]).shown for t in larger
            )
            if all(there):
                gist = f"{slip.key} {slip.how}"
                return Description(f"{gist}: {reading.sentence}", gist)
    return None


def with_other_geometry(trial: Trial, ask: Ask, fresh: FreshCases) -> Description | None:
    """A gradient can't be probed for its windows as an output can, so near ones are tried."""
    here = [each for each in _guesses(trial) if _holds(each, trial, ask)]
    if not here or not fresh.wrong_outputs:
        return None
    roomy = fresh.wrong_outputs[0]
    there = [each.numbers_off for each in fitting(roomy, _guesses(roomy)).shown[:1]]
    if guess := next((each for each in here if each.numbers_off in there), None):
        sentence = f"the gradient is that of another geometry, in which {guess.sentence}"
        return Description(sentence, geometry_gist(guess, trial.case))
    return None


def _guesses(trial: Trial) -> Iterable[Reading]:
    case = trial.case
    return op_of(case).guess(case, case.y_shape[2:]) if _is_searchable(trial) else ()
