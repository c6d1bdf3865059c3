"""TensorFlow's transposed convolutions, each of which is told its output's shape."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.tensorflow.calls.common import (
    INPUT,
    RANKS,
    V1,
    Lengths,
    as_pasted,
    in_both_versions,
    is_left_to_padcheck,
    one_of,
    padding,
    per_axis,
    raw_ops,
    take_layout,
    unowned,
)
from padcheck.backends.tensorflow.calls.convolutions import FILTER, FILTER_FIRST
from padcheck.core.case import Keys
from padcheck.core.text import counted


def _output_shape(given: Given, name: str) -> tuple[int, list[int]]:
    """Its channels and its size."""
    batch, *rest = given.cells(name, given.rank + 2, lone=False)
    if batch != given.batch:
        has = f"its batch is {batch:,}, but the input's is {given.batch:,}"
        raise CallProblem(f"{has}; make them agree", name)
    is_first = given.layout.startswith(("NC", "C"))
    return (rest[0], rest[1:]) if is_first else (rest[-1], rest[:-1])


def _states_channels(given: Given) -> bool:
    beside = given.site.beside
    lengths = [len(beside.get(key, ())) for key in ("filter", "nesting")]
    return "out_channels" in beside or given.rank + 2 in lengths


def _sizing(given: Given, name: str, keys: Keys, size: list[int]) -> Keys:
    """TensorFlow takes a size only if its convolution would have the input's size."""
    pad, ones = keys["pad"], [1] * given.rank
    strides, dilations = keys["stride"] or ones, keys["dilation"] or ones
    added = []
    for axis, (cells, stride) in enumerate(zip(given.size, strides, strict=True)):
        least = (cells - 1) * stride + 1
        if pad != "same":
            crop = sum(pad[axis]) if isinstance(pad, list) else 0
            least += (keys["filter"][axis] - 1) * dilations[axis] - crop
        added.append(size[axis] - least)
        if not 0 <= added[-1] < stride:
            axis_name = given.layout.strip("NC")[axis]
            raise CallProblem(_misfit(axis_name, size[axis], least, least + stride - 1), name)
    if pad != "same":
        return {"output_padding": added}
    is_usual = added == [stride - 1 for stride in strides]
    return {} if is_usual else {"size": size}


def _misfit(axis: str, size: int, least: int, most: int) -> str:
    if most < 1:
        return f"the padding leaves no cells on {axis}; lessen it"
    sizes = f"{most:,}" if max(least, 1) == most else f"{max(least, 1):,} to {most:,}"
    return f"a convolution of {counted(size, 'cell')} on {axis} can't give the input; use {sizes}"


def _meaning(given: Given, window: Keys) -> Meaning:
    given.input(one_of(given, *INPUT, "out_backprop"))
    keys = window | given.weights(one_of(given, *FILTER), "*OI", transposed=True)
    name = one_of(given, "output_shape", "input_sizes")
    if not is_left_to_padcheck(given, name):
        channels, size = _output_shape(given, name)
        if _states_channels(given) and channels != keys["out_channels"]:
            weights = f"the weights are for {keys['out_channels']:,}"
            raise CallProblem(
                f"has {counted(channels, 'channel')}, but {weights}; change one", name
            )
        keys |= {"out_channels": channels} | _sizing(given, name, keys, size)
    return Meaning(keys | {"op": "conv_transpose"}, as_pasted(given, place=FILTER_FIRST))


def _transposed(ranks: Sequence[int], lengths: Lengths, given: Given) -> Meaning:
    take_layout(given, ranks)
    window = {
        "stride": per_axis(given, "strides", lengths),
        "dilation": per_axis(given, "dilations", lengths),
        "pad": padding(given, takes_pairs=given.rank == 2),
    }
    return _meaning(given, window)


def _atrous(given: Given) -> Meaning:
    take_layout(given, [2])
    dilation = None if is_left_to_padcheck(given, "rate") else [given.count("rate")] * 2
    return _meaning(given, {"stride": None, "dilation": dilation, "pad": padding(given)})


def _function(parameters: str, ranks: Sequence[int], lengths: Lengths = "any") -> Function:
    return Function("conv_transpose", parameters, partial(_transposed, ranks, lengths))


def _current(data_format: str | None, *ranks: int) -> Function:
    starts = "input, filters, output_shape, strides, padding='SAME'"
    return _function(f"{starts}, data_format={data_format!r}, dilations=None, name=None", ranks)


def _former(input: str, data_format: str) -> Function:
    starts = f"{input}, filter=None, output_shape=None, strides=None, padding='SAME'"
    ends = "name=None, input=None, filters=None, dilations=None"
    return _function(f"{starts}, data_format={data_format!r}, {ends}", [len(data_format) - 2])


_BACKPROP = "input_sizes, filter, out_backprop, strides, padding"
_IMAGE = "data_format='NHWC', dilations=[1, 1, 1, 1]"
_UNCHANGED = {
    "nn.conv1d_transpose": _current("NWC", 1),
    "nn.conv_transpose": _current(None, *RANKS),
    "nn.atrous_conv2d_transpose": Function(
        "conv_transpose", "value, filters, output_shape, rate, padding, name=None", _atrous
    ),
}
_FORMER = {
    "conv2d_transpose": _former("value=None", "NHWC"),
    "conv3d_transpose": _former("value", "NDHWC"),
    "conv2d_backprop_input": _function(
        "input_sizes, filter=None, out_backprop=None, strides=None, padding=None, "
        f"use_cudnn_on_gpu=True, {_IMAGE}, name=None, filters=None",
        [2],
        "whole",
    ),
}
_RAW = {
    "Conv2DBackpropInput": _function(
        f"{_BACKPROP}, use_cudnn_on_gpu=True, explicit_paddings=[], {_IMAGE}", [2], "whole"
    ),
    "Conv3DBackpropInputV2": _function(
        f"{_BACKPROP}, data_format='NDHWC', dilations=[1, 1, 1, 1, 1]", [3], "whole"
    ),
}
FUNCTIONS = {
    "tf.nn.conv2d_transpose": _current("NHWC", 2),
    "tf.nn.conv3d_transpose": _current("NDHWC", 3),
    **in_both_versions(_UNCHANGED),
    **unowned({f"{V1}nn.{name}": function for name, function in _FORMER.items()}),
    **raw_ops(_RAW),
}
