"""The keys of resize."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from math import floor, prod
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from padcheck.core.case import Case
from padcheck.core.coordinates import Spacing
from padcheck.core.fields import FiniteNumber, PerAxis, one_of, per_axis, plain, word_reader
from padcheck.core.lazy import lazy
from padcheck.core.limits import TENSOR_CELLS, KeyProblem, refuse_above
from padcheck.ops.resize.kernels import RADII
from padcheck.ops.resize.reference import (
    FILTER_METHODS,
    CoordinateRule,
    Method,
    NearestRule,
    Resize,
    ResizeAxis,
)

Scale = Annotated[FiniteNumber, Field(gt=0)]
Scales = Annotated[
    tuple[Scale, ...], BeforeValidator(per_axis, json_schema_input_type=Scale | list[Scale])
]
KeepAspect = Literal["stretch", "not_larger", "not_smaller"]

LONGEST_AXIS = 2**24
LARGEST_DENOMINATOR = 10_000

_read_known_method = word_reader(
    Method,
    bilinear="linear",
    trilinear="linear",
    bicubic="cubic",
    nearest_neighbor="nearest",
    nearest_exact="nearest",
    mitchellcubic="mitchell",
)
_read_rule_name = word_reader(CoordinateRule)
_NEAREST = one_of(NearestRule, round_prefer_ceil="round_up", round_prefer_floor="round_down")


def _read_method(value: object) -> str:
    if isinstance(value, str) and plain(value) == "lanczos":
        raise ValueError(
            "Lanczos filters differ in radius; write lanczos3 (Pillow's), lanczos4 (OpenCV's) "
            "or lanczos5"
        )
    return _read_known_method(value)


def _read_coordinates(value: object) -> str:
    """`align_corners` is a spelling of this key, and its value is true or false."""
    flags = {"true": "align_corners", "false": "half_pixel"}
    return flags.get(str(value).lower()) or _read_rule_name(value)


def exact_scale(scale: float) -> Fraction:
    """The decimal as it is written, or the simple ratio, such as 1/3, that it is the float of."""
    ratio = Fraction(scale).limit_denominator(LARGEST_DENOMINATOR)
    return ratio if float(ratio) == scale else Fraction(repr(scale))


_ratio = lru_cache(maxsize=4096)(Fraction)


def _has(key: str, value: str) -> property:
    return property(lambda case: getattr(case, key) == value)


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
        "align_corners": "coordinates",
        "keep_aspect_ratio_policy": "keep_aspect",
    }
    rival_keys: ClassVar[tuple[str, ...]] = ("size", "scale")
    axis_keys: ClassVar[dict[str, object]] = {"size": 1, "scale": 1}
    opt_ins: ClassVar[tuple[str, ...]] = (
        *FILTER_METHODS,
        "half_pixel_symmetric",
        "keeps_aspect",
        "round_size",
    )

    op: Literal["resize"] = "resize"
    size: PerAxis | None = Field(None, description="The output's size. Give this or scale.")
    scale: Scales | None = Field(None, description="The output has floor(size * scale) cells.")
    method: Annotated[Method, BeforeValidator(_read_method)]
    coordinates: Annotated[CoordinateRule, BeforeValidator(_read_coordinates)] = "half_pixel"
    nearest: Annotated[NearestRule, _NEAREST] = "round_up"
    antialias: bool = False
    cubic_a: Annotated[FiniteNumber, Field(ge=-2, le=0)] = -0.75
    exclude_outside: bool = False
    keep_aspect: Annotated[KeepAspect, one_of(KeepAspect)] = Field(
        "stretch", description="Scales every axis alike, to fit within size or to cover it."
    )
    round_size: bool = Field(
        False, description="Rounds size * scale to the nearest, and a half to the even number."
    )

    lanczos3 = _has("method", "lanczos3")
    lanczos4 = _has("method", "lanczos4")
    lanczos5 = _has("method", "lanczos5")
    box = _has("method", "box")
    hamming = _has("method", "hamming")
    gaussian = _has("method", "gaussian")
    mitchell = _has("method", "mitchell")
    half_pixel_symmetric = _has("coordinates", "half_pixel_symmetric")

    @property
    def keeps_aspect(self) -> bool:
        return self.keep_aspect != "stretch"

    @model_validator(mode="before")
    @classmethod
    def _nearest_exact_keeps_its_rules(cls, keys: Any) -> Any:
        if isinstance(keys, dict) and plain(str(keys.get("method"))) == "nearestexact":
            rules = {
                "coordinates": ("half_pixel", "false"),
                "nearest": ("round_up", "round_prefer_ceil"),
            }
            for key, words in rules.items():
                if key in keys and plain(str(keys[key])) not in map(plain, words):
                    means = f"nearest-exact means {key}: {words[0]}"
                    raise KeyProblem(key, f"{means}; remove this key, or write method: nearest")
        return keys

    @lazy
    def axes(self) -> tuple[ResizeAxis, ...]:
        axes = []
        for size, scale in zip(self.x_shape[2:], self._scales(), strict=True):
            length = None
            if self.keeps_aspect:
                length = floor(size * scale + Fraction(1, 2))
            elif self.round_size:
                length = round(size * scale)
            axes.append(self._axis(size, scale, length))
        return tuple(axes)

    def _axis(self, size: int, scale: Fraction, length: int | None = None) -> ResizeAxis:
        rules = self.method, self.coordinates, self.nearest, self.antialias
        return ResizeAxis(size, scale, *rules, self.cubic_a, self.exclude_outside, length)

    def sampling(self, index: int) -> tuple[ResizeAxis, Spacing] | None:
        """One axis without the cost of the others, if its own two sizes settle it."""
        if self.size is None or self.keeps_aspect:
            return None
        size = self.x_shape[2 + index]
        axis = self._axis(size, _ratio(self.size[index], size))
        return axis, axis.windows() if axis.method == "area" else axis.spacing()

    def _scales(self) -> list[Fraction]:
        if self.size is None:
            return [exact_scale(scale) for scale in self.scale or ()]
        ratios = list(map(_ratio, self.size, self.x_shape[2:]))
        if self.keeps_aspect:
            return [min(ratios) if self.keep_aspect == "not_larger" else max(ratios)] * self.rank
        return ratios

    @property
    def filters(self) -> bool:
        """Whether `antialias` does anything: it widens an interpolating kernel when shrinking."""
        return self.antialias and self.method in RADII and any(a.direction < 0 for a in self.axes)

    def check(self) -> None:
        if self.size is None and self.scale is None:
            raise KeyProblem("size", "missing; give size or scale")
        if self.size is not None and self.scale is not None:
            raise KeyProblem("scale", "size is given too; keep one of them")
        if self.keeps_aspect and self.size is None:
            raise KeyProblem("keep_aspect", "applies only to size; remove it, or give size")
        if self.round_size and self.scale is None:
            raise KeyProblem("round_size", "applies only to scale; remove it, or give scale")
        super().check()
        if self.has_output:
            widest = prod(self.x_shape[:2]) * prod(max(a.size, a.outputs) for a in self.axes)
            refuse_above(TENSOR_CELLS, widest, "shape", "resizing one axis first makes {} cells")
            longest = max(max(axis.size, axis.outputs) for axis in self.axes)
            refuse_above(LONGEST_AXIS, longest, "shape", "one axis has {} cells")

    def why_no_output(self) -> KeyProblem:
        return KeyProblem("size" if self.size else "scale", str(super().why_no_output()))

    def output_shape(self) -> tuple[int, ...]:
        if self.size is not None and not self.keeps_aspect:
            return (*self.x_shape[:2], *self.size)
        return (*self.x_shape[:2], *[axis.outputs for axis in self.axes])

    def layer(self) -> Resize:
        return Resize.along(self.axes)

    def rearranged(self, layout: str) -> Self:
        # A row has no aspect to keep, and an added axis would give it one.
        if self.rank == 1 and self.keeps_aspect:
            return self.model_copy(update={"keep_aspect": "stretch"}).rearranged(layout)
        return super().rearranged(layout)
