"""Other ways to write an adaptive pool, simplest first."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from padcheck.core.layout import input_keys
from padcheck.core.program import Recipe, natively
from padcheck.core.sampling import Taps
from padcheck.core.windows import AdaptiveAxis
from padcheck.ops.adaptive.case import AdaptivePooling
from padcheck.ops.basic.formulas import formula
from padcheck.ops.basic.ports import Reading, by_formulas, by_lists, on_axis_named
from padcheck.ops.pool.case import AvgPoolCase, MaxPoolCase, Pooling


def adaptive_maximum_recipes(case: AdaptivePooling) -> Iterator[Recipe]:
    yield from _by_formulas(case, averages=False)
    yield from _as_fixed_windows(case, MaxPoolCase)
    yield from by_lists(case, [_unweighted_taps(axis) for axis in case.axes], "maximum")


def adaptive_average_recipes(case: AdaptivePooling) -> Iterator[Recipe]:
    yield from _by_formulas(case, averages=True)
    yield from _as_fixed_windows(case, AvgPoolCase)
    yield from by_lists(case, [_averaging_taps(axis) for axis in case.axes])


def _by_formulas(case: AdaptivePooling, averages: bool) -> Iterator[Recipe]:
    readings = {
        name: _reading(name, axis.windows, averages)
        for name, axis in zip(case.axis_names, case.axes, strict=True)
        if max(axis.size, axis.windows) > 1
    }
    fold = "mean" if averages else "maximum"
    does = f"works out each window from the input's shape, and takes its {fold}"
    yield Recipe.of(does, *by_formulas(case, readings))
    # A call may leave an axis as it is, whatever its length, as torch's None does.
    kept = [n for n, a in zip(case.axis_names, case.axes, strict=True) if a.size == a.windows > 1]
    if kept:
        others = {name: reading for name, reading in readings.items() if name not in kept}
        yield Recipe.of(does, *by_formulas(case, others))


def _reading(axis: str, count: int, averages: bool) -> Reading:
    """Every row has room for the longest window, and a shorter one repeats its last cell."""
    first = on_axis_named("first", axis, f"column({count}) * {axis} // {count}")
    last = on_axis_named("last", axis, f"((column({count}) + 1) * {axis} - 1) // {count}")
    cells = on_axis_named("cells", axis, f"{first} + arange({axis} // {count} + 2)")
    inside = formula(f"minimum({cells}, {last})")
    if not averages:
        return Reading(inside, "max")
    shares = f"where({last} < {cells}, 0.0, 1 / ({last} - {first} + 1))"
    return Reading(inside, "sum", on_axis_named("weights", axis, shares))


def _as_fixed_windows(case: AdaptivePooling, pool: type[Pooling]) -> list[Recipe]:
    if case.grad or any(axis.size % axis.windows for axis in case.axes):
        return []
    window = [axis.size // axis.windows for axis in case.axes]
    keys = {"filter": window, "stride": window, **input_keys(case.x_shape, case.layout)}
    return natively(
        "pools fixed windows, since they divide this size evenly", pool.model_validate(keys)
    )


def _averaging_taps(axis: AdaptiveAxis) -> Taps:
    """A short window repeats its last cell: that changes no maximum, and has no weight."""
    starts, stops = (bound[:, None] for bound in axis.bounds())
    cells = starts + np.arange((stops - starts).max())
    return Taps(axis.size, np.minimum(cells, stops - 1), (cells < stops) / (stops - starts))


def _unweighted_taps(axis: AdaptiveAxis) -> Taps:
    taps = _averaging_taps(axis)
    return taps._replace(weights=np.ones(taps.cells.shape))
