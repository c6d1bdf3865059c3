"""What array libraries in the manner of NumPy and XLA share: their pads and general convolution."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from padcheck.backends.call import Call, Rearrange
from padcheck.backends.calls.arguments import inexpressible, is_whole
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Speller
from padcheck.backends.calls.source import call_of, source_of
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.programs import with_own_weights
from padcheck.core.case import Case, Keys
from padcheck.core.layer import Array, Tensors
from padcheck.core.text import counted
from padcheck.ops.conv.case import Convolution

Pairs = Sequence[Sequence[int]]

_REVERSED = (
    "This call applies its filter the other way round from padcheck's {op}, and from most "
    "frameworks'. It gets the case's weights reversed on each spatial axis."
)


class Reading(NamedTuple):
    keys: Keys
    place_weights: Rearrange


def as_pasted(
    given: Given, place: Rearrange | None = None, check: Callable[[Any], None] | None = None
) -> Speller:
    """For a function. `check` gets each step, and raises Unsupported for what the docs rule out."""

    def spell(backend: object, case: Case, data: Tensors) -> Call:
        for step in case.chain:
            if check:
                check(step)
            if case.is_chain and isinstance(step, Convolution):
                data = with_own_weights(step, data)
        return call_of(given, f"y = {source_of(given)}", case, data, place)

    return spell


def rows(given: Given, name: str, count: int, width: int, least: int) -> list[list[int]]:
    """An argument that is `count` lists of `width` whole numbers."""
    value = given[name]
    if not _is_list(value, count) or not all(
        _is_list(row, width) and all(is_whole(cells, least) for cells in row) for row in value
    ):
        bound = f", each from {least} up" if least >= 0 else ""
        each = counted(width, "whole number")
        raise given.wrong(name, f"a list of {count}, each with {each}{bound}")
    return [list(row) for row in value]


def _is_list(value: object, length: int) -> bool:
    return isinstance(value, list | tuple) and len(value) == length


def numpy_pad_widths(given: Given, name: str) -> list[list[int]]:
    """A pair for each axis of the input. One number, or one pair, stands for all of them."""
    value, axes = given[name], len(given.shape)
    if isinstance(value, list | tuple) and any(isinstance(row, list | tuple) for row in value):
        pairs = rows(given, name, 1 if len(value) == 1 else axes, 2, least=0)
        return pairs * (axes // len(pairs))
    cells = given.cells(name, 2, 1, least=0)
    return [[cells[0], cells[-1]]] * axes


def pad_on_any_axes(given: Given, name: str, pairs: Pairs) -> Keys:
    given.takes_any_axes([any(pair) for pair in pairs], channels_last=True)
    return {"op": "pad", "pad": given.spatial(name, [list(pair) for pair in pairs], [0, 0])}


def with_padding(keys: Keys, pad: str | Pairs) -> Keys:
    """A convolution or a pool. Padding below 0 crops the input first."""
    if isinstance(pad, str):
        return keys | {"pad": pad}
    padded = keys | {"pad": [[max(cells, 0) for cells in pair] for pair in pad]}
    crop = [[min(cells, 0) for cells in pair] for pair in pad]
    return {"steps": [{"op": "pad", "pad": crop}, padded]} if any(map(any, crop)) else padded


def with_crop(keys: Keys, crop: Pairs) -> Keys:
    """A transposed convolution. A crop below 0 adds zeros, as output_padding where that can."""
    steps = map(max, keys["stride"], keys["dilation"])
    added = [[max(-cells, 0) for cells in pair] for pair in crop]
    cropped = keys | {"pad": [[max(cells, 0) for cells in pair] for pair in crop]}
    if all(not start and end < step for (start, end), step in zip(added, steps, strict=True)):
        return cropped | {"output_padding": [end for _, end in added]}
    return {"steps": [cropped, {"op": "pad", "pad": added}]}


def spans(keys: Keys) -> list[int]:
    return [(n - 1) * step + 1 for n, step in zip(keys["filter"], keys["dilation"], strict=True)]


def crop_for_padding(keys: Keys, pad: Pairs) -> Pairs:
    """Padding the dilated input by p cells crops the transposed convolution by span - 1 - p."""
    return [[span - 1 - p for p in pair] for span, pair in zip(spans(keys), pad, strict=True)]


def outputs_first(w: Array, groups: int) -> Array:
    """Transposed weights [in, out / groups, *filter] as [out, in / groups, *filter]."""
    swapped = w.reshape(groups, -1, *w.shape[1:]).swapaxes(1, 2)
    return swapped.reshape(-1, *swapped.shape[2:])


def weights_of(given: Given, name: str, order: str, groups: int, op: str, flips: bool) -> Reading:
    """For weights that hold every output channel, and one group's input channels, in `order`.

    `flips` says that the call convolves, as padcheck's conv_transpose does and its conv doesn't.
    """
    transposed = op == "conv_transpose"
    is_whole_shape = len(given.site.beside.get("filter", ())) == given.rank + 2
    keys = given.weights(name, order, groups, transposed and not is_whole_shape)
    is_reversed = flips != transposed and max(keys["filter"]) > 1
    if is_reversed:
        given.warnings.append(_REVERSED.format(op=op))
    spatial = list(range(2, given.rank + 2))
    axes = [axis for letter in order for axis in {"O": [0], "I": [1], "*": spatial}[letter]]

    def place(w: Array) -> Array:
        w = outputs_first(w, groups) if transposed else w
        return (np.flip(w, tuple(spatial)) if is_reversed else w).transpose(axes)

    return Reading(keys | {"op": op}, place)


class Window(NamedTuple):
    """A general convolution's geometry, with an entry for each spatial axis."""

    stride: list[int]
    pad: str | Pairs
    """A word only where the input isn't dilated, and the filter isn't flipped."""
    input_dilation: list[int]
    dilation: list[int]
    flips: bool = False


def general_conv(
    given: Given, name: str, order: str, groups: int, window: Window, dilated_by: str
) -> Reading:
    """One that may dilate its input, by the argument `dilated_by`, and is then transposed."""
    is_strided, is_dilated = max(window.stride) > 1, max(window.input_dilation) > 1
    if is_strided and is_dilated:
        raise inexpressible(dilated_by, "with a stride too, it skips cells of a transposed conv")
    transposed = is_dilated or (window.flips and not is_strided)
    op = "conv_transpose" if transposed else "conv"
    keys, place = weights_of(given, name, order, groups, op, window.flips)
    keys["dilation"] = window.dilation
    if not transposed:
        return Reading(with_padding(keys | {"stride": window.stride}, window.pad), place)
    if isinstance(window.pad, str):
        raise CallProblem(f"with {dilated_by} it takes only numbers", "padding")
    keys["stride"] = window.input_dilation
    return Reading(with_crop(keys, crop_for_padding(keys, window.pad)), place)


def signal_conv(given: Given, name: str, flips: bool, extra_first: bool = True) -> Reading:
    """NumPy's convolve or correlate. For `same`, an even filter has one cell more on one side."""
    mode = given.word("mode", {word: word for word in ("full", "same", "valid")})
    op = "conv_transpose" if flips else "conv"
    keys, _ = weights_of(given, name, "OI*", 1, op, flips)
    if keys["out_channels"] != 1:
        raise CallProblem("has one output channel; give only the filter's size", name)
    is_longer = any(cells > size for cells, size in zip(keys["filter"], given.size, strict=True))
    if is_longer and (mode != "full" or given.rank > 1):
        swaps = "is longer than the input, and the two would change places"
        raise CallProblem(f"{swaps}; give the longer one as the input", name)
    pad = []
    for cells in keys["filter"]:
        halves = [cells // 2, (cells - 1) // 2]
        same = halves if extra_first else halves[::-1]
        pad.append({"full": [cells - 1] * 2, "same": same, "valid": [0, 0]}[mode])
    keys |= dict.fromkeys(["stride", "dilation"], [1] * given.rank)
    keys = with_crop(keys, crop_for_padding(keys, pad)) if flips else with_padding(keys, pad)
    return Reading(keys, lambda w: w[0, 0])
