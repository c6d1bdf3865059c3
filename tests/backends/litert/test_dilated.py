"""SPACE_TO_BATCH_ND, a window and BATCH_TO_SPACE_ND; names; and the flow of data."""

import numpy as np
import pytest
from tflite_files import Tflite, interpreted, ints, numbers

from padcheck.backends.model import case_of
from padcheck.backends.model_files import load_model

pytestmark = pytest.mark.heavy

IMAGE, ROW = (2, 9, 8, 2), (1, 11, 2)
W = numbers(3, 3, 2, 2)


def around(m, inside, pads=([2, 3], [1, 3]), crops=([0, 1], [0, 1])):
    x = inside(m.op("SPACE_TO_BATCH_ND", m.x, ints(2, 3), ints(*pads)))
    return m.op("BATCH_TO_SPACE_ND", x, ints(2, 3), ints(*crops))


def read(model, tmp_path):
    path = model.save(tmp_path / "model.tflite")
    return path, load_model(path).layers({"image": tuple(model.tensors[0].shape)})


def assert_computes_what_litert_does(path, layers, w=None):
    ((_, keys, *_),) = layers.read
    case, x = case_of(keys), numbers(*keys["shape"])
    w = None if w is None else np.moveaxis(w, -1, 1).reshape(case.w_shape)
    answer = case.answer(case.tensors()._replace(x=case.from_layout(x), w=w))
    np.testing.assert_array_equal(case.in_layout(answer.values), interpreted(path, x))
    assert layers.unread == []
    assert [flow.role for flow in layers.flows] == ["input", "window"]


@pytest.mark.parametrize("options", [{}, {"padding": 0}, {"dilationWFactor": 2}])
def test_a_conv_on_blocks_is_one_dilated_conv(tmp_path, options):
    around(model := Tflite(IMAGE), lambda x: model.conv(x, W, **options))
    assert_computes_what_litert_does(*read(model, tmp_path), W)


def test_a_conv_of_one_axis_is_too(tmp_path):
    m, w = Tflite(ROW), numbers(3, 1, 3, 2)
    x = m.op("SPACE_TO_BATCH_ND", m.x, ints(4), ints([8, 1]))
    x = m.op("SQUEEZE", m.conv(m.op("EXPAND_DIMS", x, np.int32(-3)), w), squeezeDims=[1])
    m.op("BATCH_TO_SPACE_ND", x, ints(4), ints([0, 1]))
    path, layers = read(m, tmp_path)
    assert_computes_what_litert_does(path, layers, w)
    assert (layers.read[0].keys["dilation"], layers.read[0].keys["pad"]) == ([4], [[8, 0]])


def pooled(m, x):
    return m.op("MAX_POOL_2D", x, padding=1, strideH=1, strideW=1, filterHeight=2, filterWidth=2)


def test_a_pool_on_blocks_is_one_dilated_pool(tmp_path):
    around(model := Tflite(IMAGE), lambda x: pooled(model, x), pads=([0, 1], [0, 1]))
    assert_computes_what_litert_does(*read(model, tmp_path))


def test_a_bias_and_activations_on_the_blocks_follow_the_conv(tmp_path):
    m = Tflite(IMAGE)
    around(m, lambda x: m.op("ADD", m.conv(x, W), numbers(3), fusedActivationFunction=3))
    flows = read(m, tmp_path)[1].flows
    assert [flow.role for flow in flows] == ["input", "window", "cellwise", "rectifier"]
    assert {flow.shape for flow in flows[1:]} == {(2, 9, 8, 3)}


NO_DILATIONS = {
    "strided": lambda m: around(m, lambda x: m.conv(x, W, strideH=2)),
    "two convs": lambda m: around(m, lambda x: m.conv(m.conv(x, W), numbers(2, 1, 1, 3))),
    "cropped": lambda m: around(m, lambda x: m.conv(x, W), crops=([3, 0], [0, 0])),
    "pools zeros": lambda m: around(m, lambda x: pooled(m, x)),
    "activation first": lambda m: around(m, lambda x: m.conv(m.op("LOGISTIC", x), W)),
    "bias by place": lambda m: around(m, lambda x: m.op("ADD", m.conv(x, W), numbers(3, 3))),
    "reshaped": lambda m: around(m, lambda x: m.conv(m.op("RESHAPE", x, ints(12, 4, 7, 2)), W)),
    "used twice": lambda m: around(m, lambda x: m.op("ADD", x, m.conv(x, numbers(2, 1, 1, 2)))),
}


@pytest.mark.parametrize("name", NO_DILATIONS)
def test_anything_else_on_blocks_is_listed_and_later_layers_are_read(tmp_path, name):
    model = Tflite(IMAGE)
    model.op("RESIZE_BILINEAR", NO_DILATIONS[name](model), ints(3, 3))
    layers = read(model, tmp_path)[1]
    assert [layer.node for layer in layers.read] == ["RESIZE_BILINEAR"]
    assert layers.unread
    assert all("BATCH" in reason for _, reason in layers.unread)
    assert layers.stops == []


def test_a_layer_goes_by_its_own_part_of_a_fused_name(tmp_path):
    m, scopes = Tflite(IMAGE), "net.Net/" + "torch.nn.modules.container.Sequential_a/" * 3
    x = m.conv(m.x, W, name="net/re_lu/Relu6;net/bn/batchnorm/mul_1;net/stem/convolution;1")
    x = m.op("PAD", x, ints([0, 0], [1, 1], [1, 1], [0, 0]), name="net/Conv2d_dw;2")
    x = m.conv(x, numbers(2, 1, 1, 3), name="net/Conv2d_dw;3")
    m.conv(x, W, name=f"{scopes}ReLU_1;;{scopes}Conv2d_0;")
    assert [layer.node for layer in read(m, tmp_path)[1].read] == [
        "net/stem/convolution",
        "net/Conv2d_dw (operator 1)",
        "net/Conv2d_dw (operator 2)",
        "torch.nn.modules.container.Sequential_a/Conv2d_0",
    ]


def test_the_flow_has_fused_activations_and_no_weights(tmp_path):
    m = Tflite((1, 2, 6, 6))
    w = m.op("DEQUANTIZE", W.astype(np.float16), held=("float32", None))
    x = m.op("TRANSPOSE", m.x, ints(0, 2, 3, 1))
    x = m.op("CONV_2D", x, w, numbers(3), strideH=1, strideW=1, fusedActivationFunction=1)
    m.op("MEAN", m.op("SLICE", x, ints(0, 1, 0, 0), ints(-1, 4, -1, -1)), ints(1, -2))
    flows = read(m, tmp_path)[1].flows
    assert [(flow.role, flow.axes) for flow in flows] == [
        ("input", ()),
        ("transpose", (0, 2, 3, 1)),
        ("window", ()),
        ("rectifier", ()),
        ("slice", ()),
        ("mean", (1, 2)),
    ]
    assert [flow.inputs for flow in flows[1:]] == [(flow,) for flow in flows[:-1]]
    assert flows[4].spans[1] == range(1, 5)


@pytest.mark.parametrize(("place", "is_resize"), [(3, True), (2, False)])
def test_tiles_that_repeat_each_pixel_flow_as_a_resize_and_are_no_layer(tmp_path, place, is_resize):
    m = Tflite((1, 3, 3, 2))
    x = m.op("TILE", m.op("EXPAND_DIMS", m.x, np.int32(2)), ints(1, 1, 2, 1, 1))
    x = m.op("EXPAND_DIMS", m.op("RESHAPE", x, ints(1, 6, 3, 2)), np.int32(place))
    m.op("RESHAPE", m.op("TILE", x, 1 + 2 * np.eye(5, dtype=np.int32)[place]), ints(1, 6, 9, 2))
    path, layers = read(m, tmp_path)
    x = numbers(1, 3, 3, 2)
    assert np.array_equal(interpreted(path, x), x.repeat(2, 1).repeat(3, 2)) == is_resize
    windows = [flow.keys["size"] for flow in layers.flows if flow.keys]
    assert (windows, layers.read) == ([[6, 9]] if is_resize else [], [])
