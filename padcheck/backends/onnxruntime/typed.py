"""Which ops ONNX Runtime's CPU provider runs in a narrow type. A test holds it to this."""

from __future__ import annotations

import platform

from padcheck.core.case import Case
from padcheck.ops.resize.case import ResizeCase

_QUANTISED = ("conv", "max_pool", "avg_pool", "adaptive_avg_pool")
_BETWEEN_CASTS = (
    "As of 1.32 it has no float16 kernels on x86, and runs its float32 ones between two casts."
)
_FALLS_BACK = (
    "As of 1.32 it has no quantised kernel for this op, and runs the float32 one between "
    "DequantizeLinear and QuantizeLinear."
)


def fallback_remark(case: Case) -> str:
    """Empty where the case reaches a kernel of its own type."""
    if case.dtype == "float16":
        return _BETWEEN_CASTS if platform.machine().lower() in ("x86_64", "amd64") else ""
    copies = isinstance(case, ResizeCase) and case.method == "nearest"
    return "" if case.op in _QUANTISED or copies else _FALLS_BACK
