"""How two models' convolutions differ, whatever their weights."""

from __future__ import annotations

from collections.abc import Iterator

from padcheck.core.compound import Compound, Contrast
from padcheck.ops.conv.case import ConvCase, Convolution
from padcheck.ops.pad.contrast import Filling, filling_contrast, filling_of
from padcheck.ops.window.contrast import Windows, geometry_contrasts


def conv_contrasts(a: Compound, b: Compound) -> Iterator[Contrast]:
    ours, theirs = a.main, b.main
    if not isinstance(ours, Convolution) or not isinstance(theirs, Convolution):
        return
    own, other = Windows(a, ours), Windows(b, theirs)
    yield from geometry_contrasts(own, other)
    if isinstance(ours, ConvCase) and isinstance(theirs, ConvCase):
        fillings = [
            filling_of(compound.before) or Filling(conv.pad_mode)
            for compound, conv in ((a, ours), (b, theirs))
        ]
        if own.reads_outside and other.reads_outside and fillings[0] != fillings[1]:
            yield filling_contrast(*fillings)
