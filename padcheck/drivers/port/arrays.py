"""Says in what shape and order a piece of code reads each of its arrays."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from padcheck.backends.backend import Snippet
from padcheck.backends.call import Call
from padcheck.core.case import Case
from padcheck.ops.registry import op_of


def describe_arrays(
    case: Case, call: Call, snippet: Snippet, names: Mapping[str, str] = {}, held_in: str = ""
) -> str:
    """`names` are what the code calls x, w and b, and `held_in` is x's type, if not its array's."""
    given = snippet.arrays
    x, w, b = (names.get(own, own) for own in "xwb")
    parts = [f"{x} is {held_in or given['x'].dtype} {list(given['x'].shape)}"]
    # The libraries that take one image at a time have no N axis, or fold C into it.
    if given["x"].shape == tuple(call.form.shape(case.x_shape)):
        parts[0] += f", {call.form.layout(case.rank)}"
    # A pasted call may have weights of its own, as cv2.pyrDown does.
    if case.w_shape and "w" in given:
        place = call.place_weights or np.asarray
        order = op_of(case).describe_weights(case, place, given["w"].ndim)
        parts.append(f"{w} is {list(given['w'].shape)}, {order}")
    elif case.is_chain:
        steps = [name for name in given if name.startswith("w")]
        parts += [f"{name} is {list(given[name].shape)}, a step's weights" for name in steps]
    if "b" in given:
        parts.append(f"{b} is {list(given['b'].shape)}, the bias")
    elif case.call and case.call.has_bias and not any(name.startswith("b") for name in given):
        parts.append("the pasted call's bias is zero here, so this code leaves it out")
    if "dy" in given:
        parts.append(f"dy is {list(given['dy'].shape)}, the cotangent, and y is the gradient")
    return f"{'; '.join(parts)}. {snippet.note}".strip()
