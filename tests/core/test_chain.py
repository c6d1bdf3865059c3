import numpy as np
import pytest
from chains import random_chains

from padcheck import api
from padcheck.core.outcome import Outcome
from padcheck.core.verdict import judge

CONV = {"op": "conv", "filter": 3, "pad": 1}


def chain(shape, *steps, **keys):
    return api.case(shape=shape, steps=steps, **keys)


def in_float32(made):
    """The reference's steps, with each one's result rounded as a kernel would store it."""
    x = made.tensors().x
    for step in made.steps:
        with np.errstate(all="ignore"):
            x = step.layer().forward(step.tensors_with(x)).astype(np.float32)
    return x


@pytest.mark.parametrize(
    ("values", "steps", "expected"),
    [
        ([1, 2, 3, 4], [{"op": "pad", "pad": [[0, 1]]}, {"op": "avg_pool", "filter": 2, "stride": 2, "ceil": True, "count_pad": True}], [1.5, 3.5, 0]),
        ([-1, -2], [{"op": "pad", "pad": 1}, {"op": "max_pool", "filter": 2, "stride": 1}], [0, -1, 0]),
        ([-1, -2], [{"op": "pad", "pad": 1, "value": -np.inf}, {"op": "max_pool", "filter": 2, "stride": 1}], [-1, -1, -2]),
        ([1, 2, 3], [{"op": "conv", "filter": 2, "weights": [1, 10]}, {"op": "resize", "scale": 2, "method": "nearest"}, {"op": "conv", "filter": 1, "weights": [2], "bias": 1}], [43, 43, 65, 65]),
        # The first window is wholly in padding, and so is whatever reads it.
        ([1, 2], [{"op": "max_pool", "filter": 1, "stride": 1, "pad": [[1, 0]]}, {"op": "avg_pool", "filter": 2, "stride": 1}], [None, 1.5]),
    ],
)  # fmt: skip
def test_each_step_takes_the_last_ones_result(values, steps, expected):
    assert api.reference(chain([len(values)], *steps, input=values)).tolist() == expected


def test_a_step_that_adds_channels_brings_the_n_and_c_axes():
    made = chain([4], CONV | {"out_channels": 3}, {"op": "max_pool", "filter": 2, "stride": 2})
    assert (made.steps[1].shape, made.steps[1].layout) == ((1, 3, 4), "NCW")
    assert api.reference(made).shape == (1, 3, 2)


def test_rounding_between_steps_is_never_a_mismatch():
    for made in random_chains(100):
        assert judge(made.answer(made.tensors()), Outcome.of(in_float32(made))) == "ok", made.describe()  # fmt: skip


def test_cancellation_of_an_earlier_steps_rounding_is_allowed_for():
    thirds = {"op": "avg_pool", "filter": 3, "stride": 1}
    difference = {"op": "conv", "filter": 2, "weights": [1, -1]}
    made = chain([4], thirds, difference, {"op": "pad", "pad": 0}, input=[1e7, 1e7, 1e7 + 1, 1e7 + 1])  # fmt: skip
    answer = made.answer(made.tensors())
    assert abs(in_float32(made) - answer.values).max() > 0.3
    assert judge(answer, Outcome.of(in_float32(made))) == "ok"


def test_a_deep_chain_still_notices_one_cell():
    made = chain([1, 64, 6, 6], *[CONV] * 8, layout="NCHW")
    answer = made.answer(made.tensors())
    wrong = answer.values.copy()
    wrong[0, 5, 3, 3] += 0.05 * answer.values.std()
    assert judge(answer, Outcome.of(in_float32(made))) == "ok"
    assert judge(answer, Outcome.of(wrong)) == "value"


def test_a_maximum_that_rounding_could_move_is_undefined():
    scaled = {"op": "conv", "filter": 1, "weights": [0.1]}
    made = chain([4], scaled, {"op": "pool_unpool", "filter": 2, "stride": 2}, input=[1, 1.0000001, 1, 2])  # fmt: skip
    assert api.reference(made).mask.tolist() == [True, True, False, False]
