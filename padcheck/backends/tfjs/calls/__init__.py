"""Reads TF.js's calls."""

from __future__ import annotations

from padcheck.backends.calls.reader import Reader
from padcheck.backends.calls.signature import signature_of
from padcheck.backends.calls.syntax import Invocation
from padcheck.backends.tfjs.calls import (
    convolutions,
    image_layers,
    pads,
    pools,
    resizes,
    window_layers,
)
from padcheck.backends.tfjs.calls.javascript import CONSTANTS, as_javascript_passes

_FUNCTIONS = {
    name: function
    for module in (convolutions, pools, pads, resizes, window_layers, image_layers)
    for name, function in module.FUNCTIONS.items()
}


def _prepare(invocation: Invocation, bare: bool) -> Invocation:
    function = _FUNCTIONS[invocation.callee]
    if not function.op:
        return invocation
    return as_javascript_passes(invocation, signature_of(function.parameters))


READER = Reader(
    framework="TF.js",
    prefixes={"tfjs.": "tf.", "tf.": "tf."},
    functions=_FUNCTIONS,
    constants=CONSTANTS,
    prepare=_prepare,
)
