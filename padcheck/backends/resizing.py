"""Restating a resize for an API that has fewer arguments than a case has keys."""

from __future__ import annotations

from padcheck.backends.call import require
from padcheck.core.diagnosis import Claim
from padcheck.ops.resize.case import ResizeCase


def size_for_api_without_scale(case: ResizeCase) -> list[int]:
    """A scale is a size only if it gives whole cells: otherwise the coordinates differ."""
    whole = all((axis.size * axis.scale).denominator == 1 for axis in case.axes)
    require(whole, "it takes a size, and this scale doesn't give whole cells")
    return [axis.outputs for axis in case.axes]


def fixed_resize_rules(doc: str) -> list[Claim]:
    """For an API with no argument for these keys: it is called anyway, and follows its own."""
    keys = {"nearest-rule": "nearest", "cubic-kernel": "cubic_a", "edge-weights": "exclude_outside"}
    says = "The API has no argument for {}, and keeps to a rule of its own."
    return [Claim(cause, "convention", says.format(key), doc) for cause, key in keys.items()]


def coordinate_rule(case: ResizeCase) -> str:
    """The case's rule, where pytorch_half_pixel is half_pixel unless an axis shrinks to 1."""
    differs = any(axis.outputs == 1 < axis.size for axis in case.axes)
    if case.method == "area" or (case.coordinates == "pytorch_half_pixel" and not differs):
        return "half_pixel"
    return case.coordinates
