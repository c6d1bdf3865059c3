"""jax.image, whose functions take any axes as the spatial ones."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import isclose, isfinite
from typing import NamedTuple

from padcheck.backends.calls.arguments import Constant
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning, refused
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.jax.calls.common import as_pasted
from padcheck.backends.jax.resizing import samples_stay_inside
from padcheck.core.case import Keys
from padcheck.ops.resize.case import exact_scale
from padcheck.ops.resize.reference import CoordinateRule, ResizeAxis

_KERNELS = {
    **dict.fromkeys(["linear", "bilinear", "trilinear", "triangle"], "linear"),
    **dict.fromkeys(["cubic", "bicubic", "tricubic"], "cubic"),
    **dict.fromkeys(["cubic-pytorch", "bicubic-pytorch"], "cubic-pytorch"),
    **{name: name for name in ("lanczos3", "lanczos5", "area")},
}
_RULES: tuple[CoordinateRule, ...] = (
    "half_pixel",
    "align_corners",
    "asymmetric",
    "half_pixel_symmetric",
)
_FLOAT32 = 2**-22
"""Two places that differ by less than this, for each cell of the axis, are one to JAX."""


def _rules(given: Given, methods: dict[str, str]) -> Keys:
    method, antialias = given.word("method", methods), given.flag("antialias")
    keys: Keys = {"op": "resize", "method": method.removesuffix("-pytorch")}
    if method in ("nearest", "area") or (method in ("linear", "cubic-pytorch") and not antialias):
        return keys
    if keys["method"] == "cubic":
        keys["cubic_a"] = -0.5
    return keys | {"antialias": antialias, "exclude_outside": True}


def _take_image(given: Given, touched: Sequence[bool]) -> list[int]:
    """Returns the spatial axes."""
    given.takes_any_axes(touched, channels_last=True)
    given.input("image")
    given.spatial("shape", touched, False)
    return [index for index, axis in enumerate(given.layout) if axis not in "NC"]


def _resize(given: Given) -> Meaning:
    shape = given.cells("shape", len(given.shape), lone=False)
    axes = _take_image(given, [new != old for new, old in zip(shape, given.shape, strict=True)])
    keys = _rules(given, {"nearest": "nearest"} | _KERNELS)
    return Meaning(keys | {"size": [shape[axis] for axis in axes]}, as_pasted(given))


class _Warp(NamedTuple):
    size: int
    outputs: int
    scale: float = 1.0
    translation: float = 0.0

    def place(self, sample: int) -> float:
        return (sample + 0.5 - self.translation) / self.scale - 0.5

    def is_read_by(self, axis: ResizeAxis) -> bool:
        start, step = axis.line()
        if axis.outputs != self.outputs:
            return False
        slack = _FLOAT32 * self.size
        if any(abs(start + n * step - self.place(n)) > slack for n in (0, self.outputs - 1)):
            return False
        if axis.method == "area":
            return axis.coordinates == "half_pixel" and isclose(
                axis.scale, self.scale, rel_tol=_FLOAT32
            )
        squeeze = min(self.scale, 1) if axis.antialias else 1
        return isclose(axis.squeeze, squeeze, rel_tol=_FLOAT32)


def _array(given: Given, name: str, length: int) -> list[float]:
    """JAX takes only an array here, and a pasted call can hold only a list."""
    numbers = given.numbers(name, length, lone=given.loose)
    if not all(map(isfinite, numbers)) or (name == "scale" and min(numbers) <= 0):
        raise given.wrong(name, "finite numbers above 0" if name == "scale" else "finite numbers")
    given.written[name] = Constant(f"jnp.array({numbers})", numbers)
    return numbers


def _warps(given: Given) -> list[_Warp]:
    """One for each axis of the image."""
    count = len(given.shape)
    shape = given.cells("shape", count, lone=False)
    listed = given.cells("spatial_dims", *range(1, count + 1), least=-count, lone=False)
    if max(listed) >= count or len({axis % count for axis in listed}) < len(listed):
        raise given.wrong("spatial_dims", "axes of the input, each once")
    pairs = zip(
        _array(given, "scale", len(listed)), _array(given, "translation", len(listed)), strict=True
    )
    moved = {axis % count: pair for axis, pair in zip(listed, pairs, strict=True)}
    sizes = list(enumerate(zip(given.shape, shape, strict=True)))
    if any(old != new and axis not in moved for axis, (old, new) in sizes):
        raise CallProblem("differs from the input's on an axis that spatial_dims lacks", "shape")
    return [_Warp(old, new, *moved.get(axis, ())) for axis, (old, new) in sizes]


def _sizings(warps: Sequence[_Warp], rules: Keys) -> Iterator[tuple[Keys, list[ResizeAxis]]]:
    """The ways in which a case can size its output, each with the axes that it then has."""
    by_size, by_scale, rounded = [], [], []
    for warp in warps:
        axis = ResizeAxis(warp.size, Fraction(warp.outputs, warp.size), rules["method"])
        by_size.append(axis._replace(antialias=bool(rules.get("antialias"))))
        by_scale.append(by_size[-1]._replace(scale=exact_scale(warp.scale)))
        rounded.append(by_scale[-1]._replace(length=round(warp.size * by_scale[-1].scale)))
    scales = [warp.scale for warp in warps]
    yield {"size": [warp.outputs for warp in warps]}, by_size
    yield {"scale": scales}, by_scale
    yield {"scale": scales, "round_size": True}, rounded


def _scale_and_translate(given: Given) -> Meaning:
    rules, every_axis = _rules(given, _KERNELS), _warps(given)
    touched = [warp != _Warp(warp.size, warp.size) for warp in every_axis]
    warps = [every_axis[axis] for axis in _take_image(given, touched)]
    for rule in _RULES:
        for sizing, sized in _sizings(warps, rules):
            axes = [axis._replace(coordinates=rule) for axis in sized]
            if not all(map(_Warp.is_read_by, warps, axes)):
                continue
            if not all(samples_stay_inside(axis, *axis.line()) for axis in axes):
                raise _no_resize("a sample lies on or past the input's edge, beyond which it is 0")
            return Meaning(rules | sizing | {"coordinates": rule}, as_pasted(given))
    if rules.get("antialias") and any(warp.scale < 1 for warp in warps):
        raise _no_resize("no coordinate rule gives these samples, with a kernel this wide")
    raise _no_resize("with this scale and shape, no coordinate rule gives these samples")


def _no_resize(reason: str) -> CallProblem:
    return CallProblem(f"{reason}; padcheck can't express that as a resize", "translation")


_ENDS = "method, antialias=True, precision='highest'"
FUNCTIONS = {
    "jax.image.resize": Function("resize", f"image, shape, {_ENDS}", _resize),
    "jax.image.scale_and_translate": Function(
        "resize", f"image, shape, spatial_dims, scale, translation, {_ENDS}", _scale_and_translate
    ),
    "jnp.resize": refused("it repeats the flattened cells; jax.image.resize resamples them"),
    "jax.scipy.ndimage.map_coordinates": refused("it samples wherever its coordinates say"),
}
