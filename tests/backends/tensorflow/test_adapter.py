import pytest
from helpers import case, needs, results_on
from pasting import pasted

from padcheck.drivers.port.search import port_for
from padcheck.engine.judge import live_result

pytestmark = pytest.mark.heavy


def result_in(session, made):
    return live_result(made, session)


def test_tensorflow_shifts_a_3d_same_average(session_of):
    keys = {"layout": "DHW", "input": "ramp", "filter": 1, "stride": [1, 1, 3], "pad": "same"}
    result = result_in(session_of("tensorflow"), case("avg_pool", [1, 1, 3], **keys))
    if session_of("tensorflow").backend.facts["onednn"]:
        assert result.verdict == "ok"
    else:
        assert (result.output.values.item(), result.cause) == (2, "same-unclamped")


def test_channels_first_is_sent_as_it_is_and_its_refusal_is_named(session_of):
    session = session_of("tensorflow")
    made = case("max_pool", [1, 2, 6, 6], layout="NCHW", filter=3, stride=2, pad=1)
    assert 'data_format="NCHW"' in session.backend.spell_case(made, made.tensors()).code
    assert result_in(session, made).cause == "layout-refused"
    assert port_for(made, session, 0).code is not None


def test_a_dilated_conv3d_is_sent_as_conv3d(session_of):
    session = session_of("tensorflow")
    result = result_in(session, case("conv", [4, 4, 4], layout="DHW", filter=2, dilation=2))
    assert result.cause == (None if session.backend.facts["onednn"] else "dilation-refused")


def test_it_says_when_a_depthwise_convolution_is_sent_as_conv2d(session_of):
    made = case("conv", [5, 5, 2], layout="HWC", filter=2, stride=2, groups=2)
    backend = session_of("tensorflow").backend
    plain, both = (backend.spell(c, c.tensors()) for c in (made, made.changed(dilation=2)))
    assert (plain.remark, "this is conv2d" in both.remark) == ("", True)


FILTERED = {"size": [3, 9], "antialias": True, "exclude_outside": True}
SIZED = {"filter": 3, "stride": 2}


@pytest.mark.parametrize(
    ("op", "keys", "found"),
    [
        *[("resize", FILTERED | {"method": m}, "ok") for m in ("lanczos3", "lanczos5", "gaussian", "mitchell")],
        *[("resize", FILTERED | {"method": m}, "unsupported") for m in ("lanczos4", "box", "hamming")],
        ("resize", {"method": "linear", "size": 3, "keep_aspect": "not_larger"}, "ok"),
        ("resize", {"method": "linear", "size": 5, "keep_aspect": "not_larger"}, "scale-recomputed"),
        ("resize", {"method": "linear", "scale": 1.3, "coordinates": "half_pixel_symmetric"}, "unsupported"),
        ("conv", {"filter": 3, "pad": 1, "pad_mode": "reflect"}, "unsupported"),
        ("conv_transpose", SIZED | {"pad": "same", "size": [7, 12]}, "ok"),
        ("conv_transpose", SIZED | {"pad": "same", "size": [9, 12]}, "unsupported"),
        ("conv_transpose", SIZED | {"pad": 1, "size": [8, 11]}, "ok"),
    ],
)  # fmt: skip
def test_newer_keys_are_spelled_or_refused(session_of, op, keys, found):
    result = result_in(session_of("tensorflow"), case(op, [4, 6, 2], layout="HWC", **keys))
    assert (result.cause or result.verdict) == found


def test_without_onednn_the_depthwise_kernels_refusals_are_named(monkeypatch):
    needs("tensorflow")
    monkeypatch.setenv("TF_ENABLE_ONEDNN_OPTS", "0")
    unequal = case("conv", [5, 5, 2], layout="HWC", filter=2, stride=[1, 2], groups=2)
    raw = "tf.raw_ops.DepthwiseConv2dNative(input=x, filter=w, strides=[1, 1, 1, 1], padding='VALID', dilations=[1, 2, 2, 1])"
    results = results_on("tensorflow", [unequal, pasted(raw, [1, 4, 4, 2], filter=2)])
    assert [each.cause for each in results] == ["unequal-strides-refused", "call-refused"]
    assert "does not support dilations" in results[1].message
