"""What Image.resize does with a size, a filter, a box and a reducing gap. Others call it."""

from __future__ import annotations

from fractions import Fraction
from math import ceil, inf, nextafter

from padcheck.backends.calls.arguments import inexpressible
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.syntax import CallProblem, Name
from padcheck.backends.pillow.flags import FILTERS, NUMBERS
from padcheck.core.case import Keys
from padcheck.ops.resize.case import exact_scale

Span = tuple[Fraction, Fraction]
"""Where a box starts on one axis, and its length there."""

_METHODS = {NUMBERS[name]: method for method, name in FILTERS.items()}
_REMOVED = {"ANTIALIAS": "LANCZOS", "LINEAR": "BILINEAR", "CUBIC": "BICUBIC"}


def filter_keys(given: Given, name: str) -> Keys:
    """`name` is the argument that has the filter."""
    number = NUMBERS["BICUBIC"] if given[name] is None else given[name]
    if isinstance(number, Name) and (new := _REMOVED.get(number.text.rpartition("Image.")[2])):
        raise CallProblem(f"Pillow 10 removed {number}; write Image.{new}, which it meant", name)
    if number in (NUMBERS["MKS2013"], NUMBERS["MKS2021"]):
        raise inexpressible(name, "it filters with a Magic Kernel Sharp")
    if type(number) is not int or number not in _METHODS:
        raise given.wrong(name, f"one of {', '.join(f'Image.{each}' for each in FILTERS.values())}")
    keys: Keys = {"op": "resize", "method": _METHODS[number]}
    if keys["method"] == "nearest":
        given.settles_ties = "tie-rounding"  # It has one rule, so others fit only by chance.
    else:
        keys |= {"antialias": True, "exclude_outside": True}
    if keys["method"] == "cubic":
        keys["cubic_a"] = -0.5
    return keys


def resizing(given: Given, name: str, size: list[int]) -> Keys:
    keys = filter_keys(given, name)
    if min(size) < 1:
        raise CallProblem("it leaves an axis of this image no cell; ask for a larger size")
    return keys | {"size": size}


def reducing_factors(given: Given, keys: Keys, lengths: list[float]) -> list[int]:
    """How many cells of each axis are averaged before the filter runs on `lengths` of them."""
    if given["reducing_gap"] is None:
        return [1, 1]
    gap = given.number("reducing_gap")
    if not 1 <= gap < 2**31:
        raise given.wrong("reducing_gap", "None, or a number from 1 up")
    if keys["method"] == "nearest":
        return [1, 1]
    return [max(int(old / new / gap), 1) for old, new in zip(lengths, keys["size"], strict=True)]


def after_reducing(given: Given, keys: Keys) -> Keys:
    """The second step's box takes in only part of a partial last cell, which sets its scale."""
    factors = reducing_factors(given, keys, list(given.size))
    if max(factors) == 1:
        return keys
    pool = {"op": "avg_pool", "filter": factors, "stride": factors, "ceil": True}
    reduced = [Fraction(old, factor) for old, factor in zip(given.size, factors, strict=True)]
    scales = [new / old for new, old in zip(keys["size"], reduced, strict=True)]
    return {"steps": [pool, _scaled(keys, [ceil(each) for each in reduced], scales)]}


def of_a_part(given: Given, keys: Keys, spans: list[Span]) -> Keys | None:
    """A part, resized, is a part of the whole resized. None if their cells don't line up."""
    scales = [new / length for new, (_, length) in zip(keys["size"], spans, strict=True)]
    pad = []
    for old, new, (start, _), scale in zip(given.size, keys["size"], spans, scales, strict=True):
        before = start * scale
        if before.denominator > 1:
            return None
        pad.append([-int(before), new + int(before) - int(old * scale)])
    whole = _scaled(keys, list(given.size), scales)
    return {"steps": [whole, {"op": "pad", "pad": pad}]} if min(map(min, pad)) else whole


def _scaled(keys: Keys, size: list[int], scales: list[Fraction]) -> Keys:
    lengths = [old * scale for old, scale in zip(size, scales, strict=True)]
    if all(length.denominator == 1 for length in lengths):
        return keys | {"size": list(map(int, lengths))}
    unsized = {key: value for key, value in keys.items() if key != "size"}
    return unsized | {"scale": list(map(_no_less_than, scales))}


def _no_less_than(scale: Fraction) -> float:
    """A case rounds its scaled size down, so a scale a hair too small could lose a cell."""
    nearest = float(scale)
    return nearest if exact_scale(nearest) >= scale else nextafter(nearest, inf)
