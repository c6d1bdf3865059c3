"""Causes in the constant that a quantised tensor is padded with."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from padcheck.core.cause import Variant, cause
from padcheck.core.grid import Grid
from padcheck.core.integer_faults import (
    holds_integer_zero,
    integer_zero,
)
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pad.reference import Pad


@cause("pads-with-integer-zero")
def pad_with_integer_zero(case: PadCase, layer: Pad) -> Iterator[Variant]:
    if (value := integer_zero(case)) and layer.mode == "constant" and not case.value:
        yield Variant(replace(layer, value=value), holds_integer_zero(case))


@cause("fill-not-quantised")
def fill_not_quantised(case: PadCase, layer: Pad) -> Iterator[Variant]:
    """With a value of 0, that is the cause above."""
    grid = case.number_type
    if not isinstance(grid, Grid) or layer.mode != "constant" or not np.isfinite(case.value):
        return
    if case.value and not grid.is_plain:
        # A cast to the type may saturate, or keep only the lowest bits.
        whole = int(case.value)
        for code in (Grid(grid.name).codes(whole), np.array(whole % 256).astype(grid.name)):
            real = float(grid.real(code))
            sentence = (
                f"the value {case.value:g} isn't quantised, but stored as the integer {code}, "
                f"which stands for {real:g}"
            )
            yield Variant(replace(layer, value=real), sentence)
