"""A function of unknown make, read in one layout, and the measurements that ops take of it."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from padcheck.core.layer import Array

LOW, HIGH = 64, 192
"""Probes are whole numbers in this range, so that 8-bit code neither cuts nor clips them."""
TRACES = 3
FAINT = 1e-6
"""A response this far below the strongest is rounding, such as an FFT's."""


class Effort(Enum):
    """Guesses are asked for in this order, until one fits."""

    PLAIN = 1
    SEARCHING = 2
    """Rarer settings, and more than one step."""
    WEIGHING = 3
    """Ops with weights, which can mimic many of the others."""


class Guess(NamedTuple):
    """What a function may be. Only a comparison on fresh data makes it an answer."""

    steps: list[dict[str, Any]]
    """Each has `op` and that op's keys."""
    oddness: float
    """Of guesses that fit alike, the least odd is given. An everyday setting adds about 1."""


class BlackBox:
    def __init__(
        self,
        function: Callable[[Array], Array],
        x_shape: tuple[int, ...],
        y_shape: tuple[int, ...],
        rounds: bool = False,
    ) -> None:
        """All is channels-first. With `rounds`, the function works in whole numbers."""
        self.function, self.x_shape, self.y_shape, self.rounds = function, x_shape, y_shape, rounds
        self.size_in, self.size_out = x_shape[2:], y_shape[2:]
        self.rank = len(self.size_in)
        self._reached: dict[tuple[int, int, int], Array] = {}
        self._traces: dict[int, tuple[Array, Array]] = {}

    def __call__(self, x: Array | float) -> Array:
        return self.function(np.broadcast_to(x, self.x_shape).astype(np.float32)).astype(float)

    def noise(self, shape: tuple[int, ...], seed: int = 0) -> Array:
        return np.random.default_rng([seed, *shape]).integers(LOW, HIGH, shape).astype(float)

    def along(self, axis: int, row: Array) -> Array:
        """A row as an array that broadcasts to the input."""
        return row.reshape(-1, *[1] * (self.rank - axis - 1))

    def other_axes(self, axis: int) -> tuple[int, ...]:
        return tuple(index for index in range(self.rank + 2) if index != axis + 2)

    @property
    def keeps_channel_count(self) -> bool:
        return self.x_shape[1] == self.y_shape[1]

    @cached_property
    def keeps_channels(self) -> bool:
        """Whether there are as many, and the first reaches no other."""
        if not self.keeps_channel_count:
            return False
        x = np.zeros(self.x_shape)
        x[:, 0] = self._impulse[:, 0]
        response = abs(self.response(x))
        return bool(response[:, 1:].max(initial=0) <= FAINT * response.max())

    @cached_property
    def at_zero(self) -> Array:
        """The constant term."""
        return self(0)

    def response(self, x: Array | float) -> Array:
        """Less the constant term. A cell of padding that isn't finite has no response."""
        response = self(x)
        stays = ~np.isfinite(response[self._not_finite])
        response -= self.at_zero
        response[self._not_finite] = np.where(stays, 0, np.nan)
        return response

    @cached_property
    def _not_finite(self) -> tuple[Array, ...]:
        return np.nonzero(~np.isfinite(self.at_zero))

    @cached_property
    def gain(self) -> Array:
        """What each output makes of a flat input, as a multiple of it."""
        return self.response(LOW) / LOW

    @cached_property
    def is_linear(self) -> bool:
        """Apart from the constant term."""
        one, other = (self.noise(self.x_shape, seed) // 2 * 2 for seed in (1, 2))
        ends = (self.response(one) + self.response(other)) / 2
        middle = self.response((one + other) / 2)
        return bool(abs(ends - middle).max() <= abs(middle).max() * (0.02 if self.rounds else 2e-3))

    @cached_property
    def _impulse(self) -> Array:
        return self.noise(self.x_shape, 3).astype(np.float32)

    def reached(self, axis: int, start: int, stop: int) -> Array:
        """Which outputs on an axis respond to impulses in that range of its cells."""
        if (axis, start, stop) not in self._reached:
            chosen = np.zeros(self.size_in[axis], np.float32)
            chosen[start:stop] = 1
            response = abs(self.response(self._impulse * self.along(axis, chosen)))
            peaks = np.nan_to_num(response.max(self.other_axes(axis)))
            self._reached[axis, start, stop] = peaks > FAINT * peaks.max()
        return self._reached[axis, start, stop]

    def readers(self, axis: int, cell: int) -> set[int]:
        return set(np.flatnonzero(self.reached(axis, cell, cell + 1)).tolist())

    def cells_read(self, axis: int, output: int) -> set[int]:
        """Found by halving, so that a long axis takes few calls."""
        cells, ranges = set(), [(0, self.size_in[axis])]
        while ranges:
            start, stop = ranges.pop()
            if not self.reached(axis, start, stop)[output]:
                continue
            if stop - start == 1:
                cells.add(start)
            else:
                ranges += [(start, (start + stop) // 2), ((start + stop) // 2, stop)]
        return cells

    def trace(self, axis: int, row: Array) -> Array:
        """The mean response on an axis, to an input that varies only along it."""
        return np.asarray(self.response(self.along(axis, row)).mean(self.other_axes(axis)))

    def traces(self, axis: int) -> tuple[Array, Array]:
        """Random rows and their traces, each as a batch of one-channel rows."""
        if axis not in self._traces:
            rows = self.noise((TRACES, self.size_in[axis]), 4)
            traced = np.array([self.trace(axis, row) for row in rows])
            self._traces[axis] = rows[:, None], traced[:, None]
        return self._traces[axis]

    def misfit(
        self,
        axis: int,
        forward: Callable[[Array], Array],
        scaled: bool = False,
        outputs: Array | slice = slice(None),
    ) -> float:
        """The share of an axis's outputs that an op on rows gets plainly wrong.

        With `scaled`, one factor is allowed for what the other axes do. With `outputs`, the op
        gives only those.
        """
        rows, traced = self.traces(axis)
        traced = traced[..., outputs]
        with np.errstate(all="ignore"):
            expected = forward(rows)
            if expected.shape != traced.shape:
                return 1.0
            if scaled:
                expected = expected * (traced.sum() / expected.sum())
            close = abs(expected - traced) <= (1.5 if self.rounds else 2e-3 * abs(traced).max())
        return float(1 - close.all((0, 1)).mean())


def sampled(count: int) -> list[int]:
    """Positions at both ends of an axis, and in its middle."""
    wanted = (0, 1, 2, count // 2 - 1, count // 2, count // 2 + 1, count - 2, count - 1)
    return sorted({position for position in wanted if 0 <= position < count})
