"""The call in B's framework that comes nearest to A. Each candidate is really run."""

from __future__ import annotations

from math import inf
from typing import NamedTuple

import numpy as np

from padcheck.core.layer import Array
from padcheck.drivers.diff.calls.candidates import Candidate, candidates_for
from padcheck.drivers.diff.calls.rounding import (
    Run,
    agree,
    bounded,
    gap_of,
    is_in_grey_levels,
    shifts_between,
)
from padcheck.drivers.diff.calls.side import NoResult
from padcheck.drivers.diff.result import Gap
from padcheck.engine.workers.session import Session

WORTH_A_CHANGE = 0.95
"""As a share of the mean difference that B has, or that a plainer call has."""
LONGEST_CODE = 1200
"""In characters. Longer code lists each cell's weights."""


class Nearest(NamedTuple):
    framework: str
    candidate: Candidate
    run: Run
    gap: Gap
    """From A's result, before any normalisation."""
    tried: int


def nearest_call(a: Run, b: Run, session: Session) -> Nearest | None:
    """The first that matches A, and else the one with the least mean difference."""
    best: Nearest | None = None
    least, seen, tried = inf, set(), 0
    target = bounded(a, a.side, normalised=False)
    for candidate in candidates_for(a, b, session):
        code, side = candidate.code, candidate.side
        if code in seen or len(code) > LONGEST_CODE:
            continue
        seen.add(code)
        try:
            run = Run.of(side, a.x)
        except NoResult:
            continue
        if run.y.shape != target.values.shape:
            continue
        tried += 1
        mean = _mean_gap(target.values, run.y)
        if best and mean >= least:
            continue
        in_grey_levels = is_in_grey_levels(a, normalised=False)
        is_shifted = shifts_between(a._replace(y=target.values), run) != 0
        gap = gap_of(target, bounded(run, side), in_grey_levels, is_shifted)
        is_more_awkward = best and candidate.is_awkward and not best.candidate.is_awkward
        if is_more_awkward and not agree(gap) and mean > WORTH_A_CHANGE * least:
            continue
        least = mean
        best = Nearest(session.backend.framework, candidate, run, gap, tried)
        if agree(gap):
            break
    return best and best._replace(tried=tried)


def _mean_gap(a: Array, b: Array) -> float:
    return float(np.nan_to_num(abs(a - b).mean(), nan=inf))
