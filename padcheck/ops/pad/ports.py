"""Padding as a step of a port, and other ways to write a pad."""

from __future__ import annotations

from collections.abc import Iterator

from padcheck.core.probing import sibling
from padcheck.core.program import Input, Recipe, Source, Step
from padcheck.core.sampling import Taps
from padcheck.core.windows import Pairs
from padcheck.ops.basic.case import PortStep
from padcheck.ops.basic.formulas import formula
from padcheck.ops.basic.ports import Reading, by_formulas, by_lists, on_axis_named, sliced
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
        readings = {
            axis: _copying(case.mode, axis, *pair)
            for axis, pair in zip(case.axis_names, case.pad, strict=True)
            if any(pair)
        }
        yield Recipe.of("works out which cell each one copies", *by_formulas(case, readings))
        cells = [layer.sources(axis) for axis in range(case.rank)]
        yield from by_lists(case, list(map(Taps.copying, case.x_shape[2:], cells)))


def _copying(mode: str, axis: str, before: int, after: int) -> Reading:
    """Positions count from the first cell that a negative pad leaves."""
    skipped = -before if before < 0 else 0
    size = formula(f"{axis} - {skipped + (-after if after < 0 else 0)}")
    positions = f"arange({0 if skipped else f'0 - {before}'}, {size} + {0 if after < 0 else after})"
    if mode == "edge":
        cells = f"clip({positions}, 0, {size} - 1)"
    elif mode == "wrap":
        cells = f"{positions} % {size}"
    else:
        # The cells repeat there and back. Reflect doesn't repeat the one at which it turns.
        period = f"maximum(2 * {size} - 2, 1)" if mode == "reflect" else f"2 * {size}"
        phase = on_axis_named("phase", axis, f"{positions} % ({period})")
        cells = f"minimum({phase}, 2 * {size} - {2 if mode == 'reflect' else 1} - {phase})"
    return Reading(on_axis_named("cells", axis, f"{cells} + {skipped}"))
