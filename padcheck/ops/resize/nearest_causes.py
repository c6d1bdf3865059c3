"""Causes in a nearest resize that follow a kernel's own formula for which cell to copy."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from padcheck.core.cause import Variant, cause, swapped
from padcheck.core.layer import Array, Grad, Tensors
from padcheck.core.sampling import Resample, Taps
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.resize.reference import Resize, ResizeAxis
from padcheck.ops.resize.size_causes import PRECISIONS, is_exact

_FLOORED = "coordinates: asymmetric with nearest: floor"


def _floored(axis: ResizeAxis, real: Any) -> Taps:
    """The oldest rule: cell i copies cell floor(i × in / out)."""
    places = np.arange(axis.outputs, dtype=real) * real(axis.size / axis.outputs)
    return Taps.copying(axis.size, np.floor(places))


def _centred(axis: ResizeAxis) -> Array:
    half = np.float32(0.5)
    centres = np.arange(axis.outputs, dtype=np.float32) + half
    return np.asarray(centres * np.float32(axis.size / axis.outputs) - half)


def _differ(one: Taps, other: Taps) -> bool:
    return one.cells.shape != other.cells.shape or bool(np.count_nonzero(one.cells != other.cells))


def _is_plain_nearest(case: ResizeCase, layer: Resize) -> bool:
    return case.method == "nearest" and case.has_output and layer.axes == case.axes


def _shrinking(layer: Resize) -> list[int]:
    return [index for index, axis in enumerate(layer.axes) if axis.outputs < axis.size]


def _by_ratio(layer: Resize) -> str:
    """These formulas know only the two sizes."""
    return "" if is_exact(layer) else ", going by the ratio of sizes and not the scale"


def _names(case: ResizeCase, indices: list[int]) -> str:
    return " and ".join(case.axis_names[index] for index in indices)


@cause("coordinate-rule")
def floored_coordinates(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    """A kernel that ignores half_pixel drops the rounding that goes with it too."""
    if not _is_plain_nearest(case, layer) or case.coordinates == "asymmetric":
        return
    if case.observed:
        return  # A single cause would hide the other pairs that a few recorded numbers fit.
    sentence = f"it follows {_FLOORED}, not {case.coordinates} with {case.nearest}"
    sentence += _by_ratio(layer)
    shrinking, every = _shrinking(layer), list(range(case.rank))
    choices = [(every, sentence)]
    if shrinking and any(axis.outputs > axis.size for axis in layer.axes):
        choices.append((shrinking, f"where it shrinks, on {_names(case, shrinking)}, {sentence}"))
    by_ratio = [
        axis._replace(scale=Fraction(axis.outputs, axis.size)).taps() for axis in layer.axes
    ]
    for indices, said in choices:
        known = {index: layer.taps[index] for index in indices}
        for real in PRECISIONS:
            new = {index: _floored(layer.axes[index], real) for index in indices}
            is_new = any(_differ(new[index], known[index]) for index in indices)
            if is_new and any(_differ(new[index], layer.taps[index]) for index in indices):
                yield Variant(Resample(swapped(by_ratio, new)), said)
            known = new


@cause("coordinate-rule")
def centred_when_enlarging(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if not _is_plain_nearest(case, layer) or case.coordinates != "asymmetric":
        return
    growing = [index for index, axis in enumerate(layer.axes) if axis.outputs > axis.size]
    taps = [
        Taps.copying(a.size, np.rint(_centred(a))) if index in growing else _floored(a, np.float32)
        for index, a in enumerate(layer.axes if growing else ())
    ]
    if any(_differ(taps[index], layer.taps[index]) for index in growing):
        sentence = (
            f"where it enlarges, on {_names(case, growing)}, it follows coordinates: half_pixel "
            f"and takes the nearest cell, not asymmetric with {case.nearest}"
        )
        yield Variant(Resample(tuple(taps)), sentence + _by_ratio(layer))


@cause("ties-to-even")
def ties_to_even(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if not _is_plain_nearest(case, layer) or not case.coordinates.endswith("half_pixel"):
        return
    evened, sentences = {}, {}
    for index, axis in enumerate(layer.axes):
        places = _centred(axis)
        evened[index] = taps = Taps.copying(axis.size, np.rint(places))
        moved = (taps.cells != layer.taps[index].cells)[:, 0] & (places % 1 == 0.5)
        for sample in np.flatnonzero(moved)[:1]:
            sentences[index] = (
                f"sample {case.axis_names[index]}={sample} lies at {places[sample]:g}, and a half "
                f"is rounded to the even cell, {taps.cells[sample, 0]}{_by_ratio(layer)}"
            )
    if sentences:
        yield Variant(Resample(swapped(layer.taps, evened)), next(iter(sentences.values())))
    shrinking = _shrinking(layer)
    if shrinking and (growing := [said for i, said in sentences.items() if i not in shrinking]):
        floored = {index: _floored(layer.axes[index], np.float32) for index in shrinking}
        also = f"also, where it shrinks, on {_names(case, shrinking)}, it follows {_FLOORED}"
        yield Variant(Resample(swapped(layer.taps, evened | floored)), f"{growing[0]}; {also}")


@dataclass(frozen=True, eq=False)
class CotangentAtInputOffsets(Resample):
    """The cotangent is channels-last, and what lies past its end is NaN, as in JavaScript."""

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        images = np.moveaxis(dy, 1, -1)
        places = np.arange(len(dy))[:, None] * data.x[0].size + np.arange(dy[0].size)
        read = np.where(places < dy.size, images.ravel()[places.clip(max=dy.size - 1)], np.nan)
        return super().input_gradient(data, np.moveaxis(read.reshape(images.shape), -1, 1))

    def footprint(self, axis: int, image: int = 0) -> None:  # type: ignore[override]
        """It reads across images, which no picture of an axis can show."""
        return None

    def magnitude(self, data: Tensors, grad: Grad) -> Array:
        return self.compute(data.magnitudes(), grad)


@cause("cotangent-batch-offset")
def cotangent_batch_offset(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if not case.grad or case.x_shape[0] == 1 or not _is_plain_nearest(case, layer):
        return
    theirs, right = (int(np.prod(shape[1:])) for shape in (case.x_shape, case.y_shape))
    if theirs == right:
        return
    sentence = (
        f"image n's cotangent is read from cell n × {theirs}, an input image's length, and not "
        f"from n × {right}"
    )
    yield Variant(CotangentAtInputOffsets(layer.taps), sentence)
    floored = tuple(_floored(axis, np.float64) for axis in layer.axes)
    if any(map(_differ, floored, layer.taps)):
        yield Variant(CotangentAtInputOffsets(floored), f"{sentence}; also, it follows {_FLOORED}")
