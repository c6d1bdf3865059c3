"""Files that Keras itself saves, against the shapes that it gives."""

import json
import os
import subprocess
import sys

import pytest
from helpers import ROOT, needs, padcheck, read_json

from padcheck.backends.model_files import load_model
from padcheck.core.errors import BadInput
from padcheck.drivers.audit.cases import case_from, file_keys_of
from padcheck.engine.judge import run_trial

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    needs("keras-jax")
    folder = tmp_path_factory.mktemp("keras")
    env = os.environ | {"KERAS_BACKEND": "numpy", "KERAS_HOME": os.devnull}
    subprocess.run(
        [sys.executable, ROOT / "tests/keras_models.py"], cwd=folder, env=env, check=True
    )
    return folder


def layers_of(path, **shapes):
    model = load_model(path)
    own = {name: tuple(length or 1 for length in axes) for name, axes in model.inputs}
    return model.layers(own | shapes)


def at_size(kind, size):
    shapes = {"windows": (size + 1, 4), "others": (size + 1, 4), "nested": (size, 2)}
    return {"image": (1, size, *shapes[kind]), "clip": (1, 4, size, size, 2)}


def roles_of(layers, node):
    return [flow.role for flow in layers.flows if flow.node == node]


@pytest.mark.parametrize("suffix", ["keras", "h5"])
@pytest.mark.parametrize(("kind", "size"), [("windows", 12), ("windows", 15), ("others", 12)])
def test_every_shape_is_the_one_that_keras_gives(saved, kind, size, suffix):
    layers = layers_of(saved / f"{kind}.{suffix}", **at_size(kind, size))
    assert layers.unread == []
    for name, shapes in json.loads((saved / "shapes.json").read_text())[f"{kind}-{size}"].items():
        found = [flow.shape for flow in layers.flows if flow.node == name][-len(shapes) :]
        assert (name, found) == (name, [(1, *shape[1:]) for shape in shapes])


@pytest.mark.parametrize("suffix", ["keras", "h5"])
def test_nested_and_shared_layers_are_read_at_each_call(saved, suffix):
    layers = layers_of(saved / f"nested.{suffix}")
    assert sorted((each.node, each.keys["shape"][1]) for each in layers.read) == [
        ("pair/down", 7), ("pair/down", 24), ("pair/up", 3), ("pair/up", 12),
        ("shared", 9), ("shared", 12), ("stem/conv", 10),
    ]  # fmt: skip


def test_flows_tell_a_layers_parts_apart(saved):
    windows, others = layers_of(saved / "windows.keras"), layers_of(saved / "others.keras")
    assert roles_of(windows, "grouped") == ["window", "rectifier"]
    assert roles_of(windows, "separable") == ["window", "window"]
    assert roles_of(windows, "global") == ["window", "reshape"]
    assert roles_of(others, "dense") == ["other", "rectifier"]
    assert roles_of(others, "leaky") == ["cellwise"]
    flows = {flow.node: flow for flow in [*windows.flows, *others.flows]}
    assert (flows["first"].role, flows["first"].axes) == ("transpose", (0, 3, 1, 2))
    assert (flows["joined"].role, flows["joined"].axes) == ("concat", (1,))
    assert (flows["mean"].role, flows["mean"].axes) == ("mean", (1, 2))
    assert flows["get_item"].spans == (range(1), range(1, 11), range(13), range(0, 4, 2))


def test_a_layer_has_its_own_call_type_and_pad(saved):
    read = {each.node: each for each in layers_of(saved / "windows.keras").read}
    fewer = read["grouped"].keys | {"shape": [1, 12, 13, 2], "out_channels": 4}
    assert read["grouped"].call(fewer).text == "keras.layers.Conv2D(filters=4, kernel_size=(3, 3), strides=(2, 2), padding='same', groups=2)"  # fmt: skip
    assert (read["grouped"].names.b, read["max"].names.b) == ("grouped/bias", "")
    assert read["causal"].keys["pad"] == [[4, 0]]
    assert read["half"].keys["dtype"] == "float16"
    assert {node: each.before.node for node, each in read.items() if each.before} == {"padded_max": "zeros"}  # fmt: skip


def test_each_layers_own_call_is_right_on_keras(saved, session_of):
    needs("keras-torch")
    session = session_of("keras-torch")
    for layer in layers_of(saved / "windows.keras").read:
        made = case_from(file_keys_of(layer, whole=False))
        assert (layer.node, run_trial(made, session).verdict) == (layer.node, "ok")
        if layer.node == "half":
            assert "dtype='float16'" in session.backend.spell_case(made, made.tensors()).code


def test_a_skip_connection_stops_at_odd_sizes_only(saved):
    assert layers_of(saved / "u_net.keras", image=(1, 8, 6, 1)).stops == []
    layers = layers_of(saved / "u_net.keras", image=(1, 9, 6, 1))
    assert layers.stops == [("skip", "it can't join inputs of 1×9×6×1 and 1×8×6×1 on axis 3")]
    assert ("head", "its input's shape isn't known after skip (Concatenate)") in layers.unread


def test_weights_fit_only_the_channels_that_they_were_built_for(saved):
    layers = layers_of(saved / "u_net.keras", image=(1, 8, 8, 3))
    assert layers.stops == [("head", "its weights are for 2 channels, but its input has 6")]


def test_a_lambda_is_unread_and_its_recorded_shape_holds_only_at_that_size(saved):
    layers = layers_of(saved / "with_a_lambda.keras")
    ((node, reason),) = layers.unread
    assert node == "halved"
    assert "may hold window layers" in reason
    assert [(each.node, each.keys["shape"]) for each in layers.read] == [("pool", [1, 4, 4, 1])]
    larger = layers_of(saved / "with_a_lambda.keras", image=(1, 16, 16, 1))
    assert (larger.read, [node for node, _ in larger.unread]) == ([], ["halved", "pool"])


@pytest.mark.parametrize(
    ("name", "message"),
    [("subclassed.keras", "subclassed model, Subclassed.*FILE.py:NAME"), ("only.weights.h5", "only weights")],
)  # fmt: skip
def test_a_file_without_a_graph_is_refused(saved, name, message):
    with pytest.raises(BadInput, match=message):
        load_model(saved / name)


@pytest.mark.parametrize("name", ["nested.keras", "nested.h5"])
def test_a_file_that_is_cut_short_is_refused(saved, tmp_path, name):
    whole = (saved / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) // 2])
    with pytest.raises(BadInput, match="damaged or cut short"):
        load_model(tmp_path / name)


def test_an_audit_takes_a_keras_file(saved):
    needs("onnxruntime")
    done = padcheck("audit", "nested.keras", "-b", "onnxruntime", "--json", "out.json", cwd=saved)
    assert done.returncode == 0, done.stdout
    assert "stem/conv" in str(read_json(saved / "out.json"))
