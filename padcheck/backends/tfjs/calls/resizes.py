"""The functions of tf.image that resize and crop."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from padcheck.backends.calls.arguments import is_number
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning, refused
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.tfjs.calls.common import as_pasted, take_input
from padcheck.backends.tfjs.calls.javascript import take_defaults
from padcheck.backends.tfjs.limits import require_gradient
from padcheck.core.case import Case, Keys

if TYPE_CHECKING:
    from padcheck.backends.tfjs.runtime import TfjsRuntime

METHODS = {"bilinear": "linear", "nearest": "nearest"}


def resize_keys(method: str, coordinates: str) -> Keys:
    """Its nearest rounds down only by default, when samples start at the first cell's corner."""
    keys = {"op": "resize", "method": method, "coordinates": coordinates}
    return (
        keys | {"nearest": "floor"} if (method, coordinates) == ("nearest", "asymmetric") else keys
    )


def require_crop_gradient(backend: TfjsRuntime, case: Case) -> None:
    require_gradient(backend.facts, case, "CropAndResize")


def _resize(method: str, given: Given) -> Meaning:
    take_defaults(given)
    take_input(given, 2)
    corners, halves = given.flag("alignCorners"), given.flag("halfPixelCenters")
    if corners and halves:
        raise CallProblem("is refused beside alignCorners; keep one of them", "halfPixelCenters")
    coordinates = "align_corners" if corners else "half_pixel" if halves else "asymmetric"
    size = given.cells("size", 2, lone=given.loose)
    return Meaning(resize_keys(method, coordinates) | {"size": size}, as_pasted(given))


def _is_box(box: object) -> bool:
    return isinstance(box, list | tuple) and len(box) == 4 and all(map(is_number, box))


def _crop_and_resize(given: Given) -> Meaning:
    take_defaults(given)
    given.takes("NHWC")
    given.tensor("image", "x")
    boxes = given["boxes"]
    if not (isinstance(boxes, list | tuple) and boxes and all(map(_is_box, boxes))):
        raise given.wrong("boxes", "a list of boxes, each [y1, x1, y2, x2]")
    keys = {
        "op": "crop_and_resize",
        "boxes": boxes,
        "box_indices": given.cells("boxInd", len(boxes), least=0, lone=False),
        "size": given.cells("cropSize", 2, lone=given.loose),
        "method": given.word("method", METHODS),
        "extrapolation": given.number("extrapolationValue"),
    }
    return Meaning(keys, as_pasted(given, require_crop_gradient))


_RESIZE = "images, size, alignCorners=False, halfPixelCenters=False"
FUNCTIONS = {
    "tf.image.resizeBilinear": Function("resize", _RESIZE, partial(_resize, "linear")),
    "tf.image.resizeNearestNeighbor": Function("resize", _RESIZE, partial(_resize, "nearest")),
    "tf.image.cropAndResize": Function(
        "crop_and_resize",
        "image, boxes, boxInd, cropSize, method='bilinear', extrapolationValue=0",
        _crop_and_resize,
    ),
    "tf.image.transform": refused("it samples wherever a projective transform says")._replace(
        owns_name=False
    ),
}
