"""Finds the step at which a chain goes wrong, by running each step alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from padcheck.core.case import Case
from padcheck.core.chain import steps_alone, with_step_varied
from padcheck.core.diagnosis import PAD_FOLDED, UNKNOWN, Diagnosis
from padcheck.core.outcome import Outcome
from padcheck.core.probing import Ask, other_inputs
from padcheck.core.reading import Reading
from padcheck.core.trial import Trial
from padcheck.core.verdict import MISMATCHES
from padcheck.engine.diagnosis.evidence import fitting
from padcheck.engine.diagnosis.inquiry import diagnose, refused_as_pasted
from padcheck.engine.diagnosis.low_precision import as_rounding
from padcheck.engine.diagnosis.readings import readings
from padcheck.ops.registry import op_of


def trials_alone(trial: Trial, ask: Ask) -> Iterator[Trial]:
    """Each step gets the input that the reference gives it, so an earlier fault can't mislead."""
    for step, data in steps_alone(trial.case.chain, trial.data.x):
        yield Trial(step, data, step.answer(data), ask(step, data))


def is_unjudged(alone: Trial) -> bool:
    return alone.verdict == "unsupported" or bool(alone.answer and alone.answer.defines_nothing())


def diagnose_chain(trial: Trial, ask: Ask, most_impulses: int) -> Diagnosis:
    trial, ask = as_rounding(trial, ask) or (trial, ask)
    steps = trial.case.chain
    wrong: list[int] = []
    unjudged: list[int] = []
    first: Trial | None = None
    for number, alone in enumerate(trials_alone(trial, ask), 1):
        if alone.verdict in MISMATCHES:
            wrong.append(number)
            first = first or alone
        elif is_unjudged(alone):
            unjudged.append(number)
    if first is None:
        sentence = _none_wrong_alone(trial.outcome, unjudged)
        if together := _only_reading(trial, ask):
            sentence += f": {together.sentence}"
            return Diagnosis(together.causes, sentence, layer=together.layer, is_whole=False)
        gist = "" if unjudged else "steps that are right alone are wrong together"
        return refused_as_pasted(trial, ask) or Diagnosis((UNKNOWN,), sentence, gist=gist)
    found, (number, *others) = diagnose(first, ask, most_impulses), wrong
    sentence = f"step {number} ({first.case.op}) is wrong alone: {found.sentence}"
    varied = with_step_varied(steps, number - 1, found.layer) if found.layer else None
    accounts = varied is not None and any(fitting(trial, [Reading(found.causes, varied, "")]))
    if others:
        sentence += f"; {_steps_text(others)} {'is' if len(others) == 1 else 'are'} wrong alone too"
    elif varied and not accounts:
        sentence += "; that alone doesn't account for what the whole chain gives"
    layer = varied if accounts else None
    ends_alike = varied is None and not others and first.verdict == trial.verdict
    is_whole = accounts or ends_alike
    return found._replace(
        sentence=sentence,
        layer=layer,
        step=number,
        step_layer=found.layer,
        is_whole=is_whole,
        by_chance=None,
    )


def _only_reading(trial: Trial, ask: Ask) -> Reading | None:
    """The one change that gives the chain's output, on other inputs too.

    Each step is right alone, so a fold is likelier than a rule of one step that mimics it.
    """
    if trial.outcome.values is None:
        return None
    if folds := _surviving(trial, _folds(trial.case), ask):
        return folds[0]
    found = _surviving(trial, readings(trial.case), ask)
    return found[0] if len(found) == 1 else None


def _surviving(trial: Trial, candidates: Iterable[Reading], ask: Ask) -> list[Reading]:
    found = fitting(trial, candidates).shown
    for data in other_inputs(trial.data) if found else ():
        outcome = ask(trial.case, data)
        found = [reading for reading in found if reading.reproduces(trial.case, data, outcome)]
    return found


def _folds(case: Case) -> Iterator[Reading]:
    steps = case.chain
    for index, (earlier, step) in enumerate(pairwise(steps)):
        for one in op_of(step).absorbing(earlier, step):
            fewer = [*steps[:index], one, *steps[index + 2 :]]
            if varied := with_step_varied(fewer, index, one.layer()):
                sentence = f"steps {index + 1} and {index + 2} act as one {step.op}, with "
                yield Reading((PAD_FOLDED,), varied, sentence + one.settings_text())


def _none_wrong_alone(outcome: Outcome, unjudged: Sequence[int]) -> str:
    if unjudged:
        sentence = f"{_steps_text(unjudged)} can't be judged alone, and no other is wrong alone"
    else:
        sentence = "each step is right alone, so the steps are only wrong together"
    if outcome.status == "output":
        return sentence
    return f"{sentence}; {'refused: ' if outcome.status == 'error' else ''}{outcome.message}"


def _steps_text(numbers: Sequence[int]) -> str:
    *others, last = map(str, numbers)
    return f"steps {', '.join(others)} and {last}" if others else f"step {last}"
