"""tf2onnx, from a tf.function."""

from __future__ import annotations

from padcheck.backends.routes.converter import Converter, Signatures


class Tf2Onnx(Converter):
    title = "tf2onnx"
    takes = "tensorflow"
    modules = distributions = ("tf2onnx",)
    imports = "import tf2onnx"
    version = "tf2onnx.__version__"
    fuses = 32
    forks_safely = True

    def convert(self, signatures: Signatures) -> str:
        return (
            "proto, _ = tf2onnx.convert.from_function(layer, input_signature=signature)\n"
            "model = proto.SerializeToString()"
        )


CONVERTER = Tf2Onnx()
