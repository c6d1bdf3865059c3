"""The arguments that OpenCV's image functions share, and making one of them as it was pasted."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypeVar

import numpy as np

from padcheck.backends.call import Call, require
from padcheck.backends.calls.arguments import inexpressible, is_number
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Meaning
from padcheck.backends.calls.source import call_of, source_of
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.opencv.adapter import OpenCv
from padcheck.backends.opencv.flags import BORDERS, NUMBERS
from padcheck.core.case import Case, Keys
from padcheck.core.layer import Array, Tensors

T = TypeVar("T")
Kernels = Callable[[Case, Tensors], dict[str, Array]]
"""Gives the arrays that a call reads besides the image, by their names in its code."""

_COLOUR_LENGTH = 4


def take_image(given: Given, name: str = "src", output: str = "dst", meant: str = "") -> None:
    """`meant` is the argument that people put in the place of the output array by mistake."""
    given.takes("HW", "HWC")
    given.input(name)
    if not given.has(output):
        return
    value = given[output]
    if not all(map(is_number, value if isinstance(value, tuple) else [value])):
        raise CallProblem("is an array to write into; leave it out, or write None", output)
    warning = f"The argument {value!r} is in the place of {output}, where OpenCV ignores a number."
    if meant:
        warning += f" If it is meant as {meant}, write {meant}= before it."
    given.warnings.append(warning)


def flag(given: Given, name: str, meanings: Mapping[str, T]) -> T:
    """A flag, by name or by number. `meanings` has the names that the function takes."""
    value = given[name]
    if value is None:
        value = given.signature.defaults.get(name)
    for word, meaning in meanings.items():
        if type(value) is int and value == NUMBERS[word]:
            return meaning
    raise given.wrong(name, f"one of {', '.join(f'cv2.{word}' for word in meanings)}")


def border_mode(given: Given, *barred: str) -> str:
    """`barred` are the modes that the function's docs rule out."""
    return flag(given, "borderType", {v: k for k, v in BORDERS.items() if k not in barred})


def colour(given: Given, name: str, mode: str) -> float | None:
    """OpenCV fills a colour out to four numbers with zeros, and a case has one for all channels.

    It is None for a border that copies cells.
    """
    value = given[name]
    if value is None:
        return None
    numbers = list(value) if isinstance(value, list | tuple) else [value]
    if len(numbers) > _COLOUR_LENGTH or not all(map(is_number, numbers)):
        raise given.wrong(name, "a number, or a list of up to four")
    if mode != "constant":
        return None
    by_channel = (numbers + [0] * _COLOUR_LENGTH)[: min(given.channels, _COLOUR_LENGTH)]
    if len(set(map(repr, map(float, by_channel)))) == 1:
        return float(by_channel[0])
    if len(numbers) > 1:
        raise inexpressible(name, "it gives each channel a colour of its own")
    does = "a lone number colours only the first channel, and the others get 0"
    remedy = f"for all channels write {tuple(numbers * len(by_channel))}"
    raise CallProblem(f"{does}, which padcheck can't express; {remedy}", name)


def keeps_floats(given: Given, name: str) -> None:
    if type(given[name]) is not int or given[name] not in (-1, NUMBERS["CV_32F"]):
        raise given.wrong(name, "-1 or cv2.CV_32F, since padcheck's image is float32")


def height_and_width(given: Given, name: str, least: int = 1) -> list[int]:
    """OpenCV writes sizes and points with the width first."""
    return given.cells(name, 2, least=least, lone=False)[::-1]


def as_pasted(given: Given, keys: Keys, kernels: Kernels | None = None) -> Meaning:
    """Without `kernels`, any weights among the keys are the function's own."""

    def spell(backend: OpenCv, case: Case, data: Tensors) -> Call:
        most = backend.most_channels
        require(given.channels <= most, f"an image has at most {most} channels")
        code = f"y = {source_of(given)}"
        if given.layout == "HWC" and given.channels == 1:
            # OpenCV returns an image of one channel without that axis.
            code += "[..., None]"
        call = call_of(given, code, case, Tensors(data.x))
        if kernels:
            call.arrays |= kernels(case, data)
        elif data.w is not None:
            # A diagnosis probes with other weights, which this call would ignore.
            own = np.array_equal(data.w.ravel(), np.float32(keys["weights"]))
            require(own, "its weights are fixed")
        return call

    return Meaning(keys, spell)
