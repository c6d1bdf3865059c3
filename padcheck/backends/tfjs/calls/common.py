"""What TF.js's functions and layers have in common."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from padcheck.backends.call import Call, Form, require_allowed
from padcheck.backends.calls.arguments import inexpressible, is_number, is_whole
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Speller
from padcheck.backends.calls.source import with_bias
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.tfjs.calls.javascript import call_source
from padcheck.core.case import Case, Keys
from padcheck.core.layer import Tensors
from padcheck.core.layout import axes_left_out
from padcheck.core.windows import window_axis

if TYPE_CHECKING:
    from padcheck.backends.tfjs.runtime import TfjsRuntime

Check = Callable[["TfjsRuntime", Any], None]
"""Takes a backend and the case, and raises Unsupported for what is ruled out there."""

PADDING_WORDS = {"valid": "valid", "same": "same"}


def layouts_of(rank: int) -> tuple[str, str]:
    """Channels last, which is the default, and channels first."""
    axes = "DHW"[-rank:]
    return f"N{axes}C", f"NC{axes}"


def take_input(given: Given, rank: int) -> None:
    """For a function whose first argument is the input, where N may be left out."""
    layout = layouts_of(rank)[0]
    if "dataFormat" in given.signature.names:
        layout = given.word("dataFormat", {each: each for each in layouts_of(rank)})
    given.takes(layout, layout[1:])
    given.tensor(given.signature.names[0], input_source(given))


def input_source(given: Given) -> str:
    """The input as the call takes it, from a worker's x, which always has N and C."""
    left_out = axes_left_out(given.layout)
    return f"x.squeeze({list(range(left_out))})" if left_out else "x"


def require_channels_last(case: Case) -> None:
    require_allowed(case.channels_last, "its docs allow this call only channels last")


def is_pairs(value: object, count: int) -> bool:
    return isinstance(value, list | tuple) and len(value) == count and all(map(_is_pair, value))


def _is_pair(pair: object) -> bool:
    return isinstance(pair, list | tuple) and len(pair) == 2 and all(is_whole(n, 0) for n in pair)


def padding(given: Given) -> str | list[list[int]]:
    """A function's `pad`. Its list is for an image with N and C, whatever the input has."""
    value = given["pad"]
    if isinstance(value, str):
        return given.word("pad", PADDING_WORDS)
    if is_number(value):
        return [[given.count("pad", least=0)] * 2] * given.rank
    if given.rank == 3:
        raise given.wrong("pad", "'valid', 'same' or a whole number")
    if not is_pairs(value, 4):
        raise given.wrong("pad", "'valid', 'same', a whole number, or 4 pairs of them")
    layout = "NCHW" if given.rank == 2 and given.layout.endswith("CHW") else "NHWC"
    pairs = dict(zip(layout, map(list, value), strict=True))
    spatial = [pairs.pop(axis) for axis in "HW"[-given.rank :]]
    if padded := next((axis for axis, pair in pairs.items() if any(pair)), None):
        raise inexpressible("pad", f"it pads {padded} of {layout}")
    return spatial


def axes_rounded_up(given: Given, keys: Keys, size: Sequence[int]) -> list[bool]:
    """For each axis that ends in a partial window, whether dimRoundingMode counts that."""
    if not given.has("dimRoundingMode"):
        given.ignore("dimRoundingMode")
        return []
    mode = given.word("dimRoundingMode", {word: word for word in ("floor", "round", "ceil")})
    if isinstance(keys["pad"], str):
        remedy = "remove it, or give pad as a number"
        raise CallProblem(f"is refused beside '{keys['pad']}'; {remedy}", "dimRoundingMode")
    dilation = keys.get("dilation", [1] * given.rank)
    windows = zip(
        size, keys["filter"], keys["stride"], dilation, map(tuple, keys["pad"]), strict=True
    )
    axes = [window_axis(*window) for window in windows]
    parts = [axis.room % axis.stride / axis.stride for axis in axes]
    return [mode == "ceil" or (mode == "round" and part >= 0.5) for part in parts if part]


def statement(given: Given, result: str) -> str:
    """One expression, so that it can be differentiated, and joined to other steps."""
    return f"const y = {result}{'.expandDims(0)' * axes_left_out(given.layout)};"


def as_pasted(given: Given, check: Check | None = None, suffix: str = "") -> Speller:
    """For a function without weights. `suffix` picks the tensor from its result."""

    def spell(backend: TfjsRuntime, case: Case, data: Tensors) -> Call:
        if check:
            check(backend, case)
        return call_of(given, call_source(given, given.written) + suffix, case, data)

    return spell


def call_of(given: Given, result: str, case: Case, data: Tensors) -> Call:
    return Call.of(statement(given, result), with_bias(given, case, data), Form(case.channels_last))
