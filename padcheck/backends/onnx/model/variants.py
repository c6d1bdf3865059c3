"""Ops that have a window op's geometry under another name, as quantisers and optimisers write."""

from __future__ import annotations

from typing import NamedTuple

from padcheck.backends.onnx.graph import CONTRIB


class Variant(NamedTuple):
    in_floats: str
    operands: tuple[int, ...]
    """The places of that op's inputs among its own."""
    x_grid: int | None = None
    y_grid: int | None = None
    """The places of its scales. Each has its zero point after it."""


VARIANTS = {
    ("", "ConvInteger"): Variant("Conv", (0, 1)),
    ("", "QLinearConv"): Variant("Conv", (0, 3, 8), 1, 6),
    (CONTRIB, "FusedConv"): Variant("Conv", (0, 1, 2)),
    (CONTRIB, "QLinearAveragePool"): Variant("AveragePool", (0,), 1, 3),
    (CONTRIB, "QLinearGlobalAveragePool"): Variant("GlobalAveragePool", (0,), 1, 3),
}
