"""JAX: which of its functions each case reaches, and what it can't spell."""

import pytest
from helpers import SHIPPED, case, values

from padcheck.backends.call import Unsupported
from padcheck.backends.registry import backend_from
from padcheck.engine.judge import live_result

LINEAR = {"method": "linear"}
WINDOW = {"filter": 2, "stride": 2}
TENS = {"input": "ramp", "filter": 2, "weights": [1, 10]}


def spelled(made, **facts):
    backend = backend_from("jax")
    backend.facts = facts
    return backend.spell(made, made.tensors())


@pytest.mark.heavy
def test_cubic_with_torchs_constants_runs(session_of):
    result = live_result(SHIPPED["resize-cubic-kernel"], session_of("jax"))
    assert (result.verdict, values(result)) == ("ok", [-1.6875, 3.625, 12.375, 17.6875])


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"scale": 1.5}, [0, 4.5, 10.5, 16.5]),
        ({"scale": 1.5, "coordinates": "half_pixel_symmetric"}, [0, 6, 12, 18]),
        ({"scale": 1.25, "round_size": True}, [0, 6.3, 13.5, 18]),
        ({"size": 5, "coordinates": "align_corners"}, [0, 4.5, 9, 13.5, 18]),
        ({"scale": 2, "coordinates": "asymmetric"}, [0, 4.5, 9, 13.5, 18, 18]),
    ],
)
def test_scaled_and_shifted_resizes_run(session_of, keys, expected):
    made = case("resize", [3], input=[0, 9, 18], **LINEAR, **keys)
    result = live_result(made, session_of("jax"))
    assert (result.verdict, values(result)) == ("ok", pytest.approx(expected, abs=1e-4))
    assert "scale_and_translate" in spelled(made).code


@pytest.mark.heavy
@pytest.mark.parametrize("method", ["lanczos3", "lanczos5"])
def test_lanczos_leaves_out_the_cells_past_the_edge(session_of, method):
    made = case("resize", [7], size=4, method=method, antialias=True)
    assert live_result(made, session_of("jax")).cause == "edge-weights"
    assert live_result(made.changed(exclude_outside=True), session_of("jax")).verdict == "ok"


@pytest.mark.heavy
def test_a_transposed_conv_is_given_its_crop(session_of):
    made = case("conv_transpose", [2], **TENS, stride=2, pad=[[1, 0]], output_padding=1)
    assert values(live_result(made, session_of("jax"))) == [10, 2, 20, 0]
    assert "[(1, -1)]" in spelled(made).code
    assert "[(0, 2)]" in spelled(made, consistent_padding=False).code


@pytest.mark.heavy
@pytest.mark.parametrize("grad", [None, "weights"])
def test_a_grouped_transposed_conv_dilates_its_input(session_of, grad):
    keys = {"pad": 1, "groups": 2, "out_channels": 6, "grad": grad, **WINDOW}
    made = case("conv_transpose", [2, 5, 3, 4], layout="NHWC", **keys)
    assert live_result(made, session_of("jax")).verdict == "ok"


def test_a_gradient_keeps_the_word_valid_wherever_the_cotangent_fits():
    fits = spelled(case("conv_transpose", [3], **WINDOW, grad="input"))
    assert ('"VALID"' in fits.code, fits.remark) == (True, "")
    longer = spelled(case("conv_transpose", [3], filter=2, stride=3, grad="input"))
    assert '"VALID"' not in longer.code
    assert "sent as numbers" in longer.remark


def test_a_release_without_cubic_pytorch_gets_cubic():
    assert '"cubic"' in spelled(SHIPPED["resize-cubic-kernel"], cubic_pytorch=False).code


@pytest.mark.parametrize(
    ("op", "keys", "reason"),
    [
        ("conv", {"filter": 2, "pad": 1, "pad_mode": "reflect"}, "only with zeros"),
        ("conv_transpose", {**WINDOW, "pad": "same", "size": [9, 11]}, "no output size"),
        ("conv_transpose", {**WINDOW, "groups": 2, "pad": "same"}, "takes no SAME"),
        ("resize", {"size": 2, "method": "lanczos4"}, "no lanczos4"),
        ("resize", {"scale": 1.5, "method": "nearest"}, "whole cells"),
        ("resize", {"scale": 3, "coordinates": "asymmetric", **LINEAR}, "gives 0 past"),
        ("resize", {"size": 1, "coordinates": "align_corners", **LINEAR}, "one cell"),
        (
            "resize",
            {"size": 2, "coordinates": "align_corners", "antialias": True, **LINEAR},
            "widen the kernel",
        ),
    ],
)
def test_what_it_has_no_word_for_is_refused(op, keys, reason):
    with pytest.raises(Unsupported, match=reason):
        spelled(case(op, [1, 2, 5, 6], layout="NCHW", **keys))
