"""Describes a wrong output that no named rule gives, from what its cells were measured to read."""

from __future__ import annotations

from contextlib import suppress
from math import prod
from typing import NamedTuple

import numpy as np

from padcheck.core.case import Case
from padcheck.core.diagnosis import MEASURED, Diagnosis
from padcheck.core.layer import Answer, Array, Tensors
from padcheck.core.outcome import Outcome
from padcheck.core.probing import Ask, Unmeasurable, other_inputs, sibling
from padcheck.core.text import counted, shape_text
from padcheck.core.trial import Trial
from padcheck.core.verdict import differing
from padcheck.engine.diagnosis.evidence import tried
from padcheck.engine.measuring.difference import Difference, Grids
from padcheck.engine.measuring.example import one_wrong_cell
from padcheck.engine.measuring.patterns import PATTERNS
from padcheck.engine.measuring.places import Grid
from padcheck.engine.measuring.responses import responses_of
from padcheck.ops.registry import op_of

MOST_ENTRIES = 2**23
"""In a map, which has one for each pair of an input cell and an output cell."""


class _Measured(NamedTuple):
    case: Case
    lengths: str
    """How the result's shape is wrong, if it is."""
    difference: Difference

    def sentences(self) -> dict[str, str]:
        """By the pattern that holds. The last is about one cell, and always does."""
        d = self.difference
        if not d.wrong.size:
            return {"": f"{self.lengths}, and the cells that the reference has too are right"}
        start = f"{self.lengths}, and of those that the reference has too, " if self.lengths else ""
        found = {pattern.__name__: pattern(d) for pattern in PATTERNS} | {"": one_wrong_cell(d)}
        return {name: f"{start}{d.subject} {does}" for name, does in found.items() if does}


def described(trial: Trial, ask: Ask, most_calls: int, otherwise: Diagnosis) -> Diagnosis:
    """`otherwise` is returned, with where the wrong cells are, unless a map gives the output."""
    case, outcome = trial.case, trial.outcome
    has_cells = outcome.values is not None and outcome.values.size > 0
    if trial.answer is None or not has_cells or len(outcome.shape or ()) != case.rank + 2:
        return otherwise
    with np.errstate(all="ignore"):
        small = _small_enough(trial, ask, most_calls)
        if own := small and _measure(small, ask):
            grown = _grown(own.case, ask, most_calls)
            shown, sentence = _clearest(own, grown and _measure(grown, ask))
            where = "" if shown is case else f"on an input of {shape_text(shown.shape)}, "
            return otherwise._replace(causes=(MEASURED,), sentence=where + sentence)
        if outcome.shape != trial.answer.values.shape:
            return otherwise
        wrong = _wrong_cells(trial.answer, outcome)
    region = _grids(case, trial.data, trial.answer.values.shape).result.region(wrong)
    return otherwise._replace(sentence=f"{otherwise.sentence}; {region} are wrong")


def _wrong_cells(answer: Answer, outcome: Outcome) -> Array:
    wrong = differing(answer, outcome)
    return np.flatnonzero([] if wrong is None else wrong)


def _probed(data: Tensors) -> Array:
    return data.x if data.dy is None else data.dy


def _clearest(own: _Measured, grown: _Measured | None) -> tuple[Case, str]:
    """A small case has many patterns by chance, so the one to name must hold on a larger one."""
    sentences = own.sentences()
    if grown is None:
        return own.case, next(iter(sentences.values()))
    larger = grown.sentences()
    shared = next(name for name in sentences if name in larger)
    if _is_cramped(own.case) and (shared or len(sentences) == 1):
        return grown.case, larger[shared]
    return own.case, sentences[shared]


def _is_cramped(case: Case) -> bool:
    return min(*case.x_shape[2:], *case.y_shape[2:]) < 2


def _probed_shape(case: Case) -> tuple[int, ...]:
    return case.y_shape if case.grad else case.x_shape


def _fits(case: Case, most_calls: int) -> bool:
    cells = prod(_probed_shape(case))
    return cells <= most_calls and cells * case.total_cells <= MOST_ENTRIES


def _failing(case: Case | None, ask: Ask) -> Trial | None:
    trial = tried(case if case and case.has_output else None, ask)
    return trial if trial and trial.verdict in ("shape", "value") else None


def _small_enough(trial: Trial, ask: Ask, most_calls: int) -> Trial | None:
    """Measuring takes a call for each cell, so axes are halved for as long as it still fails."""
    while not _fits(case := trial.case, most_calls):
        batch, _, *size = case.x_shape
        halved = [[*size[:a], (n + 1) // 2, *size[a + 1 :]] for a, n in enumerate(size) if n > 1]
        smaller = [sibling(case, size_in=each) for each in sorted(halved, key=max)]
        smaller += [sibling(case, batch=batch // 2)] if batch > 1 else []
        if (failing := next(filter(None, (_failing(c, ask) for c in smaller)), None)) is None:
            return None
        trial = failing
    return trial


def _grown(case: Case, ask: Ask, most_calls: int) -> Trial | None:
    grown = sibling(case, batch=max(case.x_shape[0], 2), **op_of(case).fresh(case)[0])
    return _failing(grown, ask) if grown and _fits(grown, most_calls) else None


def _measure(trial: Trial, ask: Ask) -> _Measured | None:
    """None unless the map foretells other inputs, and is wrong wherever the trial was."""
    case, data, answer, outcome = trial
    combining = op_of(case).combining(case)
    if combining is None or answer is None or outcome.shape is None:
        return None
    if len(outcome.shape) != answer.values.ndim or 0 in outcome.shape:
        return None
    if data.w is not None and case.grad != "weights":
        numbered = np.arange(1, data.w.size + 1, dtype=np.float32).reshape(data.w.shape)
        data = data._replace(w=numbered)

    def fed(probed: Array) -> Tensors:
        return data._replace(dy=probed) if case.grad else data._replace(x=probed)

    def theirs(probed: Array) -> Array:
        got = ask(case, fed(probed))
        if got.shape != outcome.shape or got.values is None:
            raise Unmeasurable
        return got.values

    with suppress(Unmeasurable):
        layer, shape = case.layer(), _probed_shape(case)
        checks = list(map(_probed, other_inputs(data)))
        if not np.array_equal(theirs(checks[0]), theirs(checks[0]), equal_nan=True):
            return None
        got = responses_of(theirs, shape, combining)
        right = responses_of(lambda probed: layer.compute(fed(probed), case.grad), shape, combining)
        both = tuple(map(min, outcome.shape, answer.values.shape))
        inside = tuple(map(slice, both))
        defined = ~Answer(layer, fed(checks[0]), case.grad).undefined[inside]
        if not all(got.reproduces(theirs, probed)[inside][defined].all() for probed in checks):
            return None
        grids = _grids(case, data, both)
        difference = Difference(right.cut_to(both), got.cut_to(both), defined, grids)
        if both == outcome.shape == answer.values.shape:
            seen = _wrong_cells(answer, outcome)
            return (
                _Measured(case, "", difference) if np.isin(seen, difference.wrong).all() else None
            )
        return _Measured(case, _lengths(grids.result, outcome.shape, answer), difference)
    return None


def _lengths(result: Grid, shape: tuple[int, ...], answer: Answer) -> str:
    lengths = zip(result.names, shape, answer.values.shape, strict=True)
    return " and ".join(
        f"{name} has {counted(got, 'cell')}, not {right}"
        for name, got, right in lengths
        if got != right
    )


def _grids(case: Case, data: Tensors, result_shape: tuple[int, ...]) -> Grids:
    names = ["N", "C", *case.axis_names]
    weight_names = [*case.weight_axes, *case.axis_names]
    if case.grad == "weights":
        result = Grid("gradient", weight_names, result_shape)
    else:
        result = Grid("gradient" if case.grad else "output", names, result_shape)
    probed = Grid("cotangent" if case.grad else "input", names, _probed_shape(case))
    if data.w is None or case.grad == "weights":
        return Grids(result, probed, None)
    return Grids(result, probed, Grid("weight", weight_names, data.w.shape))
