"""MLX: what it gets right, what it can't spell, and its faults."""

import subprocess
import sys

import numpy as np
import pytest
from helpers import case, needs, padcheck, reference, script_agrees_with_verdict, values, write

from padcheck.backends.call import Call, Unsupported
from padcheck.backends.registry import backend_from
from padcheck.engine.judge import live_result
from padcheck.engine.workers.session import Session
from padcheck.ops.chain.case import ChainCase

pytestmark = pytest.mark.heavy

RAMP = {"input": "ramp"}
TENS = {"input": "ramp", "filter": 2, "weights": [1, 10]}
WINDOW = {"filter": 2, "stride": 2}


@pytest.fixture(scope="module")
def mlx():
    needs("mlx")
    with Session(backend_from("mlx")) as session:
        yield session


def spelled(made):
    return backend_from("mlx").spell(made, made.tensors()).code


@pytest.mark.parametrize(
    ("op", "size", "keys", "called", "expected"),
    [
        ("conv", 3, {**TENS, "pad": 1, "bias": 100}, "conv1d", [110, 121, 132, 103]),
        ("conv", 3, {**TENS, "pad": [[1, 0]], "dilation": 2}, "conv_general", [20, 31]),
        ("conv_transpose", 2, {**TENS, "stride": 2, "output_padding": 1}, "1d", [1, 10, 2, 20, 0]),
        ("conv_transpose", 2, {**TENS, "stride": 2, "pad": [[1, 0]]}, "1d", [10, 2, 20]),
        ("conv_transpose", 2, {**TENS, "stride": 2, "pad": [[0, 1]]}, "general", [1, 10, 2]),
        ("max_pool", 2, {**WINDOW, "input": [-1, -2], "pad": 1}, "MaxPool1d", [-1, -2]),
        ("avg_pool", 2, {**WINDOW, **RAMP, "pad": 1, "count_pad": True}, "AvgPool1d", [0.5, 1]),
        ("resize", 2, {**RAMP, "size": 4, "method": "linear"}, "Upsample", [1, 1.25, 1.75, 2]),
        ("pad", 2, {**RAMP, "pad": [[3, 0]], "mode": "symmetric"}, "mx.pad", [2, 2, 1, 1, 2]),
        ("pad", 2, {**RAMP, "pad": [[0, 1]], "value": 7}, "mx.pad", [1, 2, 7]),
        ("conv", 3, {**TENS, "grad": "input", "cotangent": "ones"}, "vjp", [1, 11, 10]),
        ("conv", 3, {**TENS, "grad": "weights", "cotangent": "ones"}, "vjp", [3, 5]),
    ],
)
def test_each_op_gives_the_right_values(mlx, op, size, keys, called, expected):
    made = case(op, [size], **keys)
    result = live_result(made, mlx)
    assert (result.verdict, values(result)) == ("ok", expected)
    assert called in spelled(made)


@pytest.mark.parametrize("grad", [None, "input", "weights"])
@pytest.mark.parametrize("op", ["conv", "conv_transpose"])
@pytest.mark.parametrize(("layout", "shape"), [("NCW", [2, 4, 5]), ("NHWC", [2, 5, 4, 4])])
def test_grouped_weights_are_placed_and_restored(mlx, op, layout, shape, grad):
    keys = {"filter": 2, "stride": 2, "pad": 1, "groups": 2, "out_channels": 6, "grad": grad}
    assert live_result(case(op, shape, layout=layout, **keys), mlx).verdict == "ok"


@pytest.mark.parametrize(
    ("op", "keys", "reason"),
    [
        ("conv", {"filter": 2, "pad": "same"}, "only as numbers"),
        ("conv_transpose", {"filter": 2, "pad": "same"}, "only as numbers"),
        ("conv", {"filter": 1, "groups": 2}, "no groups in 3-D"),
        ("max_pool", {**WINDOW, "ceil": True}, "no ceil"),
        ("max_pool", {**WINDOW, "dilation": 2}, "no dilation"),
        ("max_pool", {**WINDOW, "pad": [[0, 1]] * 3}, "both ends"),
        ("avg_pool", {**WINDOW, "pad": 1}, "always counts padding"),
        ("avg_pool", {**WINDOW, "divisor": 1}, "no divisor"),
        ("lp_pool", WINDOW, "MLX has no lp_pool"),
        ("resize", {"size": 2, "method": "area"}, "no area"),
        ("resize", {"size": 2, "method": "linear", "coordinates": "asymmetric"}, "no asymmetric"),
        (
            "resize",
            {"size": 2, "method": "linear", "coordinates": "align_corners", "antialias": True},
            "go with align_corners",
        ),
        ("resize", {"size": 2, "method": "lanczos3"}, "no lanczos3"),
        ("resize", {"scale": 1.2, "method": "linear", "round_size": True}, "rounds it up"),
        ("conv", {"filter": 2, "pad": 1, "pad_mode": "reflect"}, "only with zeros"),
        ("pad", {"pad": 1, "mode": "wrap"}, "no wrap"),
        ("pad", {"pad": -1}, "only adds"),
    ],
)
def test_a_key_that_it_has_no_word_for_is_refused(op, keys, reason):
    with pytest.raises(Unsupported, match=reason):
        spelled(case(op, [1, 2, 4, 4, 4], layout="NCDHW", **keys))


def test_it_says_when_groups_send_a_transposed_convolution_another_way():
    made = case("conv_transpose", [2, 3, 3], layout="CHW", **WINDOW)
    plain, grouped = (backend_from("mlx").spell(c, c.tensors()) for c in (made, made.changed(groups=2)))  # fmt: skip
    assert (plain.remark, "conv_general" in grouped.remark) == ("", True)


def test_a_size_is_sent_as_its_plain_ratio_or_not_at_all():
    assert "scale_factor=0.3333333333333333," in spelled(case("resize", [9], size=3, method="linear"))  # fmt: skip
    assert int(1 / 49 * 49) == 0
    with pytest.raises(Unsupported, match="the ratio as a float loses a cell"):
        spelled(case("resize", [49], size=1, method="linear"))


def test_an_aspect_is_sent_as_the_scale_that_keeps_it(mlx):
    keys = {"size": [2, 9], "keep_aspect": "not_larger", "method": "linear"}
    assert live_result(case("resize", [4, 6], **keys), mlx).verdict == "ok"
    assert "scale_factor=(0.4, 0.4)" in spelled(case("resize", [5, 6], **keys))


def test_a_chain_is_one_lazy_graph(mlx):
    steps = [
        {"op": "pad", "pad": 1, "mode": "edge"},
        {"op": "conv", "filter": 2, "weights": [1, 10], "bias": 1},
        {"op": "max_pool", **WINDOW},
    ]
    result = live_result(ChainCase(shape=[3], steps=steps, **RAMP), mlx)
    assert (result.verdict, values(result)) == ("ok", [22, 34])


def test_an_error_in_a_lazy_kernel_is_not_lost(mlx):
    singular = Call("y = mx.linalg.inv(x, stream=mx.cpu)", {"x": np.zeros((2, 2), np.float32)})
    (outcome,) = mlx.call([singular])
    assert "LU factorization failed" in str(outcome)


def test_cubic_loses_a_sample_that_rounds_to_just_under_a_cell(mlx):
    """floor(t) and floor(t + 1) are then two apart, and the cell between them is never read."""
    keys = {"input": "ones", "size": 7, "method": "cubic"}
    assert reference("resize", [5], **keys) == pytest.approx([1] * 7)
    result = live_result(case("resize", [5], **keys), mlx)
    assert result.verdict == "value"
    assert values(result) == pytest.approx([1, 1, 1, 0, 1, 1, 1], abs=1e-5)


def test_a_scale_that_leaves_part_of_a_cell_centres_the_samples(mlx):
    keys = {"input": [0, 9, 18], "scale": 1.5, "method": "linear"}
    assert reference("resize", [3], **keys) == pytest.approx([0, 4.5, 10.5, 16.5])
    assert values(live_result(case("resize", [3], **keys), mlx)) == pytest.approx([0, 6, 12, 18])
    result = live_result(case("resize", [4], scale=2.3, method="cubic"), mlx)
    assert "it follows coordinates: half_pixel_symmetric, not half_pixel" in result.message
    symmetric = case("resize", [3], **keys, coordinates="half_pixel_symmetric")
    assert live_result(symmetric, mlx).verdict == "ok"


@pytest.mark.parametrize(
    ("size", "keys", "right", "got"),
    [
        (4, {"size": 2}, [2, 4], [1, 3]),
        (
            3,
            {"size": 4, "coordinates": "asymmetric", "nearest": "floor"},
            [1, 1, 2, 3],
            [1, 2, 2, 3],
        ),
    ],
)
def test_nearest_has_one_rule_to_shrink_and_another_to_enlarge(mlx, size, keys, right, got):
    keys = {**keys, **RAMP, "method": "nearest"}
    assert reference("resize", [size], **keys) == right
    assert values(live_result(case("resize", [size], **keys), mlx)) == got


def test_antialias_changes_the_cubic_kernel(mlx):
    result = live_result(case("resize", [2], size=3, method="cubic", antialias=True, **RAMP), mlx)
    assert values(result) == pytest.approx([0.9342, 1.5, 2.0658], abs=1e-4)
    assert (result.cause, result.kind) == ("cubic-kernel", "convention")


def test_a_strided_conv_gives_a_cell_where_no_window_fits(mlx):
    result = live_result(case("conv", [1], **WINDOW, expect="error"), mlx)
    assert (result.verdict, result.output.values.size) == ("shape", 1)


@pytest.mark.parametrize(
    "made",
    [
        case("resize", [3], scale=1.5, method="linear"),
        case("conv_transpose", [1, 2, 3], layout="NCW", **WINDOW, groups=2, grad="weights"),
    ],
)
def test_scripts_agree_with_verdicts(mlx, made):
    assert "mx.eval(y)" in script_agrees_with_verdict(mlx, made).text


@pytest.mark.parametrize(
    ("keys", "written"),
    [
        ("op: avg_pool, filter: 3, stride: 2, pad: same", "nn.AvgPool1d("),
        ("op: resize, size: 2, method: nearest", "mx.take(x, cells_w"),
        ("op: resize, size: 7, method: linear, coordinates: asymmetric", "mx.take("),
    ],
)
def test_ports(tmp_path, keys, written):
    needs("mlx")
    file = write(tmp_path / "case.yaml", f"{{shape: [4], {keys}}}")
    done = padcheck("port", file, "--to", "mlx")
    assert (done.returncode, written in done.stdout) == (0, True), done.stdout


def test_linux_needs_the_cpu_extra():
    package = "mlx[cpu]" if sys.platform == "linux" else "mlx"
    assert backend_from("mlx").requirements("0.30.0") == [f"{package}==0.30.0"]


def test_the_adapter_does_not_import_mlx():
    code = "import sys, padcheck.backends.mlx.adapter; sys.exit('mlx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
