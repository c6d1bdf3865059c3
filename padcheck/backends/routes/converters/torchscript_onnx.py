"""torch.onnx.export with its older exporter, which traces the module with TorchScript."""

from __future__ import annotations

from padcheck.backends.call import arguments
from padcheck.backends.routes.converter import Converter, Signatures


class TorchScriptOnnx(Converter):
    title = "torch.onnx.export(dynamo=False)"
    takes = "torch"
    modules = distributions = ("torch", "onnx")
    imports = "import io"
    version = "torch.__version__"
    advice = (" Please feel free", " [Caused by")
    fuses = 32
    forks_safely = True

    def convert(self, signatures: Signatures) -> str:
        dynamic = {
            each.input: {axis: each.axis_name(axis) for axis in each.dynamic}
            for each in signatures
            if each.dynamic
        }
        call = arguments(
            "layer",
            "example",
            "file",
            input_names=[each.input for each in signatures],
            output_names=[each.output for each in signatures],
            dynamic_axes=dynamic or None,
            dynamo=False,
        )
        return f"file = io.BytesIO()\ntorch.onnx.export({call})\nmodel = file.getvalue()"


CONVERTER = TorchScriptOnnx()
