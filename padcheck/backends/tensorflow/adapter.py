"""TensorFlow, through tf.nn and tf.image, eagerly."""

from __future__ import annotations

import platform
from textwrap import indent
from typing import Any

from padcheck.backends.call import Call, Form, arguments, python_float, require
from padcheck.backends.notation import Notation
from padcheck.backends.padding import fill_value, listed_pairs, quoted_mode, require_mirror_fits
from padcheck.backends.python.backend import PythonBackend
from padcheck.backends.resizing import (
    coordinate_rule,
    fixed_resize_rules,
    size_for_api_without_scale,
)
from padcheck.backends.tensorflow.port_steps import TensorFlowSteps
from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim
from padcheck.core.layer import Tensors
from padcheck.ops.conv.case import ConvCase
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.crop.case import CropAndResizeCase
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pool.case import AvgPoolCase, Pooling
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.window.case import Windowed

_DOCS = "https://www.tensorflow.org/api_docs/python/tf"
PADDING_NOTES = f"{_DOCS}/nn#notes_on_padding"
PADDING_CLAIMS = (
    Claim("same-unclamped", "bug", "SAME's total padding is never below 0.", PADDING_NOTES),
    Claim("same-wrong-side", "bug", "SAME's odd cell goes at the end.", PADDING_NOTES),
    Claim("max-pads-with-zero", "bug", "Pools leave padding out.", PADDING_NOTES),
    Claim("divisor-counts-padding", "bug", "Pools leave padding out.", PADDING_NOTES),
)
"""They hold for every framework whose documentation defers to these notes."""
IMAGE = Form(channels_last=True)
_METHODS = {"nearest": "nearest", "linear": "bilinear", "cubic": "bicubic", "area": "area"}


def _has_numbers(case: Windowed) -> bool:
    return not case.is_same and case.is_padded


def _is_onednn_conv(case: ConvCase) -> bool:
    """oneDNN takes explicit padding only in a forward convolution."""
    return not (_has_numbers(case) and case.grad)


def _padding(case: Windowed, form: Form) -> str:
    require(case.pad != "same_lower", "it has no same_lower padding")
    if not _has_numbers(case):
        return '"SAME"' if case.is_same else '"VALID"'
    require(case.rank < 3, "its 3-D ops take padding only as SAME or VALID")
    return str(form.whole([list(pair) for pair in case.pairs], [0, 0]))


def _data_format(case: Case, form: Form) -> str | None:
    return None if form.channels_last else f'"{form.layout(case.rank)}"'


def _with_bias(line: str, case: Case, data: Tensors, form: Form) -> str:
    if data.bias is None:
        return line
    return (
        f"{line}\ny = tf.nn.bias_add({arguments('y', 'b', data_format=_data_format(case, form))})"
    )


class TensorFlow(TensorFlowSteps, PythonBackend):
    title = "TensorFlow"
    modules = ("tensorflow",)
    # tensorflow-cpu has wheels for x86-64 only.
    distributions = (
        ("tensorflow-cpu", "tensorflow") if platform.machine() == "x86_64" else ("tensorflow",)
    )
    imports = "import tensorflow as tf"
    version = "tf.__version__"
    forks_safely = True
    tensor = "tf.constant({})"
    asks = {
        "onednn": "__import__('importlib')"
        ".import_module('tensorflow.python.util._pywrap_util_port').IsMklEnabled()"
    }
    env = {"CUDA_VISIBLE_DEVICES": "-1"}
    notation = Notation(
        transposed="tf.transpose({}, {})",
        expanded="tf.expand_dims({}, {})",
        squeezed="tf.squeeze({}, {})",
    )
    claims = (
        *PADDING_CLAIMS,
        Claim(
            "edge-rounding",
            "bug",
            "0 to 1 maps to the first to last cell, and only coordinates outside that are "
            "extrapolated.",
            f"{_DOCS}/image/crop_and_resize",
        ),
        Claim(
            "dilation-refused",
            "bug",
            "The op takes dilations, and names no limit for CPUs.",
            f"{_DOCS}/nn/conv2d_transpose",
            ("conv_transpose",),
        ),
        Claim(
            "wide-padding-refused",
            "bug",
            "Only padding greater than the window is ruled out.",
            f"{_DOCS}/nn/max_pool2d",
        ),
        *fixed_resize_rules(f"{_DOCS}/image/resize"),
    )

    def script_env(self) -> dict[str, str]:
        return self.env | {"TF_ENABLE_ONEDNN_OPTS": "1" if self.facts.get("onednn") else "0"}

    def settings(self) -> dict[str, Any]:
        return {"onednn": self.facts.get("onednn")}

    def has_channels_first_kernel(self, in_onednn: bool) -> bool:
        """On a CPU only oneDNN brings them. It is on by default for some processors."""
        return in_onednn and bool(self.facts.get("onednn"))

    def _form(self, case: Case, in_onednn: bool, as_image: bool = False) -> Form:
        first = case.layout.startswith("NC") and self.has_channels_first_kernel(in_onednn)
        return Form(not first, lift=int(as_image and case.rank == 1))

    def conv(self, case: ConvCase, data: Tensors) -> Call:
        if case.is_depthwise and case.rank < 3:
            return self._depthwise(case, data)
        require(case.groups == 1 or case.rank < 3, "conv3d has no groups")
        form = self._form(case, _is_onednn_conv(case), as_image=_has_numbers(case))
        rank = case.rank + form.lift
        name = f"conv{rank}d"
        strides, dilations = form.whole(case.stride, 1), form.whole(case.dilation, 1)
        if (
            rank == 3
            and case.is_dilated
            and not self.has_channels_first_kernel(_is_onednn_conv(case))
        ):
            # Without oneDNN, conv3d has no dilated kernel, and Keras goes through convolution.
            require(not case.is_strided, "convolution's docs forbid stride with dilation")
            name, strides, dilations = "convolution", list(case.stride), list(case.dilation)
        call = arguments(
            "x",
            "w",
            **{"stride" if rank == 1 else "strides": strides},
            padding=_padding(case, form),
            data_format=_data_format(case, form),
            dilations=dilations if case.is_dilated else None,
        )
        code = _with_bias(f"y = tf.nn.{name}({call})", case, data, form)
        return Call.of(code, data, form, form.filter_first)

    def _depthwise(self, case: ConvCase, data: Tensors) -> Call:
        both = case.is_strided and case.is_dilated
        require(not both, "depthwise_conv2d's docs forbid stride with dilation")
        form = self._form(case, _is_onednn_conv(case), as_image=True)
        # A row of height 1 takes its stride on both axes, as in Keras: the kernel wants them equal.
        strides = case.stride * (1 + form.lift)
        call = arguments(
            "x",
            "w",
            strides=Form(form.channels_last).whole(strides, 1),
            padding=_padding(case, form),
            data_format=_data_format(case, form),
            dilations=form.spatial(case.dilation, 1) if case.is_dilated else None,
        )
        code = _with_bias(f"y = tf.nn.depthwise_conv2d({call})", case, data, form)
        return Call.of(code, data, form, form.depthwise(case.groups))

    def conv_transpose(self, case: ConvTransposeCase, data: Tensors) -> Call:
        require(case.groups == 1, "its transposed convolutions have no groups")
        fits = all(cells < s for cells, s in zip(case.output_padding, case.stride, strict=True))
        require(fits, "output_shape can add only fewer cells than the stride")
        form = self._form(case, not _has_numbers(case), as_image=_has_numbers(case))
        call = arguments(
            "x",
            "w",
            output_shape=form.shape(case.y_shape),
            strides=form.whole(case.stride, 1),
            padding=_padding(case, form),
            data_format=_data_format(case, form),
            dilations=form.whole(case.dilation, 1) if case.is_dilated else None,
        )
        line = f"y = tf.nn.conv{case.rank + form.lift}d_transpose({call})"
        return Call.of(_with_bias(line, case, data, form), data, form, form.filter_first)

    def _pool(self, kind: str, case: Pooling, data: Tensors, in_onednn: bool) -> Call:
        require(not case.rounds_up, "its pools have no ceil mode")
        form = self._form(case, in_onednn)
        padding, data_format = _padding(case, form), _data_format(case, form)
        filter, stride = list(case.filter), list(case.stride)
        if not case.is_dilated:
            call = arguments(
                "x", ksize=filter, strides=stride, padding=padding, data_format=data_format
            )
            return Call.of(f"y = tf.nn.{kind}_pool{case.rank}d({call})", data, form)
        allowed = not case.is_strided and not case.is_padded
        require(allowed, "tf.nn.pool's docs allow dilation only with stride 1 and VALID")
        call = arguments(
            "x",
            window_shape=filter,
            pooling_type=f'"{kind.upper()}"',
            padding=padding,
            data_format=data_format,
            dilations=list(case.dilation),
        )
        return Call.of(f"y = tf.nn.pool({call})", data, form)

    def max_pool(self, case: Pooling, data: Tensors) -> Call:
        if not case.is_same:
            fits = all(max(pair) <= k for pair, k in zip(case.pairs, case.filter, strict=True))
            require(fits, "its docs forbid padding greater than the window")
        return self._pool("max", case, data, in_onednn=not (case.grad or _has_numbers(case)))

    def avg_pool(self, case: AvgPoolCase, data: Tensors) -> Call:
        require(not case.divisor, "avg_pool takes no divisor")
        require(not _has_numbers(case), "avg_pool takes padding only as SAME or VALID")
        require(not (case.count_pad and case.is_padded), "avg_pool never counts padding")
        return self._pool("avg", case, data, in_onednn=True)

    def crop_and_resize(self, case: CropAndResizeCase, data: Tensors) -> Call:
        call = arguments(
            "x",
            boxes=[list(box) for box in case.boxes],
            box_indices=list(case.box_indices),
            crop_size=list(case.size),
            method=f'"{_METHODS[case.method]}"',
            extrapolation_value=python_float(case.extrapolation),
        )
        return Call.of(f"y = tf.image.crop_and_resize({call})", data, IMAGE)

    def resize(self, case: ResizeCase, data: Tensors) -> Call:
        require(case.rank < 3, "it resizes only images")
        require(not (case.grad and case.method == "area"), "ResizeArea has no gradient")
        form, rule = Form(True, 2 - case.rank), coordinate_rule(case)
        size, method = form.spatial(size_for_api_without_scale(case), 1), _METHODS[case.method]
        if rule == "half_pixel":
            antialias = case.antialias and case.method in ("linear", "cubic")
            call = arguments("x", size, method=f'"{method}"', antialias=antialias or None)
            return Call.of(f"y = tf.image.resize({call})", data, form)
        require(rule != "pytorch_half_pixel", "it has no pytorch_half_pixel coordinates")
        require(not case.filters, "it antialiases only with half-pixel coordinates")
        name = "nearest_neighbor" if method == "nearest" else method
        call = arguments("x", size, align_corners=rule == "align_corners")
        return Call.of(f"y = tf.compat.v1.image.resize_{name}({call})", data, form)

    def pad(self, case: PadCase, data: Tensors) -> Call:
        require(not case.negative_pad, "tf.pad only adds cells")
        require(case.mode not in ("edge", "wrap"), f"tf.pad has no {case.mode} mode")
        require_mirror_fits(case)
        mode = quoted_mode(case, case.mode.upper())
        call = arguments("x", listed_pairs(case), mode=mode, constant_values=fill_value(case))
        return Call.of(f"y = tf.pad({call})", data, Form(case.channels_last))

    def differentiate(self, case: Case, code: str, variable: str) -> str:
        taped = indent(f"tape.watch({variable})\n{code}", "    ")
        gradient = f"y = tape.gradient(y, {variable}, output_gradients=dy)"
        return f"with tf.GradientTape() as tape:\n{taped}\n{gradient}"
