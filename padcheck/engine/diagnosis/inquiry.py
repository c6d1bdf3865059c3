"""Finds a mismatch's cause from outputs alone: never from a backend's or a case's name.

Readings are tried in one order, cheapest first: one cause, two together, a measured geometry, and
then a map of what each cell read. Those that fit are then tested on other inputs and other cases.
"""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from padcheck.core.diagnosis import UNKNOWN, Diagnosis
from padcheck.core.layer import Tensors
from padcheck.core.outcome import Outcome
from padcheck.core.probing import Ask, other_inputs, sibling
from padcheck.core.reading import Reading
from padcheck.core.refusal import pasted_call_refused
from padcheck.core.text import counted
from padcheck.core.trial import Trial
from padcheck.engine.diagnosis.evidence import (
    fitting,
    fitting_measurements,
    fitting_pairs,
    tried,
    tried_together,
    wrongly_sized_forward,
)
from padcheck.engine.diagnosis.float32_twin import alike_in_float32
from padcheck.engine.diagnosis.fresh import MOST_GEOMETRIES, FreshCases
from padcheck.engine.diagnosis.gists import geometry_gist
from padcheck.engine.diagnosis.low_precision import as_rounding, low_precision
from padcheck.engine.diagnosis.readings import readings, readings_named
from padcheck.engine.diagnosis.witness import Witness
from padcheck.engine.measuring.describe import described
from padcheck.engine.measuring.sizes import size_rule
from padcheck.ops.registry import op_of


def diagnose(mismatch: Trial, ask: Ask, most_impulses: int = 0) -> Diagnosis:
    """Measuring a map takes a call for each input cell, and may take `most_impulses` of them."""
    with np.errstate(all="ignore"):
        if rounded := low_precision(mismatch, ask):
            return rounded
        mismatch, ask = as_rounding(mismatch, ask) or (mismatch, ask)
        inquiry = _Inquiry(mismatch, ask, most_impulses)
        found = inquiry.conclude()
        if found.causes == (UNKNOWN,) and (twin := alike_in_float32(mismatch, ask)):
            shared = diagnose(twin, ask, most_impulses)
            if shared.causes != (UNKNOWN,):
                sentence = f"the result is float32's, rounded; in float32, {shared.sentence}"
                return shared._replace(sentence=sentence)
        if found.causes == (UNKNOWN,):
            return described(mismatch, ask, most_impulses, inquiry.fresh, otherwise=found)
        return found


class _Inquiry:
    def __init__(self, mismatch: Trial, ask: Ask, most_impulses: int) -> None:
        self.mismatch, self.case, self.ask = mismatch, mismatch.case, ask
        self.most_impulses, self.fresh = most_impulses, FreshCases(mismatch, ask)
        self.op = op_of(self.case)
        self._probed: list[tuple[Tensors, Outcome]] = []

    def conclude(self) -> Diagnosis:
        outcome = self.mismatch.outcome
        if outcome.status == "crash" and self.case.has_output:
            if overrun := self.op.overrun(self.case, self.ask):
                return overrun._replace(sentence=f"{overrun.sentence}; {outcome.message}")
            for refusal in self.op.refusals(self.case):
                if refusal.holds(self.case, self.ask, "crash"):
                    return Diagnosis((refusal.cause,), f"{refusal.sentence}; {outcome.message}")
        if outcome.status not in ("output", "error"):
            return Diagnosis((UNKNOWN,), outcome.message)
        if outcome.status == "error" and (misfit := self.forward_size()):
            return misfit
        if outcome.shape is not None and 0 not in outcome.shape:
            axes = len(outcome.shape)
            if axes < self.case.rank + 2:
                has = f"the result has {counted(axes, 'axis', 'axes')}"
                sentence = f"{has}; it needs N and C, then {self.case.axis_names}"
                return Diagnosis((UNKNOWN,), sentence, gist="the result has too few axes")
        singles = list(readings(self.case))
        shown, silent = fitting(self.mismatch, singles)
        found = self.surviving(shown) or self.shown_by_a_larger_case(silent)
        if outcome.status == "error":
            return self.refusal(self.separated(found))
        for refusal in self.op.refusals(self.case) if outcome.is_empty and not found else ():
            if refusal.holds(self.case, self.ask, "empty"):
                return Diagnosis((refusal.cause,), f"{refusal.sentence}: the output is empty")
        if self.case.call:
            found = [r for r in found if r.causes == (self.case.call.settles_ties,)] or found
        return self.borne_out(found, singles, shown)

    def borne_out(
        self, found: list[Reading], singles: list[Reading], shown: list[Reading]
    ) -> Diagnosis:
        fresh = self.fresh
        if kept := self.separated(fresh.borne_out(found)):
            return _named(kept)
        if kept := self.despite_crashes(shown):
            return _named(kept)
        if kept := fresh.borne_out(pairs := self.paired(singles, shown)):
            return _named(kept)
        if geometry := fresh.measured_alike(geometries := self.measured()):
            return self.geometry(geometry, nearest=geometries[0])
        by_chance = next((each.layer for each in (*found, *pairs, *geometries)), None)
        sentence = "no named cause, and no measured geometry, reproduces this output"
        if by_chance:
            sentence = "the rules that reproduce this output aren't borne out by larger cases"
        return Diagnosis((UNKNOWN,), sentence, by_chance=by_chance)

    def despite_crashes(self, shown: list[Reading]) -> list[Reading]:
        """A fault that overruns the output may kill the very calls that would bear it out."""
        if not shown or not (overrun := self.op.overrun(self.case, self.ask)):
            return []
        kept = [reading for reading in shown if reading.causes == overrun.causes]
        for data, outcome in self._probed:
            if outcome.status != "crash":
                kept = [reading for reading in kept if reading.reproduces(self.case, data, outcome)]
        return self.fresh.borne_out(kept) if kept and self.fresh.wrong_outputs else kept

    def geometry(self, kept: Reading, nearest: Reading) -> Diagnosis:
        found = _named([kept])._replace(gist=geometry_gist(kept, self.case))
        if kept is not nearest:  # Baselines hold fingerprints that rest on the nearest.
            found = found._replace(layer=None, by_chance=nearest.layer)
        is_sized_wrongly = self.most_impulses and self.mismatch.verdict == "shape"
        if is_sized_wrongly and (rule := size_rule(self.mismatch, self.ask)):
            sentence = f"{found.sentence}; {rule.sentence}"
            return found._replace(sentence=sentence, gist=rule.gist or found.gist)
        return found

    def forward_size(self) -> Diagnosis | None:
        forward = wrongly_sized_forward(self.case, self.ask)
        if forward is None:
            return None
        found = diagnose(forward, self.ask, self.most_impulses)
        sentence = f"the cotangent doesn't fit the output, whose size is wrong: {found.sentence}"
        return found._replace(sentence=sentence, layer=None)

    def on_sibling(self, **changes: Any) -> Trial | None:
        return tried(sibling(self.case, **changes), self.ask)

    def surviving(self, candidates: list[Reading]) -> list[Reading]:
        """The candidates that also predict what the backend gives for other inputs."""
        if not candidates or self.mismatch.outcome.values is None:
            return [reading for reading in candidates if reading.control is None]
        if not self._probed:
            others = other_inputs(self.mismatch.data, self.case)
            self._probed = [(data, self.ask(self.case, data)) for data in others]
        return [reading for reading in candidates if self.survives(reading)]

    def survives(self, reading: Reading) -> bool:
        for data, outcome in self._probed:
            if not reading.reproduces(self.case, data, outcome) and reading.answer(self.case, data):
                return False
        if reading.control is None:
            return True
        control = self.on_sibling(size_in=reading.control)
        return control is not None and control.verdict == "ok"

    def shown_by_a_larger_case(self, candidates: list[Reading]) -> list[Reading]:
        """A reading that leaves the wrong cells open, or has no output, proves little here."""
        if not candidates or (longer := self.op.longer(self.case)) is None:
            return []
        larger = self.on_sibling(**longer, batch=2)
        if larger is None or larger.verdict == "ok":
            return []
        suspected = {reading.causes for reading in candidates}
        shown, silent = Witness(larger).fitting(readings_named(larger.case, suspected))
        # Where there should be no output, foretelling the size of the one that came is evidence.
        foretelling = shown + silent if larger.answer is None else shown
        proven = {reading.causes for reading in foretelling}
        return [reading for reading in candidates if reading.causes in proven]

    @cached_property
    def nearby(self) -> list[Witness]:
        others = [sibling(self.case, **each, input=None) for each in self.op.nearby(self.case)]
        return list(map(Witness, filter(None, tried_together(others, self.ask))))

    def separated(self, found: list[Reading]) -> list[Reading]:
        """Of causes that no input tells apart, keeps those that do best on nearby cases."""
        scores = dict.fromkeys((reading.causes for reading in found), 0)
        if len(scores) < 2:
            return found
        # A cause may stand for several rules, and only those that fit here can speak for it.
        details = {(reading.causes, reading.detail) for reading in found}
        for other in self.nearby:
            named = readings_named(other.case, scores)
            candidates = [r for r in named if not r.detail or (r.causes, r.detail) in details]
            fit = {reading.causes for reading in other.fitting(candidates).shown}
            for causes in {reading.causes for reading in candidates}:
                # Explaining a fault counts for a cause, and foretelling a false one against.
                if causes in fit:
                    scores[causes] += 1
                if other.verdict == "ok":
                    scores[causes] -= 1
        return [reading for reading in found if scores[reading.causes] == max(scores.values())]

    def paired(self, singles: list[Reading], shown: list[Reading]) -> list[Reading]:
        pairs = fitting_pairs(self.mismatch, singles, self.ask)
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
        for change in self.op.larger(self.case):
            other = self.on_sibling(**change, input=None) if pairs else None
            if other and other.outcome.status == "output":
                candidates = list(readings_named(other.case, {pair.causes for pair in pairs}))
                shown, silent = (witness := Witness(other)).fitting(candidates)
                refuted = {r.causes for r in candidates} - {r.causes for r in shown + silent}
                # One of the two may do nothing there. That is believed only of a telling case.
                parts = {(c,) for causes in refuted for c in causes if self.fresh.is_telling}
                alone = witness.fitting(readings_named(other.case, parts)).shown
                enough = {reading.causes[0] for reading in alone}
                pairs = [p for p in pairs if p.causes not in refuted or enough & set(p.causes)]
        return pairs

    def measured(self) -> list[Reading]:
        fits = fitting_measurements(self.mismatch, self.ask)
        return list(islice((each for each in fits if self.surviving([each])), MOST_GEOMETRIES))

    def refusal(self, found: list[Reading]) -> Diagnosis:
        said = self.mismatch.outcome.message
        causes = {r.causes[0]: f"{r.sentence}, and the call is refused" for r in reversed(found)}
        if not causes:
            for refusal in self.op.refusals(self.case):
                if refusal.holds(self.case, self.ask):
                    causes[refusal.cause] = refusal.sentence
        if not causes:
            unknown = Diagnosis((UNKNOWN,), f"refused: {said}")
            return refused_as_pasted(self.mismatch, self.ask) or unknown
        first, *others = causes
        return Diagnosis((first,), causes[first], tuple(others))


def refused_as_pasted(trial: Trial, ask: Ask) -> Diagnosis | None:
    for refusal in pasted_call_refused(trial.case) if trial.outcome.status == "error" else ():
        if refusal.holds(trial.case, ask):
            return Diagnosis((refusal.cause,), f"{refusal.sentence}: {trial.outcome.message}")
    return None


def _named(found: list[Reading]) -> Diagnosis:
    by_cause: dict[Hashable, list[Reading]] = {}
    for reading in found:
        by_cause.setdefault((reading.causes, reading.step), []).append(reading)
    first = found[0].causes
    sentence = "; or, equally, ".join(map(_sentence, by_cause.values()))
    alternatives = dict.fromkeys(c for each in found for c in each.causes if c not in first)
    return Diagnosis(first, sentence, tuple(alternatives), found[0].layer)


def _sentence(variants: list[Reading]) -> str:
    """Where variants of one cause fit alike, the sentence claims neither's detail alone."""
    first = variants[0]
    details = dict.fromkeys(variant.detail for variant in variants if variant.detail)
    return (
        first.sentence.replace(first.detail, " or ".join(details))
        if first.detail
        else first.sentence
    )
