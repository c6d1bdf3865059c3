"""TF1's tf.layers. Today's TensorFlow no longer offers them, so they run as tf.nn's calls."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from padcheck.backends.call import Call
from padcheck.backends.calls.arguments import inexpressible
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning
from padcheck.backends.tensorflow.adapter import TensorFlow
from padcheck.backends.tensorflow.calls.common import (
    RANKS,
    V1,
    is_left_to_padcheck,
    known,
    layouts,
    read_shared,
    takes,
)
from padcheck.backends.tensorflow.limits import require_stride_or_dilation
from padcheck.core.case import Case, Keys
from padcheck.core.layer import Tensors
from padcheck.core.program import program_of
from padcheck.ops.window.case import Windowed

_REMARK = "tf.layers is gone from TensorFlow, so this ran as the same op of tf.nn."


def _through_tf_nn(backend: TensorFlow, case: Case, data: Tensors) -> Call:
    first = case.chain[0]
    assert isinstance(first, Windowed)
    require_stride_or_dilation(first, "tf.layers")
    if case.is_chain:
        call = backend.spell_program(program_of(case), data)
    else:
        call = getattr(backend, case.op)(case, data)
    return replace(call, remark=_REMARK)


def _window(given: Given, rank: int, filter: str) -> Keys:
    read_shared(given)
    sides = {"channels_last": "channels_last", "channels_first": "channels_first"}
    given.takes(*layouts([rank], given.word("data_format", sides, True) == "channels_last"))
    if takes(given, "inputs"):
        given.input("inputs")
    names = {"filter": filter, "stride": "strides", "dilation": "dilation_rate"}
    keys: Keys = {
        key: given.cells(name, rank)
        for key, name in names.items()
        if takes(given, name) and not is_left_to_padcheck(given, name)
    }
    return keys | {"pad": given.word("padding", {"valid": "valid", "same": "same"}, True)}


def _convolution(given: Given, rank: int) -> Keys:
    keys = _window(given, rank, "kernel_size")
    if given.has("activation"):
        raise inexpressible("activation", "it changes the values")
    given.has_bias = given.flag("use_bias")
    for name in given.signature.names:
        # These choose or train the weights, which the case gives.
        if name.endswith(("_initializer", "_regularizer", "_constraint", "trainable", "reuse")):
            given.ignore(name)
    return keys | {"op": "conv", "out_channels": given.count("filters")}


def _conv(rank: int, given: Given) -> Meaning:
    return Meaning(_convolution(given, rank), _through_tf_nn)


def _transposed(rank: int, given: Given) -> Meaning:
    keys: Keys = _convolution(given, rank) | {"op": "conv_transpose"}
    if keys["pad"] == "valid":
        # The output is never shorter than size × stride.
        pairs = zip(keys["stride"], keys["filter"], strict=True)
        keys["output_padding"] = [max(stride - filter, 0) for stride, filter in pairs]
    return Meaning(keys, _through_tf_nn)


def _separable(rank: int, given: Given) -> Meaning:
    keys = _convolution(given, rank)
    spread = {"groups": given.channels}
    spread["out_channels"] = given.channels * given.count("depth_multiplier")
    pointwise = {"op": "conv", "filter": 1, "out_channels": keys["out_channels"]}
    return Meaning({"steps": [known(keys | spread), pointwise]}, _through_tf_nn)


def _pool(op: str, rank: int, given: Given) -> Meaning:
    return Meaning(_window(given, rank, "pool_size") | {"op": op}, _through_tf_nn)


def _both_forms(function: str, layer: str, read: Function, more: str = "") -> dict[str, Function]:
    """Their bare names are Keras's, or tf.nn's."""
    read = read._replace(owns_name=False)
    return {
        f"{V1}layers.{function}": read._replace(parameters=f"inputs, {read.parameters}{more}"),
        f"{V1}layers.{layer}": read._replace(is_layer=True),
    }


def _after_the_geometry(*kernels: str) -> str:
    weights = [*kernels, "bias"]
    return ", ".join(
        [
            "activation=None, use_bias=True",
            *[f"{name}_initializer=None" for name in weights],
            *[f"{name}_regularizer=None" for name in (*weights, "activity")],
            *[f"{name}_constraint=None" for name in weights],
            "trainable=True, name=None",
        ]
    )


def _of_rank(rank: int) -> dict[str, Function]:
    ones = 1 if rank == 1 else (1,) * rank
    layout = "padding='valid', data_format='channels_last'"
    window = f"filters, kernel_size, strides={ones}, {layout}"
    dilated, rest = f"{window}, dilation_rate={ones}", _after_the_geometry("kernel")
    reuse = ", reuse=None"
    conv = Function("conv", f"{dilated}, {rest}", partial(_conv, rank))
    found = _both_forms(f"conv{rank}d", f"Conv{rank}D", conv, reuse)
    if rank > 1:
        transposed = Function("conv_transpose", f"{window}, {rest}", partial(_transposed, rank))
        found |= _both_forms(f"conv{rank}d_transpose", f"Conv{rank}DTranspose", transposed, reuse)
    if rank < 3:
        rest = f"depth_multiplier=1, {_after_the_geometry('depthwise', 'pointwise')}"
        separable = Function("conv", f"{dilated}, {rest}", partial(_separable, rank))
        found |= _both_forms(f"separable_conv{rank}d", f"SeparableConv{rank}D", separable, reuse)
    for op, kind in (("max_pool", "max"), ("avg_pool", "average")):
        pool = Function(op, f"pool_size, strides, {layout}, name=None", partial(_pool, op, rank))
        found |= _both_forms(f"{kind}_pooling{rank}d", f"{kind.title()}Pooling{rank}D", pool)
    return found


FUNCTIONS = {name: function for rank in RANKS for name, function in _of_rank(rank).items()}
