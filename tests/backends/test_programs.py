"""Chains on the real frameworks: each is spelled as one program, and raises no false alarm."""

import pytest
from chains import random_chains
from helpers import needs, results_on, script_agrees_with_verdict

from padcheck import api
from padcheck.backends.registry import backend_from
from padcheck.core.program import program_of
from padcheck.engine.workers.session import Session

heavy = pytest.mark.heavy
PAD_THEN_POOL = api.case(
    shape=[1, 2, 6], layout="NCW", steps=[{"op": "pad", "pad": 1}, {"op": "max_pool", "filter": 2, "stride": 2}]
)  # fmt: skip
# On several frameworks these steps want different ranks, or their channels in different places.
CONV_RESIZE_CONV = api.case(
    shape=[1, 2, 6],
    layout="NCW",
    steps=[
        {"op": "conv", "filter": 2, "bias": [1, 2]},
        {"op": "resize", "size": 7, "method": "linear", "antialias": True},
        {"op": "conv", "filter": 3, "out_channels": 3},
    ],
)


@pytest.mark.parametrize(
    ("backend", "tried", "compared"),
    [
        ("onnxruntime", 40, 30),
        *[pytest.param(name, 60, 25, marks=heavy) for name in ("torch", "tfjs-cpu", "litert", "opencv-dnn", "openvino")],
        pytest.param("tensorflow", 60, 20, marks=heavy),
        *[pytest.param(name, 150, 5, marks=heavy) for name in ("caffe", "opencv", "pillow")],
        *[pytest.param(name, 15, 5, marks=heavy) for name in ("jax", "keras-torch", "tensorflow-xla")],
    ],
)  # fmt: skip
def test_a_random_chain_fails_only_where_one_of_its_steps_does(backend, tried, compared):
    needs(backend)
    cases = random_chains(tried)
    results = results_on(backend, cases)
    unplaced = [(made.describe(), r.message) for made, r in zip(cases, results, strict=True) if r.is_mismatch and not r.step]  # fmt: skip
    assert unplaced == []
    assert [result.verdict for result in results].count("ok") >= compared


@pytest.mark.parametrize(
    "backend",
    ["onnxruntime", *[pytest.param(name, marks=heavy) for name in ("torch", "tfjs-cpu", "litert")]],
)
def test_a_chains_script_makes_the_same_calls(backend):
    needs(backend)
    with Session(backend_from(backend)) as session:
        script = script_agrees_with_verdict(session, CONV_RESIZE_CONV)
    assert "w2" in script.text or "w3" in script.text


def code_on(name, made):
    return backend_from(name).spell_program(program_of(made), made.tensors()).code


def test_a_pad_stays_in_its_pools_layout_so_that_the_two_can_fuse():
    code = code_on("litert", PAD_THEN_POOL)
    assert [line.split('"')[1] for line in code.splitlines() if '"' in line] == ["PAD", "MAX_POOL_2D"]  # fmt: skip
    assert code.count("run(") == 1


def test_caffe_gets_one_net():
    conv = {"op": "conv", "filter": 2}
    made = api.case(shape=[6], steps=[conv, {"op": "max_pool", "filter": 1, "stride": 1}, conv])
    code = code_on("caffe", made)
    assert code.count("net_of(") == 1
    assert 'net.params["op3"][0].data[...] = w3' in code


def test_users_text_isnt_taken_for_a_variable():
    def named(case, x, weights):
        assert case.name == "x y 'w' \"b\" other"
        return x

    made = api.case(name="x y 'w' \"b\" other", shape=[2], steps=[{"op": "pad", "pad": 0}] * 2)
    assert api.run(made, named).exit_status == 0
