"""A chain that matches its reference is ok only if the match shows something."""

import pytest
from helpers import results_on, write

from padcheck import api

FAULTY = """
    import numpy as np

    def faulty(case, x, weights):
        if case.op == "avg_pool":
            return x
        if case.op == "pad" and case.mode == "constant":
            return np.pad(x, ((0, 0), (0, 0), *case.pad))
        if case.op in ("resize", "pool_unpool"):
            return np.zeros(x.shape[:2] + (case.size or x.shape[2:]))
        raise ValueError("no")
"""
RESIZES = [{"op": "resize", "size": size, "method": "cubic"} for size in (7, 6) * 8]
NO_OUTPUT = {"op": "max_pool", "filter": 9, "stride": 1}
TIED = [
    {"op": "avg_pool", "filter": 1, "stride": 1},
    {"op": "pool_unpool", "filter": 2, "stride": 2},
    {"op": "pad", "pad": [[0, 1]]},
]
CASES = {
    "long": {"shape": [6, 6, 6], "layout": "DHW", "steps": RESIZES},
    "tied": {"shape": [8], "input": "ones", "steps": TIED},
    "tied-then-wrong": {"shape": [8], "input": "ones", "steps": [*TIED[1:], {"op": "pad", "pad": 1, "value": 0.001}]},
    "refused-early": {"shape": [4], "expect": "error", "steps": [{"op": "pad", "pad": 1, "mode": "edge"}, NO_OUTPUT]},
    "refused-last": {"shape": [4], "expect": "error", "steps": [{"op": "pad", "pad": 1}, NO_OUTPUT]},
    "cancels": {"shape": [4], "input": "ones", "steps": [{"op": "conv", "filter": 2, "weights": [1, -1]}, {"op": "pad", "pad": 1}]},
}  # fmt: skip


def by_name(spec):
    cases = [api.case(name=name, **keys) for name, keys in CASES.items()]
    return dict(zip(CASES, results_on(spec, cases), strict=True))


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    return by_name(f"mine={write(tmp_path_factory.mktemp('doubts') / 'k.py', FAULTY)}:faulty")


@pytest.fixture(scope="module")
def right():
    cases = [api.case(name=name, **CASES[name]) for name in ("long", "cancels")]

    def reference(case, x, weights):
        keys = {"resize": ("size", "method"), "conv": ("filter",), "pad": ("pad",)}[case.op]
        layout = "NC" + "DHW"[5 - x.ndim :]
        step = api.case(op=case.op, shape=x.shape, layout=layout, **{k: getattr(case, k) for k in keys})  # fmt: skip
        return api.reference(step, x, weights).data

    return {each.case.name: each.results[0] for each in api.run(cases, reference).cases}


def test_a_tolerance_that_outgrows_the_values_passes_nobody(faulty, right):
    assert (right["long"].verdict, right["long"].obstacle) == ("unsupported", "unchecked")
    assert right["long"].message.startswith("each step is right alone, but the chain's tolerance")


def test_a_step_that_is_wrong_alone_fails_a_chain_that_cant_show_it(faulty):
    long = faulty["long"]
    assert (long.verdict, long.step, long.fails) == ("value", 1, True)
    assert long.message.startswith("step 1 (resize) is wrong alone")
    assert long.message.endswith("the chain's result has too wide a tolerance to show it")


def test_a_step_that_cant_be_judged_hides_no_later_one(faulty):
    assert (faulty["tied-then-wrong"].verdict, faulty["tied-then-wrong"].step) == ("value", 3)


def test_a_result_that_cancels_to_zero_is_still_compared(right):
    assert right["cancels"].verdict == "ok"


def test_a_padding_constant_doesnt_vouch_for_the_undefined_cells(faulty):
    assert faulty["tied"].verdict == "unsupported"
    assert faulty["tied"].message.startswith("step 2 can't be judged alone")


def test_only_the_last_steps_refusal_is_right(faulty):
    assert (faulty["refused-early"].verdict, faulty["refused-early"].step) == ("error", 1)
    assert faulty["refused-last"].verdict == "ok"
