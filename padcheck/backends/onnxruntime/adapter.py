"""ONNX Runtime on its CPU provider."""

from __future__ import annotations

from padcheck.backends.call import Call
from padcheck.backends.onnx.adapter import OnnxBackend
from padcheck.backends.onnx.claims import LACKING, spec_claims
from padcheck.backends.onnxruntime.typed import fallback_remark
from padcheck.backends.typed import with_remark
from padcheck.core.case import Case
from padcheck.core.layer import Tensors

# Each rewrites an op that no case has, and would only walk through the graph.
_IDLE_OPTIMISERS = (
    "AttentionFusion;BiasDropoutFusion;BiasGeluFusion;BiasSkipLayerNormFusion;BiasSoftmaxFusion;"
    "DynamicQuantizeMatMulFusion;EmbedLayerNormFusion;FastGeluFusion;GeluFusionL1;GeluFusionL2;"
    "GemmActivationFusion;GroupQueryAttentionFusion;GroupQueryAttentionPreNormFusion;"
    "LayerNormFusionL1;LayerNormFusionL2;MatMulActivationFusion;MatMulAddFusion;"
    "MatMulIntegerToFloatFusion;MatMulNBitsFusion;MatMulScaleFusion;MatmulTransposeFusion;"
    "QuickGeluFusion;SimplifiedLayerNormFusion;SkipLayerNormFusion;SwiGluFusion"
)
# Starting a pool of threads or of memory takes longer than running a small model.
_QUICK_SESSIONS = f"""
def quick_options(is_quantised):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    add = options.add_session_config_entry
    add("optimization.disable_specified_optimizers", "{_IDLE_OPTIMISERS}")
    add("session.disable_quant_qdq", "0" if is_quantised else "1")
    return options

def quick_session(model, sess_options=None, *more, start=onnxruntime.InferenceSession, **named):
    may_be_quantised = not isinstance(model, bytes) or b"uantizeLinear" in model  # Q or DQ.
    return start(model, sess_options or options_by_type[may_be_quantised], *more, **named)

options_by_type = quick_options(False), quick_options(True)
onnxruntime.InferenceSession = quick_session
"""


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
    quick_prelude = _QUICK_SESSIONS
    fuses = 128
    shares_tensors = True
    dtypes = ("float16", "int8", "uint8")
    claims = (
        *spec_claims("same-dilated-refused", "unspecified", LACKING, "conv"),
        *spec_claims("cubic-refused", "unspecified", LACKING, "resize"),
    )

    def ignores_size(self, case: Case) -> bool:
        """MaxUnpool's output_shape is the input's, and a scale's rounding turns on the size."""
        return not (getattr(case, "pass_size", False) or getattr(case, "scale", None))

    def spell_in_type(self, case: Case, data: Tensors) -> Call:
        call = super().spell_in_type(case, data)
        return with_remark(call, fallback_remark(case, call))
