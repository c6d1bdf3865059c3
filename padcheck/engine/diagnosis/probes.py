"""Other inputs and neighbouring cases, which tell a true cause from a coincidence."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from padcheck.core.case import Case
from padcheck.core.layer import Array, Tensors
from padcheck.core.layout import shape_in_layout
from padcheck.core.outcome import Outcome
from padcheck.ops.window.case import Windowed

Ask = Callable[[Case, Tensors], Outcome]
"""Runs a case, on the given data, on the backend under diagnosis."""
OTHER_SIZES = (1, 2, 3, 4, 7, 12)
"""Cells added to each axis, to tell apart causes that agree on the case itself."""


def other_inputs(data: Tensors) -> Iterator[Tensors]:
    """Rising and falling data show both ends of each window, and negative data shows padding."""
    generator = np.random.default_rng(0)

    def scattered(like: Array | None) -> Array | None:
        if like is None:
            return None
        signs = generator.choice([-1, 1], like.shape)
        return np.asarray(signs * generator.uniform(1, 9, like.shape), np.float32)

    rising = np.linspace(1, 9, data.x.size + 1, dtype=np.float32)[1:].reshape(data.x.shape)
    for x in (scattered(data.x), rising, -rising):
        assert x is not None
        yield Tensors(x, scattered(data.w), data.bias, scattered(data.dy))


def sibling(
    case: Case, size_in: Sequence[int] | None = None, batch: int | None = None, **keys: Any
) -> Case | None:
    """The case on a ramp, with another spatial size, batch or keys. None if that is no case."""
    images, channels, *size = case.x_shape
    layout = case.layout if case.layout[0] == "N" or not batch else f"NC{case.layout}"
    shape = shape_in_layout((batch or images, channels, *(size_in or size)), layout)
    own_data = dict.fromkeys(["cotangent", "expect", "observed"])
    try:
        return case.changed(shape=list(shape), layout=layout, **{"input": "ramp"} | own_data | keys)
    except ValueError:
        return None


def nearby_changes(case: Case) -> list[dict[str, Any]]:
    """Keys for `sibling`, on which causes that agree on the case itself may part."""
    changes: list[dict[str, Any]] = [
        {"size_in": [cells + more for cells in case.x_shape[2:]]} for more in OTHER_SIZES
    ]
    if isinstance(case, Windowed):
        # With stride 1 nothing rounds, so the rules of ceil agree at every size.
        stride = [step + 2 for step in case.stride]
        changes += [change | {"stride": stride} for change in changes[:3]]
        _, wider = larger_changes(case)
        # With filter 1, a window that ceil adds never reaches the input.
        if 1 in case.filter:
            changes += [wider | change for change in changes[-3:]]
        if not case.is_same and any(map(any, case.pairs)):
            # Where one end has no padding, dropping it and making it even are the same.
            changes.append(wider | {"pad": [[1, 2]] * case.rank})
    return changes


def larger_changes(case: Windowed) -> list[dict[str, Any]]:
    """Keys for `sibling` that give several whole windows, and then a wider filter too."""
    size = [axis.size + (axis.span + 2 * axis.dilation) * 2 for axis in case.axes]
    return [{"size_in": size}, {"size_in": size, "filter": [cells + 2 for cells in case.filter]}]
