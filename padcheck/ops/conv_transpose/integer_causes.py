"""Causes that only quantised transposed convolutions have."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from padcheck.core.cause import Variant, cause
from padcheck.core.dtypes import INTEGERS
from padcheck.core.layer import Array, Tensors
from padcheck.ops.conv.reference import weights_of
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.conv_transpose.reference import ConvTranspose


@dataclass(frozen=True)
class WeightsShuffled(ConvTranspose):
    def forward(self, data: Tensors) -> Array:
        """Each group's [in, out] is transposed as if it were [out, in], and read as [out, in]."""
        w = weights_of(data)
        misread = self.groups, w.shape[1], len(w) // self.groups, -1
        used = w.reshape(misread).swapaxes(1, 2).reshape(misread).swapaxes(1, 2)
        return super().forward(data._replace(w=used.reshape(w.shape)))


@cause("weights-shuffled")
def weights_shuffled(case: ConvTransposeCase, layer: ConvTranspose) -> Iterator[Variant]:
    if case.dtype not in INTEGERS or type(layer) is not ConvTranspose:
        return
    inputs, outputs = case.x_shape[1] // case.groups, case.out_channels // case.groups
    if inputs != outputs and min(inputs, outputs) > 1:
        sentence = (
            f"the weights for {inputs} input and {outputs} output channels are transposed as if "
            f"they were for {outputs} and {inputs}, so channels get each other's filters"
        )
        yield Variant(WeightsShuffled(layer.axes, layer.groups), sentence)
