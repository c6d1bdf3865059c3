"""A pad on quantised integers is read as the real number that a run pads with."""

import numpy as np
import pytest
from helpers import needs, write
from models import layers_of

from padcheck.drivers.diff.models.compare import compare

pytestmark = pytest.mark.heavy

CONSTANTS = """
float s = {0.1}, float t = {0.5}, uint8 z = {128}, uint8 u = {100}, uint8 v = {138}, int8 n = {-28},
int64[8] p = {0, 0, 1, 1, 0, 0, 1, 1}, uint8[1, 2, 1, 1] w = {101, 101}, float[2] each = {0.1, 0.2},
uint8[2] zeros = {128, 128}
"""
Q = "q = QuantizeLinear (x, s, z)"
DQ = "y = DequantizeLinear (pad, s, z)"
MEAN = "AveragePool <kernel_shape = [3, 3]"
MAXIMUM = "MaxPool <kernel_shape = [3, 3]"


@pytest.fixture
def graph(tmp_path):
    def written(*nodes, x="float"):
        header = '<ir_version: 10, opset_import: ["" : 19, "com.microsoft" : 1]>'
        signature = f"main ({x}[1, 2, 4, 4] x) => (float[?, ?, ?, ?] y) <{CONSTANTS}>"
        return write(tmp_path / "m.onnxtxt", "\n".join([header, signature, "{", *nodes, "}"]))

    return written


def value_in(layers):
    return next(f.keys.get("value", 0) for f in layers.flows if f.keys and f.keys["op"] == "pad")


@pytest.mark.parametrize(
    ("nodes", "x", "value"),
    [
        ([Q, "pad = Pad (q, p)", DQ], "float", -12.8),
        ([Q, "pad = Pad (q, p, z)", DQ], "float", 0),
        (["pad = Pad (x, p, v)", DQ], "uint8", 1),
        (["q = QuantizeLinear (x, t, n)", "pad = Pad (q, p)", "y = DequantizeLinear (pad, t, n)"], "float", 14),
        ([Q, "c = QLinearConv (q, s, z, w, s, u, t, u)", "pad = Pad (c, p)", "y = DequantizeLinear (pad, t, u)"], "float", -50),
        (["pad = Pad (x, p)", "r = Transpose <perm = [0, 1, 3, 2]> (pad)", "y = DequantizeLinear (r, t, u)"], "uint8", -50),
        (["pad = Pad (x, p)", "a = com.microsoft.QLinearAveragePool <kernel_shape = [1, 1]> (pad, t, u, t, z)", "y = DequantizeLinear (a, t, z)"], "uint8", -50),
        (["pad = Pad (x, p, v)", "y = Cast <to = 1> (pad)"], "uint8", 138),
        ([Q, "r = DequantizeLinear (q, s, z)", "y = Pad (r, p, t)"], "float", 0.5),
    ],
)  # fmt: skip
def test_an_onnx_pads_value_is_that_of_a_real_run(graph, nodes, x, value):
    needs("onnxruntime")
    import onnx
    import onnxruntime

    path = graph(*nodes, x=x)
    model = onnx.parser.parse_model(path.read_text()).SerializeToString()
    image = np.ones((1, 2, 4, 4), x.replace("float", "float32"))
    (y,) = onnxruntime.InferenceSession(model).run(None, {"x": image})
    assert value_in(layers_of(path)) == value == pytest.approx(y.flat[0])


def test_an_audit_keeps_the_nodes_own_integer(graph):
    (pad,) = layers_of(graph(Q, "pad = Pad (q, p, v)", DQ)).read
    assert (pad.keys["dtype"], pad.keys["value"], "quant" in pad.keys) == ("uint8", 138, False)


@pytest.mark.parametrize(("given", "agrees"), [("", False), (", z", True)])
def test_only_the_zero_point_agrees_with_zeros(graph, given, agrees):
    a = layers_of(graph(f"y = {MEAN}, pads = [1, 1, 1, 1], count_include_pad = 1> (x)"))
    real = "r = DequantizeLinear (pad, s, z)"
    b = layers_of(graph(Q, f"pad = Pad (q, p{given})", real, f"y = {MEAN}> (r)"))
    found = compare(a, b, {})
    assert (found.compared, found.unpaired, found.parted == []) == (1, [], agrees)


@pytest.mark.parametrize(("given", "agrees"), [("", True), (", z", False)])
def test_only_the_lowest_integer_never_wins_a_maximum(graph, given, agrees):
    a = layers_of(graph(f"y = {MAXIMUM}, pads = [1, 1, 1, 1]> (x)"))
    fine = "f = Constant <value_float = 0.01> ()\nq = QuantizeLinear (x, f, z)"
    pooled = f"m = {MAXIMUM}> (pad)\ny = DequantizeLinear (m, f, z)"
    found = compare(a, layers_of(graph(fine, f"pad = Pad (q, p{given})", pooled)), {})
    assert (found.compared, found.parted == []) == (1, agrees)


@pytest.mark.parametrize(("given", "value"), [("", -12.8), (", z", 0)])
def test_a_convolution_of_integers_has_the_scale_that_they_were_written_with(graph, given, value):
    nodes = f"pad = Pad (q, p{given})", "c = ConvInteger (pad, w, z)", "y = Cast <to = 1> (c)"
    assert value_in(layers_of(graph(Q, *nodes))) == value


@pytest.mark.parametrize(
    "nodes",
    [
        ["q, a, b = DynamicQuantizeLinear (x)", "pad = Pad (q, p)", "y = DequantizeLinear (pad, a, b)"],
        ["q = QuantizeLinear (x, each, zeros)", "pad = Pad (q, p)", "y = DequantizeLinear (pad, each, zeros)"],
    ],
)  # fmt: skip
def test_a_pad_whose_number_is_unknown_is_not_compared(graph, nodes):
    layers = layers_of(graph(*nodes))
    ((node, reason),) = layers.unread
    assert (node, layers.read) == ("pad", [])
    assert "one scale and zero point" in reason
    assert layers.flows[-1].inputs[0].role == "unread"


@pytest.mark.parametrize(("dtype", "code", "value"), [("int8", None, 0), ("int8", 0, 14), ("int8", -28, 0), ("uint8", 0, -50), ("int16", 6, 3)])  # fmt: skip
def test_a_litert_pads_value_is_that_of_a_real_run(tmp_path, dtype, code, value):
    needs("litert")
    from tflite_files import Tflite, interpreted, ints

    scale, zero_point = quant = 0.5, {"int8": -28, "uint8": 100, "int16": 0}[dtype]
    model, pads = Tflite((1, 4, 4, 2), dtype, quant), ints([0, 0], [1, 1], [1, 1], [0, 0])
    if code is None:
        model.op("PAD", model.x, pads)
    else:
        model.op("PADV2", model.x, pads, model.constant(np.array([code], dtype), quant))
    path = model.save(tmp_path / "pad.tflite")
    corner = int(interpreted(path, np.ones((1, 4, 4, 2), dtype)).flat[0])
    assert value_in(layers_of(path)) == value == (corner - zero_point) * scale
