"""Caffe, live: its pooling and its aborts."""

import numpy as np
import pytest
from helpers import (
    EVERYDAY,
    case,
    needs,
    results_on,
    script_agrees_with_verdict,
    values,
)

from padcheck.backends.registry import backend_from
from padcheck.engine.workers.session import Session

pytestmark = pytest.mark.heavy

LOWEST = float(np.finfo(np.float32).min)
WIDE_PADDING = case("max_pool", [4], filter=1, stride=1, pad=1)


@pytest.fixture(scope="module")
def session():
    needs("caffe")
    with Session(backend_from("caffe")) as started:
        yield started


@pytest.mark.parametrize("size", [14, 15])
def test_14_and_15_both_pool_to_8(shipped, size):
    result = shipped("caffe")[f"unpool-pools-{size}-to-8"]
    assert (result.verdict, result.output.shape) == ("ok", (1, 1, 8, 8))
    assert values(result)[-1] == size * size
    assert shipped("caffe")["unpool-14-size-guessed"].verdict == "unsupported"


def test_a_last_window_past_the_end_is_kept(shipped):
    most, mean = (shipped("caffe")[f"ceil-window-starts-past-the-end-{m}"] for m in ("max", "avg"))
    assert values(most) == [1, 3, LOWEST]
    np.testing.assert_equal(values(mean), [1, 3, np.nan])
    assert {most.cause, mean.cause} == {"ceil-keeps-outside-window"}


def test_other_ceil_cases_are_right(shipped):
    assert values(shipped("caffe")["ceil-three-readings"]) == [11, 12, 15, 16]
    for name in ("ceil-avg-divisor", "ceil-window-starts-in-padding", "ceil-avg-gradient"):
        assert shipped("caffe")[name].verdict == "ok"


def test_everyday_layers_raise_no_alarm(shipped):
    verdicts = {shipped("caffe")[name].verdict for name in EVERYDAY}
    assert verdicts == {"ok", "unsupported"}


def test_each_layer_and_gradient_is_spelled_rightly():
    needs("caffe")
    grouped = {"layout": "NCHW", "groups": 2, "out_channels": 6, "bias": [1, 2, 3, 4, 5, 6]}
    window = {"filter": [2, 3], "stride": [3, 2], "pad": [0, 1]}
    layers = [
        case("conv", [2, 4, 7, 6], dilation=[2, 1], **window, **grouped),
        case("conv", [1, 4, 3, 5, 2], layout="NDHWC", filter=[3, 1, 2], pad=[1, 0, 1]),
        case("conv_transpose", [2, 4, 3, 2], dilation=[2, 1], **window, **grouped),
        case("conv_transpose", [4], filter=3, stride=2, pad=[[1, 2]], output_padding=1),
        case("max_pool", [7, 6], ceil=True, **window),
        case("avg_pool", [7, 6], ceil=True, count_pad=True, **window),
        case("avg_pool", [6], filter=2, stride=2),
        case("adaptive_avg_pool", [3, 5], size=1),
    ]
    cases = [*layers, *[each.changed(grad="input") for each in layers]]
    cases += [each.changed(grad="weights") for each in layers[:4]]
    assert [result.verdict for result in results_on("caffe", cases)] == ["ok"] * 20


@pytest.mark.parametrize(
    ("op", "keys", "reason"),
    [
        ("max_pool", {"stride": 2}, "always rounds"),
        ("avg_pool", {"stride": 1, "pad": 1}, "always counts padding"),
        ("conv", {"pad": "same"}, "only as numbers"),
        ("conv", {"pad": [[0, 1]]}, "both ends"),
        ("conv_transpose", {"stride": 2, "output_padding": 1}, "both ends"),
        ("conv_transpose", {"stride": 2, "size": 11}, "both ends"),
        ("conv", {"pad": 1, "pad_mode": "edge"}, "only with zeros"),
    ],
)
def test_what_it_has_no_argument_for_is_unsupported(session, op, keys, reason):
    made = case(op, [5], filter=2, **keys)
    outcome = session.ask(made, made.tensors())
    assert outcome.status == "unsupported"
    assert reason in outcome.message


def test_an_abort_costs_neither_the_worker_nor_the_next_case(session):
    worker, fine = session.start(), case("max_pool", [4], input="ramp", filter=2, stride=2)
    outcomes = session.run([(made, made.tensors()) for made in [fine, WIDE_PADDING] * 5])
    assert [outcome.status for outcome in outcomes] == ["output", "crash"] * 5
    assert outcomes[-2].values.ravel().tolist() == [2, 4]
    assert outcomes[-1].message.endswith("): Check failed: pad_w_ < kernel_w_ (1 vs. 1)")
    assert session.start() is worker


def test_an_abort_and_a_refused_gradient_get_their_causes():
    needs("caffe")
    misfit = case("max_pool", [4], filter=1, stride=2, ceil=True, grad="input")
    found = [(r.verdict, r.cause) for r in results_on("caffe", [WIDE_PADDING, misfit])]
    assert found == [("crash", "wide-padding-refused"), ("error", "ceil-keeps-outside-window")]


@pytest.mark.parametrize(
    "made",
    [
        case("max_pool", [4], filter=1, stride=2, ceil=True),
        case("conv", [5], filter=2, bias=[3], grad="weights"),
        WIDE_PADDING,
    ],
    ids=["shape", "ok", "crash"],
)
def test_a_script_fails_only_on_a_fault(session, made):
    script_agrees_with_verdict(session, made)


def test_it_runs_in_a_python_that_the_user_names(session):
    spec = f"caffe@{session.backend.interpreter()}"
    assert results_on(spec, [case("conv", [4], filter=2)])[0].verdict == "ok"
