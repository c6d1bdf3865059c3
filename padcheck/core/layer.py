"""What every reference op provides, and the answer that it gives for some data."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import inf
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from padcheck.core.spread import Spread, spread_of

Array = NDArray[Any]
Grad = Literal["input", "weights"] | None

ROUNDOFF = 2.0**-24
"""The largest relative error of one float32 operation."""
FLOAT32_MAX = float(np.finfo(np.float32).max)
FLOAT32_TINY = float(np.finfo(np.float32).tiny)
SPARE_OPERATIONS = 16
"""Roundings allowed beside one per term: scaling, bias and the like."""
MODERATE = 2.0**48
"""Even 2**31 products of two such numbers add up to less than the largest float32."""


class Tensors(NamedTuple):
    """A case's float32 data. `x` and the cotangent `dy` are channels-first, with N and C axes."""

    x: Array
    w: Array | None = None
    bias: Array | None = None
    dy: Array | None = None

    def finite(self) -> bool:
        return all(spread_of(part).is_finite for part in self if part is not None)

    def magnitudes(self) -> Tensors:
        x, w, bias, dy = (None if part is None else np.abs(part) for part in self)
        assert x is not None
        return Tensors(x, w, bias, dy)

    def squares(self) -> Tensors:
        x, w, bias, dy = (None if part is None else np.square(part, dtype=float) for part in self)
        assert x is not None
        return Tensors(x, w, bias, dy)


Place = Literal["cell", "padding", "outside"]


class Footprint(NamedTuple):
    """The positions that each of a layer's `length` windows reads, on one axis of `size` cells."""

    size: int
    before: int
    after: int
    length: int
    positions: Callable[[int], Sequence[int]]
    weights: Callable[[int], Mapping[int, float]] | None = None
    """For samples: each position's weight. One that falls off the image weighs just outside it."""
    divisor: Callable[[int], float] | None = None
    """For means: this axis's factor of each window's divisor."""

    def place(self, position: int) -> Place:
        if 0 <= position < self.size:
            return "cell"
        return "padding" if -self.before <= position < self.size + self.after else "outside"


class Layer(ABC):
    """One op with every word (`same`, `ceil`) already turned into numbers."""

    @property
    @abstractmethod
    def size(self) -> tuple[int, ...]:
        """The output's spatial size. An entry below 1 means that there is no output."""

    @abstractmethod
    def forward(self, data: Tensors) -> Array: ...

    def input_gradient(self, data: Tensors, dy: Array) -> Array:
        raise TypeError(f"{type(self).__name__} has no gradient")

    def weights_gradient(self, data: Tensors, dy: Array) -> Array:
        raise TypeError(f"{type(self).__name__} has no weights")

    def compute(self, data: Tensors, grad: Grad) -> Array:
        if grad is None:
            return self.forward(data)
        assert data.dy is not None
        gradient = self.input_gradient if grad == "input" else self.weights_gradient
        return gradient(data, data.dy.astype(float))

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        """The cells whose value nothing defines, as a mask that broadcasts to the result."""
        return False

    def terms(self, data: Tensors, grad: Grad) -> int:
        """The most terms that are added up for one cell."""
        return 1

    def magnitude(self, data: Tensors, grad: Grad) -> Array:
        """For each cell, the sum of its terms' absolute values."""
        return self.compute(data.magnitudes(), grad)

    def rounding(self, data: Tensors, grad: Grad, magnitude: Array) -> Array:
        """For each cell, the most that float32 arithmetic can be off, in any order of summing."""
        operations = self.terms(data, grad) + SPARE_OPERATIONS
        # Processors may flush subnormal numbers to zero.
        return operations * (ROUNDOFF * magnitude + FLOAT32_TINY)

    def most_rounding(self, peak: float) -> float:
        """A quick bound on any cell's `rounding` in a forward pass, if no input is past `peak`."""
        return inf

    def most_gradient_rounding(self, peak: float) -> float:
        """The same for the input's gradient, if no cell of the cotangent is past `peak`."""
        return inf

    def least_rounding(self, data: Tensors) -> Array | float:
        """A quick bound from below, where there is one from above. Few errors lie between them."""
        return 0.0

    def rounding_floor(self, least: float) -> float:
        """A bound from below on every cell's forward `rounding`, if no input is nearer to 0.

        It must be 0 if finite data could leave every cell undefined.
        """
        return 0.0

    def squared_terms(self, data: Tensors, grad: Grad) -> Array:
        """For each cell, at least the sum of its terms' squares."""
        return np.square(self.magnitude(data, grad), dtype=float)

    def largest_sums(self, data: Tensors, grad: Grad, magnitude: Array) -> Array:
        """For each cell, how large a number on the way to it can be."""
        return magnitude

    def hides_overflow(self, grad: Grad) -> bool:
        """Whether a sum that overflows can leave a wrong result that is finite."""
        return False

    @property
    def may_be_transformed(self) -> bool:
        """Whether it is a sum of products, which Winograd's algorithm or the FFT can compute."""
        return False

    def transform_rounding(self, data: Tensors, grad: Grad) -> Array | float:
        """How much further those can be off than a direct sum. It broadcasts to the result."""
        return 0.0

    def slack(self, data: Tensors, grad: Grad) -> tuple[Array, Array]:
        """For each cell: whether it is undefined, and how far float32 may be from it."""
        with np.errstate(all="ignore"):
            magnitude = self.magnitude(data, grad)
            tolerance = np.where(np.isfinite(magnitude), self.rounding(data, grad, magnitude), 0.0)
            undefined = overflows(magnitude) | self.undefined(data, grad)
        if grad and not data.finite():
            undefined[...] = True
        return undefined, tolerance

    def carried(self, data: Tensors, error: Array) -> Array:
        """For each cell, how far it can move when the input's cells are off by up to `error`.

        An input cell that may hold anything has an infinite error, and whatever reads it gets one
        that isn't finite. This default is for a layer that is linear in its input.
        """
        return self.magnitude(Tensors(error, data.w), None)

    def shifted(self) -> Iterator[Layer]:
        """This layer reading one cell early or late on one axis, where rounding could hide that."""
        return iter(())

    def samplers(self) -> Sequence[Layer]:
        """The layers that read the input at fractional coordinates for it, if there are any."""
        return ()

    def footprint(self, axis: int, image: int = 0) -> Footprint | None:
        """What one image of the output reads on a spatial axis, if a picture can show that."""
        return None

    def image_read_by(self, image: int) -> int:
        """Which image of the input that image of the output comes from."""
        return image


class Answer:
    """A layer's result for some data. Most comparisons need only `values`, so the rest is lazy."""

    __slots__ = ("_most", "_slack", "_spread", "_undefined", "data", "grad", "layer", "values")

    def __init__(self, layer: Layer, data: Tensors, grad: Grad = None) -> None:
        self.layer, self.data, self.grad = layer, data, grad
        with np.errstate(all="ignore"):
            self.values = layer.compute(data, grad)
        self._slack: tuple[Array, Array] | None = None
        self._undefined: Array | bool | None = None
        self._most: float | None = None
        self._spread: Spread | None = None

    @property
    def spread(self) -> Spread:
        """The input's."""
        if self._spread is None:
            self._spread = spread_of(self.data.x)
        return self._spread

    @property
    def most_tolerance(self) -> float:
        """No less than any cell's, and far quicker to find. Infinite where it isn't known."""
        if self._most is None:
            self._most = self._most_rounding()
        return self._most

    def _most_rounding(self) -> float:
        if self.grad == "weights" or not self.spread.peak < MODERATE:
            return inf
        if self.grad is None:
            return self.layer.most_rounding(self.spread.peak)
        assert self.data.dy is not None
        peak = spread_of(self.data.dy).peak
        return self.layer.most_gradient_rounding(peak) if peak < MODERATE else inf

    @property
    def undefined(self) -> Array:
        mask = self._undefined_mask()
        if not isinstance(mask, np.ndarray) or mask.shape != self.values.shape:
            mask = self._undefined = np.full(self.values.shape, mask)
        return mask

    @property
    def has_undefined(self) -> bool:
        mask = self._undefined_mask()
        return mask is not False and bool(np.count_nonzero(mask))

    @property
    def is_all_undefined(self) -> bool:
        return self.has_undefined and bool(self.undefined.all())

    def _undefined_mask(self) -> Array | bool:
        if self._undefined is None and self.most_tolerance < inf:  # Then nothing overflows.
            self._undefined = self.layer.undefined(self.data, self.grad)
        elif self._undefined is None:
            self._undefined = self._undefined_and_tolerance()[0]
        return self._undefined

    @property
    def tolerance(self) -> Array:
        return self._undefined_and_tolerance()[1]

    def defines_nothing(self) -> bool:
        with np.errstate(all="ignore"):
            return bool(np.all(self.layer.undefined(self.data, self.grad)))

    def _undefined_and_tolerance(self) -> tuple[Array, Array]:
        if self._slack is None:
            self._slack = self.layer.slack(self.data, self.grad)
        return self._slack


def overflows(magnitude: Array) -> Array:
    """Where a float32 sum may or may not overflow, depending on the order of its terms."""
    return np.logical_and(np.isfinite(magnitude), magnitude > FLOAT32_MAX)


def outer(per_axis: list[Array]) -> Array:
    """The product of one vector per spatial axis, as an array over all of them."""
    product = per_axis[0]
    for vector in per_axis[1:]:
        product = product[..., None] * vector
    return product
