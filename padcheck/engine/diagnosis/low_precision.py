"""Tells a kernel that only rounds to float16 or bfloat16 from one that has a fault."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from padcheck.core.case import Case
from padcheck.core.diagnosis import LOW_PRECISION, Diagnosis
from padcheck.core.layer import Array, Tensors
from padcheck.core.low_types import LOW_TYPES, LowType
from padcheck.core.outcome import Outcome
from padcheck.core.precision import fit, only_data_is_rounded
from padcheck.core.probing import Ask, other_inputs
from padcheck.core.trial import Trial

MANY_CELLS = 16
"""So many different values don't fit a type by chance."""
SCALES = (0.83, 0.71, 0.59)
"""They make further inputs, for an output with too few cells to tell the types apart."""
DEVIATIONS = 6.5
"""A sum of random signs strays further than this with a chance of about 1e-10."""
LESS_THAN_A_TERM = 0.9


class Rounding(NamedTuple):
    """A backend that rounds, with its outcomes marked so that only other faults count."""

    trial: Trial
    ask: Ask


def seems_rounded(trial: Trial, ask: Ask) -> bool:
    """For a sweep: other inputs are tried only where the output alone proves little."""
    for low in _types_to_try(trial):
        if _is_explained(trial, low):
            if _speaks_for_itself(trial, low):
                return True
            probe = _on(trial.case, next(other_inputs(trial.data)), ask)
            if _is_explained(probe, low) and _is_exact_on_signs(trial, ask, low):
                return True
    return False


def low_precision(trial: Trial, ask: Ask) -> Diagnosis | None:
    """The diagnosis, if rounding to one type explains this output, and those for other inputs."""
    types = [low for low in _types_to_try(trial) if _is_explained(trial, low)]
    probes = list(_probes(trial, ask)) if types else []
    # A type that holds every result is likelier than one that only the data may have been in.
    types.sort(key=lambda low: not all(_is_in_type(each, low) for each in (trial, *probes)))
    for low in types:
        if all(_is_explained(each, low) for each in probes) and _is_exact_on_signs(trial, ask, low):
            sentence = (
                f"rounding to {low.name} explains this output, and those for other inputs; "
                f"if that is meant, --precision {low.name} accepts it"
            )
            return Diagnosis((LOW_PRECISION,), sentence)
    return None


def as_rounding(trial: Trial, ask: Ask) -> Rounding | None:
    """If the backend's results are all in one low type, and this one is wrong even for that."""
    if trial.outcome.precision in LOW_TYPES:
        return None
    types = [low for low in _types_to_try(trial) if _is_in_type(trial, low)]
    fractions = 0
    for probe in _probes(trial, ask) if types else ():
        values = probe.outcome.values
        types = [low for low in types if _is_in_type(probe, low)]
        if values is None or not types:
            return None
        # Whole numbers fit a type without having been rounded to it.
        fractions += int(np.count_nonzero(np.unique(values[np.isfinite(values)]) % 1))
        if fractions >= MANY_CELLS:
            break
    marked = _marked(trial, ask, types[0]) if fractions > 1 else None
    return marked if marked and marked.trial.verdict != "ok" else None


def _marked(trial: Trial, ask: Ask, low: LowType) -> Rounding:
    def marking(case: Case, data: Tensors) -> Outcome:
        return ask(case, data)._replace(precision=low.name)

    return Rounding(trial._replace(outcome=trial.outcome._replace(precision=low.name)), marking)


def _types_to_try(trial: Trial) -> list[LowType]:
    if trial.outcome.values is None or trial.case.dtype != "float32":
        return []
    return [low for low in LOW_TYPES.values() if low.name != trial.outcome.precision]


def _on(case: Case, data: Tensors, ask: Ask) -> Trial:
    return Trial(case, data, case.answer(data), ask(case, data))


def _probes(trial: Trial, ask: Ask) -> Iterator[Trial]:
    inputs = other_inputs(trial.data)
    scattered = next(inputs)
    yield _on(trial.case, scattered, ask)
    yield from (_on(trial.case, data, ask) for data in inputs)
    if trial.outcome.values is not None and trial.outcome.values.size < MANY_CELLS:
        for scale in map(np.float32, SCALES):
            dy = None if scattered.dy is None else scattered.dy * scale
            yield _on(trial.case, scattered._replace(x=scattered.x * scale, dy=dy), ask)


def _is_in_type(trial: Trial, low: LowType) -> bool:
    """A bias may be added afterwards, in float32."""
    case, data, answer, outcome = trial
    if (got := outcome.values) is None:
        return False
    held = low.holds(got)
    if held.all():
        return True
    if answer is None or answer.values.shape != got.shape:
        return False
    if data.bias is not None and not case.grad:
        bias = data.bias.reshape(-1, *[1] * case.rank)
        held = held | (low.rounded(got - bias) + bias == got)
    return bool((held | answer.undefined).all())


def _is_explained(trial: Trial, low: LowType) -> bool:
    """A result that the type can't hold wasn't rounded to it, though its data may have been."""
    answer, got = trial.answer, trial.outcome.values
    if answer is None or got is None or got.shape != answer.values.shape:
        return False
    if _is_in_type(trial, low):
        return not fit(answer, got, low).wrong.any()
    return only_data_is_rounded(answer, got, low)


def _speaks_for_itself(trial: Trial, low: LowType) -> bool:
    """Whether many cells are off, and each only by the rounding of a float32 sum."""
    answer, got = trial.answer, trial.outcome.values
    assert answer is not None
    assert got is not None
    bounds, _ = fit(answer, got, low)
    if bounds.term is not None or bounds.free.any() or not np.isfinite(got).all():
        return False
    return len(np.unique(got[got != answer.values])) >= MANY_CELLS


def _is_exact_on_signs(trial: Trial, ask: Ask, low: LowType) -> bool:
    """The tolerance of a long sum could hide a lost term, but a sum of ±1 needs none.

    Enough cells are 0 to keep every sum on the way among the type's whole numbers.
    """
    case, data, answer, _ = trial
    assert answer is not None
    room = 2**low.bits - (0 if data.bias is None else float(abs(data.bias).max()))
    if data.w is None or not room > 2**low.bits / 2:
        return True
    density = (room / DEVIATIONS) ** 2 / answer.layer.terms(data, case.grad)
    generator = np.random.default_rng(0)

    def signs(like: Array, density: float = 1) -> Array:
        kept = generator.random(like.shape) < density
        return np.asarray(generator.choice([-1, 1], like.shape) * kept, np.float32)

    dy = None if data.dy is None else signs(data.dy, density)
    x = signs(data.x, density if dy is None else 1)
    _, _, right, outcome = _on(case, Tensors(x, signs(data.w), data.bias, dy), ask)
    if right is None or outcome.values is None or outcome.shape != right.values.shape:
        return False
    return bool(((abs(outcome.values - right.values) < LESS_THAN_A_TERM) | right.undefined).all())
