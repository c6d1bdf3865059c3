"""PyTorch in half precision, on plain uint8 tensors, and on quantised ones."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import ClassVar, cast

from padcheck.backends.call import Call, arguments, require, require_allowed, require_covered
from padcheck.backends.torch.kernels import kernels_for
from padcheck.backends.typed import Types, with_casts, with_fill_rounded
from padcheck.core.case import Case
from padcheck.core.dtypes import FLOATS, INTEGERS, DType
from padcheck.core.grid import Grid, weights_grid
from padcheck.core.layer import Tensors
from padcheck.core.low_types import LowType
from padcheck.ops.conv.case import Convolution


def _quantising(name: str, grid: Grid) -> str:
    given = arguments(name, grid.scale, grid.zero_point, f"torch.q{grid.name}")
    return f"{name} = torch.quantize_per_tensor({given})"


def _numbers(name: str, call: Call, default: int, rank: int) -> list[int]:
    """An argument of the float32 call, whose words for the padding the quantised op shares."""
    found = re.search(rf"\b{name}=\(([\d, ]+)\)", call.code)
    return [int(each) for each in re.findall(r"\d+", found[1])] if found else [default] * rank


def _quantised_conv(case: Convolution, data: Tensors, call: Call, result: Grid) -> str:
    """These are the ops that torch.ao.nn.quantized's layers call."""
    assert data.w is not None
    require(case.dtype == "uint8", "its quantised convolutions take only uint8 input")
    require(not case.is_same, "its quantised convolutions take padding only as numbers")
    copies = "padding_mode" in call.code and case.is_padded
    require_covered(not copies, "padcheck gives its quantised convolutions no padding_mode")
    require_covered("output_size" not in call.code, "padcheck gives them no output_size")
    paddings = ["padding", "output_padding"] if case.is_transposed else ["padding"]
    packed = arguments(
        "w",
        "None" if data.bias is None else "b",
        list(case.stride),
        *[_numbers(name, call, 0, case.rank) for name in paddings],
        list(case.dilation),
        case.groups,
    )
    op = f"torch.ops.quantized.{case.op}{case.rank}d"
    x = re.search(r"x\.contiguous\(.*?\)", call.code)
    given = arguments(x[0] if x else "x", "packed", result.scale, result.zero_point)
    weights = _quantising("w", weights_grid(data.w))
    return f"{weights}\npacked = {op}_prepack({packed})\ny = {op}({given})"


class TorchTypes(Types):
    dtypes: ClassVar[tuple[DType, ...]] = (*FLOATS, *INTEGERS)
    pasted_in_types = ("max_pool", "avg_pool", "adaptive_avg_pool", "resize")
    has_plain_tensors: ClassVar[bool] = True
    documented_out: ClassVar[dict[tuple[str, int], str]] = {
        ("conv_transpose", 1): "its quantised ConvTranspose1d is only for QNNPACK"
    }
    """By op and rank: why this engine may not be given it."""

    def in_float(self, case: Case, data: Tensors, low: LowType) -> Call:
        call = self.spell_float32(case, data)
        require(kernels_for(case, call).half, f"it has no {low.name} kernel for this on a CPU")
        return with_casts(call, f"{{}}.to(torch.{low.name})", "{}.float()")

    def quantised(self, case: Case, data: Tensors, grid: Grid, result: Grid) -> Call:
        call = self.spell_float32(with_fill_rounded(case, grid), data)
        kernels = kernels_for(case, call)
        if kernels.plain and self.has_plain_tensors and grid == Grid("uint8"):
            return replace(call, arrays={"x": grid.codes(call.arrays["x"])})
        require(not kernels.unquantised, f"it has no quantised kernel for {kernels.unquantised}")
        reason = self.documented_out.get((case.op, case.rank), "")
        require_allowed(not reason, reason)
        code = call.code
        if case.w_shape:
            code = _quantised_conv(cast(Convolution, case), data, call, result)
        return replace(call, code=f"{_quantising('x', grid)}\n{code}\ny = y.dequantize()")
