"""PyTorch in half precision, on plain uint8 tensors, and on quantised ones."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import ClassVar

from padcheck.backends.call import Call, arguments, require, require_allowed, require_covered
from padcheck.backends.typed import Types, with_casts, with_value_held
from padcheck.core.case import Case
from padcheck.core.dtypes import FLOATS, INTEGERS, DType
from padcheck.core.grid import Grid, weights_grid
from padcheck.core.layer import Tensors
from padcheck.core.low_types import LowType
from padcheck.ops.conv.case import ConvCase, Convolution
from padcheck.ops.pad.case import PadCase
from padcheck.ops.resize.case import ResizeCase

_POOLS = ("max_pool", "avg_pool", "adaptive_avg_pool")


def _is_antialiased(call: Call) -> bool:
    return "antialias=True" in call.code


def _has_half_kernel(case: Case, call: Call) -> bool:
    averages_a_volume = case.rank == 3 and case.op in ("avg_pool", "lp_pool")
    return not (averages_a_volume or _is_antialiased(call))


def _has_plain_kernel(case: Case, call: Call) -> bool:
    """For a tensor of torch.uint8."""
    axes = case.rank + call.form.lift
    if isinstance(case, ResizeCase):
        return case.method == "nearest" or (axes == 2 and case.method != "area")
    return case.op == "pad" or (case.op == "max_pool" and axes > 1)


def _lacking_quantised(case: Case, call: Call) -> str:
    """What it has no quantised kernel for, if the case is such."""
    axes = case.rank + call.form.lift
    if isinstance(case, ResizeCase):
        if _is_antialiased(call):
            return "antialiasing"
        has = {"area": (1, 2, 3), "nearest": (2, 3), "linear": (2,)}.get(case.method, ())
        return "" if axes in has else f"a {axes}-D {case.method} resize"
    if isinstance(case, PadCase):
        has = {"constant": (1, 2, 3), "reflect": (1, 2)}.get(case.mode, ())
        return "" if axes in has else f"{axes}-D {case.mode} padding"
    return "" if case.op in _POOLS or isinstance(case, Convolution) else case.op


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
    copies = isinstance(case, ConvCase) and case.pads_by_copying and case.is_padded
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
    pasted_in_types = (*_POOLS, "resize")

    def takes_plain_tensor(self, case: Case, call: Call, grid: Grid) -> bool:
        return grid == Grid("uint8") and _has_plain_kernel(case, call)

    def require_engine_has(self, case: Case) -> None:
        is_transposed_row = case.op == "conv_transpose" and case.rank == 1
        require_allowed(not is_transposed_row, "its quantised ConvTranspose1d is only for QNNPACK")

    def in_float(self, case: Case, data: Tensors, low: LowType) -> Call:
        call = self.spell_float32(case, data)
        require(_has_half_kernel(case, call), f"it has no {low.name} kernel for this on a CPU")
        return with_casts(call, f"{{}}.to(torch.{low.name})", "{}.float()")

    def quantised(self, case: Case, data: Tensors, grid: Grid, result: Grid) -> Call:
        call = self.spell_float32(with_value_held(case, grid), data)
        if self.takes_plain_tensor(case, call, grid):
            return replace(call, arrays={"x": grid.codes(call.arrays["x"])})
        lacking = _lacking_quantised(case, call)
        require(not lacking, f"it has no quantised kernel for {lacking}")
        self.require_engine_has(case)
        code = call.code
        if isinstance(case, Convolution):
            code = _quantised_conv(case, data, call, result)
        return replace(call, code=f"{_quantising('x', grid)}\n{code}\ny = y.dequantize()")
