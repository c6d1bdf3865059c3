"""Says in what shape and order a piece of code reads each of its arrays."""

from __future__ import annotations

from collections.abc import Mapping
from string import digits

import numpy as np

from padcheck.backends.backend import Snippet
from padcheck.backends.call import Call
from padcheck.core.case import Case
from padcheck.core.layer import Array
from padcheck.ops.registry import op_of


def describe_arrays(
    case: Case, call: Call, snippet: Snippet, names: Mapping[str, str] = {}, held_in: str = ""
) -> str:
    """`names` are what the code calls x, w and b, and `held_in` is x's type, if not its array's."""
    given = snippet.arrays
    x, w = (names.get(own, own) for own in "xw")
    parts = [f"{x} is {held_in or given['x'].dtype} {list(given['x'].shape)}"]
    # The libraries that take one image at a time have no N axis, or fold C into it.
    if given["x"].shape == tuple(call.form.shape(case.x_shape)):
        parts[0] += f", {call.form.layout(case.rank)}"
    weighted = [step for step in case.chain if step.w_shape]
    # A pasted call may have weights of its own, as cv2.pyrDown does.
    if len(weighted) == 1 and "w" in given:
        place = call.place_weights or np.asarray
        order = op_of(weighted[0]).describe_weights(weighted[0], place, given["w"].ndim)
        parts.append(f"{w} is {list(given['w'].shape)}, {order}")
    elif case.is_chain:
        parts += [
            f"{names.get(n, n)} is {shape}, a step's weights" for n, shape in _all("w", given)
        ]
    biases = _all("b", given)
    parts += [f"{names.get(name, name)} is {shape}, the bias" for name, shape in biases]
    if case.call and case.call.has_bias and not biases:
        parts.append("this code leaves out any bias that the pasted call has")
    if "dy" in given:
        parts.append(f"dy is {list(given['dy'].shape)}, the cotangent, and y is the gradient")
    return f"{'; '.join(parts)}. {snippet.note}".strip()


def _all(letter: str, given: Mapping[str, Array]) -> list[tuple[str, list[int]]]:
    """Where several steps have weights, their names end in numbers."""
    return [(name, list(given[name].shape)) for name in given if name.rstrip(digits) == letter]
