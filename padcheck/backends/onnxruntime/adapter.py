"""ONNX Runtime on its CPU provider."""

from __future__ import annotations

from padcheck.backends.call import Call
from padcheck.backends.onnx.adapter import OnnxBackend
from padcheck.backends.onnx.claims import LACKING, spec_claims
from padcheck.backends.onnxruntime.typed import fallback_remark
from padcheck.backends.typed import with_remark
from padcheck.core.case import Case
from padcheck.core.layer import Tensors


class OnnxRuntime(OnnxBackend):
    title = "ONNX Runtime"
    modules = ("onnxruntime",)
    distributions = ("onnxruntime", "onnxruntime-gpu")
    imports = "import onnxruntime"
    version = "onnxruntime.__version__"
    forks_safely = takes_dynamic_axes = True
    runner = (
        'session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])\n'
        "outputs = session.run(None, inputs)"
    )
    env = {"ORT_DISABLE_TELEMETRY": "1"}
    # Starting a pool of threads or of memory takes longer than running a small model.
    quick_prelude = """
import functools
options = onnxruntime.SessionOptions()
options.intra_op_num_threads, options.log_severity_level = 1, 4
options.enable_cpu_mem_arena = options.enable_mem_pattern = False
onnxruntime.InferenceSession = functools.partial(onnxruntime.InferenceSession, sess_options=options)
"""
    fuses = 64
    shares_tensors = True
    dtypes = ("float16", "int8", "uint8")
    claims = (
        *spec_claims("same-dilated-refused", "unspecified", LACKING, "conv"),
        *spec_claims("cubic-refused", "unspecified", LACKING, "resize"),
    )

    def ignores_size(self, case: Case) -> bool:
        """MaxUnpool's output_shape is the input's."""
        return not getattr(case, "pass_size", False)

    def spell_in_type(self, case: Case, data: Tensors) -> Call:
        call = super().spell_in_type(case, data)
        return with_remark(call, fallback_remark(case, call))
