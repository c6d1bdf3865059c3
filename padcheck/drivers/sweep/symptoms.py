"""A quick first diagnosis for each of a sweep's failures. Only the smallest get a full one."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache

from padcheck.core.case import Case
from padcheck.core.verdict import Verdict, judge
from padcheck.drivers.sweep.tally import Symptom
from padcheck.engine.diagnosis.inquiry import Mismatch
from padcheck.engine.diagnosis.probes import Ask
from padcheck.engine.diagnosis.readings import Reading, readings
from padcheck.ops.window.measure import measured_readings
from padcheck.ops.window.refusals import refusals
from padcheck.ops.window.traits import REFUSAL_TRAITS

PATIENCE = 3
"""Searches for pairs and geometry are slow. A chunk gives like cases this many in vain."""


@lru_cache(maxsize=1024)
def refusal_pattern(message: str) -> str:
    """The same refusal of two cases differs only in numbers, and in lists of them."""
    pattern = re.sub(r"[-+]?\d+(?:[\d\s.,x×()\[\]{}-]*\d)?", "#", message)
    # Where a long message was cut depends on how many digits its numbers had.
    return pattern[-120:] if " … " in pattern else pattern


class Triage:
    """For one backend on one chunk."""

    def __init__(self, ask: Ask) -> None:
        self.ask = ask
        self.refusals: dict[object, Symptom] = {}
        self.fruitless: Counter[tuple[Verdict, int]] = Counter()

    def symptom(self, mismatch: Mismatch, verdict: Verdict, traits: int) -> Symptom:
        case, _, _, outcome = mismatch
        if verdict == "timeout" or (verdict == "crash" and not case.has_output):
            return Symptom(verdict, "", (), 0)
        if verdict in ("error", "crash"):
            said = refusal_pattern(outcome.message) * (verdict == "error")
            if verdict == "error" and (causes_of_size := self._forward_size(case, traits)):
                return Symptom(verdict, said, causes_of_size, 1)
            # What could explain a refusal follows from the traits, which many cases share.
            key = verdict, said, traits, min(case.y_shape[2:]) == 1
            if key not in self.refusals:
                sized = readings(case, sizes_only=True) if verdict == "error" else ()
                empty = [reading for reading in sized if reading.predicts_nothing_like(outcome)]
                causes = dict.fromkeys([*_ids(empty), *[each.cause for each in refusals(case)]])
                self.refusals[key] = Symptom(verdict, said, tuple(causes), 1)
            return self.refusals[key]
        singles = list(readings(case))
        shown, silent = mismatch.fitting(singles)
        if shown or silent:
            return Symptom(verdict, "", _ids(shown or silent), int(not shown))
        found, alike = [], (verdict, traits & REFUSAL_TRAITS)
        if self.fruitless[alike] < PATIENCE:
            found = self._search(mismatch, singles)
            self.fruitless[alike] = 0 if found else self.fruitless[alike] + 1
        return Symptom(verdict, "", _ids(found), 2 * bool(found))

    def _forward_size(self, case: Case, traits: int) -> tuple[str, ...]:
        """A gradient is refused when the output has the wrong size, since dy then doesn't fit."""
        if not case.grad:
            return ()
        forward = case.changed(grad=None)
        data = forward.tensors()
        there = Mismatch(forward, data, forward.answer(data), self.ask(forward, data))
        wrong_size = judge(there.answer, there.outcome) == "shape"
        return self.symptom(there, "shape", traits).causes if wrong_size else ()

    def _search(self, mismatch: Mismatch, singles: list[Reading]) -> list[Reading]:
        case, data, _, outcome = mismatch
        if pairs := mismatch.fitting(mismatch.pairs(singles))[0]:
            return pairs
        if outcome.shape is None or outcome.values is None:
            return []
        proposals = measured_readings(case, data, outcome.shape, self.ask)
        return next(filter(None, (mismatch.fitting([each])[0] for each in proposals)), [])


def _ids(found: list[Reading]) -> tuple[str, ...]:
    """A pair counts toward its first cause, which is the one that moves windows."""
    return tuple(dict.fromkeys(reading.causes[0] for reading in found))
