"""Each fault in a real backend's pools keeps the cause that its source shows."""

import pytest
from helpers import case, needs, results_on

pytestmark = pytest.mark.heavy

NEGATIVE = [-3, -1, -4, -2, -9, -5, -8, -6]
UNIT_STRIDE = {"filter": 3, "stride": 1}
ONE_CELL = {"filter": 1, "stride": 2}
GRADIENT = {"grad": "input"}

FAULTS = {
    "onnx-reference": [
        ("stride-1-padding-lost", case("max_pool", [8], pad=[[0, 1]], **UNIT_STRIDE)),
        ("stride-1-padding-lost", case("max_pool", [8], pad=[[1, 0]], ceil=True, **UNIT_STRIDE)),
        ("stride-1-padding-lost", case("max_pool", [8], pad=1, ceil=True, **UNIT_STRIDE)),
        ("stride-1-padding-lost", case("max_pool", [4, 4, 4], layout="DHW", pad=1, **UNIT_STRIDE)),
        (
            "stride-1-padding-lost",
            case("max_pool", [4, 4, 4], layout="DHW", pad="same", **UNIT_STRIDE),
        ),
        ("stride-1-padding-lost", case("pool_unpool", [5], pad=[[0, 1]], filter=4, stride=1)),
        ("pads-read-in-pairs", case("max_pool", [4, 4], filter=[1, 3], stride=1, pad=[0, 1])),
        ("pads-read-in-pairs", case("pool_unpool", [4, 4], filter=[1, 3], stride=1, pad=[0, 1])),
        ("ceil-counts-padding-twice", case("max_pool", [5, 5], pad=1, ceil=True, **UNIT_STRIDE)),
        ("pool-indices-misplaced", case("pool_unpool", [1, 2, 12], layout="NCW", **UNIT_STRIDE)),
        ("pool-indices-misplaced", case("pool_unpool", [8, 8], **UNIT_STRIDE)),
        (
            "unpool-of-nothing",
            case("pool_unpool", [3], filter=4, stride=4, pass_size=True, expect="error"),
        ),
    ],
    "onnxruntime": [
        (
            "same-ignores-dilation",
            case("avg_pool", [3], filter=2, stride=3, dilation=2, pad="same"),
        ),
        (
            "unpool-of-nothing",
            case("pool_unpool", [1], filter=3, stride=2, ceil=True, expect="error"),
        ),
    ],
    "tfjs-cpu": [
        ("filter-1-returns-input", case("avg_pool", [5], pad=2, **ONE_CELL)),
        (
            "gradient-misplaces-maximum",
            case("max_pool", [3, 4, 7], layout="DHW", filter=[2, 2, 3], stride=1, **GRADIENT),
        ),
        (
            "max-pads-with-zero",
            case(
                "max_pool",
                [8],
                input=NEGATIVE,
                filter=2,
                stride=1,
                dilation=2,
                pad="same",
                **GRADIENT,
            ),
        ),
        ("gradient-ignores-ceil", case("avg_pool", [1], filter=2, stride=2, ceil=True, **GRADIENT)),
    ],
    "tfjs-wasm": [
        ("filter-1-skips-padding", case("max_pool", [8], pad=[[1, 0]], **ONE_CELL)),
        ("filter-1-skips-padding", case("avg_pool", [2, 3, 8], layout="NCW", pad=1, **ONE_CELL)),
        (
            "max-starts-at-zero",
            case("max_pool", [8], input=NEGATIVE, filter=2, stride=2, **GRADIENT),
        ),
        (
            "gradient-ignores-ceil",
            case("avg_pool", [2, 3, 7], layout="NCW", filter=2, stride=2, ceil=True, **GRADIENT),
        ),
        (
            "size-from-first-axis",
            case("max_pool", [2, 2, 6, 9], layout="NCHW", filter=[2, 3], stride=[1, 2], pad=1),
        ),
    ],
    "openvino": [
        (
            "ceil-keeps-outside-window",
            case("pool_unpool", [4], pad=[[0, 1]], ceil=True, **ONE_CELL),
        ),
    ],
    "opencv-dnn": [
        ("padding-window-dropped", case("max_pool", [4], filter=1, stride=1, pad=1)),
        (
            "padding-window-dropped",
            case("avg_pool", [1], filter=1, stride=1, pad=1, count_pad=True),
        ),
    ],
    "keras-tensorflow": [("one-cell-axis-refused", case("adaptive_max_pool", [3], size=1))],
    "torch": [
        ("lp-without-abs", case("lp_pool", [143], filter=5, stride=1, p=3, **GRADIENT)),
    ],
}


@pytest.mark.parametrize("backend", FAULTS)
def test_each_fault_gets_its_own_cause(backend, monkeypatch):
    needs(backend)
    if backend == "keras-tensorflow":  # Its default turns on the processor.
        monkeypatch.setenv("TF_ENABLE_ONEDNN_OPTS", "1")
    causes, cases = zip(*FAULTS[backend], strict=True)
    results = results_on(backend, list(cases))
    assert [result.causes for result in results] == [(cause,) for cause in causes]
    # A refusal may also fit a broader pattern, but a wrong output leaves no rival.
    assert not [r.other_causes for r in results if r.other_causes and r.verdict != "error"]
