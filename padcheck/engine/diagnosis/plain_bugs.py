"""Outcomes that no reading of any documentation allows, whatever their cause.

A timeout isn't one: a busy machine or a slow compiler gives the same.
"""

from __future__ import annotations

import re
import signal

import numpy as np

from padcheck.backends.backend import Backend
from padcheck.backends.programs import forward_pass
from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim
from padcheck.core.layer import Tensors
from padcheck.core.outcome import Outcome
from padcheck.core.probing import Ask, other_inputs
from padcheck.core.trial import Prepared, Trial
from padcheck.engine.workers.process import how_it_ended

_CRASH = Claim("", "bug", "Whatever the call, it may be refused, but it may not crash.", "")
_ZEROS = Claim("", "bug", "It gives only zeros, before any bias, whatever the data.", "")
_NOT_FINITE = Claim("", "bug", "It gives NaN or infinity, even where all of the data is 1.", "")

_FAULTS = (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE)
"""The signals that a process brings on itself. SIGILL may mean a build for another processor."""
_OUT_OF_MEMORY = re.compile("bad_alloc|out of memory|allocate|allocation", re.IGNORECASE)


def crash(backend: Backend, outcome: Outcome) -> Claim | None:
    message = outcome.message
    if outcome.status == "error":
        is_trap = backend.trap_pattern and re.match(backend.trap_pattern, message)
        return _CRASH if is_trap else None
    if outcome.status != "crash":
        return None
    may_abort = backend.refuses_by_aborting or _OUT_OF_MEMORY.search(message)
    signals = _FAULTS if may_abort else (*_FAULTS, signal.SIGABRT)
    return _CRASH if any(message.startswith(how_it_ended(-each, [])) for each in signals) else None


def senseless_values(trial: Trial, case: Case, ask: Ask) -> Claim | None:
    """`case` is the trial's, or the step of its chain that is wrong.

    On one input a fair reading can give zeros, or the root of a negative sum, so others are tried.
    """
    is_blank, lacks_numbers = _is_blank(trial), _lacks_numbers(trial)
    if not (is_blank or lacks_numbers):
        return None
    data = case.tensors()

    def on(probe: Tensors) -> Trial:
        return Prepared(case, probe, case.answer(probe)).ending_in(ask(case, probe))

    if is_blank:
        probes = other_inputs(data, case)
        return _ZEROS if all(_is_blank(on(probe)) for probe in probes) else None
    x, w, bias, dy = (None if part is None else np.ones_like(part) for part in data)
    assert x is not None
    ones = Tensors(x, w, bias, dy)
    # A window that lies wholly in padding may hold NaN, and pass that on to a gradient.
    forward = forward_pass(case).answer(ones)
    may_leak = case.grad and forward is not None and forward.undefined.any()
    return _NOT_FINITE if not may_leak and _lacks_numbers(on(ones)) else None


def _is_blank(trial: Trial) -> bool:
    """Whether every defined cell holds 0, or only its bias, though it shouldn't."""
    case, data, answer, outcome = trial
    if answer is None or outcome.values is None or trial.verdict != "value":
        return False
    bias = np.zeros(1) if data.bias is None or case.grad else data.bias
    blank = bias.reshape(-1, *[1] * case.rank)
    return bool(((outcome.values == blank) | answer.undefined).all())


def _lacks_numbers(trial: Trial) -> bool:
    """Whether finite data gave NaN or infinity in a cell that is defined and finite."""
    _, data, answer, outcome = trial
    if answer is None or outcome.values is None or trial.verdict != "value" or not data.finite():
        return False
    should_be_finite = np.isfinite(answer.values) & ~answer.undefined
    return bool((should_be_finite & ~np.isfinite(outcome.values)).any())
