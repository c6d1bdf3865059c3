"""TensorFlow's convolutions: plain, atrous, depthwise and separable."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from padcheck.backends.call import Call, Form
from padcheck.backends.calls.arguments import inexpressible
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning, refused
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.tensorflow.calls.common import (
    INPUT,
    RANKS,
    V1,
    Check,
    Lengths,
    as_pasted,
    in_both_versions,
    is_left_to_padcheck,
    known,
    one_of,
    padding,
    pairs_in,
    per_axis,
    raw_ops,
    take_layout,
    takes,
    unowned,
    without_gradient,
    without_n_and_c,
)
from padcheck.backends.tensorflow.limits import require_groups_allowed, require_stride_or_dilation
from padcheck.core.case import Case, Keys
from padcheck.core.layer import Tensors

FILTER = "filter", "filters"
FILTER_FIRST = Form().filter_first
_DILATIONS = "dilations", "dilation_rate", "rate"


def _stride_or_dilation(given: Given) -> Check:
    return partial(require_stride_or_dilation, name=given.callee.rpartition(".")[2])


def _window(given: Given, ranks: Sequence[int], strides: Lengths, takes_pairs: bool) -> Keys:
    take_layout(given, ranks)
    given.input(one_of(given, *INPUT))
    stride = per_axis(given, one_of(given, "strides", "stride"), strides)
    return {"op": "conv", "stride": stride, "pad": padding(given, takes_pairs)}


def _conv_keys(given: Given, ranks: Sequence[int], lengths: Lengths, takes_pairs: bool) -> Keys:
    keys = _window(given, ranks, lengths, takes_pairs)
    keys["dilation"] = per_axis(given, one_of(given, *_DILATIONS), lengths)
    return keys | given.weights(one_of(given, *FILTER), "*IO", groups=None)


def _conv(rank: int, lengths: Lengths, given: Given) -> Meaning:
    keys = _conv_keys(given, [rank], lengths, takes_pairs=rank == 2)
    return Meaning(keys, as_pasted(given, require_groups_allowed, place=FILTER_FIRST))


def _convolution(given: Given) -> Meaning:
    keys = _conv_keys(given, RANKS, "any", takes_pairs=False)
    checks = require_groups_allowed, _stride_or_dilation(given)
    return Meaning(keys, as_pasted(given, *checks, place=FILTER_FIRST))


def _conv_of_any_rank(given: Given) -> Meaning:
    """The op Conv, which alone names its groups."""
    if given.count("batch_dims") != 1:
        raise inexpressible("batch_dims", "it gives the input several batch axes")
    keys = _window(given, (2, 3), "whole", takes_pairs=False)
    if given["dilations"] not in ([], ()):
        keys["dilation"] = per_axis(given, "dilations", "whole")
    keys |= given.weights("filter", "*IO", given.count("groups"))
    return Meaning(keys, as_pasted(given, without_gradient("Conv"), place=FILTER_FIRST))


def _atrous(given: Given) -> Meaning:
    take_layout(given, [2])
    given.input("value")
    keys = {"op": "conv", "pad": padding(given)} | given.weights("filters", "*IO", groups=None)
    if not is_left_to_padcheck(given, "rate"):
        keys["dilation"] = given.cells("rate", 2)
    return Meaning(keys, as_pasted(given, place=FILTER_FIRST))


def _depthwise_keys(given: Given, weights: str, dilations: Lengths) -> Keys:
    keys = _window(given, [2], "whole", takes_pairs=True)
    keys["dilation"] = per_axis(given, one_of(given, *_DILATIONS), dilations)
    return keys | given.weights(weights, "*IM")


def _depthwise(given: Given) -> Meaning:
    keys, place = _depthwise_keys(given, "filter", "spatial"), Form().depthwise(given.channels)
    return Meaning(keys, as_pasted(given, _stride_or_dilation(given), place=place))


def _native_depthwise(given: Given) -> Meaning:
    keys = _depthwise_keys(given, "filter", "whole")
    return Meaning(keys, as_pasted(given, place=Form().depthwise(given.channels)))


def _separable(given: Given) -> Meaning:
    """Beside the call, filter describes the first filter, and out_channels the second."""
    beside = dict(given.site.beside)
    outputs = beside.pop("out_channels", None)
    given.site = given.site._replace(beside=beside)
    depthwise = _depthwise_keys(given, "depthwise_filter", "spatial")
    given.tensor("pointwise_filter", "w2")
    with_first = as_pasted(
        given, _stride_or_dilation(given), place=Form().depthwise(given.channels)
    )

    def spell(backend: object, case: Case, data: Tensors) -> Call:
        call, second = with_first(backend, case, data), case.chain[1].tensors_with(data.x).w
        assert second is not None
        call.arrays["w2"] = FILTER_FIRST(second)
        return call

    pointwise = {"op": "conv", "filter": 1, "out_channels": outputs or given.channels}
    return Meaning({"steps": [known(depthwise), pointwise]}, spell)


def _fused(given: Given) -> Meaning:
    """A mirror pad and then a convolution, in one op. One of the two resizes before that."""
    conv = _window(given, [2], "whole", takes_pairs=False) | given.weights("filter", "*IO")
    pairs = without_n_and_c(given, "paddings", pairs_in(given, "paddings", 4), [0, 0])
    mode = given.word("mode", {"REFLECT": "reflect", "SYMMETRIC": "symmetric"})
    steps, size = [{"op": "pad", "pad": pairs, "mode": mode}, known(conv)], list(given.size)
    if takes(given, "size"):
        size = given.cells("size", 2, lone=False)
        rule = "align_corners" if given.flag("resize_align_corners") else "asymmetric"
        steps.insert(0, {"op": "resize", "size": size, "method": "linear", "coordinates": rule})
    if any(max(pair) > n - (mode == "reflect") for pair, n in zip(pairs, size, strict=True)):
        raise CallProblem(f"{mode} mirrors only once; pad less", "paddings")
    return Meaning({"steps": steps}, as_pasted(given, place=FILTER_FIRST))


_1D, _2D, _3D = partial(_conv, 1, "any"), partial(_conv, 2, "any"), partial(_conv, 3, "whole")
_ENDS = "dilations=None, name=None"
_IMAGE = "data_format='NHWC', dilations=[1, 1, 1, 1]"
_VOLUME = "data_format='NDHWC', dilations=[1, 1, 1, 1, 1]"
_V1_ENDS = "rate=None, name=None, data_format=None, dilations=None"
_SEPARABLE = "input, depthwise_filter, pointwise_filter, strides, padding"
_PLAIN = "input, filter, strides, padding"
_OPTIONAL = "input, filter=None, strides=None, padding=None"
_ANY_RANK = (
    f"{_PLAIN}, explicit_paddings=[], data_format='CHANNELS_LAST', dilations=[], batch_dims=1, "
    "groups=1"
)
_FUSED = "paddings, filter, mode, strides, padding"
_MORPHOLOGY = refused("it adds its filter to each window, and takes an extreme of the sums")

_CURRENT = {
    "conv1d": Function("conv", f"input, filters, stride, padding, data_format='NWC', {_ENDS}", _1D),
    "conv2d": Function(
        "conv", f"input, filters, strides, padding, data_format='NHWC', {_ENDS}", _2D
    ),
    "conv3d": Function(
        "conv", f"input, filters, strides, padding, data_format='NDHWC', {_ENDS}", _3D
    ),
    "convolution": Function(
        "conv",
        f"input, filters, strides=None, padding='VALID', data_format=None, {_ENDS}",
        _convolution,
    ),
    "depthwise_conv2d": Function("conv", f"{_PLAIN}, data_format=None, {_ENDS}", _depthwise),
    "separable_conv2d": Function("conv", f"{_SEPARABLE}, data_format=None, {_ENDS}", _separable),
}
_FORMER = {
    "conv1d": Function(
        "conv",
        "value=None, filters=None, stride=None, padding=None, use_cudnn_on_gpu=None, "
        "data_format=None, name=None, input=None, dilations=None",
        _1D,
    ),
    "conv2d": Function(
        "conv", f"{_OPTIONAL}, use_cudnn_on_gpu=True, {_IMAGE}, name=None, filters=None", _2D
    ),
    "conv3d": Function("conv", f"{_OPTIONAL}, {_VOLUME}, name=None, filters=None", _3D),
    "convolution": Function(
        "conv",
        "input, filter, padding, strides=None, dilation_rate=None, name=None, data_format=None, "
        "filters=None, dilations=None",
        _convolution,
    ),
    "depthwise_conv2d": Function("conv", f"{_PLAIN}, {_V1_ENDS}", _depthwise),
    "depthwise_conv2d_native": Function(
        "conv", f"{_PLAIN}, {_IMAGE}, name=None", _native_depthwise
    ),
    "separable_conv2d": Function("conv", f"{_SEPARABLE}, {_V1_ENDS}", _separable),
}
_RAW = {
    "Conv": Function("conv", _ANY_RANK, _conv_of_any_rank),
    "Conv2D": Function(
        "conv",
        f"{_PLAIN}, use_cudnn_on_gpu=True, explicit_paddings=[], {_IMAGE}",
        partial(_conv, 2, "whole"),
    ),
    "Conv3D": Function("conv", f"{_PLAIN}, {_VOLUME}", _3D),
    "DepthwiseConv2dNative": Function(
        "conv", f"{_PLAIN}, explicit_paddings=[], {_IMAGE}", _native_depthwise
    ),
    "FusedPadConv2D": Function("conv", f"input, {_FUSED}", _fused),
    "FusedResizeAndPadConv2D": Function(
        "conv", f"input, size, {_FUSED}, resize_align_corners=False", _fused
    ),
    "Dilation2D": _MORPHOLOGY,
}
_UNCHANGED = {
    "conv": Function("conv", f"{_ANY_RANK}, name=None", _conv_of_any_rank, owns_name=False),
    "nn.atrous_conv2d": Function("conv", "value, filters, rate, padding, name=None", _atrous),
    "nn.dilation2d": _MORPHOLOGY,
    "nn.erosion2d": _MORPHOLOGY,
}
FUNCTIONS = {
    **{f"tf.nn.{name}": function for name, function in _CURRENT.items()},
    **unowned({f"{V1}nn.{name}": function for name, function in _FORMER.items()}),
    **in_both_versions(_UNCHANGED),
    **raw_ops(_RAW),
}
