"""Gives two layers the same axes and the same input, so that they can be compared."""

from __future__ import annotations

from padcheck.core.compound import Compound, size_after
from padcheck.ops.registry import op_of


class NotComparable(Exception):
    """The message says why, of both layers."""


def with_the_same_axes(a: Compound, b: Compound) -> tuple[Compound, Compound]:
    """A format that has only images holds a row as one, with an axis of one cell."""
    while len(a.size) != len(b.size):
        if len(a.size) > len(b.size):
            a = _with_fewer_axes(a)
        else:
            b = _with_fewer_axes(b)
    return a, b


def _with_fewer_axes(compound: Compound) -> Compound:
    for axis, lengths in enumerate(zip(compound.size, compound.output_size, strict=True)):
        own = compound.main.entries_by_axis() if compound.main else {}
        is_untouched = all(t.pairs[axis] == (0, 0) for t in (*compound.before, *compound.after))
        if lengths == (1, 1) and is_untouched and ("filter" not in own or own["filter"][axis] == 1):
            return compound.with_axes([each for each in range(len(compound.size)) if each != axis])
    raise NotComparable("A's and B's layers have different numbers of spatial axes")


def on_the_input_of(ours: Compound, theirs: Compound) -> Compound:
    """As B's layer will be once the layers before it are mended."""
    keys = {}
    if theirs.main:
        inner = size_after(theirs.before, ours.size)
        keys = op_of(theirs.main).keys_for_input(theirs.main, inner, ours.output_size)
    if (moved := theirs.at(ours.size, **keys)) is None:
        raise NotComparable("B's layer can't take an input of the size that A's gets")
    return moved
