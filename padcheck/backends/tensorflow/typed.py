"""TensorFlow in float16 and bfloat16."""

from __future__ import annotations

from typing import ClassVar

from padcheck.backends.call import Call, require, require_allowed
from padcheck.backends.typed import Types, with_casts, with_remark
from padcheck.core.case import Case
from padcheck.core.dtypes import FLOATS, DType
from padcheck.core.layer import Tensors
from padcheck.core.low_types import LowType
from padcheck.ops.resize.case import ResizeCase

_GIVES_FLOAT32 = "This op takes the type, but computes and returns float32."


class TensorFlowTypes(Types):
    dtypes: ClassVar[tuple[DType, ...]] = FLOATS

    def in_float(self, case: Case, data: Tensors, low: LowType) -> Call:
        call = self.spell_float32(case, data)
        is_crop = case.op == "crop_and_resize"
        require_allowed(not (is_crop and low.name == "bfloat16"), "CropAndResize takes no bfloat16")
        method = case.method if isinstance(case, ResizeCase) else "nearest"
        if isinstance(case, ResizeCase) and case.grad and method != "nearest":
            is_bilinear = method == "linear" and not case.antialias
            require(is_bilinear, f"this resize has no gradient in {low.name}")
        gives_float32 = is_crop or method != "nearest"
        kept = ["dy"] if gives_float32 else []  # A cotangent has the type of the result.
        call = with_casts(call, f"tf.cast({{}}, tf.{low.name})", "tf.cast({}, tf.float32)", kept)
        return with_remark(call, _GIVES_FLOAT32) if gives_float32 else call
