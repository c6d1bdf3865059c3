"""tf2onnx, from a tf.function."""

from __future__ import annotations

from padcheck.backends.routes.converter import Converter, Signatures

_CONVERTING = "proto, _ = tf2onnx.convert.from_function(layer, input_signature=signature)"

# By default it copies the graph before each optimiser, in case that one fails, which takes a third
# of its time. A batch that fails is split anyway, and a single case gets the default.
_CONVERTING_A_BATCH = f"""\
import os
os.environ["TF2ONNX_CATCH_ERRORS"] = "false"
try:
    {_CONVERTING}
finally:
    del os.environ["TF2ONNX_CATCH_ERRORS"]"""


class Tf2Onnx(Converter):
    title = "tf2onnx"
    takes = "tensorflow"
    modules = distributions = ("tf2onnx",)
    imports = "import tf2onnx"
    version = "tf2onnx.__version__"
    fuses = 32
    forks_safely = True
    worker_prelude = "import gc; gc.set_threshold(100_000)"  # Its graphs are a great many objects.

    def convert(self, signatures: Signatures) -> str:
        converting = _CONVERTING if len(signatures) == 1 else _CONVERTING_A_BATCH
        return f"{converting}\nmodel = proto.SerializeToString()"


CONVERTER = Tf2Onnx()
