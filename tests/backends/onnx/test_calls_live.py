"""Pasted ONNX nodes on the runtimes: their own opset, their own rank, and what they uncover."""

import pytest
from helpers import needs, padcheck, results_on, script_agrees_with_verdict, values
from pasting import pasted

from padcheck import api
from padcheck.drivers.port.search import port_for
from padcheck.engine.judge import live_result

pytestmark = pytest.mark.heavy

POOL = "onnx.MaxPool(kernel_shape=[2], strides=[2], pads=[1, 1], ceil_mode=1{})"
OLD_POOL = POOL.format(", opset=18")


def test_a_calls_opset_holds_for_its_case_alone():
    cases = [pasted(OLD_POOL, [1, 1, 3], name="old"), pasted(POOL.format(""), [1, 1, 3])]
    old, new = (each.results[0] for each in api.run(cases, "onnx-shape").cases)
    assert (old.verdict, old.output.shape[-1], new.verdict, new.output.shape[-1]) == ("ok", 3, "ok", 2)  # fmt: skip
    assert (old.remarks, new.remarks) == (("It ran at opset 18, which is its call's.",), ())


def test_a_run_of_one_opset_claims_no_other():
    run = api.run([pasted(OLD_POOL, [1, 1, 3])], "onnxruntime", opset=13)
    assert run.backends[0].settings == {"opset": 18}
    (result,) = run.cases[0].results
    assert (result.cause, result.other_causes) == ("padding-window-dropped", ())


def test_a_report_and_a_port_keep_the_calls_opset(session_of, tmp_path):
    call = "--call", OLD_POOL, "--shape", "1x1x3"
    ran = padcheck("repro", *call, "-b", "onnxruntime", "--against", "onnx-shape", "--out", tmp_path)  # fmt: skip
    (report,) = (path.read_text() for path in tmp_path.glob("*.md"))
    assert (ran.returncode, '["" : 18]' in report, ", opset 22" in report) == (0, True, False)
    assert '["" : 18]' in port_for(pasted(OLD_POOL, [1, 1, 3]), session_of("onnxruntime")).code


def test_an_old_resize_follows_its_opsets_examples(session_of):
    made = pasted("onnx.Resize(scales=[1, 1, 0.6], opset=10)", [1, 1, 5], input="ramp")
    result = live_result(made, session_of("onnxruntime"))
    assert (values(result), result.verdict) == ([1, 3, 5], "ok")


def test_the_backends_opset_may_be_too_old_for_a_call_that_names_none():
    made = pasted("onnx.Resize(sizes=[2], axes=[-1])", [1, 1, 4])
    (result,) = results_on("onnxruntime", [made], opset=13)
    assert (result.verdict, result.message) == ("unsupported", "Resize's axes needs opset 18")


@pytest.mark.parametrize(
    ("pad_opset", "resize_opset", "verdict"),
    [(11, None, "ok"), (None, None, "ok"), (10, 10, "ok"), (11, 13, "unsupported")],
)
def test_a_chain_is_one_model_at_one_opset(session_of, pad_opset, resize_opset, verdict):
    steps = [
        {"call": f"onnx.Pad(pads=[1, 0, 0, 1], opset={pad_opset})"},
        {"call": f"onnx.Resize(scales=[2, 2], mode='linear', opset={resize_opset})"},
        {"op": "max_pool", "filter": 2, "stride": 2},
    ]
    made = api.case(steps=steps, shape=[3, 4])
    assert live_result(made, session_of("onnxruntime")).verdict == verdict


@pytest.mark.parametrize("backend", ["onnxruntime", "onnx-shape"])
def test_a_script_gives_a_node_its_own_rank(session_of, backend):
    made = pasted("onnx.CenterCropPad(shape=[2, 5])", [3, 4])
    assert "main (float[3, 4] x)" in script_agrees_with_verdict(session_of(backend), made).text


@pytest.mark.parametrize(
    ("call", "shape", "verdict"),
    [
        ("Resize(sizes=[7, 9], axes=[2, 3], keep_aspect_ratio_policy='not_smaller')", [1, 1, 7, 4], "ok"),
        ("Resize(sizes=[7, 9], axes=[-2, -1], keep_aspect_ratio_policy='not_smaller')", [1, 1, 7, 4], "shape"),
        ("Resize(scales=[2], mode='linear')", [4], "error"),
        ("GlobalLpPool(opset=22)", [1, 1, 4], "error"),
    ],
)  # fmt: skip
def test_onnx_runtime_alone_gets_these_wrong(session_of, call, shape, verdict):
    made = pasted(f"onnx.{call}", shape)
    assert live_result(made, session_of("onnxruntime")).verdict == verdict
    assert live_result(made, session_of("onnx-reference")).verdict == "ok"


def test_a_pasted_node_meets_the_runtimes_own_limits():
    needs("opencv-dnn")
    calls = ["LpPool(kernel_shape=[2, 2])", "CenterCropPad(shape=[1, 1, 2, 2])"]
    cases = [pasted(f"onnx.{call}", [1, 1, 4, 4], name=call) for call in calls]
    said = [result.message for result in results_on("opencv-dnn", cases)]
    assert said == ["it has no LpPool layer", "it has no CenterCropPad"]
