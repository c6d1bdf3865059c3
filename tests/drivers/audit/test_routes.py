"""With a route as the backend, a torch or Keras model is audited for what the converter does."""

import json
import zipfile

import pytest
from helpers import needs

from padcheck import api

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning"),
]


def outline(run):
    return {each.nodes: (r.verdict, r.stage) for each in run.cases for r in each.results}


def test_torchs_exporter_freezes_an_adaptive_pool_of_a_dynamic_program(tmp_path):
    needs("torch", "torch-onnx")
    import torch
    from torch import nn

    model = nn.Sequential(nn.Conv1d(1, 2, 1), nn.AdaptiveAvgPool1d(2))
    dynamic = ({2: torch.export.Dim.AUTO},)
    program = torch.export.export(model, (torch.zeros(1, 1, 4),), dynamic_shapes=dynamic)
    torch.export.save(program, tmp_path / "model.pt2")
    run = api.audit(tmp_path / "model.pt2", "torch-onnx", shape=(1, 1, 5))
    assert outline(run) == {("0",): ("ok", None), ("1",): ("value", "converter")}
    assert "kernel_shape=[1, 2]" in run.mismatches[0][1].blame.emitted


def keras_file(path, *layers):
    """A Sequential model's config, which is all that is read."""
    entries = [
        {"module": "keras.layers", "class_name": name, "config": own} for name, own in layers
    ]
    config = {"module": "keras", "class_name": "Sequential", "config": {"name": "net", "layers": entries}}  # fmt: skip
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("config.json", json.dumps(config))
        file.writestr("metadata.json", json.dumps({"keras_version": "3.10.0"}))
    return path


def test_tf2onnx_gets_the_axes_that_a_keras_model_leaves_open(tmp_path):
    """It then writes auto_pad, which ONNX Runtime gets wrong. After the resize it knows the size."""
    needs("tf2onnx")
    strided = {"filters": 2, "kernel_size": [1, 1], "strides": [4, 4], "padding": "same"}
    path = keras_file(
        tmp_path / "model.keras",
        ("InputLayer", {"name": "image", "batch_shape": [None, None, None, 2]}),
        ("Conv2D", strided | {"name": "open"}),
        ("Resizing", {"name": "resize", "height": 8, "width": 8}),
        ("Conv2D", strided | {"name": "fixed"}),
    )
    run = api.audit(path, "tf2onnx", shape=(1, 8, 8, 2))
    assert outline(run) == {
        ("open",): ("value", "runtime"),
        ("resize",): ("ok", None),
        ("fixed",): ("ok", None),
    }
    assert run.mismatches[0][1].cause == "same-unclamped"
