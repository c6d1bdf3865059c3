"""What TensorFlow's calls are read as. Nothing here starts TensorFlow."""

import random

import numpy as np
import pytest
from pasting import pasted, problem_with

from padcheck import api
from padcheck.backends.call import Unsupported
from padcheck.backends.calls.signature import signature_of
from padcheck.backends.registry import backend_from
from padcheck.backends.tensorflow.calls import READER

ROW, IMAGE = [1, 1, 4, 1], [1, 4, 4, 1]
ONES = {"filter": [1, 2], "weights": "ones"}


def values(case):
    return case.in_layout(case.answer(case.tensors()).values).ravel()


def spelled(case, backend="tensorflow"):
    return backend_from(backend).spell_case(case, case.tensors())


@pytest.mark.parametrize(
    ("call", "shape", "keys", "right"),
    [
        ("tf.image.resize(x, [1, 8])", ROW, {}, [1, 1.25, 1.75, 2.25, 2.75, 3.25, 3.75, 4]),
        ("tf.image.resize(x, (1, 2), tf.image.ResizeMethod.NEAREST_NEIGHBOR)", [1, 4, 1], {}, [2, 4]),
        ("tf.image.resize(x, [1, 2], antialias=True)", ROW, {}, [12 / 7, 23 / 7]),
        ("tf.image.resize(x, [2, 9], preserve_aspect_ratio=True, method='area')", IMAGE, {}, [3.5, 5.5, 11.5, 13.5]),
        ("tf.image.resize_images(x, [1, 8])", ROW, {}, [1, 1.5, 2, 2.5, 3, 3.5, 4, 4]),
        ("tf.image.resize_images(x, [1, 2], 1)", ROW, {}, [1, 3]),
        ("tf.image.resize(x, [1, 3], align_corners=True)", ROW, {}, [1, 2.5, 4]),
        ("tf.compat.v1.image.resize_bilinear(x, [1, 2], half_pixel_centers=True)", ROW, {}, [1.5, 3.5]),
        ("tf.image.resize_with_pad(x, 2, 4)", ROW, {}, [1, 2, 3, 4, 0, 0, 0, 0]),
        ("tf.image.resize_with_crop_or_pad(x, 2, 1)", ROW, {}, [2, 0]),
        ("tf.image.central_crop(x, 0.5)", [4, 4, 1], {}, [6, 7, 10, 11]),
        ("tf.image.crop_to_bounding_box(x, 1, 2, 1, 2)", IMAGE, {}, [7, 8]),
        ("tf.image.pad_to_bounding_box(x, 0, 2, 1, 7)", ROW, {}, [0, 0, 1, 2, 3, 4, 0]),
        ("tf.image.crop_and_resize(x, [[0, 0, 1, 1]], [0], [1, 3])", ROW, {}, [1, 2.5, 4]),
        ("tf.pad(x, [[0, 0], [2, 1]], 'reflect')", [1, 3], {}, [3, 2, 1, 2, 3, 2]),
        ("tf.pad(x, [[1, 0]], 'CONSTANT', 7)", [2], {}, [7, 1, 2]),
        ("tf.compat.v1.pad(x, [[1, 0]], 'CONSTANT', 'seven')", [2], {}, [0, 1, 2]),
        ("tf.nn.avg_pool2d(x, 3, 2, 'SAME')", IMAGE, {}, [6, 7.5, 12, 13.5]),
        ("tf.nn.max_pool(value=x, ksize=[1, 2, 2, 1], strides=[1, 2, 2, 1], padding='VALID')", IMAGE, {}, [6, 8, 14, 16]),
        ("tf.nn.max_pool1d(x, 2, 2, [[0, 0], [0, 0], [1, 0]], 'NCW')", [1, 1, 4], {}, [1, 3]),
        ("tf.nn.pool(x, [2], 'AVG', dilations=[2])", [1, 4, 1], {}, [2, 3]),
        ("y, at = tf.nn.max_pool_with_argmax(x, [1, 3], 2, 'SAME')", ROW, {}, [3, 4]),
        ("tf.nn.conv2d(x, w, 1, 'SAME')", ROW, ONES, [3, 5, 7, 4]),
        ("tf.nn.atrous_conv2d(x, w, 2, 'VALID')", ROW, ONES, [4, 6]),
        ("tf.nn.conv2d_transpose(x, w, [1, 1, 7, 1], [1, 2])", ROW, ONES, [1, 1, 2, 2, 3, 3, 4]),
        ("tf.nn.conv1d_transpose(x, w, [1, 4, 1], 2, 'VALID')", [1, 2, 1], {"filter": 1, "weights": "ones"}, [1, 0, 2, 0]),
        ("tf.nn.separable_conv2d(x, a, b, [1, 1, 1, 1], 'VALID')", [1, 1, 2, 2], ONES | {"out_channels": 1}, [10]),
        ("tf.layers.conv2d(x, 1, (1, 2), padding='same')", ROW, {"weights": "ones", "bias": 1}, [4, 6, 8, 5]),
        ("tf.layers.MaxPooling1D(2, 2, data_format='channels_first')(x)", [1, 1, 4], {}, [2, 4]),
    ],
)  # fmt: skip
def test_everyday_calls(call, shape, keys, right):
    case = pasted(call, shape, input="ramp", **keys)
    assert case.call.framework == "TensorFlow"
    np.testing.assert_allclose(values(case), right)


@pytest.mark.parametrize(
    ("call", "filter", "read"),
    [
        ("tf.nn.conv2d(x, w, 1, 'SAME')", [3, 2, 4, 8], (1, 8)),
        ("tf.nn.conv2d(x, w, 1, 'SAME')", [3, 2, 2, 8], (2, 8)),
        ("tf.nn.depthwise_conv2d(x, w, [1, 1, 1, 1], 'SAME')", [3, 2, 4, 3], (4, 12)),
        ("tf.nn.conv2d_transpose(x, w, [1, 5, 5, 8], 1)", [3, 2, 8, 4], (1, 8)),
        ("tf.nn.conv2d_transpose(x, w, [1, 5, 5, 8], 1)", [3, 2], (1, 8)),
    ],
)
def test_filter_may_be_the_whole_shape(call, filter, read):
    case = pasted(call, [1, 5, 5, 4], filter=filter)
    assert (case.filter, case.groups, case.out_channels) == ((3, 2), *read)


@pytest.mark.parametrize(
    ("call", "keys", "says"),
    [
        ("tf.nn.max_pool2d(x, 2, 2, 'same')", {}, "padding: got 'same'; it takes one of 'SAME'"),
        ("tf.nn.max_pool2d(x, 2, 2)", {}, "padding: missing"),
        ("tf.nn.max_pool2d(x, [1, 1, 1, 2], 1, 'VALID')", {}, "ksize: it acts on C of NHWC"),
        ("tf.nn.avg_pool2d(x, 2, 2, [[0, 0], [1, 1], [1, 1], [0, 0]])", {}, "it takes one of"),
        ("tf.nn.conv2d(x, w, 1, 'SAME')", {}, "doesn't say how large its weights are"),
        ("tf.nn.conv2d(x, filter=w, filters=w, padding='SAME')", ONES, "another name for filter"),
        ("tf.nn.depthwise_conv2d(x, w, 1, 'SAME')", ONES, "strides: got 1; it takes a list of 4"),
        ("tf.nn.conv2d_transpose(x, w, [1, 8, 9, 1], 2)", ONES, "9 cells on W can't give the input; use 7 to 8"),
        ("tf.nn.conv2d_transpose(x, w, [2, 8, 8, 1], 2)", ONES, "its batch is 2"),
        ("tf.nn.conv2d_transpose(x, w, [1, 8, 8, 2], 2)", {"filter": [2, 2, 3, 1]}, "the weights are for 3"),
        ("tf.image.resize(x, 8)", {}, "size: got 8; it takes a list of 2"),
        ("tf.image.resize(x, [8, 8], 'linear')", {}, "it takes one of 'nearest', 'bilinear'"),
        ("tf.image.resize_area(x, [2, 2], True)", {}, "align_corners: it gives the areas"),
        ("tf.image.resize_bilinear(x, [2, 2], True, half_pixel_centers=True)", {}, "keep one"),
        ("tf.image.crop_to_bounding_box(x, 1, 0, 4, 4)", {}, "the box ends at 5, past the image's 4"),
        ("tf.image.crop_and_resize(x, boxes, [0], [2, 2])", {}, "value padcheck can't know"),
        ("tf.pad(x, [[0, 0], [-1, 0], [0, 0], [0, 0]])", {}, "from 0 up"),
        ("tf.layers.conv2d(x, 8, 3, activation=tf.nn.relu)", {}, "activation: it changes the values"),
        ("tf.nn.fractional_max_pool(x, 1.5)", {}, "at random"),
        ("tf.raw_ops.MaxPoolGrad(grad=g)", {}, "grad: input"),
        ("tf.raw_ops.Pad(x, [[0, 0]])", {}, "it takes 0 arguments by position"),
    ],
)  # fmt: skip
def test_problems(call, keys, says):
    assert says in " ".join(problem_with(call, IMAGE, **keys).split())


@pytest.mark.parametrize(
    ("call", "framework"),
    [
        ("tf.pad(x, [[0, 0], [1, 1], [1, 1], [0, 0]])", "TensorFlow"),
        ("tf.pad(x, [[0, 0], [1, 1], [1, 1], [0, 0]], 5)", "TF.js"),
        ("tf.pad(x, [[0, 0], [1, 1], [1, 1], [0, 0]], -Infinity)", "TF.js"),
        ("tf.layers.conv2d(x, 2, 3)", "TensorFlow"),
        ("tf.layers.conv2d({filters: 2, kernelSize: 3})", "TF.js"),
        ("tf.keras.layers.Conv2D(2, 3)", "Keras"),
    ],
)
def test_who_gets_a_shared_name(call, framework):
    assert pasted(call, IMAGE).call.framework == framework


@pytest.mark.parametrize(
    ("call", "keys", "code"),
    [
        ("tf.image.resize(img, (8, 4))", {}, "y = tf.image.resize(x, (8, 4))"),
        ("tf.image.resize_images(x, [8, 4])", {}, "y = tf.compat.v1.image.resize_images(x, [8, 4])"),
        ("tf.nn.conv2d(x, filter=k, padding='SAME')", ONES, "y = tf.compat.v1.nn.conv2d(x, filter=w, padding='SAME')"),
    ],
)  # fmt: skip
def test_it_runs_as_pasted_or_where_tf1_now_is(call, keys, code):
    assert spelled(pasted(call, IMAGE, **keys)).code == code


def test_tf_layers_says_that_it_ran_as_another_call():
    call = spelled(pasted("tf.layers.max_pooling2d(x, 2, 2)", IMAGE))
    assert "tf.nn.max_pool2d(" in call.code
    assert "tf.layers is gone" in call.remark


@pytest.mark.parametrize(
    ("call", "keys", "backend", "obstacle"),
    [
        ("tf.nn.convolution(x, w, 2, 'SAME', dilations=2)", ONES, "tensorflow", "forbidden"),
        ("tf.nn.pool(x, [2, 2], 'MAX', padding='SAME', dilations=[2, 2])", {}, "tensorflow", "forbidden"),
        ("tf.nn.pool(x, [1, 1], 'MAX', [2, 2])", {}, "tensorflow", "inexpressible"),
        ("tf.pad(x, [[0, 0], [4, 0], [0, 0], [0, 0]], 'REFLECT')", {}, "tensorflow", "forbidden"),
        ("tf.image.resize(x, [2, 2], 'area')", {"grad": "input"}, "tensorflow", "inexpressible"),
        ("tf.image.resize_with_pad(x, 2, 3, 'lanczos3')", {}, "tensorflow-xla", "inexpressible"),
    ],
)  # fmt: skip
def test_what_tensorflow_rules_out_is_unsupported_there(call, keys, backend, obstacle):
    with pytest.raises(Unsupported) as raised:
        spelled(pasted(call, IMAGE, **keys), backend)
    assert raised.value.obstacle == obstacle


@pytest.mark.parametrize(
    ("keys", "call"),
    [
        ({"op": "resize_bilinear", "size": [3, 5]}, "tf.image.resize_bilinear(x, [3, 5])"),
        ({"op": "resize_with_pad", "target_height": 2, "target_width": 4}, "tf.image.resize_with_pad(x, 2, 4)"),
        ({"op": "max_pool_with_argmax", "ksize": 2, "strides": 2, "padding": "same"}, "tf.nn.max_pool2d(x, 2, 2, 'SAME')"),
        ({"op": "atrous_conv2d", "filter": 2, "rate": 2, "padding": "SAME"}, "tf.nn.conv2d(x, w, 1, 'SAME', dilations=2)"),
    ],
)  # fmt: skip
def test_a_name_that_is_only_tensorflows_takes_its_keys(keys, call):
    beside = {key: keys[key] for key in keys.keys() & {"filter"}}
    named, called = api.case(shape=IMAGE, **keys), pasted(call, IMAGE, **beside)
    assert values(named).tolist() == values(called).tolist()


def test_no_argument_of_any_type_gives_a_traceback():
    draw = random.Random(0)
    plausible = {"padding": "'SAME'", "strides": "[1, 1, 1, 1]", "ksize": "2", "size": "[2, 3]"}
    plausible |= dict.fromkeys(["input", "value", "image", "images", "inputs", "filter"], "x")
    odd = ["x", "None", "0", "-1", "2", "1.5", "1e999", "True", "''", "'NCHW'", "[]", "[2, 2]"]
    odd += ["[[1, 1]]", "[None, 1]", "{'a': 1}", "[[0, 0], [1, 1], [1, 1], [0, 0]]", "10" * 30]
    refusals = 0
    for name, function in READER.functions.items():
        signature = signature_of(function.parameters)
        for _ in range(4 if function.op else 0):
            chosen = [n for n in signature.names if n not in signature.defaults or draw.random() < 0.2]  # fmt: skip
            listed = [f"{n}={(draw.random() < 0.8 and plausible.get(n)) or draw.choice(odd)}" for n in chosen]  # fmt: skip
            keys = {"filter": 2} if "conv" in function.op and "layers" not in name else {}
            try:
                pasted(f"{name}({', '.join(listed)})", IMAGE, **keys)
            except api.BadInput:
                refusals += 1
    assert refusals > 300
