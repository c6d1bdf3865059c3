"""`explain` spells each case on backends that were never started, and so have no facts."""

import pytest
from helpers import SHIPPED, case
from pasting import pasted

from padcheck.backends.readers import readers
from padcheck.backends.registry import one_for_each_framework
from padcheck.drivers.conventions import conventions_of_its_call
from padcheck.drivers.matching import matching_call
from padcheck.engine.judge import live_result

BACKENDS = {each.framework: each for each in one_for_each_framework(22) if each.calls_are_code}
# ONNX's calls are read and written with the onnx package.
FRAMEWORKS = [pytest.param(f, marks=[pytest.mark.heavy] * (f == "ONNX")) for f in BACKENDS]
FIRST, LAST, FLAT, W = [1, 2, 4, 6], [1, 4, 6, 2], [4, 6], {"filter": 2}
CALLS = {
    "PyTorch": [
        ("nn.Conv2d(2, 4, 3, 2)", FIRST), ("nn.ConvTranspose2d(2, 4, 2, 2, groups=2)", FIRST),
        ("nn.ConvTranspose2d(2, 2, 3, groups=2)", FIRST), ("nn.MaxPool2d(2)", FIRST),
        ("nn.AvgPool2d(3, 2, 1)", FIRST), ("nn.LPPool2d(2, 2)", FIRST), ("nn.MaxUnpool2d(2)", FIRST),
        ("nn.AdaptiveAvgPool2d(3)", FIRST), ("nn.AdaptiveMaxPool2d(3)", FIRST),
        ("F.interpolate(x, 3)", FIRST), ("nn.CircularPad2d(1)", FIRST),
    ],
    "Keras": [
        ("layers.Conv2D(1, 2)", LAST), ("layers.Conv2DTranspose(1, 1, 2)", LAST),
        ("layers.SeparableConv2D(3, 2)", LAST), ("layers.MaxPool2D()", LAST),
        ("layers.AvgPool2D(3, 2, 'same')", LAST), ("layers.GlobalAvgPool2D()", LAST),
        ("layers.GlobalMaxPool2D()", LAST), ("layers.Cropping2D(1)", LAST),
        ("layers.Resizing(3, 5, 'nearest')", LAST),
    ],
    "TensorFlow": [
        ("tf.nn.conv2d(x, w, 2, 'SAME')", LAST, W), ("tf.nn.avg_pool2d(x, 3, 2, 'SAME')", LAST),
        ("tf.nn.conv2d_transpose(x, w, [1, 4, 6, 3], 1)", LAST, W),
        ("tf.nn.max_pool2d(x, 2, 2, 'VALID')", LAST), ("tf.image.central_crop(x, 0.5)", LAST),
        ("tf.image.resize(x, [3, 8])", LAST), ("tf.image.resize_with_pad(x, 5, 5)", LAST),
        ("tf.image.crop_and_resize(x, [[0, 0, 1, 1]], [0], [2, 3])", LAST),
    ],
    "TF.js": [
        ("tfjs.conv2d(x, w, 2, 'same')", LAST, W), ("tf.layers.maxPooling2d({})", LAST),
        ("tf.conv2dTranspose(x, w, [1, 8, 12, 1], 2, 'same')", LAST, W),
        ("tfjs.avgPool(x, 3, 2, 1)", LAST), ("tf.layers.globalAveragePooling2d({})", LAST),
        ("tf.layers.globalMaxPool2d({})", LAST), ("tf.layers.upSampling2d({})", LAST),
        ("tf.image.cropAndResize(x, [[0, 0, 1, 2]], [0], [2, 3])", LAST), ("tf.pad1d(x, [1, 2])", [2]),
    ],
    "JAX": [
        ("jnp.correlate(x, w)", [3], W), ("jnp.convolve(x, w)", [3], W),
        ("lax.reduce_window(x, -jnp.inf, lax.max, (1, 2, 1), (1, 2, 1), 'SAME')", [1, 3, 1]),
        ("lax.reduce_window(x, 0., lax.add, (2,))", [3]), ("lax.pad(x, 7., [(1, -1, 0)])", [3]),
        ("jax.image.resize(x, (3,), 'cubic')", [4]),
    ],
    "ONNX": [
        ("onnx.Conv(kernel_shape=[2, 2])", FIRST), ("onnx.ConvTranspose(kernel_shape=[2, 2])", FIRST),
        ("onnx.MaxPool(kernel_shape=[1, 2])", FIRST), ("onnx.AveragePool(kernel_shape=[2, 2])", FIRST),
        ("onnx.GlobalLpPool()", FIRST), ("onnx.GlobalAveragePool()", FIRST), ("onnx.GlobalMaxPool()", FIRST),
        ("onnx.MaxUnpool(kernel_shape=[2, 2])", FIRST), ("onnx.Pad(x, [1, 0], 7, [3])", FIRST),
        ("onnx.Resize(scales=[1, 1, 2, 2])", FIRST),
    ],
    "MLX": [
        ("mx.conv2d(x, w)", LAST, W), ("mx.conv_transpose2d(x, w, groups=2)", LAST, W),
        ("mlx.nn.MaxPool2d(2)", LAST), ("mlx.nn.AvgPool2d(2)", LAST), ("mx.pad(x, (1, 2))", [3]),
        ("mlx.nn.Upsample(2)", LAST),
    ],
    "OpenCV": [
        ("cv2.pyrDown(x)", FLAT), ("cv2.filter2D(x, -1, k)", FLAT, W), ("cv2.blur(x, (2, 1))", FLAT),
        ("cv2.boxFilter(x, -1, (3, 1), normalize=False, borderType=0)", FLAT),
        ("cv2.dilate(x, None)", FLAT), ("cv2.resize(x, (2, 3))", FLAT),
        ("cv2.copyMakeBorder(x, 0, 0, 2, 0, cv2.BORDER_REFLECT)", FLAT),
    ],
    "Pillow": [
        ("img.resize((2, 3), Image.BILINEAR)", FLAT), ("ImageOps.fit(img, (4, 4))", FLAT),
        ("img.reduce(2)", FLAT), ("img.crop((2, 0, 5, 1))", FLAT),
    ],
}  # fmt: skip


def calls_of(framework):
    return [pasted(call, shape, **dict(*keys)) for call, shape, *keys in CALLS[framework]]


def spell_all(cases, framework):
    for each in cases:
        found = matching_call(each, each.tensors(), BACKENDS[framework])
        assert found.obstacle or found.arrays.startswith("x is float32"), each.name
    assert not BACKENDS[framework].facts


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_every_shipped_case_is_spelled_or_refused_with_a_reason(framework):
    spell_all(SHIPPED.values(), framework)


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_gradients_and_adaptive_pools_are_spelled_without_facts(framework):
    plain = [
        case("conv", [4, 4], filter=2), case("conv_transpose", [4, 4], filter=2, stride=2),
        case("max_pool", [4, 4], filter=2, stride=2), case("adaptive_avg_pool", [8, 8], size=3),
        case("resize", [4, 4], size=3, method="cubic"), case("pad", [4, 4], pad=1),
        case("crop_and_resize", [4, 4], size=2, boxes=[0, 0, 1, 1]),
    ]  # fmt: skip
    gradients = [each.changed(grad="input") for each in plain]
    spell_all([*plain, *gradients, plain[0].changed(grad="weights")], framework)


@pytest.mark.parametrize("framework", FRAMEWORKS)
@pytest.mark.parametrize("whose", FRAMEWORKS)
def test_pasted_calls_are_spelled_in_every_framework(whose, framework):
    spell_all(calls_of(whose), framework)


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_the_pasted_calls_cover_every_op_that_is_read(framework):
    (reader,) = [each for each in readers() if each.framework == framework]
    cases = calls_of(framework)
    assert {each.call.framework for each in cases} == {framework}
    covered = {step.op for each in cases for step in (each, *each.chain)}
    assert {function.op for function in reader.functions.values()} - covered <= {""}


def test_weights_that_a_function_brings_are_not_asked_of_the_reader():
    made = pasted("cv2.pyrDown(x)", [7, 9])
    found = matching_call(made, made.tensors(), BACKENDS["OpenCV"])
    assert ("cv2.pyrDown(" in found.code, "w is" in found.arrays) == (True, False)


CUBIC = pasted("cv2.resize(x, (8, 3), interpolation=cv2.INTER_CUBIC)", [5, 7])
AREA = case("resize", [5, 7], size=[3, 4], method="area")
NEAREST = case("resize", [5, 7], size=[3, 4], method="nearest", coordinates="asymmetric")
UNPOOL = case("pool_unpool", [5], filter=2, stride=2)
SPARSE = case("conv_transpose", [3], filter=1, stride=2)
EXPECTED = [
    (CUBIC, "tensorflow", ["cubic-kernel"]),
    (CUBIC, "torch", []),
    (CUBIC, "opencv", []),
    (AREA, "torch", ["area-whole-cells"]),
    (AREA, "pillow", ["area-by-centres"]),
    (AREA.changed(shape=[6, 8]), "torch", []),
    (NEAREST, "torch", ["nearest-rule"]),
    (NEAREST, "opencv", ["nearest-rule"]),
    (NEAREST.changed(nearest="floor"), "torch", []),
    (UNPOOL, "torch", ["unpool-size-guessed"]),
    (UNPOOL.changed(pass_size=True), "torch", []),
    (SPARSE, "jax", ["transposed-valid-long"]),
    (SPARSE.changed(pad=0), "jax", []),
    # TensorFlow's docs rule out several faults of `same`, which foretells none of them.
    (case("max_pool", [1, 4, 4, 1], layout="NHWC", filter=3, stride=2, pad="same"), "tensorflow", []),
]  # fmt: skip


def expected_of(made, name):
    (backend,) = [each for each in BACKENDS.values() if each.name == name]
    return matching_call(made, made.tensors(), backend).conventions


@pytest.mark.parametrize(("made", "name", "causes"), EXPECTED)
def test_what_the_docs_lead_one_to_expect(made, name, causes):
    assert [(c.cause, c.is_settled) for c in expected_of(made, name)] == [(c, True) for c in causes]


@pytest.mark.parametrize(("made", "backend", "causes"), EXPECTED)
def test_the_frameworks_do_as_expected(session_of, made, backend, causes):
    assert list(live_result(made, session_of(backend)).causes[:1]) == causes


def test_a_rule_that_cannot_be_read_from_the_code_stays_open():
    (found,) = expected_of(NEAREST.changed(shape=[2, 3, 5, 7], layout="NCHW"), "opencv")
    assert (found.cause, found.is_settled) == ("nearest-rule", False)


@pytest.mark.parametrize(
    ("call", "shape", "causes"),
    [
        ("nn.LPPool1d(3, 2)", [1, 1, 4], ["lp-without-abs"]),
        ("nn.LPPool1d(2, 2)", [1, 1, 4], []),
        ("nn.MaxUnpool1d(2, 2)", [1, 1, 5], ["unpool-size-guessed"]),
        ("nn.MaxUnpool1d(2, 2)", [1, 1, 4], []),
        ("F.interpolate(x, 3)", [1, 1, 7], []),
    ],
)
def test_a_pasted_call_that_its_own_docs_set_apart_from_the_reference(call, shape, causes):
    # A ramp has no negative cell, but a port is for other data too.
    found = conventions_of_its_call(pasted(call, shape, input="ramp"), 22)
    assert [each.cause for each in found] == causes


@pytest.mark.parametrize(
    ("framework", "order"),
    [
        ("PyTorch", "[4, 2, 3], [in, out/groups, W]"),
        ("JAX", "[8, 1, 3], [out, in/groups, W]"),
        ("MLX", "[8, 3, 1], [out, W, in/groups]"),
    ],
)
def test_grouped_transposed_weights_are_named_in_each_frameworks_order(framework, order):
    made = pasted("nn.ConvTranspose1d(4, 8, 3, groups=4)", [1, 4, 5])
    arrays = matching_call(made, made.tensors(), BACKENDS[framework]).arrays
    assert f"w is {order}" in arrays
    assert ("this code leaves out any bias" in arrays) == (framework != "PyTorch")


def test_a_very_long_window_gets_no_code_that_python_couldnt_parse():
    made = case("adaptive_max_pool", [1000], size=1)
    assert matching_call(made, made.tensors(), BACKENDS["Pillow"]).obstacle
