"""Reads TF.js's calls."""

from __future__ import annotations

from padcheck.backends.calls.reader import Reader
from padcheck.backends.calls.signature import signature_of
from padcheck.backends.calls.syntax import Invocation, Name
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

_METHODS = {
    name.rpartition(".")[2]: name
    for name in (
        *("tf.maxPool", "tf.avgPool", "tf.mirrorPad"),
        *("tf.conv2dTranspose", "tf.depthwiseConv2d", "tf.separableConv2d"),
        *("tf.image.resizeBilinear", "tf.image.resizeNearestNeighbor"),
    )
}
"""A tensor's methods whose names only TF.js has. Each passes its arguments to the function."""


def _as_function(invocation: Invocation) -> Invocation | None:
    name = _METHODS.get(invocation.callee.rpartition(".")[2])
    positional = (Name("x"), *invocation.positional)
    return invocation._replace(callee=name, positional=positional) if name else None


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
    as_method=_as_function,
    unread={"tf.slice": "give tf.layers.cropping2D, or op: pad below 0"},
)
