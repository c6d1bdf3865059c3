import random

import numpy as np
import pytest
from helpers import case
from random_cases import KINDS, as_function, random_case

from padcheck.drivers.identify.identify import identify
from padcheck.present.terminal.identify import identity_message

LINEAR = as_function(case("resize", [11, 13, 3], layout="HWC", size=[7, 9], method="linear"))


def message(function, shape, layout=None):
    found = identify(lambda x: np.float32(function(x)), shape, layout)
    return found, identity_message("f", found)


@pytest.mark.heavy
@pytest.mark.parametrize("kind", KINDS)
def test_a_random_case_is_found_from_its_reference(kind):
    generator = random.Random(kind)
    for _ in range(2):
        made = random_case(kind, generator)
        found = identify(as_function(made), made.shape, made.layout).case
        x = np.random.default_rng(99).normal(size=made.shape).astype(np.float32)
        assert found is not None, made.describe()
        np.testing.assert_allclose(as_function(found)(x), as_function(made)(x), atol=1e-4)


def test_a_convolutions_own_settings_and_weights_come_back():
    keys = {"filter": 3, "stride": 2, "dilation": 2, "pad": 2, "groups": 2, "out_channels": 4}
    made = case("conv", [1, 15, 17, 2], layout="NHWC", **keys, pad_mode="edge", bias=[1, 2, 3, 0.5])
    found = identify(as_function(made), made.shape).case
    assert (found.layout, found.settings(), found.bias) == ("NHWC", made.settings(), made.bias)
    assert np.array_equal(found.tensors().w, made.tensors().w)


def test_a_large_input_takes_few_calls():
    made, calls = case("max_pool", [224, 224], filter=3, stride=2, pad=1), []
    found, _ = message(lambda x: calls.append(0) or as_function(made)(x), made.shape)
    assert (found.case.settings(), len(calls) < 250) == (made.settings(), True)


def test_rivals_are_named_with_a_shape_that_parts_them():
    found, text = message(lambda x: x.reshape(4, 2, 4, 2).mean((1, 3)), (8, 8))
    assert found.case.settings() == {"filter": 2, "stride": 2}
    assert "resize with size 4, method linear" in text
    assert "--shape 9x9 would tell" in text


def test_axes_of_length_one_may_be_dropped():
    assert message(lambda x: x.max((2, 3))[0], (1, 3, 5, 6))[0].case.op == "adaptive_max_pool"


def test_whole_weights_are_not_taken_for_rounding():
    assert message(np.diff, (12,))[0].case.weights == (-1, 1)


@pytest.mark.parametrize(
    ("function", "said"),
    [
        (lambda x: LINEAR(x.astype(np.uint8)).round(), "rounds to whole numbers"),
        (lambda x: LINEAR(x)[..., ::-1] / 2 - 1, "order 2, 1, 0, multiplies by 0.5, and adds -1"),
        (lambda x: LINEAR((x * 255).astype(np.uint8)) / 255, "from 0 to 1 as 0 to 255"),
        (lambda x: LINEAR(x).transpose(2, 0, 1), "returns the channels first"),
        (lambda x: LINEAR(x).astype(np.float16), "more than float32 explains"),
    ],
)
def test_a_near_miss_is_described_and_is_no_answer(function, said):
    found, text = message(function, (11, 13, 3), "HWC")
    assert (found.case, found.near.settings()) == (None, {"size": [7, 9], "method": "linear"})
    assert said in text


@pytest.mark.parametrize(
    ("function", "said"),
    [
        (lambda x: np.maximum(x, 0), "isn't linear on negative values"),
        (lambda x: np.clip(x, -1000, 1000), "isn't linear on large values"),
        (lambda x: x + np.random.default_rng().random(x.shape), "differs between calls"),
        (lambda x: x * x.mean(0), "isn't linear and mixes or reorders channels"),
        (lambda x: x[:, ::-1], "only copies cells"),
        (lambda x: x[x > 100], "in one call and"),
        (lambda x: (x - x.mean()) / x.std(), "isn't linear"),
        (np.ravel, "only copies cells"),
        (np.ones_like, "the same output for every input"),
    ],
)
def test_a_function_that_is_none_of_ours_is_measured(function, said):
    found, text = message(function, (2, 30), "CW")
    assert (found.case, found.near) == (None, None)
    assert said in text


def test_truncation_is_not_taken_for_a_part_of_the_normalisation():
    found, _ = message(lambda x: np.floor(LINEAR(np.floor(x)) * 0.999999) / 255, (11, 13, 3))
    assert found.view.normalisation.scales == pytest.approx([1 / 255] * 3)


def test_a_letterbox_is_a_resize_and_a_pad():
    found, _ = message(lambda x: np.pad(LINEAR(x), [(1, 2), (0, 0), (0, 0)], constant_values=114), (11, 13, 3))  # fmt: skip
    resize, pad = found.case.chain
    assert (resize.size, resize.method) == ((7, 9), "linear")
    assert (pad.pad, pad.value) == (((1, 2), (0, 0)), 114)
