"""Tests causes on cases that they weren't fitted to. On a small case, many fit by chance."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from padcheck.core.case import Case
from padcheck.core.probing import Ask, sibling
from padcheck.core.reading import Reading
from padcheck.core.trial import Trial
from padcheck.engine.diagnosis.evidence import MOST_PAIRS, fitting, fitting_measurements, tried
from padcheck.engine.diagnosis.readings import paired_readings, readings, readings_named
from padcheck.ops.registry import op_of

Causes = tuple[str, ...]
MOST_GEOMETRIES = 8
LARGEST_CELLS = 2**16
"""A case with more leaves nothing to chance."""


class FreshCases:
    def __init__(self, case: Case, ask: Ask) -> None:
        self._ask = ask
        self._changes = op_of(case).fresh(case) if case.total_cells <= LARGEST_CELLS else []
        self._trial = cache(lambda n: tried(sibling(case, **self._changes[n], input=None), ask))

    def borne_out(self, found: list[Reading]) -> list[Reading]:
        kept = {causes for causes in {each.causes for each in found} if self._holds(causes)}
        return [each for each in found if each.causes in kept]

    def measured_alike(self, found: list[Reading]) -> list[Reading]:
        """Few windows fit many geometries, so the same numbers must be off in a roomier case."""
        if not found or (trial := next(self._wrong_outputs(), None)) is None:
            return found
        there = islice(fitting_measurements(trial, self._ask), MOST_GEOMETRIES)
        here = _numbers_named(found[0])
        return found if any(here <= _numbers_named(each) for each in there) else []

    def _holds(self, causes: Causes) -> bool:
        """It must foretell every wrong output there that no other named cause does.

        A right output refutes nothing, since a fault may lie in a path for some sizes only.
        """
        return all(_is_explained(trial, causes) for trial in self._wrong_outputs())

    def _wrong_outputs(self) -> Iterator[Trial]:
        trials = filter(None, map(self._trial, range(len(self._changes))))
        return (trial for trial in trials if trial.verdict in ("shape", "value"))


def _is_explained(trial: Trial, causes: Causes) -> bool:
    own = list(readings_named(trial.case, {causes}))
    if _foretells_shape(trial, own) or any(fitting(trial, own)):
        return True
    # A roomier case may show another fault, alone or beside this one.
    singles = list(readings(trial.case))
    if fitting(trial, singles).shown:
        return True
    pairs = islice(paired_readings(trial.case, singles), MOST_PAIRS)
    with_it = [pair for pair in pairs if set(causes) & set(pair.causes)]
    return _foretells_shape(trial, with_it) or bool(fitting(trial, with_it).shown)


def _foretells_shape(trial: Trial, candidates: list[Reading]) -> bool:
    """The cells of a result in a wrong shape may be wrong for a reason of their own."""
    size = (trial.outcome.shape or ())[2:]
    return trial.verdict == "shape" and any(each.layer.size == size for each in candidates)


def _numbers_named(geometry: Reading) -> set[str]:
    """Which numbers a measured geometry says are off, such as start and stride."""
    return set(re.findall(r"(\w+) \S+ \(right:", geometry.sentence))
