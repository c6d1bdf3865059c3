"""ONNX's shape inference, which converters and runtimes trust when they plan memory."""

from __future__ import annotations

from padcheck.backends.call import require_covered
from padcheck.backends.onnx.adapter import OnnxBackend
from padcheck.ops.unpool.case import PoolUnpoolCase


class OnnxShape(OnnxBackend):
    title = "ONNX shape inference"
    modules = ("onnx",)
    distributions = ("onnx",)
    imports = "import onnx.shape_inference"
    version = "onnx.__version__"
    runner = (
        "inferred = onnx.shape_inference.infer_shapes(model, strict_mode=True)\n"
        "shapes = [output.type.tensor_type.shape for output in inferred.graph.output]\n"
        'outputs = [{"shape": [axis.dim_value for axis in shape.dim]} for shape in shapes]'
    )
    shapes_only = True
    fuses = 64

    def limit_pool_unpool(self, case: PoolUnpoolCase) -> None:
        reason = "it leaves MaxUnpool's shape open when output_shape is given"
        require_covered(not case.pass_size, reason)
