"""torch.onnx.export with its default exporter, which builds on torch.export."""

from __future__ import annotations

from padcheck.backends.call import arguments
from padcheck.backends.routes.converter import Converter, Signatures
from padcheck.backends.routes.torch_export import FIXED_AXIS, LISTING_OPS_ONCE
from padcheck.backends.torch.exporting import dynamic_shapes

# Each export builds the same table of translations anew, which takes most of a small one's time.
_KEEPING_THE_TABLE = """
import contextlib, functools
with contextlib.suppress(ImportError, AttributeError):
    from torch.onnx._internal.exporter._registration import ONNXRegistry
    ONNXRegistry.from_torchlib = staticmethod(functools.cache(ONNXRegistry.from_torchlib))
"""


class TorchOnnx(Converter):
    title = "torch.onnx.export"
    takes = "torch"
    modules = distributions = ("onnxscript",)
    imports = "import onnxscript"
    version = "onnxscript.__version__"
    advice = (" Failure message:",)
    fuses = 64
    forks_safely = True
    worker_prelude = LISTING_OPS_ONCE + _KEEPING_THE_TABLE
    reason = FIXED_AXIS
    before_forks = "import torch._dynamo, torch.export._trace"

    def convert(self, signatures: Signatures) -> str:
        call = arguments(
            "layer",
            "example",
            input_names=[each.input for each in signatures],
            output_names=[each.output for each in signatures],
            dynamic_shapes=dynamic_shapes(signatures),
            dynamo=True,  # It is the default only from torch 2.9 on.
            verbose=False,
        )
        return f"model = torch.onnx.export({call}).model_proto.SerializeToString()"


CONVERTER = TorchOnnx()
