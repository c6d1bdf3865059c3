"""TF.js's convolution functions."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from padcheck.backends.call import Call
from padcheck.backends.calls.arguments import inexpressible
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning, Speller, refused
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.tfjs.calls.common import (
    axes_rounded_up,
    padding,
    require_channels_last,
    statement,
    take_input,
)
from padcheck.backends.tfjs.calls.javascript import call_source, take_defaults
from padcheck.backends.tfjs.calls.weights import call_with_weights, separable_steps
from padcheck.backends.tfjs.limits import (
    require_adjoint_size,
    require_conv_gradient,
    require_one_step,
    require_word_padding,
)
from padcheck.core.case import Keys
from padcheck.core.layer import Tensors
from padcheck.core.text import counted

if TYPE_CHECKING:
    from padcheck.backends.tfjs.runtime import TfjsRuntime

_ROUNDING = "dimRoundingMode=None"
_IMAGE = f"x, filter, strides, pad, dataFormat='NHWC', dilations=[1, 1], {_ROUNDING}"
_FUSED = (
    f"*, {_IMAGE}, bias=None, activation='linear', preluActivationWeights=None, leakyreluAlpha=None"
)
_WORDS_ONLY = ("conv3d", "conv3dTranspose", "separableConv2d")
_PARTIAL_WINDOW = "it gives the convolution a last window that overruns the padding"


def _as_pasted(given: Given, depthwise: bool = False) -> Speller:
    name = given.callee.removeprefix("tf.")

    def spell(backend: TfjsRuntime, case: Any, data: Tensors) -> Call:
        conv = case.chain[0]
        if name != "conv2d":
            require_channels_last(case)
        if name in _WORDS_ONLY:
            require_word_padding(isinstance(given["pad"], str), name)
        require_one_step(conv)
        if conv.is_transposed:
            require_adjoint_size(conv)
        fused = name.startswith("fused.")
        require_conv_gradient(backend.facts, backend.engine, conv, depthwise, fused)
        code = statement(given, call_source(given, given.written))
        return call_with_weights(given, code, case, data, depthwise)

    return spell


def _window(given: Given, stride: str, dilation: str) -> Keys:
    keys: Keys = {"op": "conv", "pad": padding(given)}
    for key, name in (("stride", stride), ("dilation", dilation)):
        keys[key] = [given.count(name)] if given.rank == 1 else given.cells(name, given.rank)
    return keys


def _conv(rank: int, depthwise: bool, given: Given) -> Meaning:
    take_defaults(given, "activation", *(["dilations"] if depthwise else []))
    take_input(given, rank)
    names = ("stride", "dilation") if rank == 1 else ("strides", "dilations")
    keys = _window(given, *names) | given.weights("filter", "*IM" if depthwise else "*IO")
    if any(axes_rounded_up(given, keys, given.size)):
        raise inexpressible("dimRoundingMode", _PARTIAL_WINDOW)
    if "bias" in given.signature.names:
        given.bias("bias")
        if given["activation"] != "linear":
            raise inexpressible("activation", "it changes the result")
        if given.has("leakyreluAlpha"):
            given.number("leakyreluAlpha")
    return Meaning(keys, _as_pasted(given, depthwise))


def _separable(given: Given) -> Meaning:
    take_defaults(given, "dilation")
    take_input(given, 2)
    # out_channels is the pointwise filter's, so it mustn't size the depthwise one.
    beside = dict(given.site.beside)
    outputs = beside.pop("out_channels", None)
    given.site = given.site._replace(beside=beside)
    depthwise = _window(given, "strides", "dilation") | given.weights("depthwiseFilter", "*IM")
    given.tensor("pointwiseFilter", "w2")
    steps = separable_steps(depthwise, outputs or depthwise["out_channels"])
    return Meaning(steps, _as_pasted(given, depthwise=True))


def _transposed(rank: int, given: Given) -> Meaning:
    take_defaults(given)
    take_input(given, rank)
    shape = given.cells("outputShape", len(given.shape), lone=False)
    lengths = dict(zip(given.layout, shape, strict=True))
    if lengths.pop("N", given.batch) != given.batch:
        has = f"the input has {counted(given.batch, 'image')}"
        raise CallProblem(f"its N is {shape[0]}, but {has}; change one", "outputShape")
    outputs = lengths.pop("C", 1)
    keys = given.weights("filter", "*OI", transposed=True)
    beside = given.site.beside
    sizes = len(beside.get("filter", ())), len(beside.get("nesting", ()))
    if ("out_channels" in beside or rank + 2 in sizes) and keys["out_channels"] != outputs:
        has = f"the weights give {counted(keys['out_channels'], 'channel')}"
        raise CallProblem(f"its C is {outputs}, but {has}; change one", "outputShape")
    keys |= {
        "op": "conv_transpose",
        "out_channels": outputs,
        "size": list(lengths.values()),
        "stride": given.cells("strides", rank),
        "pad": padding(given),
    }
    if any(axes_rounded_up(given, keys, keys["size"])):
        raise inexpressible("dimRoundingMode", _PARTIAL_WINDOW)
    return Meaning(keys, _as_pasted(given))


_TRANSPOSED = "x, filter, outputShape, strides, pad"
_CONV2D, _DEPTHWISE = partial(_conv, 2, False), partial(_conv, 2, True)
FUNCTIONS = {
    "tf.conv1d": Function(
        "conv",
        f"x, filter, stride, pad, dataFormat='NWC', dilation=1, {_ROUNDING}",
        partial(_conv, 1, False),
    ),
    "tf.conv2d": Function("conv", _IMAGE, _CONV2D),
    "tf.conv3d": Function(
        "conv",
        "x, filter, strides, pad, dataFormat='NDHWC', dilations=[1, 1, 1]",
        partial(_conv, 3, False),
    ),
    "tf.depthwiseConv2d": Function("conv", _IMAGE, _DEPTHWISE),
    "tf.separableConv2d": Function(
        "conv",
        "x, depthwiseFilter, pointwiseFilter, strides, pad, dilation=[1, 1], dataFormat='NHWC'",
        _separable,
    ),
    "tf.conv2dTranspose": Function(
        "conv_transpose", f"{_TRANSPOSED}, {_ROUNDING}", partial(_transposed, 2)
    ),
    "tf.conv3dTranspose": Function("conv_transpose", _TRANSPOSED, partial(_transposed, 3)),
    "tf.fused.conv2d": Function("conv", _FUSED, _CONV2D, owns_name=False),
    "tf.fused.depthwiseConv2d": Function("conv", _FUSED, _DEPTHWISE, owns_name=False),
    "tf.dilation2d": refused("it adds its filter to each window, and takes the maximum"),
}
