"""How large a tensor's numbers are. Many cases and readings share one tensor, and so the answer."""

from __future__ import annotations

from functools import lru_cache
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from padcheck.core.lazy import lazy

MOST_REMEMBERED_CELLS = 512


def largest(cells: NDArray[Any]) -> float:
    """NaN if any is. On few cells, `max` takes three times as long."""
    return float(cells.item(cells.argmax()))


class Spread:
    def __init__(self, x: NDArray[Any]) -> None:
        self._x = x

    @lazy
    def is_finite(self) -> bool:
        return bool(np.isfinite(self._x).all())

    @lazy
    def peak(self) -> float:
        """The largest absolute value, or NaN if there is one."""
        return float(abs(self._x).max(initial=0))

    @lazy
    def least(self) -> float:
        """The smallest absolute value."""
        return float(abs(self._x).min())

    @lazy
    def finest_step(self) -> float:
        """The mean step between neighbours on the smoothest spatial axis, as a share of `peak`."""
        x = self._x
        steps = [_mean_step(x.swapaxes(0, axis)) for axis in range(2, x.ndim) if x.shape[axis] > 1]
        return min((step / self.peak for step in steps if step), default=inf)


def spread_of(x: NDArray[Any]) -> Spread:
    if x.size > MOST_REMEMBERED_CELLS:
        return Spread(x)
    return _remembered(x.tobytes(), x.dtype, x.shape)


@lru_cache(maxsize=512)
def _remembered(cells: bytes, dtype: np.dtype[Any], shape: tuple[int, ...]) -> Spread:
    return Spread(np.frombuffer(cells, dtype).reshape(shape))


def _mean_step(rows: NDArray[Any]) -> float:
    steps = abs(rows[1:] - rows[:-1])
    return float(steps.sum()) / int(steps.size)
