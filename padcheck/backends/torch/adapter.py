"""PyTorch, through torch.nn.functional."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from padcheck.backends.call import Call, Form, arguments, require, require_allowed, require_covered
from padcheck.backends.notation import Notation
from padcheck.backends.padding import fill_value, quoted_mode
from padcheck.backends.programs import spelled_as_image
from padcheck.backends.python.backend import PythonBackend
from padcheck.backends.resizing import (
    coordinate_rule,
    method_named,
    size_or_scale,
)
from padcheck.backends.torch.claims import torch_claims
from padcheck.backends.torch.limits import (
    require_conv_allowed,
    require_padding_fits,
    require_pool_padding_fits,
)
from padcheck.backends.torch.port_steps import TorchSteps
from padcheck.backends.torch.typed import TorchTypes
from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim
from padcheck.core.layer import Tensors
from padcheck.ops.adaptive.case import AdaptivePooling
from padcheck.ops.conv.case import ConvCase, Convolution
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pool.case import AvgPoolCase, LpPoolCase, Pooling
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.unpool.case import PoolUnpoolCase
from padcheck.ops.window.case import Windowed

_MEMORY_FORMATS = {2: "torch.channels_last", 3: "torch.channels_last_3d"}
_PAD_MODES = {"constant": "constant", "reflect": "reflect", "edge": "replicate", "wrap": "circular"}
_NEAREST_EXACT = (
    'These settings are mode="nearest-exact". For the usual mode="nearest", add '
    "coordinates: asymmetric and nearest: floor."
)
_WHAT_GRADIENTS_IMPORT = """
import contextlib
with contextlib.suppress(ImportError):
    import torch.fx.experimental.symbolic_shapes
"""
_METHODS = {
    "nearest": "nearest",
    "linear": "linear",
    "cubic": "bicubic",
    "area": "area",
    "lanczos3": "lanczos",
}


def _x(case: Case) -> str:
    """The input, in the memory format that selects torch's channels-last kernels if asked."""
    if case.channels_last and case.rank > 1:
        return f"x.contiguous(memory_format={_MEMORY_FORMATS[case.rank]})"
    return "x"


def _even_padding(case: Windowed) -> tuple[int, ...]:
    require(not case.is_same, f"{case.op} takes padding only as numbers")
    require(all(a == b for a, b in case.pairs), "padding is the same at both ends of an axis")
    return tuple([before for before, _ in case.pairs])


def _conv(name: str, case: Convolution, data: Tensors, **padding: object) -> Call:
    call = arguments(
        _x(case),
        "w" if data.bias is None else "w, b",
        stride=case.stride,
        **padding,
        dilation=case.dilation if case.is_dilated else None,
        groups=case.groups if case.groups > 1 else None,
    )
    return Call.of(f"y = F.{name}{case.rank}d({call})", data)


def _conv_layer(name: str, case: Convolution, data: Tensors, *more: str, **padding: object) -> Call:
    settings = arguments(
        case.x_shape[1],
        case.out_channels,
        case.filter,
        stride=case.stride,
        **padding,
        dilation=case.dilation if case.is_dilated else None,
        groups=case.groups if case.groups > 1 else None,
        bias=False if data.bias is None else None,
    )
    layer = f"torch.nn.{name}{case.rank}d({settings})"
    return Call.of(with_weights(layer, _x(case), data.bias is not None, *more), data)


def with_weights(layer: str, x: str, has_bias: bool, *more: str) -> str:
    """Code that calls a layer on x with w and b. Copying them in would cut w's gradient off."""
    weights = '{"weight": w, "bias": b}' if has_bias else '{"weight": w}'
    call = arguments("conv", weights, x, *[f"dict({each})" for each in more])
    return f"conv = {layer}\ny = torch.func.functional_call({call})"


def _window(case: Pooling) -> str:
    padding = _even_padding(case)
    require_pool_padding_fits(case)
    padded = padding if any(padding) else None
    return arguments(kernel_size=case.filter, stride=case.stride, padding=padded)


def _pool(name: str, case: Pooling, **options: object) -> str:
    call = arguments(_x(case), _window(case), ceil_mode=case.ceil or None, **options)
    return f"F.{name}{case.rank}d({call})"


def _turns_on_shrinking(case: ResizeCase) -> bool:
    may_antialias = case.lanczos3 or (case.antialias and case.rank == 3)
    return may_antialias or case.coordinates == "pytorch_half_pixel"


_READS_SIZE: dict[str, Callable[[Any], bool]] = {
    "pad": lambda case: case.mode in ("reflect", "wrap"),
    "pool_unpool": lambda case: case.pass_size,
    "resize": _turns_on_shrinking,
}
"""By op: whether a one-axis case's call, or its having one, depends on the input's size."""


class Torch(TorchSteps, TorchTypes, PythonBackend):
    title = framework = "PyTorch"
    op_pattern = r"\b(?:(?:F|torch\.nn)\.\w+|quantized\.conv\w*\dd\b)"
    modules = distributions = ("torch",)
    imports = "import torch\nimport torch.nn.functional as F"
    version = "torch.__version__"
    forks_safely = True
    tensor = "torch.from_numpy({})"
    array = "{}.detach().numpy()"
    # Otherwise its threads spin while the worker waits for the next call.
    worker_env = {"OMP_WAIT_POLICY": "PASSIVE"}
    quick_env = {"OMP_NUM_THREADS": "1"}
    quick_prelude = "torch.set_num_threads(1)"
    # A crash is reported with the worker's last words, which would otherwise be this warning.
    worker_prelude = "import warnings; warnings.filterwarnings('ignore', 'torch.quantize_per')"
    before_forks = _WHAT_GRADIENTS_IMPORT
    notation = Notation(expanded="{}.unsqueeze({})", squeezed="{}.squeeze({})")

    def claims_about(self, case: Case) -> Sequence[Claim]:
        return [*self.claims, *torch_claims(case)]

    def own_name(self, spelled: str) -> str:
        return spelled.removeprefix("F.")

    def ignores_size(self, case: Case) -> bool:
        return not (case.op in _READS_SIZE and _READS_SIZE[case.op](case))

    def conv(self, case: ConvCase, data: Tensors) -> Call:
        require(case.pad != "same_lower", "it has no same_lower padding")
        is_symmetric = case.pad_mode == "symmetric"
        require(not (is_symmetric and case.is_padded), "padding_mode has no symmetric")
        padding = f'"{case.pad}"' if isinstance(case.pad, str) else _even_padding(case)
        require_conv_allowed(case)
        if is_symmetric or not case.pads_by_copying:
            return _conv("conv", case, data, padding=padding)
        mode = f'"{_PAD_MODES[case.pad_mode]}"'
        return _conv_layer("Conv", case, data, padding=padding, padding_mode=mode)

    def conv_transpose(self, case: ConvTransposeCase, data: Tensors) -> Call:
        require(not case.is_same, "conv_transpose takes padding only as numbers")
        # Its padding crops both ends alike, and its output_padding gives cells back at the end.
        crops = zip(case.pairs, case.added_cells, strict=True)
        back = tuple([before - after + extra for (before, after), extra in crops])
        steps = map(max, case.stride, case.dilation)
        fits = all(0 <= cells < step for cells, step in zip(back, steps, strict=True))
        require(fits, "padding and output_padding can't give this uneven crop")
        padding = tuple([before for before, _ in case.pairs])
        if case.size:
            # Only the layer takes a size.
            size = f"output_size={case.size}"
            return _conv_layer("ConvTranspose", case, data, size, padding=padding)
        extra = back if any(back) else None
        return _conv("conv_transpose", case, data, padding=padding, output_padding=extra)

    def max_pool(self, case: Pooling, data: Tensors) -> Call:
        dilation = case.dilation if case.is_dilated else None
        return Call.of(f"y = {_pool('max_pool', case, dilation=dilation)}", data)

    def avg_pool(self, case: AvgPoolCase, data: Tensors) -> Call:
        require(not case.is_dilated, "avg_pool has no dilation")
        if case.divisor and case.rank == 1:  # avg_pool1d has no divisor_override.
            return spelled_as_image(self.avg_pool, case, data)
        pool = _pool(
            "avg_pool", case, count_include_pad=case.count_pad, divisor_override=case.divisor
        )
        return Call.of(f"y = {pool}", data)

    def lp_pool(self, case: LpPoolCase, data: Tensors) -> Call:
        require(not case.is_dilated and not case.is_padded, "lp_pool has no padding or dilation")
        filter, stride = (v[0] if case.rank == 1 else v for v in (case.filter, case.stride))
        call = arguments(
            _x(case),
            norm_type=case.p,
            kernel_size=filter,
            stride=stride,
            ceil_mode=case.ceil or None,
        )
        return Call.of(f"y = F.lp_pool{case.rank}d({call})", data)

    def pool_unpool(self, case: PoolUnpoolCase, data: Tensors) -> Call:
        if case.is_dilated:
            require(case.pass_size, "max_unpool has no dilation")
            require_covered(False, "padcheck doesn't let output_size stand in for a dilation")
        size = case.x_shape[2:] if case.pass_size else None
        unpool = arguments("pooled", "indices", _window(case), output_size=size)
        pool = f"pooled, indices = {_pool('max_pool', case, return_indices=True)}"
        return Call.of(f"{pool}\ny = F.max_unpool{case.rank}d({unpool})", data)

    def adaptive_max_pool(self, case: AdaptivePooling, data: Tensors) -> Call:
        return Call.of(f"y = F.{case.op}{case.rank}d({_x(case)}, {case.size})", data)

    adaptive_avg_pool = adaptive_max_pool

    def resize(self, case: ResizeCase, data: Tensors) -> Call:
        mode, rule = method_named(case, _METHODS), coordinate_rule(case)
        # A volume can't be antialiased, so there it is asked for only where it does something.
        antialias = case.filters or (case.antialias and case.rank < 3 and mode != "nearest")
        antialias = (antialias and mode != "area") or mode == "lanczos"
        images_only = antialias or mode == "bicubic"
        require_allowed(
            case.rank < 3 or not images_only, "bicubic, lanczos and antialias are only for images"
        )
        form = Form(lift=int(images_only and case.rank == 1))
        options: dict[str, object] = {}
        if mode == "nearest":
            require(rule in ("asymmetric", "half_pixel"), f"nearest has no {rule} coordinates")
            mode = "nearest" if rule == "asymmetric" else "nearest-exact"
        elif mode != "area":
            require(rule in ("align_corners", "half_pixel"), f"it has no {rule} coordinates")
            options = {"align_corners": rule == "align_corners", "antialias": antialias or None}
        if mode == "linear":
            mode = ["linear", "bilinear", "trilinear"][case.rank + form.lift - 1]
        if mode == "lanczos":
            shrinks = any(axis.scale < 1 for axis in case.axes)
            require_allowed(case.antialias or not shrinks, "lanczos must antialias")
            require(rule == "half_pixel", "lanczos has no align_corners")
        size, scale = size_or_scale(case)
        call = arguments(
            _x(case),
            size=size and tuple(form.spatial(size, 1)),
            scale_factor=scale and tuple(form.spatial(scale, 1.0)),
            mode=f'"{mode}"',
            **options,
        )
        remark = _NEAREST_EXACT if mode == "nearest-exact" else ""
        return replace(Call.of(f"y = F.interpolate({call})", data, form), remark=remark)

    def pad(self, case: PadCase, data: Tensors) -> Call:
        require(case.mode != "symmetric", "pad has no symmetric mode")
        require_padding_fits(case)
        mode = _PAD_MODES[case.mode]
        cells = tuple(cells for pair in reversed(case.pad) for cells in pair)
        call = arguments(_x(case), cells, mode=quoted_mode(case, mode), value=fill_value(case))
        return Call.of(f"y = F.pad({call})", data)

    def differentiate(self, case: Case, code: str, variable: str) -> str:
        return f"{variable}.requires_grad_()\n{code}\n(y,) = torch.autograd.grad(y, {variable}, dy)"
