"""MLX, through mlx.core, and the layers of mlx.nn for pools and resizing."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import inf, nextafter
from typing import Any

from padcheck.backends.backend import Listing
from padcheck.backends.call import Call, Form, Rearrange, arguments, require
from padcheck.backends.mlx.port_steps import MlxSteps
from padcheck.backends.notation import Notation
from padcheck.backends.padding import fill_value, quoted_mode
from padcheck.backends.python.backend import PythonBackend
from padcheck.backends.python.functions import function
from padcheck.backends.resizing import coordinate_rule, fixed_resize_rules
from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim
from padcheck.core.layer import Array, Tensors
from padcheck.core.layout import channels_to_end
from padcheck.ops.conv.case import ConvCase, Convolution
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pool.case import AvgPoolCase, Pooling
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.window.case import Windowed

_UPSAMPLE = (
    "https://ml-explore.github.io/mlx/build/html/python/nn/_autosummary/mlx.nn.Upsample.html"
)
_FORM = Form(channels_last=True)
# On Linux, the mlx wheel has no library to compute with until an extra brings one.
_PACKAGE = "mlx[cpu]" if sys.platform == "linux" else "mlx"


def _per_axis(values: Sequence[float]) -> object:
    """The 1-D convolutions take a number, and not a tuple of one."""
    return values[0] if len(values) == 1 else tuple(values)


def _ends(case: Windowed) -> tuple[list[int], list[int]]:
    require(not case.is_same, "it takes padding only as numbers")
    return [before for before, _ in case.pairs], [after for _, after in case.pairs]


def _dilation(case: Convolution) -> object:
    return _per_axis(case.dilation) if case.is_dilated else None


def _outputs_first(w: Array, groups: int) -> Array:
    """Transposed weights [in, out / groups, *filter] as [out, *filter, in / groups]."""
    swapped = w.reshape(groups, -1, *w.shape[1:]).swapaxes(1, 2)
    return channels_to_end(swapped.reshape(-1, *swapped.shape[2:]))


def _conv(name: str, case: Convolution, data: Tensors, place: Rearrange, **options: object) -> Call:
    require(case.groups == 1 or case.rank < 3, "its docs allow no groups in 3-D")
    call = arguments("x", "w", **options, groups=case.groups if case.groups > 1 else None)
    bias = "" if data.bias is None else " + b"
    return Call.of(f"y = mx.{name}({call}){bias}", data, _FORM, place)


def _pool(name: str, case: Pooling, data: Tensors) -> Call:
    before, after = _ends(case)
    require(before == after, "a pool's padding is the same at both ends of an axis")
    require(not case.rounds_up, "its pools have no ceil mode")
    require(not case.is_dilated, "its pools have no dilation")
    window = arguments(
        kernel_size=_per_axis(case.filter),
        stride=_per_axis(case.stride),
        padding=_per_axis(before) if case.is_padded else None,
    )
    return Call.of(f"y = nn.{name}{case.rank}d({window})(x)", data, _FORM)


def _scale_that_gives(outputs: int, size: int) -> float:
    """Upsample takes no size. 1 / 49 × 49 is just under 1, and the lost cell would be our fault."""
    scale = outputs / size
    return scale if scale * size >= outputs else nextafter(scale, inf)


def _evaluated(call: Call) -> Call:
    """MLX is lazy. Left to np.asarray, a kernel's error is lost, and its buffer read anyway."""
    return replace(call, code=f"{call.code}\nmx.eval(y)")


class Mlx(MlxSteps, PythonBackend):
    title = "MLX"
    modules = distributions = ("mlx",)
    imports = "import mlx.core as mx\nimport mlx.nn as nn"
    version = "mx.__version__"
    tensor = "mx.array({})"
    asks = {"device": "mx.default_device().type.name"}
    # Otherwise some GPUs multiply with 10 bits of a float32's 23.
    env = {"MLX_ENABLE_TF32": "0"}
    # Cubic weights go through mx.compile, which on a CPU runs g++ for seconds, if it is there.
    quick_env = {"MLX_DISABLE_COMPILE": "1"}
    notation = Notation()
    claims = (
        Claim(
            "cubic-kernel",
            "convention",
            "cubic_a is -0.75, and antialias changes it to -0.5.",
            _UPSAMPLE,
        ),
        *fixed_resize_rules(_UPSAMPLE),
    )

    def missing(self) -> str | None:
        return f'pip install "{_PACKAGE}"' if super().missing() else None

    def requirements(self, version: str) -> list[str]:
        return [f"{_PACKAGE}=={version}"]

    def settings(self) -> dict[str, Any]:
        return {"device": self.facts.get("device")}

    def conv(self, case: ConvCase, data: Tensors) -> Call:
        before, after = _ends(case)
        conv = partial(_conv, case=case, data=data, place=channels_to_end)
        stride, dilation = _per_axis(case.stride), _dilation(case)
        if before == after:
            name = f"conv{case.rank}d"
            return conv(name, stride=stride, padding=_per_axis(before), dilation=dilation)
        return conv(
            "conv_general", stride=stride, padding=(before, after), kernel_dilation=dilation
        )

    def conv_transpose(self, case: ConvTransposeCase, data: Tensors) -> Call:
        before, _ = _ends(case)
        place = partial(_outputs_first, groups=case.groups)
        conv = partial(_conv, case=case, data=data, place=place)
        # Its padding crops both ends alike, and its output_padding gives cells back at the end.
        back = [axis.before - axis.after for axis in case.axes]
        # The docs of conv_transpose2d allow no groups, and those of conv_general do.
        if min(back) >= 0 and (case.groups == 1 or case.rank == 1):
            return conv(
                f"conv_transpose{case.rank}d",
                stride=_per_axis(case.stride),
                padding=_per_axis(before),
                dilation=_dilation(case),
                output_padding=_per_axis(back) if any(back) else None,
            )
        # These numbers pad the dilated input, so a crop of c cells is span - 1 - c.
        low = [axis.span - 1 - axis.before for axis in case.axes]
        high = [axis.span - 1 - axis.after for axis in case.axes]
        return conv(
            "conv_general",
            padding=(low, high),
            kernel_dilation=_dilation(case),
            input_dilation=_per_axis(case.stride),
            flip=True,
        )

    def max_pool(self, case: Pooling, data: Tensors) -> Call:
        return _pool("MaxPool", case, data)

    def avg_pool(self, case: AvgPoolCase, data: Tensors) -> Call:
        require(not case.divisor, "its average takes no divisor")
        call = _pool("AvgPool", case, data)
        require(case.count_pad or not case.is_padded, "its average always counts padding")
        return call

    def resize(self, case: ResizeCase, data: Tensors) -> Call:
        require(case.method != "area", "Upsample has no area mode")
        rule = coordinate_rule(case)
        # Nearest has no argument for coordinates, and takes one of these two by the scale.
        other = "asymmetric" if case.method == "nearest" else "align_corners"
        require(rule in ("half_pixel", other), f"{case.method} has no {rule} coordinates")
        aligned, antialias = rule == "align_corners", case.antialias and case.method != "nearest"
        require(not (aligned and antialias), "its docs rule out antialias with align_corners")
        scales = case.scale or [_scale_that_gives(axis.outputs, axis.size) for axis in case.axes]
        call = arguments(
            scale_factor=_per_axis(scales),
            mode=f'"{case.method}"',
            align_corners=aligned or None,
            antialias=antialias or None,
        )
        return Call.of(f"y = nn.Upsample({call})(x)", data, _FORM)

    def pad(self, case: PadCase, data: Tensors) -> Call:
        require(not case.negative_pad, "pad only adds cells")
        require(case.mode != "wrap", "pad has no wrap mode")
        form = Form(case.channels_last)
        mode, value = quoted_mode(case, case.mode), fill_value(case)
        call = arguments("x", form.whole(case.pad, (0, 0)), mode=mode, constant_values=value)
        return Call.of(f"y = mx.pad({call})", data, form)

    def differentiate(self, case: Case, code: str, variable: str) -> str:
        return f"{function('layer', variable, code)}\n_, (y,) = mx.vjp(layer, [{variable}], [dy])"

    def fuse(self, calls: Sequence[Call]) -> Call:
        return _evaluated(super().fuse(calls))

    def listing(self, call: Call) -> Listing:
        return super().listing(_evaluated(call))
