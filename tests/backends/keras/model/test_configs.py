"""Configs that today's Keras doesn't write: those of Keras 2, and damaged or misleading ones."""

import json
import sys
import zipfile

import pytest

from padcheck.backends.keras.model import formats
from padcheck.backends.keras.model.model import model_from
from padcheck.backends.model import Malformed
from padcheck.backends.model_files import load_model
from padcheck.core.errors import BadInput
from padcheck.drivers.diff.models.compare import compare

INPUT = {"class_name": "InputLayer", "name": "x", "inbound_nodes": [], "config": {"name": "x", "batch_input_shape": [None, 8, 6, 2]}}  # fmt: skip
POOL = {"pool_size": [2, 2], "strides": [2, 2], "padding": "valid"}


def layer(kind, name, *calls, **config):
    config |= {"name": name, "trainable": True}
    return {"class_name": kind, "name": name, "config": config, "inbound_nodes": list(calls)}


def on(*names, call=0):
    return [[name, call, 0, {}] for name in names]


def function(name, source, **keywords):
    return layer("TFOpLambda", name, [source, 0, 0, keywords], function=name)


def functional(*entries):
    ends = {"input_layers": [["x", 0, 0]], "output_layers": [[entries[-1]["name"], 0, 0]]}
    return {"class_name": "Functional", "config": {"name": "model", "layers": [INPUT, *entries], **ends}}  # fmt: skip


def layers_of(*entries, release="2.15.0"):
    return model_from(functional(*entries), release).layers({"x": (1, 8, 6, 2)})


def calls_of(layers):
    return [each.call(each.keys).text for each in layers.read]


def test_a_size_that_is_computed_from_a_shape_is_followed():
    rows = {"start": 1, "stop": 3, "step": None}
    layers = layers_of(
        function("compat.v1.shape", "x", out_type="int32"),
        layer("SlicingOpLambda", "size", ["compat.v1.shape", 0, 0, {"slice_spec": rows}], function="__operators__.getitem"),
        layer("TFOpLambda", "twice", ["_CONSTANT_VALUE", -1, 2, {"y": ["size", 0, 0]}], function="math.multiply"),
        function("image.resize", "x", size=["twice", 0, 0], method="nearest"),
    )  # fmt: skip
    assert calls_of(layers) == ["tf.image.resize(x, size=(16, 12), method='nearest')"]
    assert [flow.node for flow in layers.flows] == ["x", "image.resize"]


def test_a_graphs_node_keeps_its_legacy_coordinates():
    attributes = {"T": {"type": "DT_FLOAT"}, "align_corners": {"b": True}}
    definition = {"op": "ResizeBilinear", "attr": attributes}
    layers = layers_of(layer("TensorFlowOpLayer", "up", on("x"), node_def=definition, constants={"1": [9, 9]}))  # fmt: skip
    assert calls_of(layers) == ["tf.raw_ops.ResizeBilinear(images=x, size=(9, 9), align_corners=True)"]  # fmt: skip


def test_a_nested_models_calls_count_from_one():
    inner = functional(layer("MaxPooling2D", "pool", on("x"), **POOL))
    inner |= {"name": "model", "inbound_nodes": [on("x"), on("model", call=1)]}
    layers = layers_of(inner, layer("ZeroPadding2D", "pad", on("model", call=2), padding=[[1, 1], [1, 1]]))  # fmt: skip
    assert [(each.node, each.keys["shape"][1]) for each in layers.read] == [("model/pool", 8), ("model/pool", 4), ("pad", 2)]  # fmt: skip


@pytest.mark.parametrize(("release", "is_read"), [("2.2.4", False), ("2.3.1", False), ("2.3.0-tf", True), ("2.15.0", True)])  # fmt: skip
def test_an_old_bilinear_upsampling_is_unread_but_keeps_its_shape(release, is_read):
    up = layer("UpSampling2D", "up", on("x"), size=[2, 2], interpolation="bilinear")
    layers = layers_of(up, layer("MaxPooling2D", "pool", on("up"), **POOL), release=release)
    assert [node for node, _ in layers.unread] == ([] if is_read else ["up"])
    assert layers.read[-1].keys["shape"] == [1, 16, 12, 2]


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        (layer("MaxPooling2D", "it", on("x"), **POOL, ceil=True), "doesn't know its setting ceil"),
        (layer("MaxPooling2D", "it", on("x"), **POOL) | {"module": "mine"}, "may hold window layers"),
        (layer("Mine", "it", on("x")) | {"config": {"name": "it"}}, "may hold window layers"),
        (layer("MaxPooling2D", "it", on("x"), **POOL | {"padding": "')+exit('"}), "padding"),
        (layer("Resizing", "it", on("x"), height=4, width=4, interpolation="area"), "interpolation"),
        (layer("ConvLSTM1D", "it", on("x")), "no case for ConvLSTM1D"),
        (layer("TFOpLambda", "it", ["x", 0, 0, {}], function="image.extract_patches"), "no case for"),
    ],
)  # fmt: skip
def test_a_layer_is_never_read_as_something_else(entry, reason):
    layers = layers_of(entry)
    assert (layers.read, layers.stops, layers.flows[-1].role) == ([], [], "unread")
    assert layers.unread[0][0] == "it"
    assert reason in layers.unread[0][1]


def test_a_shape_that_was_only_recorded_makes_no_finding():
    recorded = {"build_config": {"input_shape": [None, 8, 6, 2]}}
    mine = layer("Mine", "mine", on("x")) | recorded
    layers = layers_of(mine, layer("Reshape", "flat", on("mine"), target_shape=[5]) | recorded)
    assert layers.stops == []
    assert layers_of(layer("Reshape", "flat", on("x"), target_shape=[5])).stops == [("flat", "it can't reshape 8×6×2 to [5]")]  # fmt: skip


def test_a_pool_with_no_output_is_no_finding_and_a_crop_is():
    """On JAX the pool gives an empty tensor. The crop raises everywhere."""
    pooled = layers_of(layer("MaxPooling2D", "it", on("x"), pool_size=[7, 7]))
    assert (pooled.stops, [node for node, _ in pooled.unread]) == ([], ["it"])
    cropped = layers_of(layer("Cropping2D", "it", on("x"), cropping=[[0, 0], [3, 3]]))
    assert [node for node, _ in cropped.stops] == ["it"]


def nested(depth):
    inner = {"class_name": "Sequential", "config": {"layers": []}}
    for _ in range(depth):
        inner = {"class_name": "Sequential", "config": {"layers": [inner]}}
    return inner


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("{", "isn't JSON"),
        pytest.param("[" * 100_000, "isn't JSON", id="deep"),
        ("[]", "isn't that of a Keras model"),
        (functional(layer("ReLU", "a", on("gone"))), "reads gone, which it doesn't have"),
        (functional(layer("ReLU", "a", on("b")), layer("ReLU", "b", on("a"))), "in a circle"),
        (nested(40), "nest past the limit of 32"),
    ],
)
def test_a_damaged_config_is_refused(tmp_path, config, message):
    with zipfile.ZipFile(tmp_path / "m.keras", "w") as archive:
        archive.writestr("config.json", config if isinstance(config, str) else json.dumps(config))
    with pytest.raises(BadInput, match=message):
        load_model(tmp_path / "m.keras")


def test_a_config_that_unpacks_past_the_limit_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "m.keras", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("config.json", b" " * (formats.CONFIG_BYTES + 1), compresslevel=1)
    with pytest.raises(BadInput, match="past the limit of 64 MiB"):
        load_model(tmp_path / "m.keras")


def test_shared_models_count_at_each_call(monkeypatch):
    monkeypatch.setattr("padcheck.backends.keras.model.walk.MOST_NODES", 20)
    inner = functional(layer("ReLU", "a", on("x")))
    inner |= {"name": "model", "inbound_nodes": [on("x")] * 10}
    with pytest.raises(Malformed, match="more than the limit of 20 nodes"):
        layers_of(inner)


def test_hdf5_says_how_to_install_its_reader(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    (tmp_path / "m.h5").write_bytes(b"\x89HDF\r\n\x1a\n")
    with pytest.raises(BadInput, match="pip install h5py"):
        load_model(tmp_path / "m.h5")


def test_a_pool_of_an_empty_slice_stops_the_model():
    whole, none = ({"start": start, "stop": start, "step": None} for start in (None, 2))
    layers = layers_of(
        layer("SlicingOpLambda", "cut", ["x", 0, 0, {"slice_spec": [whole, none]}], function="__operators__.getitem"),
        layer("MaxPooling2D", "pool", on("cut"), **POOL),
    )  # fmt: skip
    ((node, reason),) = layers.stops
    assert node == "pool"
    assert reason.startswith("its input, 1×0×6×2, is empty because cut leaves no cells")


def test_repeats_of_each_pixel_agree_with_a_nearest_upsampling():
    pool = layer("MaxPooling2D", "pool", on("x"), **POOL)
    rows = function("repeat", "pool", repeats=2, axis=1)
    both = function("repeat", "repeat", repeats=2, axis=-2) | {"name": "both"}
    for method, parted in ("nearest", 0), ("bilinear", 1):
        up = layer("UpSampling2D", "up", on("pool"), size=[2, 2], interpolation=method)
        found = compare(layers_of(pool, up), layers_of(pool, rows, both), {})
        assert (found.compared, len(found.parted)) == (2, parted)


def test_a_tile_repeats_the_last_axes():
    tile = layers_of(function("tile", "x", multiples=[2, 1])).flows[-1]
    assert (tile.role, tile.shape) == ("repeat", (1, 8, 12, 2))


@pytest.mark.parametrize(
    ("entry", "factors"),
    [
        (function("math.multiply", "x", y=4), [4]),
        (function("math.truediv", "x", y=0.25), [0.25]),
        (layer("TFOpLambda", "it", ["_CONSTANT_VALUE", -1, 4, {"y": ["x", 0, 0]}], function="math.truediv"), []),
        (function("math.floordiv", "x", y=4), []),
        (layer("Rescaling", "it", on("x"), scale=4, offset=0), [4]),
        (layer("Rescaling", "it", on("x"), scale=4, offset=1), []),
    ],
)  # fmt: skip
def test_a_number_that_scales_a_tensor_is_in_its_flow(entry, factors):
    assert [each.cells() for each in layers_of(entry).flows[-1].constants] == factors
