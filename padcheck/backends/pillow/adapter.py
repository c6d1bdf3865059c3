"""Pillow, on float32 images (mode F), which have one channel."""

from __future__ import annotations

from padcheck.backends.call import Call, arguments, python_float, require
from padcheck.backends.notation import Notation
from padcheck.backends.python.backend import PythonBackend
from padcheck.backends.python.images import on_each_image, require_image
from padcheck.backends.resizing import (
    coordinate_rule,
    fixed_resize_rules,
    size_for_api_without_scale,
)
from padcheck.core.diagnosis import Claim
from padcheck.core.layer import Tensors
from padcheck.ops.pad.case import PadCase
from padcheck.ops.resize.case import ResizeCase

_FILTER_DOCS = "https://pillow.readthedocs.io/en/stable/handbook/concepts.html#filters"
_FILTERS = {"nearest": "NEAREST", "linear": "BILINEAR", "cubic": "BICUBIC", "area": "BOX"}


class Pillow(PythonBackend):
    title = "Pillow"
    modules = ("PIL",)
    distributions = ("pillow",)
    imports = "from PIL import Image, ImageOps"
    version = "Image.__version__"
    notation = Notation()
    claims = (
        Claim(
            "area-by-centres",
            "convention",
            "BOX gives each input pixel to one output pixel, all with the same weight, and "
            "enlarges as NEAREST does.",
            _FILTER_DOCS,
        ),
        *fixed_resize_rules(_FILTER_DOCS),
    )

    def resize(self, case: ResizeCase, data: Tensors) -> Call:
        form = require_image(case)
        require(coordinate_rule(case) == "half_pixel", "it has only half-pixel coordinates")
        if case.method in ("linear", "cubic") and any(axis.scale < 1 for axis in case.axes):
            require(case.antialias, "it always antialiases when shrinking")
        size = tuple(form.spatial(size_for_api_without_scale(case), 1)[::-1])
        call = arguments(size, f"Image.Resampling.{_FILTERS[case.method]}")
        return on_each_image(f"Image.fromarray({{}}).resize({call})", case, data)

    def pad(self, case: PadCase, data: Tensors) -> Call:
        if case.negative_pad:
            require(case.only_crops, "ImageOps.crop only removes cells, and expand only adds them")
            (top, bottom), (left, right) = require_image(case).spatial(case.layer().removed, (0, 0))
            call = arguments("Image.fromarray({})", (left, top, right, bottom))
            return on_each_image(f"ImageOps.crop({call})", case, data)
        (top, bottom), (left, right) = require_image(case).spatial(case.pad, (0, 0))
        require(case.mode == "constant", "ImageOps.expand pads only with a constant")
        border = left, top, right, bottom
        call = arguments("Image.fromarray({})", border, fill=python_float(case.value))
        return on_each_image(f"ImageOps.expand({call})", case, data)
