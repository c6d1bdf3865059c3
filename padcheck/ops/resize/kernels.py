"""The kernels that weigh cells. An offset is a cell's position minus the sample's."""

from __future__ import annotations

import numpy as np

from padcheck.core.layer import Array

RADII = {
    "linear": 1,
    "cubic": 2,
    "lanczos3": 3,
    "lanczos4": 4,
    "lanczos5": 5,
    "box": 0.5,
    "hamming": 1,
    "gaussian": 1.5,
    "mitchell": 2,
}
"""For each method that has a kernel, how far it reaches before antialiasing widens it."""

_GAUSSIAN_SIGMA = 0.5
_TIE = 1e-12
"""An offset this near a kernel's end lies on it, and only float64's rounding has moved it."""


def kernel_weights(method: str, offsets: Array, cubic_a: float) -> Array:
    """The weights before they are scaled to add up to 1."""
    distance, radius = abs(offsets), RADII[method]
    if method == "linear":
        return np.asarray(np.maximum(1 - distance, 0))
    if method == "cubic":
        return _keys_cubic(distance, cubic_a)
    if method == "box":
        # A cell on the boundary between two boxes belongs to the earlier one, so that a box of
        # one cell picks what nearest's round_up does.
        return np.asarray((offsets > _TIE - radius) & (offsets <= radius + _TIE), float)
    if method == "mitchell":
        weights = _mitchell(distance)
    elif method == "gaussian":
        weights = np.exp(-0.5 * (distance / _GAUSSIAN_SIGMA) ** 2)
    elif method == "hamming":
        weights = _sinc(distance) * (0.54 + 0.46 * np.cos(np.pi * distance))
    else:
        weights = _sinc(distance) * _sinc(distance / radius)
    return np.where(distance < radius - _TIE, weights, 0)


def _sinc(distance: Array) -> Array:
    """Exactly 0 at whole distances, so that a sample on a cell reads that cell alone."""
    return np.where(distance == np.rint(distance), distance == 0, np.sinc(distance))


def _keys_cubic(distance: Array, a: float) -> Array:
    near = ((a + 2) * distance - (a + 3)) * distance**2 + 1
    far = a * (distance - 1) * (distance - 2) ** 2
    return np.where(distance <= 1, near, np.where(distance < 2, far, 0))


def _mitchell(distance: Array) -> Array:
    """Mitchell and Netravali's cubic with B = C = 1/3."""
    near = ((21 * distance - 36) * distance**2 + 16) / 18
    far = (2 - distance) ** 2 * (8 - 7 * distance) / 18
    return np.asarray(np.where(distance < 1, near, far))
