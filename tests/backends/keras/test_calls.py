"""Reading Keras's calls, with no framework."""

from random import Random

import pytest
from pasting import pasted, problem_with

from padcheck import api
from padcheck.backends.call import Unsupported
from padcheck.backends.calls.signature import signature_of
from padcheck.backends.keras.calls import READER
from padcheck.backends.readers import Site, owners_of
from padcheck.backends.registry import backend_from

ONES = {"weights": "ones"}


def on_a_ramp(call, shape, **keys):
    made = pasted(call, shape, input="ramp", **keys)
    values = made.in_layout(made.answer(made.tensors()).values)
    return list(values.shape), values.ravel().tolist()


def code_for(call, shape, backend="keras-jax", **keys):
    made = pasted(call, shape, **keys)
    return backend_from(backend).spell_case(made, made.tensors()).code


@pytest.mark.parametrize(
    ("call", "shape", "keys", "result"),
    [
        ("layers.Conv1D(1, 2)", [1, 3, 1], ONES, ([1, 2, 1], [3, 5])),
        ("layers.Conv1D(1, 2, padding='causal', dilation_rate=2)", [1, 4, 1], ONES, ([1, 4, 1], [1, 2, 4, 6])),
        ("layers.Convolution1D(1, 2, 1, 'SAME', 'channels_first')(x)", [1, 1, 3], ONES, ([1, 1, 3], [3, 5, 3])),
        ("layers.Conv1DTranspose(1, 3, 2, 'same')", [1, 2, 1], ONES, ([1, 4, 1], [1, 1, 3, 2])),
        ("layers.Conv1DTranspose(1, 3, 2, 'same', 0)", [1, 2, 1], ONES, ([1, 3, 1], [1, 3, 2])),
        ("layers.Conv1DTranspose(1, 1, 2)", [1, 2, 1], ONES, ([1, 4, 1], [1, 0, 2, 0])),
        ("layers.DepthwiseConv1D(2, depth_multiplier=2)", [1, 2, 2], ONES, ([1, 1, 4], [4, 4, 6, 6])),
        ("layers.SeparableConv1D(1, 2)", [1, 2, 2], ONES | {"bias": [5]}, ([1, 1, 1], [15])),
        ("ops.conv(x, k, padding='same')", [1, 3, 1], {"weights": [1, 10]}, ([1, 3, 1], [21, 32, 3])),
        ("ops.separable_conv(x, d, p)", [1, 2, 2], ONES | {"filter": [2, 2, 3], "out_channels": 1}, ([1, 1, 1], [30])),
        ("tf.keras.layers.MaxPool1D()", [1, 5, 1], {}, ([1, 2, 1], [2, 4])),
        ("layers.AvgPool2D(3, 2, 'same')", [1, 4, 4, 1], {}, ([1, 2, 2, 1], [6, 7.5, 12, 13.5])),
        ("keras.ops.nn.adaptive_average_pool(x, 2)", [1, 3, 1], {}, ([1, 2, 1], [1.5, 2.5])),
        ("layers.GlobalMaxPool2D()", [1, 2, 2, 2], {}, ([1, 1, 1, 2], [7, 8])),
        ("layers.ZeroPadding1D((1, 0))", [1, 2, 1], {}, ([1, 3, 1], [0, 1, 2])),
        ("layers.ZeroPadding2D((1, 0))", [1, 1, 1, 1], {}, ([1, 3, 1, 1], [0, 1, 0])),
        ("layers.Cropping1D()", [1, 4, 1], {}, ([1, 2, 1], [2, 3])),
        ("ops.pad(x, (1, 2), 'reflect')", [3], {}, ([6], [2, 1, 2, 3, 2, 1])),
        ("ops.image.crop_images(x, 1, None, None, 0, 1, 2)", [3, 3, 1], {}, ([1, 2, 1], [5, 6])),
        ("layers.CenterCrop(1, 1)", [1, 4, 1], {}, ([1, 1, 1], [2])),
        ("layers.CenterCrop(2, 2)", [1, 4, 1], {}, ([2, 2, 1], [2, 2, 2, 2])),
        ("layers.UpSampling2D((1, 2), interpolation='bilinear')", [1, 1, 2, 1], {}, ([1, 1, 4, 1], [1, 1.25, 1.75, 2])),
        ("layers.Resizing(1, 2, 'nearest')", [1, 4, 1], {}, ([1, 2, 1], [2, 4])),
        ("layers.Resizing(3, 3, pad_to_aspect_ratio=True, fill_value=9)", [1, 3, 1], {}, ([3, 3, 1], [9, 9, 9, 1, 2, 3, 9, 9, 9])),
    ],
)  # fmt: skip
def test_a_call_means_what_it_does_in_keras(call, shape, keys, result):
    assert on_a_ramp(call, shape, **keys) == result


def test_a_transposed_layer_multiplies_the_size_by_its_stride():
    made = pasted("layers.Conv2DTranspose(8, 3, 2, 'same')", [1, 5, 4, 3])
    assert (made.call.framework, made.layout, made.y_shape) == ("Keras", "NHWC", (1, 8, 10, 8))


@pytest.mark.parametrize("name", ["AvgPool2D", "Conv2DTranspose"])
def test_these_names_are_kerass_alone(name):
    assert {owner.framework for owner in owners_of(name)} == {"Keras"}


def test_a_name_with_keys_takes_kerass_defaults():
    (owner,) = owners_of("AvgPool2D")
    keys = owner.read_keys({"pool_size": 3}, Site((6, 6))).keys
    assert keys == {"op": "avg_pool", "filter": [3, 3], "stride": [3, 3], "pad": "valid", "layout": "HW"}  # fmt: skip


def test_what_cant_change_the_result_is_accepted_and_never_sent():
    inert = "name='a', input_shape=(4, 4, 1), kernel_initializer=init, bias_regularizer={'module': 'os'}, dtype=tf.float32"
    code = code_for(f"layers.Conv2D(2, 3, activation='linear', {inert})", [1, 4, 4, 1])
    assert code.startswith("conv = keras.layers.Conv2D(2, 3, activation='linear')\n")


def test_a_global_pool_says_that_it_drops_axes():
    assert "only the axes N and C" in pasted("layers.GlobalAvgPool1D()", [1, 3, 2]).warnings[0]
    assert not pasted("layers.GlobalAvgPool1D(keepdims=True)", [1, 3, 2]).warnings


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        ("layers.Conv2D(8, 3, activation='relu')", "activation: it changes the values"),
        ("layers.Conv2D(8, 3, activation=tf.nn.relu)", "activation: it changes the values"),
        ("layers.Conv2D(8, 3, dtype='float16')", "dtype: it may compute in another type"),
        ("layers.Conv2D(8, 3, lora_rank=2)", "lora_rank: it may change the result"),
        ("layers.Conv2D(8, 3, padding='causal')", "padding: got 'causal'"),
        ("layers.Conv2D(8, 3, stride=2)", "did you mean strides?"),
        ("layers.Conv1D(8, 3)", "its input is NWC"),
        ("layers.Conv2DTranspose(8, 3, 2, output_padding=2)", "less than the stride"),
        ("layers.AvgPool2D()", "pool_size: missing"),
        ("layers.ConvLSTM2D(8, 3)", "a recurrent layer"),
        ("layers.ZeroPadding2D(-1)", "padding: got -1"),
        ("layers.Resizing(2, 2, 'area')", "interpolation: got 'area'"),
        ("layers.Resizing(2, 2, 'nearest', True, True)", "keep one of them"),
        ("ops.pad(x, 1)", "axes that can't be the spatial ones"),
        ("ops.pad(x, [[0, 0], [1, 1], [1, 1], [0, 0]], 'mean')", "mode: it works the padding out"),
        ("ops.image.pad_images(x, 1, 1)", "exactly two of top_padding"),
        ("ops.image.pad_images(x, 1, 1, target_height=4, target_width=9)", "at least 5"),
        ("ops.image.crop_images(x, 1, 1, target_height=4, target_width=2)", "at most 3"),
        ("ops.image.scale_and_translate(x, (1, 8, 4, 2), [2], [1], (1,), 'linear')", "translation: it shifts"),
    ],
)  # fmt: skip
def test_a_call_is_refused_by_its_argument(call, problem):
    assert problem in problem_with(call, [1, 4, 4, 2])


@pytest.mark.parametrize(
    ("call", "backend"),
    [
        ("layers.Conv1DTranspose(1, 2, 2, dilation_rate=2)", "keras-jax"),
        ("layers.DepthwiseConv1D(2, 2, dilation_rate=2)", "keras-jax"),
        ("layers.SeparableConv1D(1, 2, 2, dilation_rate=2)", "keras-jax"),
        ("ops.pad(x, [[0, 0], [1, 1], [0, 0]], 'wrap')", "keras-torch"),
        ("ops.pad(x, [[0, 0], [1, 1], [0, 0]], 'circular')", "keras-jax"),
    ],
)
def test_what_the_docs_forbid_is_not_called(call, backend):
    with pytest.raises(Unsupported) as raised:
        code_for(call, [1, 5, 2], backend)
    assert raised.value.obstacle == "forbidden"


def test_arguments_of_any_type_give_a_case_or_a_message():
    random, outcomes = Random(0), set()
    odd = ["None", "True", "0", "-1", "1.5", "1e999", "10**9", "2147483647", "'same'", "x", "[]", "(1, 2)", "[[1], 2]", "[None, x]", "{'a': 1}"]  # fmt: skip
    for name, function in READER.functions.items():
        signature = signature_of(function.parameters)
        needed = [each for each in signature.names if each not in signature.defaults]
        for _ in range(8 if function.op else 0):
            given = {each: "2" if function.is_layer or "size" in each else "x" for each in needed}
            given[random.choice(signature.names[:9])] = random.choice(odd)
            axes = next((int(each) for each in name if each.isdigit()), 2) + 2
            try:
                pasted(f"{name}({', '.join(map('='.join, given.items()))})", [2] * axes)
                outcomes.add("case")
            except api.BadInput:
                outcomes.add("message")
    assert outcomes == {"case", "message"}
