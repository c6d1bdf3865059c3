import numpy as np
import pytest
from helpers import case, results_on, write
from pasting import pasted

from padcheck import api
from padcheck.backends.kernel.adapter import FunctionKernel
from padcheck.engine.workers.session import Session
from padcheck.ops.registry import CASES
from padcheck.ops.resize.reference import FILTER_METHODS

LINEAR = {"op": "resize", "method": "linear"}


def test_a_kernel_gets_channels_first_data_and_filled_in_keys(tmp_path):
    source = """
        def check(case, x, weights):
            assert (x.shape, x.dtype, weights.shape) == ((1, 2, 3), "float32", (2, 2, 1))
            assert x.tolist() == [[[1, 3, 5], [2, 4, 6]]]
            assert (case.stride, case.dilation, case.pad) == ((1,), (1,), ((0, 0),))
            assert (case.groups, case.out_channels, case.bias) == (1, 2, None)
            return weights[:, :, 0] @ x
    """
    made = case("conv", [1, 3, 2], layout="NWC", input="ramp", filter=1, pad=0)
    spec = f"mine={write(tmp_path / 'k.py', source)}:check"
    results = results_on(spec, [made, made.changed(grad="input")])
    assert [result.verdict for result in results] == ["ok", "unsupported"]


def test_a_layout_without_n_reaches_a_kernel_as_a_batch_of_one():
    def echo(case, x, weights):
        raise NotImplementedError(f"{case.layout} {case.shape} {x.shape} {hasattr(case, 'call')}")

    layouts = ["CW", "WC", "HW"]
    cases = [case("max_pool", [2, 3], layout=each, filter=1, stride=1) for each in layouts]
    with Session(FunctionKernel.of(echo)) as session:
        said = [session.ask(each, each.tensors()).message for each in cases]
    assert said == [
        "NCW (1, 2, 3) (1, 2, 3) False",
        "NWC (1, 2, 3) (1, 3, 2) False",
        "HW (2, 3) (1, 1, 2, 3) False",
    ]


def echoed(*cases, **asked_for):
    def echo(case, x, weights):
        raise NotImplementedError(f"got {case.op} {case.layout} {case.shape} {x.shape}")

    vars(echo).update(asked_for)
    with Session(FunctionKernel.of(echo)) as session:
        return [session.ask(each, each.tensors()).message for each in cases]


def test_a_pasted_call_reaches_a_kernel_as_a_plain_case():
    assert echoed(
        pasted("nn.AvgPool2d(3, 2, 1)", [2, 4, 4]),
        pasted("cv2.resize(x, (3, 2))", [4, 5, 3]),
        pasted("cv2.blur(x, (3, 3))", [4, 5, 3]),
        pasted("img.reduce(2)", [4, 5]),
    ) == [
        "got avg_pool NCHW (1, 2, 4, 4) (1, 2, 4, 4)",
        "got resize NHWC (1, 4, 5, 3) (1, 3, 4, 5)",
        "got pad NHWC (1, 4, 5, 3) (1, 3, 4, 5)",
        "got avg_pool HW (4, 5) (1, 1, 4, 5)",
    ]


NEWER = {
    "negative_pad": {"op": "pad", "pad": -1},
    "divisor": {"op": "avg_pool", "filter": 2, "stride": 2, "divisor": 1},
    "pads_by_copying": {"op": "conv", "filter": 3, "pad": 1, "pad_mode": "edge"},
    "explicit_size": {"op": "conv_transpose", "filter": 2, "stride": 2, "size": 9},
    **{name: {"op": "resize", "size": 3, "method": name} for name in FILTER_METHODS},
    "half_pixel_symmetric": LINEAR | {"size": 3, "coordinates": "half_pixel_symmetric"},
    "keeps_aspect": LINEAR | {"size": 3, "keep_aspect": "not_larger"},
    "round_size": LINEAR | {"scale": 0.7, "round_size": True},
}


def test_a_kernel_gets_a_newer_key_only_if_it_asks():
    assert NEWER.keys() == {name for each in CASES.values() for name in each.opt_ins}
    alone = [case(shape=[4], **keys) for keys in NEWER.values()]
    later = [api.case(shape=[4], steps=[{"op": "pad", "pad": 0}, keys]) for keys in NEWER.values()]
    assert echoed(*alone, *later) == [f"echo.{name} isn't set" for name in NEWER] * 2
    assert {said[:3] for said in echoed(*alone, **dict.fromkeys(NEWER, True))} == {"got"}


RETURNS = """
    import numpy as np
    from fractions import Fraction

    def f(case, x, weights):
        return eval(case.name, {"np": np, "Fraction": Fraction, "y": x[..., ::2]})
"""
NOT_NUMBERS = {
    "None": "None",
    "{'shape': y.shape}": "a dict",
    "y + 0j": "complex numbers",
    "'1.5'": "text",
    "y.astype(str)": "text",
    "y.tobytes()": "bytes",
    "[[[1, 3], [1]]]": "a list of ragged rows",
    "np.full(y.shape, None)": "an array that holds objects of type NoneType",
    "(y, y.argmax(-1))": "a tuple of 2 arrays",
    "[y, y]": "a list of 2 arrays",
    "(y,)": "a tuple around an array",
    "(row for row in y)": "a value of type generator",
    "y.astype(int).astype('m8[s]')": "an array of timedelta64[s]",
}
NUMBERS = [
    "y.tolist()",
    "list(y)",
    "y.astype('u8')",
    "y.astype('g')",
    "y.astype(int) * Fraction(1)",
]


def every_other_cell(name, **keys):
    keys = {"input": "ramp", "filter": 1, "stride": 2} | keys
    return case("max_pool", [4], name=name, **keys)


def test_what_a_kernel_returns_in_place_of_numbers_is_named(tmp_path):
    cases = [*map(every_other_cell, [*NOT_NUMBERS, *NUMBERS]), every_other_cell("None", filter=5)]
    results = results_on(f"mine={write(tmp_path / 'k.py', RETURNS)}:f", cases)
    for result, what in zip(results, NOT_NUMBERS.values(), strict=False):
        assert (result.verdict, result.cause) == ("error", "unknown")
        assert f"the kernel returned {what}; " in result.message
    assert {result.verdict for result in results[len(NOT_NUMBERS) :]} == {"ok"}


FORKS = """
    import multiprocessing
    import os

    if os.fork():
        os.wait()

    def every_other(x):
        return x[..., ::2]

    def f(case, x, weights):
        if case.name in multiprocessing.get_all_start_methods():
            with multiprocessing.get_context(case.name).Pool(1) as pool:
                return pool.apply(every_other, [x])
        if case.name.startswith("child"):
            if os.fork():
                os.wait()
            else:
                return x if case.name == "child-returns" else 1 / 0
        return every_other(x)
"""


@pytest.mark.parametrize("how", ["fork", pytest.param("spawn", marks=pytest.mark.heavy)])
def test_a_kernel_that_starts_processes_answers_once_for_each_case(tmp_path, how):
    cases = map(every_other_cell, ["child-returns", "next", "child-raises", how, "last"])
    results = results_on(f"mine={write(tmp_path / 'k.py', FORKS)}:f", list(cases))
    assert [result.verdict for result in results] == ["ok"] * 5


def test_a_traceback_has_only_the_users_frames():
    def raising(case, x, weights):
        return np.pad(x, -1)

    made = every_other_cell("c")
    with Session(FunctionKernel.of(raising)) as session:
        _, place, line, error = session.ask(made, made.tensors()).traceback.splitlines()
    assert (__file__ in place, line.strip()) == (True, "return np.pad(x, -1)")
    assert error.startswith("ValueError: ")
