"""Causes in resizing that no rule gives: a kernel's own weights, and its rounding."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from math import ceil, floor

import numpy as np

from padcheck.core.cause import Variant, cause, on_some_axes, swapped
from padcheck.core.coordinates import Coordinates
from padcheck.core.layer import Array
from padcheck.core.sampling import Resample, Taps, clamped
from padcheck.core.windows import AdaptiveAxis
from padcheck.ops.pool.reference import AvgPool
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.resize.reference import Resize, ResizeAxis, nearest_cells
from padcheck.ops.resize.size_causes import PRECISIONS, keeps_size

TABLE_STEPS = 1024
TIE_MARGIN = 1e-6


@cause("area-whole-cells")
def area_whole_cells(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if case.method == "area" and layer.size == case.y_shape[2:] and not keeps_size(layer):
        numbered = enumerate(case.axes, 1)
        axes = tuple(AdaptiveAxis(a.size, a.outputs, case.rank - place) for place, a in numbered)
        sentence = "area counts every cell that a window touches in full, as an adaptive pool does"
        yield Variant(AvgPool(axes), sentence)


def _box_taps(axis: ResizeAxis) -> Taps:
    """In float64, which settles the centres that lie on a window's end."""
    step = axis.scale.denominator / axis.scale.numerator
    if axis.method == "box" and not axis.is_exact:
        # The length of the part that is sampled comes as a float32.
        step = float(np.float32(axis.outputs * step)) / axis.outputs
    width = max(step, 1)
    middles = np.arange(0.5, axis.outputs)[:, None] * step
    first, end = (np.floor(middles + side * width + 0.5) for side in (-0.5, 0.5))
    cells = first + np.arange(ceil(width) + 1.0)
    offsets = (cells - middles + 0.5) * (1 / width)
    inside = (offsets > -0.5) & (offsets <= 0.5) & (cells < np.minimum(end, axis.size))
    weights = inside / np.maximum(np.add.reduce(inside, 1, keepdims=True), 1)
    return Taps(axis.size, clamped(cells.astype(int), axis.size), weights)


def _keeps_one_cell(axis: ResizeAxis) -> bool:
    """Then area has the same taps by either rule."""
    return axis.method == "area" and axis.size == axis.outputs == axis.scale == 1


@cause("area-by-centres")
def area_by_centres(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if case.method == "area" and not keeps_size(layer):
        sentence = (
            "area counts a cell in full if its centre is in the window, and otherwise not at all"
        )
        if any(axis.direction > 0 for axis in layer.axes):
            sentence += ", and it enlarges by copying the nearest cell"
        taps = [a.taps() if _keeps_one_cell(a) else _box_taps(a) for a in layer.axes]
        yield Variant(Resample(tuple(taps)), sentence)


def _cells_read(taps: Taps) -> Array:
    """The first and the last cell that each output reads."""
    read = taps.weights > 0
    first, last = np.where(read, taps.cells, taps.size), np.where(read, taps.cells, -1)
    return np.stack([first.min(1), last.max(1)], 1)


def _boxes_tile(axis: ResizeAxis) -> bool:
    """Whether the samples are the middles of boxes laid end to end, as `_box_taps` takes them."""
    start, step = axis.line()
    centred = step == 1 / axis.scale and start == (step - 1) / 2
    return axis.method == "box" and centred and (axis.antialias or step <= 1)


@cause("tie-rounding")
def box_tie_rounding(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if case.method != "box" or min(layer.size) < 1 or not all(map(_boxes_tile, layer.axes)):
        return
    changes = {}
    for index, axis in enumerate(layer.axes):
        taps = _box_taps(axis)
        got, right = _cells_read(taps), _cells_read(layer.taps[index])
        for box, end in np.argwhere(got != right)[:1]:
            cell = min(got[box, end], right[box, end]) + end
            sentence = (
                f"cell {cell} lies exactly on an end of box {case.axis_names[index]}={box}, and "
                "floating point tips it to the other side"
            )
            changes[index] = taps, sentence
    yield from on_some_axes(case, changes, lambda new: Resample(swapped(layer.taps, new)))


def _first_cells(axis: ResizeAxis) -> Array:
    """Of each window, as float64 has them."""
    return (np.arange(axis.outputs) * (1 / float(axis.scale))).astype(int)


def _two_cell_taps(axis: ResizeAxis) -> Taps:
    """The first cell of each window gets its overlap, and the next cell gets all the rest."""
    scale, windows = float(axis.scale), np.arange(axis.outputs)[:, None]
    first = _first_cells(axis)[:, None]
    rest = np.maximum((windows + 1 - (first + 1) * scale).astype(np.float32), 0) % 1
    weights = np.concatenate([1 - rest, rest], 1, dtype=float)
    return Taps(axis.size, clamped(first + np.arange(2), axis.size), weights)


@cause("area-two-cells")
def area_two_cells(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if case.method == "area" and {axis.direction for axis in layer.axes} >= {-1, 1}:
        scales = [axis.scale for axis in layer.axes]
        shrinks, grows = (case.axis_names[scales.index(pick(scales))] for pick in (min, max))
        sentence = (
            f"with {grows} growing, area blends only the first two cells of each window on "
            f"{shrinks}, which is {float(1 / min(scales)):.4g} cells long"
        )
        yield Variant(Resample(tuple(map(_two_cell_taps, layer.axes))), sentence)


@cause("tie-rounding")
def area_tie_rounding(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if case.method != "area" or any(axis.direction < 0 for axis in layer.axes):
        return
    pairs = zip(layer.axes, layer.taps, strict=True)
    if any(a.size > 1 and np.count_nonzero(_first_cells(a) < t.cells[:, 0]) for a, t in pairs):
        taps = tuple(map(_two_cell_taps, layer.axes))
        for name, got, right in zip(case.axis_names, taps, layer.taps, strict=True):
            early = (got.cells[:, 0] < right.cells[:, 0]) & (got.weights[:, 0] == 1)
            for window in np.flatnonzero(early)[:1]:
                start = right.cells[window, 0]
                sentence = (
                    f"window {name}={window} starts at exactly {start}, and floating point tips "
                    f"it to cell {start - 1}"
                )
                yield Variant(Resample(taps), sentence)
                return


def _is_recentred(axis: ResizeAxis) -> bool:
    """Then its samples start neither at 0 nor where half_pixel's do."""
    return axis.coordinates == "half_pixel_symmetric" and not axis.is_exact


def _float32_places(axis: ResizeAxis) -> Array:
    if _is_recentred(axis):
        return next(_recentred_places(axis))
    start, step = axis.line()
    half = np.float32(0.5 if start else 0)
    return np.asarray((np.arange(axis.outputs, dtype=np.float32) + half) * np.float32(step) - half)


@cause("cubic-table")
def cubic_table(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if case.method != "cubic" or case.filters or layer.axes[0].placement:
        return
    samples, sentences = [], []
    for name, axis in zip(case.axis_names, layer.axes, strict=True):
        stepped = np.rint(_float32_places(axis).astype(float) * TABLE_STEPS) / TABLE_STEPS
        exact = axis.samples()
        places = exact.whole + exact.part
        samples.append(Coordinates.of(stepped))
        if axis.size > 1:
            sentences += [
                f"cubic weights come from a table with {TABLE_STEPS} steps to a cell, so sample "
                f"{name}={sample} is read at {stepped[sample]:.7g}, not {places[sample]:.7g}"
                for sample in np.flatnonzero(stepped != places)[:1]
            ]
    if sentences:
        taps = tuple(map(ResizeAxis.taps_at, layer.axes, samples))
        yield Variant(Resample(taps), sentences[0])


def _fixed_point_places(axis: ResizeAxis) -> Array:
    """With 16 bits after the point, and a start that is one bit lower on an odd length."""
    start, step = axis.line()
    stride = floor(step * 2**16 + Fraction(1, 2))
    first = stride // 2 - axis.size % 2 - 2**15 if start else 0
    return np.asarray((first + stride * np.arange(axis.outputs, dtype=float)) / 2**16)


def _recentred_places(axis: ResizeAxis) -> Iterator[Array]:
    """ONNX's formula for half_pixel_symmetric, with the scale and the sum in each precision."""
    for stored, real in product(PRECISIONS, repeat=2):
        scale, size = stored(axis.scale), stored(axis.size)
        offset = size / 2 * (1 - stored(axis.outputs) / (scale * size))
        centres = np.arange(axis.outputs, dtype=real) + real(0.5)
        places = real(offset) + centres / real(scale) - real(0.5)
        yield places
        yield places.astype(np.float32)


def _rounded_places(axis: ResizeAxis) -> Iterator[Array]:
    """The ways in which kernels work out where a nearest sample lies."""
    start, step = axis.line()
    for real in PRECISIONS:
        half = real(0.5 if start else 0)
        centres = np.arange(axis.outputs, dtype=real) + half
        inverse = real(1 / step) if step else real(np.inf)
        steps = np.full(axis.outputs, real(step))
        steps[:1] *= half
        scaled = centres * real(step), centres / inverse, centres * (1 / inverse), steps.cumsum()
        from_first = np.arange(axis.outputs, dtype=real) * real(step) + half * real(step)
        by_stored_scale = centres / real(np.float32(inverse))
        for places in (*scaled, from_first, by_stored_scale):
            yield places - half
            # As when a kernel floors the centre, and subtracts nothing.
            yield places.astype(float) - half
        # A kernel that counts a near miss as a tie still tips those that miss by more.
        places = centres / inverse - half
        ties = np.floor(places) + 0.5
        yield np.where(abs(places - ties) <= TIE_MARGIN, ties, places)
    yield _fixed_point_places(axis)


def _can_tip(axis: ResizeAxis) -> bool:
    """Whether any sample lies within rounding of where the rule changes from cell to cell."""
    boundary = 0.5 if axis.nearest.startswith("round") else 0
    parts = axis.samples().part
    distances = abs((parts - boundary + 0.5) % 1 - 0.5)
    return bool((distances < (axis.outputs + axis.size) / 2**16).any())


@cause("tie-rounding")
def nearest_tie_rounding(case: ResizeCase, layer: Resize) -> Iterator[Variant]:
    if case.method != "nearest" or layer.axes[0].placement or not any(map(_can_tip, layer.axes)):
        return
    seen = set()
    formulas = _recentred_places if any(map(_is_recentred, layer.axes)) else _rounded_places
    # An axis of one cell has no other to tip a sample to.
    axes = {index: axis for index, axis in enumerate(layer.axes) if axis.size > 1}
    for formula in zip(*map(formulas, axes.values()), strict=True):
        changes: dict[int, tuple[Taps, str]] = {}
        for (index, axis), places in zip(axes.items(), formula, strict=True):
            taps = Taps.copying(axis.size, nearest_cells(Coordinates.of(places), axis.nearest))
            right = layer.taps[index]
            for sample in (taps.cells != right.cells).nonzero()[0][:1]:
                start, step = axis.line()
                sentence = (
                    f"sample {case.axis_names[index]}={sample} lies at "
                    f"{float(start + int(sample) * step):.10g}, and rounding tips it "
                    f"to cell {taps.cells[sample, 0]}, not {right.cells[sample, 0]}"
                )
                changes[index] = taps, sentence
        picks = tuple((index, hash(taps.cells.tobytes())) for index, (taps, _) in changes.items())
        if picks not in seen:
            seen.add(picks)
            yield from on_some_axes(case, changes, lambda new: Resample(swapped(layer.taps, new)))
