"""What TF.js's pasted calls are read as. No test here starts it."""

import numpy as np
import pytest
from pasting import pasted, problem_with

from padcheck.backends.call import Unsupported
from padcheck.backends.registry import backend_from

IMAGE, ROW = [1, 4, 4, 1], [1, 1, 4, 1]


def right(call, shape, **keys):
    made = pasted(call, shape, **{"input": "ramp"} | keys)
    return made.in_layout(made.answer(made.tensors()).values).ravel().tolist()


def code_of(call, shape, **keys):
    made, backend = pasted(call, shape, **keys), backend_from("tfjs-cpu")
    return backend.spell_case(made, made.tensors()).code


@pytest.mark.parametrize(
    ("call", "shape", "keys", "expected"),
    [
        ("tf.maxPool3d(x, 1, [1,1,2], 'same')", [1, 1, 1, 4, 1], {}, [1, 3]),
        ("tf.maxPool(x, 3, 2, 0, 'ceil')", IMAGE, {}, [11, 12, 15, 16]),
        ("tf.maxPool(x, 3, 2, 0, 'round')", IMAGE, {}, [11, 12, 15, 16]),
        ("tf.maxPool(x, 3, 3, 0, 'round')", IMAGE, {}, [11]),
        ("tfjs.avgPool(x, 3, 2, 1)", [4, 4, 1], {}, [3.5, 5, 9.5, 11]),
        ("tf.pool(x, [1, 2], 'max', 'valid', [1, 2])", ROW, {}, [3, 4]),
        ("const {result, indexes} = tf.maxPoolWithArgmax(x, 2, 2, 'valid');", IMAGE, {}, [6, 8, 14, 16]),
        ("tf.conv1d(x, w, 2, 'same')", [4, 1], {"weights": [1, 10, 100]}, [321, 43]),
        ("tf.conv1d(x, w, 2, [[0, 0], [0, 0], [1, 0], [0, 0]])", [4, 1], {"weights": [1, 10]}, [10, 32]),
        ("tf.conv2d(x, w, 2, 'valid', 'NCHW')", [1, 1, 4, 4], {"filter": [1, 1, 1, 2], "weights": [1, 10]}, [1, 3, 9, 11, 10, 30, 90, 110]),
        ("tf.fused.conv2d({x, filter: w, strides: 1, pad: 0, bias: b})", ROW, {"weights": [[1, 1]], "bias": 10}, [13, 15, 17]),
        ("tf.depthwiseConv2d(x, w, 1, 'valid')", [1, 1, 2], {"filter": [1, 1, 2, 2], "weights": "ramp"}, [1, 2, 6, 8]),
        ("tf.separableConv2d(x, d, p, 1, 'valid')", [1, 1, 2], {"filter": [1, 1, 2, 2], "out_channels": 1, "weights": "ramp"}, [55]),
        ("tf.conv2dTranspose(x, w, [1, 3, 1], [1, 2], 'same')", [1, 2, 1], {"weights": [[1, 10, 100]]}, [10, 102, 20]),
        ("tf.pad1d(x, [1, 2], -Infinity)", [2], {}, [-np.inf, 1, 2, -np.inf, -np.inf]),
        ("tfjs.pad(x, [[0, 0], [1, 0]], 9)", [2, 1], {}, [9, 1, 9, 2]),
        ("tf.mirrorPad(x, [[0, 2]], 'symmetric')", [3], {}, [1, 2, 3, 3, 2]),
        ("tf.image.resizeBilinear(x, [1, 4])", [1, 2, 1], {}, [1, 1.5, 2, 2]),
        ("tf.image.resizeBilinear(x, [1, 3], /* alignCorners */ true)", [1, 2, 1], {}, [1, 1.5, 2]),
        ("tf.image.resizeBilinear(x, [1, 4], undefined, true)", [1, 2, 1], {}, [1, 1.25, 1.75, 2]),
        ("tf.image.resizeNearestNeighbor(x, [1, 3.0])", ROW, {}, [1, 2, 3]),
        ("tf.image.cropAndResize(x, [[0, 0, 1, 2]], [0], [1, 3], 'nearest', -1)", ROW, {}, [1, 4, -1]),
        ("tf.layers.maxPooling2d({})", IMAGE, {}, [6, 8, 14, 16]),
        ("tf.layers.avgPool1d({poolSize: 3, strides: null, padding: 'same'}).apply(x)", [1, 4, 1], {}, [1.5, 3.5]),
        ("tf.layers.globalMaxPool2d({dataFormat: 'channelsFirst'})", [1, 2, 2, 1], {}, [2, 4]),
        ("tf.layers.conv1d({inputShape: [4, 1], filters: 1, kernelSize: 2, kernelInitializer: 'varianceScaling'})", [1, 4, 1], {"weights": "ones"}, [3, 5, 7]),
        ("tf.layers.conv2dTranspose({filters: 1, kernelSize: 1, strides: [1, 2]})", [1, 1, 2, 1], {"weights": "ones"}, [1, 0, 2, 0]),
        ("tf.layers.zeroPadding2d({padding: [0, 1]})", ROW, {}, [0, 1, 2, 3, 4, 0]),
        ("tf.layers.cropping2D({cropping: [[1, 2], [2, 0]]})", IMAGE, {}, [7, 8]),
        ("tf.layers.centerCrop({height: 1, width: 2})", [4, 4, 1], {}, [6, 7]),
        ("tf.layers.upSampling2d({size: [1, 2]})", [1, 1, 2, 1], {}, [1, 1, 2, 2]),
        ("tf.layers.resizing({height: 1, width: 3})", [1, 2, 1], {}, [1, 1.5, 2]),
    ],
)  # fmt: skip
def test_a_call_gives_what_it_does_in_tfjs(call, shape, keys, expected):
    assert pasted(call, shape, **keys).call.framework == "TF.js"
    assert right(call, shape, **keys) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("tf.maxPool(x, 2, strides=2, pad='same')", "strides: JavaScript has no named arguments"),
        ("tf.maxPool(x, (2, 3), 2, 'same')", "write a list as [a, b]"),
        ("tf.maxPool(x, 2, 2, 'SAME')", "pad: got 'SAME'"),
        ("tf.maxPool(x, 2, 2)", "pad: missing"),
        ("tf.maxPool(x, 2, 2, 0, null, 1)", "it takes 5 arguments, not 6"),
        ("tf.maxPool(x, 2, 2, 'same', 'ceil')", "dimRoundingMode: is refused beside 'same'"),
        ("tf.maxPool(x, [2, 3], 3, 0, 'round')", "dimRoundingMode: here it rounds one axis up"),
        ("tf.maxPool(x, 2, 2, [[1, 0], [0, 0], [0, 0], [0, 0]])", "pad: it pads N"),
        ("tf.conv2d(x, w, 3, 0, 'NHWC', 1, 'ceil')", "dimRoundingMode: it gives the convolution"),
        ("tf.conv2d(x, w, 1, 'same', null)", "dataFormat: got None"),
        ("tf.conv2dTranspose(x, w, [2, 8, 8, 1], 2, 'same')", "outputShape: its N is 2"),
        ("tf.fused.conv2d({x, filter, strides: 1, pad: 0, activation: 'relu'})", "activation: it changes"),
        ("tf.fused.conv2d({x, filter, strides, pad: 0})", "strides: strides is a name"),
        ("tf.pad2d(x, [[1, 1], [1, 1]])", "is for 2-D tensors"),
        ("tfjs.pad(x, [[0, 0], [-1, 0], [0, 0], [0, 0]])", "paddings: got"),
        ("tf.image.resizeBilinear(x, [2, 2], true, true)", "halfPixelCenters: is refused"),
        ("tf.image.cropAndResize(x, boxes, [0], [2, 2])", "boxes: boxes is a name"),
        ("tf.layers.conv2d({filters: 2, kernelSize: 3, activation: 'relu'})", "activation: it changes"),
        ("tf.layers.conv2d({filters: 2, kernelSize: 3, stride: 2})", "did you mean strides?"),
        ("tf.layers.conv2d({filters: 2, kernelSize: 3, weights: [w]})", "weights: remove it"),
        ("tf.layers.maxPooling2d()", "it takes one object"),
        ("tf.layers.upSampling2d({size: 2})", "size: got 2"),
        ("tf.layers.centerCrop({height: 5, width: 2})", "height: above the input's"),
        ("tf.layers.resizing({height: 2, width: 3, cropToAspectRatio: true})", "cropToAspectRatio: it keeps"),
        ("tf.layers.convLstm2d({filters: 2, kernelSize: 3})", "recurrent"),
        ("tf.dilation2d(x, w, 1, 'same')", "takes the maximum"),
    ],
)  # fmt: skip
def test_what_cant_be_read_is_refused_by_name(call, words):
    keys = {"filter": 2} if "(x, w" in call or "{x, f" in call else {}
    assert words in problem_with(call, IMAGE, **keys)


def test_a_call_is_sent_as_it_was_pasted():
    assert code_of("y = tfjs.avgPool(image, 2, [1, 2], 1, undefined)", [4, 4, 1]) == (
        "const y = tf.avgPool(x.squeeze([0]), 2, [1, 2], 1, undefined).expandDims(0);"
    )
    assert code_of("tf.layers.conv2d({filters: 2, kernelSize: 3, name: 'a b'})", IMAGE) == (
        "const y = tf.layers.conv2d({filters: 2, kernelSize: 3, weights: [w, b]}).apply(x);"
    )


@pytest.mark.parametrize(
    ("call", "shape"),
    [
        ("tf.conv2d(x, w, 2, 'same', 'NHWC', 2)", IMAGE),
        ("tf.conv1d(x, w, 1, 'same', 'NCW')", [1, 1, 4]),
        ("tf.conv3d(x, w, 1, 1)", [2, 2, 2, 1]),
        ("tf.mirrorPad(x, [[0, 3]], 'reflect')", [3]),
    ],
)
def test_what_the_docs_forbid_is_unsupported(call, shape):
    with pytest.raises(Unsupported) as raised:
        code_of(call, shape, **({"filter": 2} if "x, w" in call else {}))
    assert raised.value.obstacle == "forbidden"


def test_a_layer_that_samples_unlike_keras_says_so():
    (warning,) = pasted("tf.layers.upSampling2d({interpolation: 'bilinear'})", IMAGE).warnings
    assert "coordinates: asymmetric" in warning
    assert pasted("tf.layers.upSampling2d({})", IMAGE).warnings == ()
