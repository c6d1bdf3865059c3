"""Which of Keras's three ways to resize can say a case."""

from __future__ import annotations

import re
from dataclasses import replace

from padcheck.backends.call import Call, arguments, require, require_covered
from padcheck.backends.keras.formats import data_format, form_of, plain_layer, row_layer
from padcheck.backends.resizing import coordinate_rule, method_named, size_for_api_without_scale
from padcheck.core.case import Case
from padcheck.core.layer import Tensors
from padcheck.ops.resize.case import ResizeCase

INTERPOLATIONS = {
    "nearest": "nearest",
    "linear": "bilinear",
    "cubic": "bicubic",
    "lanczos3": "lanczos3",
    "lanczos5": "lanczos5",
}
_PLAIN_RESIZE = re.compile(
    r'y = keras\.ops\.image\.resize\(x, \(\d+, \d+\), (interpolation="\w+", data_format="\w+")\)'
)


def spell_resize(case: ResizeCase, data: Tensors) -> Call:
    interpolation, rule = method_named(case, INTERPOLATIONS), coordinate_rule(case)
    if _repeats_cells(case) and (case.rank != 2 or rule != "half_pixel"):
        return _up_sampling(case, data)
    if case.method == "nearest":
        require(case.rank < 3, "in 3-D, its nearest only repeats each cell")
        require(rule == "half_pixel", "its nearest has no choice of coordinates")
    else:
        reason = f"only a worked-out translation gives {rule} coordinates, and padcheck sends none"
        require_covered(rule == "half_pixel", reason)
        if case.rank == 3 or not all(axis.is_exact for axis in case.axes):
            return _scaled(case, data)
    form = form_of(case)._replace(lift=2 - case.rank)
    call = arguments(
        "x",
        tuple(form.spatial(size_for_api_without_scale(case), 1)),
        interpolation=f'"{interpolation}"',
        antialias=case.antialias or None,
        data_format=data_format(case),
    )
    return Call.of(f"y = keras.ops.image.resize({call})", data, form)


def as_up_sampling(case: Case, call: Call) -> Call:
    """For a port by a whole scale: the layer that makes this same resize at every input size."""
    resize, scales = _PLAIN_RESIZE.fullmatch(call.code), case.field_values().get("scale")
    if not (resize and scales and case.rank == 2) or any(scale % 1 for scale in scales):
        return call
    factors = tuple(map(int, scales))
    return replace(call, code=f"y = keras.layers.UpSampling2D(size={factors}, {resize[1]})(x)")


def _repeats_cells(case: ResizeCase) -> bool:
    rules = coordinate_rule(case), case.nearest
    repeating = ("half_pixel", "round_up"), ("half_pixel", "round_down"), ("asymmetric", "floor")
    is_whole = all(axis.scale.denominator == 1 for axis in case.axes)
    return case.method == "nearest" and is_whole and rules in repeating


def _up_sampling(case: ResizeCase, data: Tensors) -> Call:
    factors = tuple(int(axis.scale) for axis in case.axes)
    if case.rank > 1:
        return plain_layer("UpSampling", case, data, size=factors)
    return row_layer("UpSampling1D", case, data, factors[0])


def _scaled(case: ResizeCase, data: Tensors) -> Call:
    """Its resize takes only images, and only a size."""
    form = form_of(case)
    first = 1 if form.channels_last else 2
    call = arguments(
        "x",
        tuple(form.shape(case.y_shape)),
        scale=[float(axis.scale) for axis in case.axes],
        translation=[0.0] * case.rank,
        spatial_dims=tuple(range(first, first + case.rank)),
        method=f'"{case.method}"',
        antialias=case.antialias,
    )
    return Call.of(f"y = keras.ops.image.scale_and_translate({call})", data, form)
