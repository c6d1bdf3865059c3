"""The convolutions and pools of tf.layers."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from padcheck.backends.call import Call
from padcheck.backends.calls.arguments import Constant, inexpressible
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning, Speller, refused
from padcheck.backends.tfjs.calls.common import PADDING_WORDS
from padcheck.backends.tfjs.calls.layer import (
    DATA_FORMAT,
    as_applied,
    construction,
    layer,
    take_layer_input,
    training_parameters,
)
from padcheck.backends.tfjs.calls.weights import call_with_weights, separable_steps
from padcheck.backends.tfjs.limits import require_conv_gradient, require_one_step
from padcheck.core.case import Keys
from padcheck.core.layer import Tensors

if TYPE_CHECKING:
    from padcheck.backends.tfjs.runtime import TfjsRuntime

_WINDOW = (
    f"kernelSize, strides=1, padding='valid', {DATA_FORMAT}, dilationRate=1, activation='linear', "
    f"useBias=True, activityRegularizer=None, {training_parameters('bias')}"
)
_CONV = f"filters, {_WINDOW}, {training_parameters('kernel')}"
_DEPTHWISE = f"{_WINDOW}, depthMultiplier=1, {training_parameters('kernel', 'depthwise')}"
_SEPARABLE = (
    f"filters, {_WINDOW}, depthMultiplier=1, {training_parameters('depthwise', 'pointwise')}"
)


def _as_pasted(given: Given, depthwise: bool = False) -> Speller:
    def spell(backend: TfjsRuntime, case: Any, data: Tensors) -> Call:
        conv, fused = case.chain[0], given.callee == "tf.layers.conv2d"
        require_one_step(conv)
        require_conv_gradient(backend.facts, backend.engine, conv, depthwise, fused)
        names = ["w", *["w2"] * case.is_chain, *["b"] * given.has_bias]
        made = construction(given, weights=[Constant(name, None) for name in names])
        code = f"const y = {made}.apply(x);"
        if case.grad == "weights":
            code = (
                f"const layer = {made};\n"
                "layer.apply(x); // This builds it, and copies w into it.\n"
                "const kernel = layer.weights[0].read();\n"
                "const y = layer.apply(x);"
            )
        return call_with_weights(given, code, case, data, depthwise)

    return spell


def _window(given: Given, op: str, rank: int) -> Keys:
    take_layer_input(given, rank)
    if given["activation"] != "linear":
        raise inexpressible("activation", "it changes the result")
    given.has_bias = given.flag("useBias")
    return {
        "op": op,
        "filter": given.cells("kernelSize", rank),
        "stride": given.cells("strides", rank),
        "dilation": given.cells("dilationRate", rank),
        "pad": given.word("padding", PADDING_WORDS),
    }


def _conv(op: str, rank: int, given: Given) -> Meaning:
    keys: Keys = _window(given, op, rank) | {"out_channels": given.out_channels("filters")}
    if op == "conv_transpose" and keys["pad"] == "valid":
        # As in Keras, each input cell gets at least a whole stride of the output.
        windows = zip(keys["filter"], keys["stride"], keys["dilation"], strict=True)
        keys["output_padding"] = [max(s - (k - 1) * d - 1, 0) for k, s, d in windows]
    return Meaning(keys, _as_pasted(given))


def _depthwise_keys(given: Given) -> Keys:
    keys = _window(given, "conv", 2)
    outputs = given.channels * given.count("depthMultiplier")
    return keys | {"groups": given.channels, "out_channels": outputs}


def _depthwise(given: Given) -> Meaning:
    return Meaning(_depthwise_keys(given), _as_pasted(given, depthwise=True))


def _separable(given: Given) -> Meaning:
    steps = separable_steps(_depthwise_keys(given), given.out_channels("filters"))
    return Meaning(steps, _as_pasted(given, depthwise=True))


def _pool(op: str, rank: int, given: Given) -> Meaning:
    take_layer_input(given, rank)
    filter = given.cells("poolSize", rank)
    stride = filter if given["strides"] is None else given.cells("strides", rank)
    pad = given.word("padding", PADDING_WORDS)
    return Meaning({"op": op, "filter": filter, "stride": stride, "pad": pad}, as_applied(given))


def _global_pool(op: str, rank: int, given: Given) -> Meaning:
    take_layer_input(given, rank)
    first_spatial = 1 if given.layout.endswith("C") else 2
    spell = as_applied(given, suffix=f".expandDims({first_spatial})" * rank)
    return Meaning({"op": op, "size": 1}, spell)


def _of_rank(rank: int) -> dict[str, Function]:
    """Only the 1-D and 2-D layers have all of the short names, and global forms."""
    data_format = DATA_FORMAT if rank > 1 else ""
    window = f"poolSize=2, strides=None, padding='valid', {data_format}".rstrip(", ")
    maximum, mean = (layer(op, window, partial(_pool, op, rank)) for op in ("max_pool", "avg_pool"))
    layers = {
        "conv": layer("conv", _CONV, partial(_conv, "conv", rank)),
        "maxPooling": maximum,
        **dict.fromkeys(["averagePooling", "avgPooling", "avgPool"], mean),
    }
    if rank < 3:
        whole_maximum, whole_mean = (
            layer(op, data_format, partial(_global_pool, op, rank))
            for op in ("adaptive_max_pool", "adaptive_avg_pool")
        )
        layers |= {"maxPool": maximum, "globalAveragePooling": whole_mean}
        layers |= dict.fromkeys(["globalMaxPooling", "globalMaxPool"], whole_maximum)
    return {f"tf.layers.{name}{rank}d": function for name, function in layers.items()}


FUNCTIONS = {
    **{name: function for rank in (1, 2, 3) for name, function in _of_rank(rank).items()},
    **{
        f"tf.layers.conv{rank}dTranspose": layer(
            "conv_transpose", _CONV, partial(_conv, "conv_transpose", rank)
        )
        for rank in (2, 3)
    },
    "tf.layers.depthwiseConv2d": layer("conv", _DEPTHWISE, _depthwise),
    "tf.layers.separableConv2d": layer("conv", _SEPARABLE, _separable),
    **dict.fromkeys(
        ["tf.layers.convLstm2d", "tf.layers.convLstm2dCell"], refused("it is a recurrent layer")
    ),
}
