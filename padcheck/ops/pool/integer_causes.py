"""Causes that only quantised pools have."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

import numpy as np

from padcheck.core.case import Case
from padcheck.core.cause import Variant, cause
from padcheck.core.dtypes import INTEGERS
from padcheck.core.integer_faults import (
    INTO_CHANNELS_FIRST,
    as_if_channels_last,
    has_doubtful_layout,
    holds_integer_zero,
    integer_zero,
)
from padcheck.core.layer import Array, Layer, Tensors, outer
from padcheck.core.refusal import Refusal
from padcheck.core.windows import Axis
from padcheck.ops.pool.case import AvgPoolCase, Pooling
from padcheck.ops.pool.maximum_causes import padded_with
from padcheck.ops.pool.reference import AvgPool, MaxPool


@dataclass(frozen=True)
class MeanPaddedWith(AvgPool[Axis]):
    value: float = 0.0

    def forward(self, data: Tensors) -> Array:
        padding = outer([axis.declared_cells() for axis in self.axes]) - self.real_cells()
        return np.asarray((self.fold(data.x) + self.value * padding) / outer(self.divisors()))

    def most_rounding(self, peak: float) -> float:
        return inf


@cause("pads-with-integer-zero")
def mean_pads_with_integer_zero(case: AvgPoolCase, layer: AvgPool[Axis]) -> Iterator[Variant]:
    value = integer_zero(case)
    if value and type(layer) is AvgPool and case.is_padded and layer.has_windows:
        padded = MeanPaddedWith(layer.axes, layer.count_pad, layer.divisor, value)
        yield Variant(padded, holds_integer_zero(case))


@cause("pads-with-integer-zero")
def max_pads_with_integer_zero(case: Pooling, layer: MaxPool[Axis]) -> Iterator[Variant]:
    """In uint8 it is the lowest number, and can't win."""
    if (value := integer_zero(case)) and case.dtype == "int8":
        yield from padded_with(case, layer, value, f"the integer 0, which stands for {value:g},")


@dataclass(frozen=True)
class MaxOfClamped(MaxPool[Axis]):
    def maxima(self, x: Array) -> Array:
        for number, axis in enumerate(self.axes, 2):
            cells = np.array([axis.cells(window) for window in range(axis.windows)])
            x = x.take(cells, number, mode="clip").max(number + 1)
        return x.astype(float)


@cause("max-pads-with-edge")
def max_pads_with_edge(case: Pooling, layer: MaxPool[Axis]) -> Iterator[Variant]:
    """Without dilation, a window that reads padding has the edge cell anyway."""
    if case.dtype not in INTEGERS or type(layer) is not MaxPool or not layer.has_windows:
        return
    if case.grad:  # Integers have none.
        return
    if case.is_dilated and any((axis.real_cells() < axis.filter).any() for axis in layer.axes):
        sentence = "padding repeats the edge cell, which a dilated window would otherwise step over"
        yield Variant(MaxOfClamped(layer.axes), sentence)


@dataclass(frozen=True)
class WrittenChannelsLast(Layer):
    right: Layer

    @property
    def size(self) -> tuple[int, ...]:
        return self.right.size

    def forward(self, data: Tensors) -> Array:
        return as_if_channels_last(self.right.forward(data))


@cause("written-channels-last")
def written_channels_last(case: Case, layer: Layer) -> Iterator[Variant]:
    if has_doubtful_layout(case) and layer == case.layer():
        yield Variant(WrittenChannelsLast(layer), INTO_CHANNELS_FIRST)


OF_A_MAXIMUM = (max_pads_with_integer_zero, max_pads_with_edge, written_channels_last)
OF_A_MEAN = (mean_pads_with_integer_zero, written_channels_last)


def window_of_one_refused(case: Pooling) -> Iterator[Refusal]:
    if case.dtype in INTEGERS and max(case.filter) == 1:
        sentence = (
            "a window of one cell is refused, and the same call is accepted with a larger one"
        )
        plain = {"size_in": [4 * stride + 1 for stride in case.stride], "pad": 0, "dilation": 1}
        yield Refusal("window-of-one-refused", sentence, [plain], [plain | {"filter": 2}])
