"""PyTorch's quantised ops on QNNPACK, the engine that it uses on phones."""

from __future__ import annotations

from padcheck.backends.call import Call, require, require_allowed, require_covered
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
    no_ports = "padcheck writes ports only in float32, where torch has no engine to choose"

    def require_dtype(self, case: Case) -> None:
        require_covered(case.dtype in INTEGERS, _ONLY_INTEGERS)
        super().require_dtype(case)

    def spell_case(self, case: Case, data: Tensors) -> Call:
        self.require_dtype(case)
        return super().spell_case(case, data)

    def takes_plain_tensor(self, case: Case, call: Call, grid: Grid) -> bool:
        """A plain tensor would never reach the engine."""
        return False

    def require_engine_has(self, case: Case) -> None:
        if case.rank == 3:
            require(case.op != "max_pool", "it has no 3-D max_pool on this engine")
            only_fbgemm = "its quantised ConvTranspose3d is only for FBGEMM"
            require_allowed(case.op != "conv_transpose", only_fbgemm)
