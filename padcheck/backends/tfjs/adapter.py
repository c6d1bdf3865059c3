"""Spells a case in TF.js."""

from __future__ import annotations

import json
from typing import ClassVar

from padcheck.backends.call import Call, Form, javascript_float, require
from padcheck.backends.notation import Notation
from padcheck.backends.padding import fill_value, listed_pairs, require_mirror_fits
from padcheck.backends.resizing import (
    coordinate_rule,
    fixed_resize_rules,
    size_for_api_without_scale,
)
from padcheck.backends.tensorflow.adapter import IMAGE, PADDING_CLAIMS
from padcheck.backends.tfjs.port_steps import TfjsSteps
from padcheck.backends.tfjs.runtime import TfjsRuntime
from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim
from padcheck.core.layer import Tensors
from padcheck.ops.conv.case import ConvCase, Convolution
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.crop.case import CropAndResizeCase
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pool.case import AvgPoolCase, Pooling
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.window.case import Windowed

_DOCS = "https://js.tensorflow.org/api/latest/#"


def _form(case: Case) -> Form:
    return Form(channels_last=True, lift=int(case.rank == 1))


def _padding(case: Windowed, form: Form, as_numbers: bool = False) -> str:
    require(case.pad != "same_lower", "it has no same_lower padding")
    if case.is_same or (case.pad == "valid" and not as_numbers):
        return f"'{case.pad}'"
    amounts = {cells for pair in form.spatial(case.pairs, (0, 0)) for cells in pair}
    # With one number, TF.js sizes W by H's filter and stride, which an added H must not decide.
    if len(amounts) == 1 and not form.lift:
        return str(amounts.pop())
    require(case.rank < 3, "its 3-D ops take one number for all padding")
    return str(form.whole([list(pair) for pair in case.pairs], [0, 0]))


def _word_padding(case: Windowed) -> str:
    require(case.pad != "same_lower", "it has no same_lower padding")
    require(case.is_same or not case.is_padded, "its 3-D convolutions take only same or valid")
    return "'same'" if case.is_same else "'valid'"


def _require_one_step(case: Windowed) -> None:
    require(not (case.is_strided and case.is_dilated), "its docs forbid stride with dilation")


def _call(name: str, *given: object) -> str:
    return f"tf.{name}({', '.join(str(piece) for piece in given if piece is not None)})"


def _statement(call: str, data: Tensors, form: Form = IMAGE) -> str:
    if data.bias is None:
        return f"const y = {call};"
    return f"const y = tf.add({call}, {'b' if form.channels_last else 'b.reshape([-1, 1, 1])'});"


class Tfjs(TfjsSteps, TfjsRuntime):
    notation = Notation(
        statement="const {} = {};",
        transposed="tf.transpose({}, {})",
        expanded="tf.expandDims({}, {})",
        squeezed="tf.squeeze({}, [{}])",
    )
    channels_first_conv: ClassVar[bool] = True
    claims = (
        *[
            claim._replace(says=f"{claim.says} TF.js's docs defer to TensorFlow's on padding.")
            for claim in PADDING_CLAIMS
        ],
        Claim(
            "edge-rounding",
            "bug",
            "Boxes are in the image's normalized coordinates, so 1 is on it.",
            f"{_DOCS}image.cropAndResize",
        ),
        Claim("max-starts-at-zero", "bug", "It computes max pooling.", f"{_DOCS}maxPool3d"),
        Claim(
            "ceil-sizes-only", "bug", "Its pools take dimRoundingMode 'ceil'.", f"{_DOCS}avgPool"
        ),
        Claim(
            "size-from-first-axis",
            "bug",
            "Filter and strides are given for each axis.",
            f"{_DOCS}conv2d",
        ),
        *[
            Claim(
                cause, "bug", "boxInd says which image a box is on.", f"{_DOCS}image.cropAndResize"
            )
            for cause in ("box-index-ignored", "box-index-limited")
        ],
        Claim("gradient-ignores-ceil", "bug", "It gives the function's gradient.", f"{_DOCS}grad"),
        Claim(
            "pad-mode",
            "bug",
            "mirrorPad's padding is copies of the input's cells, and grad gives its gradient.",
            f"{_DOCS}mirrorPad",
        ),
        *fixed_resize_rules(f"{_DOCS}image.resizeNearestNeighbor"),
    )

    def conv(self, case: ConvCase, data: Tensors) -> Call:
        _require_one_step(case)
        require(case.groups == 1 or (case.is_depthwise and case.rank < 3), "it has no groups")
        first = case.layout == "NCHW" and case.groups == 1 and self.channels_first_conv
        form = Form(not first, lift=int(case.rank == 1))
        strides, dilations = form.spatial(case.stride, 1), form.spatial(case.dilation, 1)
        if case.rank == 1 and case.groups == 1 and isinstance(case.pad, str):
            form, name = IMAGE, "conv1d"
            steps: tuple[object, object] = case.stride[0], case.dilation[0]
        else:
            name = "depthwiseConv2d" if case.groups > 1 else f"conv{case.rank + form.lift}d"
            steps = strides, dilations
        padding = _word_padding(case) if case.rank == 3 else _padding(case, form)
        layout = f"'{form.layout(case.rank)}'" if first or case.is_dilated else None
        call = _call(
            name, "x", "w", steps[0], padding, layout, steps[1] if case.is_dilated else None
        )
        self._require_gradient_kernel(case)
        weights = form.depthwise(case.groups) if case.groups > 1 else form.filter_first
        return Call.of(_statement(call, data, form), data, form, weights)

    def conv_transpose(self, case: ConvTransposeCase, data: Tensors) -> Call:
        require(case.groups == 1, "its transposed convolutions have no groups")
        require(not case.is_dilated, "its transposed convolutions have no dilation")
        form = _form(case)
        padding = _word_padding(case) if case.rank == 3 else _padding(case, form)
        name, strides = f"conv{case.rank + form.lift}dTranspose", form.spatial(case.stride, 1)
        call = _call(name, "x", "w", form.shape(case.y_shape), strides, padding)
        if case.rank == 3:
            self._require_gradient(case, "Conv3DBackpropInputV2")
        self._require_gradient_kernel(case)
        return Call.of(_statement(call, data), data, form, form.filter_first)

    def _pool(self, kind: str, case: Pooling, data: Tensors) -> Call:
        form = _form(case)
        filter, strides = form.spatial(case.filter, 1), form.spatial(case.stride, 1)
        padding = _padding(case, form, as_numbers=case.ceil)
        rounding = "'ceil'" if case.rounds_up else None
        if case.is_dilated:
            require(case.rank < 3, "its 3-D pools have no dilation")
            _require_one_step(case)
            dilations = form.spatial(case.dilation, 1)
            call = _call("pool", "x", filter, f"'{kind}'", padding, dilations, strides, rounding)
        else:
            name = f"{kind}Pool3d" if case.rank == 3 else f"{kind}Pool"
            call = _call(name, "x", filter, strides, padding, rounding)
        return Call.of(_statement(call, data), data, form)

    def max_pool(self, case: Pooling, data: Tensors) -> Call:
        return self._pool("max", case, data)

    def avg_pool(self, case: AvgPoolCase, data: Tensors) -> Call:
        require(not case.divisor, "avgPool takes no divisor")
        require(not (case.count_pad and case.is_padded), "avgPool has no option to count padding")
        return self._pool("avg", case, data)

    def crop_and_resize(self, case: CropAndResizeCase, data: Tensors) -> Call:
        self._require_gradient(case, "CropAndResize")
        boxes = ", ".join(f"[{', '.join(map(javascript_float, box))}]" for box in case.boxes)
        method = "'bilinear'" if case.method == "linear" else "'nearest'"
        given = f"[{boxes}]", list(case.box_indices), list(case.size), method
        call = _call("image.cropAndResize", "x", *given, javascript_float(case.extrapolation))
        return Call.of(_statement(call, data), data, IMAGE)

    def resize(self, case: ResizeCase, data: Tensors) -> Call:
        rule, form = coordinate_rule(case), _form(case)
        require(case.rank < 3, "it resizes only images")
        require(case.method in ("nearest", "linear"), f"it has no {case.method} resize")
        require(not case.filters, "it has no antialiasing")
        require(rule != "pytorch_half_pixel", "it has no pytorch_half_pixel coordinates")
        name = "resizeBilinear" if case.method == "linear" else "resizeNearestNeighbor"
        flags = [json.dumps(rule == wanted) for wanted in ("align_corners", "half_pixel")]
        call = _call(
            f"image.{name}", "x", form.spatial(size_for_api_without_scale(case), 1), *flags
        )
        return Call.of(_statement(call, data), data, form)

    def pad(self, case: PadCase, data: Tensors) -> Call:
        require(not case.negative_pad, "its padding only adds cells")
        require(case.mode not in ("edge", "wrap"), f"it has no {case.mode} padding")
        require_mirror_fits(case)
        if case.mode == "constant":
            call = _call("pad", "x", listed_pairs(case), fill_value(case, javascript_float))
        else:
            call = _call("mirrorPad", "x", listed_pairs(case), f"'{case.mode}'")
        return Call.of(_statement(call, data), data, Form(case.channels_last))

    def _require_gradient(self, case: Case, kernel: str) -> None:
        """For the kernels that have no gradient in 4.22. The worker says which ones do."""
        require(
            not case.grad or kernel in self.facts["gradients"], f"it has no gradient for {kernel}"
        )

    def _require_gradient_kernel(self, case: Convolution) -> None:
        """Not every backend has the kernels that a 1-D or 2-D convolution's gradient runs on."""
        if case.grad and case.rank < 3:
            family = "DepthwiseConv2dNative" if case.groups > 1 else "Conv2D"
            kernel = f"{family}Backprop{'Input' if case.grad == 'input' else 'Filter'}"
            require(kernel in self.facts["kernels"], f"{self.engine} has no {kernel} kernel")

    def differentiate(self, case: Case, code: str, variable: str) -> str:
        forward = code.removeprefix("const y = ").removesuffix(";")
        return f"const y = tf.grad(({variable}) => {forward})({variable}, dy);"
