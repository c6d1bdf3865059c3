"""The keys of crop_and_resize."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from padcheck.core.case import Case, Keys
from padcheck.core.coordinates import Coordinates, Spacing
from padcheck.core.fields import FiniteNumber, NotEmpty, Number, Offset, OneOrMore, PerAxis, one_of
from padcheck.core.layout import channels_first_shape, spatial_axes
from padcheck.core.limits import BOXES
from padcheck.core.sampling import Resample, Taps
from padcheck.core.text import counted
from padcheck.ops.crop.reference import Box, CropAndResize, CropMethod, axis_of, box_spacing
from padcheck.ops.resize.reference import ResizeAxis

Corner = Annotated[FiniteNumber, Field(ge=-1000, le=1000)]
Corners = tuple[Corner, Corner, Corner, Corner]

LISTED_BOXES = 4
"""In a description or an explanation."""


def _read_boxes(value: object) -> object:
    if not isinstance(value, list | tuple) or not value:
        return value
    boxes = value if isinstance(value[0], list | tuple) else [value]
    if len(boxes) > BOXES:
        raise ValueError(f"{len(boxes):,} boxes, past the limit of {BOXES:,}; use fewer")
    if any(not isinstance(box, list | tuple) or len(box) != 4 for box in boxes):
        raise ValueError("a box needs four numbers; write [y1, x1, y2, x2]")
    return boxes


@lru_cache(maxsize=256)
def _as_written(end: float) -> Fraction:
    return Fraction(repr(end))


def _spacing(ends: tuple[float, ...], size: int, samples: int) -> Spacing:
    return box_spacing(_as_written(ends[0]), _as_written(ends[1]), size, samples)


@lru_cache(maxsize=8)
def _taps(ends: tuple[float, ...], size: int, samples: int, method: CropMethod) -> Taps:
    at = _spacing(ends, size, samples).samples(samples)
    return axis_of(size, method).taps_at(at).read_only()


def _is_on_image(corners: Corners) -> bool:
    return min(corners) >= 0 and max(corners) <= 1


class CropAndResizeCase(Case):
    """Samples each box on a grid that runs from corner to corner, as TensorFlow defines it."""

    spellings: ClassVar[dict[str, str]] = {
        **Case.spellings,
        "crop_size": "size",
        "box_ind": "box_indices",
        "extrapolation_value": "extrapolation",
    }
    axis_keys: ClassVar[dict[str, object]] = {"size": 1}

    op: Literal["crop_and_resize"] = "crop_and_resize"
    boxes: Annotated[
        tuple[Corners, ...],
        BeforeValidator(_read_boxes, json_schema_input_type=Corners | list[Corners]),
        NotEmpty,
    ] = Field(description="[y1, x1, y2, x2], where 0 is the first cell and 1 the last.")
    box_indices: Annotated[tuple[Offset, ...], OneOrMore] = Field(
        (), validate_default=True, description="The image of each box; the first if left out."
    )
    size: PerAxis = Field(description="The height and width of each crop.")
    method: Annotated[CropMethod, one_of(CropMethod, bilinear="linear")] = "linear"
    extrapolation: Number = Field(0.0, description="The value of a sample outside the image.")

    @field_validator("layout")
    @classmethod
    def _two_axes(cls, layout: str) -> str:
        if spatial_axes(layout) != "HW":
            raise ValueError("crop_and_resize needs an image; use HW, NHWC or NCHW, with H = 1")
        return layout

    @field_validator("box_indices")
    @classmethod
    def _one_image_each(cls, indices: tuple[int, ...], info: ValidationInfo) -> tuple[int, ...]:
        keys = info.data
        boxes = len(keys.get("boxes", indices))
        if indices and len(indices) != boxes:
            given = (
                f"{counted(len(indices), 'index', 'indices')} for {counted(boxes, 'box', 'boxes')}"
            )
            raise ValueError(f"{given}; give one for each")
        if indices and "shape" in keys and "layout" in keys:
            last = channels_first_shape(keys["shape"], keys["layout"])[0] - 1
            if max(indices) > last:
                raise ValueError(f"there is no image {max(indices)}; use 0 to {last}")
        return indices or (0,) * boxes

    def settings(self) -> Keys:
        if len(self.boxes) <= LISTED_BOXES:
            return super().settings()
        return super().settings() | {"boxes": f"({len(self.boxes):,})", "box_indices": "(as many)"}

    def output_shape(self) -> tuple[int, ...]:
        return (len(self.boxes), self.x_shape[1], *self.size)

    def line(self, box: int, axis: int) -> tuple[Fraction, Fraction]:
        """The start and step of one box's samples, from the decimals as written."""
        return self._spacing(box, axis).start_and_step()

    def _spacing(self, box: int, axis: int) -> Spacing:
        return _spacing(self.boxes[box][axis::2], self.x_shape[2 + axis], self.size[axis])

    def coordinates(self, box: int) -> list[Coordinates]:
        return [self._spacing(box, axis).samples(self.size[axis]) for axis in (0, 1)]

    def sampling(self, axis: int) -> tuple[ResizeAxis, Spacing] | None:
        """Of the first box, if none of its samples can get the extrapolation value."""
        if not _is_on_image(self.boxes[0]):
            return None
        return axis_of(self.x_shape[2 + axis], self.method), self._spacing(0, axis)

    def _box(self, number: int) -> Box:
        corners, image, sizes = self.boxes[number], self.box_indices[number], self.x_shape[2:]
        if not _is_on_image(corners):
            return Box.at(image, self.coordinates(number), sizes, self.method)
        taps = [_taps(corners[i::2], sizes[i], self.size[i], self.method) for i in (0, 1)]
        return Box(image, Resample(tuple(taps)), None)

    def layer(self) -> CropAndResize:
        boxes = map(self._box, range(len(self.boxes)))
        return CropAndResize(tuple(boxes), float(np.float32(self.extrapolation)))

    def layer_at(self, coordinates: list[list[Coordinates]]) -> CropAndResize:
        pairs = zip(self.box_indices, coordinates, strict=True)
        boxes = tuple(Box.at(image, at, self.x_shape[2:], self.method) for image, at in pairs)
        return CropAndResize(boxes, float(np.float32(self.extrapolation)))
