"""Whether a backend's gradient belongs to its own forward pass, right or wrong as that may be.

Apart from constants such as a bias, each op doubles its output when its input is doubled. So for
the true gradient g of any such f, (f(2x) - f(x)) · dy equals g · x, and no small step is needed.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice

import numpy as np

from padcheck.backends.programs import forward_pass
from padcheck.core.case import Case
from padcheck.core.layer import FLOAT32_TINY, ROUNDOFF, Array, Tensors
from padcheck.core.probing import Ask, other_inputs

Compute = Callable[[Case, Tensors], Array | None]

_ROUNDING = 1e-4
"""The share of the terms' total size by which the two sides may differ. float32 stays far below."""
_OTHER_INPUTS = 2
"""Scattered data, and then positive data, of which every root is a number."""


def is_own_gradient(case: Case, ask: Ask) -> bool | None:
    """None where that can't be told."""

    def theirs(asked: Case, data: Tensors) -> Array | None:
        return ask(asked, data).values

    own = case.tensors()
    found = {
        _balances(case, data, theirs)
        for data in (own, *islice(other_inputs(own, case), _OTHER_INPUTS))
        if _balances(case, data, _reference)
    } - {None}
    return all(found) if found else None


def _reference(case: Case, data: Tensors) -> Array | None:
    answer = case.answer(data)
    return None if answer is None or answer.undefined.any() else answer.values


def _balances(case: Case, data: Tensors, compute: Compute) -> bool | None:
    """None unless all three results have the right shape, and are finite."""
    forward, plain = forward_pass(case), data._replace(dy=None)
    name = "x" if case.grad == "input" else "w"
    variable = getattr(data, name)
    doubled = plain._replace(**{name: 2 * variable})
    assert data.dy is not None
    terms = []
    for asked, given, factor in (
        (forward, plain, -data.dy),
        (forward, doubled, data.dy),
        (case, data, -variable),
    ):
        values = compute(asked, given)
        if values is None or values.shape != factor.shape or not np.isfinite(values).all():
            return None
        terms.append(values.astype(float) * factor)
    imbalance, size = sum(each.sum() for each in terms), sum(abs(each).sum() for each in terms)
    # Processors may flush subnormal numbers to zero.
    return bool(abs(imbalance) <= _ROUNDING * size + FLOAT32_TINY / ROUNDOFF)
