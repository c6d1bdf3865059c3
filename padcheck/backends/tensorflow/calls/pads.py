"""TensorFlow's pads and crops. A crop is a pad with negative numbers."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from math import floor

from padcheck.backends.calls.arrays import pad_on_any_axes
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning, refused
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.padding import require_mirror_fits
from padcheck.backends.tensorflow.calls.common import (
    V1,
    as_pasted,
    in_both_versions,
    one_of,
    pairs_in,
    raw_ops,
    read_shared,
    take_image,
    takes,
)
from padcheck.core.case import Keys

_MIRRORS = {"REFLECT": "reflect", "SYMMETRIC": "symmetric"}
_MODES = {"CONSTANT": "constant"} | _MIRRORS
_SIDES = "height", "width"


def _pad(modes: Mapping[str, str], any_case: bool, given: Given) -> Meaning:
    read_shared(given)
    name = one_of(given, "paddings", "pad_width")
    pairs = pairs_in(given, name, len(given.shape))
    given.takes_any_axes([any(pair) for pair in pairs], channels_last=True)
    given.input(one_of(given, "tensor", "input", "array"))
    mode = given.word("mode", modes, any_case) if modes else "constant"
    value = given.number("constant_values") if takes(given, "constant_values") else None
    keys: Keys = {"op": "pad", "pad": given.spatial(name, pairs, [0, 0]), "mode": mode}
    # The modes that copy cells pass the value over.
    keys["value"] = value if mode == "constant" else None
    return Meaning(keys, as_pasted(given, require_mirror_fits))


def _by(given: Given, pairs: list[list[int]]) -> Meaning:
    return Meaning({"op": "pad", "pad": pairs}, as_pasted(given))


def target_size(given: Given) -> list[int]:
    return [given.count(f"target_{side}") for side in _SIDES]


def _to_box(crops: bool, given: Given) -> Meaning:
    """The smaller of the image and the target lies inside the larger, at the offset."""
    take_image(given, "image")
    pairs = []
    for side, size, target in zip(_SIDES, given.size, target_size(given), strict=True):
        before = given.count(f"offset_{side}", least=0)
        inner, outer = (target, size) if crops else (size, target)
        if (after := outer - before - inner) < 0:
            what, where = ("box", "image") if crops else ("image", "target")
            reach = f"the {what} ends at {before + inner:,}, past the {where}'s {outer:,}"
            raise CallProblem(f"{reach}; change it, or offset_{side}", f"target_{side}")
        pairs.append([-before, -after] if crops else [before, after])
    return _by(given, pairs)


def _crop_or_pad(given: Given) -> Meaning:
    """An odd cell is added to the end, or taken from it."""
    take_image(given, "image")
    changes = [new - old for new, old in zip(target_size(given), given.size, strict=True)]
    return _by(given, [[int(change / 2), change - int(change / 2)] for change in changes])


def _central_crop(given: Given) -> Meaning:
    take_image(given, "image")
    if not 0 < (fraction := given.number("central_fraction")) <= 1:
        raise given.wrong("central_fraction", "a number above 0, up to 1")
    pairs = []
    for side, size in zip(_SIDES, given.size, strict=True):
        margin = floor(size * (1 - Fraction(repr(fraction))) / 2)
        if (theirs := int((size - size * fraction) / 2)) != margin:
            given.warnings.append(
                f"In floating point {size} × {fraction} is {size * fraction}, so central_crop "
                f"keeps a {side} of {size - 2 * theirs}, not {size - 2 * margin}."
            )
        pairs.append([-margin, -margin])
    return _by(given, pairs)


def _slice(given: Given) -> Meaning:
    """A size of -1 takes the rest of its axis."""
    read_shared(given)
    starts = given.cells("begin", len(given.shape), least=0, lone=False)
    sizes = given.cells("size", len(given.shape), least=-1, lone=False)
    pairs = []
    for start, size, cells in zip(starts, sizes, given.shape, strict=True):
        end = cells if size < 0 else start + size
        if not start < end <= cells:
            raise CallProblem("must keep some of the input's cells, and stay within them", "size")
        pairs.append([-start, end - cells])
    keys = pad_on_any_axes(given, "size", pairs)
    given.input("input_")
    return Meaning(keys, as_pasted(given))


_TARGET = "target_height, target_width"
_BOX = f"image, offset_height, offset_width, {_TARGET}"
_CROP_OR_PAD = Function("pad", f"image, {_TARGET}", _crop_or_pad)
_PAD, _CONSTANT = partial(_pad, _MODES, True), partial(_pad, {}, False)
_RANDOM = refused("it crops at random")
_DECODES = refused("its input is a JPEG file")
_GLIMPSE = refused("it takes each image's window from a tensor of offsets")
_UNCHANGED = {
    "slice": Function("pad", "input_, begin, size, name=None", _slice, owns_name=False),
    "image.pad_to_bounding_box": Function("pad", _BOX, partial(_to_box, False)),
    "image.crop_to_bounding_box": Function("pad", _BOX, partial(_to_box, True)),
    "image.resize_with_crop_or_pad": _CROP_OR_PAD,
    "image.central_crop": Function("pad", "image, central_fraction", _central_crop),
    "image.random_crop": _RANDOM,
    "image.decode_and_crop_jpeg": _DECODES,
    "image.extract_glimpse": _GLIMPSE,
}
_RAW = {
    "Pad": Function("pad", "input, paddings", _CONSTANT),
    "PadV2": Function("pad", "input, paddings, constant_values", _CONSTANT),
    "MirrorPad": Function("pad", "input, paddings, mode", partial(_pad, _MIRRORS, False)),
    "RandomCrop": _RANDOM,
    "DecodeAndCropJpeg": _DECODES,
}
_STARTS = "tensor, paddings, mode='CONSTANT'"
FUNCTIONS = {
    "tf.pad": Function("pad", f"{_STARTS}, constant_values=0, name=None", _PAD),
    f"{V1}pad": Function("pad", f"{_STARTS}, name=None, constant_values=0", _PAD, owns_name=False),
    "tf.experimental.numpy.pad": Function(
        "pad",
        "array, pad_width, mode, *, constant_values=0",
        partial(_pad, {mode: mode for mode in _MODES.values()}, False),
        owns_name=False,
    ),
    f"{V1}image.resize_image_with_crop_or_pad": _CROP_OR_PAD,
    f"{V1}random_crop": _RANDOM,
    "tf.image.stateless_random_crop": _RANDOM,
    **in_both_versions(_UNCHANGED),
    **raw_ops(_RAW),
}
