"""OpenCV's functions that slide a window over an image, and keep its size or halve it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from padcheck.backends.call import require
from padcheck.backends.calls.arguments import Constant, inexpressible
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Meaning
from padcheck.backends.calls.syntax import CallProblem, Name
from padcheck.backends.opencv.calls.images import (
    as_pasted,
    border_mode,
    colour,
    height_and_width,
    keeps_floats,
    take_image,
)
from padcheck.core.case import Case, Keys
from padcheck.core.layer import Array, Tensors

_BINOMIAL = np.array([1, 4, 6, 4, 1]) / 16


def _pad_round_anchor(given: Given, filter: Sequence[int]) -> list[list[int]]:
    anchors = height_and_width(given, "anchor", least=-1) if given.has("anchor") else [-1, -1]
    pad = []
    for length, anchor in zip(filter, anchors, strict=True):
        if anchor >= length:
            raise CallProblem("lies outside the kernel; move it, or leave it out", "anchor")
        before = length // 2 if anchor == -1 else anchor
        pad.append([before, length - 1 - before])
    return pad


def _box(given: Given, divisor: int | None) -> Meaning:
    filter, mode = height_and_width(given, "ksize"), border_mode(given, "wrap")
    pad = _pad_round_anchor(given, filter)
    pool: Keys = {"op": "avg_pool", "filter": filter, "stride": 1}
    if divisor:
        pool["divisor"] = divisor
    if mode == "constant":
        return as_pasted(given, pool | {"pad": pad, "count_pad": True})
    return as_pasted(given, {"steps": [{"op": "pad", "pad": pad, "mode": mode}, pool]})


def blur(given: Given) -> Meaning:
    take_image(given, meant="borderType")
    return _box(given, None)


def box_filter(given: Given) -> Meaning:
    take_image(given, meant="normalize")
    keeps_floats(given, "ddepth")
    if not isinstance(given["normalize"], int):
        raise given.wrong("normalize", "True or False")
    return _box(given, None if given["normalize"] else 1)


def _take_one_channel(given: Given) -> None:
    take_image(given)
    keeps_floats(given, "ddepth")
    if given.channels > 1:
        reason = "all channels share its kernel, and a conv has one for each"
        raise CallProblem(f"{reason}; check it on one channel, with a shape of H and W")


def _delta(given: Given) -> Keys:
    return {"bias": [delta]} if (delta := given.number("delta")) else {}


def filter_2d(given: Given) -> Meaning:
    _take_one_channel(given)
    keys = {"op": "conv", **given.weights("kernel", "OI*"), **_delta(given)}
    if keys["out_channels"] != 1:
        raise CallProblem("is one matrix, for one output channel; give weights for one", "kernel")
    keys["pad"] = _pad_round_anchor(given, keys["filter"])
    keys["pad_mode"] = border_mode(given, "wrap")

    def kernels(case: Case, data: Tensors) -> dict[str, Array]:
        assert data.w is not None
        added = 0 if data.bias is None else data.bias[0]
        require(added == np.float32(given["delta"]), "delta is part of the call")
        return {"w": data.w[0, 0]}

    return as_pasted(given, keys, kernels)


def separable_filter(given: Given) -> Meaning:
    """It filters each row, and then each column."""
    _take_one_channel(given)
    height, width = _size_beside(given)
    given.tensor("kernelX", "kernel_x")
    given.tensor("kernelY", "kernel_y")
    rows, columns = _pad_round_anchor(given, [height, width])
    conv = {"op": "conv", "pad_mode": border_mode(given, "wrap")}
    along_x = conv | {"filter": [1, width], "pad": [[0, 0], columns]}
    along_y = conv | {"filter": [height, 1], "pad": [rows, [0, 0]]} | _delta(given)

    def kernels(case: Case, data: Tensors) -> dict[str, Array]:
        filters = [step.tensors_with(data.x).w for step in case.chain]
        weights = [w.ravel() for w in filters if w is not None]
        return dict(zip(("kernel_x", "kernel_y"), weights, strict=True))

    return as_pasted(given, {"steps": [along_x, along_y]}, kernels)


def _size_beside(given: Given) -> list[int]:
    """Of a kernel that the call only names."""
    filter = given.site.beside.get("filter")
    if filter is None or len(filter) > 2:
        raise CallProblem(
            "the call doesn't say its kernel's size; give filter, as height and width"
        )
    if given.site.beside.get("out_channels", given.channels) != given.channels:
        raise CallProblem("it keeps the image's channels; remove out_channels")
    given.sized_from_beside = True
    return [filter[0], filter[-1]]


def _rectangle(given: Given) -> list[int]:
    """The size of dilate's kernel, all of whose cells must count."""
    kernel = given["kernel"]
    if kernel is None:
        return [3, 3]
    if not isinstance(kernel, Name):
        remedy = "write None for 3×3, or a name, with its height and width as filter"
        raise CallProblem(f"is an array, and a pair here is not its size; {remedy}", "kernel")
    height, width = _size_beside(given)
    given.tensor("kernel", "w")
    given.written["kernel"] = Constant(f"np.ones(({height}, {width}), np.uint8)", kernel)
    given.warnings.append(f"The kernel is taken to be a {height}×{width} rectangle of ones.")
    return [height, width]


def dilate(given: Given) -> Meaning:
    take_image(given, meant="iterations")
    filter, mode = _rectangle(given), border_mode(given, "wrap")
    pad, rounds = _pad_round_anchor(given, filter), given.count("iterations", 0)
    pool: Keys = {"op": "max_pool", "filter": filter, "stride": 1}
    if mode == "constant" and not given.has("borderValue"):
        # The default border never wins, so several rounds are one round of a larger rectangle.
        pool["filter"] = [(length - 1) * rounds + 1 for length in filter]
        return as_pasted(
            given, pool | {"pad": [[cells * rounds for cells in pair] for pair in pad]}
        )
    if rounds != 1:
        raise inexpressible("iterations", "with a border of its own, it pads before each round")
    padding: Keys = {"op": "pad", "pad": pad, "mode": mode}
    if (value := colour(given, "borderValue", mode)) is not None:
        padding["value"] = value
    return as_pasted(given, {"steps": [padding, pool]})


def pyramid_down(given: Given) -> Meaning:
    take_image(given, meant="dstsize")
    halved = [(size + 1) // 2 for size in given.size]
    if given.has("dstsize") and height_and_width(given, "dstsize", 0) not in (halved, [0, 0]):
        raise inexpressible("dstsize", "it isn't half the size, rounded up")
    keys = {
        "op": "conv",
        "filter": len(_BINOMIAL),
        "stride": 2,
        "pad": len(_BINOMIAL) // 2,
        "pad_mode": border_mode(given, "constant"),
        "groups": given.channels,
        "out_channels": given.channels,
        "weights": np.outer(_BINOMIAL, _BINOMIAL).ravel().tolist() * given.channels,
    }
    return as_pasted(given, keys)
