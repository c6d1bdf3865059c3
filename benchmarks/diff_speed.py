"""How fast `padcheck diff` is, on a ResNet-50 of the real size and its conversions."""

from __future__ import annotations

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import PADCHECK, ROOT, command, compare

sys.path.append(str(ROOT / "tests"))

from whole_models.architectures import ARCHITECTURES
from whole_models.forms import Forms
from whole_models.mistakes import ONNX, RESNET_HALVING, each

RESNET = ARCHITECTURES["resnet50"].at_size(224)
ROUNDS = 5
RUN_ONCE = {
    ".pt2": """
import torch
with torch.no_grad():
    torch.export.load(path).module()(torch.ones(1, 3, 224, 224))
""",
    ".keras": """
import keras, numpy
keras.saving.load_model(path)(numpy.ones((1, 224, 224, 3), "float32"))
""",
    ".onnx": """
import numpy, onnxruntime
session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
session.run(None, {"x": numpy.ones((1, 3, 224, 224), "float32")})
""",
    ".tflite": """
import numpy
from ai_edge_litert.interpreter import Interpreter
Interpreter(path).get_signature_runner()(x=numpy.ones((1, 224, 224, 3), "float32"))
""",
}


def time_diff(what: str, *files: Path) -> None:
    """One process runs both models, so a runtime that they share is imported once."""
    script = "".join(f"path = {str(file)!r}{RUN_ONCE[file.suffix]}" for file in files)
    ours, once = command(PADCHECK, "diff", *files), command(sys.executable, "-c", script)
    compare(f"ResNet-50 diff / loading and running both once, {what}", ours, once, 3, ROUNDS)


def resnet(folder: Path) -> None:
    """A port with mistakes takes longer, since each change is run on its framework."""
    right = Forms(RESNET, folder / "right", full=True)
    wrong = Forms(RESNET, folder / "wrong", each(RESNET_HALVING, pad="same"), full=True)
    time_diff("torch and its ONNX export", right.file("pt2"), right.file(ONNX))
    time_diff("Keras and its LiteRT conversion", right.file("keras"), right.file("tflite"))
    time_diff("ONNX and its onnxsim copy", right.file(ONNX), right.file("onnxsim"))
    time_diff("ONNX and an ONNX port with 5 mistakes", right.file(ONNX), wrong.file(ONNX))
    time_diff("torch and a Keras port with 5 mistakes", right.file("pt2"), wrong.file("keras"))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        resnet(Path(scratch))
