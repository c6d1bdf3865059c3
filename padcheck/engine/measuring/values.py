"""Faults that no map from cells to cells gives: something is done to the input, or to the result.

A relation is stated only if it gives every wrong cell on several inputs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from padcheck.core.layer import Array, Tensors
from padcheck.core.outcome import Outcome
from padcheck.core.probing import Ask, other_inputs, sibling
from padcheck.core.trial import Trial
from padcheck.core.verdict import differing
from padcheck.engine.measuring.description import (
    ARE_NAN,
    ARE_ZERO,
    HOLD_A_CONSTANT,
    Description,
    Descriptions,
    Does,
    about_cells,
    result_grid,
)
from padcheck.engine.measuring.places import value_range
from padcheck.ops.registry import op_of

Change = Callable[[Array], Array]
CLOSE = 2e-5
FEWEST_VALUES = 3
"""Among the wrong cells' right values. Fewer would fit most relations."""

_ROUNDINGS: dict[str, Change] = {
    "rounded to whole numbers": np.round,
    "rounded toward zero to whole numbers": np.trunc,
    "rounded down to whole numbers": np.floor,
    "rounded up to whole numbers": np.ceil,
    "rounded to float16": lambda values: values.astype(np.float16).astype(float),
}


def _inputs(data: Tensors) -> Iterator[Tensors]:
    scattered, *ramps = other_inputs(data)
    yield from (scattered, *ramps)
    generator = np.random.default_rng(1)
    for scale in (0.9, 40):
        x = generator.uniform(-scale, scale, data.x.shape).astype(np.float32)
        yield scattered._replace(x=x)


class Samples:
    """One case on its own data and on others. Each array's first axis runs over those."""

    def __init__(self, trial: Trial, ask: Ask) -> None:
        self.case, self._own, self._ask = trial.case, trial, ask

    @cached_property
    def trials(self) -> list[Trial]:
        """Empty unless each gives values in the right shape."""
        case, data = self.case, self._own.data
        others = [Trial(case, d, case.answer(d), self._ask(case, d)) for d in _inputs(data)]
        trials = [self._own, *others]
        is_whole = all(
            answer and outcome.values is not None and outcome.shape == answer.values.shape
            for _, _, answer, outcome in trials
        )
        return trials if is_whole else []

    @cached_property
    def got(self) -> Array:
        return np.array([trial.outcome.values for trial in self.trials], float)

    @cached_property
    def right(self) -> Array:
        return np.array([trial.answer.values for trial in self.trials if trial.answer])

    @cached_property
    def defined(self) -> Array:
        return ~np.array([trial.answer.undefined for trial in self.trials if trial.answer])

    @cached_property
    def tolerance(self) -> Array:
        return np.array([trial.answer.tolerance for trial in self.trials if trial.answer])

    @cached_property
    def wrong(self) -> Array:
        masks = [differing(t.answer, t.outcome) for t in self.trials if t.answer]
        return np.array([np.zeros(self.got[0].shape, bool) if m is None else m for m in masks])

    @property
    def is_wrong_on_others(self) -> bool:
        return bool(self.trials and self.wrong[1:].any())

    def described(self, does: Does, *predicted: Array) -> Description | None:
        """The cells of which it holds on every input, if every wrong cell is among them."""
        low, high = np.min(predicted, 0), np.max(predicted, 0)
        slack = CLOSE * np.nan_to_num(abs(high), posinf=0)
        fits = (self.got >= low - slack) & (self.got <= high + slack)
        holds = (fits | (np.isnan(self.got) & np.isnan(low)) | ~self.defined).all(0)
        wrong = self.wrong.any(0)
        if not holds[wrong].all():
            return None
        cells = np.flatnonzero(holds if holds.all() and self.defined.any(0).all() else wrong)
        return about_cells(result_grid(self.case, wrong.shape), cells, does)


def input_changed(samples: Samples) -> Descriptions:
    """The result is the right one for another input than the one given."""
    if not samples.is_wrong_on_others:
        return {}
    found = {}
    for words, compute in _other_computations(samples):
        predicted = np.array([compute(trial.data) for trial in samples.trials])
        bounds = predicted - samples.tolerance, predicted + samples.tolerance
        if description := samples.described(Does(words, words), *bounds):
            found[words] = description
    return found


def _other_computations(samples: Samples) -> Iterator[tuple[str, Callable[[Tensors], Array]]]:
    case, layer = samples.case, samples.case.layer()

    def on(change: Change) -> Callable[[Tensors], Array]:
        return lambda data: layer.compute(data._replace(x=change(data.x)), case.grad)

    def minimum(data: Tensors) -> Array:
        return -on(np.negative)(data)

    def furthest_from_zero(data: Tensors) -> Array:
        low, high = minimum(data), layer.forward(data)
        return np.where(-low > high, low, high)

    def rising(x: Array) -> Array:
        return np.arange(float(x.size)).reshape(x.shape)

    forward = sibling(case, grad=None) if case.grad else case
    combining = op_of(case).combining(forward) if forward else None
    if combining and combining.is_maximum and case.grad:
        yield "follow each window's minimum, not its maximum", on(np.negative)
        yield "follow each window's first cell, not its maximum", on(lambda x: -rising(x))
        yield "follow each window's last cell, not its maximum", on(rising)
    elif combining and combining.is_maximum:
        yield "hold their window's minimum, not its maximum", minimum
        yield "hold their window's value that is furthest from 0", furthest_from_zero
    yield "are computed from the input's magnitudes", on(abs)
    yield "are computed with 0 for negative input cells", on(lambda x: np.maximum(x, 0))


def result_changed(samples: Samples) -> Descriptions:
    """Each wrong cell is a simple function of its right value."""
    if not samples.is_wrong_on_others:
        return {}
    found = {}
    bounds = samples.right - samples.tolerance, samples.right + samples.tolerance
    for does, change in _changes(samples):
        if description := samples.described(does, change(samples.right), *map(change, bounds)):
            found[does.gist] = description
    for words, change in _ROUNDINGS.items():
        layer, grad = samples.case.layer(), samples.case.grad
        inputs = [trial.data._replace(x=change(trial.data.x)) for trial in samples.trials]
        rounded = np.array([layer.compute(data, grad) for data in inputs])
        does = Does(*[f"are computed from an input that is {words}"] * 2)
        if each := samples.described(
            does, rounded - samples.tolerance, rounded + samples.tolerance
        ):
            found[does.gist] = each
    return found


def _changes(samples: Samples) -> Iterator[tuple[Does, Change]]:
    got, right = samples.got[samples.wrong], samples.right[samples.wrong]
    yield _constant(float(got[0]))
    if len(np.unique(right)) < FEWEST_VALUES:
        return
    for words, change in _ROUNDINGS.items():
        yield Does(f"are {words}", f"are {words}"), change
    yield Does("hold the magnitude of their right value", "lose their sign"), abs
    yield from _clamped(got[got > right], got[got < right])
    yield from _scaled_or_offset(samples)
    usable = (got > 0) & (right > 0) & (abs(np.log(right)) > 0.5)
    if usable.any():
        power = float(np.median(np.log(got[usable]) / np.log(right[usable])))
        here = f"hold their right value to the power {power:.4g}"
        yield Does(here, "hold a power or root of their right value"), lambda right: right**power


def _constant(value: float) -> tuple[Does, Change]:
    gist = ARE_NAN if np.isnan(value) else ARE_ZERO if value == 0 else HOLD_A_CONSTANT
    here = ARE_NAN if np.isnan(value) else f"hold {value + 0:.4g}"
    return Does(f"{here}, whatever the input", gist), lambda right: np.full(right.shape, value)


def _clamped(raised: Array, lowered: Array) -> Iterator[tuple[Does, Change]]:
    low, high = raised.min(initial=np.inf), lowered.max(initial=-np.inf)
    low, high = low if raised.size else -np.inf, high if lowered.size else np.inf
    ends = [f"at least {low + 0:.4g}"] * bool(raised.size)
    ends += [f"at most {high + 0:.4g}"] * bool(lowered.size)
    if low < high and ends:
        does = Does(f"are clamped to {' and '.join(ends)}", "are clamped")
        yield does, lambda right: np.clip(right, low, high)


def _scaled_or_offset(samples: Samples) -> Iterator[tuple[Does, Change]]:
    """By numbers that may differ from channel to channel."""
    channels = samples.got.shape[2]
    # NaN fits no cell, so that nothing is said of the channels that are right.
    factors, offsets = np.full((2, channels), np.nan)
    wrong = np.flatnonzero(samples.wrong.swapaxes(0, 2).reshape(channels, -1).any(1))
    for channel in wrong:
        cells = samples.wrong[:, :, channel]
        got, right = samples.got[:, :, channel][cells], samples.right[:, :, channel][cells]
        if len(np.unique(right)) < FEWEST_VALUES or not np.isfinite([got, right]).all():
            return
        terms = np.stack([right, np.ones(len(right))], -1)
        factors[channel], offsets[channel] = np.linalg.lstsq(terms, got, rcond=None)[0]
    factors, offsets = factors.round(6), offsets.round(4)
    is_scaled, is_offset = (factors[wrong] != 1).any(), offsets[wrong].any()
    here = [f"scaled by {value_range(factors[wrong])}"] * bool(is_scaled)
    here += [f"off by a constant of {value_range(offsets[wrong])}"] * bool(is_offset)
    gist = "are scaled wrongly" if is_scaled else "are off by a constant"
    along = (-1, *[1] * samples.case.rank)
    if here and factors.all():
        yield (
            Does(f"are {' and then '.join(here)}", gist),
            lambda right: right * factors.reshape(along) + offsets.reshape(along),
        )


def unsteady(trial: Trial, ask: Ask) -> Description | None:
    """Whether the same call gives other defined cells the next time, or after another input."""
    case, data, answer, first = trial
    if answer is None or first.values is None or first.shape != answer.values.shape:
        return None
    again = ask(case, data)
    ask(case, next(other_inputs(data, case)))
    for later in (again, ask(case, data)):
        if later.values is not None and later.shape == first.shape:
            # Threads may add in another order each time, which moves a cell within its tolerance.
            close = abs(later.values - first.values) <= 2 * answer.tolerance
            differs = ~(close | _is_same(later, first) | answer.undefined)
            if differs.any():
                does = Does(*["differ from call to call"] * 2)
                result = result_grid(case, answer.values.shape)
                sentence = about_cells(result, np.flatnonzero(differs), does).sentence
                return Description(f"on one input, {sentence}", "results differ from call to call")
    return None


def _is_same(one: Outcome, other: Outcome) -> Array:
    assert one.values is not None
    assert other.values is not None
    return np.isclose(one.values, other.values, rtol=CLOSE, atol=0, equal_nan=True)
