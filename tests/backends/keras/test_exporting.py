import pytest
from helpers import case

from padcheck.engine.judge import run_trial
from padcheck.formats.cases.load import case_from_keys

pytestmark = pytest.mark.heavy


def test_a_converter_gets_the_keras_layer_and_not_its_respelling(session_of):
    """Keras compiles a grouped convolution with XLA, in a call that tf2onnx can't convert."""
    grouped = case_from_keys({"call": "keras.layers.Conv2D(4, 3, groups=2)", "shape": [1, 5, 5, 4]})
    respelled = case("conv", [1, 5, 5, 4], layout="NHWC", filter=3, groups=2, out_channels=4)
    verdicts = [run_trial(each, session_of("tf2onnx")).verdict for each in (grouped, respelled)]
    assert verdicts == ["error", "ok"]


@pytest.mark.parametrize("backend", ["tf2onnx", "tf-litert"])
def test_a_pad_and_a_layer_with_weights_are_converted_together(session_of, backend):
    calls = ["tf.pad(x, [[0, 0], [0, 1], [0, 1], [0, 0]])", "keras.layers.Conv2D(2, 3, 2)"]
    made = case_from_keys({"steps": [{"call": call} for call in calls], "shape": [1, 6, 6, 2], "layout": "NHWC"})  # fmt: skip
    assert run_trial(made, session_of(backend)).verdict == "ok"
