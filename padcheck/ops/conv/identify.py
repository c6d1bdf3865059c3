"""Which convolution a black box may be. Each axis's windows are found, and then the weights."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from math import gcd, prod
from typing import get_args

import numpy as np

from padcheck.core.black_box import HIGH, LOW, BlackBox, Guess
from padcheck.core.case import Keys
from padcheck.core.layer import Array
from padcheck.core.windows import Axis, ceil_div
from padcheck.ops.conv.copying import copied_cells
from padcheck.ops.pad.reference import PadMode
from padcheck.ops.window.identify import (
    FOR_EACH_AXIS,
    SHORT_AXIS,
    Seen,
    axis_oddness,
    placements,
    plainest_first,
    spellings,
    windows_seen,
    with_ends,
)

Table = Callable[[Axis], Array]
"""For each output and each tap, the input cell that is read, or -1 for none."""

MOST_TAPS = 2048
MOST_TESTED = 300
"""Geometries on one axis."""
SPARE_EQUATIONS = 24
ENOUGH_EQUATIONS = 4096
ACCURACY = 2e-7
"""Of a measured weight, as a share of its filter's largest."""


class Weigher:
    """Least squares on random data. Unlike an impulse, it isn't misled by padding that copies."""

    def __init__(self, box: BlackBox) -> None:
        self.box = box
        self._row, self._plane = cache(self._measure_row), cache(self._measure_plane)
        self._kept = np.random.default_rng(0).permutation(prod(box.size_out))[:ENOUGH_EQUATIONS]
        # Random signs and gaps keep weights that add up to 0 from cancelling.
        self._mask = box.noise(box.x_shape, 5) % 2
        self._mix = box.noise(box.y_shape, 6) - (0 if box.rounds else LOW + 0.5)

    def _noise(self, shape: tuple[int, ...], seed: int) -> Array:
        return self.box.noise(shape, 10 + seed) - (0 if self.box.rounds else (LOW + HIGH) // 2)

    def _measure_row(self, axis: int, seed: int) -> tuple[Array, Array]:
        box, row = self.box, self._noise((self.box.size_in[axis],), seed)
        mask, mix = self._mask.take([0], axis + 2), self._mix.take([0], axis + 2)
        mask.flat[0] = 1
        response = box.response(mask * box.along(axis, row))
        return row, (response * mix).sum(box.other_axes(axis))

    def _measure_plane(self, seed: int) -> tuple[Array, Array]:
        """One plane, and the response to it in each channel alone, as [outputs, in, out]."""
        box, plane = self.box, self._noise(self.box.size_in, seed)
        responses = []
        for channel in range(box.x_shape[1]):
            x = np.zeros(box.x_shape[1:], np.float32)
            x[channel] = plane
            responses.append(box.response(x)[0].reshape(box.y_shape[1], -1)[:, self._kept])
        return plane, np.transpose(responses, (2, 0, 1))

    def _rounds_needed(self, tables: Sequence[Array]) -> int:
        """Enough that the tap which is least often used is still overdetermined."""
        taps = prod(table.shape[1] for table in tables)
        uses = [(table >= 0).sum(0) for table in tables]
        rarest = prod(int(each[each > 0].min(initial=2**20)) for each in uses)
        outputs = min(prod(map(len, tables)), ENOUGH_EQUATIONS)
        return max(ceil_div(taps * 5 // 4 + SPARE_EQUATIONS, outputs), ceil_div(4, rarest))

    def explains_axis(self, axis: int, table: Array) -> bool:
        measured = [self._row(axis, seed) for seed in range(self._rounds_needed([table]))]
        design = np.vstack([np.append(row, 0)[table] for row, _ in measured])
        got = np.concatenate([response for _, response in measured])
        if not np.isfinite(got).all():
            return False
        left = design @ np.linalg.lstsq(design, got)[0] - got
        return bool(abs(left).max() <= abs(got).max() * (0.02 if self.box.rounds else 1e-3))

    def weights(self, tables: Sequence[Array]) -> Array | None:
        """As [in, out, *filter], with zeros between groups."""
        filter = [table.shape[1] for table in tables]
        if prod(filter) > MOST_TAPS:
            return None
        outputs = np.unravel_index(self._kept, self.box.size_out)
        cells = tuple(
            table[chosen].reshape(len(chosen), *[1] * index, -1, *[1] * (len(tables) - index - 1))
            for index, (table, chosen) in enumerate(zip(tables, outputs, strict=True))
        )
        measured = [self._plane(seed) for seed in range(self._rounds_needed(tables))]
        design = np.vstack(
            [np.pad(p, (0, 1))[cells].reshape(-1, prod(filter)) for p, _ in measured]
        )
        got = np.vstack([response.reshape(len(response), -1) for _, response in measured])
        if not np.isfinite(got).all():
            return None
        solved = np.linalg.lstsq(design, got)[0]
        return _tidied(solved).T.reshape(self.box.x_shape[1], self.box.y_shape[1], *filter)


def _tidied(columns: Array) -> Array:
    """Weights that are short decimals, or 0, as far as can be measured, are given as such."""
    margin = ACCURACY * abs(columns).max(0)
    for digits in range(6):
        if (abs(columns.round(digits) - columns) <= margin).all():
            return np.asarray(columns.round(digits))
    return np.where(abs(columns) <= margin, 0, columns)


def _numbers(values: Array) -> list[float]:
    return [float(str(value)) + 0.0 for value in values.astype(np.float32).ravel()]


def fitted(
    weigher: Weigher, choices: Sequence[Sequence[Axis]], table: Table, in_first: bool
) -> Iterator[tuple[float, tuple[Axis, ...], Keys]]:
    """The plainest windows that explain each axis, with the keys of the channels and weights."""
    explaining = []
    for index, axes in enumerate(choices):
        kept: list[Axis] = []
        for axis in sorted(axes, key=lambda axis: (axis_oddness(axis), axis))[:MOST_TESTED]:
            if axis.filter <= MOST_TAPS and weigher.explains_axis(index, table(axis)):
                kept.append(axis)
            if len(kept) == FOR_EACH_AXIS:
                break
        if not kept:
            return
        explaining.append(kept)
    for oddness, axes in plainest_first(explaining)[:1]:
        if (weights := weigher.weights([table(axis) for axis in axes])) is not None:
            yield oddness, axes, _channel_keys(weigher.box, weights, in_first)


def _channel_keys(box: BlackBox, weights: Array, in_first: bool) -> Keys:
    inputs, outputs = weights.shape[:2]
    common = gcd(inputs, outputs)
    for groups in (count for count in range(common, 0, -1) if common % count == 0):
        split = weights.reshape(groups, inputs // groups, groups, outputs // groups, -1)
        blocks = split[range(groups), :, range(groups)]
        if np.count_nonzero(blocks) == np.count_nonzero(weights):
            break
    keys: Keys = {"groups": groups, "out_channels": outputs}
    keys["weights"] = _numbers(blocks if in_first else blocks.swapaxes(1, 2))
    if (bias := box.at_zero[0].reshape(outputs, -1)[:, 0]).any():
        keys["bias"] = _numbers(bias)
    return keys


def may_convolve(box: BlackBox) -> bool:
    """It is linear, and its constant term is a bias."""
    planes = box.at_zero.reshape(*box.y_shape[:2], -1)
    return (
        bool(np.isfinite(planes).all() and np.allclose(planes, planes[:1, :, :1])) and box.is_linear
    )


def _table(mode: PadMode, axis: Axis, windows: Sequence[int] = ()) -> Array:
    starts = np.array(windows or range(axis.windows))[:, None] * axis.stride - axis.before
    cells = starts + np.arange(axis.filter) * axis.dilation
    if mode == "constant":
        return np.where((cells >= 0) & (cells < axis.size), cells, -1)
    return copied_cells(cells, axis.size, mode)


def _covers(mode: PadMode, axis: Axis, seen: Seen) -> bool:
    # A filter longer than the axis, on copies of it, can even mimic a flip.
    if mode != "constant" and axis.span > max(axis.size, SHORT_AXIS):
        return False
    rows = _table(mode, axis, list(seen)).tolist()
    return all(read <= set(row) for read, row in zip(seen.values(), rows, strict=True))


def identify_conv(box: BlackBox) -> Iterator[Guess]:
    if not may_convolve(box):
        return
    weigher, seen = Weigher(box), [windows_seen(box, index) for index in range(box.rank)]
    possible = [
        [axis for each in placements(cells, size, count) for axis in with_ends(each, size, count)]
        for cells, size, count in zip(seen, box.size_in, box.size_out, strict=True)
    ]
    for mode in get_args(PadMode):
        choices = [
            [axis for axis in axes if _covers(mode, axis, cells)]
            for axes, cells in zip(possible, seen, strict=True)
        ]
        table = partial(_table, mode)
        for oddness, axes, channels in fitted(weigher, choices, table, in_first=False):
            copies = mode != "constant"
            for more, keys in spellings(axes):
                if "pad" in keys or not copies:
                    keys = {"op": "conv", **keys, **channels, "pad_mode": mode}
                    yield Guess(
                        [keys], oddness + more + copies * 0.2 + (mode == "symmetric") * 0.01
                    )
