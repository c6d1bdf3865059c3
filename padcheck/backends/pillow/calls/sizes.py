"""Pillow's calls that resize. Each works out a size, and samples by the ratio of the sizes."""

from __future__ import annotations

from fractions import Fraction
from math import ceil, floor, inf

from padcheck.backends.calls.arguments import inexpressible
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Meaning
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.pillow.calls.images import as_pasted, colour, take_image
from padcheck.backends.pillow.flags import FILTERS, NUMBERS
from padcheck.core.case import Keys

_METHODS = {NUMBERS[name]: method for method, name in FILTERS.items()}


def _resizing(given: Given, name: str, size: list[int]) -> Keys:
    """`name` is the argument that has the filter."""
    number = NUMBERS["BICUBIC"] if given[name] is None else given[name]
    if number in (NUMBERS["MKS2013"], NUMBERS["MKS2021"]):
        raise inexpressible(name, "it filters with a Magic Kernel Sharp")
    if type(number) is not int or number not in _METHODS:
        raise given.wrong(name, f"one of {', '.join(f'Image.{each}' for each in FILTERS.values())}")
    if min(size) < 1:
        raise CallProblem("it leaves an axis of this image no cell; ask for a larger size")
    keys: Keys = {"op": "resize", "size": size, "method": _METHODS[number]}
    if keys["method"] != "nearest":
        keys |= {"antialias": True, "exclude_outside": True}
    if keys["method"] == "cubic":
        keys["cubic_a"] = -0.5
    return keys


def _height_and_width(given: Given) -> list[int]:
    return given.cells("size", 2, lone=False)[::-1]


def _require_one_step(given: Given, keys: Keys) -> None:
    if given["reducing_gap"] is None:
        return
    gap = given.number("reducing_gap")
    if not gap >= 1:
        raise given.wrong("reducing_gap", "None, or a number from 1 up")
    shrinking = max(old / new for old, new in zip(given.size, keys["size"], strict=True))
    if keys["method"] != "nearest" and shrinking / gap >= 2:
        does = f"at {gap:g} it first reduces this image by a whole factor"
        remedy = "check the call with reducing_gap=None"
        raise CallProblem(f"{does}, and padcheck can't express that; {remedy}", "reducing_gap")


def resize(given: Given) -> Meaning:
    take_image(given)
    keys = _resizing(given, "resample", _height_and_width(given))
    if given.has("box") and given.numbers("box", 4, lone=False) != [0, 0, *given.size[::-1]]:
        raise inexpressible("box", "it resizes a part, and filters with the cells around it")
    _require_one_step(given, keys)
    return as_pasted(given, keys)


def thumbnail(given: Given) -> Meaning:
    """It never enlarges, and gives the shorter axis the length that keeps the aspect best."""
    take_image(given)
    limits = given.numbers("size", 2, lone=False)
    if not all(1 <= limit < inf for limit in limits):
        raise given.wrong("size", "two numbers from 1 up")
    (height, width), (columns, rows) = given.size, map(floor, limits)
    aspect = width / height
    if rows >= height and columns >= width:
        size = [height, width]
    elif columns / rows >= aspect:
        sizes = [[rows, max(1, whole(rows * aspect))] for whole in (floor, ceil)]
        size = min(sizes, key=lambda each: abs(each[1] / each[0] - aspect))
    else:
        sizes = [[max(1, whole(columns / aspect)), columns] for whole in (floor, ceil)]
        size = min(sizes, key=lambda each: abs(each[1] / each[0] - aspect))
    keys = _resizing(given, "resample", size)
    _require_one_step(given, keys)
    return as_pasted(given, keys, in_place=True)


def scale(given: Given) -> Meaning:
    take_image(given)
    if not 0 < (factor := given.number("factor")) < 2**31:
        raise given.wrong("factor", "a number above 0")
    size = [round(factor * cells) for cells in given.size]
    return as_pasted(given, _resizing(given, "resample", size))


def _keeping_aspect(given: Given, covers: bool) -> list[int]:
    """One axis gets the size that is asked for, and the other is rounded to keep the aspect."""
    (height, width), (rows, columns) = given.size, _height_and_width(given)
    is_wider = width * rows > columns * height
    if is_wider == covers:
        return [rows, round(width / height * rows)]
    return [round(height / width * columns), columns]


def contain(given: Given) -> Meaning:
    take_image(given)
    return as_pasted(given, _resizing(given, "method", _keeping_aspect(given, covers=False)))


def cover(given: Given) -> Meaning:
    take_image(given)
    return as_pasted(given, _resizing(given, "method", _keeping_aspect(given, covers=True)))


def _centering(given: Given) -> list[float]:
    shares = given.numbers("centering", 2, lone=False)[::-1]
    if not all(0 <= share <= 1 for share in shares):
        raise given.wrong("centering", "two numbers from 0 to 1")
    return shares


def pad(given: Given) -> Meaning:
    take_image(given)
    size, value = _keeping_aspect(given, covers=False), colour(given, "color")
    resizing, pairs = _resizing(given, "method", size), []
    for cells, wanted, share in zip(size, _height_and_width(given), _centering(given), strict=True):
        before = round((wanted - cells) * share)
        pairs.append([before, wanted - cells - before])
    if size == _height_and_width(given):
        return as_pasted(given, resizing)
    return as_pasted(given, {"steps": [resizing, {"op": "pad", "pad": pairs, "value": value}]})


def fit(given: Given) -> Meaning:
    """A part of the image, resized, is a part of the whole image resized, if the cells line up."""
    take_image(given)
    if given.number("bleed"):
        raise inexpressible("bleed", "it trims a share of each edge, which may split a cell")
    wanted, shares = _height_and_width(given), _centering(given)
    factor = max(Fraction(new, old) for new, old in zip(wanted, given.size, strict=True))
    size, pairs = [], []
    for old, new, share in zip(given.size, wanted, shares, strict=True):
        whole = old * factor
        before = (whole - new) * Fraction(repr(share))
        if whole.denominator > 1 or before.denominator > 1:
            does = "for this shape its crop splits a cell of the output"
            remedy = "check ImageOps.cover and img.crop, or a size with the image's aspect"
            raise CallProblem(f"{does}, and padcheck can't express that; {remedy}", "size")
        size.append(int(whole))
        pairs.append([-int(before), int(new + before - whole)])
    resizing = _resizing(given, "method", size)
    if size == wanted:
        return as_pasted(given, resizing)
    return as_pasted(given, {"steps": [resizing, {"op": "pad", "pad": pairs}]})
