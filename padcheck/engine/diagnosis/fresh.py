"""Tests causes on cases that they weren't fitted to. On a small case, many fit by chance."""

from __future__ import annotations

from enum import Enum, auto
from functools import cached_property
from itertools import islice
from math import prod

import numpy as np

from padcheck.core.case import Case
from padcheck.core.outcome import Outcome
from padcheck.core.probing import Ask, sibling
from padcheck.core.reading import Reading
from padcheck.core.trial import Trial
from padcheck.core.verdict import differing
from padcheck.engine.diagnosis.evidence import fitting, fitting_measurements, wrongly_sized_forward
from padcheck.engine.diagnosis.growth import (
    each_failing,
    failing,
    geometry_steps,
    growing,
    more_channels,
    more_images,
    raised_keys,
    with_a_long_row,
    with_all_keys_raised,
    with_idle_keys,
    with_more_boxes,
    with_unlike_keys,
)
from padcheck.engine.diagnosis.readings import readings_named
from padcheck.engine.diagnosis.slips import slipped_readings
from padcheck.engine.diagnosis.witness import Witness
from padcheck.ops.registry import op_of

Causes = tuple[str, ...]
MOST_GEOMETRIES = 8
LARGEST_CELLS = 2**16
"""A case with more leaves nothing to chance."""
WIDENED_UP_TO_CELLS = 2**13
TELLING_CELLS = 12
"""In one plane of the output. A rule that gives fewer may well do so by chance."""


class Bearing(Enum):
    """What a wrong output of another case says of a cause."""

    FORETOLD = auto()
    ANOTHER_CAUSE = auto()
    IN_PART = auto()
    """Each cell that the cause changes is as it foretells, and other cells are wrong too."""
    UNEXPLAINED = auto()


class FreshCases:
    def __init__(self, mismatch: Trial, ask: Ask) -> None:
        self._mismatch, self._case, self._ask = mismatch, mismatch.case, ask
        self._is_large = self._case.total_cells > LARGEST_CELLS

    def borne_out(self, found: list[Reading]) -> list[Reading]:
        """The readings that foretell a wrong output there, and that none contradicts.

        A right output refutes nothing, since a fault may lie in a path for some sizes only. Where
        no other case shows the fault, the case itself must be large enough to rule out chance.
        """
        if self._is_large:
            return found
        bearings = {causes: self._verdict(causes) for causes in {each.causes for each in found}}
        if foretold := [each for each in found if bearings[each.causes] is Bearing.FORETOLD]:
            return foretold
        unrefuted = [each for each in found if bearings[each.causes] is not Bearing.UNEXPLAINED]
        return unrefuted if self.is_telling else []

    def measured_alike(self, found: list[Reading]) -> Reading | None:
        """Few windows fit many geometries, so the same numbers must be off in a roomier case."""
        if not found or self._is_large:
            return next(iter(found), None)
        if not (trials := self._roomier or self._grown[-1:]):
            return found[0] if self.is_telling else None
        if not found[0].off:  # It can't be compared, so every such case must have a geometry.
            return found[0] if all(map(self._plainest_geometries, trials)) else None
        there = self._plainest_geometries(trials[0])
        return next((each for each in found if any(each.numbers_off <= n for n in there)), None)

    @property
    def wrong_outputs(self) -> list[Trial]:
        """Of larger cases like this one. The first keeps what it can of the geometry."""
        return [*self._roomier, *self._stronger] or self._grown

    def _plainest_geometries(self, trial: Trial) -> list[set[str]]:
        """The numbers that are off in each of the geometries that fit with the fewest."""
        fits = islice(fitting_measurements(trial, self._ask), MOST_GEOMETRIES)
        numbers = [each.numbers_off for each in fits]
        return [each for each in numbers if len(each) == min(map(len, numbers))]

    def _verdict(self, causes: Causes) -> Bearing:
        bearings = [(each.case, self._weigh(each, causes)) for each in self._larger_witnesses]
        if {bearing for _, bearing in bearings} <= {Bearing.ANOTHER_CAUSE}:
            bearings += [(each.case, self._weigh(each, causes)) for each in self._grown_witnesses]
        if self._idle and _bearing(self._idle, causes) is Bearing.UNEXPLAINED:
            return Bearing.UNEXPLAINED
        if self._is_outdone(causes):
            return Bearing.UNEXPLAINED
        seen = {bearing for _, bearing in bearings}
        foretold = [case for case, bearing in bearings if bearing is Bearing.FORETOLD]
        # A second fault is believed only of a rule that has held for other settings.
        own, any_size = self._case.settings(), {"size": None}
        is_general = any(case.settings() | any_size != own | any_size for case in foretold)
        if Bearing.UNEXPLAINED in seen or (Bearing.IN_PART in seen and not is_general):
            return Bearing.UNEXPLAINED
        return Bearing.FORETOLD if foretold else Bearing.ANOTHER_CAUSE

    def _weigh(self, witness: Witness, causes: Causes) -> Bearing:
        """A gradient means nothing where the output has the wrong size, so that is judged."""
        bearing = _bearing(witness, causes)
        if bearing is Bearing.UNEXPLAINED and (
            forward := wrongly_sized_forward(witness.case, self._ask)
        ):
            return _bearing(Witness(forward), causes)
        return bearing

    def _is_outdone(self, causes: Causes) -> bool:
        """Whether a rule with no name gives this case, and one that the cause doesn't give.

        Nothing else counts against it there, since so unlike a case often has faults of its own.
        """
        other = self._unlike
        if other is None or other.fitting(readings_named(other.case, {causes})).shown:
            return False
        if self._shares_a_slip:
            return True
        return _bearing(other, causes) is Bearing.UNEXPLAINED and self._shares_a_geometry

    @cached_property
    def _shares_a_slip(self) -> bool:
        """With the unlike case."""
        own, other = self._mismatch, self._unlike
        assert other is not None
        for slip, reading in slipped_readings(other.case):
            here = (each for _, each in slipped_readings(own.case, slip))
            if other.fitting([reading]).shown and fitting(own, here).shown:
                return True
        return False

    @cached_property
    def _shares_a_geometry(self) -> bool:
        """With the unlike case."""
        assert self._unlike is not None
        there = self._plainest_geometries(self._unlike.trial)
        return bool(there) and any(
            each and each in there for each in self._plainest_geometries(self._mismatch)
        )

    @property
    def is_telling(self) -> bool:
        return self._case.has_output and prod(self._case.y_shape[2:]) >= TELLING_CELLS

    @cached_property
    def _side_trials(self) -> list[Trial | None]:
        case = self._case
        roomier = [sibling(case, **each, input=None) for each in op_of(case).fresh(case)]
        return each_failing([*roomier, with_idle_keys(case), with_unlike_keys(case)], self._ask)

    @property
    def _roomier(self) -> list[Trial]:
        return list(filter(None, self._side_trials[:-2]))

    @cached_property
    def _idle(self) -> Witness | None:
        return Witness(trial) if (trial := self._side_trials[-2]) else None

    @cached_property
    def _unlike(self) -> Witness | None:
        return Witness(trial) if (trial := self._side_trials[-1]) else None

    @cached_property
    def _larger_witnesses(self) -> list[Witness]:
        return list(map(Witness, [*self._roomier, *self._stronger]))

    @cached_property
    def _grown_witnesses(self) -> list[Witness]:
        return list(map(Witness, self._grown))

    @cached_property
    def _stronger(self) -> list[Trial]:
        """With more of each setting and, where weights mix them, of channels and images."""
        case, ask = self._case, self._ask
        if case.total_cells > WIDENED_UP_TO_CELLS:
            return []
        others = [with_a_long_row(case), with_more_boxes(case)]
        is_raisable = bool(raised_keys(case))
        is_worded = any(isinstance(case.settings().get(key), str) for key in case.axis_keys)
        if is_raisable and is_worded and not self.is_telling:
            # Padding that is given as a word turns on the remainder, so another is tried.
            others.append(with_all_keys_raised(case, longer=1))
        found = None
        if case.w_shape:
            wider = more_channels(case) | more_images(case)
            if not (found := failing(with_all_keys_raised(case, **wider), ask)):
                others.append(sibling(case, **op_of(case).fresh(case)[0] | wider, input=None))
        if is_raisable and not found:
            others.append(with_all_keys_raised(case))
        return list(filter(None, [found, *each_failing(others, ask)]))

    @cached_property
    def _grown(self) -> list[Trial]:
        def is_allowed(other: Case) -> bool:
            return other.total_cells <= LARGEST_CELLS and other.has_output == self._case.has_output

        return list(growing(self._mismatch, geometry_steps(self._case), self._ask, is_allowed))


def _bearing(witness: Witness, causes: Causes) -> Bearing:
    own = list(readings_named(witness.case, {causes}))
    if _foretells_shape(witness, own) or any(witness.fitting(own)):
        return Bearing.FORETOLD
    # A roomier case may show another fault, alone or beside this one.
    if witness.fitting(witness.singles).shown:
        return Bearing.ANOTHER_CAUSE
    with_it = [pair for pair in witness.pairs if set(causes) & set(pair.causes)]
    if _foretells_shape(witness, with_it) or witness.fitting(with_it).shown:
        return Bearing.FORETOLD if len(causes) == 1 else Bearing.ANOTHER_CAUSE
    if witness.trial.answer is None and witness.fitting(witness.pairs).shown:
        return Bearing.ANOTHER_CAUSE
    is_in_part = any(_holds_where_it_acts(witness.trial, reading) for reading in own)
    return Bearing.IN_PART if is_in_part else Bearing.UNEXPLAINED


def _holds_where_it_acts(trial: Trial, reading: Reading) -> bool:
    case, data, right, outcome = trial
    theirs = reading.answer(case, data)
    if (
        right is None
        or theirs is None
        or not outcome.shape == right.values.shape == theirs.values.shape
    ):
        return False
    changed, missed = differing(right, Outcome.of(theirs.values)), differing(theirs, outcome)
    if changed is None or missed is None:
        return False
    # Wrong cells that all hold one value, as an unwritten tail does, are one fault.
    assert outcome.values is not None
    if len(np.unique(outcome.values[changed | missed])) == 1:
        return False
    return bool((changed & ~theirs.undefined).any() and not (changed & missed).any())


def _foretells_shape(witness: Witness, candidates: list[Reading]) -> bool:
    """The cells of a result in a wrong shape may be wrong for a reason of their own."""
    size = (witness.trial.outcome.shape or ())[2:]
    return witness.verdict == "shape" and any(each.layer.size == size for each in candidates)
