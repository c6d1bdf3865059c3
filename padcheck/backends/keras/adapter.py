"""Keras 3, through its layers, and keras.ops for what they can't spell."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from typing import Any, ClassVar

from padcheck.backends.call import Call, Form, Rearrange, arguments, require
from padcheck.backends.keras.claims import keras_claims
from padcheck.backends.keras.formats import data_format, form_of, plain_layer, row_layer
from padcheck.backends.keras.limits import (
    require_layer_allowed,
    require_output_padding_allowed,
    require_pad_allowed,
)
from padcheck.backends.keras.port_steps import KerasSteps
from padcheck.backends.keras.resizing import spell_resize
from padcheck.backends.keras.typed import KerasTypes
from padcheck.backends.notation import Notation
from padcheck.backends.padding import fill_value, listed_pairs, quoted_mode
from padcheck.backends.python.backend import PythonBackend
from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim
from padcheck.core.layer import Tensors
from padcheck.ops.adaptive.case import AdaptivePooling
from padcheck.ops.conv.case import ConvCase, Convolution
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pool.case import AvgPoolCase, Pooling
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.window.case import Windowed

_THROUGH_OPS = "Keras's layers forbid stride with dilation, so this is keras.ops, which doesn't."
_SIZED_FOR_COTANGENT = (
    'With a stride longer than the filter, "valid" gives more cells than the cotangent has, so '
    "this gradient is sent with an output_padding of 0."
)


def _padding(case: Windowed) -> str:
    require(case.pad != "same_lower", "it has no same_lower padding")
    require(case.is_same or not case.is_padded, "its layers take padding only as a word")
    return '"same"' if case.is_same else '"valid"'


def _window(case: Convolution, padding: str) -> dict[str, object]:
    return {
        "strides": case.stride,
        "padding": padding,
        "data_format": data_format(case),
        "dilation_rate": case.dilation if case.is_dilated else None,
    }


def _outgrows_cotangent(case: ConvTransposeCase) -> bool:
    """A cotangent fixes the output's size, which the word alone may lengthen."""
    return bool(case.grad) and any(axis.stride > axis.span for axis in case.axes)


def _is_plain_valid(case: ConvTransposeCase) -> bool:
    return case.pad == "valid" and not (case.size or any(case.output_padding))


def _output_padding(case: ConvTransposeCase) -> tuple[int, ...] | None:
    """None where the padding's word alone gives the size."""
    if not case.is_same:
        is_word = _is_plain_valid(case) and not _outgrows_cotangent(case)
        return None if is_word else case.added_cells
    require(not any(case.output_padding), "it has no size to set beside output_padding")
    if all(axis.size == axis.windows * axis.stride for axis in case.axes):
        return None
    cells = tuple(axis.size - least_same_size(*axis[1:4], axis.windows) for axis in case.axes)
    require(min(cells) >= 0, "it takes no size, and output_padding can't give one this small")
    return cells


def least_same_size(filter: int, stride: int, dilation: int, inputs: int) -> int:
    """The size to which a transposed convolution's output_padding adds, if the padding is same."""
    return (inputs - 1) * stride + ((filter - 1) * dilation + 1) % 2


def with_weights(layer: str, weights: str) -> str:
    """Unlike set_weights, stateless_call lets every backend differentiate and compile in w."""
    return f"conv = {layer}\nconv.build(x.shape)\ny, _ = conv.stateless_call([{weights}], [], x)"


def _conv_layer(
    name: str, case: Convolution, data: Tensors, place: Rearrange, **options: object
) -> Call:
    call = arguments(kernel_size=case.filter, **options, use_bias=data.bias is not None)
    code = with_weights(f"keras.layers.{name}({call})", "w" if data.bias is None else "w, b")
    return Call.of(code, data, form_of(case), place)


def _conv_op(
    name: str, case: Convolution, data: Tensors, place: Rearrange, **options: object
) -> Call:
    form = form_of(case)
    code = f"y = keras.ops.{name}({arguments('x', 'w', **options)})"
    if data.bias is not None:
        code += f"\ny = y + keras.ops.reshape(b, {form.shape([1, -1] + [1] * case.rank)})"
    return replace(Call.of(code, data, form, place), remark=_THROUGH_OPS)


def _cropping(case: PadCase, data: Tensors) -> Call:
    require(case.only_crops, "its Cropping layers only remove cells, and pad only adds them")
    removed = case.layer().removed
    if case.rank > 1:
        return plain_layer("Cropping", case, data, cropping=removed)
    return row_layer("Cropping1D", case, data, removed[0])


class Keras(KerasSteps, KerasTypes, PythonBackend):
    title = framework = "Keras"
    respelled = ("conv", "conv_transpose", "max_pool", "avg_pool", "resize")
    op_pattern = r"\bkeras\.(?:layers|ops)\.(?!reshape|transpose|expand_dims|squeeze)[\w.]+"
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

    host: ClassVar[type[PythonBackend]]
    """The framework that Keras runs on."""
    wrap_mode: ClassVar[str] = "wrap"

    def claims_about(self, case: Case) -> Sequence[Claim]:
        return [*self.claims, *keras_claims(case, self.op_name(case))]

    @property
    def built_on(self) -> str:
        return self.host.title

    def missing(self) -> str | None:
        has_host = self.location or all(find_spec(module) for module in self.host.modules)
        return super().missing() if has_host else f"pip install keras {self.host.distributions[0]}"

    def settings(self) -> dict[str, Any]:
        return {self.host.modules[0]: self.facts.get("host")}

    def conv(self, case: ConvCase, data: Tensors) -> Call:
        require(not (case.pads_by_copying and case.is_padded), "it pads only with zeros")
        form = form_of(case)
        causal = case.rank == 1 and case.is_padded and case.pad == ((case.axes[0].span - 1, 0),)
        window = _window(case, '"causal"' if causal else _padding(case))
        # keras.ops takes the pair on purpose, with code of its own for it. Its docs have no
        # groups and no causal.
        needs_ops = case.is_strided and case.is_dilated and not causal
        if case.is_depthwise and case.rank < 3 and not causal:
            place, multiplier = form.depthwise(case.groups), case.out_channels // case.groups
            if needs_ops:
                return _conv_op("depthwise_conv", case, data, place, **window)
            name = f"DepthwiseConv{case.rank}D"
            return _conv_layer(name, case, data, place, depth_multiplier=multiplier, **window)
        if needs_ops and case.groups == 1:
            return _conv_op("conv", case, data, form.filter_first, **window)
        require_layer_allowed(case)
        window |= {"filters": case.out_channels, "groups": case.groups if case.groups > 1 else None}
        return _conv_layer(f"Conv{case.rank}D", case, data, form.filter_first, **window)

    def conv_transpose(self, case: ConvTransposeCase, data: Tensors) -> Call:
        require(case.groups == 1, "its transposed convolutions have no groups")
        window = _window(case, _padding(case))
        # keras.ops is no way round this: it is the very code whose limits the layers state.
        require_layer_allowed(case)
        if cells := _output_padding(case):
            require_output_padding_allowed(cells, case.stride)
            window["output_padding"] = cells
        name, place = f"Conv{case.rank}DTranspose", form_of(case).filter_first
        call = _conv_layer(name, case, data, place, filters=case.out_channels, **window)
        if cells and _is_plain_valid(case):
            call.remark = _SIZED_FOR_COTANGENT
        return call

    def _pool(self, name: str, case: Pooling, data: Tensors) -> Call:
        require(not case.rounds_up, "its pools have no ceil mode")
        require(not case.is_dilated, "its pools have no dilation")
        window = {"pool_size": case.filter, "strides": case.stride, "padding": _padding(case)}
        return plain_layer(name, case, data, **window)

    def max_pool(self, case: Pooling, data: Tensors) -> Call:
        return self._pool("MaxPooling", case, data)

    def avg_pool(self, case: AvgPoolCase, data: Tensors) -> Call:
        require(not case.divisor, "its average takes no divisor")
        require(not (case.count_pad and case.is_padded), "its average never counts padding")
        return self._pool("AveragePooling", case, data)

    def require_adaptive_pools(self) -> None:
        require(self.facts.get("adaptive", True), "this release has no adaptive pools")

    def _adaptive(self, name: str, case: AdaptivePooling, data: Tensors) -> Call:
        self.require_adaptive_pools()
        size = case.size[0] if case.rank == 1 else case.size
        return plain_layer(name, case, data, output_size=size)

    def adaptive_max_pool(self, case: AdaptivePooling, data: Tensors) -> Call:
        return self._adaptive("AdaptiveMaxPooling", case, data)

    def adaptive_avg_pool(self, case: AdaptivePooling, data: Tensors) -> Call:
        return self._adaptive("AdaptiveAveragePooling", case, data)

    def resize(self, case: ResizeCase, data: Tensors) -> Call:
        return spell_resize(case, data)

    def pad(self, case: PadCase, data: Tensors) -> Call:
        if case.negative_pad:
            return _cropping(case, data)
        word = self.wrap_mode if case.mode == "wrap" else case.mode
        self.require_pad_allowed(case, word)
        mode = quoted_mode(case, word)
        call = arguments("x", listed_pairs(case), mode=mode, constant_values=fill_value(case))
        return Call.of(f"y = keras.ops.pad({call})", data, Form(case.channels_last))

    def require_pad_allowed(self, case: PadCase, mode: str) -> None:
        require_pad_allowed(case, mode, self.host.title)

    def differentiate(self, case: Case, code: str, variable: str) -> str:
        return self.host(self.name).differentiate(case, code, variable)
