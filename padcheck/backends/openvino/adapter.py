"""OpenVINO on its CPU device, through its ONNX front end."""

from __future__ import annotations

import re

from padcheck.backends.call import Call, Unsupported, require
from padcheck.backends.onnx.adapter import OnnxBackend
from padcheck.backends.onnx.typed import BLENDING, is_qdq
from padcheck.backends.padding import require_mirror_fits
from padcheck.backends.typed import with_remark
from padcheck.core.case import Case
from padcheck.core.layer import Tensors
from padcheck.ops.pad.case import PadCase
from padcheck.ops.resize.case import ResizeCase

_PRELUDE = """\
import sys
sys.modules["openvino_telemetry"] = None  # Otherwise the import sends an analytics event.
import openvino

core = openvino.Core()
core.set_property("CPU", {"INFERENCE_PRECISION_HINT": "f32"})  # Some processors default to bf16."""

_IN_FLOAT32 = re.compile(rf"= (ConvTranspose|LpPool|MaxUnpool)\b|{BLENDING}")
_FALLS_BACK = "As of 2026.5 it runs this op in float32, between quantising steps."

# A diagnosis gives one model many inputs, and compiling takes fifty times as long as running.
_KEEPING_THE_LAST_MODEL = """
import functools

@functools.lru_cache(maxsize=1)
def compiled(model):
    return core.compile_model(core.read_model(model), "CPU")

def infer(model, inputs):
    return compiled(model).infer_new_request(inputs)
"""

# Pinned, every worker's thread would be on the same core. As of 2026.5, on one thread a plain
# request that fails raises nothing, and returns stray memory.
_ON_ONE_THREAD = """
core.set_property("CPU", {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False})

def infer(model, inputs):
    request = compiled(model).create_infer_request()
    request.start_async(inputs)
    request.wait()
    return request.results
"""

_FEW_CELLS = 1000


class OpenVino(OnnxBackend):
    title = "OpenVINO"
    modules = ("openvino",)
    distributions = ("openvino",)
    imports = _PRELUDE
    version = 'openvino.__version__.partition("-")[0]'
    runner = 'outputs = core.compile_model(core.read_model(model), "CPU")(inputs).to_tuple()'
    worker_prelude = _KEEPING_THE_LAST_MODEL
    worker_runner = "outputs = infer(model, inputs).to_tuple()"
    env = {"OPENVINO_TELEMETRY_OPTOUT": "1"}
    quick_prelude = _ON_ONE_THREAD
    forks_safely = takes_dynamic_axes = True
    dtypes = ("int8", "uint8")
    compiles = fuses_alike = shares_tensors = True
    fuses = 128  # One node takes about as long to compile as twenty, but more are no quicker each.

    def spell_in_type(self, case: Case, data: Tensors) -> Call:
        call = super().spell_in_type(case, data)
        falls_back = is_qdq(call) and _IN_FLOAT32.search(call.code)
        return with_remark(call, _FALLS_BACK) if falls_back else call

    def runs_long(self, call: Call) -> bool:
        """As of 2026.5, a 3-D cubic resize takes a second for about 5,000 cells of output."""
        x = call.arrays["x"]
        return x.ndim == 5 and x.size > _FEW_CELLS and '"cubic"' in call.code

    def limit_crop_and_resize(self, case: Case) -> None:
        raise Unsupported("its Interpolate has no tf_crop_and_resize coordinates")

    def limit_resize(self, case: ResizeCase) -> None:
        require(not case.half_pixel_symmetric, "its Interpolate has no half_pixel_symmetric")

    def limit_pad(self, case: PadCase) -> None:
        if case.mode != "symmetric":
            require(case.mode != "wrap", "its Pad has no wrap mode")
            require_mirror_fits(case)
