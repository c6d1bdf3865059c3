"""What "smaller" means for a case, and the cases that are one step smaller."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from math import inf, prod
from typing import Any

from padcheck.core.case import Case
from padcheck.core.layout import shape_in_layout
from padcheck.ops import build_case

Size = tuple[int, ...]
_OPTIONS = ("ceil", "count_pad", "pass_size", "antialias", "exclude_outside", "bias", "input")
_PER_AXIS = {"filter": 1, "stride": 1, "dilation": 1, "output_padding": 0, "size": 1}
_DROPPABLE = (*_OPTIONS, "pad", "p", "coordinates", "nearest", "cubic_a", "value")


def size_of(case: Case) -> Size:
    """Lower is smaller. docs/sweep.md states this order, and findings depend on it."""
    keys = case.__dict__
    pad = keys.get("pad", "valid")
    words = ("valid", "same", "same_lower")
    padding = words.index(pad) if isinstance(pad, str) else len(words) + sum(map(sum, pad))
    fields = type(case).model_fields
    options = sum(key in keys and keys[key] != fields[key].default for key in _DROPPABLE)
    steps = [sum(keys.get(key) or ()) for key in _PER_AXIS]
    return (
        case.rank,
        prod(case.shape),
        keys.get("out_channels", 1) + len(keys.get("boxes", ())),
        *steps,
        padding,
        options,
        len(case.layout) + case.channels_last,
        *case.x_shape,  # So that the last axis is the long one.
    )


def smaller_cases(case: Case) -> Iterator[Case]:
    """The boldest steps come first."""
    size, keys = size_of(case), case.file_keys()
    for changes in _steps(case, keys):
        with suppress(ValueError):
            merged = {key: value for key, value in (keys | changes).items() if value is not None}
            if size_of(candidate := build_case(merged)) < size:
                yield candidate


def _fewer(number: int, least: int) -> list[int]:
    return [n for n in dict.fromkeys([least, number // 2, number - 1]) if least <= n < number]


def _steps(case: Case, keys: dict[str, Any]) -> Iterator[dict[str, Any]]:
    batch, channels, *size = case.x_shape
    own = {key: value for key, value in case.__dict__.items() if isinstance(value, tuple)}
    per_axis = {key: own[key] for key in (*_PER_AXIS, "pad", "scale") if key in own}

    def reshaped(*shape: int, layout: str = case.layout) -> dict[str, Any]:
        shaped = shape_in_layout(shape, layout)
        # Listed data is all negative or all -inf, and has to stay so.
        step = inf if case.input and case.input[0] == -inf else 1
        data = [(-1 - 7 * n % 97) * step for n in range(prod(shaped))] if case.input else None
        return {"shape": shaped, "layout": layout, "input": data}

    for axis in range(case.rank if case.rank > 1 else 0):
        layout = case.layout.replace(case.axis_names, "DHW"[1 - case.rank :])
        kept = {key: values[:axis] + values[axis + 1 :] for key, values in per_axis.items()}
        yield reshaped(batch, channels, *size[:axis], *size[axis + 1 :], layout=layout) | kept
    if batch > 1:
        yield reshaped(1, channels, *size) | {"box_indices": None}
    for fewer in _fewer(channels, 1):
        groups = fewer if keys.get("groups") == channels else None
        yield reshaped(batch, fewer, *size) | {"groups": groups, "out_channels": None, "bias": None}
    for fewer in _fewer(keys.get("out_channels", 1), 1):
        yield {"out_channels": fewer, "bias": None}
    for axis, cells in enumerate(size):
        stride = per_axis.get("stride", size)[axis]
        for fewer in dict.fromkeys([*_fewer(cells, 1), *_fewer(cells, max(cells - stride, 1))]):
            yield reshaped(batch, channels, *size[:axis], fewer, *size[axis + 1 :])
    for key, least in _PER_AXIS.items():
        for axis, value in enumerate(per_axis.get(key, ())):
            for fewer in _fewer(value, least):
                yield {key: [*per_axis[key][:axis], fewer, *per_axis[key][axis + 1 :]]}
    for axis, (before, after) in enumerate(pairs := per_axis.get("pad", ())):
        for pair in ((0, 0), (before - 1, after - 1), (before - 1, after), (before, after - 1)):
            yield {"pad": [*pairs[:axis], pair, *pairs[axis + 1 :]]}
    for box, image in zip(keys.get("boxes", ()), own.get("box_indices", ()), strict=False):
        yield {"boxes": [box], "box_indices": [image]}
    yield from ({key: None} for key in _DROPPABLE if key in keys)
    for layout in (case.axis_names, f"NC{case.axis_names}"):
        yield reshaped(*case.x_shape, layout=layout)
