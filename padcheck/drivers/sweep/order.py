"""What "smaller" means for a case, and the cases that are one step smaller."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from math import prod

from padcheck.core.case import Case, Keys
from padcheck.core.shrinking import reshaped
from padcheck.ops.registry import build_case, op_of

Size = tuple[int, ...]


def size_of(case: Case) -> Size:
    """Lower is smaller. docs/sweep.md states this order, and findings depend on it."""
    op, fields = op_of(case), type(case).model_fields
    options = sum(getattr(case, key) != fields[key].default for key in op.options)
    return (
        case.rank,
        prod(case.shape),
        *op.bulk(case),
        options,
        len(case.layout) + case.channels_last,
        *case.x_shape,  # So that the last axis is the long one.
    )


def smaller_cases(case: Case) -> Iterator[Case]:
    """The boldest steps come first."""
    size, keys = size_of(case), case.file_keys()
    for changes in _steps_down(case, keys):
        with suppress(ValueError):
            merged = {key: value for key, value in (keys | changes).items() if value is not None}
            if size_of(candidate := build_case(merged)) < size:
                yield candidate


def _steps_down(case: Case, keys: Keys) -> Iterator[Keys]:
    op, (batch, channels, *size) = op_of(case), case.x_shape
    if case.rank > 1:
        yield from (_without_axis(case, axis) for axis in range(case.rank))
    if batch > 1:
        yield op.one_image(case)
    yield from op.fewer_channels(case)
    for axis in range(case.rank):
        for cells in op.shorter_lengths(case, axis):
            yield reshaped(case, (batch, channels, *size[:axis], cells, *size[axis + 1 :]))
    yield from op.smaller_settings(case)
    yield from ({key: None} for key in op.options if key in keys)
    for layout in (case.axis_names, f"NC{case.axis_names}"):
        yield reshaped(case, case.x_shape, layout)


def _without_axis(case: Case, axis: int) -> Keys:
    layout = case.layout.replace(case.axis_names, "DHW"[1 - case.rank :])
    shape = case.x_shape[: 2 + axis] + case.x_shape[3 + axis :]
    kept = {key: each[:axis] + each[axis + 1 :] for key, each in case.entries_by_axis().items()}
    return reshaped(case, shape, layout) | kept
