"""Causes in resizing that choose other rules: for the coordinates or the kernel."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, get_args

import numpy as np

from padcheck.core.cause import Variant, cause
from padcheck.core.layer import Array, Grad, Tensors
from padcheck.core.layout import shape_in_layout
from padcheck.core.probing import sibling
from padcheck.core.refusal import Refusal
from padcheck.core.sampling import Resample, Taps
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.resize.kernels import RADII
from padcheck.ops.resize.reference import FILTER_METHODS, NearestRule, Resize, ResizeAxis, SweptRule
from padcheck.ops.resize.size_causes import keeps_size

_COLOUR_CHANNELS = 4


def _with_rule(layer: Resize, sentence: str, detail: str = "", **rule: Any) -> Iterator[Variant]:
    axes = tuple([axis._replace(**rule) for axis in layer.axes])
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
    if case.method == "area":
        return
    rules = list(get_args(SweptRule))
    if min(layer.size) > 1:
        # The two half-pixel rules differ only where an axis has one cell.
        same = "half_pixel" if case.coordinates == "pytorch_half_pixel" else "pytorch_half_pixel"
        rules = [rule for rule in rules if rule not in (same, "pytorch_half_pixel")]
    if keeps_size(layer):
        rules = [rule for rule in rules if rule != "align_corners"]
    # With nearest, or on an axis of one cell, a recomputed scale gives the same too often.
    off_centre = any(not a.is_exact and min(a.size, a.outputs) > 1 for a in layer.axes)
    if off_centre and case.method in RADII:
        rules.append("half_pixel_symmetric")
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


@cause("other-filter")
def other_filter(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if case.method in FILTER_METHODS:
        for method in RADII:
            sentence = f"it follows method: {method}, not {case.method}"
            detail = method if sentence.count(method) == 1 else ""
            yield from _with_rule(layer, sentence, detail, method=method)


@cause("edge-weights")
def edge_weights(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if RADII.get(case.method, 0) > 1 or case.filters:
        exclude = not case.exclude_outside
        does = "are left out and the rest reweighted" if exclude else "repeat the edge cell"
        sentence = f"it follows exclude_outside: {str(exclude).lower()}: cells past the edge {does}"
        yield from _with_rule(layer, sentence, exclude_outside=exclude)


@cause("antialias-differs")
def antialias_differs(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if case.method in RADII and any(axis.direction < 0 for axis in case.axes):
        widens = "doesn't widen" if case.antialias else "widens"
        sentence = (
            f"it follows antialias: {str(not case.antialias).lower()}, and {widens} its kernel"
        )
        yield from _with_rule(layer, f"{sentence} when shrinking", antialias=not case.antialias)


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
    is_separable = case.antialias or case.dtype == "uint8"
    if not (case.rank == 2 and is_separable and case.method in RADII):
        return
    if not layer.size[1] == 1 < layer.size[0]:
        return
    # Only two causes are ever combined, and this one comes with corners-shifted and a kernel.
    shifted = [
        (each.layer, f"; also, {each.sentence}") for each in corners_shifted.rule(case, layer)
    ]
    for base, also in [(layer, ""), *shifted]:
        assert isinstance(base, Resize)
        rows, columns = base.axes
        stuck = rows._replace(placement=(rows.line()[0], Fraction(0)))
        sentence = f"the output is one cell wide, and all {rows.outputs} rows repeat the first"
        yield Variant(Resize.along((stuck, columns)), sentence + also)


@dataclass(frozen=True, eq=False)
class FirstColumnOnly(Resample):
    def undefined(self, data: Tensors, grad: Grad) -> Array:
        is_later = np.arange(len(data.x)).reshape(-1, 1, 1, 1) + np.arange(self.size[1]) > 0
        return np.logical_or(super().undefined(data, grad), is_later)

    def footprint(self, axis: int, image: int = 0) -> None:  # type: ignore[override]
        """Most cells are never written, so they have no window to show."""
        return None


@cause("first-column-only")
def first_column_only(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if case.rank == 2 and case.channels_last and case.method == "cubic" and not case.grad:
        rows, columns = layer.axes
        if rows.size != rows.outputs and min(layer.size) > 0:
            first = Taps.copying(columns.size, np.zeros(columns.outputs))
            sentence = (
                f"in {case.layout}, only the first column of the first image is written, and "
                "it reads only the input's first column"
            )
            yield Variant(FirstColumnOnly((layer.taps[0], first)), sentence)
            # Only two causes are ever combined, and this one comes with two of a kernel's.
            if rows.antialias and rows.exclude_outside and rows.scale < 1:
                plain = rows._replace(antialias=False, exclude_outside=False).taps()
                also = "also, it follows antialias: false and exclude_outside: false"
                yield Variant(FirstColumnOnly((plain, first)), f"{sentence}; {also}")


def cubic_refused(case: ResizeCase) -> Iterator[Refusal]:
    if case.method == "cubic":
        sentence = (
            f"cubic is refused on {case.rank}-D data, and the same call is accepted with linear"
        )
        larger = {"size_in": [size + 4 for size in case.x_shape[2:]]}
        yield Refusal("cubic-refused", sentence, [{}, larger], [{"method": "linear"}])


def channels_last_refused(case: ResizeCase) -> Iterator[Refusal]:
    if case.channels_last and (plain := sibling(case)):
        moved = plain.rearranged(f"NC{case.axis_names}")
        sentence = f"{case.layout} is refused, and the same call is accepted as {moved.layout}"
        yield Refusal("layout-refused", sentence, [plain], [moved])


def oblong_gradient_refused(case: ResizeCase) -> Iterator[Refusal]:
    # A row runs as an image of height 1.
    size = case.x_shape[2:] if case.rank > 1 else (1, *case.x_shape[2:])
    if case.grad and case.rank < 3 and size[0] != size[1]:
        sentence = (
            f"the gradient is refused on {size[0]}×{size[1]} cells, and is accepted on a square"
        )
        image = case.changed(cotangent=None, expect=None, observed=None).rearranged("NCHW")
        square, wide, tall = (sibling(image, size_in=each) for each in ((5, 5), (5, 7), (7, 5)))
        if square and wide and tall:
            yield Refusal("oblong-refused", sentence, [wide, tall], [square])


def channels_refused(case: ResizeCase) -> Iterator[Refusal]:
    batch, channels, *size = case.x_shape
    if case.method == "area" and channels > _COLOUR_CHANNELS:
        own_data = dict.fromkeys(["input", "cotangent", "expect", "observed"])
        colour, wider = (
            case.changed(shape=shape_in_layout((batch, count, *size), case.layout), **own_data)
            for count in (_COLOUR_CHANNELS, _COLOUR_CHANNELS + 1)
        )
        sentence = (
            f"area is refused on {channels} channels, and the same call is accepted on "
            f"{_COLOUR_CHANNELS}"
        )
        yield Refusal("channels-refused", sentence, [wider], [colour])
