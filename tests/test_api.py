import inspect
import threading

import kernels
import numpy as np
import pytest
from helpers import needs

from padcheck import api, testing

SHIFTED = api.case(op="max_pool", shape=[4], input="ramp", filter=1, stride=2, pad="SAME")


def test_the_public_names_and_arguments_stay():
    signatures = {
        name: list(inspect.signature(getattr(module, name)).parameters)
        for module in (api, testing)
        for name in module.__all__
        if name.islower()
    }
    assert signatures == {
        "audit": [
            "model",
            "backends",
            "shape",
            "sizes",
            "keep_channels",
            "require_all",
            "jobs",
            "timeout",
            "opset",
        ],
        "diff": ["a", "b", "shape", "sizes", "dtype", "require_all", "timeout"],
        "case": ["keys"],
        "load": ["paths"],
        "reference": ["case", "input", "weights"],
        "run": ["cases", "backends", "jobs", "timeout", "opset", "precision", "dtypes"],
        "sweep": [
            "backends",
            "ops",
            "ranks",
            "space",
            "budget",
            "jobs",
            "timeout",
            "opset",
            "precision",
            "dynamic",
            "dtypes",
        ],
        "check_cases": ["backend", "cases", "timeout", "precision"],
        "check_sweep": ["backend", "ops", "options"],
    }


def test_the_reference_takes_other_data_and_masks_undefined_cells():
    assert api.reference(SHIFTED).tolist() == [1, 3]
    assert api.reference(SHIFTED, [np.nan, 0, 7, 0]).tolist() == [None, 7]
    assert api.reference(api.case(op="conv", shape=(1,), filter=2, expect="error")) is None
    with pytest.raises(api.BadInput, match="has shape"):
        api.reference(SHIFTED, [1, 2])


def test_a_bad_case_names_its_key():
    with pytest.raises(api.BadInput, match=r"strde: unknown key; did you mean stride\?"):
        api.case(op="conv", shape=[4], filter=1, strde=2)


def test_run_takes_functions_and_closures_and_survives_their_crash():
    offset = 1

    def closure(case, x, weights):
        return x[..., offset::2]

    def aborts(case, x, weights):
        __import__("os").abort()

    run = api.run(SHIFTED, [kernels.right, lambda case, x, w: x[..., ::2], closure, aborts])
    (each,) = run.cases
    assert [(r.backend, r.verdict, r.cause) for r in each.results] == [
        ("right", "ok", None),
        ("lambda", "ok", None),
        ("closure", "value", "geometry"),
        ("aborts", "crash", "unknown"),
    ]
    assert (len(run.mismatches), run.exit_status) == (2, 1)


def test_a_function_that_cannot_be_sent_says_so():
    lock = threading.Lock()
    with pytest.raises(api.BadInput, match="can't be sent to a worker"):
        api.run(SHIFTED, lambda case, x, weights: lock)


def test_sweep_gives_findings():
    (finding,) = api.sweep(kernels.divisor_counts_padding, ops="avg_pool", ranks=1, budget=0.3, jobs=1).findings  # fmt: skip
    assert (finding.backend, finding.op) == ("divisor_counts_padding", "avg_pool")
    assert finding.cause == "divisor-counts-padding"


def test_the_error_says_why_nothing_was_compared():
    def declines(case, x, weights):
        raise NotImplementedError("not today")

    with pytest.raises(api.BadInput, match="left 1 case unsupported: not today"):
        api.run(api.case(op="pad", shape=[4], pad=1), declines)
    with pytest.raises(api.BadInput, match="not today"):
        api.sweep(declines, ops="pad", ranks=1, budget=0.3, jobs=1)
    with pytest.raises(api.BadInput, match="no case was given"):
        api.run([], declines)


@pytest.mark.heavy
def test_a_live_model_is_audited_and_left_as_it_was():
    needs("torch", "onnxruntime")
    import torch_models
    from torch import nn

    model = nn.Sequential(
        nn.BatchNorm2d(1), torch_models.UNet(), nn.AvgPool2d(2, divisor_override=1)
    )
    run = api.audit(model, "onnxruntime", shape=(1, 1, 4, 4), sizes=range(4, 7))
    verdicts = {each.nodes: each.results[0].verdict for each in run.cases}
    assert verdicts == {
        ("1.down",): "ok",
        ("1.up",): "ok",
        ("1.head",): "ok",
        ("2",): "unsupported",
    }
    assert "AveragePool" in run.cases[-1].results[0].port.code
    assert [(stop.node, stop.sizes) for stop in run.stops] == [("1.cat", (5,))]
    assert (run.exit_status, run.unread) == (1, [])
    assert (model.training, int(model[0].num_batches_tracked)) == (True, 0)


@pytest.mark.parametrize(
    "wrong", [{"shape": "1x3x8x8"}, {"sizes": range(8, 64, 8)}, {"sizes": (8, 9)}]
)
def test_shapes_and_sizes_of_another_type_are_refused(wrong):
    with pytest.raises(TypeError, match=f"{next(iter(wrong))} takes"):
        api.audit("net.onnx", kernels.right, **wrong)
