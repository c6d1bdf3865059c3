"""The pads, crops and resizes of tf.layers."""

from __future__ import annotations

from padcheck.backends.calls.arguments import inexpressible, is_number
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Meaning, refused
from padcheck.backends.tfjs.calls.common import is_pairs
from padcheck.backends.tfjs.calls.layer import DATA_FORMAT, as_applied, layer, take_layer_input
from padcheck.backends.tfjs.calls.resizes import METHODS, require_crop_gradient, resize_keys

_UNLIKE_KERAS = (
    "TF.js's docs don't say where {} samples. Its source uses coordinates: {}, which is what is "
    "checked; Keras's layer of that name uses half_pixel."
)


def _pairs(given: Given, name: str) -> list[list[int]]:
    value = given[name]
    pairs = [value] * 2 if is_number(value) else value
    if isinstance(pairs, list | tuple) and all(map(is_number, pairs)):
        pairs = [[cells, cells] for cells in pairs]
    if not is_pairs(pairs, 2):
        raise given.wrong(name, "a whole number from 0 up, a list of 2, or 2 pairs of them")
    return [list(pair) for pair in pairs]


def _zero_padding(given: Given) -> Meaning:
    take_layer_input(given, 2)
    return Meaning({"op": "pad", "pad": _pairs(given, "padding")}, as_applied(given))


def _cropping(given: Given) -> Meaning:
    take_layer_input(given, 2)
    pad = [[-cells for cells in pair] for pair in _pairs(given, "cropping")]
    return Meaning({"op": "pad", "pad": pad}, as_applied(given))


def _target(given: Given) -> list[int]:
    given.takes("NHWC", "HWC")
    return [given.count("height"), given.count("width")]


def _center_crop(given: Given) -> Meaning:
    target, pad = _target(given), []
    for name, new, old in zip(("height", "width"), target, given.size, strict=True):
        if new > old:
            raise inexpressible(name, "above the input's, it resizes by a rule that its docs omit")
        before = (old - new) // 2
        pad.append([-before, new + before - old])
    return Meaning({"op": "pad", "pad": pad}, as_applied(given, require_crop_gradient))


def _up_sampling(given: Given) -> Meaning:
    take_layer_input(given, 2)
    method = given.word("interpolation", METHODS)
    if method == "linear":
        given.warnings.append(_UNLIKE_KERAS.format("upSampling2d", "asymmetric"))
    scale = given.cells("size", 2, lone=given.loose)
    return Meaning(resize_keys(method, "asymmetric") | {"scale": scale}, as_applied(given))


def _resizing(given: Given) -> Meaning:
    height, width = size = _target(given)
    crops = given.flag("cropToAspectRatio")
    if crops and height * given.size[1] != width * given.size[0]:
        raise inexpressible("cropToAspectRatio", "it keeps the aspect by a rule that its docs omit")
    # The layer passes the opposite of this flag on as alignCorners.
    coordinates = "asymmetric" if crops else "align_corners"
    given.warnings.append(_UNLIKE_KERAS.format("resizing", coordinates))
    keys = resize_keys(given.word("interpolation", METHODS), coordinates) | {"size": size}
    return Meaning(keys, as_applied(given))


FUNCTIONS = {
    "tf.layers.zeroPadding2d": layer("pad", f"padding=1, {DATA_FORMAT}", _zero_padding),
    "tf.layers.cropping2D": layer("pad", f"cropping, {DATA_FORMAT}", _cropping),
    "tf.layers.centerCrop": layer("pad", "height, width", _center_crop),
    "tf.layers.upSampling2d": layer(
        "resize", f"size=[2, 2], {DATA_FORMAT}, interpolation='nearest'", _up_sampling
    ),
    "tf.layers.resizing": layer(
        "resize", "height, width, interpolation='bilinear', cropToAspectRatio=False", _resizing
    ),
    "tf.layers.randomWidth": refused("it picks a width at random"),
}
