"""Keras's resizes, some of which crop or pad first."""

from __future__ import annotations

from functools import partial
from math import floor, isclose

from padcheck.backends.calls.arguments import inexpressible
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning, refused
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.keras.calls.common import (
    RANKS,
    as_pasted,
    for_each_axis,
    is_layer,
    layer,
    layers,
    take_input,
)
from padcheck.backends.keras.resizing import INTERPOLATIONS
from padcheck.core.case import Keys
from padcheck.ops.resize.case import exact_scale

_METHODS = {word: method for method, word in INTERPOLATIONS.items()}
_KERNELS = {
    **dict.fromkeys(["linear", "bilinear", "trilinear", "triangle"], "linear"),
    **dict.fromkeys(["cubic", "bicubic", "tricubic"], "cubic"),
    "lanczos3": "lanczos3",
    "lanczos5": "lanczos5",
}


def _rules(method: str, antialias: bool = False) -> Keys:
    """The docs give no formula. These are the rules on TensorFlow, its default host, and on JAX."""
    keys: Keys = {"op": "resize", "method": method}
    if antialias and method != "nearest":
        keys["antialias"] = True
    if method != "nearest" and (antialias or method != "linear"):
        keys["exclude_outside"] = True
    if method == "cubic":
        keys["cubic_a"] = -0.5
    return keys


def _sizes_in_proportion(given: Given, size: list[int]) -> list[int]:
    """For each axis, what it would be if the input had the target's aspect and kept the other."""
    height, width = given.size
    return [width * size[0] // size[1], height * size[1] // size[0]]


def _central_crop(given: Given, size: list[int]) -> Keys:
    """The odd cell comes off the end."""
    spare = [old - new for old, new in zip(given.size, size, strict=True)]
    return {"op": "pad", "pad": [[-(cells // 2), cells // 2 - cells] for cells in spare]}


def _crop_to_aspect(given: Given, size: list[int]) -> Keys:
    pairs = zip(given.size, _sizes_in_proportion(given, size), strict=True)
    return _central_crop(given, [max(min(pair), 1) for pair in pairs])


def _pad_to_aspect(given: Given, size: list[int]) -> Keys:
    """Both ends get the same, so an odd cell is left out."""
    pairs = zip(given.size, _sizes_in_proportion(given, size), strict=True)
    pad = [[max(new - old, 0) // 2] * 2 for old, new in pairs]
    return {"op": "pad", "pad": pad, "value": given.number("fill_value")}


def _after(first: Keys, resize: Keys) -> Keys:
    return {"steps": [first, resize]} if any(map(any, first["pad"])) else resize


def _target(given: Given) -> list[int]:
    take_input(given, 2, unbatched=True)
    if is_layer(given):
        return [given.count("height"), given.count("width")]
    return given.cells("size", 2, lone=given.loose)


def _resize(given: Given) -> Meaning:
    size = _target(given)
    keys = _rules(given.word("interpolation", _METHODS), given.flag("antialias")) | {"size": size}
    given.word("fill_mode", {"constant": "constant"})
    given.number("fill_value")
    crops, pads = given.flag("crop_to_aspect_ratio"), given.flag("pad_to_aspect_ratio")
    if crops and pads:
        reason = "crop_to_aspect_ratio is set too; keep one of them"
        raise CallProblem(reason, "pad_to_aspect_ratio")
    if crops or pads:
        keys = _after((_crop_to_aspect if crops else _pad_to_aspect)(given, size), keys)
    return Meaning(keys, as_pasted(given))


def _smart_resize(given: Given) -> Meaning:
    if "data_format" in given.written:
        # Here, any other value means channels_first in one place and not in the next.
        given.word("data_format", {"channels_last": None, "channels_first": None})
    size = _target(given)
    keys = _rules(given.word("interpolation", _METHODS)) | {"size": size}
    return Meaning(_after(_crop_to_aspect(given, size), keys), as_pasted(given))


def _center_crop(given: Given) -> Meaning:
    size = _target(given)
    if all(new <= old for new, old in zip(size, given.size, strict=True)):
        return Meaning(_central_crop(given, size), as_pasted(given))
    keys = _after(_crop_to_aspect(given, size), _rules("linear") | {"size": size})
    return Meaning(keys, as_pasted(given))


def _up_sampling(rank: int, given: Given) -> Meaning:
    take_input(given, rank)
    method = given.word("interpolation", _METHODS, any_case=True) if rank == 2 else "nearest"
    scale = [given.count("size")] if rank == 1 else given.cells("size", rank)
    return Meaning(_rules(method) | {"scale": scale}, as_pasted(given))


def _scale_and_translate(given: Given) -> Meaning:
    axes = len(given.shape)
    scaled = given.cells("spatial_dims", *range(1, axes + 1), least=0, lone=False)
    if max(scaled) >= axes or len(set(scaled)) < len(scaled):
        raise given.wrong("spatial_dims", f"different axes, from 0 to {axes - 1}")
    factors = given.numbers("scale", len(scaled), lone=False)
    if not all(0 < factor < 2**31 for factor in factors):
        raise given.wrong("scale", "numbers above 0")
    if any(given.numbers("translation", len(scaled), lone=False)):
        raise inexpressible("translation", "it shifts the image")
    shape = given.cells("output_shape", axes, lone=False)
    if any(shape[axis] != given.shape[axis] for axis in range(axes) if axis not in scaled):
        raise given.wrong("output_shape", "the input's size on each axis that isn't scaled")
    given.takes_any_axes([axis in scaled for axis in range(axes)], channels_last=True)
    given.input("images")
    spatial = [axis for axis, name in enumerate(given.layout) if name not in "NC"]
    by_axis = dict(zip(scaled, factors, strict=True))
    scale = given.spatial("scale", [by_axis.get(axis, 1.0) for axis in range(axes)], 1.0)
    keys = _rules(given.word("method", _KERNELS), given.flag("antialias"))
    keys |= _sized_or_scaled(given, [shape[axis] for axis in spatial], scale)
    return Meaning(keys, as_pasted(given))


def _sized_or_scaled(given: Given, size: list[int], scale: list[float]) -> Keys:
    exact = [cells * exact_scale(by) for cells, by in zip(given.size, scale, strict=True)]
    # Keras holds a scale in float32, which can't tell a closer one from the sizes' ratio.
    if all(isclose(*pair, rel_tol=2**-25) for pair in zip(exact, size, strict=True)):
        return {"size": size}
    if size == list(map(floor, exact)):
        return {"scale": scale}
    if size == list(map(round, exact)):
        return {"scale": scale, "round_size": True}
    reason = "it isn't the scaled size, rounded down or to the nearest, and padcheck's resize has"
    raise CallProblem(f"{reason} no other; change it", "output_shape")


def _up_sampling_layer(rank: int) -> Function:
    more = ["", ", data_format=None, interpolation='nearest'", ", data_format=None"][rank - 1]
    return layer("resize", f"size={for_each_axis(2, rank)}{more}", partial(_up_sampling, rank))


_ASPECT = (
    "crop_to_aspect_ratio=False, pad_to_aspect_ratio=False, fill_mode='constant', fill_value=0.0"
)
_BILINEAR = "interpolation='bilinear'"
FUNCTIONS = {
    **{f"keras.layers.UpSampling{rank}D": _up_sampling_layer(rank) for rank in RANKS},
    "keras.layers.Resizing": layer(
        "resize",
        f"height, width, {_BILINEAR}, {_ASPECT}, antialias=False, data_format=None",
        _resize,
    ),
    "keras.layers.CenterCrop": layer("pad", "height, width, data_format=None", _center_crop),
    **layers(refused("it zooms at random while training"), "RandomZoom"),
    "keras.ops.image.resize": Function(
        "resize",
        f"images, size, {_BILINEAR}, antialias=False, {_ASPECT}, data_format=None",
        _resize,
    ),
    "keras.ops.image.scale_and_translate": Function(
        "resize",
        "images, output_shape, scale, translation, spatial_dims, method, antialias=True",
        _scale_and_translate,
        owns_name=False,
    ),
    "keras.ops.image.map_coordinates": refused("it samples wherever its coordinates say"),
    "keras.preprocessing.image.smart_resize": Function(
        "resize", f"x, size, {_BILINEAR}, data_format='channels_last'", _smart_resize
    ),
}
