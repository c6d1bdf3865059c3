"""Ports, on the real frameworks."""

import re

import pytest
from helpers import CASES, case

from padcheck import api
from padcheck.core.verdict import MISMATCHES, judge
from padcheck.drivers.port.bias import with_its_calls_biases
from padcheck.drivers.port.finding import Found, Missing, Target
from padcheck.drivers.port.search import find_port, port_for
from padcheck.formats.cases.load import load_cases
from padcheck.present.terminal.port import port_text

FOUNDING = CASES / "founding"
QUICK = ["torch", "tensorflow", "jax", "onnxruntime", "onnx-reference", "onnx-shape", "tfjs-cpu", "tfjs-wasm", "caffe", "openvino", "litert", "opencv-dnn"]  # fmt: skip


@pytest.fixture
def on(session_of):
    return session_of


def image(op, *size, **keys):
    return case(op, [2, 2, *size], layout=["NCW", "NCHW", "NCDHW"][len(size) - 1], **keys)


@pytest.mark.parametrize("backend", QUICK)
def test_every_founding_mismatch_has_a_port(on, backend):
    cases = load_cases([FOUNDING])
    trials = [(each, each.tensors()) for each in cases]
    outcomes = zip(trials, on(backend).run(trials), strict=True)
    wrong = [c for (c, data), outcome in outcomes if judge(c.answer(data), outcome) in MISMATCHES]
    assert [c.name for c in wrong if port_for(c, on(backend), 0).code is None] == []


@pytest.mark.parametrize(
    "backend", ["torch", "tensorflow", "onnxruntime", "tfjs-cpu", "opencv-dnn"]
)
def test_founding_cases_that_a_backend_cannot_spell_have_ports_too(on, backend):
    ports = {c.name: port_for(c, on(backend), 0) for c in load_cases([FOUNDING])}
    assert {name: port.note for name, port in ports.items() if port.code is None} == {}


SAME = {"filter": 3, "stride": 2, "pad": "same"}
CEIL = {"filter": 3, "stride": 2, "ceil": True}
UNPOOL = image("pool_unpool", 14, 14, pad=1, **CEIL)


@pytest.mark.parametrize(
    ("backend", "made", "piece"),
    [
        ("torch", image("conv", 8, 8, bias=[1, 2], **SAME), "pad_h = 2 - (x.shape[2] - 1) % 2"),
        ("torch", image("conv", 7, 7, **SAME), "stride=(2, 2), padding=(1, 1))"),
        ("torch", image("max_pool", 8, 7, **SAME), '(pad_h + 1) // 2), value=float("-inf"))'),
        ("torch", image("avg_pool", 8, **SAME), "y = mean / share"),
        ("torch", image("conv_transpose", 4, 4, **SAME), "y = full[:, :, :-1, :-1]"),
        ("torch", image("conv_transpose", 4, filter=2, stride=3, pad="same"), "output_padding=(1,)"),
        ("torch", image("avg_pool", 4, filter=1, stride=2, pad=[[0, 1]], ceil=True), "F.avg_pool1d(x,"),
        ("torch", UNPOOL, "output_size=(x.shape[2], x.shape[3])"),
        ("torch", image("pool_unpool", 9, filter=2, stride=1, dilation=2), "zeros.scatter("),
        ("torch", image("lp_pool", 6, filter=2, stride=2, p=1), "torch.abs(x)"),
        ("torch", image("pad", 3, pad=2, mode="symmetric"), "% (2 * in_w)"),
        ("torch", image("resize", 4, size=1, method="linear", coordinates="pytorch_half_pixel"), "align_corners=True"),
        ("tensorflow", image("max_pool", 4, 4, **CEIL), "[0, 1], [0, 1]"),
        ("tensorflow", image("avg_pool", 6, 6, pad=1, count_pad=True, **CEIL), "tf.ones_like(tf.pad(x"),
        ("tensorflow", image("adaptive_max_pool", 7, size=3), "tf.reduce_max(taps_w"),
        ("tensorflow", UNPOOL, "tf.tensor_scatter_nd_update("),
        ("jax", image("max_pool", 4, 4, **CEIL), "(0, 1), (0, 1)"),
        ("jax", image("resize", 4, size=11, method="linear", coordinates="asymmetric"), "jnp.take("),
        ("jax", UNPOOL, ".at[indices].set("),
        ("onnxruntime", image("conv", 5, filter=2, dilation=2, pad="same"), "pads=[1, 1]"),
        ("onnxruntime", UNPOOL, "ScatterElements"),
        ("opencv-dnn", image("avg_pool", 4, 4, pad=1, count_pad=True, **CEIL), "Mul (mean"),
        ("litert", image("max_pool", 4, 4, **CEIL), '"PADV2"'),
        ("litert", image("conv_transpose", 4, 4, filter=3, stride=2, pad=1), '"STRIDED_SLICE"'),
        ("tfjs-cpu", image("conv", 4, 4, 4, filter=3, pad=1), "'same'"),
        ("tfjs-cpu", image("conv", 4, 4, 4, filter=3, pad=2), "tf.pad(x, "),
        ("tfjs-cpu", image("conv", 9, 9, filter=2, stride=2, dilation=2), "tf.stridedSlice(dense"),
        ("tfjs-cpu", case("crop_and_resize", [2, 56], size=[1, 28], boxes=[0, 0, 0.5, 1], extrapolation=-1000), "0.9999997"),
        ("tfjs-wasm", image("max_pool", 4, 4, 4, filter=2, stride=2), "tf.maximum("),
    ],
)  # fmt: skip
def test_the_port_is_the_usual_idiom(on, backend, made, piece):
    found = find_port(made, on(backend), 1)
    assert isinstance(found, Found), found
    assert found.native is not None
    assert piece in found.text(False)
    assert not found.checks.wrong
    assert "x is float32 [" in port_text(made, Target.of(on(backend).backend), found)


@pytest.mark.heavy
def test_only_the_sizes_that_ran_are_claimed(on):
    found = find_port(image("conv", 8, 8, **SAME), on("torch"), 2)
    assert found.checks.text.startswith("checked at input sizes 8×8, 9×9 and 10×10; also in a batch of 3;")  # fmt: skip


@pytest.mark.heavy
def test_a_native_call_that_is_right_only_at_this_size_says_so(on):
    found = find_port(image("pool_unpool", 8, filter=2, stride=2), on("torch"), 2)
    assert found.native.fault == "is right on this input, but it is wrong at 9"
    assert (found.checks.wrong, "output_size=" in found.snippet.code) == ([], True)


@pytest.mark.heavy
def test_one_changed_argument_comes_before_several_lines(on):
    always = find_port(image("avg_pool", 7, 7, filter=2, stride=2, pad="same"), on("torch"))
    assert ("ceil_mode=True" in always.snippet.code, "\n" in always.snippet.code) == (True, False)
    says, call, *steps = find_port(image("avg_pool", 8, 8, **SAME), on("torch")).text().splitlines()
    assert says == "# If the input always has this shape, one call is enough:"
    assert ("ceil_mode=True" in call, steps[-1]) == (True, "y = mean / share")


@pytest.mark.heavy
def test_a_resize_is_a_formula_that_is_no_longer_for_a_larger_image(on):
    keys = {"method": "cubic", "coordinates": "asymmetric"}
    small, large = (find_port(image("resize", n, n, size=3 * n + 1, **keys), on("torch"), 0) for n in (5, 40))  # fmt: skip
    assert small.snippet.code.replace("16", "121").split() == large.snippet.code.split()
    assert len(large.snippet.code.splitlines()) < 20


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("call", "piece", "said"),
    [
        ('F.interpolate(x, scale_factor=2, mode="bilinear", align_corners=True)', "[1] * 2", "holds no number that depends on the size"),
        ('F.interpolate(x, scale_factor=0.5, mode="bilinear", align_corners=True)', "[1] // 2", "holds no number that depends on the size"),
        ('F.interpolate(x, size=(12, 12), mode="bilinear", align_corners=True)', "[12, 12]", "its output is 12×12 at each of those sizes"),
        ('F.interpolate(x, scale_factor=0.5, mode="area")', "avg_pool2d", "port again for any other"),
    ],
)  # fmt: skip
def test_other_sizes_are_judged_by_what_the_pasted_call_gives_there(on, call, piece, said):
    found = find_port(api.case(call=call, shape=[1, 2, 6, 6]), on("tensorflow"), 2)
    assert (piece in found.snippet.code, found.snippet.code.count("y = ")) == (True, 1)
    assert "taps" not in found.snippet.code
    assert said in found.checks.text


@pytest.mark.heavy
def test_a_target_that_cannot_compute_its_padding_says_so(on):
    found = find_port(image("conv", 7, 7, **SAME), on("caffe"), 2)
    assert found.checks.text.endswith("so port again for any other, such as 8×8")
    found = find_port(image("conv", 8, 8, filter=4, stride=2, pad="same_lower"), on("litert"), 0)
    assert "a model that it builds is for one size" in found.arrays


@pytest.mark.heavy
def test_a_chain_has_one_step_rewritten_and_every_array_described(on):
    made = api.case(call='layers.SeparableConv2D(4, 3, 2, "same")', shape=[1, 8, 8, 2])
    found = find_port(with_its_calls_biases(made), on("torch"), 2)
    assert found.does.endswith(", in step 1")
    assert re.findall(r"\w+ is ", found.arrays) == [f"{n} is " for n in found.snippet.arrays]
    assert found.arrays.endswith(" is [4], the bias.")


BYTES = {"dtype": "uint8", "quant": {"scale": 0.5, "zero_point": 100}}


@pytest.mark.parametrize(
    ("backend", "made", "piece", "said"),
    [
        ("torch", image("max_pool", 8, 8, **SAME, **BYTES), "value=-50", "x is uint8 "),
        ("torch", image("conv", 8, 8, **SAME, **BYTES), "F.pad(", "stand-ins"),
        ("tensorflow", image("adaptive_avg_pool", 7, size=3, dtype="float16"), "x.dtype", "x is float16 "),
        ("onnxruntime", image("conv", 5, 5, filter=2, dilation=2, pad="same", **BYTES), "pads=[1, 1, 1, 1]", "in uint8"),
    ],
)  # fmt: skip
def test_a_port_is_in_its_cases_type(on, backend, made, piece, said):
    found = find_port(made, on(backend), 1)
    assert (found.native is None, piece in found.snippet.code, said in found.arrays) == (False, True, True), found.text()  # fmt: skip
    assert not any(found.checks.shortcomings)


@pytest.mark.heavy
def test_no_sums_are_written_in_an_integer_type(on):
    made = image("adaptive_avg_pool", 7, 7, size=3, dtype="int8")
    assert "integers would round" in find_port(made, on("litert"), 0).reason


@pytest.mark.heavy
def test_a_port_has_the_backends_remark(on):
    made = image("resize", 4, size=7, method="nearest")
    text = port_text(made, Target.of(on("torch").backend), find_port(made, on("torch"), 0))
    assert '# Remark on torch: These settings are mode="nearest-exact".' in text


@pytest.mark.heavy
def test_code_that_fails_only_on_negative_data_is_no_port(on):
    made = case("pool_unpool", [4, 4], input="ramp", filter=2, stride=2)
    found = find_port(made, on("tfjs-wasm"), 0)
    assert isinstance(found, Missing)
    assert "gives wrong values on other data" in found.note


@pytest.mark.heavy
def test_a_backend_without_values_claims_only_the_shape(on):
    assert "only its shape was checked" in port_for(UNPOOL, on("onnx-shape")).note


@pytest.mark.heavy
def test_an_output_that_nothing_defines_verifies_nothing(on):
    made = case("max_pool", [2], input=[float("nan"), 1], filter=2, stride=2)
    assert port_for(made, on("onnxruntime")).code is None


@pytest.mark.heavy
def test_the_printed_graph_holds_its_own_constants(on):
    import onnx.parser

    made = image("max_pool", 4, filter=2, stride=2, input=[-float("inf")] * 16)
    found = find_port(made, on("onnxruntime"), 0)
    model = onnx.parser.parse_model(port_text(made, Target.of(on("onnxruntime").backend), found))
    printed = {t.name: onnx.numpy_helper.to_array(t).tolist() for t in model.graph.initializer}
    assert printed == {
        name: array.tolist() for name, array in found.snippet.arrays.items() if name != "x"
    }
    assert printed


@pytest.mark.parametrize(
    ("backend", "keys", "order"),
    [
        ("torch", {"groups": 2}, "[2, 1, 3, 3], [out, 1, H, W]"),
        ("tensorflow", {"out_channels": 4}, "[3, 3, 2, 4], [H, W, in, out]"),
        ("tensorflow", {"groups": 2, "out_channels": 6}, "[3, 3, 2, 3], [H, W, in, multiplier]"),
        ("litert", {"out_channels": 4}, "[4, 3, 3, 2], [out, H, W, in]"),
    ],
)
def test_the_order_of_the_weights_is_named(on, backend, keys, order):
    made = image("conv", 5, 5, filter=3, **keys)
    text = port_text(made, Target.of(on(backend).backend), find_port(made, on(backend), 0))
    assert f"w is {order}" in text.replace("\n# ", " ")


@pytest.mark.heavy
def test_a_whole_scale_is_ported_to_keras_as_its_layer(on):
    found = find_port(image("resize", 5, 6, scale=2, method="linear"), on("keras-tensorflow"))
    assert 'UpSampling2D(size=(2, 2), interpolation="bilinear"' in found.snippet.code
    assert found.as_one_call
    assert not any(found.checks.shortcomings)
