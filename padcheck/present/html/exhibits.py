"""An exhibit, as the data that exhibit.js draws."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from padcheck.core.regions import Excerpt
from padcheck.drivers.exhibits.exhibit import Exhibit, Side
from padcheck.drivers.exhibits.windows import AxisWindows, Window
from padcheck.present.html.document import Parts
from padcheck.present.text import number

FULL_DIGITS, MOST_WEIGHTS = 7, 12


def exhibit_data(exhibit: Exhibit, parts: Parts, digits: int = 4) -> int:
    """Grids show `digits` digits, and the cell that is picked shows all."""
    terms, cell, region, expected, got, wrong, source = exhibit
    kept = max(digits, FULL_DIGITS)
    return parts.add(
        {
            "terms": parts.add(terms._asdict()),
            "first": cell,
            "region": [[span.start, len(span)] for span in region],
            "sides": [side and _side(side, parts, kept) for side in (expected, got)],
            "wrong": wrong and _numbers(wrong, parts, kept),
            "source": source and _numbers(source, parts, kept),
            "digits": digits,
        }
    )


def _side(side: Side, parts: Parts, digits: int) -> int:
    windows = [
        [image.source, [parts.add(_axis(axis)) for axis in image.axes]]
        for image in side.windows or ()
    ]
    values = side.values and _numbers(side.values, parts, digits)
    return parts.add({"shape": side.shape, "values": values, "windows": windows})


def _numbers(excerpt: Excerpt, parts: Parts, digits: int) -> int:
    text = " ".join([number(value, digits) for value in excerpt.values.ravel().tolist()])
    return parts.add([excerpt.start, excerpt.values.shape, text])


def _axis(axis: AxisWindows) -> list[Any]:
    return [int(axis.size), int(axis.before), int(axis.after), list(map(_window, axis.windows))]


def _window(window: Window) -> list[Any]:
    positions, weights, divisor = window
    if divisor is not None:
        return [_runs(positions), [], divisor]
    if 0 < len(weights) <= MOST_WEIGHTS:
        return [_runs(positions), [number(weight, 3) for weight in weights]]
    return [_runs(positions)]


def _runs(positions: Sequence[int]) -> list[list[int]]:
    """Each is a start, a step and a count, since one window can have thousands of cells."""
    if isinstance(positions, range):
        return [[positions.start, positions.step, len(positions)]]
    runs: list[list[int]] = []
    for position in positions:
        if runs and position == runs[-1][0] + runs[-1][2]:
            runs[-1][2] += 1
        else:
            runs.append([position, 1, 1])
    return runs
