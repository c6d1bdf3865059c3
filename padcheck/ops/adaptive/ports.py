"""Other ways to write an adaptive pool, simplest first."""

from __future__ import annotations

import numpy as np

from padcheck.core.layout import input_keys
from padcheck.core.program import Recipe, natively
from padcheck.core.sampling import Taps
from padcheck.core.windows import AdaptiveAxis
from padcheck.ops.adaptive.case import AdaptivePooling
from padcheck.ops.pool.case import Pooling


def as_fixed_windows(case: AdaptivePooling, pool: type[Pooling]) -> list[Recipe]:
    if case.grad or any(axis.size % axis.windows for axis in case.axes):
        return []
    window = [axis.size // axis.windows for axis in case.axes]
    keys = {"filter": window, "stride": window, **input_keys(case.x_shape, case.layout)}
    return natively(
        "pools fixed windows, since they divide this size evenly", pool.model_validate(keys)
    )


def averaging_taps(axis: AdaptiveAxis) -> Taps:
    """A short window repeats its last cell: that changes no maximum, and has no weight."""
    starts, stops = (bound[:, None] for bound in axis.bounds())
    cells = starts + np.arange((stops - starts).max())
    return Taps(axis.size, np.minimum(cells, stops - 1), (cells < stops) / (stops - starts))


def unweighted_taps(axis: AdaptiveAxis) -> Taps:
    taps = averaging_taps(axis)
    return taps._replace(weights=np.ones(taps.cells.shape))
