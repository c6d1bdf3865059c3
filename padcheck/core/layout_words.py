"""The layout that a case's words stand for."""

from __future__ import annotations

from padcheck.core.fields import plain, word_reader
from padcheck.core.layout import Layout
from padcheck.core.text import counted

_read_word = word_reader(Layout, NCL="NCW", NLC="NWC")
_BY_LENGTH = {3: "NCW, NWC or DHW", 4: "NCHW or NHWC", 5: "NCDHW or NDHWC"}
_BY_SIDE = {"channelsfirst": "NC{}", "channelslast": "N{}C"}


def read_layout(value: object, axes: int) -> str:
    """`axes` is the shape's length, or 0 if the shape has a problem of its own."""
    fitting = _BY_LENGTH.get(axes, "HW"[-axes:])
    if value is None:
        if axes not in (1, 2):
            raise ValueError(f"missing, and never guessed for {axes} axes; add {fitting}")
        return fitting
    by_side = _BY_SIDE.get(plain(str(value)))
    if by_side and axes < 3:
        raise ValueError(f"{value} needs N and C axes; add them to shape, or use {fitting}")
    layout = by_side.format("DHW"[2 - axes :]) if by_side else _read_word(value)
    if axes and len(layout) != axes:
        names = f"{layout} names {counted(len(layout), 'axis', 'axes')}"
        raise ValueError(f"{names}, but shape has {axes}; use {fitting}, or change the shape")
    return layout


def layout_if_sound(value: object, shape: object) -> str:
    """For keys that haven't been checked yet. Empty if either has a problem."""
    try:
        return read_layout(value, len(shape) if isinstance(shape, list | tuple) else 1)
    except ValueError:
        return ""
