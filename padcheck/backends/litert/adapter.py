"""LiteRT's interpreter with its default delegate, on a model of builtin ops."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from padcheck.backends.call import Call, Form, Rearrange, arguments, require, require_covered
from padcheck.backends.litert.nodes import FRAMEWORK
from padcheck.backends.litert.port_steps import LiteRtSteps, builtin, int32
from padcheck.backends.litert.prelude import PRELUDE
from padcheck.backends.litert.typed import LiteRtTypes
from padcheck.backends.notation import Notation
from padcheck.backends.padding import listed_pairs, require_mirror_fits
from padcheck.backends.python.backend import PythonBackend
from padcheck.backends.resizing import (
    coordinate_rule,
    fixed_resize_rules,
    method_named,
    size_for_api_without_scale,
)
from padcheck.backends.tensorflow.claims import PADDING_CLAIMS
from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim
from padcheck.core.layer import Tensors
from padcheck.core.program import Program, Step
from padcheck.ops.adaptive.case import AdaptivePooling
from padcheck.ops.conv.case import ConvCase, Convolution
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pool.case import AvgPoolCase, LpPoolCase, Pooling
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.window.case import Windowed

_NEAREST = (
    "https://www.tensorflow.org/mlir/tfl_ops#tflresize_nearest_neighbor_tflresizenearestneighborop"
)
_GUIDE = (
    "https://github.com/tensorflow/tensorflow/blob/150c6ed7051dfb87da60a393b8cb7397d264498b/"
    "tensorflow/lite/g3doc/guide/ops_compatibility.md"
)
"""An edition that still defines each op. The present one doesn't."""
_RESIZES = {
    "nearest": ("RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighbor"),
    "linear": ("RESIZE_BILINEAR", "ResizeBilinear"),
}
_COORDINATES = ("asymmetric", "align_corners", "half_pixel")


def _form(case: Case) -> Form:
    return Form(channels_last=True, lift=int(case.rank == 1))


def _integers(values: Sequence[object]) -> str:
    return f"np.array({list(values)}, np.int32)"


def _run(op: str, options: str, operands: Sequence[str], **fields: object) -> str:
    fed = operands.index("x") or None
    call = arguments(f'"{op}"', "options", f"[{', '.join(operands)}]", fed=fed)
    return f"options = fb.{options}OptionsT({arguments(**fields)})\ny = run({call})"


def _per_axis(field: str, values: Sequence[int], case: Case) -> dict[str, object]:
    spatial = _form(case).spatial(values, 1)
    names = "DHW"[-len(spatial) :]
    return {field.format(name): value for name, value in zip(names, spatial, strict=True)}


def _window(case: Windowed) -> dict[str, object]:
    require(case.pad != "same_lower", "it has no same_lower padding")
    require(case.is_same or not case.is_padded, "this op pads only as SAME or VALID")
    window = {"padding": f"fb.Padding.{'SAME' if case.is_same else 'VALID'}"}
    dilations = _per_axis("dilation{}Factor", case.dilation, case) if case.is_dilated else {}
    return window | _per_axis("stride{}", case.stride, case) | dilations


def _require_without_reduce_window(condition: object, reason: str) -> None:
    require_covered(condition, f"{reason}, and padcheck doesn't send STABLEHLO_REDUCE_WINDOW")


def _optional_bias(case: Convolution) -> list[str]:
    return [] if case.bias is None else ["b"]


def _with_bias(code: str, case: Convolution, data: Tensors, place: Rearrange) -> Call:
    """The converter gives the two forward 2-D ops a bias of zeros where a layer has none."""
    bias = np.zeros(case.out_channels, np.float32) if data.bias is None else data.bias
    return Call.of(code, data._replace(bias=bias), _form(case), place)


class LiteRt(LiteRtSteps, LiteRtTypes, PythonBackend):
    title = framework = FRAMEWORK
    calls_are_code = False
    op_pattern = r'\b(?:run|Op)\("(?!EXPAND_DIMS|SQUEEZE)(\w+)"'
    modules = ("ai_edge_litert",)
    distributions = ("ai-edge-litert",)
    imports = PRELUDE
    version = "ai_edge_litert.__version__"
    notation = Notation(
        expanded=builtin("EXPAND_DIMS", "ExpandDims", "{}", "np.int32({})"),
        squeezed=builtin("SQUEEZE", "Squeeze", "{0}", squeezeDims="[{1}]"),
    )
    claims = (
        *[
            claim._replace(says=f"{claim.says} LiteRT's ops stand in for TensorFlow's.")
            for claim in PADDING_CLAIMS
        ],
        Claim(
            "lp-of-mean",
            "convention",
            "L2_POOL_2D is the square root of an average pool of squares.",
            _GUIDE,
        ),
        *fixed_resize_rules(_NEAREST),
    )

    def conv(self, case: ConvCase, data: Tensors) -> Call:
        require(
            not (case.pads_by_copying and case.is_padded), "its convolutions pad only with zeros"
        )
        form, window, operands = _form(case), _window(case), ["x", "w", "b"]
        if case.rank == 3:
            require(case.groups == 1, "CONV_3D has no groups")
            code = _run("CONV_3D", "Conv3D", ["x", "w", *_optional_bias(case)], **window)
            return Call.of(code, data, form, form.filter_first)
        if case.is_depthwise:
            window["depthMultiplier"] = case.out_channels // case.groups
            code = _run("DEPTHWISE_CONV_2D", "DepthwiseConv2D", operands, **window)
            return _with_bias(code, case, data, lambda w: form.place(w.swapaxes(0, 1)))
        return _with_bias(_run("CONV_2D", "Conv2D", operands, **window), case, data, form.place)

    def conv_transpose(self, case: ConvTransposeCase, data: Tensors) -> Call:
        require(case.groups == 1, "its transposed convolutions have no groups")
        require(case.rank == 3 or not case.is_dilated, "TRANSPOSE_CONV has no dilation")
        form, window = _form(case), _window(case)
        require(not (case.is_same and any(case.output_padding)), "it has no output padding")
        require(
            case.is_adjoint_size,
            "it pads as a forward convolution, and none maps this size to the input's",
        )
        operands = [_integers(form.shape(case.y_shape)), "w", "x", *_optional_bias(case)]
        if case.rank == 3:
            code = _run("CONV_3D_TRANSPOSE", "Conv3D", operands, **window)
            return Call.of(code, data, form, form.filter_first)
        code = _run("TRANSPOSE_CONV", "TransposeConv", operands, **window)
        return Call.of(code, data, form, lambda w: form.place(w.swapaxes(0, 1)))

    def _pool(self, op: str, case: Pooling, data: Tensors) -> Call:
        require(not case.rounds_up, "its pools have no ceil mode")
        limit = require if op == "L2_POOL_2D" else _require_without_reduce_window
        limit(case.rank < 3, f"{op} takes only images")
        limit(not case.is_dilated, f"{op} has no dilation")
        limit(case.is_same or not case.is_padded, f"{op} pads only as SAME or VALID")
        form = _form(case)
        height, width = form.spatial(case.filter, 1)
        code = _run(op, "Pool2D", ["x"], **_window(case), filterHeight=height, filterWidth=width)
        return Call.of(code, data, form)

    def max_pool(self, case: Pooling, data: Tensors) -> Call:
        return self._pool("MAX_POOL_2D", case, data)

    def avg_pool(self, case: AvgPoolCase, data: Tensors) -> Call:
        call = self._pool("AVERAGE_POOL_2D", case, data)
        _require_without_reduce_window(not case.divisor, "AVERAGE_POOL_2D takes no divisor")
        counts = case.count_pad and case.is_padded
        _require_without_reduce_window(not counts, "AVERAGE_POOL_2D never counts padding")
        return call

    def lp_pool(self, case: LpPoolCase, data: Tensors) -> Call:
        require(case.p == 2, "its only norm pool is L2_POOL_2D")
        return self._pool("L2_POOL_2D", case, data)

    def _reduction(self, op: str, case: AdaptivePooling, data: Tensors) -> Call:
        require(max(case.size) == 1, "its only adaptive pools are reductions to one cell")
        code = _run(op, "Reducer", ["x", _integers(range(1, case.rank + 1))], keepDims=True)
        return Call.of(code, data, Form(channels_last=True))

    def adaptive_max_pool(self, case: AdaptivePooling, data: Tensors) -> Call:
        return self._reduction("REDUCE_MAX", case, data)

    def adaptive_avg_pool(self, case: AdaptivePooling, data: Tensors) -> Call:
        return self._reduction("MEAN", case, data)

    def resize(self, case: ResizeCase, data: Tensors) -> Call:
        require(case.rank < 3, "it resizes only images")
        op, options = method_named(case, _RESIZES)
        require(not case.filters, "it doesn't antialias")
        form, rule = _form(case), coordinate_rule(case)
        require(rule in _COORDINATES, f"it has no {rule} coordinates")
        size = _integers(form.spatial(size_for_api_without_scale(case), 1))
        flags = {"alignCorners": rule == "align_corners", "halfPixelCenters": rule == "half_pixel"}
        return Call.of(_run(op, options, ["x", size], **flags), data, form)

    def pad(self, case: PadCase, data: Tensors) -> Call:
        if case.only_crops or case.mode == "constant":
            require_covered(not case.negative_pad, "padcheck doesn't crop with its STABLEHLO_PAD")
        require(case.mode not in ("edge", "wrap"), f"its pads have no {case.mode} mode")
        require(not case.negative_pad, "MIRROR_PAD only adds cells")
        require_mirror_fits(case)
        pairs = int32(listed_pairs(case))
        if case.mode != "constant":
            mode = f"fb.MirrorPadMode.{case.mode.upper()}"
            call = builtin("MIRROR_PAD", "MirrorPad", "x", pairs, mode=mode)
        elif case.value:
            call = builtin("PADV2", "PadV2", "x", pairs, self.number(case.value))
        else:
            call = builtin("PAD", "Pad", "x", pairs)
        return Call.of(f"y = {call}", data, Form(case.channels_last))

    def join(self, program: Program, calls: Mapping[Step, Call], data: Tensors) -> Call:
        """Only the last op is run, which builds one model of them all."""
        call = super().join(program, calls, data)
        return replace(call, code=re.sub(r"(?m)(?<!^y = )\brun\(", "Op(", call.code))
