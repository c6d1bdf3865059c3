"""Padding as a step of a port, and other ways to write a pad."""

from __future__ import annotations

from collections.abc import Iterator

from padcheck.core.probing import sibling
from padcheck.core.program import Input, Recipe, Source, Step
from padcheck.core.sampling import Taps
from padcheck.core.windows import Pairs
from padcheck.ops.basic.case import PortStep
from padcheck.ops.basic.ports import by_lists, sliced
from padcheck.ops.pad.case import PadCase


class PaddingStep(PortStep, PadCase):
    """Adapters spell it as they do any pad."""


def padded(source: Source, pairs: Pairs, fill: float = 0.0) -> Step:
    return PaddingStep.on(source, op="pad", pad=pairs, value=fill)


def pad_recipes(case: PadCase) -> Iterator[Recipe]:
    layer = case.layer()
    if case.negative_pad and min(layer.kept_size) > 0:
        kept = [slice(before or None, -after or None) for before, after in layer.removed]
        cropped = sliced(Input.of(case), kept).named("cropped")
        if case.only_crops:
            yield Recipe.of("slices the cropped cells off", cropped)
        elif rest := sibling(case, layer.kept_size, pad=layer.added):
            yield Recipe.of(
                "slices the cropped cells off, then pads", cropped, Step(rest, (cropped,))
            )
    if case.mode != "constant":
        cells = [layer.sources(axis) for axis in range(case.rank)]
        yield from by_lists(case, list(map(Taps.copying, case.x_shape[2:], cells)))
