"""What can be said of a function that is none of padcheck's ops."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from padcheck.core.black_box import HIGH, LOW, BlackBox
from padcheck.core.layer import Array
from padcheck.core.text import counted


def measured_facts(box: BlackBox) -> Iterator[str]:
    """Clauses that follow "it"."""
    x = box.noise(box.x_shape, 7)
    y = box(x)
    if not np.isfinite(y).all():
        yield "gives values that aren't finite"
        return
    if box.rounds:
        yield "works in whole numbers"
    has_one_gain = box.is_linear
    if not box.is_linear:
        yield "isn't linear"
    elif not box.rounds:
        yield (linearity := _linearity(box, x))
        has_one_gain = linearity.startswith("is linear")
    if not box.keeps_channel_count:
        yield f"turns {counted(box.x_shape[1], 'channel')} into {box.y_shape[1]}"
    elif _mixes(box, x, y, 1):
        yield "mixes or reorders channels"
    if _mixes(box, x, y, 0):
        yield "mixes the images of a batch"
    if np.isin(y, x).all() and _only_copies(box):
        yield "only copies cells"
    elif has_one_gain and not np.allclose(box.gain, 1, atol=0.02):
        yield f"scales a flat input by {_range(box.gain)}"
    if box.at_zero.any():
        yield f"gives {_range(box.at_zero)} for an input of zeros"


def _linearity(box: BlackBox, x: Array) -> str:
    usual = box.response(x)
    for factor, which in ((-1, "negative"), (1024, "large"), (2**-14, "small")):
        margin = 2e-3 * abs(usual).max() * abs(factor) + 1e-6 * abs(box.at_zero).max()
        if not abs(box.response(x * factor) - usual * factor).max() <= margin:
            return f"isn't linear on {which} values (it is on those from {LOW} to {HIGH - 1})"
    return "is linear, apart from a constant" if box.at_zero.any() else "is linear"


def _mixes(box: BlackBox, x: Array, y: Array, axis: int) -> bool:
    """Whether changing the first image or channel changes any other."""
    changed = x.copy()
    changed.swapaxes(0, axis)[0] = box.noise(box.x_shape, 8).swapaxes(0, axis)[0] // 2
    moved = abs(box(changed) - y).swapaxes(0, axis)[1:]
    return bool(moved.max(initial=0) > 1e-4 * abs(y).max())


def _only_copies(box: BlackBox) -> bool:
    x = np.random.default_rng(0).normal(0, 1e4, box.x_shape).astype(np.float32)
    return bool(np.isin(box(x), x).all())


def _range(values: Array) -> str:
    low, high = (f"{value + 0.0:.4g}" for value in (values.min(), values.max()))
    return low if low == high else f"{low} to {high}"
