"""Causes in cropping."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np

from padcheck.core.cause import Variant, cause, cells, on_some_axes, swapped
from padcheck.core.coordinates import Coordinates
from padcheck.core.layer import Array, Grad, Layer, Tensors
from padcheck.ops.crop.case import CropAndResizeCase
from padcheck.ops.crop.reference import CropAndResize, on_image
from padcheck.ops.resize.reference import nearest_cells

# The orders in which kernels work out a sample's place, from the box's ends a and b, the image's
# last cell n, the last sample m, and the samples' numbers i.
_CROP_FORMULAS: tuple[Callable[..., Array], ...] = (
    lambda a, b, n, m, i: a * n + i * ((b - a) * n / m),
    lambda a, b, n, m, i: a * n + i * (b - a) * n / m,
    lambda a, b, n, m, i: a * n + i * ((b - a) * (n / m)),
    # A fused multiply-add rounds once.
    lambda a, b, n, m, i: (float(a * n) + i.astype(float) * float((b - a) * n / m)).astype(i.dtype),
    lambda a, b, n, m, i: (float(a * n) + i.astype(float) * float((b - a) * (n / m))).astype(
        i.dtype
    ),
)


def _float_crop_places(case: CropAndResizeCase) -> Iterator[tuple[str, list[list[Array]]]]:
    """By precision and formula: each box's sample places on each axis."""
    stored = np.array(case.boxes, np.float32)
    for boxes, formula in product(
        [stored, stored.astype(float), np.array(case.boxes)], _CROP_FORMULAS
    ):
        real = boxes.dtype.type
        places: list[list[Array]] = [[] for _ in boxes]
        for (box, own), axis in product(zip(boxes, places, strict=True), (0, 1)):
            ends, last, samples = box[axis::2], real(case.x_shape[2 + axis] - 1), case.size[axis]
            if samples == 1:
                own.append(np.array([real(0.5) * ends.sum() * last]))
            else:
                own.append(formula(*ends, last, real(samples - 1), np.arange(samples, dtype=real)))
        yield str(boxes.dtype), places


def _crop_rounding(case: CropAndResizeCase, at_edge: bool) -> Iterator[Variant]:
    exact = [case.coordinates(box) for box in range(len(case.boxes))]
    for precision, places in _float_crop_places(case):
        rounded = [[Coordinates.of(axis) for axis in box] for box in places]
        edges, ties = [], []
        for box, axis in product(range(len(exact)), (0, 1)):
            right, got, size = exact[box][axis], rounded[box][axis], case.x_shape[2 + axis]
            inside = on_image(right, size)
            edges += [(box, axis, i) for i in np.flatnonzero(inside != on_image(got, size))[:1]]
            if case.method == "nearest":
                moved = nearest_cells(right, "round_up") != nearest_cells(got, "round_up")
                ties += [(box, axis, i) for i in np.flatnonzero(moved & inside)[:1]]
        for box, axis, sample in edges[:1] if at_edge else [] if edges else ties[:1]:
            right = exact[box][axis]
            detail = f"{places[box][axis][sample]!s} in {precision}"
            place = f"{right.whole[sample] + right.part[sample]:.10g}"
            sentence = (
                f"sample {'HW'[axis]}={sample} lies at {place} but is rounded to {detail}, so it "
            )
            if not at_edge:
                sentence += "takes the other of two equally near cells"
            elif on_image(right, case.x_shape[2 + axis])[sample]:
                sentence += "falls off the image and gets the extrapolation value"
            else:
                sentence += "counts as on the image"
            yield Variant(case.layer_at(rounded), sentence, detail=detail)


@cause("edge-rounding")
def edge_rounding(case: CropAndResizeCase, layer: CropAndResize) -> Iterator[Variant]:
    return _crop_rounding(case, at_edge=True)


@cause("tie-rounding")
def crop_tie_rounding(case: CropAndResizeCase, layer: CropAndResize) -> Iterator[Variant]:
    if case.method == "nearest":
        yield from _crop_rounding(case, at_edge=False)


@dataclass(frozen=True, eq=False)
class LosingBoxes(CropAndResize):
    lost: tuple[int, ...] = ()
    """The boxes that come out as 0, or with `garbled` as anything."""
    garbled: bool = False

    def forward(self, data: Tensors) -> Array:
        y = super().forward(data)
        y[list(self.lost)] = 0
        return y

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        garbled = np.isin(range(len(self.boxes)), self.lost) & self.garbled
        return np.logical_or(super().undefined(data, grad), garbled.reshape(-1, 1, 1, 1))


@cause("box-index-ignored")
def box_index_ignored(case: CropAndResizeCase, layer: CropAndResize) -> Iterator[Variant]:
    images = case.x_shape[0]
    moved = [n for n, box in enumerate(layer.boxes) if box.image != n]
    if moved and images > 1 and not case.grad:
        boxes = tuple(box._replace(image=n % images) for n, box in enumerate(layer.boxes))
        past_the_batch = tuple(range(images, len(boxes)))
        sentence = (
            f"each box is cut from the image of its own number, so box {moved[0]} reads image "
            f"{moved[0]}, not {layer.boxes[moved[0]].image}"
        )
        yield Variant(LosingBoxes(boxes, layer.extrapolation, past_the_batch, True), sentence)


@cause("box-index-limited")
def box_index_limited(case: CropAndResizeCase, layer: CropAndResize) -> Iterator[Variant]:
    lost = tuple(n for n, box in enumerate(layer.boxes) if box.image >= len(layer.boxes))
    if lost and not case.grad:
        sentence = (
            f"box {lost[0]}'s index of {layer.boxes[lost[0]].image} is checked against the number "
            f"of boxes, {len(layer.boxes)}, not of images, so the box is never written"
        )
        yield Variant(LosingBoxes(layer.boxes, layer.extrapolation, lost), sentence)


def _passes_for_a_copy(case: CropAndResizeCase, box: Array) -> bool:
    """The test for a shortcut. It looks at too little, and in float32."""
    top, left, bottom, right = box
    (height, width), (rows, columns) = np.array(case.x_shape[2:], np.float32), case.size
    is_as_wide = 0 <= left < right and 1 + (right - left) * (width - 1) == columns <= width
    if not is_as_wide or case.method == "nearest":
        return bool(is_as_wide)
    row = (top + bottom) * (height - 1) / 2
    if rows > 1:
        row = top * height + (bottom - top) * (height - 1) / (rows - 1)
    return bool(row % 1 == 0 and left * (width - 1) % 1 == 0)


@cause("crop-rows-copied")
def crop_rows_copied(case: CropAndResizeCase, layer: CropAndResize) -> Iterator[Variant]:
    boxes = enumerate(np.array(case.boxes, np.float32))
    if case.grad or not (copied := [n for n, box in boxes if _passes_for_a_copy(case, box)]):
        return
    _, places = next(_float_crop_places(case))
    at, moved = [[Coordinates.of(axis) for axis in box] for box in places], []
    for box in copied:
        rows, columns = places[box]
        # A row off the image stays so, since that is tested before it is rounded down.
        floored = np.where(on_image(at[box][0], case.x_shape[2]), np.floor(rows), rows)
        read = np.floor(rows + 0.5) if case.method == "nearest" else rows
        if (floored != read)[floored != rows].any() or columns[0] != 0:
            moved.append(box)
        at[box] = [Coordinates.of(floored), Coordinates.of(np.arange(len(columns)))]
    if moved:
        sentence = (
            f"box {moved[0]} is as wide as its crop, so rows are copied as they are: from the "
            "image's first column, and with each sample's H rounded down"
        )
        yield Variant(case.layer_at(at), sentence)


@cause("box-ignored-at-same-size")
def box_ignored_at_same_size(case: CropAndResizeCase, layer: CropAndResize) -> Iterator[Variant]:
    boxes, changes = range(len(case.boxes)), {}
    for index, (name, size) in enumerate(zip(case.axis_names, case.x_shape[2:], strict=True)):
        if size == case.size[index]:
            sentence = f"{name} keeps its {cells(size)}, so it is copied whole, whatever the box"
            changes[index] = Coordinates.exact(Fraction(0), Fraction(1), size), sentence

    def build(whole: dict[int, Coordinates]) -> Layer:
        return case.layer_at([list(swapped(case.coordinates(box), whole)) for box in boxes])

    return on_some_axes(case, changes, build)
