"""Keras 3, through its layers, and keras.ops for what they can't spell."""

from __future__ import annotations

from importlib.util import find_spec
from typing import Any, ClassVar

from padcheck.backends.call import Call, Form, Rearrange, arguments, require
from padcheck.backends.jax.adapter import is_sized_by_word
from padcheck.backends.keras.port_steps import KerasSteps
from padcheck.backends.notation import Notation
from padcheck.backends.padding import fill_value, listed_pairs, quoted_mode
from padcheck.backends.python.backend import PythonBackend
from padcheck.backends.resizing import (
    coordinate_rule,
    fixed_resize_rules,
    size_for_api_without_scale,
)
from padcheck.core.case import Case
from padcheck.core.layer import Tensors
from padcheck.ops.adaptive.case import AdaptivePooling
from padcheck.ops.conv.case import ConvCase, Convolution
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pool.case import AvgPoolCase, Pooling
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.window.case import Windowed

_METHODS = {"nearest": "nearest", "linear": "bilinear", "cubic": "bicubic"}


def _data_format(case: Case) -> str:
    return '"channels_last"' if case.channels_last else '"channels_first"'


def _padding(case: Windowed) -> str:
    require(case.pad != "same_lower", "it has no same_lower padding")
    require(case.is_same or not case.is_padded, "its layers take padding only as a word")
    return '"same"' if case.is_same else '"valid"'


def _window(case: Convolution, padding: str) -> dict[str, object]:
    return {
        "strides": case.stride,
        "padding": padding,
        "data_format": _data_format(case),
        "dilation_rate": case.dilation if case.is_dilated else None,
    }


def _needs_ops(case: Convolution) -> bool:
    """The layers' docs forbid stride with dilation, and those of keras.ops don't."""
    return case.is_strided and case.is_dilated


def _conv_layer(
    name: str, case: Convolution, data: Tensors, place: Rearrange, **options: object
) -> Call:
    call = arguments(kernel_size=case.filter, **options, use_bias=data.bias is not None)
    weights = "[w]" if data.bias is None else "[w, b]"
    # Unlike set_weights, stateless_call lets every backend differentiate and compile in w.
    code = (
        f"conv = keras.layers.{name}({call})\n"
        "conv.build(x.shape)\n"
        f"y, _ = conv.stateless_call({weights}, [], x)"
    )
    return Call.of(code, data, Form(case.channels_last), place)


def _conv_op(
    name: str, case: Convolution, data: Tensors, place: Rearrange, **options: object
) -> Call:
    form = Form(case.channels_last)
    code = f"y = keras.ops.{name}({arguments('x', 'w', **options)})"
    if data.bias is not None:
        code += f"\ny = y + keras.ops.reshape(b, {form.shape([1, -1] + [1] * case.rank)})"
    return Call.of(code, data, form, place)


def _plain_layer(name: str, case: Case, data: Tensors, **options: object) -> Call:
    call = arguments(**options, data_format=_data_format(case))
    code = f"y = keras.layers.{name}{case.rank}D({call})(x)"
    return Call.of(code, data, Form(case.channels_last))


def _cropping(case: PadCase, data: Tensors) -> Call:
    require(case.only_crops, "its Cropping layers only remove cells, and pad only adds them")
    removed = case.layer().removed
    if case.rank > 1:
        return _plain_layer("Cropping", case, data, cropping=removed)
    # Cropping1D has no data_format.
    return Call.of(f"y = keras.layers.Cropping1D({removed[0]})(x)", data, Form(channels_last=True))


class Keras(KerasSteps, PythonBackend):
    title = "Keras"
    modules = distributions = ("keras",)
    version = "keras.__version__"
    tensor = "keras.ops.convert_to_tensor({})"
    array = "keras.ops.convert_to_numpy({})"
    slow = True
    notation = Notation(
        transposed="keras.ops.transpose({}, {})",
        expanded="keras.ops.expand_dims({}, {})",
        squeezed="keras.ops.squeeze({}, {})",
    )
    claims = fixed_resize_rules("https://keras.io/api/ops/image/#resize-function")

    host: ClassVar[type[PythonBackend]]
    """The framework that Keras runs on."""

    def missing(self) -> str | None:
        has_host = self.location or all(find_spec(module) for module in self.host.modules)
        return super().missing() if has_host else f"pip install keras {self.host.distributions[0]}"

    def settings(self) -> dict[str, Any]:
        return {self.host.modules[0]: self.facts.get("host")}

    def conv(self, case: ConvCase, data: Tensors) -> Call:
        form = Form(case.channels_last)
        has_causal = case.rank == 1 and case.is_padded and not _needs_ops(case)
        causal = has_causal and case.pad == ((case.axes[0].span - 1, 0),)
        window = _window(case, '"causal"' if causal else _padding(case))
        if case.is_depthwise and case.rank < 3 and not causal:
            place, multiplier = form.depthwise(case.groups), case.out_channels // case.groups
            if _needs_ops(case):
                return _conv_op("depthwise_conv", case, data, place, **window)
            name = f"DepthwiseConv{case.rank}D"
            return _conv_layer(name, case, data, place, depth_multiplier=multiplier, **window)
        if _needs_ops(case):
            require(case.groups == 1, "the layers that have groups forbid stride with dilation")
            return _conv_op("conv", case, data, form.filter_first, **window)
        window |= {"filters": case.out_channels, "groups": case.groups if case.groups > 1 else None}
        return _conv_layer(f"Conv{case.rank}D", case, data, form.filter_first, **window)

    def conv_transpose(self, case: ConvTransposeCase, data: Tensors) -> Call:
        require(case.groups == 1, "its transposed convolutions have no groups")
        window = _window(case, _padding(case))
        fits = all(cells < s for cells, s in zip(case.output_padding, case.stride, strict=True))
        require(fits, "its docs keep output_padding below the stride")
        if not is_sized_by_word(case):
            window["output_padding"] = case.output_padding
        place = Form(case.channels_last).filter_first
        if _needs_ops(case) or (case.rank == 2 and len(set(case.dilation)) > 1):
            # Conv2DTranspose's docs also forbid a dilation that differs between the axes.
            return _conv_op("conv_transpose", case, data, place, **window)
        name = f"Conv{case.rank}DTranspose"
        return _conv_layer(name, case, data, place, filters=case.out_channels, **window)

    def _pool(self, name: str, case: Pooling, data: Tensors) -> Call:
        require(not case.rounds_up, "its pools have no ceil mode")
        require(not case.is_dilated, "its pools have no dilation")
        window = {"pool_size": case.filter, "strides": case.stride, "padding": _padding(case)}
        return _plain_layer(name, case, data, **window)

    def max_pool(self, case: Pooling, data: Tensors) -> Call:
        return self._pool("MaxPooling", case, data)

    def avg_pool(self, case: AvgPoolCase, data: Tensors) -> Call:
        require(not case.divisor, "its average takes no divisor")
        require(not (case.count_pad and case.is_padded), "its average never counts padding")
        return self._pool("AveragePooling", case, data)

    def _adaptive(self, name: str, case: AdaptivePooling, data: Tensors) -> Call:
        require(self.facts["adaptive"], "this release has no adaptive pools")
        size = case.size[0] if case.rank == 1 else case.size
        return _plain_layer(name, case, data, output_size=size)

    def adaptive_max_pool(self, case: AdaptivePooling, data: Tensors) -> Call:
        return self._adaptive("AdaptiveMaxPooling", case, data)

    def adaptive_avg_pool(self, case: AdaptivePooling, data: Tensors) -> Call:
        return self._adaptive("AdaptiveAveragePooling", case, data)

    def resize(self, case: ResizeCase, data: Tensors) -> Call:
        require(case.rank < 3, "it resizes only images")
        require(case.method in _METHODS, "its docs list no area interpolation")
        require(coordinate_rule(case) == "half_pixel", "it has no choice of coordinates")
        form = Form(case.channels_last, 2 - case.rank)
        call = arguments(
            "x",
            tuple(form.spatial(size_for_api_without_scale(case), 1)),
            interpolation=f'"{_METHODS[case.method]}"',
            antialias=(case.antialias and case.method != "nearest") or None,
            data_format=_data_format(case),
        )
        return Call.of(f"y = keras.ops.image.resize({call})", data, form)

    def pad(self, case: PadCase, data: Tensors) -> Call:
        if case.negative_pad:
            return _cropping(case, data)
        mode = quoted_mode(case, self._pad_mode(case))
        call = arguments("x", listed_pairs(case), mode=mode, constant_values=fill_value(case))
        return Call.of(f"y = keras.ops.pad({call})", data, Form(case.channels_last))

    def _pad_mode(self, case: PadCase) -> str:
        return case.mode

    def differentiate(self, case: Case, code: str, variable: str) -> str:
        return self.host(self.name).differentiate(case, code, variable)
