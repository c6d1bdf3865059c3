"""Keras's convolutions: plain, transposed, depthwise and separable."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from padcheck.backends.call import Call, Form, require_allowed
from padcheck.backends.calls import arrays
from padcheck.backends.calls.arguments import inexpressible
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning, Speller, refused
from padcheck.backends.calls.source import call_of, source_of
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.keras.adapter import least_same_size, with_weights
from padcheck.backends.keras.calls.common import (
    RANKS,
    for_each_axis,
    is_layer,
    layer,
    layers,
    nn_function,
    padding_word,
    statement,
    take_input,
)
from padcheck.backends.keras.limits import require_layer_allowed
from padcheck.core.case import Case, Keys
from padcheck.core.layer import Tensors
from padcheck.ops.conv.case import Convolution

Ranks = tuple[int, ...]


def _window(given: Given, ranks: Ranks, *more_paddings: str) -> Keys:
    rank = take_input(given, *ranks)
    keys: Keys = {
        "op": "conv",
        "stride": given.cells("strides", rank),
        "dilation": given.cells("dilation_rate", rank),
        "pad": padding_word(given, *more_paddings),
    }
    if is_layer(given):
        if given["activation"] not in (None, "linear"):
            raise inexpressible("activation", "it changes the values")
        given.has_bias = given.flag("use_bias")
        keys["filter"] = given.cells("kernel_size", rank)
    return keys


def _spans(keys: Keys) -> list[int]:
    return [(k - 1) * d + 1 for k, d in zip(keys["filter"], keys["dilation"], strict=True)]


def _code(given: Given, case: Convolution, weights: str) -> str:
    if not is_layer(given):
        return statement(given)
    require_layer_allowed(case)
    return with_weights(source_of(given), f"{weights}, b" if given.has_bias else weights)


def _as_pasted(given: Given, is_depthwise: bool = False) -> Speller:
    def spell(backend: object, case: Convolution, data: Tensors) -> Call:
        has_groups = is_layer(given) or is_depthwise
        reason = "keras.ops.conv's docs ask for a kernel with all of the input's channels"
        require_allowed(has_groups or case.groups == 1, reason)
        form = Form()
        place = form.depthwise(case.groups) if is_depthwise else form.filter_first
        return call_of(given, _code(given, case, "w"), case, data, place)

    return spell


def _conv(ranks: Ranks, given: Given) -> Meaning:
    keys = _window(given, ranks, *(["causal"] if ranks == (1,) else []))
    if is_layer(given):
        keys |= {"out_channels": given.out_channels("filters"), "groups": given.count("groups")}
    else:
        keys |= given.weights("kernel", "*IO", groups=None)
    if keys["pad"] == "causal":
        keys["pad"] = [[_spans(keys)[0] - 1, 0]]
    return Meaning(keys, _as_pasted(given))


def _transposed(ranks: Ranks, given: Given) -> Meaning:
    keys = _window(given, ranks) | {"op": "conv_transpose"}
    if is_layer(given):
        keys["out_channels"] = given.out_channels("filters")
    else:
        keys |= given.weights("kernel", "*OI", transposed=True)
    return Meaning(keys | _transposed_size(given, keys), _as_pasted(given))


def _transposed_size(given: Given, keys: Keys) -> Keys:
    """The docs only say that it is inferred. These are the rules of compute_output_shape."""
    stride = keys["stride"]
    if given["output_padding"] is None:
        gaps = [max(step - span, 0) for step, span in zip(stride, _spans(keys), strict=True)]
        return {"output_padding": gaps} if keys["pad"] == "valid" else {}
    extra = given.cells("output_padding", given.rank, least=0)
    if any(cells >= step for cells, step in zip(extra, stride, strict=True)):
        raise given.wrong("output_padding", "less than the stride on each axis")
    if keys["pad"] == "valid":
        return {"output_padding": extra}
    least = map(least_same_size, keys["filter"], stride, keys["dilation"], given.size)
    size = [cells + more for cells, more in zip(least, extra, strict=True)]
    if 0 in size:
        raise CallProblem("with same, it leaves this input no output; remove it", "output_padding")
    usual = [inputs * step for inputs, step in zip(given.size, stride, strict=True)]
    return {} if size == usual else {"size": size}


def _multiplied(given: Given) -> Keys:
    outputs = given.channels * given.count("depth_multiplier")
    return {"groups": given.channels, "out_channels": outputs}


def _depthwise(ranks: Ranks, given: Given) -> Meaning:
    keys = _window(given, ranks)
    keys |= _multiplied(given) if is_layer(given) else given.weights("kernel", "*IM")
    return Meaning(keys, _as_pasted(given, is_depthwise=True))


def _separable_kernels(given: Given) -> tuple[Keys, int]:
    """Beside the function, filter describes the first kernel, and out_channels the second."""
    beside = dict(given.site.beside)
    outputs = beside.pop("out_channels", given.channels)
    given.site = given.site._replace(beside=beside)
    keys = given.weights("depthwise_kernel", "*IM")
    given.tensor("pointwise_kernel", "w2")
    return keys, outputs


def _separable(ranks: Ranks, given: Given) -> Meaning:
    keys = _window(given, ranks)
    if is_layer(given):
        sizes, outputs = _multiplied(given), given.out_channels("filters")
    else:
        sizes, outputs = _separable_kernels(given)

    def spell(backend: object, case: Case, data: Tensors) -> Call:
        depthwise, pointwise = case.chain
        assert isinstance(depthwise, Convolution)
        first, second = (step.tensors_with(data.x) for step in (depthwise, pointwise))
        assert second.w is not None
        code, both = _code(given, depthwise, "w, w2"), first._replace(bias=second.bias)
        call = call_of(given, code, case, both, Form().depthwise(depthwise.groups))
        call.arrays["w2"] = call.form.filter_first(second.w)
        return call

    steps = [keys | sizes, {"op": "conv", "filter": 1, "out_channels": outputs}]
    return Meaning({"steps": steps}, spell)


def _correlate(given: Given) -> Meaning:
    given.takes("W")
    given.input("x1")
    keys, place = arrays.signal_conv(given, "x2", flips=False)
    return Meaning(keys, arrays.as_pasted(given, place))


def _after_the_geometry(*kernels: str) -> str:
    weights = [*kernels, "bias"]
    return ", ".join(
        [
            "activation=None, use_bias=True",
            *[f"{name}_initializer='glorot_uniform'" for name in kernels],
            "bias_initializer='zeros'",
            *[f"{name}_regularizer=None" for name in (*weights, "activity")],
            *[f"{name}_constraint=None" for name in weights],
        ]
    )


def _layers_of_rank(rank: int) -> dict[str, Function]:
    ones, suffix = for_each_axis(1, rank), f"{rank}D"
    window = f"kernel_size, strides={ones}, padding='valid'"
    dilated = f"data_format=None, dilation_rate={ones}"
    # Only Conv3DTranspose has data_format before output_padding.
    sized = f"output_padding=None, {dilated}"
    if rank == 3:
        sized = f"data_format=None, output_padding=None, dilation_rate={ones}"
    rest = _after_the_geometry("kernel")

    def of_rank(
        op: str, takes: str, read: Callable[[Ranks, Given], Meaning], *more: str
    ) -> Function:
        return layer(op, takes, partial(read, (rank,)), *more)

    takes = f"filters, {window}, {dilated}, groups=1, {rest}"
    conv = of_rank("conv", takes, _conv, "lora_rank=None", "lora_alpha=None")
    transposed = of_rank("conv_transpose", f"filters, {window}, {sized}, {rest}", _transposed)
    found = {
        **layers(conv, f"Conv{suffix}", f"Convolution{suffix}"),
        **layers(transposed, f"Conv{suffix}Transpose", f"Convolution{suffix}Transpose"),
        **layers(refused("it is a recurrent layer, with gates"), f"ConvLSTM{suffix}"),
    }
    if rank < 3:
        takes = f"{window}, depth_multiplier=1, {dilated}, {_after_the_geometry('depthwise')}"
        found |= layers(of_rank("conv", takes, _depthwise), f"DepthwiseConv{suffix}")
        rest = _after_the_geometry("depthwise", "pointwise")
        takes = f"filters, {window}, {dilated}, depth_multiplier=1, {rest}"
        names = f"SeparableConv{suffix}", f"SeparableConvolution{suffix}"
        found |= layers(of_rank("conv", takes, _separable), *names)
    return found


_WINDOW = "strides=1, padding='valid'"
_DILATED = "data_format=None, dilation_rate=1"
_OPS = {
    "conv": Function("conv", f"inputs, kernel, {_WINDOW}, {_DILATED}", partial(_conv, RANKS)),
    "conv_transpose": Function(
        "conv_transpose",
        f"inputs, kernel, {_WINDOW}, output_padding=None, {_DILATED}",
        partial(_transposed, RANKS),
    ),
    "depthwise_conv": Function(
        "conv", f"inputs, kernel, {_WINDOW}, {_DILATED}", partial(_depthwise, (1, 2))
    ),
    "separable_conv": Function(
        "conv",
        f"inputs, depthwise_kernel, pointwise_kernel, {_WINDOW}, {_DILATED}",
        partial(_separable, (1, 2)),
    ),
}
FUNCTIONS = {name: each for rank in RANKS for name, each in _layers_of_rank(rank).items()}
FUNCTIONS |= {own: each for name in _OPS for own, each in nn_function(name, _OPS[name]).items()}
FUNCTIONS |= dict.fromkeys(
    ["keras.ops.correlate", "keras.ops.numpy.correlate"],
    Function("conv", "x1, x2, mode='valid'", _correlate, owns_name=False),
)
