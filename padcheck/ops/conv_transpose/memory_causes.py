"""Causes in which a transposed convolution takes its input or result to have another shape."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np

from padcheck.core.cause import Variant, cause, cells
from padcheck.core.diagnosis import Diagnosis
from padcheck.core.layer import Array, Grad, Tensors
from padcheck.core.layout import channels_to_end, channels_to_front
from padcheck.core.probing import Ask, Changes, sibling
from padcheck.core.reading import Reading
from padcheck.core.refusal import Refusal
from padcheck.core.trial import Prepared, Trial
from padcheck.ops.conv.feeding_causes import Misfed
from padcheck.ops.conv.memory_causes import (
    Misshapen,
    cell_for_cell,
    is_pointwise_and_padded,
    pointwise_sentence,
    poured,
)
from padcheck.ops.conv.reference import add_bias, weights_of
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.conv_transpose.reference import ConvTranspose

_SAFER_ROW = 16


class Uncropped(Misshapen):
    """Each group's planes, one after another and uncropped, fill that group's output."""

    def _packed(self, result: Array) -> Array:
        groups, shape = self.conv.groups, (*result.shape[:2], *self.size)
        rows = result.reshape(len(result), groups, -1)
        return poured(rows, prod(shape[1:]) // groups).reshape(shape)

    def compute(self, data: Tensors, grad: Grad) -> Array:
        return add_bias(self._packed(self.conv.forward(data._replace(bias=None))), data.bias)

    def undefined(self, data: Tensors, grad: Grad) -> Array:
        channels = weights_of(data).shape[1] * self.conv.groups
        return ~self._packed(np.ones((len(data.x), channels, *self.conv.size), bool))


class Overlapping(Uncropped):
    """Planes that are too long for their places overwrite each other, in no order that is known."""

    def undefined(self, data: Tensors, grad: Grad) -> Array:
        is_stray = super().undefined(data, grad)
        is_later = np.arange(is_stray.shape[1]) % weights_of(data).shape[1] > 0
        return np.asarray(is_stray | is_later.reshape(-1, *[1] * len(self.size)))


def _is_pointwise_and_cropped(case: ConvTransposeCase) -> bool:
    return not case.is_same and case.is_padded and is_pointwise_and_padded(case)


@cause("pointwise-ignores-padding")
def pointwise_ignores_crop(case: ConvTransposeCase, layer: ConvTranspose) -> Iterator[Variant]:
    if _is_pointwise_and_cropped(case) and layer.axes == case.axes:
        plain = replace(layer, axes=cell_for_cell(case.x_shape[2:]))
        sentence = pointwise_sentence("the uncropped cells fill the output in the order of memory")
        yield Variant(Uncropped(plain, layer.size), sentence)
        if case.out_channels > case.groups and prod(plain.size) > prod(layer.size):
            yield Variant(Overlapping(plain, layer.size), sentence)


def pointwise_overrun(case: ConvTransposeCase, ask: Ask) -> Diagnosis | None:
    """One row that loses a cell at each end is overrun by 8 bytes, which allocators have spare."""
    if not _is_pointwise_and_cropped(case) or prod(case.x_shape[2:]) <= prod(case.y_shape[2:]):
        return None

    def tried(**changes: Any) -> Trial | None:
        if (other := sibling(case, **changes, size=None, output_padding=None)) is None:
            return None
        prepared = Prepared.of(other)
        return prepared.ending_in(ask(other, prepared.data))

    def is_right(trial: Trial | None) -> bool:
        return trial is not None and trial.verdict == "ok"

    others = case.rank - 1
    size = (*[1] * others, _SAFER_ROW)
    keys: Changes = dict.fromkeys(["weights", "bias", "groups", "out_channels", "dilation"])
    keys |= {"size_in": size, "batch": 1, "channels": 1, "pad": [*[[0, 0]] * others, [1, 1]]}
    if (row := tried(**keys)) is None:
        return None
    uncropped = Uncropped(ConvTranspose(cell_for_cell(size), 1), row.case.y_shape[2:])
    if is_right(row) or not Reading((), uncropped, "").reproduces(row.case, row.data, row.outcome):
        return None
    # On one row, a fault of all padding would look the same.
    if not (is_right(tried(**keys, filter=[*[1] * others, 3])) and is_right(tried(pad=0))):
        return None
    sentence = pointwise_sentence("the uncropped cells are more than the output has room for")
    return Diagnosis(("pointwise-ignores-padding",), sentence)


@dataclass(frozen=True)
class MiscountedRows(Misfed):
    """Reads each row of a channels-last input for as many cells as `conv` has windows."""

    ends_in_nan: bool
    """Whether what lies past the input is NaN, as in JavaScript. Otherwise it is stray."""

    def _places(self, x: Array) -> Array:
        images, channels, rows, columns = x.shape
        counted = self.conv.axes[1].windows
        starts = np.arange(images * rows) * columns
        places = (starts[:, None] + np.arange(counted))[..., None] * channels + np.arange(channels)
        return channels_to_front(places.reshape(images, rows, counted, channels))

    def fed(self, data: Tensors) -> Tensors:
        places, memory = self._places(data.x), channels_to_end(data.x).ravel().astype(float)
        past_the_end = np.nan if self.ends_in_nan else 0
        return data._replace(x=poured(memory, places.max(initial=0) + 1, past_the_end)[places])

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        if self.ends_in_nan:
            return super().undefined(data, grad)
        is_stray = self._places(data.x) >= data.x.size
        ones = data.dy if data.dy is None else np.ones_like(data.dy)
        strays = Tensors(is_stray, np.ones_like(weights_of(data)), None, ones)
        return self.conv.compute(strays, grad) > 0


def _miscount(case: ConvTransposeCase) -> tuple[int, str] | None:
    """How long the input's rows are taken to be, if H's window sizes them, and a sentence."""
    if case.rank != 2 or isinstance(case.pad, str):
        return None
    rows, columns = case.axes
    counted = (columns.size + sum(case.pairs[1]) - rows.span) // rows.stride + 1
    if counted == columns.windows or (rows.span, rows.stride) == (columns.span, columns.stride):
        return None
    return counted, (
        f"the input's W is worked out from the output's with H's span of {rows.span} and stride "
        f"of {rows.stride}, so it is taken to have {cells(max(counted, 0))}, not {columns.windows}"
    )


@cause("size-from-first-axis")
def input_sized_from_first_axis(case: ConvTransposeCase, layer: ConvTranspose) -> Iterator[Variant]:
    if case.grad == "input" or layer.axes != case.axes or not (miscount := _miscount(case)):
        return
    counted, sentence = miscount
    rows, columns = layer.axes
    conv = replace(layer, axes=(rows, columns._replace(windows=max(counted, 0))))
    yield Variant(MiscountedRows(conv, ends_in_nan=True), sentence)
    if counted > columns.windows:
        yield Variant(MiscountedRows(conv, ends_in_nan=False), sentence)


def miscounted_gradient_refused(case: ConvTransposeCase) -> Iterator[Refusal]:
    if case.grad and (miscount := _miscount(case)):
        sentence = f"{miscount[1]}, and the gradient is refused"
        roomy = {"size_in": [9, 9], "weights": None, "output_padding": None}
        # Each axis's own settings must work on both, or it is those that are refused.
        alike = [
            {key: getattr(case, key)[axis] for key in ("filter", "stride", "dilation")} | roomy
            for axis in (0, 1)
        ]
        taller = {"size_in": [case.x_shape[2] + 1, case.x_shape[3]]}
        in_words = {"pad": "valid", "output_padding": None}
        yield Refusal("size-from-first-axis", sentence, [{}, taller], [*alike, in_words])
