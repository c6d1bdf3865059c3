"""Shape rules that every runtime shares, with the words for a model that breaks one."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from padcheck.backends.model import CannotRun, Shape
from padcheck.core.text import shape_text


def disagreeing(shapes: Sequence[Shape]) -> CannotRun:
    listed = " and ".join(dict.fromkeys(map(shape_text, shapes)))
    return CannotRun(f"its inputs, {listed}, don't fit together")


def concatenated(shapes: Sequence[Shape], axis: int) -> Shape:
    axis %= len(first := shapes[0])
    if len({(*shape[:axis], None, *shape[axis + 1 :]) for shape in shapes}) > 1:
        raise disagreeing(shapes)
    return (*first[:axis], sum(shape[axis] for shape in shapes), *first[axis + 1 :])


def reshaped(shape: Shape, sizes: Sequence[int]) -> Shape:
    """A size of -1 takes the cells that are left."""
    rest = prod(shape) // prod(size for size in sizes if size != -1)
    new = tuple(rest if size == -1 else size for size in sizes)
    if prod(new) != prod(shape):
        raise CannotRun(f"it can't reshape {shape_text(shape)} to {shape_text(sizes)}")
    return new
