"""Resizes and crops in tf.image, and in tf.compat.v1.image for the older coordinates."""

from __future__ import annotations

from padcheck.backends.call import Call, Form, arguments, require, require_covered
from padcheck.backends.resizing import coordinate_rule, size_for_api_without_scale
from padcheck.core.layer import Tensors
from padcheck.ops.pad.case import PadCase
from padcheck.ops.resize.case import ResizeCase

LEGACY_METHODS = {"nearest": "nearest", "linear": "bilinear", "cubic": "bicubic", "area": "area"}
METHODS = LEGACY_METHODS | {
    "lanczos3": "lanczos3",
    "lanczos5": "lanczos5",
    "gaussian": "gaussian",
    "mitchell": "mitchellcubic",
}


def crop_call(case: PadCase, data: Tensors) -> Call:
    require(case.only_crops or case.mode == "constant", "tf.pad only adds cells")
    reason = "tf.pad only adds cells, and padcheck doesn't send resize_with_crop_or_pad"
    require_covered(case.only_crops, reason)
    (top, _), (left, _) = case.layer().removed
    box = arguments("x", top, left, *case.layer().kept_size)
    return Call.of(f"y = tf.image.crop_to_bounding_box({box})", data, Form(channels_last=True))


def resize_call(method: str, case: ResizeCase, data: Tensors) -> Call:
    rule = coordinate_rule(case)
    form = Form(True, 2 - case.rank)
    preserves = case.keep_aspect == "not_larger" and case.rank == 2
    size = case.size if preserves else size_for_api_without_scale(case)
    resized = arguments("x", form.spatial(size or (), 1))
    if rule == "half_pixel":
        call = arguments(
            resized,
            method=f'"{method}"',
            preserve_aspect_ratio=preserves or None,
            antialias=(case.antialias and method not in ("nearest", "area")) or None,
        )
        return Call.of(f"y = tf.image.resize({call})", data, form)
    require(rule in ("asymmetric", "align_corners"), f"it has no {rule} coordinates")
    require(case.method in LEGACY_METHODS, f"{method} has only half-pixel coordinates")
    require(not case.filters, "it antialiases only with half-pixel coordinates")
    corners = rule == "align_corners"
    if preserves:
        call = arguments(
            resized, method=f'"{method}"', align_corners=corners, preserve_aspect_ratio=True
        )
        return Call.of(f"y = tf.compat.v1.image.resize({call})", data, form)
    name = "nearest_neighbor" if method == "nearest" else method
    call = arguments(resized, align_corners=corners)
    return Call.of(f"y = tf.compat.v1.image.resize_{name}({call})", data, form)
