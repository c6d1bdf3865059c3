"""TensorFlow's crop_and_resize, with coordinates in exact arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf, isfinite
from typing import Literal, NamedTuple

import numpy as np

from padcheck.core.coordinates import Coordinates, Spacing
from padcheck.core.layer import ROUNDOFF, Array, Footprint, Grad, Layer, Tensors, outer
from padcheck.core.sampling import Resample
from padcheck.ops.resize.reference import ResizeAxis

CropMethod = Literal["linear", "nearest"]
_UNSCALED = Fraction(1)


def box_spacing(low: Fraction, high: Fraction, size: int, samples: int) -> Spacing:
    """Of samples that run from one end of a box to the other. A single one sits in its middle."""
    start, end = low.numerator * high.denominator, high.numerator * low.denominator
    unit = low.denominator * high.denominator
    if samples == 1:
        return Spacing((start + end) * (size - 1), 0, 2 * unit)
    gaps = samples - 1
    return Spacing(start * (size - 1) * gaps, (end - start) * (size - 1), unit * gaps)


def on_image(at: Coordinates, size: int) -> Array:
    return np.logical_and(at.whole >= 0, at.whole + (at.part > 0) <= size - 1)


def axis_of(size: int, method: CropMethod) -> ResizeAxis:
    """It says how samples are weighed. Where they lie is given apart."""
    return ResizeAxis(size, _UNSCALED, method)


class Box(NamedTuple):
    image: int
    sampler: Resample
    masks: tuple[Array, ...] | None
    """For each axis, which samples lie on the image. None says that all do, on both."""

    @property
    def inside(self) -> Array:
        """The samples that lie on the image. The others get the extrapolation value."""
        return outer(list(self.masks)) if self.masks else np.ones(self.sampler.size, bool)

    @classmethod
    def at(
        cls, image: int, axes: list[Coordinates], sizes: tuple[int, ...], method: CropMethod
    ) -> Box:
        taps = tuple([axis_of(n, method).taps_at(at) for at, n in zip(axes, sizes, strict=True)])
        return cls(image, Resample(taps), tuple(map(on_image, axes, sizes)))


@dataclass(frozen=True, eq=False)
class CropAndResize(Layer):
    boxes: tuple[Box, ...]
    extrapolation: float

    @property
    def size(self) -> tuple[int, ...]:
        return self.boxes[0].sampler.size

    def samplers(self) -> list[Layer]:
        return [box.sampler for box in self.boxes]

    def _gather(
        self, data: Tensors, each: Callable[[Resample, Tensors], Array | float], outside: float
    ) -> Array:
        """`each` on every box's own image, stacked, with `outside` where a sample is off it."""
        y = np.empty((len(self.boxes), data.x.shape[1], *self.size))
        for row, box in zip(y, self.boxes, strict=True):
            cells = each(box.sampler, Tensors(data.x[box.image, None]))
            row[None] = np.where(box.inside, cells, outside) if box.masks else cells
        return y

    def _scatter(
        self, data: Tensors, dy: Array, each: Callable[[Resample, Tensors], Array]
    ) -> Array:
        """`each` on every box's own cotangent, added up on the images."""
        x = np.zeros(data.x.shape)
        for row, box in zip(dy, self.boxes, strict=True):
            own = Tensors(data.x[box.image, None], dy=np.where(box.inside, row, 0)[None])
            x[box.image] += each(box.sampler, own)[0]
        return x

    def forward(self, data: Tensors) -> Array:
        return self._gather(data, Resample.forward, self.extrapolation)

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        return self._scatter(data, dy, lambda sampler, own: sampler.compute(own, "input"))

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        if grad or data.finite():
            return False
        return self._gather(data, lambda sampler, own: sampler.undefined(own, None), 0) > 0

    def terms(self, data: Tensors, grad: Grad) -> int:
        counts = [box.sampler.terms(data, grad) for box in self.boxes]
        return sum(counts) if grad else max(counts)

    def squared_terms(self, data: Tensors, grad: Grad) -> Array:
        def each(sampler: Resample, own: Tensors) -> Array:
            return sampler.squared_terms(own, grad)

        if data.dy is not None and grad:
            return self._scatter(data, data.dy, each)
        return self._gather(data, each, 0)

    def rounding(self, data: Tensors, grad: Grad, magnitude: Array) -> Array:
        def each(sampler: Resample, own: Tensors) -> Array:
            return sampler.rounding(own, grad, sampler.magnitude(own, grad))

        if data.dy is not None and grad:
            return self._scatter(data, data.dy, each)
        return self._gather(data, each, 0)

    def most_rounding(self, peak: float) -> float:
        most = max([box.sampler.most_rounding(peak) for box in self.boxes])
        return most + ROUNDOFF * abs(self.extrapolation) if isfinite(self.extrapolation) else inf

    def least_rounding(self, data: Tensors) -> Array:
        return self._gather(data, Resample.least_rounding, 0)

    def rounding_floor(self, least: float) -> float:
        return min([0 if box.masks else box.sampler.rounding_floor(least) for box in self.boxes])

    def carried(self, data: Tensors, error: Array) -> Array:
        return self._gather(Tensors(error), lambda sampler, own: sampler.carried(own, own.x), 0)

    def shifted(self) -> Iterator[Layer]:
        for samplers in zip(*(box.sampler.shifted() for box in self.boxes), strict=True):
            pairs = zip(self.boxes, samplers, strict=True)
            yield replace(self, boxes=tuple(box._replace(sampler=moved) for box, moved in pairs))

    def footprint(self, axis: int, image: int = 0) -> Footprint:
        box = self.boxes[image]
        read, inside = box.sampler.footprint(axis), np.asarray(box.inside.any(axis=1 - axis))

        def weights(sample: int) -> Mapping[int, float]:
            assert read.weights is not None
            if inside[sample]:
                return read.weights(sample)
            # Taps stop at the edge, so they say where a sample left. In a box that is wholly off
            # the image, that may have been on the other axis.
            edges = {0: -1, read.size - 1: read.size} if inside.any() else {}
            return {edges[cell]: 1.0 for cell in read.weights(sample) if cell in edges}

        return read._replace(
            positions=lambda i: read.positions(i) if inside[i] else (), weights=weights
        )

    def image_read_by(self, image: int) -> int:
        return self.boxes[image].image
