"""Which cells each window reads on one axis, cut down to what a picture can show."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from padcheck.core.layer import Layer, Tensors
from padcheck.core.sampling import Resample
from padcheck.core.windows import Axis
from padcheck.ops.conv.reference import Conv
from padcheck.ops.crop.reference import CropAndResize
from padcheck.ops.pad.reference import Pad
from padcheck.ops.pool.causes import Underfilled
from padcheck.ops.pool.reference import Pool

Place = Literal["cell", "padding", "outside"]


class Windows(NamedTuple):
    """One layer's windows on one axis."""

    size: int
    before: int
    after: int
    length: int
    positions: Callable[[int], Sequence[int]]

    def place(self, position: int) -> Place:
        if 0 <= position < self.size:
            return "cell"
        return "padding" if -self.before <= position < self.size + self.after else "outside"


class Track(NamedTuple):
    label: str
    windows: Windows
    rows: dict[int, list[int]]
    """The positions that each shown window reads."""


class Drawing(NamedTuple):
    columns: list[int]
    """The positions shown, in order. They have gaps where the axis is long."""
    tracks: list[Track]


def windows_of(layer: Layer, index: int, box: int = 0) -> Windows | None:
    """For a transposed convolution, a window is the output cells that one input cell reaches."""
    if isinstance(layer, Underfilled):
        return windows_of(layer.small, index)
    if isinstance(layer, Conv | Pool):
        axis = layer.axes[index]
        if isinstance(axis, Axis):
            return Windows(axis.size, axis.before, axis.after, max(axis.windows, 0), axis.cells)
        starts, stops = axis.bounds()
        return Windows(axis.size, 0, 0, axis.windows, lambda i: range(starts[i], stops[i]))
    if isinstance(layer, CropAndResize):
        sampler = windows_of(layer.boxes[box].sampler, index)
        assert sampler is not None
        inside = np.asarray(layer.boxes[box].inside.any(axis=1 - index))
        return sampler._replace(positions=lambda i: sampler.positions(i) if inside[i] else ())
    if isinstance(layer, Resample):
        size, cells, weights = layer.taps[index]
        return Windows(size, 0, 0, len(cells), lambda i: cells[i][abs(weights[i]) > 1e-5].tolist())
    if isinstance(layer, Pad):
        size, (before, after) = layer.input_size[index], layer.pairs[index]
        one_axis = Pad((size,), ((before, after),), layer.mode, np.nan)
        source = one_axis.forward(Tensors(np.arange(size)[None, None])).ravel()
        source = np.where(np.isnan(source), np.arange(len(source)) - before, source).astype(int)
        return Windows(size, before, after, len(source), lambda i: [int(source[i])])
    return None


def draw(
    layers: Mapping[str, Layer],
    index: int,
    focus: int | None,
    rows: int,
    columns: int,
    box: int = 0,
) -> Drawing:
    """The first layer is the reference. Centres on the first window that differs, or on `focus`."""
    found = {label: windows_of(layer, index, box) for label, layer in layers.items()}
    drawn = {label: windows for label, windows in found.items() if windows}
    right = next(iter(drawn.values()))
    longest = max(windows.length for windows in drawn.values())
    compared = range(longest if len(drawn) > 1 else 0)
    focus = next((i for i in compared if _differs(list(drawn.values()), i)), focus or 0)
    first = max(min(focus - rows // 2, longest - rows), 0)
    tracks = [
        Track(
            label, w, {i: list(w.positions(i)) for i in range(first, min(first + rows, w.length))}
        )
        for label, w in drawn.items()
    ]
    read = {position for track in tracks for row in track.rows.values() for position in row}
    centre = next((t.rows[focus][0] for t in tracks if t.rows.get(focus)), right.size - 1)
    around = range(
        max(centre - columns, -right.before), min(centre + columns, right.size + right.after)
    )
    # Cells that are read come first, then the rest of the neighbourhood.
    nearest = sorted(read | set(around), key=lambda place: (place not in read, abs(place - centre)))
    return Drawing(sorted(nearest[:columns]), tracks)


def _differs(layers: list[Windows], window: int) -> bool:
    reads = {tuple(each.positions(window)) if window < each.length else None for each in layers}
    return len(reads) > 1
