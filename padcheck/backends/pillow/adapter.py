"""Pillow, on float32 and uint8 images (modes F and L), which have one channel."""

from __future__ import annotations

import re

from padcheck.backends.call import (
    Call,
    Unsupported,
    arguments,
    python_float,
    require,
    require_allowed,
    require_covered,
)
from padcheck.backends.notation import Notation
from padcheck.backends.pillow.flags import FILTERS
from padcheck.backends.python.backend import PythonBackend
from padcheck.backends.python.images import ImageTypes, on_each_image, require_image
from padcheck.backends.resizing import (
    coordinate_rule,
    fixed_resize_rules,
    method_named,
)
from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim
from padcheck.core.layer import Tensors
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pool.case import AvgPoolCase
from padcheck.ops.resize.case import ResizeCase

_FILTER_DOCS = "https://pillow.readthedocs.io/en/stable/handbook/concepts.html#filters"


def _not_asked(filter: str, case: Case) -> Unsupported:
    require_image(case)
    return Unsupported(f"padcheck doesn't run ImageFilter.{filter}", obstacle="unchecked")


def _box(case: ResizeCase) -> tuple[float, ...] | None:
    """resize takes no scale, so one that splits a cell is said by the part that it samples."""
    if all(axis.is_exact for axis in case.axes):
        return None
    require_covered(case.method != "area", "padcheck gives BOX no scale that splits a cell")
    spans = [(0.0, 1.0)] * (2 - case.rank)
    for axis in case.axes:
        spare = axis.size - axis.outputs / axis.scale
        require_allowed(spare >= 0, "its box must lie within the image, and this size overhangs it")
        before = spare / 2 if case.half_pixel_symmetric else 0
        spans.append((float(before), float(axis.size - spare + before)))
    (top, bottom), (left, right) = spans
    return left, top, right, bottom


class Pillow(ImageTypes, PythonBackend):
    title = framework = "Pillow"
    respelled = ("resize",)
    op_pattern = r"\bImageOps\.\w+|(?<=\))\.(?:resize|reduce|crop)\b"
    modules = ("PIL",)
    distributions = ("pillow",)
    imports = "from PIL import Image, ImageOps"
    version = "Image.__version__"
    notation = Notation(transposed="np.transpose({}, {})")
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

    def own_name(self, spelled: str) -> str:
        return re.sub(r"^(?:img)?\.", "Image.", spelled)

    def resize(self, case: ResizeCase, data: Tensors) -> Call:
        form, rule = require_image(case), coordinate_rule(case)
        name = method_named(case, FILTERS | {"area": "BOX"})
        require(rule.startswith("half_pixel"), f"resize has no {rule} coordinates")
        if case.method not in ("nearest", "area") and any(axis.scale < 1 for axis in case.axes):
            always = "it always antialiases when shrinking"
            require(case.antialias, f"{always}; add antialias: true to compare it")
        size = tuple(form.spatial(case.y_shape[2:], 1)[::-1])
        call = arguments(size, f"Image.Resampling.{name}", box=_box(case))
        return on_each_image(f"Image.fromarray({{}}).resize({call})", case, data)

    def pad(self, case: PadCase, data: Tensors) -> Call:
        (top, bottom), (left, right) = require_image(case).spatial(case.pad, (0, 0))
        if case.negative_pad and case.only_crops:
            call = arguments("Image.fromarray({})", (-left, -top, -right, -bottom))
            return on_each_image(f"ImageOps.crop({call})", case, data)
        require(case.mode == "constant", "it pads only with a constant")
        if case.negative_pad:
            both = "padcheck crops and pads at once with Image.crop, which pads only with 0"
            require_covered(case.value == 0, both)
            height, width = require_image(case).spatial(case.x_shape[2:], 1)
            box = -left, -top, width + right, height + bottom
            return on_each_image(f"Image.fromarray({{}}).crop({box})", case, data)
        border = left, top, right, bottom
        call = arguments("Image.fromarray({})", border, fill=python_float(case.value))
        return on_each_image(f"ImageOps.expand({call})", case, data)

    def avg_pool(self, case: AvgPoolCase, data: Tensors) -> Call:
        factor = tuple(require_image(case).spatial(case.filter, 1)[::-1])
        is_plain = not (case.is_padded or case.is_dilated or case.divisor)
        require(is_plain, "reduce has no padding, dilation or divisor")
        require(case.stride == case.filter, "reduce always steps by a whole window")
        divides = all(axis.size % axis.filter == 0 for axis in case.axes)
        require(case.ceil or divides, "reduce always rounds the size up, as ceil: true does")
        return on_each_image(f"Image.fromarray({{}}).reduce({factor})", case, data)

    def conv(self, case: Case, data: Tensors) -> Call:
        raise _not_asked("Kernel", case)

    def max_pool(self, case: Case, data: Tensors) -> Call:
        raise _not_asked("MaxFilter", case)
