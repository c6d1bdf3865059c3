"""What a repro script compares, in the framework's own layout."""

from __future__ import annotations

from math import ceil, floor, log10

import numpy as np

from padcheck.backends.call import Call
from padcheck.backends.script_data import Check
from padcheck.core.grid import Grid
from padcheck.core.layer import Answer, Array
from padcheck.core.precision import fit
from padcheck.core.quantised import covering_tolerance
from padcheck.core.trial import Trial
from padcheck.core.typed_cases import output_type
from padcheck.core.verdict import differing

WHOLE_UP_TO = 256
SPOT_CELLS = 8


def check_for(mismatch: Trial, call: Call) -> Check | None:
    """None where the case has no output."""
    case, _, answer, outcome = mismatch
    if answer is None:
        return None
    place = (call.place_weights or np.asarray) if case.grad == "weights" else call.form.place
    right, allowed = _right_and_allowed(answer, mismatch)
    expected, defined = place(right), ~place(answer.undefined).ravel()
    wrong = differing(answer, outcome) if outcome.shape == answer.values.shape else None
    cells = np.flatnonzero(defined)
    if outcome.shape is not None and outcome.values is None:
        cells = cells[:0]  # The backend gives only shapes.
    elif len(cells) > WHOLE_UP_TO and wrong is not None:
        cells = np.flatnonzero(place(wrong))[:SPOT_CELLS]
    elif len(cells) > WHOLE_UP_TO:
        cells = cells[np.linspace(0, len(cells) - 1, SPOT_CELLS).astype(int)]
    own = place(allowed).ravel()[cells]
    tolerance = (_rounded_up if case.dtype == "float32" else _short)(float(own.max(initial=0)))
    if wrong is not None and outcome.values is not None:
        with np.errstate(invalid="ignore"):
            errors = abs(place(outcome.values - right).ravel()[cells])
        # One tolerance serves all cells, and must not hide this fault.
        largest = float(np.nan_to_num(errors[place(wrong).ravel()[cells]], nan=np.inf).max())
        if case.dtype == "float32":
            tolerance = min(tolerance, float(f"{largest / 2:.2g}"))
        elif tolerance >= largest:
            # Less than the type's own would fail a right kernel, so fewer cells are compared.
            cells = cells[[np.argmax(np.nan_to_num(errors - own, nan=np.inf))]]
            tolerance = _short(float(place(allowed).ravel()[cells[0]]))
    values = expected.ravel()[cells].astype(np.float32)
    return Check(
        expected.shape, None if len(cells) == defined.size else cells.tolist(), values, tolerance
    )


def _right_and_allowed(answer: Answer, mismatch: Trial) -> tuple[Array, Array]:
    """Each cell's right value and tolerance, in the case's type."""
    kind = mismatch.outcome.grid or output_type(mismatch.case, mismatch.data)
    if kind is None:
        return answer.values, answer.tolerance
    if isinstance(kind, Grid):
        return kind.saturated(answer.values), covering_tolerance(kind, answer)
    widest, _ = fit(answer, np.full(answer.values.shape, np.nan), kind)
    with np.errstate(invalid="ignore"):
        rounding = np.nan_to_num(abs(kind.rounded(answer.values) - answer.values), posinf=0)
    return answer.values, widest.tolerance + rounding


def _short(tolerance: float) -> float:
    """Rounded down, so that a tolerance of just under a step stays under it."""
    return float(f"{tolerance * (1 - 1e-5):.6g}")


def _rounded_up(tolerance: float) -> float:
    if tolerance < 1e-36:
        return 0
    unit = 10.0 ** floor(log10(tolerance))
    return float(f"{ceil(tolerance / unit) * unit:.1g}")
