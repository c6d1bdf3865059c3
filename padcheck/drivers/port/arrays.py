"""Says in what shape and order a piece of code reads each of its arrays."""

from __future__ import annotations

import numpy as np

from padcheck.backends.backend import Snippet
from padcheck.backends.call import Call
from padcheck.core.case import Case
from padcheck.ops.registry import op_of


def describe_arrays(case: Case, call: Call, snippet: Snippet) -> str:
    given = snippet.arrays
    parts = [f"x is float32 {list(given['x'].shape)}"]
    # The libraries that take one image at a time have no N axis, or fold C into it.
    if given["x"].shape == tuple(call.form.shape(case.x_shape)):
        parts[0] += f", {call.form.layout(case.rank)}"
    # A pasted call may have weights of its own, as cv2.pyrDown does.
    if case.w_shape and "w" in given:
        order = _weights_order(case, call, given["w"].ndim)
        parts.append(f"w is {list(given['w'].shape)}, {order}")
    elif case.is_chain:
        steps = [name for name in given if name.startswith("w")]
        parts += [f"{name} is {list(given[name].shape)}, a step's weights" for name in steps]
    if "b" in given:
        parts.append(f"b is {list(given['b'].shape)}, the bias")
    if "dy" in given:
        parts.append(f"dy is {list(given['dy'].shape)}, the cotangent, and y is the gradient")
    return f"{'; '.join(parts)}. {snippet.note}".strip()


def _weights_order(case: Case, call: Call, axes: int) -> str:
    try:
        return op_of(case).describe_weights(case, call.place_weights or np.asarray, axes)
    except KeyError:
        # Weights that are regrouped have axes that are none of the case's own.
        return "in the order that this call takes"
