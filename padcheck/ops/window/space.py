"""The cases that a sweep gives convolutions and pools."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, partial
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from padcheck.core.case import Keys
from padcheck.core.data import fill
from padcheck.core.errors import BadInput
from padcheck.core.ranges import Ranges
from padcheck.core.space import (
    BATCH_AND_LAYOUT,
    MIXED,
    Kind,
    Part,
    complete_part,
    each_axis,
    mixed_input,
    mixed_sizes,
    numbers_text,
    on_axis,
    on_every_axis,
    pairwise,
)
from padcheck.core.windows import AxisPad, same_total, window_axis
from padcheck.ops.window.case import Windowed

MOST_WINDOWS = 200_000

# (input channels, output channels, groups), around the vector widths of 4, 8, 16 and 32.
CHANNELS = [(1, 1, 1), (2, 2, 1), (3, 4, 1), (4, 4, 2), (4, 4, 4), (3, 6, 3), (5, 7, 1), (7, 5, 1)]
CHANNELS += [(8, 8, 1), (8, 8, 8), (9, 3, 1), (15, 2, 1), (16, 16, 1), (16, 16, 16), (17, 17, 17)]
CHANNELS += [(32, 8, 2), (33, 1, 1)]
_FILTER_AND_STRIDE = [(1, 1), (1, 2), (2, 1), (2, 2), (2, 3), (3, 1), (3, 2), (3, 3), (1, 4)]
_FILTER_AND_STRIDE += [(4, 2), (2, 4), (5, 1), (5, 2), (4, 1), (3, 1), (3, 2), (2, 2)]
_PAIRS = [(0, 0), (1, 1), (0, 1), (1, 0), (2, 2), (1, 2)]
_LISTED_CELLS = 1000
_SAME = ("same", "same_lower")


Choices = dict[str, Sequence[Any]]


class Switches(NamedTuple):
    """What a pairwise row leaves to the op."""

    first: bool
    second: bool
    """Two options, which are the op's to name."""
    outputs: int
    groups: int
    infinite_data: bool


def complete_parts(
    case: type[Windowed], ranges: Ranges, own: Choices, is_wanted: Callable[[Keys], bool]
) -> Iterator[Part]:
    """Every wanted setting of one axis, at every size. `own` has the op's own keys' values."""
    op = case.model_fields["op"].default
    choices = {key: getattr(ranges, key) for key in ("dilation", "filter", "stride", "pad")} | own
    if (count := prod(map(len, choices.values()))) > MOST_WINDOWS:
        limit = f"past the limit of {MOST_WINDOWS:,}; narrow the ranges"
        raise BadInput(f"the ranges give {op} {count:,} settings for each size, {limit}")
    every = (dict(zip(choices, values, strict=True)) for values in product(*choices.values()))
    windows = list(filter(is_wanted, every))

    @cache
    def by_axis(rank: int, axis: int) -> dict[str, dict[Any, Any]]:
        """For each key, what each of its values becomes in a case."""
        return {
            key: {
                value: on_axis(rank, axis, value, case.axis_keys[key])
                if key in case.axis_keys and not isinstance(value, str)
                else value
                for value in values
            }
            for key, values in choices.items()
        }

    def keys(size: int, rank: int, axis: int, index: int) -> Keys:
        found = {"op": op, "shape": on_axis(rank, axis, size), "layout": "DHW"[-rank:]}
        placed = by_axis(rank, axis)
        for key, value in windows[index].items():
            found[key] = placed[key][value]
        return found

    def kinds(size: int) -> list[Kind]:
        return [_kind(size, *window.values()) for window in windows]

    seats = each_axis(ranges.rank)
    for size in ranges.size:
        yield complete_part(size, seats, len(windows), partial(keys, size), partial(kinds, size))


def _kind(size: int, dilation: int, filter: int, stride: int, pad: AxisPad, *own: Hashable) -> Kind:
    axis = window_axis(size, filter, stride, dilation, pad)
    span = axis.span
    total = min(max(same_total(size, span, stride), -3), 1) if pad in _SAME else None
    fit = size < span, (size - span) % stride == 0, axis.windows == size
    return pad, total, *fit, dilation > 1, filter > 1, min(stride, 2) + (stride > span), *own


def pairwise_part(
    op: str, rank: int, grad: str | None, own_keys: Callable[[Keys, Switches], Keys]
) -> Part:
    def keys(row: Keys) -> Keys:
        inputs, outputs, groups = row["channels"]
        shared = {"op": op, **mixed_input(rank, row, inputs), **_mixed_window(rank, row)}
        if grad:
            shared["grad"] = grad
        lists_data = row["data"] != "both signs" and prod(shared["shape"]) <= _LISTED_CELLS
        if lists_data:
            shared["input"] = -np.abs(fill(None, shared["shape"]))
        infinite = lists_data and row["data"] == "-inf" and not grad
        switches = Switches(row["first"], row["second"], outputs, groups, infinite)
        return shared | own_keys(shared, switches)

    factors: dict[str, list[Any]] = {
        **mixed_sizes(rank),
        **{f"window{axis}": _FILTER_AND_STRIDE for axis in range(rank)},
        **{f"pair{axis}": _PAIRS for axis in range(rank)},
        **BATCH_AND_LAYOUT,
        "dilated": ["none", "none", "none", "all", "last"],
        "pad": ["valid", "same", "even", "pairs", "same_lower", "same"],
        "channels": CHANNELS,
        "first": [False, True],
        "second": [False, True],
        "data": ["both signs", "negative", "both signs", "-inf"],
    }
    return pairwise((MIXED, rank), factors, keys)


def _mixed_window(rank: int, row: Keys) -> Keys:
    filter, stride = zip(*(row[f"window{axis}"] for axis in range(rank)), strict=True)
    dilation = {"none": 1, "all": 2, "last": on_axis(rank, -1, 3)}[row["dilated"]]
    pairs = [row[f"pair{axis}"] for axis in range(rank)]
    numbers = {"pairs": pairs, "even": [before for before, _ in pairs]}
    pad = numbers.get(row["pad"], row["pad"])
    return {"filter": filter, "stride": stride, "dilation": dilation, "pad": pad}


def describe_windows(ranges: Ranges) -> str:
    keys = ("size", "filter", "stride", "dilation")
    numbers = ", ".join(f"{key} {numbers_text(getattr(ranges, key))}" for key in keys)
    pads = ", ".join(pad if isinstance(pad, str) else str(list(pad)) for pad in ranges.pad)
    return (
        f", {on_every_axis(ranges)}: every mix of {numbers}, pad {pads}, and "
        f"{_options(ranges)}, with the cases that have no output."
    )


def _options(ranges: Ranges) -> str:
    options = []
    for key in ("ceil", "count_pad", "pass_size", "output_padding"):
        values = getattr(ranges, key)
        narrowed = values != Ranges.model_fields[key].default
        options.append(f"{key} {'/'.join(map(str, values)).lower()}" if narrowed else key)
    return f"{', '.join(options)} where the op has them"
