"""TensorFlow's pools."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from padcheck.backends.call import require
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning, refused
from padcheck.backends.tensorflow.calls.common import (
    INPUT,
    RANKS,
    V1,
    Lengths,
    as_pasted,
    in_both_versions,
    one_of,
    padding,
    per_axis,
    raw_ops,
    take_layout,
    unowned,
)
from padcheck.backends.tensorflow.limits import (
    require_dilated_pool_allowed,
    require_pool_padding_fits,
)
from padcheck.core.case import Keys
from padcheck.ops.pool.case import Pooling


def _window(given: Given, ranks: Sequence[int], lengths: Lengths, takes_pairs: bool) -> Keys:
    take_layout(given, ranks)
    given.input(one_of(given, *INPUT))
    return {
        "filter": per_axis(given, one_of(given, "ksize", "window_shape"), lengths),
        "stride": per_axis(given, "strides", lengths),
        "pad": padding(given, takes_pairs and given.rank < 3),
    }


def _pool(op: str, ranks: Sequence[int], lengths: Lengths, given: Given) -> Meaning:
    takes_pairs = op == "max_pool" and lengths == "any"
    keys = _window(given, ranks, lengths, takes_pairs) | {"op": op}
    return Meaning(keys, as_pasted(given, require_pool_padding_fits))


def _with_argmax(lengths: Lengths, given: Given) -> Meaning:
    """It is checked by its values, so the arguments about its indices change nothing."""
    if "data_format" in given.written:
        given.word("data_format", {"NHWC": "NHWC"})
    if given.has(dtype := one_of(given, "output_dtype", "Targmax")):
        given.word(dtype, {"tf.int32": "int32", "tf.int64": "int64"})
    given.flag("include_batch_in_index")
    keys = _window(given, [2], lengths, takes_pairs=False) | {"op": "max_pool"}
    return Meaning(keys, as_pasted(given, results="y, argmax"))


def _require_stride_within_window(case: Pooling) -> None:
    fits = all(s <= k for s, k in zip(case.stride, case.filter, strict=True))
    require(fits, "tf.nn.pool takes no stride greater than its window")


def _of_either_kind(given: Given) -> Meaning:
    keys = _window(given, RANKS, "spatial", takes_pairs=False)
    keys["op"] = given.word("pooling_type", {"MAX": "max_pool", "AVG": "avg_pool"})
    keys["dilation"] = per_axis(given, one_of(given, "dilations", "dilation_rate"), "spatial")
    if not given.has("window_shape") and not given.loose:
        raise given.wrong("window_shape", "a list of whole numbers")
    checks = require_dilated_pool_allowed, _require_stride_within_window
    return Meaning(keys, as_pasted(given, *checks))


_WINDOW = "ksize, strides, padding"


def _of_kind(kind: str) -> dict[str, Function]:
    op = f"{kind}_pool"

    def function(data_format: str | None, input: str = "input", more: str = "") -> Function:
        parameters = f"{input}, {_WINDOW}, data_format={data_format!r}, name=None{more}"
        ranks = [len(data_format) - 2] if data_format else RANKS
        return Function(op, parameters, partial(_pool, op, ranks, "any"))

    former = function("NHWC", "value", ", input=None")
    unchanged = {f"nn.{op}1d": function("NWC"), f"nn.{op}3d": function("NDHWC")}
    renamed = {op: former, f"{op}_v2": function(None)}
    renamed[f"{op}2d"] = former if kind == "avg" else function("NHWC")
    return {
        f"tf.nn.{op}": function(None),
        f"tf.nn.{op}2d": function("NHWC"),
        **in_both_versions(unchanged),
        **unowned({f"{V1}nn.{name}": each for name, each in renamed.items()}),
    }


def _raw(op: str, starts: str, data_format: str) -> Function:
    read = partial(_pool, op, [len(data_format) - 2], "whole")
    return Function(op, f"{starts}, data_format={data_format!r}", read)


_RANDOM = refused("its windows are placed at random")
_INDEXED = f"input, {_WINDOW}, data_format='NHWC'"
_RAW = {
    "AvgPool": _raw("avg_pool", f"value, {_WINDOW}", "NHWC"),
    "AvgPool3D": _raw("avg_pool", f"input, {_WINDOW}", "NDHWC"),
    "MaxPool": _raw("max_pool", f"input, {_WINDOW}, explicit_paddings=[]", "NHWC"),
    "MaxPoolV2": _raw("max_pool", f"input, {_WINDOW}", "NHWC"),
    "MaxPool3D": _raw("max_pool", f"input, {_WINDOW}", "NDHWC"),
    "MaxPoolWithArgmax": Function(
        "max_pool",
        f"input, {_WINDOW}, Targmax='tf.int64', include_batch_in_index=False",
        partial(_with_argmax, "whole"),
    ),
    "FractionalAvgPool": _RANDOM,
    "FractionalMaxPool": _RANDOM,
}
FUNCTIONS = {
    **_of_kind("max"),
    **_of_kind("avg"),
    "tf.nn.pool": Function(
        "max_pool",
        "input, window_shape, pooling_type, strides=None, padding='VALID', data_format=None, "
        "dilations=None, name=None",
        _of_either_kind,
    ),
    f"{V1}nn.pool": Function(
        "max_pool",
        "input, window_shape, pooling_type, padding, dilation_rate=None, strides=None, name=None, "
        "data_format=None, dilations=None",
        _of_either_kind,
        owns_name=False,
    ),
    "tf.nn.max_pool_with_argmax": Function(
        "max_pool",
        f"{_INDEXED}, output_dtype='tf.int64', include_batch_in_index=False, name=None",
        partial(_with_argmax, "any"),
    ),
    f"{V1}nn.max_pool_with_argmax": Function(
        "max_pool",
        f"{_INDEXED}, Targmax=None, name=None, output_dtype=None, include_batch_in_index=False",
        partial(_with_argmax, "whole"),
        owns_name=False,
    ),
    **in_both_versions({f"nn.fractional_{kind}_pool": _RANDOM for kind in ("avg", "max")}),
    **raw_ops(_RAW),
}
