"""TensorFlow's resizes. TF1's sample at other coordinates than TF2's."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from math import floor

import numpy as np

from padcheck.backends.calls.arguments import inexpressible, is_number
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning, unread
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.tensorflow.adapter import LEGACY_METHODS, METHODS
from padcheck.backends.tensorflow.calls.common import (
    V1,
    as_pasted,
    is_left_to_padcheck,
    one_of,
    raw_ops,
    take_image,
    takes,
    unowned,
)
from padcheck.backends.tensorflow.calls.pads import target_size
from padcheck.core.case import Keys

Rules = Callable[[Given], Keys]
"""Reads how a resize samples: all of its keys but the size."""

_NUMBERED = {0: "linear", 1: "nearest", 2: "cubic", 3: "area"}
_CONSTANT_NAMES = {"nearest": "NEAREST_NEIGHBOR"}
CONSTANTS: dict[str, object] = {
    **{
        f"tf.image.ResizeMethod.{_CONSTANT_NAMES.get(word, word.upper())}": word
        for word in METHODS.values()
    },
    **{
        f"{V1}image.ResizeMethod.{_CONSTANT_NAMES.get(method, METHODS[method].upper())}": number
        for number, method in _NUMBERED.items()
    },
}


def _half_pixel(method: str, antialias: bool = False) -> Keys:
    """The docs give Catmull-Rom for bicubic, and leave cells outside the image out of a sum."""
    keys: Keys = {"op": "resize", "method": method}
    if method in ("nearest", "area"):
        return keys
    if antialias:
        keys["antialias"] = True
    # For two linear weights, that is the same as repeating the edge.
    if antialias or method != "linear":
        keys["exclude_outside"] = True
    return keys | ({"cubic_a": -0.5} if method == "cubic" else {})


def _current(given: Given) -> Keys:
    method = given.word("method", {word: method for method, word in METHODS.items()})
    return _half_pixel(method, given.flag("antialias"))


def _legacy(method: str, given: Given) -> Keys:
    corners = given.flag("align_corners")
    if takes(given, "half_pixel_centers") and given.flag("half_pixel_centers"):
        if corners:
            raise CallProblem("align_corners is set too; keep one of them", "half_pixel_centers")
        return _half_pixel(method)
    keys: Keys = {"op": "resize", "method": method}
    if method == "area":
        if corners:
            raise inexpressible("align_corners", "it gives the areas the step between corners")
        return keys
    keys["coordinates"] = "align_corners" if corners else "asymmetric"
    return keys | ({"nearest": "floor"} if method == "nearest" and not corners else {})


def _legacy_by_method(given: Given) -> Keys:
    words = {word: method for method, word in LEGACY_METHODS.items()}
    return _legacy(given.word("method", {**words, **_NUMBERED}), given)


def _within(given: Given, size: list[int]) -> list[int]:
    """The nearest size with the input's aspect. The docs leave ties open, so they fall as there."""
    old = np.array(given.size, np.float32)
    scale = (np.array(size, np.float32) / old).min()
    return [int(cells) for cells in np.rint(scale * old)]


def _require_cells(size: list[int], name: str) -> None:
    if min(size) < 1:
        raise CallProblem("keeping the aspect ratio leaves an axis no cells; enlarge it", name)


def _resize(rules: Rules, given: Given) -> Meaning:
    may_preserve = takes(given, "preserve_aspect_ratio")
    take_image(given, "images", batch_is_optional=may_preserve)
    keys = rules(given)
    preserves = may_preserve and given.flag("preserve_aspect_ratio")
    if preserves or not is_left_to_padcheck(given, "size"):
        size = given.cells("size", 2, lone=False)
        keys["size"] = _within(given, size) if preserves else size
        _require_cells(keys["size"], "size")
    return Meaning(keys, as_pasted(given))


def _with_pad(rules: Rules, given: Given) -> Meaning:
    """The size is rounded down, and the padding is placed by the size before that."""
    take_image(given, "image")
    target = target_size(given)
    scale = min(map(Fraction, target, given.size))
    exact = [cells * scale for cells in given.size]
    size = [floor(cells) for cells in exact]
    before = [floor((room - cells) / 2) for room, cells in zip(target, exact, strict=True)]
    _require_cells(size, "target_height" if size[0] < 1 else "target_width")
    _warn_if_float32_differs(given, target, size, before)
    resize = rules(given) | {"size": size}
    pairs = [[start, room - start - n] for start, room, n in zip(before, target, size, strict=True)]
    keys = resize if size == target else {"steps": [resize, {"op": "pad", "pad": pairs}]}
    return Meaning(keys, as_pasted(given))


def _warn_if_float32_differs(
    given: Given, target: list[int], size: list[int], before: list[int]
) -> None:
    old, room = np.array(given.size, np.float32), np.array(target, np.float32)
    scaled = old / (old / room).max()
    theirs = [int(n) for n in scaled], [max(floor(n), 0) for n in (room - scaled) / 2]
    if theirs != (size, before):
        given.warnings.append(
            f"In float32, resize_with_pad works out a size of {theirs[0]} at offset {theirs[1]}; "
            f"exact arithmetic gives {size} at {before}."
        )


def _boxes(given: Given) -> list[list[float]]:
    boxes = given["boxes"]
    rows = boxes if isinstance(boxes, list | tuple) else ()
    are_boxes = (
        isinstance(row, list | tuple) and len(row) == 4 and all(map(is_number, row)) for row in rows
    )
    if not rows or not all(are_boxes):
        raise given.wrong("boxes", "a list of [y1, x1, y2, x2]")
    return [list(row) for row in rows]


def _crop_and_resize(given: Given) -> Meaning:
    take_image(given, "image", batch_is_optional=False)
    boxes, indices = _boxes(given), one_of(given, "box_indices", "box_ind")
    keys = {
        "op": "crop_and_resize",
        "boxes": boxes,
        "size": given.cells("crop_size", 2, lone=False),
        "method": given.word("method", {"bilinear": "linear", "nearest": "nearest"}),
        "extrapolation": given.number("extrapolation_value"),
    }
    if not is_left_to_padcheck(given, indices):
        keys["box_indices"] = given.cells(indices, len(boxes), least=0, lone=False)
    return Meaning(keys, as_pasted(given))


def _in_one_method(method: str, more: str) -> Function:
    read = partial(_resize, partial(_legacy, method))
    return Function("resize", f"images, size, align_corners=False{more}", read)


_TARGET = "image, target_height, target_width"
_CENTRES = "half_pixel_centers=False"
_SAMPLED = "method='bilinear', extrapolation_value=0"
_FORMER_RESIZE = Function(
    "resize",
    "images, size, method=0, align_corners=False, preserve_aspect_ratio=False, name=None",
    partial(_resize, _legacy_by_method),
)
_ONLY_IN_TF1 = {
    "resize_images": _FORMER_RESIZE,
    "resize_bilinear": _in_one_method("linear", f", name=None, {_CENTRES}"),
    "resize_bicubic": _in_one_method("cubic", f", name=None, {_CENTRES}"),
    "resize_nearest_neighbor": _in_one_method("nearest", f", name=None, {_CENTRES}"),
    "resize_area": _in_one_method("area", ", name=None"),
    "resize_image_with_pad": Function(
        "resize", f"{_TARGET}, method=0, align_corners=False", partial(_with_pad, _legacy_by_method)
    ),
}
_FORMER = {
    "resize": _FORMER_RESIZE,
    "crop_and_resize": Function(
        "crop_and_resize",
        f"image, boxes, box_ind=None, crop_size=None, {_SAMPLED}, name=None, box_indices=None",
        _crop_and_resize,
    ),
}
_RAW = {
    "ResizeBilinear": _in_one_method("linear", f", {_CENTRES}"),
    "ResizeBicubic": _in_one_method("cubic", f", {_CENTRES}"),
    "ResizeNearestNeighbor": _in_one_method("nearest", f", {_CENTRES}"),
    "ResizeArea": _in_one_method("area", ""),
    "CropAndResize": Function(
        "crop_and_resize", f"image, boxes, box_ind, crop_size, {_SAMPLED}", _crop_and_resize
    ),
    "ScaleAndTranslate": unread("give keras.ops.image.scale_and_translate, or tf.image.resize"),
}
FUNCTIONS = {
    "tf.image.resize": Function(
        "resize",
        "images, size, method='bilinear', preserve_aspect_ratio=False, antialias=False, name=None",
        partial(_resize, _current),
    ),
    "tf.image.resize_with_pad": Function(
        "resize", f"{_TARGET}, method='bilinear', antialias=False", partial(_with_pad, _current)
    ),
    "tf.image.crop_and_resize": Function(
        "crop_and_resize",
        f"image, boxes, box_indices, crop_size, {_SAMPLED}, name=None",
        _crop_and_resize,
    ),
    **{f"{V1}image.{name}": function for name, function in _ONLY_IN_TF1.items()},
    **unowned({f"{V1}image.{name}": function for name, function in _FORMER.items()}),
    **raw_ops(_RAW),
}
