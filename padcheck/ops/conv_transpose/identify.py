"""Which transposed convolution a black box may be. Its windows lie on the output."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from padcheck.core.black_box import BlackBox, Guess, sampled
from padcheck.core.layer import Array
from padcheck.core.windows import Axis
from padcheck.ops.conv.identify import Weigher, fitted, may_convolve
from padcheck.ops.window.identify import SHORT_AXIS, placements, window_keys


def _table(axis: Axis) -> Array:
    places = np.arange(axis.size)[:, None] + axis.before - np.arange(axis.filter) * axis.dilation
    cells, rest = np.divmod(places, axis.stride)
    return np.where((rest == 0) & (cells >= 0) & (cells < axis.windows), cells, -1)


def _added(axis: Axis) -> int:
    """The output_padding that evens the crop if one does, or else the least that will do."""
    uneven = axis.before - axis.after
    return uneven if 0 <= uneven < max(axis.stride, axis.dilation) else max(-axis.after, 0)


def _axes(box: BlackBox, index: int) -> Iterator[Axis]:
    """Each has the crop as a case states it, so output_padding makes up the rest of its size."""
    cells, size = box.size_in[index], box.size_out[index]
    seen = {cell: box.readers(index, cell) for cell in sampled(cells)}
    for taps, stride, dilation, before in placements(seen, size, cells):
        after = (cells - 1) * stride + (taps - 1) * dilation + 1 - before - size
        axis = Axis(size, taps, stride, dilation, before, after, cells)
        covers = all(cell in axis.cells(w) for w, written in seen.items() for cell in written)
        if covers and _added(axis) < max(stride, dilation):
            yield axis._replace(after=after + _added(axis))


def identify_conv_transpose(box: BlackBox) -> Iterator[Guess]:
    # Only a crop of most of the output could shrink a long axis so.
    sizes = zip(box.size_in, box.size_out, strict=True)
    if any(old > SHORT_AXIS and 3 * new < 2 * old for old, new in sizes) or not may_convolve(box):
        return
    choices = [list(_axes(box, index)) for index in range(box.rank)]
    for oddness, axes, channels in fitted(Weigher(box), choices, _table, in_first=True):
        keys = window_keys(axes)
        keys["output_padding"] = [axis.size - axis.covered_size for axis in axes]
        # At stride 1 it is a convolution with the filter flipped, which is the plainer reading.
        yield Guess([{"op": "conv_transpose", **keys, **channels}], oddness + 0.6)
