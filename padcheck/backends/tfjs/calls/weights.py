"""Puts a convolution's weights in TF.js's order."""

from __future__ import annotations

from padcheck.backends.call import Call, Form
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.source import with_bias
from padcheck.core.case import Case, Keys
from padcheck.core.layer import Tensors

_ORDER = Form()


def separable_steps(depthwise: Keys, outputs: int) -> Keys:
    return {"steps": [depthwise, {"op": "conv", "filter": 1, "out_channels": outputs}]}


def call_with_weights(given: Given, code: str, case: Case, data: Tensors, depthwise: bool) -> Call:
    """`code` reads w and b. A separable convolution's reads its pointwise weights as w2."""
    first, last = case.chain[0], case.chain[-1]
    if case.is_chain:
        pointwise = last.tensors_with(data.x)
        data = first.tensors_with(data.x)._replace(bias=pointwise.bias)
    place = _ORDER.depthwise(given.channels) if depthwise else _ORDER.filter_first
    call = Call.of(code, with_bias(given, case, data), Form(case.channels_last), place)
    if case.is_chain:
        assert pointwise.w is not None
        call.arrays["w2"] = _ORDER.filter_first(pointwise.w)
    return call
