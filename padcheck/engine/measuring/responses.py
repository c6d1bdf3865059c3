"""A backend's map from input cells to output cells, measured with one impulse for each cell."""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import NamedTuple

import numpy as np

from padcheck.core.layer import Array
from padcheck.core.probing import Combining, Unmeasurable

Function = Callable[[Array], Array]
"""From the probed tensor to the result. It raises Unmeasurable if there is none."""

CLOSE = 3e-5
"""Float32 keeps a map to this share of a sum's terms, and float16's rounding is no map."""
LOW = -1024.0
"""Below any value that a kernel is likely to pad with, but for the lowest of all."""


class Responses(NamedTuple):
    weights: Array
    """Its axes are the result's, then one for the probed tensor's cells. A maximum's are 0 or 1."""
    constant: Array
    """What each cell has whatever the input: a term of a sum, or a floor of a maximum."""
    combining: Combining

    def predict(self, probed: Array) -> tuple[Array, Array]:
        """The result, and the size of what was added up for each of its cells."""
        cells, power = probed.ravel().astype(float), self.combining.power
        if self.combining.is_maximum:
            read = np.where(self.weights > 0, cells, -np.inf).max(-1)
            return np.maximum(read, self.constant), np.zeros(read.shape)
        cells = cells if power is None else abs(cells) ** power
        sizes = abs(self.weights) @ abs(cells) + abs(self.constant)
        return self.weights @ cells + self.constant, sizes

    def reproduces(self, function: Function, probed: Array) -> Array:
        """For each cell of the result, whether the map foretells it on this input."""
        predicted, sizes = self.predict(probed)
        got = _before_the_root(function(probed), self.combining)
        close = abs(got - predicted) <= CLOSE * sizes + 1e-6
        return np.asarray(close | (got == predicted) | (np.isnan(got) & np.isnan(predicted)))

    def cut_to(self, shape: tuple[int, ...]) -> Responses:
        cells = tuple(slice(length) for length in shape)
        return self._replace(weights=self.weights[cells], constant=self.constant[cells])


def responses_of(function: Function, shape: tuple[int, ...], combining: Combining) -> Responses:
    def run(background: float, impulse_at: int | None = None) -> Array:
        probed = np.full(prod(shape), background, np.float32)
        if impulse_at is not None:
            probed[impulse_at] += 1
        return _before_the_root(function(probed.reshape(shape)), combining)

    cells = range(prod(shape))
    if combining.is_maximum:
        lowest, level = run(LOW), run(1)
        floor = np.where(lowest <= LOW, -np.inf, lowest)
        raised = [(run(1, cell) == 2) & (level != 2) for cell in cells]
        return Responses(np.stack(raised, -1).astype(float), floor, combining)
    constant = run(0)
    if not np.isfinite(constant).any():
        raise Unmeasurable
    weights = np.stack([run(0, cell) - constant for cell in cells], -1)
    weights[~np.isfinite(constant)] = 0
    return Responses(weights, constant, combining)


def _before_the_root(result: Array, combining: Combining) -> Array:
    result = result.astype(float)
    return result if combining.power is None else result**combining.power
