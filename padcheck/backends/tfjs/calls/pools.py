"""TF.js's pooling functions."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from padcheck.backends.calls.arguments import inexpressible
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning
from padcheck.backends.tfjs.calls.common import (
    as_pasted,
    axes_rounded_up,
    padding,
    require_channels_last,
    take_input,
)
from padcheck.backends.tfjs.calls.javascript import take_defaults
from padcheck.backends.tfjs.limits import require_gradient, require_one_step
from padcheck.core.case import Keys
from padcheck.ops.pool.case import Pooling

if TYPE_CHECKING:
    from padcheck.backends.tfjs.runtime import TfjsRuntime


def _check(backend: TfjsRuntime, case: Pooling) -> None:
    require_channels_last(case)
    require_one_step(case)


def _rounded(given: Given, keys: Keys) -> Keys:
    rounded = axes_rounded_up(given, keys, given.size)
    if any(rounded) and not all(rounded):
        raise inexpressible("dimRoundingMode", "here it rounds one axis up and another down")
    is_ceil = given.has("dimRoundingMode") and str(given["dimRoundingMode"]).lower() == "ceil"
    return keys | {"ceil": is_ceil or any(rounded)}


def _window(given: Given, op: str, rank: int) -> Keys:
    take_defaults(given)
    take_input(given, rank)
    filter, stride = given.cells("filterSize", rank), given.cells("strides", rank)
    return {"op": op, "filter": filter, "stride": stride, "pad": padding(given)}


def _pool(op: str, rank: int, given: Given) -> Meaning:
    return Meaning(_rounded(given, _window(given, op, rank)), as_pasted(given, _check))


def _either_pool(given: Given) -> Meaning:
    take_defaults(given)
    take_input(given, 2)
    keys: Keys = {
        "op": given.word("poolingType", {"max": "max_pool", "avg": "avg_pool"}),
        "filter": given.cells("windowShape", 2),
        "pad": padding(given),
    }
    for key, name in (("stride", "strides"), ("dilation", "dilations")):
        keys[key] = [1, 1] if given[name] is None else given.cells(name, 2)
    return Meaning(_rounded(given, keys), as_pasted(given, _check))


def _with_argmax(given: Given) -> Meaning:
    """It is checked by its values. Unlike the other pools, it needs N."""
    given.takes("NHWC")
    keys = _window(given, "max_pool", 2)
    given.flag("includeBatchInIndex")

    def check(backend: TfjsRuntime, case: Pooling) -> None:
        require_gradient(backend.facts, case, "MaxPoolWithArgmax")

    return Meaning(keys, as_pasted(given, check, ".result"))


_WINDOW = "x, filterSize, strides, pad"
_IMAGE = f"{_WINDOW}, dimRoundingMode=None"
_VOLUME = f"{_IMAGE}, dataFormat='NDHWC'"
FUNCTIONS = {
    "tf.maxPool": Function("max_pool", _IMAGE, partial(_pool, "max_pool", 2)),
    "tf.avgPool": Function("avg_pool", _IMAGE, partial(_pool, "avg_pool", 2)),
    "tf.maxPool3d": Function("max_pool", _VOLUME, partial(_pool, "max_pool", 3)),
    "tf.avgPool3d": Function("avg_pool", _VOLUME, partial(_pool, "avg_pool", 3)),
    "tf.pool": Function(
        "max_pool",
        "input, windowShape, poolingType, pad, dilations=None, strides=None, dimRoundingMode=None",
        _either_pool,
    ),
    "tf.maxPoolWithArgmax": Function(
        "max_pool", f"{_WINDOW}, includeBatchInIndex=False", _with_argmax
    ),
}
