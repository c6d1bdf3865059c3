"""Padding as a step of a port, and other ways to write a pad."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from padcheck.core.fields import Pairs
from padcheck.core.program import Recipe, Source, Step
from padcheck.core.sampling import Taps
from padcheck.ops.basic.case import PortStep
from padcheck.ops.basic.ports import by_lists
from padcheck.ops.pad.case import PadCase


class PaddingStep(PortStep, PadCase):
    """Adapters spell it as they do any pad."""


def padded(source: Source, pairs: Pairs, fill: float = 0.0) -> Step:
    return PaddingStep.on(source, op="pad", pad=pairs, value=fill)


def pad_recipes(case: PadCase) -> Iterator[Recipe]:
    if case.mode != "constant":
        sizes = zip(case.x_shape[2:], case.pad, strict=True)
        taps = [Taps.copying(n, np.pad(np.arange(n), pair, case.mode)) for n, pair in sizes]
        yield from by_lists(case, taps)
