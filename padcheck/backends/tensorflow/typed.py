"""TensorFlow in float16 and bfloat16."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

from padcheck.backends.call import Call, require, require_allowed
from padcheck.backends.typed import Types, with_casts, with_remark
from padcheck.core.case import Case
from padcheck.core.dtypes import FLOATS, DType
from padcheck.core.layer import Tensors
from padcheck.core.low_types import LowType
from padcheck.ops.resize.case import ResizeCase

_GIVES_FLOAT32 = "This op takes the type, but computes and returns float32."


def _crop_gives_float32(case: Case) -> bool:
    require_allowed(case.dtype != "bfloat16", "CropAndResize takes no bfloat16")
    return True


def _resize_gives_float32(case: ResizeCase) -> bool:
    if case.grad and case.method != "nearest":
        is_bilinear = case.method == "linear" and not case.antialias
        require(is_bilinear, f"this resize has no gradient in {case.dtype}")
    return case.method != "nearest"


_BY_OP: dict[str, Callable[[Any], bool]] = {
    "crop_and_resize": _crop_gives_float32,
    "resize": _resize_gives_float32,
}


class TensorFlowTypes(Types):
    dtypes: ClassVar[tuple[DType, ...]] = FLOATS

    def in_float(self, case: Case, data: Tensors, low: LowType) -> Call:
        call = self.spell_float32(case, data)
        gives_float32 = case.op in _BY_OP and _BY_OP[case.op](case)
        kept = ["dy"] if gives_float32 else []  # A cotangent has the type of the result.
        call = with_casts(call, f"tf.cast({{}}, tf.{low.name})", "tf.cast({}, tf.float32)", kept)
        return with_remark(call, _GIVES_FLOAT32) if gives_float32 else call
