"""TensorFlow, through tf.nn and tf.image, eagerly."""

from __future__ import annotations

import platform
from collections.abc import Sequence
from dataclasses import replace
from textwrap import indent
from typing import Any

from padcheck.backends.backend import OtherwiseSet
from padcheck.backends.call import (
    Call,
    Form,
    Unsupported,
    arguments,
    python_float,
    require,
    require_covered,
)
from padcheck.backends.global_pools import GlobalPools, Reduction
from padcheck.backends.notation import Notation
from padcheck.backends.padding import (
    fill_value,
    listed_pairs,
    quoted_mode,
    require_mirror_fits,
    require_only_adds,
)
from padcheck.backends.python.backend import PythonBackend
from padcheck.backends.resizing import method_named
from padcheck.backends.tensorflow.claims import eager_claims, tensorflow_claims
from padcheck.backends.tensorflow.limits import (
    require_dilated_pool_allowed,
    require_groups_allowed,
    require_pool_padding_fits,
)
from padcheck.backends.tensorflow.port_steps import TensorFlowSteps, with_onednn_flipped
from padcheck.backends.tensorflow.resizing import LEGACY_METHODS as LEGACY_METHODS
from padcheck.backends.tensorflow.resizing import METHODS as METHODS
from padcheck.backends.tensorflow.resizing import crop_call, resize_call
from padcheck.backends.tensorflow.typed import TensorFlowTypes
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

_THROUGH_CONV2D = (
    "depthwise_conv2d's docs forbid stride with dilation, so this is conv2d, whose docs don't."
)
IMAGE = Form(channels_last=True)


def _has_numbers(case: Windowed) -> bool:
    return not case.is_same and case.is_padded


def _form(case: Case, as_image: bool = False) -> Form:
    """The case's layout, or TensorFlow's default where that has no channels."""
    channels_last = case.channels_last or "C" not in case.layout
    return Form(channels_last, lift=int(as_image and case.rank == 1))


def _padding(case: Windowed, form: Form) -> str:
    require(case.pad != "same_lower", "it has no same_lower padding")
    if not _has_numbers(case):
        return '"SAME"' if case.is_same else '"VALID"'
    require(case.rank < 3, "this 3-D op takes padding only as SAME or VALID")
    return str(form.whole([list(pair) for pair in case.pairs], [0, 0]))


def _data_format(case: Case, form: Form) -> str | None:
    return None if form.channels_last else f'"{form.layout(case.rank)}"'


def _with_bias(line: str, case: Case, data: Tensors, form: Form) -> str:
    if data.bias is None:
        return line
    return (
        f"{line}\ny = tf.nn.bias_add({arguments('y', 'b', data_format=_data_format(case, form))})"
    )


class TensorFlow(TensorFlowSteps, TensorFlowTypes, GlobalPools, PythonBackend):
    title = framework = "TensorFlow"
    respelled = ("conv", "conv_transpose", "max_pool", "avg_pool")
    op_pattern = r"\btf\.(?:nn\.(?!bias_add)|image\.|compat\.|reduce_|pad)[\w.]*"
    modules = ("tensorflow",)
    # tensorflow-cpu has wheels for x86-64 only.
    distributions = (
        ("tensorflow-cpu", "tensorflow") if platform.machine() == "x86_64" else ("tensorflow",)
    )
    imports = "import tensorflow as tf"
    version = "tf.__version__"
    forks_safely = True
    has_scale_and_translate = True
    runs_eagerly = True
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

    def claims_about(self, case: Case) -> Sequence[Claim]:
        name, onednn = self.op_name(case), self.facts.get("onednn", True)
        eager = eager_claims(case, name, onednn) if self.runs_eagerly else []
        return [*self.claims, *eager, *tensorflow_claims(case, name)]

    def script_env(self) -> dict[str, str]:
        return self.env | {"TF_ENABLE_ONEDNN_OPTS": "1" if self.facts.get("onednn") else "0"}

    def settings(self) -> dict[str, Any]:
        return {"onednn": self.facts.get("onednn")}

    def otherwise_set(self) -> OtherwiseSet | None:
        return with_onednn_flipped(self) if self.runs_eagerly else None

    def limit_resize(self, case: ResizeCase) -> None:
        require(not (case.method == "area" and case.grad), "ResizeArea has no gradient")

    def conv(self, case: ConvCase, data: Tensors) -> Call:
        if case.pads_by_copying and case.is_padded:
            mirrors = case.pad_mode in ("reflect", "symmetric") and case.rank < 3
            require(mirrors, f"no convolution of this rank pads in {case.pad_mode} mode")
            require_covered(False, "only the raw op FusedPadConv2D mirrors a convolution's padding")
        is_depthwise_image = case.is_depthwise and case.rank == 2
        if is_depthwise_image and not (case.is_strided and case.is_dilated):
            return self._depthwise(case, data)
        require_covered(
            case.rank < 3 or (case.groups == 1 and not _has_numbers(case)),
            "in 3-D only tf.conv takes groups or padding numbers, and padcheck sends conv3d",
        )
        # conv1d takes padding only as a word.
        form = _form(case, as_image=_has_numbers(case))
        rank = case.rank + form.lift
        call = arguments(
            "x",
            "w",
            **{"stride" if rank == 1 else "strides": form.whole(case.stride, 1)},
            padding=_padding(case, form),
            data_format=_data_format(case, form),
            dilations=form.whole(case.dilation, 1) if case.is_dilated else None,
        )
        code = _with_bias(f"y = tf.nn.conv{rank}d({call})", case, data, form)
        remark = _THROUGH_CONV2D if is_depthwise_image else ""
        return replace(Call.of(code, data, form, form.filter_first), remark=remark)

    def _depthwise(self, case: ConvCase, data: Tensors) -> Call:
        form = _form(case)
        call = arguments(
            "x",
            "w",
            strides=form.whole(case.stride, 1),
            padding=_padding(case, form),
            data_format=_data_format(case, form),
            dilations=list(case.dilation) if case.is_dilated else None,
        )
        code = _with_bias(f"y = tf.nn.depthwise_conv2d({call})", case, data, form)
        return Call.of(code, data, form, form.depthwise(case.groups))

    def conv_transpose(self, case: ConvTransposeCase, data: Tensors) -> Call:
        require_groups_allowed(case)
        if case.is_same:
            require(not any(case.output_padding), "SAME takes a size, and no output_padding")
            fits = case.is_adjoint_size
            require(fits, "with SAME, output_shape / stride must round up to the input's size")
        else:
            fits = all(cells < s for cells, s in zip(case.added_cells, case.stride, strict=True))
            require(fits, "output_shape can add only fewer cells than the stride")
        form = _form(case, as_image=_has_numbers(case))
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

    def _pool(self, kind: str, case: Pooling, data: Tensors) -> Call:
        require(not case.rounds_up, "its pools have no ceil mode")
        form = _form(case)
        padding, data_format = _padding(case, form), _data_format(case, form)
        filter, stride = list(case.filter), list(case.stride)
        if not case.is_dilated:
            call = arguments(
                "x", ksize=filter, strides=stride, padding=padding, data_format=data_format
            )
            return Call.of(f"y = tf.nn.{kind}_pool{case.rank}d({call})", data, form)
        require(not _has_numbers(case), "only tf.nn.pool dilates, and it takes no padding numbers")
        require_dilated_pool_allowed(case)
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
        call = self._pool("max", case, data)
        require_pool_padding_fits(case)
        return call

    def avg_pool(self, case: AvgPoolCase, data: Tensors) -> Call:
        require(not case.divisor, "avg_pool takes no divisor")
        require(not _has_numbers(case), "avg_pool takes padding only as SAME or VALID")
        require(not (case.count_pad and case.is_padded), "avg_pool never counts padding")
        return self._pool("avg", case, data)

    def crop_and_resize(self, case: CropAndResizeCase, data: Tensors) -> Call:
        self.require_within_limits(case)
        call = arguments(
            "x",
            boxes=[list(box) for box in case.boxes],
            box_indices=list(case.box_indices),
            crop_size=list(case.size),
            method=f'"{METHODS[case.method]}"',
            extrapolation_value=python_float(case.extrapolation),
        )
        return Call.of(f"y = tf.image.crop_and_resize({call})", data, IMAGE)

    def reduced(self, name: Reduction, axes: tuple[int, ...]) -> str:
        return f"y = tf.reduce_{name}(x, axis={axes}, keepdims=True)"

    def resize(self, case: ResizeCase, data: Tensors) -> Call:
        require(case.rank < 3, "it resizes only images")
        require_covered(case.method != "box", "only the raw op ScaleAndTranslate has a box filter")
        method = method_named(case, METHODS)
        self.require_within_limits(case)
        try:
            return resize_call(method, case, data)
        except Unsupported as limit:
            raw_op_can = self.has_scale_and_translate and case.method not in ("nearest", "area")
            reason = f"padcheck doesn't send the raw op ScaleAndTranslate, and in tf.image {limit}"
            require_covered(not raw_op_can, reason)
            raise

    def pad(self, case: PadCase, data: Tensors) -> Call:
        if case.negative_pad and case.rank == 2 and _form(case).channels_last:
            return crop_call(case, data)
        require_only_adds(case, "tf.pad")
        require(case.mode not in ("edge", "wrap"), f"tf.pad has no {case.mode} mode")
        require_mirror_fits(case)
        mode = quoted_mode(case, case.mode.upper())
        call = arguments("x", listed_pairs(case), mode=mode, constant_values=fill_value(case))
        return Call.of(f"y = tf.pad({call})", data, Form(case.channels_last))

    def differentiate(self, case: Case, code: str, variable: str) -> str:
        taped = indent(f"tape.watch({variable})\n{code}", "    ")
        gradient = f"y = tape.gradient(y, {variable}, output_gradients=dy)"
        return f"with tf.GradientTape() as tape:\n{taped}\n{gradient}"
