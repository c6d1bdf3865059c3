"""Pillow's calls that resize. Each works out a size, and samples by the ratio of the sizes."""

from __future__ import annotations

from fractions import Fraction
from math import ceil, floor, inf

from padcheck.backends.calls.arguments import inexpressible
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Meaning
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.pillow.calls.filtering import (
    Span,
    after_reducing,
    of_a_part,
    reducing_factors,
    resizing,
)
from padcheck.backends.pillow.calls.images import as_pasted, colour, take_image

_BETWEEN_CELLS = "starts between two cells of the whole image resized"


def _height_and_width(given: Given) -> list[int]:
    return given.cells("size", 2, lone=False)[::-1]


def _box(given: Given) -> list[Span]:
    left, top, right, bottom = given.numbers("box", 4, lone=False)
    spans = []
    for size, start, end in zip(given.size, (top, left), (bottom, right), strict=True):
        if not 0 <= start < end <= size:
            raise given.wrong("box", "(left, upper, right, lower), within the image")
        spans.append((Fraction(repr(start)), Fraction(repr(end)) - Fraction(repr(start))))
    return spans


def resize(given: Given) -> Meaning:
    take_image(given)
    keys = resizing(given, "resample", _height_and_width(given))
    whole = [(Fraction(0), Fraction(cells)) for cells in given.size]
    if not given.has("box") or (spans := _box(given)) == whole:
        return as_pasted(given, after_reducing(given, keys))
    if max(reducing_factors(given, keys, [float(length) for _, length in spans])) > 1:
        raise inexpressible("reducing_gap", "with a box, it first reduces a margin round that")
    if (part := of_a_part(given, keys, spans)) is None:
        raise inexpressible("box", f"it {_BETWEEN_CELLS}")
    return as_pasted(given, part)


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
    keys = after_reducing(given, resizing(given, "resample", size))
    return as_pasted(given, keys, in_place=True)


def scale(given: Given) -> Meaning:
    take_image(given)
    if not 0 < (factor := given.number("factor")) < 2**31:
        raise given.wrong("factor", "a number above 0")
    size = [round(factor * cells) for cells in given.size]
    return as_pasted(given, resizing(given, "resample", size))


def _keeping_aspect(given: Given, covers: bool) -> list[int]:
    """One axis gets the size that is asked for, and the other is rounded to keep the aspect."""
    (height, width), (rows, columns) = given.size, _height_and_width(given)
    is_wider = width * rows > columns * height
    if is_wider == covers:
        return [rows, round(width / height * rows)]
    return [round(height / width * columns), columns]


def contain(given: Given) -> Meaning:
    take_image(given)
    return as_pasted(given, resizing(given, "method", _keeping_aspect(given, covers=False)))


def cover(given: Given) -> Meaning:
    take_image(given)
    return as_pasted(given, resizing(given, "method", _keeping_aspect(given, covers=True)))


def _centering(given: Given) -> list[float]:
    shares = given.numbers("centering", 2, lone=False)[::-1]
    if not all(0 <= share <= 1 for share in shares):
        raise given.wrong("centering", "two numbers from 0 to 1")
    return shares


def pad(given: Given) -> Meaning:
    take_image(given)
    size, value = _keeping_aspect(given, covers=False), colour(given, "color")
    resized, pairs = resizing(given, "method", size), []
    for cells, wanted, share in zip(size, _height_and_width(given), _centering(given), strict=True):
        before = round((wanted - cells) * share)
        pairs.append([before, wanted - cells - before])
    if size == _height_and_width(given):
        return as_pasted(given, resized)
    return as_pasted(given, {"steps": [resized, {"op": "pad", "pad": pairs, "value": value}]})


def fit(given: Given) -> Meaning:
    """It resizes the largest box that has the aspect of `size`."""
    take_image(given)
    if given.number("bleed"):
        raise inexpressible("bleed", "it trims a share of each edge, which may split a cell")
    keys, spans = resizing(given, "method", _height_and_width(given)), []
    factor = max(Fraction(new, old) for new, old in zip(keys["size"], given.size, strict=True))
    for old, new, share in zip(given.size, keys["size"], _centering(given), strict=True):
        spans.append(((old - new / factor) * Fraction(repr(share)), new / factor))
    if (part := of_a_part(given, keys, spans)) is None:
        does = f"for this shape its crop {_BETWEEN_CELLS}"
        remedy = "check ImageOps.cover and img.crop, or a size with the image's aspect"
        raise CallProblem(f"{does}, and padcheck can't express that; {remedy}", "size")
    return as_pasted(given, part)
