"""A resize in jax.image: `resize` takes a size, and `scale_and_translate` any other sampling."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from padcheck.backends.call import Call, Form, arguments, require, require_covered
from padcheck.backends.resizing import coordinate_rule, method_named, size_for_api_without_scale
from padcheck.core.layer import Tensors
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.resize.reference import ResizeAxis

_METHODS = {name: name for name in ("nearest", "linear", "cubic", "area", "lanczos3", "lanczos5")}
_HALF = Fraction(1, 2)


def resize_call(case: ResizeCase, data: Tensors, facts: Mapping[str, Any]) -> Call:
    method, rule = _method(case, facts), coordinate_rule(case)
    form = Form(case.channels_last)
    options = {"antialias": case.antialias or method == "area"}
    is_exact = all(axis.is_exact for axis in case.axes)
    if method == "nearest" or (is_exact and rule == "half_pixel"):
        require(rule == "half_pixel", "nearest has only half-pixel coordinates")
        shape = tuple(form.shape([*case.x_shape[:2], *size_for_api_without_scale(case)]))
        call = arguments("x", shape, f'"{method}"', **options)
        return Call.of(f"y = jax.image.resize({call})", data, form)
    warps = [_warp(axis._replace(coordinates=rule)) for axis in case.axes]  # type: ignore[arg-type]
    scales, translations = (f"jnp.array({list(each)})" for each in zip(*warps, strict=True))
    first = 1 if case.channels_last else 2
    shape = tuple(form.shape([*case.x_shape[:2], *[axis.outputs for axis in case.axes]]))
    dimensions = tuple(range(first, first + case.rank))
    call = arguments("x", shape, dimensions, scales, translations, f'"{method}"', **options)
    return Call.of(f"y = jax.image.scale_and_translate({call})", data, form)


def _method(case: ResizeCase, facts: Mapping[str, Any]) -> str:
    method = method_named(case, _METHODS)
    require(method != "area" or facts.get("area", True), "this release has no area method")
    # With antialias, cubic-pytorch is only another name for cubic.
    like_torch = method == "cubic" and case.cubic_a == -0.75 and not case.antialias
    return "cubic-pytorch" if like_torch and facts.get("cubic_pytorch", True) else method


def _warp(axis: ResizeAxis) -> tuple[float, float]:
    """The scale and the translation. For align_corners they are those that its docs give."""
    if axis.size == axis.outputs == 1 and axis.coordinates == "align_corners":
        return 1.0, 0.0
    start, step = axis.line()
    require_covered(step, f"{axis.coordinates} gives no scale where an axis has one cell")
    widens = axis.antialias and max(step, 1) != max(1 / axis.scale, 1)
    require(not widens, "its one scale can't both align the corners and widen the kernel")
    require(
        samples_stay_inside(axis, start, step),
        "scale_and_translate gives 0 past the input's edge, and a sample lies on or past it",
    )
    return float(1 / step), float(_HALF - (start + _HALF) / step)


def samples_stay_inside(axis: ResizeAxis, start: Fraction, step: Fraction) -> bool:
    """A sample right on the edge is inside only if no rounding can move it."""
    margin = min(start + _HALF, axis.size - _HALF - start - (axis.outputs - 1) * step)
    is_power_of_two = (step.numerator * step.denominator).bit_count() == 1
    return margin > 0 or (margin == 0 and is_power_of_two)
