"""The runtimes that are fed ONNX: their reported faults, and the causes that they gave rise to."""

import numpy as np
import pytest
from helpers import (
    EVERYDAY,
    SHIPPED,
    case,
    needs,
    results_on,
    script_agrees_with_verdict,
    values,
)

from padcheck.engine.judge import live_result

pytestmark = pytest.mark.heavy

BACKENDS = ["onnx-reference", "onnx-shape", "openvino", "opencv-dnn"]
LOW = float(np.finfo(np.float32).min)


@pytest.mark.parametrize(
    ("backend", "name", "seen", "cause", "kind"),
    [
        ("onnx-reference", "same-stride-4-max-pool", [3, 7], "same-unclamped", "unspecified"),
        ("onnx-reference", "same-stride-4-avg-pool", None, "same-unclamped", "unspecified"),
        ("onnx-reference", "ceil-avg-divisor", [1, 3, 4 / 3], "divisor-counts-overhang", "unspecified"),
        ("openvino", "ceil-avg-divisor", [1, 3, 4 / 3], "divisor-counts-overhang", "unspecified"),
        ("openvino", "ceil-window-starts-in-padding", [1, 3, LOW], "ceil-keeps-outside-window", "bug"),
        ("openvino", "max-of-minus-infinity", [LOW], "max-starts-at-lowest", "unspecified"),
        ("opencv-dnn", "same-dilated-conv", [31, 42, 53, 4, 5], "same-ignores-dilation", "bug"),
        ("opencv-dnn", "ceil-avg-divisor", [1.5, 3, 4], "divisor-skips-padding", "bug"),
        ("opencv-dnn", "same-conv-transpose", None, "1d-refused", "unspecified"),
    ],
)  # fmt: skip
def test_reported_faults_show_live(shipped, backend, name, seen, cause, kind):
    result = shipped(backend)[name]
    assert (result.cause, result.other_causes, result.kind) == (cause, (), kind)
    assert result.verdict == "error" if seen is None else values(result) == pytest.approx(seen)


def test_the_opset_decides_whether_shape_inference_keeps_an_outside_window(shipped):
    name = "ceil-window-starts-in-padding"
    assert shipped("onnx-shape")[name].verdict == "ok"
    cases = [SHIPPED[name], SHIPPED["ceil-lp-pool-length"]]
    for result in results_on("onnx-shape", cases, opset=18):
        assert (result.output.shape, result.output.values) == ((3,), None)
        assert (result.cause, result.kind) == ("ceil-keeps-outside-window", "convention")
    for runtime in ("onnxruntime", "onnx-reference"):
        assert values(results_on(runtime, cases[1:], opset=18)[0]) == [3, 5]


@pytest.mark.parametrize("backend", BACKENDS)
def test_no_shipped_mismatch_is_unknown(shipped, backend):
    assert [name for name, r in shipped(backend).items() if r.cause == "unknown"] == []


@pytest.mark.parametrize("backend", BACKENDS)
def test_everyday_layers_raise_no_false_alarm(shipped, backend):
    faults = {name: r.cause for name in EVERYDAY if (r := shipped(backend)[name]).is_mismatch}
    real = {"wavenet-causal": "pads-made-even", "unet-upsample": "transposed-same-trimmed"}
    assert faults == (real if backend == "opencv-dnn" else {})


def ramp(op, shape, **keys):
    layout = {"layout": "NC" + "DHW"[2 - len(shape) :]} if len(shape) > 2 else {}
    return case(op, shape, **{"input": "ramp"} | layout | keys)


# By backend: a cause, a case that shows it, and the output, or None for a refusal.
FAULTS = {
    "onnxruntime": [
        ("box-ignored-at-same-size", ramp("crop_and_resize", [2, 3], boxes=[[0, 0, 1, 0.5]], size=[1, 3]), [2.5, 3.5, 4.5]),
        ("unpool-of-nothing", ramp("pool_unpool", [1], filter=2, stride=1), [0]),
        ("output-padding-refused", ramp("conv_transpose", [3], filter=2, dilation=2, output_padding=1), None),
        ("cubic-refused", ramp("resize", [4], size=8, method="cubic"), None),
        ("wide-padding-refused", ramp("pad", [2], pad=2, mode="reflect"), None),
    ],
    "onnx-reference": [
        ("same-rounds-down", ramp("max_pool", [5], filter=3, stride=2, pad="same_lower"), [3, 5]),
        ("pads-read-in-pairs", ramp("max_pool", [2, 2], filter=2, stride=1, pad=[0, 1]), [4, 4, 4, 4]),
        ("bias-of-first-group", ramp("conv_transpose", [1, 2, 1], filter=1, groups=2, weights="ones", bias=[10, 20]), [11, 12]),
        ("same-with-ceil-refused", ramp("avg_pool", [4], filter=2, stride=2, pad="same", ceil=True), None),
        ("groups-refused", ramp("conv_transpose", [1, 2, 3], filter=1, groups=2, out_channels=4), None),
    ],
    "openvino": [
        ("ceil-applied-to-same", ramp("max_pool", [4], filter=1, stride=2, pad="same", ceil=True), [1, 3, LOW]),
        ("lp-scales-partial-windows", ramp("lp_pool", [3], filter=2, stride=2, ceil=True, p=1), [3, 6]),
        # Its windows read only padding, so only a larger case can prove the cause.
        ("ceil-keeps-outside-window", ramp("max_pool", [1], filter=1, stride=2, pad=[[1, 0]], ceil=True), [LOW, LOW]),
    ],
    "opencv-dnn": [
        ("same-skips-padding", ramp("max_pool", [1, 5], filter=[1, 3], stride=[1, 4], pad="same"), [3, 5]),
        ("pads-made-even", ramp("conv", [3], filter=2, weights="ones", pad=[[1, 0]]), [1, 3, 5, 3]),
        ("last-window-dropped", ramp("max_pool", [1, 2], filter=[1, 2], stride=1, pad=[[0, 0], [2, 1]]), [0, 1, 2]),
        ("padding-window-dropped", ramp("max_pool", [2], filter=1, stride=1, pad=1), [0, 1, 2]),
        ("unpool-axes-swapped", ramp("pool_unpool", [2, 2], filter=[1, 2], stride=[1, 2]), [0, 2, 0, 4]),
        ("padding-refused", ramp("pool_unpool", [3, 3], filter=3, stride=2, pad=1), None),
        ("uneven-padding-refused", ramp("conv_transpose", [3, 3], filter=3, pad=[[1, 0], [0, 0]]), None),
        ("batch-refused", ramp("pool_unpool", [2, 1, 4, 4], filter=2, stride=2), None),
        ("3d-refused", ramp("conv_transpose", [1, 1, 2, 2, 2], filter=2), None),
    ],
}  # fmt: skip


@pytest.mark.parametrize("backend", FAULTS)
def test_each_cause_names_a_real_fault(backend):
    needs(backend)
    results = results_on(backend, [made for _, made, _ in FAULTS[backend]])
    found = [(r.cause, r.other_causes, r.output and values(r)) for r in results]
    assert found == [(cause, (), seen) for cause, _, seen in FAULTS[backend]]


def test_a_shape_is_explained_even_where_values_would_be_undefined(session_of):
    made = ramp("pool_unpool", [3], filter=1, stride=4, pad=2)
    assert live_result(made, session_of("onnx-shape")).cause == "unpool-size-guessed"


@pytest.mark.parametrize("backend", ["onnx-shape", "openvino"])
def test_a_fused_call_gives_each_graph_its_own_result(session_of, backend):
    session = session_of(backend)
    names = ["vgg-conv", "googlenet-pool", "segnet-unpool", "bilinear-upsample", "resnet-stem"] * 3
    calls = list(session.spell([(SHIPPED[n], SHIPPED[n].tensors()) for n in names])[1].values())
    for fused, alone in zip(session.call_fused(calls), session.call(calls), strict=True):
        assert fused.shape == alone.shape
        assert np.array_equal(fused.values, alone.values)


@pytest.mark.parametrize(
    ("backend", "names"),
    [
        ("onnx-reference", ["same-stride-4-max-pool", "vgg-conv"]),
        ("onnx-shape", ["unpool-14-size-guessed", "no-output-max-pool", "vgg-conv"]),
        ("openvino", ["ceil-window-starts-in-padding", "vgg-conv"]),
        ("opencv-dnn", ["same-conv-transpose", "same-stride-4-max-pool"]),
    ],
)
def test_a_script_fails_exactly_where_the_backend_does(session_of, backend, names):
    session = session_of(backend)
    for name in names:
        text = script_agrees_with_verdict(session, SHIPPED[name]).text
        assert "padcheck" not in text
        assert len(text.splitlines()) < 80
        if backend == "openvino":
            switches = ["OPENVINO_TELEMETRY_OPTOUT", '"openvino_telemetry"] = None']
            assert max(map(text.index, switches)) < text.index("import openvino")


IMAGE = [1, 2, 4, 5]
UP = {"filter": 3, "stride": 2}


@pytest.mark.parametrize(
    ("made", "sent"),
    [
        (ramp("conv_transpose", IMAGE, **UP, pad=1, size=[8, 10]), "strides=[2, 2], output_shape=[8, 10]>"),
        (ramp("conv_transpose", IMAGE, **UP, pad="same", size=[7, 10]), '"SAME_UPPER", output_shape=[7, 10]'),
        (ramp("resize", IMAGE, size=7, method="linear", keep_aspect="not_larger"), 'axes=[2, 3], keep_aspect_ratio_policy="not_larger"'),
        (ramp("resize", IMAGE, scale=1.7, method="linear", coordinates="half_pixel_symmetric"), "half_pixel_symmetric"),
        (ramp("resize", IMAGE, scale=1.25, method="linear", round_size=True), "{1.0, 1.0, 1.25, 1.25}"),
        (ramp("resize", IMAGE, layout="NHWC", size=7, method="linear"), "sizes = {1, 7, 7, 5}"),
        (ramp("pad", IMAGE, layout="NHWC", pad=1, mode="edge"), "pads = {0, 1, 1, 0, 0, 1, 1, 0}"),
        (ramp("crop_and_resize", [2, 1, 4, 5], boxes=[[0, 0, 0.5, 1]] * 2, box_indices=[0, 1], size=3), "sizes = {2, 1, 3, 3}"),
    ],
)  # fmt: skip
def test_a_key_is_sent_in_onnxs_own_words(session_of, made, sent):
    session = session_of("onnxruntime")
    assert sent in session.backend.snippet(session.backend.spell_case(made, made.tensors())).code
    assert live_result(made, session).verdict == "ok"


@pytest.mark.parametrize(
    ("made", "reason"),
    [
        (ramp("conv", IMAGE, filter=3, pad=1, pad_mode="reflect"), "only with zeros"),
        (ramp("conv_transpose", IMAGE, **UP, pad=[[0, 2]] * 2, size=[7, 9]), "another crop"),
        (ramp("resize", IMAGE, size=7, method="lanczos3"), "no lanczos3 method"),
        (ramp("resize", IMAGE, scale=1.7, method="linear", round_size=True), "rounds a scaled size down"),
    ],
)  # fmt: skip
def test_a_key_that_onnx_cannot_say_is_refused(session_of, made, reason):
    result = live_result(made, session_of("onnxruntime"))
    assert (result.verdict, reason in result.message) == ("unsupported", True)


def test_openvino_is_given_the_cases_layout_and_its_cubic_fails_there(session_of):
    cubic = [ramp("resize", [1, 4, 5, 2], layout=at, scale=2, method="cubic") for at in ("NCHW", "NHWC")]  # fmt: skip
    assert [live_result(made, session_of("openvino")).verdict for made in cubic] == ["ok", "value"]
