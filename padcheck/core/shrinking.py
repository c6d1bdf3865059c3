"""The pieces of an op's order of cases, and of its steps down that order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import inf, prod
from typing import NamedTuple

from padcheck.core.case import Case, Keys
from padcheck.core.dtypes import unit_of
from padcheck.core.layout import shape_in_layout
from padcheck.core.windows import Pairs


class Bulk(NamedTuple):
    """What makes one case larger than another on the same input, weightiest first.

    A per-axis key counts as its sum. Baselines hold a digest of these numbers, so none may change.
    """

    outputs: int = 1
    """Output channels, or boxes."""
    filter: int = 0
    stride: int = 0
    dilation: int = 0
    output_padding: int = 0
    size: int = 0
    padding: int = 0


def padding_bulk(pad: str | Pairs) -> int:
    words = ("valid", "same", "same_lower")
    return words.index(pad) if isinstance(pad, str) else len(words) + sum(map(sum, pad))


def fewer(number: int, least: int) -> list[int]:
    """The boldest step first."""
    return [n for n in dict.fromkeys([least, number // 2, number - 1]) if least <= n < number]


def reshaped(case: Case, shape: Sequence[int], layout: str = "") -> Keys:
    """The keys that give a case another input. `shape` is channels-first."""
    layout = layout or case.layout
    shaped = shape_in_layout(tuple(shape), layout)
    # Listed data is all negative or all -inf, and has to stay so.
    step = inf if case.input and case.input[0] == -inf else unit_of(case.number_type)
    data = [(-1 - 7 * n % 97) * step for n in range(prod(shaped))] if case.input else None
    return {"shape": shaped, "layout": layout, "input": data}


def lower_on_an_axis(key: str, values: Sequence[int], least: int = 1) -> Iterator[Keys]:
    for axis, value in enumerate(values):
        for lower in fewer(value, least):
            yield {key: [*values[:axis], lower, *values[axis + 1 :]]}


def less_padding(pairs: Pairs) -> Iterator[Keys]:
    for axis, (before, after) in enumerate(pairs):
        for pair in ((0, 0), (before - 1, after - 1), (before - 1, after), (before, after - 1)):
            if min(pair) >= 0:
                yield {"pad": [*pairs[:axis], pair, *pairs[axis + 1 :]]}
