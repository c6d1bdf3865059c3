"""A trial that many causes are tested on. They share most of their readings' layers."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from padcheck.core.layer import Layer
from padcheck.core.reading import Reading
from padcheck.core.trial import Trial
from padcheck.core.verdict import Verdict
from padcheck.engine.diagnosis.evidence import MOST_PAIRS, Fits, fitting
from padcheck.engine.diagnosis.readings import paired_readings, readings


class Witness:
    def __init__(self, trial: Trial) -> None:
        self.trial, self.case = trial, trial.case
        self._tested: set[Layer] = set()
        self._shown: set[Layer] = set()
        self._silent: set[Layer] = set()

    @cached_property
    def verdict(self) -> Verdict:
        return self.trial.verdict

    @cached_property
    def singles(self) -> list[Reading]:
        return list(readings(self.case))

    @cached_property
    def pairs(self) -> list[Reading]:
        return list(islice(paired_readings(self.case, self.singles), MOST_PAIRS))

    def fitting(self, candidates: Iterable[Reading]) -> Fits:
        """As `evidence.fitting`, which looks only at a reading's layer. Each is computed once."""
        candidates = list(candidates)
        if new := {each.layer: each for each in candidates if each.layer not in self._tested}:
            shown, silent = fitting(self.trial, new.values())
            self._shown.update(each.layer for each in shown)
            self._silent.update(each.layer for each in silent)
            self._tested.update(new)
        return Fits(
            [each for each in candidates if each.layer in self._shown],
            [each for each in candidates if each.layer in self._silent],
        )
