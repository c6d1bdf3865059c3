"""The printed text, comments and all, takes a layer's place in a model of another framework.

No answer here comes from the reference: each model is held against the one that it was ported from.
"""

import re
from functools import cache
from textwrap import indent

import numpy as np
import pytest
from helpers import needs

from padcheck import api
from padcheck.backends.call import Call, Form
from padcheck.drivers.port.bias import with_its_calls_biases
from padcheck.drivers.port.finding import Found, Target
from padcheck.drivers.port.search import find_port
from padcheck.present.terminal.port import port_text

pytestmark = pytest.mark.heavy

CHANNELS = 72
PORTED_AT = 14
SIZES = [(14, 14), (21, 32), (39, 11)]
"""The last two are far from any that the search tries."""

TORCH_MODEL = """
class Net(torch.nn.Module):
    def forward(self, image):
        x = torch.einsum("nc...,cd->nd...", image, stem).tanh()
{layer}
        return y.tanh()
y = Net()(x)
"""
KERAS_MODEL = """
class InPlace(keras.layers.Layer):
    def call(self, x):
{in_a_layer}
        return y
def build():
    image = keras.Input([None, None, 3])
    dense = keras.layers.Dense(stem.shape[1], "tanh", use_bias=False)
    x = dense(image)
    dense.set_weights([stem])
{layer}
    return keras.Model(image, keras.ops.tanh(y))
y = tf.function(build(), [tf.TensorSpec([None, None, None, 3])], autograph=False)(x)
"""
TENSORFLOW_MODEL = """
@tf.function(autograph=False, input_signature=[tf.TensorSpec([None] * (x.ndim - 1) + [3])])
def model(image):
    x = tf.tanh(tf.tensordot(image, stem, 1))
{layer}
    return tf.tanh(y)
y = model(x)
"""


def noise(*shape):
    return np.random.default_rng(shape).normal(0, 0.3, shape).astype(np.float32)


def script_with(layer, backend):
    """The imports go to the top of the file."""
    imports = re.compile(r"^(?:import|from) .*\n", re.M)
    return "".join(imports.findall(layer)) + model_with(imports.sub("", layer), backend)


def model_with(layer, backend):
    """Its input's size is left open, wherever the framework builds a graph."""
    if backend == "torch":
        return TORCH_MODEL.format(layer=indent(layer, " " * 8))
    if backend == "keras-tensorflow":
        in_a_layer = "y = x"
        if "must be in a layer's call" in layer.replace("\n# ", " "):
            in_a_layer, layer = layer, "y = InPlace()(x)"
        parts = {"in_a_layer": indent(in_a_layer, " " * 8), "layer": indent(layer, " " * 4)}
        return KERAS_MODEL.format(**parts)
    return TENSORFLOW_MODEL.format(layer=indent(layer, " " * 4))


def output_of(session, layer, size, weights):
    """Channels-first, for a batch of two."""
    form = Form(channels_last=session.backend.name in ("tensorflow", "keras-tensorflow"))
    arrays = {"x": form.place(noise(2, 3, *size)), "stem": noise(3, CHANNELS), **weights}
    (outcome,) = session.call([Call(script_with(layer, session.backend.name), arrays, form)])
    assert outcome.status == "output", f"{outcome.message}\n{layer}"
    return outcome.values


def printed_port(call, shape, session):
    case = api.case(call=call, shape=shape)
    # Any other size brings a second worker with oneDNN flipped, which is slow to start for Keras.
    other_sizes = 0 if session.backend.name == "keras-tensorflow" else 2
    found = find_port(with_its_calls_biases(case), session, other_sizes)
    assert isinstance(found, Found), found
    return port_text(case, Target.of(session.backend), found)


def as_the_comments_ask(text, w, axes):
    """`axes` names those of w. An axis of one cell is added or dropped wherever they say so."""
    shape, order = re.search(r"w is (\[.*?\]), \[(.*?)\]", text.replace("\n# ", " ")).groups()
    wanted = [name.removesuffix("/groups") for name in order.split(", ")]
    if "multiplier" in wanted:
        wanted = [{"in": "out", "multiplier": "1"}.get(name, name) for name in wanted]
    if "1" in wanted and "in" in axes and w.shape[axes.index("in")] == 1:
        wanted[wanted.index("1")] = "in"
    moved = w.transpose([axes.index(name) for name in wanted if name != "1"])
    return moved.reshape(eval(shape))


def assert_same_at_every_size(original, ported, rank=2):
    for size in SIZES:
        expected, got = original(size[:rank]), ported(size[:rank])
        assert got.shape == expected.shape, size
        np.testing.assert_allclose(got, expected, atol=2e-5, err_msg=str(size))


@pytest.mark.parametrize(
    ("call", "w_shape"),
    [
        ('keras.layers.DepthwiseConv2D(5, strides=2, padding="same")', (5, 5, CHANNELS, 1)),
        ('keras.layers.AveragePooling2D(3, 2, padding="same")', None),
        ('keras.layers.MaxPooling2D(2, padding="same")', None),
    ],
)
def test_a_keras_layer_in_a_torch_model(session_of, call, w_shape):
    keras, torch = session_of("keras-tensorflow"), session_of("torch")
    text = printed_port(call, [1, PORTED_AT, PORTED_AT, CHANNELS], torch)
    layer, own, moved = f"y = {call}(x)", {}, {}
    if w_shape:
        layer = f"layer = {call}\ny = layer(x)\nlayer.set_weights([w, b])"
        own = {"w": noise(*w_shape), "b": noise(CHANNELS)}
        moved = own | {"w": as_the_comments_ask(text, own["w"], ["H", "W", "out", "in"])}
    assert_same_at_every_size(
        lambda size: output_of(keras, layer, size, own),
        lambda size: output_of(torch, text, size, moved),
    )


# With oneDNN, a tf.function aborts on a depthwise convolution with padding numbers and a bias.
DEPTHWISE = "nn.Conv2d(72, 72, 5, 2, 2, groups=72)", "out in H W", (72, 1, 5, 5)
TRANSPOSED = "nn.ConvTranspose2d(72, 6, 3, 2, 1, output_padding=1)", "in out H W", (72, 6, 3, 3)
AUDIO = "nn.Conv1d(72, 8, 4, 3, 2)", "out in W", (8, 72, 4)
CEIL = "nn.AvgPool2d(3, 2, 1, ceil_mode=True)", "H W", None
CORNERS = 'nn.Upsample(scale_factor=2, mode="bilinear", align_corners=True)', "H W", None
ADAPTIVE = "nn.AdaptiveAvgPool2d((None, 3))", "H W", None


@pytest.mark.parametrize(
    ("backend", "layer"),
    [
        *[("tensorflow", each) for each in (DEPTHWISE, TRANSPOSED, AUDIO, CEIL, CORNERS, ADAPTIVE)],
        *[("keras-tensorflow", each) for each in (DEPTHWISE, TRANSPOSED, CEIL, CORNERS)],
    ],
    ids=lambda value: value if isinstance(value, str) else value[0].partition("(")[0],
)
def test_a_torch_layer_in_another_model(session_of, backend, layer):
    (call, axes, w_shape), torch, target = layer, session_of("torch"), session_of(backend)
    rank = 2 if "H" in axes else 1
    text = printed_port(call, [1, CHANNELS, *[PORTED_AT] * rank], target)
    assert ("NCHW" in text, "fails" in text.rpartition("Checked at")[2]) == (False, False)
    original, own, moved = f"y = torch.{call}(x)", {}, {}
    if w_shape:
        original = f"y = torch.func.functional_call(torch.{call}, dict(weight=w, bias=b), x)"
        own = {"w": noise(*w_shape), "b": noise(w_shape[axes.split().index("out")])}
        moved = own | {"w": as_the_comments_ask(text, own["w"], axes.split())}
    assert_same_at_every_size(
        lambda size: output_of(torch, original, size, own),
        lambda size: output_of(target, text, size, moved),
        rank,
    )


ONNX_MODEL = """
<ir_version: 8, opset_import: ["" : 17]>
net (float[N, 3, H, W] image) => (float[?, ?, ?, ?] out) <int64[4] twice = {1, 1, 2, 2}> {
  mixed = Conv(image, stem)
  features = Tanh(mixed)
  ["/atrous"] atrous = Conv<group=72, dilations=[2, 2], strides=[2, 2], auto_pad="SAME_UPPER">(features, kernel, bias)
  ["/coarse"] coarse = Conv<group=72, dilations=[3, 3], strides=[2, 2], auto_pad="SAME_UPPER">(atrous, kernel)
  shape = Shape(coarse)
  sizes = Mul(shape, twice)
  ["/up"] out = Resize<mode="linear", coordinate_transformation_mode="asymmetric">(coarse, "", "", sizes)
}
"""


@pytest.fixture(scope="module")
def onnx_file(tmp_path_factory):
    needs("onnxruntime")
    import onnx.parser

    model = onnx.parser.parse_model(ONNX_MODEL)
    weights = {
        "stem": noise(3, 72).T[:, :, None, None],
        "kernel": noise(72, 1, 3, 3),
        "bias": noise(72),
    }
    model.graph.initializer.extend(onnx.numpy_helper.from_array(w, n) for n, w in weights.items())
    path = tmp_path_factory.mktemp("ports") / "net.onnx"
    onnx.save(model, path)
    return path


@cache
def on_onnx_reference(path, size):
    """onnxruntime refuses the original."""
    import onnx.reference

    model = onnx.reference.ReferenceEvaluator(onnx.load(path))
    return model.run(None, {"image": noise(2, 3, *size)})[0]


def ports_of(run):
    ports = {each.case.name: each.results[0].hazard.port for each in run.cases}
    return {name: port for name, port in ports.items() if port}


def spliced(model, node, text):
    import onnx.parser

    graph, nodes = onnx.parser.parse_model(text).graph, list(model.graph.node)
    place = [each.name for each in nodes].index(node)
    del model.graph.node[:]
    model.graph.node.extend([*nodes[:place], *graph.node, *nodes[place + 1 :]])
    model.graph.initializer.extend(graph.initializer)


def test_an_audits_ports_are_spliced_into_the_file_by_their_names(onnx_file):
    import onnx
    import onnxruntime

    ports = ports_of(api.audit(onnx_file, "onnxruntime", shape=[1, 3, 14, 14]))
    assert list(ports) == ["atrous", "coarse"]
    model = onnx.load(onnx_file)
    for name, port in ports.items():
        spliced(model, f"/{name}", port.code)
    onnx.checker.check_model(model)
    ported = onnxruntime.InferenceSession(model.SerializeToString())
    assert_same_at_every_size(
        lambda size: on_onnx_reference(onnx_file, size),
        lambda size: ported.run(None, {"image": noise(2, 3, *size)})[0],
    )


def test_an_audits_ports_follow_a_size_that_the_model_works_out(onnx_file, session_of):
    torch = session_of("torch")
    ports = ports_of(api.audit(onnx_file, "torch", sizes=range(12, 18)))
    assert list(ports) == ["atrous", "coarse", "up"]
    code = "\n".join(["features = x", *[port.code for port in ports.values()], "y = out"])
    weights = {"kernel": noise(72, 1, 3, 3), "bias": noise(72)}
    assert_same_at_every_size(
        lambda size: np.tanh(on_onnx_reference(onnx_file, size)),
        lambda size: output_of(torch, code, size, weights),
    )
