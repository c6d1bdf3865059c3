import os
import subprocess
import sys

import pytest
from helpers import ROOT, needs

from padcheck.drivers.models import opened_model

pytestmark = pytest.mark.heavy

ON_NUMPY = {"KERAS_BACKEND": "numpy", "KERAS_HOME": os.devnull}


@pytest.fixture(scope="module")
def subclassed():
    needs("keras-jax")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in ON_NUMPY.items():
            patch.setenv(name, value)
        with opened_model(f"{ROOT / 'tests/keras_models.py'}:Subclassed", 120) as model:
            yield model


def test_a_subclassed_models_layers_and_ops_are_traced(subclassed):
    assert subclassed.inputs == [("image", None)]
    layers = subclassed.layers({"image": (1, 8, 6, 3)})
    assert [(each.node, each.keys["shape"]) for each in layers.read] == [
        ("block/pad", [1, 8, 6, 3]),
        ("block/conv", [1, 10, 8, 3]),
        ("foreign/pool", [1, 8, 6, 2]),
        ("up", [1, 4, 3, 2]),
        ("head", [1, 8, 6, 2]),
    ]
    assert layers.read[0].keys["mode"] == "reflect"
    added = next(flow for flow in layers.flows if flow.node == "add")
    assert [flow.node for flow in added.inputs] == ["block/relu", "up"]


def test_code_that_leaves_keras_is_listed_as_unread(subclassed):
    ((node, reason),) = subclassed.layers({"image": (1, 8, 6, 3)}).unread
    assert node == "foreign/call"
    assert "outside keras.layers and keras.ops" in reason


def test_a_size_at_which_it_fails_names_the_op(subclassed):
    layers = subclassed.layers({"image": (1, 9, 6, 3)})
    assert layers.stops == [("add", "it can't combine inputs of 1×9×6×2 and 1×8×6×2")]
    assert layers.read[0].node == "block/pad"


AS_AN_OBJECT = """
import keras, keras_models
from padcheck.drivers.models import opened_model

x = image = keras.Input((8, 8, 1), name="image")
for _ in range(300):
    x = keras.layers.ReLU()(x)
model = keras.Model(image, keras_models.with_a_lambda()(keras_models.Block(name="block")(x)[..., :1]))
with opened_model(model, 120) as opened:
    print(opened.inputs[0].name)
    layers = opened.layers({"image": (1, 9, 9, 1)})
    print([each.node for each in layers.read], layers.unread)
    print(opened.layers({"image": (1, 16, 16, 1)}).stops)
"""


def test_a_deep_model_with_a_lambda_and_an_unregistered_class_reaches_the_worker():
    """Keras's own pickle can't load it again."""
    needs("keras-jax")
    env = os.environ | ON_NUMPY
    done = subprocess.run([sys.executable, "-c", AS_AN_OBJECT], cwd=ROOT / "tests", env=env, capture_output=True, text=True)  # fmt: skip
    assert done.stdout.splitlines() == [
        "image",
        "['block/pad', 'block/conv', 'sequential/halved/average_pool', 'sequential/pool'] []",
        "[('sequential/dense', 'its weights are for 4 channels, but its input has 16')]",
    ], done.stderr
