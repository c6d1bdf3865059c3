"""The evaluator in pure Python that ships with the onnx package."""

from __future__ import annotations

from padcheck.backends.onnx.adapter import OnnxBackend


class OnnxReference(OnnxBackend):
    """It has no claims of its own: its documentation says that the specification overrules it."""

    title = "ONNX's reference evaluator"
    modules = ("onnx",)
    distributions = ("onnx",)
    imports = "import onnx.reference"
    version = "onnx.__version__"
    runner = "outputs = onnx.reference.ReferenceEvaluator(model).run(None, inputs)"
