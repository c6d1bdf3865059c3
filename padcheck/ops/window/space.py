"""The cases that a sweep gives convolutions and pools."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import product
from math import prod
from typing import Any

import numpy as np

from padcheck.core.data import fill
from padcheck.core.errors import BadInput
from padcheck.core.layout import shape_in_layout
from padcheck.core.space import Keys, Part, each_axis, on_axis, pairwise
from padcheck.formats.ranges import Ranges
from padcheck.ops import OPS

MOST_WINDOWS = 200_000
MIXED = 10**6
"""An order that puts the pairwise parts after all the complete ones."""

# (input channels, output channels, groups), around the vector widths of 4, 8, 16 and 32.
CHANNELS = [(1, 1, 1), (2, 2, 1), (3, 4, 1), (4, 4, 2), (4, 4, 4), (3, 6, 3), (5, 7, 1), (7, 5, 1)]
CHANNELS += [(8, 8, 1), (8, 8, 8), (9, 3, 1), (15, 2, 1), (16, 16, 1), (16, 16, 16), (17, 17, 17)]
CHANNELS += [(32, 8, 2), (33, 1, 1)]
_FILTER_AND_STRIDE = [(1, 1), (1, 2), (2, 1), (2, 2), (2, 3), (3, 1), (3, 2), (3, 3), (1, 4)]
_FILTER_AND_STRIDE += [(4, 2), (2, 4), (5, 1), (5, 2), (4, 1), (3, 1), (3, 2), (2, 2)]
_PAIRS = [(0, 0), (1, 1), (0, 1), (1, 0), (2, 2), (1, 2)]
_LISTED_CELLS = 1000


def mixed_sizes(rank: int) -> dict[str, list[int]]:
    """The last axis reaches a few hundred cells."""
    others = [3, 4, 5, 6] if rank == 3 else [2, 4, 5, 7, 8, 9, 14]
    last = [3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 15, 16, 17, 33, 224, 301]
    return {f"size{axis}": last if axis == rank - 1 else others for axis in range(rank)}


def mixed_input(rank: int, row: Keys, channels: int) -> Keys:
    layout = row["layout"].format("DHW"[-rank:])
    size = [row[f"size{axis}"] for axis in range(rank)]
    return {"shape": shape_in_layout((row["batch"], channels, *size), layout), "layout": layout}


BATCH_AND_LAYOUT: dict[str, list[Any]] = {"batch": [1, 2], "layout": ["NC{}", "N{}C"]}


def _windows(op: str, ranges: Ranges) -> list[Keys]:
    """Every valid setting of one axis but its size."""
    options = [key for key in ("ceil", "count_pad", "pass_size") if key in OPS[op].model_fields]
    keys = ["dilation", "filter", "stride", "pad", *options]
    keys += ["output_padding"] * (op == "conv_transpose")
    choices = [getattr(ranges, key) for key in keys]
    if op == "conv_transpose":
        choices[-1] = [n for n in choices[-1] if n < max(*ranges.stride, *ranges.dilation)]
    if (count := prod(map(len, choices))) > MOST_WINDOWS:
        limit = f"past the limit of {MOST_WINDOWS:,}; narrow the ranges"
        raise BadInput(f"the ranges give {op} {count:,} settings for each size, {limit}")
    windows = []
    for values in product(*choices):
        window = dict(zip(keys, values, strict=True))
        same, extra = window["pad"] in ("same", "same_lower"), window.get("output_padding", 0)
        if extra and (same or extra >= max(window["stride"], window["dilation"])):
            continue
        # same ignores ceil, so the pairwise part is enough for that pair.
        if not (same and window.get("ceil") and False in ranges.ceil):
            windows.append(window)
    return windows


def _one_axis(op: str, windows: list[Keys], rank: int, axis: int, size: int, index: int) -> Keys:
    keys = {"op": op, "shape": on_axis(rank, axis, size), "layout": "DHW"[-rank:], **windows[index]}
    for key in ("filter", "stride", "dilation"):
        keys[key] = on_axis(rank, axis, keys[key])
    if "output_padding" in keys:
        keys["output_padding"] = on_axis(rank, axis, keys["output_padding"], 0)
    if not isinstance(keys["pad"], str):
        keys["pad"] = on_axis(rank, axis, keys["pad"], (0, 0))
    return keys


def _mixed(op: str, rank: int, grad: str | None, row: Keys) -> Keys:
    inputs, outputs, groups = row["channels"]
    filter, stride = zip(*(row[f"window{axis}"] for axis in range(rank)), strict=True)
    keys = {"op": op, **mixed_input(rank, row, inputs), "filter": filter, "stride": stride}
    keys["dilation"] = {"none": 1, "all": 2, "last": on_axis(rank, -1, 3)}[row["dilated"]]
    numbers = [row[f"pair{axis}"] for axis in range(rank)]
    keys["pad"] = {"pairs": numbers, "even": [before for before, _ in numbers]}.get(
        row["pad"], row["pad"]
    )
    if op.startswith("conv"):
        keys |= {"groups": groups, "out_channels": outputs}
        keys |= {"bias": list(range(1, outputs + 1))} if row["first_option"] else {}
    else:
        keys["ceil"] = row["first_option"]
    if row["second_option"]:
        extra = [step - 1 for step in stride] if row["pad"] not in ("same", "same_lower") else 0
        options = {"output_padding": extra, "count_pad": True, "pass_size": True, "p": 3}
        keys |= {key: value for key, value in options.items() if key in OPS[op].model_fields}
    if row["data"] != "both signs" and prod(keys["shape"]) <= _LISTED_CELLS:
        keys["input"] = -np.abs(fill(None, keys["shape"]))
        if row["data"] == "-inf" and op == "max_pool" and not grad:
            keys["input"] *= np.inf
    return keys | ({"grad": grad} if grad else {})


def window_parts(op: str, ranges: Ranges) -> Iterator[Part]:
    windows = _windows(op, ranges)
    for (rank, axis), size in product(each_axis(ranges.rank), ranges.size):
        keys = partial(_one_axis, op, windows, rank, axis, size)
        yield Part((size, rank, -axis), len(windows), keys)
    gradients = [None, "input", "weights"][: 3 if op.startswith("conv") else 2]
    for rank, grad in product(ranges.rank if ranges.mixed else (), gradients):
        factors: dict[str, list[Any]] = {
            **mixed_sizes(rank),
            **{f"window{axis}": _FILTER_AND_STRIDE for axis in range(rank)},
            **{f"pair{axis}": _PAIRS for axis in range(rank)},
            **BATCH_AND_LAYOUT,
            "dilated": ["none", "none", "none", "all", "last"],
            "pad": ["valid", "same", "even", "pairs", "same_lower", "same"],
            "channels": CHANNELS,
            **{flag: [False, True] for flag in ("first_option", "second_option")},
            "data": ["both signs", "negative", "both signs", "-inf"],
        }
        yield pairwise((MIXED, rank), factors, partial(_mixed, op, rank, grad))
