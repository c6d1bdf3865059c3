"""Keras's pads and crops."""

from __future__ import annotations

from functools import partial
from typing import Any

from padcheck.backends.calls.arguments import inexpressible, is_whole
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning, refused
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.keras.calls.common import as_pasted, layer, layers, take_input

_MODES = ("constant", "reflect", "symmetric", "edge", "wrap", "circular")
_COMPUTED_MODES = ("linear_ramp", "maximum", "mean", "median", "minimum")


def _pair(entry: Any) -> list[int] | None:
    """One number stands for both ends."""
    ends = list(entry) if isinstance(entry, list | tuple) else [entry, entry]
    return ends if len(ends) == 2 and all(is_whole(cells, 0) for cells in ends) else None


def _pairs(
    given: Given, name: str, entries: list[object], count: int, wanted: str
) -> list[list[int]]:
    pairs = [pair for entry in entries if (pair := _pair(entry))]
    if not len(pairs) == len(entries) == count:
        raise given.wrong(name, f"a whole number from 0 up, {wanted}")
    return pairs


def _layer(name: str, sign: int, rank: int, given: Given) -> Meaning:
    take_input(given, rank)
    value = given[name]
    entries = list(value) if isinstance(value, list | tuple) and rank > 1 else [value] * rank
    wanted = "or a pair of them" if rank == 1 else f"or a list of {rank} numbers or pairs"
    pairs = _pairs(given, name, entries, rank, wanted)
    pad = [[sign * cells for cells in pair] for pair in pairs]
    return Meaning({"op": "pad", "pad": pad}, as_pasted(given))


def _widths(given: Given) -> list[list[int]]:
    """As in NumPy, one number or one pair is for every axis."""
    value, axes = given["pad_width"], len(given.shape)
    entries = list(value) if isinstance(value, list | tuple) else [value]
    if len(entries) > 1 and not all(isinstance(entry, list | tuple) for entry in entries):
        entries = [entries]
    wanted = f"a pair of them, or a pair for each axis of the input, which has {axes}"
    return _pairs(given, "pad_width", entries * (axes if len(entries) == 1 else 1), axes, wanted)


def _function(given: Given) -> Meaning:
    pairs = _widths(given)
    given.takes_any_axes([any(pair) for pair in pairs], channels_last=True)
    given.input("x")
    if given["mode"] in _COMPUTED_MODES:
        raise inexpressible("mode", "it works the padding out from the values")
    if given["mode"] == "empty":
        raise inexpressible("mode", "it leaves the padding undefined")
    mode = given.word("mode", {word: word for word in _MODES})
    value = None if given["constant_values"] is None else given.number("constant_values")
    if value is not None and mode != "constant":
        raise CallProblem("only the constant mode takes one; remove it", "constant_values")
    pad = given.spatial("pad_width", pairs, [0, 0])
    keys = {"op": "pad", "pad": pad, "mode": mode.replace("circular", "wrap"), "value": value}
    spell = as_pasted(given, lambda backend, case: backend.require_pad_allowed(case, mode))
    return Meaning(keys, spell)


def _ends(given: Given, names: tuple[str, str, str], size: int, sign: int) -> list[int]:
    """Two of the names are given: the cells before, the cells after, and the output's size."""
    given.ignore(*names)
    if sum(map(given.has, names)) != 2:
        raise CallProblem(f"it takes exactly two of {names[0]}, {names[1]} and {names[2]}")
    ends = [given.count(name, 0) if given.has(name) else None for name in names[:2]]
    left = 0
    if given.has(names[2]):
        left = sign * (given.count(names[2]) - size) - sum(filter(None, ends))
    if left < 0:
        limit = f"{'at least' if sign > 0 else 'at most'} {given[names[2]] - sign * left:,}"
        raise given.wrong(names[2], f"{limit}, for this input")
    return [sign * (left if cells is None else cells) for cells in ends]


def _images(ending: str, sign: int, given: Given) -> Meaning:
    take_input(given, 2, unbatched=True)
    height = f"top_{ending}", f"bottom_{ending}", "target_height"
    width = f"left_{ending}", f"right_{ending}", "target_width"
    axes = zip((height, width), given.size, strict=True)
    pad = [_ends(given, names, size, sign) for names, size in axes]
    return Meaning({"op": "pad", "pad": pad}, as_pasted(given))


def _images_function(ending: str, sign: int) -> Function:
    sides = ", ".join(f"{side}_{ending}=None" for side in ("top", "left", "bottom", "right"))
    takes = f"images, {sides}, target_height=None, target_width=None, data_format=None"
    return Function("pad", takes, partial(_images, ending, sign))


_FORMAT = "data_format=None"
_LAYERS = {
    "ZeroPadding1D": f"padding=1, {_FORMAT}",
    "ZeroPadding2D": f"padding=(1, 1), {_FORMAT}",
    "ZeroPadding3D": f"padding=((1, 1), (1, 1), (1, 1)), {_FORMAT}",
    "Cropping1D": "cropping=(1, 1)",
    "Cropping2D": f"cropping=((0, 0), (0, 0)), {_FORMAT}",
    "Cropping3D": f"cropping=((1, 1), (1, 1), (1, 1)), {_FORMAT}",
}


def _layer_function(name: str) -> Function:
    argument, sign = ("cropping", -1) if name.startswith("Cropping") else ("padding", 1)
    return layer("pad", _LAYERS[name], partial(_layer, argument, sign, int(name[-2])))


_PAD = Function("pad", "x, pad_width, mode='constant', constant_values=None", _function)
_SEQUENCES = refused("it takes lists of different lengths, not a tensor")
FUNCTIONS = {
    **{f"keras.layers.{name}": _layer_function(name) for name in _LAYERS},
    **layers(refused("it crops at random while training"), "RandomCrop"),
    "keras.ops.pad": _PAD,
    "keras.ops.numpy.pad": _PAD,
    "keras.ops.image.pad_images": _images_function("padding", 1),
    "keras.ops.image.crop_images": _images_function("cropping", -1),
    "keras.utils.pad_sequences": _SEQUENCES,
    "keras.preprocessing.sequence.pad_sequences": _SEQUENCES._replace(owns_name=False),
}
