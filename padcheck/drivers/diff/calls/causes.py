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
from padcheck.core.text import listed
from padcheck.core.trial import Trial
from padcheck.drivers.conventions import gives_the_same
from padcheck.drivers.diff.calls.meanings import contrasts_of
from padcheck.drivers.diff.calls.rounding import BYTE, Run, byte_tolerance, follows
from padcheck.drivers.identify.views import Normalisation
from padcheck.engine.diagnosis.evidence import fitting
from padcheck.engine.diagnosis.readings import readings

NORMALISATION, CHANNEL_ORDER = "normalisation-differs", "channel-order-differs"
CLIPPING, OTHER_OP = "clipping-differs", "other-op"
_ALIKE = 1e-5
"""As a share of a channel's range. A normalisation is measured only this well."""


class Reason(NamedTuple):
    causes: tuple[str, ...]
    sentence: str
    """It names A and B, or the one that it is about."""


def reasons_for(a: Run, b: Run) -> list[Reason]:
    """There is always one."""
    ours, theirs = a.side.case, b.side.case
    if ours is None or theirs is None:
        unknown = [label for label, case in (("A", ours), ("B", theirs)) if case is None]
        does = "computes" if len(unknown) == 1 else "compute"
        said = f"padcheck can't tell what {listed(unknown)} {does}, and so can't tell why they part"
        return [*_departures(a, b), Reason((UNKNOWN,), said)]
    meanings = list(of_meanings(ours, theirs, a.x))
    found = [*meanings, *_departures(a, b)]
    found += _of_clipping(_Clipping.of(a, ours), _Clipping.of(b, theirs), is_all=not found)
    found += _of_normalisations(a.side.normalisation, b.side.normalisation, a.y.shape[1])
    return found or [_of_what_is_left(a, b, ours)]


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


def _of_normalisations(
    a: Normalisation | None, b: Normalisation | None, channels: int
) -> Iterator[Reason]:
    none = Normalisation(np.arange(channels), np.ones(channels), np.zeros(channels))
    ours, theirs = a or none, b or none
    if len(ours.sources) != len(theirs.sources):
        return
    if (ours.sources != theirs.sources).any():
        orders = [", ".join(map(str, each.sources)) for each in (ours, theirs)]
        said = "A gives the channels in the order {}, and B in the order {}"
        yield Reason((CHANNEL_ORDER,), said.format(*orders))
    apart = abs(ours.scales - theirs.scales) * BYTE.highest + abs(ours.shifts - theirs.shifts)
    if (apart > _ALIKE * (abs(ours.scales) * BYTE.highest + abs(ours.shifts))).any():
        does = [each._replace(sources=none.sources).clauses() for each in (ours, theirs)]
        words = [listed(each) if each else "neither scales nor shifts" for each in does]
        yield Reason((NORMALISATION,), "A {}, and B {}".format(*words))


def _of_what_is_left(a: Run, b: Run, case: Case) -> Reason:
    undefined = _answer(case, a.x).undefined
    if undefined.any() and a.y.shape == b.y.shape == undefined.shape:
        said = "some windows hold no cell of the input, and nothing defines what A and B give there"
        return Reason((UNKNOWN,), said)
    return Reason((UNKNOWN,), "padcheck knows no rule by which A and B part here")
