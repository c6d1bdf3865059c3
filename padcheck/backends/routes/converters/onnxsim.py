"""ONNX Simplifier."""

from __future__ import annotations

from padcheck.backends.routes.converter import Converter, Signatures


class OnnxSim(Converter):
    title = "onnxsim"
    takes = "onnx"
    modules = distributions = ("onnxsim",)
    imports = "import onnx\nimport onnxsim"
    version = 'onnxsim.__version__.lstrip("v")'
    fuses = 64
    forks_safely = True

    def convert(self, signatures: Signatures) -> str:
        return (
            "proto, _ = onnxsim.simplify(onnx.load_from_string(model))\n"
            "model = proto.SerializeToString()"
        )


CONVERTER = OnnxSim()
