"""Finds a mismatch's cause from outputs alone: never from a backend's or a case's name."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice
from math import prod
from typing import Any, NamedTuple

import numpy as np

from padcheck.core.case import Case
from padcheck.core.layer import Answer, Layer, Tensors
from padcheck.core.outcome import Outcome
from padcheck.core.text import counted
from padcheck.core.verdict import differing, judge
from padcheck.engine.diagnosis.probes import (
    Ask,
    larger_changes,
    nearby_changes,
    other_inputs,
    sibling,
)
from padcheck.engine.diagnosis.readings import (
    MOST_PAIRS,
    Reading,
    paired_readings,
    readings,
    readings_named,
)
from padcheck.ops.window.case import Windowed
from padcheck.ops.window.measure import measured_readings
from padcheck.ops.window.refusals import refusals

UNKNOWN = "unknown"
PAIRS_UP_TO_CELLS = 2**16
"""Trying pairs of causes computes the layer hundreds of times."""


class Diagnosis(NamedTuple):
    causes: tuple[str, ...]
    """One id, or two that act together."""
    sentence: str
    alternatives: tuple[str, ...] = ()
    """Other causes that fit as well, on every input that could be tried."""
    layer: Layer | None = None
    """What the backend computes, where that is known."""


class Mismatch(NamedTuple):
    case: Case
    data: Tensors
    answer: Answer | None
    outcome: Outcome

    @property
    def is_right(self) -> bool:
        return judge(self.answer, self.outcome) == "ok"

    def fitting(self, candidates: Iterable[Reading]) -> tuple[list[Reading], list[Reading]]:
        """The readings that reproduce the outcome, and those that only don't contradict it."""
        case, data, answer, outcome = self
        wrong = None
        if answer is not None and outcome.shape == answer.values.shape:
            wrong = differing(answer, outcome)
        shown: list[Reading] = []
        silent: list[Reading] = []
        for reading in candidates:
            if reading.predicts_nothing_like(outcome):
                silent.append(reading)
            elif outcome.values is None and not case.grad:  # Only the shape is known.
                shown += [reading] * (outcome.shape == (*case.y_shape[:2], *reading.layer.size))
            elif (theirs := reading.reproduces(case, data, outcome)) is not None:
                explains = wrong is None or not theirs.undefined[wrong].all()
                (shown if explains else silent).append(reading)
            elif wrong is None and (outcome.shape or ())[2:] == reading.layer.size:
                theirs = reading.answer(case, data)
                silent += [reading] * (theirs is not None and bool(theirs.undefined.all()))
        return shown, silent

    def pairs(self, singles: Sequence[Reading]) -> Iterable[Reading]:
        small = self.data.x.size + prod(self.outcome.shape or ()) <= PAIRS_UP_TO_CELLS
        if self.outcome.values is None or not singles or not small:
            return ()
        return islice(paired_readings(self.case, singles), MOST_PAIRS)


def diagnose(mismatch: Mismatch, ask: Ask | None) -> Diagnosis:
    """`ask` is None for output that was written down, which can't be probed."""
    with np.errstate(all="ignore"):
        return _Inquiry(mismatch, ask).conclude()


class _Inquiry:
    def __init__(self, mismatch: Mismatch, ask: Ask | None) -> None:
        self.mismatch, self.case, self.ask = mismatch, mismatch.case, ask
        self._probed: list[tuple[Tensors, Outcome]] = []

    def conclude(self) -> Diagnosis:
        outcome = self.mismatch.outcome
        if outcome.status == "crash" and self.ask and self.case.has_output:
            for refusal in refusals(self.case):
                if refusal.holds(self.case, self.ask, "crash"):
                    return Diagnosis((refusal.cause,), f"{refusal.sentence}; {outcome.message}")
        if outcome.status not in ("output", "error"):
            return Diagnosis((UNKNOWN,), outcome.message)
        if outcome.status == "error" and (misfit := self.forward_size()):
            return misfit
        if self.ask and outcome.shape is not None and 0 not in outcome.shape:
            axes = len(outcome.shape)
            if axes < self.case.rank + 2:
                has = f"the result has {counted(axes, 'axis', 'axes')}"
                return Diagnosis(
                    (UNKNOWN,), f"{has}; it needs N and C, then {self.case.axis_names}"
                )
        singles = list(readings(self.case))
        shown, silent = self.mismatch.fitting(singles)
        found = self.surviving(shown) or self.shown_by_a_larger_case(silent)
        if outcome.status == "error":
            return self.refusal(found)
        if self.ask is None:
            return _named(found, "no named cause reproduces this output")
        found = self.separated(found) or self.paired(singles, shown) or self.measured(self.ask)
        return _named(found, "no named cause, and no measured geometry, reproduces this output")

    def forward_size(self) -> Diagnosis | None:
        """A gradient is refused when the output has the wrong size, since dy then doesn't fit."""
        forward = self.on_sibling(grad=None) if self.case.grad else None
        if forward is None or judge(forward.answer, forward.outcome) != "shape":
            return None
        found = diagnose(forward, self.ask)
        sentence = f"the cotangent doesn't fit the output, whose size is wrong: {found.sentence}"
        return found._replace(sentence=sentence, layer=None)

    def on_sibling(self, **changes: Any) -> Mismatch | None:
        """What the backend does with a neighbouring case, right or wrong."""
        other = sibling(self.case, **changes)
        if other is None or self.ask is None:
            return None
        data = other.tensors()
        outcome = self.ask(other, data)
        supported = outcome.status != "unsupported"
        return Mismatch(other, data, other.answer(data), outcome) if supported else None

    def surviving(self, candidates: list[Reading]) -> list[Reading]:
        """The candidates that also predict what the backend gives for other inputs."""
        if not candidates or self.ask is None or self.mismatch.outcome.values is None:
            return [reading for reading in candidates if reading.control is None]
        if not self._probed:
            self._probed = [(d, self.ask(self.case, d)) for d in other_inputs(self.mismatch.data)]
        return [reading for reading in candidates if self.survives(reading)]

    def survives(self, reading: Reading) -> bool:
        for data, outcome in self._probed:
            if not reading.reproduces(self.case, data, outcome) and reading.answer(self.case, data):
                return False
        if reading.control is None:
            return True
        control = self.on_sibling(size_in=reading.control)
        return control is not None and control.is_right

    def shown_by_a_larger_case(self, candidates: list[Reading]) -> list[Reading]:
        """A reading that leaves the wrong cells open, or has no output, proves little here."""
        if not candidates or not isinstance(self.case, Windowed):
            return []
        size = [axis.size + axis.span * axis.stride for axis in self.case.axes]
        larger = self.on_sibling(size_in=size, batch=2)
        if larger is None or larger.is_right:
            return []
        proven = {reading.causes for reading in larger.fitting(readings(larger.case))[0]}
        return [reading for reading in candidates if reading.causes in proven]

    def separated(self, found: list[Reading]) -> list[Reading]:
        """Of causes that no input tells apart, keeps those that do best on nearby cases."""
        scores = dict.fromkeys((reading.causes for reading in found), 0)
        for change in nearby_changes(self.case) if len(scores) > 1 else ():
            if other := self.on_sibling(**change, input=None):
                candidates = list(readings_named(other.case, scores))
                fit = {reading.causes for reading in other.fitting(candidates)[0]}
                for causes in {reading.causes for reading in candidates}:
                    # Explaining a fault counts for a cause, and foretelling a false one against.
                    scores[causes] += (causes in fit) - other.is_right
        return [reading for reading in found if scores[reading.causes] == max(scores.values())]

    def paired(self, singles: list[Reading], shown: list[Reading]) -> list[Reading]:
        pairs = self.mismatch.fitting(self.mismatch.pairs(singles))[0]
        pairs = self.separated(self.unrefuted(self.surviving(pairs)))
        for single in shown:
            (cause,) = single.causes
            if pairs and all(cause in pair.causes for pair in pairs):
                # The other one showed only on the probes.
                others = dict.fromkeys(c for pair in pairs for c in pair.causes if c != cause)
                sentence = f"{single.sentence} (other inputs also show {' or '.join(others)})"
                return [single._replace(sentence=sentence)]
        return pairs

    def unrefuted(self, pairs: list[Reading]) -> list[Reading]:
        """Of hundreds of pairs some fit a tiny case by chance, so larger ones must agree."""
        for change in larger_changes(self.case) if isinstance(self.case, Windowed) else ():
            other = self.on_sibling(**change, input=None) if pairs else None
            if other and other.outcome.status == "output":
                candidates = list(readings_named(other.case, {pair.causes for pair in pairs}))
                shown, silent = other.fitting(candidates)
                refuted = {r.causes for r in candidates} - {r.causes for r in shown + silent}
                pairs = [pair for pair in pairs if pair.causes not in refuted]
        return pairs

    def measured(self, ask: Ask) -> list[Reading]:
        case, data, _, outcome = self.mismatch
        if outcome.shape is None or outcome.values is None:
            return []
        proposals = measured_readings(case, data, outcome.shape, ask)
        fits = (self.surviving(self.mismatch.fitting([each])[0]) for each in proposals)
        return next(filter(None, fits), [])

    def refusal(self, found: list[Reading]) -> Diagnosis:
        said = self.mismatch.outcome.message
        if self.ask is None:
            return Diagnosis((UNKNOWN,), said)
        causes = {r.causes[0]: f"{r.sentence}, and the call is refused" for r in reversed(found)}
        for refusal in () if causes else refusals(self.case):
            if refusal.holds(self.case, self.ask):
                causes[refusal.cause] = refusal.sentence
        if not causes:
            return Diagnosis((UNKNOWN,), f"refused: {said}")
        first, *others = causes
        return Diagnosis((first,), causes[first], tuple(others))


def _named(found: list[Reading], otherwise: str) -> Diagnosis:
    if not found:
        return Diagnosis((UNKNOWN,), otherwise)
    by_cause: dict[tuple[str, ...], list[Reading]] = {}
    for reading in found:
        by_cause.setdefault(reading.causes, []).append(reading)
    first, *others = by_cause
    sentence = "; or, equally, ".join(map(_sentence, by_cause.values()))
    alternatives = dict.fromkeys(c for causes in others for c in causes if c not in first)
    return Diagnosis(first, sentence, tuple(alternatives), found[0].layer)


def _sentence(variants: list[Reading]) -> str:
    """Where variants of one cause fit alike, the sentence claims neither's detail alone."""
    first = variants[0]
    details = dict.fromkeys(variant.detail for variant in variants)
    return (
        first.sentence.replace(first.detail, " or ".join(details))
        if first.detail
        else first.sentence
    )
