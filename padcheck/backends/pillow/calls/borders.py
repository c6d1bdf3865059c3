"""Pillow's calls that pad, crop or average whole cells."""

from __future__ import annotations

from math import isfinite

from padcheck.backends.calls.arguments import ANY_SIGN
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Meaning
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.pillow.calls.images import as_pasted, colour, take_image
from padcheck.core.case import Keys


def _pad_for_box(given: Given, box: list[int]) -> list[list[int]]:
    (left, top, right, bottom), (height, width) = box, given.size
    if right < left or bottom < top:
        raise CallProblem("ends before it starts; write (left, upper, right, lower)", "box")
    return [[-top, bottom - height], [-left, right - width]]


def crop_to_box(given: Given) -> Meaning:
    """What the box takes in beyond the image is 0."""
    take_image(given)
    if not given.has("box"):
        return as_pasted(given, {"op": "pad", "pad": 0})
    box = given.numbers("box", 4, lone=False)
    if not all(map(isfinite, box)):
        raise given.wrong("box", "four finite numbers")
    return as_pasted(given, {"op": "pad", "pad": _pad_for_box(given, list(map(round, box)))})


def _border(given: Given) -> list[list[int]]:
    if isinstance(given["border"], list) and not given.loose:
        raise given.wrong("border", "a whole number, or a tuple of 2 or 4, and no list")
    sides = given.cells("border", 4, 2, least=ANY_SIGN)
    left, top, right, bottom = sides if len(sides) == 4 else sides * 2
    return [[top, bottom], [left, right]]


def expand(given: Given) -> Meaning:
    take_image(given)
    return as_pasted(given, {"op": "pad", "pad": _border(given), "value": colour(given, "fill")})


def crop_border(given: Given) -> Meaning:
    take_image(given)
    pad = [[-before, -after] for before, after in _border(given)]
    return as_pasted(given, {"op": "pad", "pad": pad})


def reduce(given: Given) -> Meaning:
    take_image(given)
    factor = given.cells("factor", 2)[::-1]
    pool: Keys = {"op": "avg_pool", "filter": factor, "stride": factor, "ceil": True}
    if not given.has("box"):
        return as_pasted(given, pool)
    pad = _pad_for_box(given, given.cells("box", 4, least=0, lone=False))
    if max(map(max, pad)) > 0:
        raise CallProblem("its docs say that it must lie within the image; move it", "box")
    if min(map(min, pad)) == 0:
        return as_pasted(given, pool)
    return as_pasted(given, {"steps": [{"op": "pad", "pad": pad}, pool]})
