"""A diff as JSON."""

from __future__ import annotations

from typing import Any

from padcheck.core.results import Sizes
from padcheck.drivers.diff.result import Diff, Difference, Distance

FORMAT = 1


def diff_document(diff: Diff) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "a": diff.a._asdict(),
        "b": diff.b._asdict(),
        "compared": diff.compared,
        "differences": list(map(_difference, diff.differences)),
        "unpaired": [each._asdict() for each in diff.unpaired],
        "sizes": _sizes(diff.sizes),
        "distance": _distance(diff.distance),
        "notes": list(diff.notes),
        "problems": list(diff.problems),
    }


def _difference(each: Difference) -> dict[str, Any]:
    return {
        "a": each.a or None,
        "b": each.b or None,
        "cause": each.cause,
        "causes": list(each.causes),
        "message": each.message,
        "change": each.change._asdict() if each.change else None,
        "input_size": each.input_size,
        "sizes": _sizes(each.sizes),
        "distance": _distance(each.distance),
    }


def _distance(distance: Distance | None) -> dict[str, Any] | None:
    return distance and distance._asdict() | {"gap": distance.gap and distance.gap._asdict()}


def _sizes(sizes: Sizes | None) -> dict[str, list[int]] | None:
    return sizes and {"differ": list(sizes.hazardous), "agree": list(sizes.safe)}
