"""Checks a reader against its framework, with code that padcheck's parser never saw."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from padcheck import api
from padcheck.backends.call import Call, Form
from padcheck.core.layout import axes_left_out
from padcheck.core.trial import Prepared
from padcheck.engine.judge import result_of, run_trial


class Sample(NamedTuple):
    call: str
    shape: list
    keys: dict = {}
    """Those beside the call, such as filter."""
    code: str = ""
    """The call as its author would run it, leaving y. The default is `y = call`.

    It reads x, whose shape is the sample's, and w and b in padcheck's order.
    """


def pasted(call, shape, **keys):
    return api.case(call=call, shape=shape, **keys)


def problem_with(call, shape, **keys):
    try:
        pasted(call, shape, **keys)
    except api.BadInput as error:
        return str(error)
    raise AssertionError(f"{call} was accepted")


def is_read(sample, refused_for):
    """False if it is refused with these words. Any other refusal fails the test."""
    try:
        pasted(sample.call, sample.shape, **sample.keys)
    except api.BadInput as error:
        if refused_for not in str(error):
            raise
        return False
    return True


def disagreement(session, sample):
    """What is wrong with padcheck's reading of the call, or else the cause by which it differs.

    Returns (problem, cause), either of which may be None.
    """
    case = pasted(sample.call, sample.shape, **sample.keys)
    prepared = Prepared.of(case)
    own = Call.of(sample.code or f"y = {sample.call}", prepared.data, Form(case.channels_last))
    left_out = axes_left_out(case.layout)
    arrays = own.arrays | {"x": own.arrays["x"][(0,) * left_out]}
    own = replace(own, arrays=arrays, restore=lambda y: own.form.restore(y[(None,) * left_out]))
    trial = run_trial(case, session)
    if trial.outcome.status == "unsupported":
        return None, "unsupported"
    (real,) = session.call([own])
    if (real.status, real.shape) != trial.outcome[:2] or not _same(real, trial.outcome):
        return f"{sample}: the call gives {real}, and padcheck's copy {trial.outcome}", None
    result = result_of(session.backend.name, trial, session)
    if result.cause == "unknown":
        return f"{sample}: {result.verdict}: {result.message}", None
    return None, result.cause


def _same(one, other):
    return one.values is None or np.allclose(one.values, other.values, 1e-5, 1e-4, equal_nan=True)


def causes_among(session, samples):
    """Fails unless each sample equals its reference, or differs by a named cause. Counts those."""
    found = [disagreement(session, sample) for sample in samples]
    problems = [problem for problem, _ in found if problem]
    assert not problems, "\n".join(problems)
    return Counter(cause for _, cause in found)
