"""How fast `padcheck audit` is, on a ResNet-50 of the real size that is exported from torch."""

from __future__ import annotations

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import PADCHECK, ROOT, command, compare

sys.path.append(str(ROOT / "tests"))

from whole_models.architectures import ARCHITECTURES
from whole_models.forms import Forms
from whole_models.mistakes import ONNX

ROUNDS = 9
RUN_ONCE = {
    "onnxruntime": """
import sys, numpy, onnxruntime
session = onnxruntime.InferenceSession(sys.argv[1], providers=["CPUExecutionProvider"])
session.run(None, {session.get_inputs()[0].name: numpy.ones((1, 3, 224, 224), "float32")})
""",
    "openvino": """
import sys, numpy, openvino
openvino.Core().compile_model(sys.argv[1], "CPU")(numpy.ones((1, 3, 224, 224), "float32"))
""",
}


def time_audit(file: Path, backend: str) -> None:
    ours = command(PADCHECK, "audit", file, "-b", backend)
    once = command(sys.executable, "-c", RUN_ONCE[backend], file)
    compare(f"ResNet-50 audit / loading and running it once, on {backend}", ours, once, 3, ROUNDS)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        resnet = Forms(ARCHITECTURES["resnet50"].at_size(224), Path(scratch), full=True).file(ONNX)
        for name in sys.argv[1:] or RUN_ONCE:
            time_audit(resnet, name)
