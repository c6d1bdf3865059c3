"""Causes that only resizes of integers have."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from padcheck.core.cause import Variant, cause
from padcheck.core.dtypes import INTEGERS
from padcheck.core.integer_faults import (
    INTO_CHANNELS_FIRST,
    as_if_channels_last,
    has_doubtful_layout,
)
from padcheck.core.layer import Array, Tensors
from padcheck.core.sampling import Resample, Taps
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.resize.reference import Resize

FRACTION_BITS = 16


@cause("fixed-point-step")
def fixed_point_step(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    is_floored = (case.method, case.coordinates, case.nearest) == ("nearest", "asymmetric", "floor")
    if case.dtype not in INTEGERS or not is_floored or layer.axes != case.axes:
        return
    taps, sentences = [], []
    for axis, right, name in zip(layer.axes, layer.taps, case.axis_names, strict=True):
        step = (axis.size << FRACTION_BITS) // axis.outputs + 1
        taps.append(Taps.copying(axis.size, np.arange(axis.outputs) * step >> FRACTION_BITS))
        sentences += [
            f"the step on {name} is rounded up to {FRACTION_BITS} binary places, and the excess "
            f"adds up: sample {name}={sample} reads cell {taps[-1].cells[sample, 0]}, not "
            f"{right.cells[sample, 0]}"
            for sample in np.flatnonzero(taps[-1].cells != right.cells)[:1]
        ]
    if sentences and all(axis.is_exact for axis in layer.axes):
        yield Variant(Resample(tuple(taps)), sentences[0])


@dataclass(frozen=True, eq=False)
class WrittenChannelsLast(Resample):
    def forward(self, data: Tensors) -> Array:
        return as_if_channels_last(super().forward(data))


@cause("written-channels-last")
def written_channels_last(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if has_doubtful_layout(case):
        yield Variant(WrittenChannelsLast(layer.taps), INTO_CHANNELS_FIRST)
