"""TensorFlow's LiteRT converter, from a tf.function, run on LiteRT's interpreter."""

from __future__ import annotations

from padcheck.backends.litert import running
from padcheck.backends.routes.converter import Converter, Signatures
from padcheck.backends.tensorflow.adapter import TensorFlow


class TfLiteRt(Converter):
    title = "TFLiteConverter"
    takes = "tensorflow"
    modules = ("tensorflow", running.MODULE)
    distributions = (TensorFlow.distributions[0], running.DISTRIBUTION)
    imports = running.IMPORTS
    version = TensorFlow.version
    fuses = 32
    forks_safely = True
    reason = r"(?<=: error: ).*"  # Before it comes a place in the caller's source.
    runner = running.runner()
    runtime_title = running.TITLE
    runtime_package = running.DISTRIBUTION
    emitted = running.EMITTED

    def convert(self, signatures: Signatures) -> str:
        """The model has a signature, and so names, only if the function belongs to a module."""
        return (
            "module = tf.Module()\n"
            "module.layer = layer\n"
            "functions = [layer.get_concrete_function()]\n"
            "model = tf.lite.TFLiteConverter.from_concrete_functions(functions, module).convert()"
        )


CONVERTER = TfLiteRt()
