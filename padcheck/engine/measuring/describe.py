"""Describes a wrong output that no named rule gives, by measuring it and a larger case like it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

from padcheck.core.case import Case
from padcheck.core.cause import swapped
from padcheck.core.diagnosis import MEASURED, Diagnosis
from padcheck.core.probing import Ask, sibling
from padcheck.core.text import counted, shape_text
from padcheck.core.trial import Trial
from padcheck.engine.diagnosis.fresh import FreshCases
from padcheck.engine.diagnosis.growth import failing, growing, like, shape_steps
from padcheck.engine.measuring.description import Description, Descriptions
from padcheck.engine.measuring.landings import landings
from padcheck.engine.measuring.maps import ONE_CELL, can_map, mapped, mapped_as_another_op
from padcheck.engine.measuring.plain import plainly
from padcheck.engine.measuring.settings import with_other_geometry, with_other_settings
from padcheck.engine.measuring.sizes import size_rule
from padcheck.engine.measuring.values import Samples, input_changed, result_changed, unsteady
from padcheck.ops.registry import op_of

Instrument = Callable[[Trial], Descriptions]
GROWN_IMPULSES = 768
SAMPLED_CELLS = 2**18
"""A larger case is tried on other inputs only once it has been cut down."""


def described(
    trial: Trial, ask: Ask, most_calls: int, fresh: FreshCases, otherwise: Diagnosis
) -> Diagnosis:
    """`otherwise` is returned, with what plainly shows, unless a measurement holds."""
    if (plain := plainly(trial)) is None:
        return otherwise
    if most_calls and (varying := unsteady(trial, ask)):
        return otherwise._replace(sentence=varying.sentence, gist=varying.gist)
    found = _measured(trial, ask, most_calls, fresh, plain) if most_calls else None
    if found:
        return otherwise._replace(causes=(MEASURED,), sentence=found.sentence, gist=found.gist)
    sentence, gist = f"{otherwise.sentence}; {plain.sentence}", plain.gist
    can_sample = trial.case.total_cells <= SAMPLED_CELLS and trial.case.dtype == "float32"
    if most_calls and can_sample and trial.verdict == "value":
        samples = Samples(trial, ask)
        if samples.trials and not samples.is_wrong_on_others:
            others = counted(len(samples.trials) - 1, "other input gives", "other inputs give")
            sentence += f"; {others} right results"
            if not trial.data.finite():
                gist = "the result is wrong for data that isn't finite"
    return otherwise._replace(sentence=sentence, gist=gist)


def _measured(
    trial: Trial, ask: Ask, most_calls: int, fresh: FreshCases, plain: Description
) -> Description | None:
    values = trial.outcome.values
    has_cells = trial.answer is not None and values is not None and values.size > 0
    if has_cells and (found := with_other_settings(trial, ask, fresh)):
        return found
    # Impulses and samples are read to float32's precision, and would take rounding for the fault.
    has_cells = has_cells and trial.case.dtype == "float32"
    geometry = with_other_geometry(trial, ask, fresh) if has_cells and trial.case.grad else None
    # A gradient that always goes to a window's first cell is also that of a window of one.
    if geometry and not input_changed(Samples(trial, ask)):
        return geometry
    cells = _by_cells(trial, ask, most_calls) if has_cells else None
    if trial.verdict == "shape" and (rule := size_rule(trial, ask)):
        sentence = f"{(cells or plain).sentence}; {rule.sentence}"
        return Description(sentence, rule.gist or plain.gist)
    return cells


def _by_cells(trial: Trial, ask: Ask, most_calls: int) -> Description | None:
    """A small case has many patterns by chance, so the one to name must hold on a larger one."""
    small = _small_enough(trial, ask, most_calls)
    if small is None and trial.case.total_cells > SAMPLED_CELLS:
        return None
    own = small or trial

    @cache
    def grown() -> Trial | None:
        def is_allowed(case: Case) -> bool:
            limit = GROWN_IMPULSES if can_map(own.case, GROWN_IMPULSES // 2) else most_calls
            return can_map(case, min(limit, most_calls))

        return [None, *growing(own, shape_steps(own.case), ask, is_allowed)][-1]

    unshared = None
    for instrument in _instruments(own.case, ask, can_map=small is not None):
        if here := instrument(own):
            larger = grown()
            if larger and (there := instrument(larger)) and here.keys() & there.keys():
                return _clearest(trial.case, (own.case, here), (larger.case, there))
            unshared = _placed(trial.case, own.case, next(iter(here.values())))
            if larger is None:
                break
    return unshared


def _instruments(case: Case, ask: Ask, can_map: bool) -> Iterator[Instrument]:
    sampled: dict[int, Samples] = {}

    def samples(trial: Trial) -> Samples:
        return sampled.setdefault(id(trial), Samples(trial, ask))

    yield lambda trial: input_changed(samples(trial))
    if can_map:
        yield lambda trial: mapped(trial, ask)
    yield lambda trial: result_changed(samples(trial))
    if op_of(case).combining(case) is None:
        yield lambda trial: landings(trial, ask)
    elif can_map:
        yield lambda trial: mapped_as_another_op(trial, ask)


def _clearest(
    asked: Case, own: tuple[Case, Descriptions], grown: tuple[Case, Descriptions]
) -> Description:
    """The gist is the larger case's, on which less is the same by chance."""
    (case, here), (larger, there) = own, grown
    name = next(name for name in here if name in there)
    near, far = _placed(asked, case, here[name]), _placed(asked, larger, there[name])
    if name == ONE_CELL and len(there) > 1:
        best = _placed(asked, larger, next(iter(there.values())))
        return Description(f"{near.sentence}; {best.sentence}", best.gist)
    gist = near.gist if near.part and not far.part else far.gist
    if _is_cramped(case) and (name != ONE_CELL or len(here) == 1):
        return Description(far.sentence, gist)
    if name != ONE_CELL and _wording(near.does) != _wording(far.does):
        return Description(f"{near.sentence}; {far.sentence}", gist)
    if far.part and not near.part:
        only = _placed(asked, larger, far._replace(sentence=f"only {far.part} are wrong"))
        return Description(f"{near.sentence}; {only.sentence}", gist)
    return Description(near.sentence, gist)


def _wording(does: str) -> str:
    """On two cells, reversing and turning by one are the same. Only the words tell them apart."""
    return re.sub(r"[^a-z]+", " ", re.split("[:=]", does)[0]).strip()


def _placed(asked: Case, shown: Case, found: Description) -> Description:
    """Says so where it was measured on another case than the one that was asked about."""
    if shown is asked:
        return found
    old, new = asked.meaning(), shown.meaning()
    changed = [f"{key} {new[key]}" for key in shown.settings() if new[key] != old[key]]
    keys = f" with {' and '.join(changed)}" if changed else ""
    where = f"on an input of {shape_text(shown.shape)}{keys}"
    return found._replace(sentence=f"{where}, {found.sentence}")


def _is_cramped(case: Case) -> bool:
    return min(*case.x_shape[2:], *case.y_shape[2:]) < 2


def _small_enough(trial: Trial, ask: Ask, most_calls: int) -> Trial | None:
    """A map takes a call for each cell, so the case is cut down for as long as it still fails."""
    while not can_map(trial.case, most_calls):
        smaller = (each for each in _smaller(trial.case) if each and each.has_output)
        if (found := next(filter(None, (failing(each, ask) for each in smaller)), None)) is None:
            return None
        trial = found
    return trial


def _smaller(case: Case) -> Iterator[Case | None]:
    batch, _, *size = case.x_shape
    for share in (2, 4):
        cut = [swapped(size, {a: n - n // share}) for a, n in enumerate(size) if n >= share]
        for each in sorted(cut, key=max):
            yield like(case, {"size_in": each})
        if batch >= share:
            yield like(case, {"batch": batch - batch // share})
    for keys in op_of(case).fewer_channels(case):
        with suppress(ValueError):
            yield (sibling(case, weights=None, input=None) or case).changed(**keys)
