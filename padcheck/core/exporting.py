"""The shape at which a route exports a case. Its axes that differ from the case's are dynamic."""

from __future__ import annotations

from math import prod

from padcheck.core.limits import TENSOR_CELLS, refuse_above

Shape = tuple[int, ...]
ROUND_SIZE = 12
"""Models are exported at sizes that every usual stride divides."""


def check_export(export: Shape, shape: Shape, layout: str) -> None:
    if len(export) != len(shape):
        raise ValueError(f"give one length for each axis of shape, which has {len(shape)}")
    if "C" in layout and export[layout.index("C")] != shape[layout.index("C")]:
        raise ValueError("the channels can't be dynamic; give C the length that it has in shape")
    refuse_above(TENSOR_CELLS, prod(export), "export_shape", "the input has {} cells")


def round_size_above(size: int) -> int:
    return (size // ROUND_SIZE + 1) * ROUND_SIZE


def usual_export(shape: Shape) -> Shape:
    """Channels-first. An axis of one cell stays fixed, since exporters take it to be so."""
    return (*shape[:2], *[round_size_above(size) if size > 1 else 1 for size in shape[2:]])


def export_following(export: Shape, old: Shape, new: Shape) -> Shape:
    """For a case whose shape goes from `old` to `new`. All three are channels-first.

    The same axes stay dynamic, and where it can be, the export stays the same.
    """
    if len(old) != len(new):
        return usual_export(new)
    followed = []
    for exported, before, now in zip(export, old, new, strict=True):
        if exported == before or now == 1:
            followed.append(now)
        else:
            followed.append(2 * now if exported == now else exported)
    return tuple(followed)
