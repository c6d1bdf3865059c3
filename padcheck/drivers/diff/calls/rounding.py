"""How far apart two results are, and how much of that rounding explains.

Each result may be as far from the exact one as a run allows its op. So two that are further apart
than the sum of those tolerances can't both be roundings of one result.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from padcheck.core.case import Case
from padcheck.core.chain import steps_alone
from padcheck.core.grid import Grid
from padcheck.core.layer import ROUNDOFF, SPARE_OPERATIONS, Answer, Array, Layer
from padcheck.core.outcome import Outcome
from padcheck.core.quantised import covering_tolerance, tolerance_on
from padcheck.core.verdict import judge, tolerance_for
from padcheck.drivers.diff.calls.side import Runnable
from padcheck.drivers.diff.calls.systematic import Scaling, even_shifts, half_rounding
from padcheck.drivers.diff.result import Gap
from padcheck.drivers.identify.views import Normalisation

BYTE = Grid("uint8")
_FEW_ROUNDINGS = SPARE_OPERATIONS * ROUNDOFF


class Run(NamedTuple):
    side: Runnable
    x: Array
    y: Array

    @classmethod
    def of(cls, side: Runnable, x: Array) -> Run:
        return cls(side, x, side.run(x))

    @property
    def plain(self) -> Array:
        """Its result before any normalisation."""
        side = self.side
        values = as_outcome(self.y, side.works_in_bytes, side.normalisation).values
        assert values is not None
        return values

    @property
    def scaling(self) -> Scaling:
        found = self.side.normalisation
        is_exact = not found or bool(as_outcome(self.y, self.side.works_in_bytes, found).grid)
        return Scaling.of(found or Normalisation.none(self.y.shape[1]), self.y, is_exact)


def as_outcome(y: Array, may_round: bool, normalisation: Normalisation | None = None) -> Outcome:
    """With any normalisation undone. It is judged as bytes if it holds only those."""
    slack = None
    if normalisation:
        y = normalisation.undone(y)
        offset = abs(normalisation.shifts / normalisation.scales).max()
        slack = _FEW_ROUNDINGS * (abs(y) + offset + BYTE.highest)
    if may_round and np.isfinite(y).all():
        whole = BYTE.rounded(y)
        if (abs(y - whole) <= (0 if slack is None else slack)).all():
            return Outcome.of(whole).held_in(BYTE)
    return Outcome.of(y)._replace(slack=slack)


def byte_tolerance(case: Case, answer: Answer) -> Array:
    """A chain may round after each step, so their tolerances add up."""
    if not case.is_chain:
        return tolerance_on(BYTE, answer)
    return np.full(answer.values.shape, _over_the_steps(case, answer, tolerance_on))


def _over_the_steps(case: Case, answer: Answer, of: Callable[[Grid, Answer], Array]) -> float:
    steps = steps_alone(case.chain, answer.data.x)
    return sum(float(of(BYTE, Answer(step.layer(), data)).max()) for step, data in steps)


def is_rounding_of(case: Case, answer: Answer, outcome: Outcome) -> bool:
    """`answer` is the case's, or that of a reading of it. Bytes may be cut off at 0 and 255."""
    if outcome.grid and case.is_chain and outcome.shape:
        slack = _over_the_steps(case, answer, covering_tolerance)
        outcome = outcome._replace(slack=np.full(outcome.shape, slack))
    return judge(answer, outcome) == "ok"


def follows(case: Case, layer: Layer, run: Run, normalisation: Normalisation | None) -> bool:
    """Code that works in bytes may also round on the way, and end in floats."""
    answer, in_bytes = Answer(layer, case.tensors_with(run.x)), run.side.works_in_bytes
    if run.y.shape != answer.values.shape:
        return False
    outcome = as_outcome(run.y, in_bytes, normalisation)
    tried = [outcome, outcome.held_in(BYTE)] if in_bytes else [outcome]
    return any(is_rounding_of(case, answer, each) for each in tried)


class Bounded(NamedTuple):
    """A result, with what is known of its rounding."""

    values: Array
    allowed: Array | float
    """For each cell, how far rounding may have moved it."""
    exact: Array | None = None
    """Before any rounding or normalisation, if the result is known to be a rounding of this."""
    is_known: bool = True
    """False if its op is unknown, so that it may have rounded more than `allowed` says."""


def bounded(run: Run, like: Runnable, normalised: bool = True) -> Bounded:
    """If the result is of the op that `like` is. Without `normalised`, that is undone."""
    case, normalisation = like.like, like.normalisation
    outcome = as_outcome(run.y, run.side.works_in_bytes, normalisation)
    plain = outcome.values
    assert plain is not None
    if case is None:
        # Of an unknown op, only the last steps can be allowed for.
        peak = float(abs(plain[np.isfinite(plain)]).max(initial=0))
        return Bounded(run.y, (0.5 if outcome.grid else 0) + _FEW_ROUNDINGS * peak, is_known=False)
    answer = Answer(case.layer(), case.tensors_with(run.x))
    allowed, exact = _allowed(case, answer, outcome), None
    if allowed.shape != plain.shape:  # A function may follow its input's size in its own way.
        allowed = np.full(plain.shape, allowed.max())
    elif like is run.side and like.is_just_like and is_rounding_of(case, answer, outcome):
        exact = BYTE.saturated(answer.values) if outcome.grid else answer.values
    if normalisation is None or not normalised:
        return Bounded(plain, allowed, exact, like is run.side)
    sources, column = normalisation.sources, (-1, *[1] * case.rank)
    scales, shifts = (abs(each).reshape(column) for each in normalisation[1:])
    allowed = allowed[:, sources] * scales + _FEW_ROUNDINGS * (abs(run.y) + shifts)
    if not outcome.grid:
        allowed = allowed + half_rounding(normalisation, run.y).reshape(column)
    exact = None if exact is None else exact[:, sources]
    return Bounded(run.y, allowed, exact, like is run.side)


def _allowed(case: Case, answer: Answer, outcome: Outcome) -> Array:
    exact = np.nan_to_num(answer.values)
    if outcome.grid:
        # A byte is a whole number, so a copy of a cell is allowed nothing.
        room = byte_tolerance(case, answer)
        allowed = np.maximum(np.floor(exact + room) - exact, exact - np.ceil(exact - room))
    else:
        allowed = tolerance_for(answer, outcome) + ROUNDOFF * abs(exact)
    slack = 0 if outcome.slack is None else outcome.slack.max()
    return np.asarray(allowed + slack)


def gap_between(a: Run, b: Run) -> Gap | None:
    """None if they differ in shape. A side whose op is unknown is allowed what the other is."""
    if a.y.shape != b.y.shape:
        return None
    if np.array_equal(a.y, b.y, equal_nan=True):
        ours, theirs = Bounded(a.y, 0), Bounded(b.y, 0)
    else:
        ours = bounded(a, a.side if a.side.like else b.side)
        theirs = bounded(b, b.side if b.side.like else a.side)
    in_grey_levels = is_in_grey_levels(a) and is_in_grey_levels(b)
    is_systematic = (shifts_between(a, b) != 0) | _rescaled_channels(a, b)
    return gap_of(ours, theirs, in_grey_levels, is_systematic)


def shifts_between(a: Run, b: Run) -> Array:
    """Only whole numbers are allowed enough for a shift to hide in."""
    in_bytes = a.side.works_in_bytes or b.side.works_in_bytes
    return even_shifts(a.y, b.y) if in_bytes and a.y.shape == b.y.shape else np.zeros(1)


def _rescaled_channels(a: Run, b: Run) -> Array | bool:
    """Those that the two normalise differently, unless their ops make up for that."""
    if not (a.side.normalisation or b.side.normalisation) or not (a.side.like and b.side.like):
        return False
    parts = a.scaling.parts_from(b.scaling)
    if not parts.any():
        return False
    ours, theirs = (bounded(run, run.side, normalised=False) for run in (a, b))
    return agree(gap_of(ours, theirs, False)) and parts.reshape(-1, *[1] * (a.y.ndim - 2))


def is_in_grey_levels(run: Run, normalised: bool = True) -> bool:
    side = run.side
    if side.dtype != "uint8":
        return False
    if side.like is None:
        return as_outcome(run.y, True).grid is not None
    rescales = side.normalisation and not np.allclose(side.normalisation.scales, 1)
    return not (normalised and rescales) and not any(step.w_shape for step in side.like.chain)


def gap_of(
    a: Bounded, b: Bounded, in_grey_levels: bool, is_systematic: Array | bool = False
) -> Gap:
    """Where `is_systematic`, rounding explains nothing."""
    is_same = (a.values == b.values) | (np.isnan(a.values) & np.isnan(b.values))
    apart = np.where(is_same, 0, abs(a.values.astype(float) - b.values))
    allowed = a.allowed + b.allowed
    is_beyond = ~(apart <= allowed) | (is_systematic & ~is_same)
    if a.exact is not None and b.exact is not None:
        # In bytes the worst case is several grey levels, which a real difference can fit inside.
        is_beyond |= ~is_same & (abs(a.exact - b.exact) >= BYTE.scale)
    finite = apart[np.isfinite(apart)]
    return Gap(
        largest=float(finite.max(initial=0)),
        mean=float(finite.sum() / max(finite.size, 1)),
        unequal=float(1 - is_same.mean()),
        beyond=float(is_beyond.mean()),
        tolerance=float(np.max(allowed)) if a.is_known and b.is_known else None,
        in_grey_levels=in_grey_levels,
        not_finite=(apart.size - finite.size) / max(apart.size, 1),
    )


def agree(gap: Gap | None) -> bool:
    return gap is not None and not gap.beyond
