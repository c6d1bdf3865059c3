"""A fault that writes past its output keeps its cause, whichever calls the heap lets live."""

import numpy as np
import pytest
from helpers import case

from padcheck.core.outcome import Outcome
from padcheck.core.trial import Prepared
from padcheck.engine.diagnosis.inquiry import diagnose

CAUSE = ("pointwise-ignores-padding",)
CROPPED = case("conv_transpose", [3, 4], filter=1, pad=1)
CRASH = Outcome("crash", message="the worker ended (Aborted)")


def right(made, data):
    answer = made.answer(data)
    return Outcome.of(answer.values) if answer else Outcome("error", message="no output")


def is_hit(made):
    return max(*made.filter, *made.stride) == 1 and made.is_padded and made.has_output


def uncropped(made, data):
    whole = np.einsum("nc...,cm->nm...", data.x, data.w.reshape(data.w.shape[:2]))
    return Outcome.of(whole.ravel()[: np.prod(made.y_shape)].reshape(made.y_shape))


def overrunning(made, data):
    """As on a heap where more than two stray cells are fatal."""
    if not is_hit(made):
        return right(made, data)
    stray = np.prod(made.x_shape[2:]) - np.prod(made.y_shape[2:])
    return CRASH if stray > 2 else uncropped(made, data)


def diagnosed(own, ask):
    prepared = Prepared.of(CROPPED)
    return diagnose(prepared.ending_in(own(CROPPED, prepared.data)), ask)


def test_the_case_itself_crashes():
    found = diagnosed(overrunning, overrunning)
    assert found.causes == CAUSE
    assert found.sentence.endswith("than the output has room for; the worker ended (Aborted)")


def test_its_other_inputs_and_all_larger_cases_crash():
    assert diagnosed(uncropped, overrunning).causes == CAUSE


def test_only_the_larger_cases_crash():
    def ask(made, data):
        return (uncropped if made == CROPPED else overrunning)(made, data)

    assert diagnosed(uncropped, ask).causes == CAUSE


def test_another_input_that_gives_other_values_still_refutes_it():
    def ask(made, data):
        return (right if made == CROPPED else overrunning)(made, data)

    assert diagnosed(uncropped, ask).causes != CAUSE


@pytest.mark.parametrize(
    "ask",
    [
        lambda made, data: CRASH if made.is_padded else right(made, data),
        lambda made, data: CRASH if made.x_shape[2] > 1 and is_hit(made) else right(made, data),
        lambda made, data: CRASH if made.x_shape[2] > 1 else overrunning(made, data),
    ],
    ids=["on any padding", "though a row is right", "without padding too"],
)
def test_another_crash_doesnt_get_that_cause(ask):
    assert diagnosed(ask, ask).causes != CAUSE
