import numpy as np
import pytest
from helpers import case

from padcheck.core.outcome import Outcome
from padcheck.core.verdict import judge

POOL = {"filter": 2, "stride": 2}


def verdict(made, values):
    return judge(made.answer(made.tensors()), Outcome.of(np.asarray(values, np.float32)))


@pytest.mark.parametrize(
    ("op", "shape", "keys"),
    [
        ("conv", [1, 64, 56, 56], {"filter": 3, "input": "ramp", "weights": "ones", "stride": 2}),
        ("conv", [1, 512, 8, 8], {"filter": 3, "out_channels": 2}),
        ("avg_pool", [1, 1, 1000, 1000], {"filter": 40, "stride": 50, "input": "ramp"}),
        ("avg_pool", [1, 1, 1, 4], {"filter": 1, "stride": [1, 2], "input": [1e-9, 2e-9, 3e-9, 4e-9]}),
        ("resize", [1, 1, 600, 600], {"size": 299, "method": "linear", "input": "ramp"}),
    ],
)  # fmt: skip
def test_a_one_cell_shift_never_passes(op, shape, keys):
    made = case(op, shape, layout="NCHW", **keys)
    for layer in made.layer().shifted():
        with np.errstate(invalid="ignore"):
            assert verdict(made, layer.forward(made.tensors())) == "value"


@pytest.mark.parametrize("value", [0.1, 1 / 3, 1e-20, 7e30])
def test_summing_in_the_worst_order_never_fails(value):
    made = case("avg_pool", [20_000], input=[value] * 20_000, filter=20_000, stride=1)
    one_by_one = np.cumsum(made.tensors().x, dtype=np.float32)[-1] / np.float32(20_000)
    assert verdict(made, [[[one_by_one]]]) == "ok"


def test_cancellation_never_fails():
    made = case("conv", [3], input=[1e8, 1, -1e8], weights="ones", filter=3)
    assert verdict(made, [[[0]]]) == "ok"
    assert verdict(made, [[[1e4]]]) == "value"


def test_a_maximum_must_be_exact():
    made = case("max_pool", [2], input=[1e6, 1e6 + 0.125], **POOL)
    assert verdict(made, [[[1e6]]]) == "value"


@pytest.mark.parametrize(
    ("op", "values", "got", "expected"),
    [
        ("avg_pool", [np.nan, 1], np.nan, "ok"),
        ("avg_pool", [np.nan, 1], 1, "value"),
        ("avg_pool", [1, 1], np.nan, "value"),
        ("avg_pool", [np.inf, 1], np.inf, "ok"),
        ("avg_pool", [np.inf, 1], 3e38, "value"),
        ("max_pool", [np.nan, 1], 1, "ok"),
        ("max_pool", [-np.inf, -np.inf], -3.4028235e38, "value"),
    ],
)
def test_nan_and_infinity(op, values, got, expected):
    assert verdict(case(op, [2], input=values, **POOL), [[[got]]]) == expected


def test_with_no_output_only_a_refusal_or_nothing_is_ok():
    assert judge(None, Outcome("error")) == "ok"
    assert judge(None, Outcome.of(np.zeros((1, 1, 0)))) == "ok"
    assert judge(None, Outcome.of(np.zeros((1, 1, 1)))) == "shape"
    assert judge(None, Outcome("crash")) == "crash"
