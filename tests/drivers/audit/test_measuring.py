"""Shapes that no rule gives come from a run of the graph."""

import onnx.parser
import pytest
from helpers import needs

from padcheck.backends.model_files import load_model
from padcheck.drivers.audit.audit import read_audit
from padcheck.drivers.audit.measuring import measured

pytestmark = pytest.mark.heavy

HEADER = '<ir_version: 8, opset_import: ["" : 17, "com.microsoft" : 1, "my" : 1]>'
SPEECH = """
main (float[N, T] samples, int64[N] lengths) => (float y)
<int64 zero = {0}, int64 one = {1}, int64[2] first = {0, 1}, int64[1] second = {1}> {
  rows = Unsqueeze (samples, second)
  [encode] code = Conv <strides = [160]> (rows, w)
  longest = ReduceMax <keepdims = 0> (lengths)
  steps = Range (zero, longest, one)
  row = Unsqueeze (steps, first)
  real = Cast <to = 1> (row)
  noise = RandomNormalLike (real)
  peak = ReduceMax (code)
  both = Add (noise, peak)
  [decode] y = ConvTranspose <strides = [2]> (both, w)
  strange = my.Mystery (both)
  [after] z = Conv (strange, w)
}
"""


def saved(folder, text):
    """Its weights are in a file that would fail a run if it were opened."""
    model = onnx.parser.parse_model(f"{HEADER}\n{text}")
    weights = model.graph.initializer.add(name="w", dims=[1, 1, 400], data_type=1, data_location=1)
    weights.external_data.add(key="location", value="weights.bin")
    (folder / "weights.bin").write_bytes(b"short")
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    return folder / "model.onnx"


def lengths_in(layers):
    return {layer.node: layer.keys["shape"][-1] for layer in layers.read}


def test_lengths_that_depend_on_data_come_from_a_run_at_each_size(tmp_path, monkeypatch):
    needs("onnxruntime")
    monkeypatch.chdir(tmp_path)
    with measured(load_model(saved(tmp_path, SPEECH))) as model:
        for length in (16000, 48000):
            layers = model.layers({"samples": (1, length), "lengths": (1,)})
            assert lengths_in(layers) == {"encode": length, "decode": length}
            assert layers.unread == [
                ("after", "its input's shape isn't known after strange (my.Mystery)")
            ]
            assert "come from a real run" in layers.notes[0]


def test_audio_lengths_work_as_sizes(tmp_path):
    needs("onnxruntime")
    audit = read_audit(saved(tmp_path, SPEECH), sizes=range(16000, 16002))
    assert audit.shapes == {"samples": (1, 16000), "lengths": (1,)}
    assert [at.keys["shape"][-1] for at in audit.plan.merged[0].at_sizes.values()] == [16000, 16001]
    assert audit.about.notes[0] == "Sizes 16000..16001 are set on axis 1 of samples."


def test_a_run_that_fails_leaves_the_layers_unread_and_says_why(tmp_path):
    needs("onnxruntime")
    text = """main (float[1, 1, 500] x, int64[3] shape) => (float y) {
      a = Reshape (x, shape)
      y = Conv (a, w)
    }"""
    audit = read_audit(saved(tmp_path, text))
    assert ([node for node, _ in audit.plan.unread], audit.about.stops) == (["y"], ())
    assert "on stand-in data, onnxruntime ended with" in audit.about.notes[0]


def test_stand_in_data_is_never_taken_for_a_layers_scales(tmp_path):
    needs("onnxruntime")
    text = """main (float[1, 1, 500] x, float[3] given) => (float y) {
      scales = Abs (given)
      y = Resize (x, "", scales)
    }"""
    unread = read_audit(saved(tmp_path, text)).plan.unread
    assert unread == [("y", "its scales input is computed while the model runs")]


def test_onnx_runtimes_own_ops_need_no_run(tmp_path):
    text = """main (uint8[1, 2, 9] x, float[9, 7] m) => (float y) <float s = {0.5}, uint8 z = {3}> {
      a = com.microsoft.QLinearAdd (x, s, z, x, s, z, s, z)
      b = com.microsoft.QLinearSigmoid (a, s, z, s, z)
      c = com.microsoft.QLinearConcat <axis = 2> (s, z, a, s, z, b, s, z)
      [codes] d = MaxPool <kernel_shape = [2], strides = [2]> (c)
      e = com.microsoft.DequantizeLinear (d, s, z)
      f = com.microsoft.FusedMatMul (e, m)
      [reals] y = GlobalMaxPool (f)
    }"""
    layers = load_model(saved(tmp_path, text)).layers({"x": (1, 2, 9), "m": (9, 7)})
    assert lengths_in(layers) == {"codes": 18, "reals": 7}
    assert [layer.keys.get("dtype") for layer in layers.read] == ["uint8", None]


def test_a_pad_of_lengths_is_a_sum_on_shapes_and_no_layer(tmp_path):
    text = """main (float[1, 1, 5] x) => (float y) <int64[1] two = {2}, int64[2] places = {2, 3}> {
      pads = Pad (two, places)
      y = Pad (x, pads)
    }"""
    layers = load_model(saved(tmp_path, text)).layers({"x": (1, 1, 5)})
    assert [(layer.node, layer.keys["pad"]) for layer in layers.read] == [("y", [[2, 0]])]
    assert layers.unread == layers.notes == []


def test_stand_in_data_is_centred_so_that_lengths_stay_short(tmp_path):
    needs("onnxruntime")
    text = """main (float[1, 256] style) => (float y)
    <int64[1] least = {400}, int64[2] ones = {1, 1}, int64[1] flat = {1}> {
      total = ReduceSum (style)
      frames = Cast <to = 7> (total)
      row = Reshape (frames, flat)
      more = Abs (row)
      length = Add (least, more)
      shape = Concat <axis = 0> (ones, length)
      sound = ConstantOfShape (shape)
      y = Conv (sound, w)
    }"""
    (merged,) = read_audit(saved(tmp_path, text)).plan.merged
    assert 400 <= merged.layers[0].keys["shape"][-1] < 420
