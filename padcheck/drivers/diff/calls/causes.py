"""Why two results are further apart than rounding explains."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np

from padcheck.core.case import Case
from padcheck.core.diagnosis import UNKNOWN
from padcheck.core.layer import Answer, Array
from padcheck.core.outcome import Outcome
from padcheck.core.text import counted, listed
from padcheck.core.trial import Trial
from padcheck.drivers.conventions import gives_the_same
from padcheck.drivers.diff.calls.meanings import contrasts_of
from padcheck.drivers.diff.calls.rounding import BYTE, Run, byte_tolerance, follows, shifts_between
from padcheck.drivers.diff.calls.side import NoResult
from padcheck.drivers.identify.views import Normalisation, by_channel
from padcheck.engine.diagnosis.evidence import fitting
from padcheck.engine.diagnosis.readings import readings

NORMALISATION, CHANNEL_ORDER = "normalisation-differs", "channel-order-differs"
CLIPPING, OTHER_OP = "clipping-differs", "other-op"
NOT_FINITE, PAD_VALUE = "not-finite", "padding-value-differs"


class Reason(NamedTuple):
    causes: tuple[str, ...]
    sentence: str
    """It names A and B, or the one that it is about."""


def reasons_for(a: Run, b: Run) -> list[Reason]:
    """There is always one."""
    ours, theirs = a.side.case, b.side.case
    found = list(_of_what_is_not_finite(a, b))
    if ours is None or theirs is None:
        if measured := found or list(filter(None, [_of_a_shift(a, b) or _of_fills(a, b)])):
            return [*measured, *_departures(a, b)]
        unknown = [label for label, case in (("A", ours), ("B", theirs)) if case is None]
        does = "computes" if len(unknown) == 1 else "compute"
        said = f"padcheck can't tell what {listed(unknown)} {does}, and so can't tell why they part"
        return [*_departures(a, b), Reason((UNKNOWN,), said)]
    found = [*of_meanings(ours, theirs, a.x), *_departures(a, b), *found]
    found += _of_clipping(_Clipping.of(a, ours), _Clipping.of(b, theirs), is_all=not found)
    found += _of_normalisations(a, b)
    # A frame of zeros can be measured as another op's padding, and the ops then seem to differ.
    is_measured = not (ours.call and theirs.call)
    may_be_a_frame = is_measured and all(PAD_VALUE not in each.causes for each in found)
    if may_be_a_frame and (fills := _of_fills(a, b)):
        return [fills]
    return found or [_of_a_shift(a, b) or _of_what_is_left(a, b, ours)]


def of_meanings(a: Case, b: Case, x: Array) -> Iterator[Reason]:
    """The differences in their settings, if those give other results on this image."""
    ours, theirs = _answer(a, x), _answer(b, x)
    if gives_the_same(ours, theirs):
        return
    contrasts = contrasts_of(a, b, never_negative=bool(x.min() >= 0))
    found = [Reason((each.cause,), each.sentence) for each in contrasts]
    if all(each.cause in (OTHER_OP, UNKNOWN) for each in contrasts):
        reading = _as_a_reading(a, ours, theirs, "B", "A") or _as_a_reading(
            b, theirs, ours, "A", "B"
        )
        unlike = Reason((OTHER_OP,), f"A does {_steps(a)}, and B does {_steps(b)}")
        found = [reading] if reading else found or [unlike]
    yield from found


def _answer(case: Case, x: Array) -> Answer:
    return Answer(case.layer(), case.tensors_with(x))


def _steps(case: Case) -> str:
    return " then ".join(step.op for step in case.chain)


def _as_a_reading(case: Case, own: Answer, other: Answer, who: str, whose: str) -> Reason | None:
    """One op can be another with a rule changed, as an adaptive pool is an area resize."""
    trial = Trial(case, own.data, own, Outcome.of(other.values))
    for reading in fitting(trial, readings(case)).shown:
        if not reading.partial and reading.control is None:
            return Reason(reading.causes, f"in {who}, unlike in {whose}, {reading.sentence}")
    return None


def _departures(a: Run, b: Run) -> Iterator[Reason]:
    """One that both have is no reason for them to part."""
    ours, theirs = (run.side.departure(run.x, run.y) for run in (a, b))
    for label, each in (("A", ours), ("B", theirs)):
        if each and ours != theirs:
            yield Reason(each.causes, f"{label} {each.sentence}")


class _Clipping(NamedTuple):
    """What a side does with results outside 0 to 255, which a cubic kernel can give."""

    keeps: bool
    cuts: bool = False
    cuts_early: bool = False
    """Whether it also stores the result of the first axis in bytes."""

    @classmethod
    def of(cls, run: Run, case: Case) -> _Clipping:
        plain, answer = run.plain, _answer(case, run.x)
        keeps = _overshoots(plain)
        if keeps or not run.side.works_in_bytes or plain.shape != answer.values.shape:
            return cls(keeps)
        is_off = abs(plain - BYTE.saturated(answer.values)) > byte_tolerance(case, answer)
        cuts_early = bool(is_off.any()) and follows(case, case.layer(), run, run.side.normalisation)
        return cls(keeps, _overshoots(answer.values), cuts_early)


def _of_clipping(a: _Clipping, b: _Clipping, is_all: bool) -> Iterator[Reason]:
    """With `is_all`, nothing else accounts for the difference."""
    for (one, own), (other, its) in permutations({"A": a, "B": b}.items()):
        cuts = f"{one} cuts off what falls outside 0 to 255"
        if own.cuts and its.keeps:
            yield Reason((CLIPPING,), f"{cuts}, and {other} keeps it")
        elif is_all and own.cuts_early and not its.cuts_early:
            yield Reason((CLIPPING,), f"{cuts} after its first axis, and {other} doesn't")


def _overshoots(values: Array) -> bool:
    return bool((abs(values - BYTE.saturated(values)) > 1).any())


def _of_normalisations(a: Run, b: Run) -> Iterator[Reason]:
    if a.y.shape[1] != b.y.shape[1]:
        return
    none = Normalisation.none(a.y.shape[1])
    ours, theirs = a.side.normalisation or none, b.side.normalisation or none
    if (ours.sources != theirs.sources).any():
        orders = [", ".join(map(str, each.sources)) for each in (ours, theirs)]
        said = "A gives the channels in the order {}, and B in the order {}"
        yield Reason((CHANNEL_ORDER,), said.format(*orders))
    if a.scaling.parts_from(b.scaling).any():
        does = [each._replace(sources=none.sources).clauses() for each in (ours, theirs)]
        words = [listed(each) if each else "neither scales nor shifts" for each in does]
        yield Reason((NORMALISATION,), "A {}, and B {}".format(*words))


def _of_what_is_not_finite(a: Run, b: Run) -> Iterator[Reason]:
    if a.y.shape != b.y.shape:
        return
    for (one, own), (other, its) in permutations({"A": a.y, "B": b.y}.items()):
        lone = own[~np.isfinite(own) & np.isfinite(its)]
        if lone.size:
            kinds = {"NaN": np.isnan(lone), "an infinity": np.isinf(lone)}
            what = " or ".join(kind for kind, found in kinds.items() if found.any())
            cells = counted(lone.size, "cell")
            yield Reason((NOT_FINITE,), f"{one} gives {what} in {cells} where {other} has a number")


def _of_a_shift(a: Run, b: Run) -> Reason | None:
    if not (shifts := shifts_between(a, b).ravel()).any():
        return None
    by = f"minus {by_channel(abs(shifts))}" if shifts.max() <= 0 else f"plus {by_channel(shifts)}"
    return Reason((NORMALISATION,), f"B's result is A's {by}")


def _of_fills(a: Run, b: Run) -> Reason | None:
    """Whether they part only in cells that each fills with one colour, whatever the image."""
    if a.y.shape != b.y.shape or a.y.ndim < 3:
        return None
    places, fills = (a.y != b.y).any(1), []
    for run in (a, b):
        try:
            again = run.side.run(np.flip(run.x) // 2)
        except NoResult:
            return None
        if again.shape != run.y.shape or places.all():
            return None
        colours = np.concatenate([np.moveaxis(y, 1, -1)[places] for y in (run.y, again)])
        if len(np.unique(colours, axis=0)) != 1:
            return None
        fills.append(by_channel(colours[0]))
    where = "they part only in cells that don't depend on the image"
    return Reason((PAD_VALUE,), f"{where}, which A fills with {fills[0]} and B with {fills[1]}")


def _of_what_is_left(a: Run, b: Run, case: Case) -> Reason:
    undefined = _answer(case, a.x).undefined
    if undefined.any() and a.y.shape == b.y.shape == undefined.shape:
        said = "some windows hold no cell of the input, and nothing defines what A and B give there"
        return Reason((UNKNOWN,), said)
    return Reason((UNKNOWN,), "padcheck knows no rule by which A and B part here")
