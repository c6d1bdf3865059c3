"""The keys of resize."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property
from math import ceil, prod
from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, Field

from padcheck.core.case import Case
from padcheck.core.fields import FiniteNumber, PerAxis, one_of, per_axis
from padcheck.core.limits import TENSOR_CELLS, KeyProblem, refuse_above
from padcheck.ops.resize.reference import CoordinateRule, Method, NearestRule, Resize, ResizeAxis

Scale = Annotated[FiniteNumber, Field(gt=0)]
Scales = Annotated[
    tuple[Scale, ...], BeforeValidator(per_axis, json_schema_input_type=Scale | list[Scale])
]
_METHOD = one_of(
    Method, bilinear="linear", trilinear="linear", bicubic="cubic", nearest_neighbor="nearest"
)
_NEAREST = one_of(NearestRule, round_prefer_ceil="round_up", round_prefer_floor="round_down")


class ResizeCase(Case):
    """ONNX Resize's definition, with coordinates in exact arithmetic."""

    spellings: ClassVar[dict[str, str]] = {
        **Case.spellings,
        **dict.fromkeys(["sizes", "output_size"], "size"),
        **dict.fromkeys(["scales", "scale_factor"], "scale"),
        **dict.fromkeys(["mode", "interpolation"], "method"),
        "coordinate_transformation_mode": "coordinates",
        "nearest_mode": "nearest",
        "cubic_coeff_a": "cubic_a",
    }
    axis_keys: ClassVar[dict[str, object]] = {"size": 1, "scale": 1}

    op: Literal["resize"] = "resize"
    size: PerAxis | None = Field(None, description="The output's size. Give this or scale.")
    scale: Scales | None = Field(None, description="The output has floor(size * scale) cells.")
    method: Annotated[Method, _METHOD]
    coordinates: Annotated[CoordinateRule, one_of(CoordinateRule)] = "half_pixel"
    nearest: Annotated[NearestRule, _NEAREST] = "round_up"
    antialias: bool = False
    cubic_a: Annotated[FiniteNumber, Field(ge=-2, le=0)] = -0.75
    exclude_outside: bool = False

    @cached_property
    def axes(self) -> tuple[ResizeAxis, ...]:
        sizes = self.x_shape[2:]
        if self.size is None:
            scales = [Fraction(repr(scale)) for scale in self.scale or ()]
        else:
            scales = [Fraction(new, old) for new, old in zip(self.size, sizes, strict=True)]
        rules = self.method, self.coordinates, self.nearest, self.antialias
        return tuple(
            ResizeAxis(size, scale, *rules, self.cubic_a, self.exclude_outside)
            for size, scale in zip(sizes, scales, strict=True)
        )

    @property
    def filters(self) -> bool:
        """Whether `antialias` does anything: it widens an interpolating kernel when shrinking."""
        shrinks = any(axis.scale < 1 for axis in self.axes)
        return self.antialias and shrinks and self.method in ("linear", "cubic")

    def check(self) -> None:
        if self.size is None and self.scale is None:
            raise KeyProblem("size", "missing; give size or scale")
        if self.size is not None and self.scale is not None:
            raise KeyProblem("scale", "size is given too; keep one of them")
        super().check()
        if self.has_output:
            widest = prod(self.x_shape[:2]) * prod(max(a.size, a.outputs) for a in self.axes)
            refuse_above(TENSOR_CELLS, widest, "shape", "resizing one axis first makes {} cells")
            taps = max(max(a.size, a.outputs) + ceil(1 / a.scale) for a in self.axes)
            refuse_above(TENSOR_CELLS // 16, taps, "shape", "one axis has {} cells")

    def why_no_output(self) -> KeyProblem:
        return KeyProblem("scale", str(super().why_no_output()))

    def output_shape(self) -> tuple[int, ...]:
        return (*self.x_shape[:2], *[axis.outputs for axis in self.axes])

    def layer(self) -> Resize:
        return Resize.along(self.axes)
