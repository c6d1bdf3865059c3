"""What a repro script compares, in the framework's own layout."""

from __future__ import annotations

from math import ceil, floor, log10

import numpy as np

from padcheck.backends.call import Call
from padcheck.backends.script_data import Check
from padcheck.core.trial import Trial
from padcheck.core.verdict import differing

WHOLE_UP_TO = 256
SPOT_CELLS = 8


def check_for(mismatch: Trial, call: Call) -> Check | None:
    """None where the case has no output."""
    case, _, answer, outcome = mismatch
    if answer is None:
        return None
    place = (call.place_weights or np.asarray) if case.grad == "weights" else call.form.place
    expected, defined = place(answer.values), ~place(answer.undefined).ravel()
    wrong = differing(answer, outcome) if outcome.shape == answer.values.shape else None
    cells = np.flatnonzero(defined)
    if outcome.shape is not None and outcome.values is None:
        cells = cells[:0]  # The backend gives only shapes.
    elif len(cells) > WHOLE_UP_TO and wrong is not None:
        cells = np.flatnonzero(place(wrong))[:SPOT_CELLS]
    elif len(cells) > WHOLE_UP_TO:
        cells = cells[np.linspace(0, len(cells) - 1, SPOT_CELLS).astype(int)]
    tolerance = _rounded_up(float(place(answer.tolerance).ravel()[cells].max(initial=0)))
    if wrong is not None and outcome.values is not None:
        with np.errstate(invalid="ignore"):
            errors = abs(place(outcome.values - answer.values).ravel()[cells])
        # One tolerance serves all cells, and must not hide this fault.
        largest = float(np.nan_to_num(errors[place(wrong).ravel()[cells]], nan=np.inf).max())
        tolerance = min(tolerance, float(f"{largest / 2:.2g}"))
    values = expected.ravel()[cells].astype(np.float32)
    return Check(
        expected.shape, None if len(cells) == defined.size else cells.tolist(), values, tolerance
    )


def _rounded_up(tolerance: float) -> float:
    if tolerance < 1e-36:
        return 0
    unit = 10.0 ** floor(log10(tolerance))
    return float(f"{ceil(tolerance / unit) * unit:.1g}")
