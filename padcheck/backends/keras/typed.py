"""Keras's layers under a dtype policy that computes in float16 or bfloat16."""

from __future__ import annotations

from padcheck.backends.call import Call, require_covered
from padcheck.backends.readers import name_of_call
from padcheck.backends.typed import Types, with_casts
from padcheck.core.case import Case
from padcheck.core.dtypes import FLOATS
from padcheck.core.layer import Tensors
from padcheck.core.low_types import LowType


class KerasTypes(Types):
    """Only a layer that is given as its call has these types, as the layers of a model are."""

    def require_dtype(self, case: Case) -> None:
        call = case.call
        is_own = call is not None and call.framework == self.framework
        is_layer = call is not None and is_own and ".layers." in name_of_call(call.text)
        reason = f"padcheck doesn't run {self.title} in {case.dtype}"
        require_covered(is_layer and case.dtype in FLOATS and not case.grad, reason)

    def in_float(self, case: Case, data: Tensors, low: LowType) -> Call:
        call = self.spell_float32(case, data)
        narrowed, widened = (f'keras.ops.cast({{}}, "{name}")' for name in (low.name, "float32"))
        return with_casts(call, narrowed, widened)
