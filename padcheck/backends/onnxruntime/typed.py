"""Which ops ONNX Runtime's CPU provider runs in a narrow type. A test holds it to this."""

from __future__ import annotations

import platform
import re

from padcheck.backends.call import Call
from padcheck.backends.onnx.typed import BLENDING, is_qdq
from padcheck.core.case import Case

_IN_FLOAT32 = re.compile(
    rf"= (ConvTranspose|LpPool|MaxUnpool|GlobalMaxPool|Pad)\b|tf_crop_and_resize|{BLENDING}"
)
_BETWEEN_CASTS = (
    "As of 1.32 it has no float16 kernels on x86, and runs its float32 ones between two casts."
)
_FALLS_BACK = (
    "As of 1.32 it has no quantised kernel for this op, and runs the float32 one between "
    "DequantizeLinear and QuantizeLinear."
)


def fallback_remark(case: Case, call: Call) -> str:
    """Empty where the case reaches a kernel of its own type."""
    if case.dtype == "float16":
        return _BETWEEN_CASTS if platform.machine().lower() in ("x86_64", "amd64") else ""
    return _FALLS_BACK if is_qdq(call) and _IN_FLOAT32.search(call.code) else ""
