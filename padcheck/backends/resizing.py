"""Restating a resize for an API that has fewer arguments than a case has keys.

An adapter that follows these three steps can't send another resize than the case's:

- It looks the method up with `method_named`, which refuses those that its table lacks.
- It compares `coordinate_rule` with the rules that it has, and refuses any other answer.
- It never sends `case.size` or `case.scale` as they are, unless it sends `keep_aspect` and
  `round_size` too. It sends `size_for_api_without_scale`, or `size_or_scale` if its API takes both.
"""

from __future__ import annotations

from collections.abc import Mapping
from math import floor
from typing import TypeVar

from padcheck.backends.call import require, require_covered
from padcheck.core.diagnosis import Claim
from padcheck.ops.resize.case import ResizeCase

T = TypeVar("T")


def method_named(case: ResizeCase, names: Mapping[str, T]) -> T:
    """The API's own name for the case's method."""
    require(case.method in names, f"it has no {case.method} method")
    return names[case.method]


def size_for_api_without_scale(case: ResizeCase) -> list[int]:
    """A scale is a size only if it gives whole cells: otherwise the coordinates differ."""
    scale = "the scale that keeps the aspect" if case.keeps_aspect else "this scale"
    whole = all(axis.is_exact for axis in case.axes)
    require(whole, f"it takes a size, and {scale} doesn't give whole cells")
    return [axis.outputs for axis in case.axes]


def size_or_scale(case: ResizeCase) -> tuple[list[int] | None, list[float] | None]:
    """One of the two, for an API that rounds a scaled size down and samples by that scale."""
    if case.size and (not case.keeps_aspect or all(axis.is_exact for axis in case.axes)):
        return list(case.y_shape[2:]), None
    rounds_down = all(floor(axis.size * axis.scale) == axis.outputs for axis in case.axes)
    require(rounds_down, "it rounds a scaled size down, and this case rounds it up")
    if case.scale:
        return None, list(case.scale)
    survives = all(floor(axis.size * float(axis.scale)) == axis.outputs for axis in case.axes)
    require_covered(survives, "the scale that keeps the aspect loses a cell as a float")
    return None, [float(axis.scale) for axis in case.axes]


def fixed_resize_rules(doc: str) -> list[Claim]:
    """For an API with no argument for these keys: it is called anyway, and follows its own."""
    keys = {"nearest-rule": "nearest", "cubic-kernel": "cubic_a", "edge-weights": "exclude_outside"}
    says = "The API has no argument for {}, and keeps to a rule of its own."
    return [
        Claim(cause, "convention", says.format(key), doc, ("resize",))
        for cause, key in keys.items()
    ]


def coordinate_rule(case: ResizeCase) -> str:
    """The case's rule, or half_pixel where that puts every sample in the same place.

    pytorch_half_pixel differs from it only where an axis shrinks to 1, and half_pixel_symmetric
    only where the scale doesn't give whole cells.
    """
    if case.coordinates == "pytorch_half_pixel":
        differs = any(axis.outputs == 1 < axis.size for axis in case.axes)
    elif case.coordinates == "half_pixel_symmetric":
        differs = not all(axis.is_exact for axis in case.axes)
    else:
        differs = True
    return case.coordinates if differs and case.method != "area" else "half_pixel"
