"""PyTorch's quantised ops on QNNPACK, the engine that it uses on phones."""

from __future__ import annotations

from padcheck.backends.call import Call, require, require_covered
from padcheck.backends.torch.adapter import Torch
from padcheck.core.case import Case
from padcheck.core.dtypes import INTEGERS
from padcheck.core.grid import Grid
from padcheck.core.layer import Tensors

_ONLY_INTEGERS = "the engine matters only in int8 and uint8; use -b torch for other types"


class TorchQnnpack(Torch):
    imports = f'{Torch.imports}\n\ntorch.backends.quantized.engine = "qnnpack"'
    dtypes = INTEGERS
    only_quantised = True
    has_plain_tensors = False  # One would never reach the engine.
    documented_out = {("conv_transpose", 3): "its quantised ConvTranspose3d is only for FBGEMM"}
    no_ports = "padcheck writes ports only in float32, where torch has no engine to choose"

    def require_dtype(self, case: Case) -> None:
        require_covered(case.dtype in INTEGERS, _ONLY_INTEGERS)
        super().require_dtype(case)

    def spell_case(self, case: Case, data: Tensors) -> Call:
        self.require_dtype(case)
        return super().spell_case(case, data)

    def quantised(self, case: Case, data: Tensors, grid: Grid, result: Grid) -> Call:
        call = super().quantised(case, data, grid, result)
        require("max_pool3d" not in call.code, "it has no max_pool3d on this engine")
        return call
