"""Causes in resizing that choose other rules: for the size, the coordinates or the kernel."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from math import floor
from typing import Any, get_args

import numpy as np

from padcheck.core.cause import Variant, cause, cells, on_some_axes, swapped
from padcheck.core.refusal import Refusal
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.resize.kernels import RADII
from padcheck.ops.resize.reference import NearestRule, Resize, ResizeAxis, SweptRule

PRECISIONS: tuple[Any, ...] = (np.float32, np.float64)


def keeps_size(layer: Resize) -> bool:
    """Then any rule that ignores the scale copies the input, and scale-recomputed says so best."""
    return all(axis.outputs == axis.size for axis in layer.axes)


def _with_rule(layer: Resize, sentence: str, detail: str = "", **rule: Any) -> Iterator[Variant]:
    axes = tuple(axis._replace(**rule) for axis in layer.axes)
    if axes != layer.axes:
        yield Variant(Resize.along(axes), sentence, detail=detail)


@cause("nearest-rule")
def nearest_rule(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if case.method == "nearest":
        for rule in get_args(NearestRule):
            sentence = f"it follows nearest: {rule}, not {case.nearest}"
            yield from _with_rule(layer, sentence, rule, nearest=rule)


@cause("coordinate-rule")
def coordinate_rule_differs(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    rules = list(get_args(SweptRule)) if case.method != "area" else []
    if min(layer.size) > 1:
        # The two half-pixel rules differ only where an axis has one cell.
        same = "half_pixel" if case.coordinates == "pytorch_half_pixel" else "pytorch_half_pixel"
        rules = [rule for rule in rules if rule not in (same, "pytorch_half_pixel")]
    if keeps_size(layer):
        rules = [rule for rule in rules if rule != "align_corners"]
    for rule in rules:
        sentence = f"it follows coordinates: {rule}, not {case.coordinates}"
        detail = rule if sentence.count(rule) == 1 else ""
        yield from _with_rule(layer, sentence, detail, coordinates=rule)


@cause("cubic-kernel")
def cubic_kernel(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if case.method != "cubic":
        return
    for a in (-0.5, -0.75):
        if a != case.cubic_a:
            for exclude in (case.exclude_outside, not case.exclude_outside):
                sentence = f"it follows cubic_a: {a:g}, not {case.cubic_a:g}"
                if exclude != case.exclude_outside:
                    sentence += f", with exclude_outside: {str(exclude).lower()}"
                yield from _with_rule(layer, sentence, cubic_a=a, exclude_outside=exclude)


@cause("edge-weights")
def edge_weights(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if RADII.get(case.method, 0) > 1 or case.filters:
        exclude = not case.exclude_outside
        does = "are left out and the rest reweighted" if exclude else "repeat the edge cell"
        sentence = f"it follows exclude_outside: {str(exclude).lower()}: cells past the edge {does}"
        yield from _with_rule(layer, sentence, exclude_outside=exclude)


@cause("antialias-differs")
def antialias_differs(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if case.method in RADII and min(axis.scale for axis in case.axes) < 1:
        widens = "doesn't widen" if case.antialias else "widens"
        sentence = (
            f"it follows antialias: {str(not case.antialias).lower()}, and {widens} its kernel"
        )
        yield from _with_rule(layer, f"{sentence} when shrinking", antialias=not case.antialias)


@cause("scale-recomputed")
def scale_recomputed(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    changes = {}
    for index, axis in enumerate(layer.axes):
        if 0 < (scale := Fraction(axis.outputs, axis.size)) != axis.scale:
            changes[index] = (
                axis._replace(scale=scale),
                (
                    f"coordinates on {case.axis_names[index]} use the ratio of sizes, "
                    f"{axis.outputs}/{axis.size}, not the given scale of {float(axis.scale):g}"
                ),
            )
    return on_some_axes(case, changes, lambda new: Resize.along(swapped(layer.axes, new)))


@cause("scale-rounding")
def scale_rounding(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    for stored, real in product(PRECISIONS, repeat=2):
        changes = {}
        for index, axis in enumerate(layer.axes if case.scale else ()):
            length = real(axis.size) * real(stored(axis.scale))
            if 0 < int(length) != axis.outputs:
                nudge = Fraction(1 if int(length) > axis.outputs else -1, 10**12)
                scale = max(axis.scale + nudge, Fraction(int(length), axis.size))
                changes[index] = (
                    axis._replace(scale=scale),
                    (
                        f"in floating point {axis.size} × {float(axis.scale):g} is {length!s}, so "
                        f"{case.axis_names[index]} has {int(length)} cells, not {axis.outputs}"
                    ),
                )
        yield from on_some_axes(case, changes, lambda new: Resize.along(swapped(layer.axes, new)))


@cause("size-rounded")
def size_rounded(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    exact = [axis.size * axis.scale for axis in layer.axes]
    to_even = [round(axis.size * float(axis.scale)) for axis in layer.axes]
    half_up = [floor(length + Fraction(1, 2)) for length in exact]
    for lengths in dict.fromkeys([tuple(to_even), tuple(half_up)]):
        if lengths == layer.size or min(lengths) < 1:
            continue
        index = next(i for i, length in enumerate(lengths) if length != layer.size[i])
        axis = layer.axes[index]
        sentence = (
            f"{axis.size} × {float(axis.scale):g} is {float(exact[index]):g}, and is rounded to "
            f"the nearest: {case.axis_names[index]} has {cells(lengths[index])}, not {axis.outputs}"
        )
        sized = list(zip(layer.axes, lengths, strict=True))
        yield Variant(Resize.along(tuple(a._replace(length=n) for a, n in sized)), sentence)
        by_ratio = tuple(a._replace(scale=Fraction(n, a.size)) for a, n in sized)
        yield Variant(Resize.along(by_ratio), f"{sentence}, and coordinates use the ratio of sizes")


def _half_shifted(axis: ResizeAxis) -> ResizeAxis:
    _, step = axis.line()
    # An antialiasing kernel is widened by this step too.
    scale = 1 / step if step else Fraction(1)
    return axis._replace(scale=scale, length=axis.outputs, placement=((step - 1) / 2, step))


@cause("corners-shifted")
def corners_shifted(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    first = layer.axes[0]
    aligned = first.coordinates == case.coordinates == "align_corners" and not first.placement
    if aligned and case.method != "area":
        axes = tuple(map(_half_shifted, layer.axes))
        for name, axis in zip(case.axis_names, axes, strict=True):
            if axis.size > 1 and (start := axis.line()[0]):
                sentence = (
                    "it takes the step of align_corners but samples as half_pixel does, so the "
                    f"first sample on {name} lies at {float(start):.4g}, not 0"
                )
                yield Variant(Resize.along(axes), sentence)
                return


@cause("first-row-repeated")
def first_row_repeated(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    interpolates = case.method in ("linear", "cubic")
    if not (case.rank == 2 and case.antialias and interpolates):
        return
    # Only two causes are ever combined, and this one comes with corners-shifted and a kernel.
    shifted = [
        (each.layer, f"; also, {each.sentence}") for each in corners_shifted.rule(case, layer)
    ]
    if layer.size[1] == 1 < layer.size[0]:
        for base, also in [(layer, ""), *shifted]:
            assert isinstance(base, Resize)
            rows, columns = base.axes
            stuck = rows._replace(placement=(rows.line()[0], Fraction(0)))
            sentence = f"the output is one cell wide, and all {rows.outputs} rows repeat the first"
            yield Variant(Resize.along((stuck, columns)), sentence + also)


def cubic_refused(case: ResizeCase) -> Iterator[Refusal]:
    if case.method == "cubic":
        sentence = f"cubic is refused on {case.rank}-D data, and the same call works with linear"
        larger = {"size_in": [size + 4 for size in case.x_shape[2:]]}
        yield Refusal("cubic-refused", sentence, [{}, larger], [{"method": "linear"}])
