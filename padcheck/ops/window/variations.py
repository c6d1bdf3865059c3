"""What the causes that move windows have in common."""

from __future__ import annotations

from padcheck.core.windows import Axis, window_axis
from padcheck.ops.conv.case import ConvTransposeCase
from padcheck.ops.pool.case import Pooling
from padcheck.ops.window.case import Windowed

POOLS = ("max_pool", "avg_pool", "lp_pool", "pool_unpool")
FORWARD = ("conv", *POOLS)
WINDOWED = (*FORWARD, "conv_transpose")
Change = tuple[Axis, str] | None


def room(axis: Axis) -> int:
    """How far the first window can slide. Negative if it doesn't fit."""
    return axis.size + axis.before + axis.after - axis.span


def with_size_redone(case: Windowed, axis: Axis, **changes: int) -> Axis:
    """The axis with some numbers changed, and the output's size worked out again from them."""
    new = axis._replace(**changes)
    if isinstance(case, ConvTransposeCase):
        return new._replace(size=(new.windows - 1) * new.stride + new.span - new.before - new.after)
    ceil = isinstance(case, Pooling) and case.rounds_up
    return window_axis(*new[:4], (new.before, new.after), ceil)
