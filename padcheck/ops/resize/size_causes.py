"""Causes in resizing that work out the output's size, or the scale, in another way."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from math import floor
from typing import Any

import numpy as np

from padcheck.core.cause import Variant, cause, cells, on_some_axes, swapped
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.resize.reference import Resize, ResizeAxis

PRECISIONS: tuple[Any, ...] = (np.float32, np.float64)


def keeps_size(layer: Resize) -> bool:
    """Then any rule that ignores the scale copies the input, and scale-recomputed says so best."""
    return all(axis.outputs == axis.size for axis in layer.axes)


def is_exact(layer: Resize) -> bool:
    return all(axis.is_exact for axis in layer.axes)


@cause("scale-recomputed")
def scale_recomputed(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    changes, whose = {}, "shared" if case.keeps_aspect else "given"
    for index, axis in enumerate(layer.axes):
        if not axis.is_exact and axis.outputs > 0:
            changes[index] = (
                axis._replace(scale=Fraction(axis.outputs, axis.size)),
                (
                    f"coordinates on {case.axis_names[index]} use the ratio of sizes, "
                    f"{axis.outputs}/{axis.size}, not the {whose} scale of {float(axis.scale):g}"
                ),
            )
    return on_some_axes(case, changes, lambda new: Resize.along(swapped(layer.axes, new)))


def _with_length_in_floating_point(case: ResizeCase, axis: ResizeAxis, length: Any) -> ResizeAxis:
    if case.round_size:
        return axis._replace(length=round(float(length)))
    if case.keeps_aspect:
        return axis._replace(length=floor(float(length) + 0.5))
    if int(length) == axis.outputs or length < 1:
        return axis
    nudge = Fraction(1 if int(length) > axis.outputs else -1, 10**12)
    return axis._replace(scale=max(axis.scale + nudge, Fraction(int(length), axis.size)))


@cause("scale-rounding")
def scale_rounding(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if not (case.scale or case.keeps_aspect):
        return
    for stored, real in product(PRECISIONS, repeat=2):
        changes = {}
        for index, axis in enumerate(layer.axes):
            length = real(axis.size) * real(stored(axis.scale))
            tipped = _with_length_in_floating_point(case, axis, length)
            if 0 < tipped.outputs != axis.outputs:
                # Several precisions can tip it alike, so the sentence gives no rounded product.
                side = "above" if tipped.outputs > axis.outputs else "below"
                changes[index] = (
                    tipped,
                    (
                        f"in floating point {axis.size} × {float(axis.scale):.10g} comes out just "
                        f"{side} {float(axis.size * axis.scale):.10g}, so "
                        f"{case.axis_names[index]} has {cells(tipped.outputs)}, not {axis.outputs}"
                    ),
                )
        yield from on_some_axes(case, changes, lambda new: Resize.along(swapped(layer.axes, new)))


def _with_lengths(
    case: ResizeCase, layer: Resize, lengths: tuple[int, ...], rounded: str
) -> Iterator[Variant]:
    if lengths == layer.size or min(lengths) < 1:
        return
    index = next(i for i, length in enumerate(lengths) if length != layer.size[i])
    axis = layer.axes[index]
    sentence = (
        f"{axis.size} × {float(axis.scale):.10g} is {float(axis.size * axis.scale):.10g}, and is "
        f"rounded {rounded}: {case.axis_names[index]} has {cells(lengths[index])}, not "
        f"{axis.outputs}"
    )
    sized = list(zip(layer.axes, lengths, strict=True))
    yield Variant(Resize.along(tuple(a._replace(length=n) for a, n in sized)), sentence)
    by_ratio = tuple(a._replace(scale=Fraction(n, a.size), length=None) for a, n in sized)
    yield Variant(Resize.along(by_ratio), f"{sentence}, and coordinates use the ratio of sizes")


def _halves_up(layer: Resize) -> tuple[int, ...]:
    return tuple([floor(axis.size * axis.scale + Fraction(1, 2)) for axis in layer.axes])


@cause("size-rounded")
def size_rounded(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if not (case.round_size or case.keeps_aspect or is_exact(layer)):
        to_even = tuple([round(axis.size * float(axis.scale)) for axis in layer.axes])
        for lengths in dict.fromkeys([to_even, _halves_up(layer)]):
            yield from _with_lengths(case, layer, lengths, "to the nearest")


@cause("size-rounding-rule")
def size_rounding_rule(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if case.round_size or case.keeps_aspect:
        exact = [axis.size * axis.scale for axis in layer.axes]
        yield from _with_lengths(case, layer, tuple(map(floor, exact)), "down")
        yield from _with_lengths(case, layer, tuple(map(round, exact)), "to the even number")
        yield from _with_lengths(case, layer, _halves_up(layer), "up")


@cause("aspect-ignored")
def aspect_ignored(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if case.keeps_aspect and case.size:
        sized = zip(layer.axes, case.size, strict=True)
        axes = tuple(a._replace(scale=Fraction(n, a.size), length=n) for a, n in sized)
        if axes != layer.axes:
            sentence = (
                f"it stretches to the given size, and ignores keep_aspect: {case.keep_aspect}"
            )
            yield Variant(Resize.along(axes), sentence)


@cause("first-axis-skipped")
def first_axis_skipped(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    first, *others = layer.axes
    if case.channels_last and first.outputs != first.size:
        kept = ResizeAxis(first.size, Fraction(1), "nearest")
        sentence = (
            f"{case.axis_names[0]} isn't resized, as if {case.layout} had its channels on that axis"
        )
        skipped = Resize.along((kept, *others))
        yield Variant(skipped, sentence)
        # Only two causes are ever combined, and this one comes with that one and a kernel's.
        for also in scale_recomputed.rule(case, skipped) if case.antialias else ():
            yield also._replace(sentence=f"{sentence}; also, {also.sentence}")
