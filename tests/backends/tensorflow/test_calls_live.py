"""TensorFlow's table of calls, and its pasted calls' other uses, on the installed TensorFlow."""

import inspect
import random
import re
from functools import reduce

import numpy as np
import pytest
from helpers import needs, script_agrees_with_verdict
from pasting import pasted

from padcheck import api
from padcheck.backends.calls.signature import signature_of
from padcheck.backends.tensorflow.calls import READER
from padcheck.engine.judge import live_result

pytestmark = pytest.mark.heavy

LAYERS = [name for name in READER.functions if name.startswith("tf.compat.v1.layers.")]
IMAGE = [1, 6, 6, 2]


@pytest.fixture(scope="module")
def tf():
    needs("tensorflow")
    import tensorflow as tf

    return tf


def found(tf, name):
    """None for TF1's own spellings. Its layers survive only in a private module."""
    if name in LAYERS:
        from tensorflow.python.keras.legacy_tf_layers import convolutional, pooling

        return getattr(pooling if "ooling" in name else convolutional, name.rpartition(".")[2])
    return reduce(lambda module, part: getattr(module, part, None), name.split(".")[1:], tf)


def test_each_parameter_list_is_tensorflows(tf):
    checked = 0
    for name, function in READER.functions.items():
        real = found(tf, name)
        assert real or found(tf, name.replace("tf.", "tf.compat.v1.", 1)), name
        if real is None or not function.op:
            continue
        theirs = [p for p in inspect.signature(real).parameters.values() if p.kind != p.VAR_KEYWORD]
        ours = signature_of(function.parameters)
        names = [n for n in ours.names if (n, "numpy" in name) != ("constant_values", True)]
        assert names == [p.name for p in theirs], name
        for each in theirs:
            default = each.default
            if isinstance(default, tf.DType):
                default = f"tf.{default.name}"
            if each.name != "bias_initializer":
                assert ours.defaults.get(each.name, each.empty) == default, (name, each.name)
        checked += 1
    assert checked > 120


def test_each_constant_is_tensorflows(tf):
    for name, value in READER.constants.items():
        assert found(tf, name) == (found(tf, value) if name == value else value)
        assert found(tf, name) is not None


def test_no_function_of_these_kinds_is_left_out(tf):
    kinds = re.compile("conv(?!er)|pool|pad(?!d)|crop|resize(?!Method)", re.IGNORECASE)
    others = re.compile("Thread|TensorList|Quantized.*(With|And|PerChannel)")
    for module in ("", ".nn", ".image", ".raw_ops"):
        for start in ("tf", "tf.compat.v1") if module != ".raw_ops" else ("tf",):
            names = filter(kinds.search, dir(found(tf, f"{start}{module}")))
            wanted = {f"{start}{module}.{name}" for name in names if not others.search(name)}
            assert wanted - READER.functions.keys() == set()


@pytest.mark.filterwarnings("ignore:.*is deprecated")
@pytest.mark.parametrize("name", LAYERS)
def test_tf_layers_gave_the_reference(tf, name):
    draw, rank = random.Random(name), int(re.findall(r"\d", name)[-1])
    names = signature_of(READER.functions[name].parameters).names
    for _ in range(4):
        window = [[draw.randint(least, 3) for _ in range(rank)] for least in (1, 1)]
        if "eparable" in name or rank == 3:
            # Without oneDNN, unequal strides there and 3-D strides of 3 are known faults.
            window[1] = draw.randint(1, 2)
        arguments = [*([3] if "filters" in names else []), *window, draw.choice(["same", "VALID"])]
        listed = ", ".join(map(repr, arguments))
        call = f"{name}(x, {listed})" if "inputs" in names else f"{name}({listed})(x)"
        case = pasted(call, [2, *[5, 6, 7][:rank], 2])
        own = [step.tensors().w for step in case.chain if step.w_shape]
        order = [*range(2, rank + 2), *([0, 1] if len(own) == 2 else [1, 0])]
        weights = [w.transpose(order) for w in own[:1]]
        weights += [w.transpose(*range(2, rank + 2), 1, 0) for w in own[1:]]
        kernels = [each for each in names if re.match("(kernel|.*wise)_init", each)]
        keywords = {
            kernel: lambda shape, dtype, w=w, **_: tf.constant(w)
            for kernel, w in zip(kernels, weights, strict=True)
        }
        data = case.tensors()
        x, real = tf.constant(case.in_layout(data.x)), found(tf, name)
        y = real(x, *arguments, **keywords) if "inputs" in names else real(*arguments, **keywords)(x)  # fmt: skip
        np.testing.assert_allclose(y, case.in_layout(case.answer(data).values), 1e-5, 1e-3)


@pytest.mark.parametrize(
    ("call", "shape", "keys"),
    [
        ("tf.nn.conv2d(x, w, 2, 'SAME')", IMAGE, {"filter": [3, 3, 2, 4], "grad": "weights"}),
        ("tf.nn.depthwise_conv2d(x, w, [1, 1, 1, 1], 'SAME')", IMAGE, {"filter": [2, 3, 2, 3], "grad": "weights"}),
        ("tf.nn.conv2d_transpose(x, w, [1, 11, 12, 3], 2)", IMAGE, {"filter": 3, "grad": "input"}),
        ("tf.nn.max_pool_with_argmax(x, 2, 2, 'SAME')", IMAGE, {"grad": "input"}),
        ("tf.image.resize(x, [4, 9], 'lanczos3', antialias=True)", IMAGE[1:], {"grad": "input"}),
        ("tf.image.central_crop(x, 0.5)", IMAGE, {"grad": "input"}),
        ("tf.layers.conv2d(x, 3, 2, 2)", IMAGE, {"grad": "input"}),
        ("tf.layers.separable_conv2d(x, 3, 2, depth_multiplier=2)", IMAGE, {"bias": [1, 2, 3]}),
    ],
)  # fmt: skip
def test_gradients_and_layers_run(session_of, call, shape, keys):
    assert live_result(pasted(call, shape, **keys), session_of("tensorflow")).verdict == "ok"


def test_calls_run_as_steps_and_in_a_script(session_of):
    calls = [
        {"call": "tf.pad(x, [[0, 0], [1, 1], [1, 1], [0, 0]], 'REFLECT')"},
        {"call": "tf.nn.conv2d(x, w, 1, 'VALID')", "filter": 3},
        {"call": "tf.nn.max_pool_with_argmax(x, 2, 2, 'SAME')"},
        {"call": "tf.image.resize_images(x, [4, 5], tf.image.ResizeMethod.BILINEAR)"},
    ]
    case, session = api.case(shape=IMAGE, steps=calls), session_of("tensorflow")
    assert live_result(case, session).verdict == "ok"
    assert "tf.compat.v1.image.resize_images(" in script_agrees_with_verdict(session, case).text


@pytest.mark.parametrize(
    ("call", "shape", "verdict", "warning"),
    [
        ("tf.image.central_crop(x, 0.56)", [100, 4, 1], "shape", "a height of 58, not 56"),
        ("tf.image.resize_with_pad(x, 7, 7)", [2, 2, 1], "value", "a size of [6, 6]"),
    ],
)
def test_a_size_that_floating_point_spoils_is_a_mismatch(session_of, call, shape, verdict, warning):
    case = pasted(call, shape)
    assert warning in " ".join(case.warnings)
    assert live_result(case, session_of("tensorflow")).verdict == verdict


def test_the_fused_convolution_gets_later_images_wrong(session_of):
    call = (
        "tf.raw_ops.FusedPadConv2D(input=x, paddings=[[0, 0], [0, 1], [2, 0], [0, 0]], filter=w, "
        "mode='SYMMETRIC', strides=[1, 1, 1, 1], padding='VALID')"
    )
    cases = [pasted(call, [batch, 9, 8, 2], filter=2) for batch in (1, 2)]
    assert [live_result(c, session_of("tensorflow")).verdict for c in cases] == ["ok", "value"]
