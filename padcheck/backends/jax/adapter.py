"""JAX, through jax.lax. Pools are its documented idiom, reduce_window."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from math import prod
from typing import ClassVar

from padcheck.backends.call import Call, Form, Rearrange, arguments, python_float, require
from padcheck.backends.calls.arrays import outputs_first
from padcheck.backends.global_pools import GlobalPools, Reduction
from padcheck.backends.jax.batches import SHARING_WEIGHTS, jitted_together
from padcheck.backends.jax.port_steps import JaxSteps
from padcheck.backends.jax.quick import FEW_COLLECTIONS, QUICK_COMPILING
from padcheck.backends.jax.resizing import resize_call
from padcheck.backends.notation import Notation
from padcheck.backends.padding import fill_value, listed_pairs, quoted_mode
from padcheck.backends.python.backend import PythonBackend
from padcheck.backends.python.functions import function
from padcheck.backends.resizing import fixed_resize_rules
from padcheck.backends.typed import with_casts
from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim
from padcheck.core.dtypes import FLOATS, DType
from padcheck.core.layer import Tensors
from padcheck.core.low_types import LowType
from padcheck.ops.conv.case import ConvCase, Convolution
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pool.case import AvgPoolCase, Pooling
from padcheck.ops.resize.case import ResizeCase

_DOCS = "https://docs.jax.dev/en/latest/_autosummary/jax"
_VALID_AS_NUMBERS = (
    'With a stride longer than the filter, "VALID" gives more cells than the cotangent has, so '
    "this gradient's padding is sent as numbers."
)


def _conv(
    name: str,
    case: Convolution,
    data: Tensors,
    *positional: object,
    place: Rearrange | None = None,
    **options: object,
) -> Call:
    form = Form(case.channels_last)
    layout = form.layout(case.rank)
    call = arguments(
        "x",
        *positional,
        rhs_dilation=case.dilation if case.is_dilated else None,
        dimension_numbers=f'("{layout}", "OI{case.axis_names}", "{layout}")',
        feature_group_count=case.groups if case.groups > 1 else None,
        **options,
    )
    code = f"y = lax.{name}({call})"
    if data.bias is not None:
        code += f"\ny = y + b.reshape({form.shape([1, -1] + [1] * case.rank)})"
    return Call.of(code, data, form, place)


def _around_dilated_input(case: ConvTransposeCase) -> list[tuple[int, int]]:
    """A crop of c cells is a padding of span - 1 - c."""
    return [(axis.span - 1 - axis.before, axis.span - 1 - axis.after) for axis in case.axes]


def _grouped_transpose(case: ConvTransposeCase, data: Tensors) -> Call:
    """conv_transpose has no groups, and lhs_dilation is the documented general form."""
    require(not case.is_same, "conv_transpose has no groups, and lhs_dilation takes no SAME")
    return _conv(
        "conv_general_dilated",
        case,
        data,
        f"jnp.flip(w, {tuple(range(2, 2 + case.rank))})",
        (1,) * case.rank,
        _around_dilated_input(case),
        place=lambda w: outputs_first(w, case.groups),
        lhs_dilation=case.stride,
    )


def _reduce_window(case: Pooling, operand: str, start: str, combine: str) -> str:
    require(not case.rounds_up, "reduce_window has no ceil mode")
    form = Form(case.channels_last)
    call = arguments(
        operand,
        start,
        combine,
        tuple(form.whole(case.filter, 1)),
        tuple(form.whole(case.stride, 1)),
        f'"{case.pad.upper()}"' if isinstance(case.pad, str) else form.whole(case.pad, (0, 0)),
        window_dilation=tuple(form.whole(case.dilation, 1)) if case.is_dilated else None,
    )
    return f"lax.reduce_window({call})"


def is_sized_by_word(case: ConvTransposeCase) -> bool:
    """A size or cotangent fixes the output, which "VALID" passes if stride outruns the filter."""
    outgrows = (case.size or case.grad) and any(axis.stride > axis.span for axis in case.axes)
    is_valid = case.pad == "valid" and not any(case.added_cells) and not outgrows
    return case.is_same or is_valid


class Jax(JaxSteps, GlobalPools, PythonBackend):
    title = framework = "JAX"
    op_pattern = r"\b(?:lax\.\w+|jax\.image\.\w+|jnp\.(?:pad|max|mean))(?=\()"
    modules = ("jax", "jaxlib")
    distributions = ("jax",)
    imports = "import jax\nimport jax.numpy as jnp\nfrom jax import lax"
    version = "jax.__version__"
    forks_safely = True
    env = {"JAX_PLATFORMS": "cpu"}
    worker_prelude = SHARING_WEIGHTS
    quick_prelude = f"{FEW_COLLECTIONS}\n{QUICK_COMPILING}"
    asks = {
        "area": "hasattr(jax.image.ResizeMethod, 'AREA')",
        "cubic_pytorch": "hasattr(jax.image.ResizeMethod, 'CUBIC_PYTORCH')",
        "consistent_padding": "'use_consistent_padding' in (jax.lax.conv_transpose.__doc__ or '')",
    }
    dtypes: ClassVar[tuple[DType, ...]] = FLOATS
    compiles = True
    fuses = 96
    fuses_neighbours = True
    notation = Notation()
    claims = (
        Claim(
            "transposed-valid-long",
            "convention",
            "With transpose_kernel, its output is that of Keras's Conv2DTranspose.",
            f"{_DOCS}.lax.conv_transpose.html",
        ),
    )

    def claims_about(self, case: Case) -> Sequence[Claim]:
        resize = f"{_DOCS}.image.resize.html"
        takes_scale = self.op_name(case).endswith("scale_and_translate")
        own_page = f"{_DOCS}.image.scale_and_translate.html" if takes_scale else resize
        kernel = "cubic is Keys's kernel, and so is cubic-pytorch when it antialiases."
        return [
            *self.claims,
            Claim("cubic-kernel", "convention", kernel, resize),
            *fixed_resize_rules(own_page),
        ]

    def own_name(self, spelled: str) -> str:
        return re.sub(r"^lax\.", "jax.lax.", spelled).replace("jnp.", "jax.numpy.")

    def requirements(self, version: str) -> list[str]:
        return [f"jax[cpu]=={version}"]  # Old releases bring jaxlib only with the extra.

    def in_float(self, case: Case, data: Tensors, low: LowType) -> Call:
        call = self.spell_float32(case, data)
        return with_casts(call, f"jnp.asarray({{}}, jnp.{low.name})", "{}.astype(jnp.float32)")

    def conv(self, case: ConvCase, data: Tensors) -> Call:
        require(
            not (case.pads_by_copying and case.is_padded), "its convolutions pad only with zeros"
        )
        padding = f'"{case.pad.upper()}"' if isinstance(case.pad, str) else list(case.pad)
        return _conv("conv_general_dilated", case, data, "w", case.stride, padding)

    def conv_transpose(self, case: ConvTransposeCase, data: Tensors) -> Call:
        if case.is_same:
            usual = all(axis.size == axis.windows * axis.stride for axis in case.axes)
            require(usual and not any(case.output_padding), "with SAME, it takes no output size")
        require(case.pad != "same_lower", "conv_transpose has no SAME_LOWER padding")
        if case.groups > 1:
            return _grouped_transpose(case, data)
        padding: object
        options = {"transpose_kernel": True}
        if is_sized_by_word(case):
            padding = '"SAME"' if case.is_same else '"VALID"'
        elif self.facts.get("consistent_padding", True):
            padding = [(axis.before, axis.after) for axis in case.axes]
            options["use_consistent_padding"] = True
        else:
            padding = _around_dilated_input(case)
        call = _conv("conv_transpose", case, data, "w", case.stride, padding, place=None, **options)
        is_plain_valid = case.pad == "valid" and not (case.size or any(case.output_padding))
        if is_plain_valid and not is_sized_by_word(case):
            return replace(call, remark=_VALID_AS_NUMBERS)
        return call

    def max_pool(self, case: Pooling, data: Tensors) -> Call:
        code = f"y = {_reduce_window(case, 'x', '-jnp.inf', 'lax.max')}"
        return Call.of(code, data, Form(case.channels_last))

    def avg_pool(self, case: AvgPoolCase, data: Tensors) -> Call:
        code = f"total = {_reduce_window(case, 'x', '0.0', 'lax.add')}\n"
        if case.divisor or case.count_pad or not case.is_padded:
            code += f"y = total / {case.divisor or prod(case.filter)}"
        else:
            cells = _reduce_window(case, "jnp.ones_like(x)", "0.0", "lax.add")
            code += f"cells = {cells}\ny = total / cells"
        return Call.of(code, data, Form(case.channels_last))

    def reduced(self, name: Reduction, axes: tuple[int, ...]) -> str:
        return f"y = jnp.{name}(x, axis={axes}, keepdims=True)"

    def resize(self, case: ResizeCase, data: Tensors) -> Call:
        return resize_call(case, data, self.facts)

    def pad(self, case: PadCase, data: Tensors) -> Call:
        if case.negative_pad:
            fills = case.only_crops or case.mode == "constant"
            require(fills, "jnp.pad only adds cells, and lax.pad has no modes")
            config = [(before, after, 0) for before, after in listed_pairs(case)]
            code = f"y = lax.pad({arguments('x', python_float(case.value), config)})"
            return Call.of(code, data, Form(case.channels_last))
        mode = quoted_mode(case, case.mode)
        call = arguments("x", listed_pairs(case), mode=mode, constant_values=fill_value(case))
        return Call.of(f"y = jnp.pad({call})", data, Form(case.channels_last))

    def differentiate(self, case: Case, code: str, variable: str) -> str:
        layer = function("layer", variable, code)
        return f"{layer}\n_, pull_back = jax.vjp(layer, {variable})\n(y,) = pull_back(dy)"

    def fuse(self, calls: Sequence[Call]) -> Call:
        return calls[0] if len(calls) == 1 else jitted_together(calls)
