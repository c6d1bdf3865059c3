"""What "smaller" means for a case, and the cases that are one step smaller."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain
from math import prod

from padcheck.core.case import Case, Keys
from padcheck.core.shrinking import reshaped
from padcheck.core.traits import oddity_mask
from padcheck.ops.building import build_case_or_chain
from padcheck.ops.registry import op_of, traits_of

Size = tuple[int, ...]
MOST_ADDED_CELLS = 4


def size_of(case: Case) -> Size:
    """Lower is smaller. docs/sweep.md states this order, and baselines hold a digest of it."""
    op = op_of(case)
    defaults = _defaults(type(case), op.options)
    options = sum([getattr(case, key) != default for key, default in defaults])
    return (
        case.rank,
        prod(case.shape),
        *op.bulk(case),
        options,
        len(case.layout) + case.channels_last,
        *case.x_shape,  # So that the last axis is the long one.
    )


@cache
def _defaults(kind: type[Case], keys: tuple[str, ...]) -> list[tuple[str, object]]:
    return [(key, kind.model_fields[key].default) for key in keys]


def awkwardness_of(case: Case, traits: int) -> Size:
    """A maintainer may close a report unread if its case has no output, or a single cell."""
    odd_traits = traits & oddity_mask()
    return int(not case.has_output), int(prod(case.x_shape[2:]) == 1), odd_traits.bit_count()


def standing_of(case: Case) -> Size:
    """Lower makes a better example: a natural case before an awkward one, and then a small one."""
    return (*awkwardness_of(case, traits_of(case)), *size_of(case))


def smaller_cases(case: Case) -> Iterator[Case]:
    """The boldest steps come first. A longer input is a step too, if it is less awkward."""
    standing = standing_of(case)
    steps = _steps_down(case, case.file_keys())
    if any(awkwardness_of(case, traits_of(case))):
        steps = chain(steps, _longer_inputs(case))
    return (each for each in cases_with(case, steps) if standing_of(each) < standing)


def cases_with(case: Case, all_changes: Iterable[Keys]) -> Iterator[Case]:
    """The case with each of the changes that leave it valid. None removes a key."""
    for changes in all_changes:
        with suppress(ValueError):
            yield build_case_or_chain(case.keys_with(changes))


def _longer_inputs(case: Case) -> Iterator[Keys]:
    batch, channels, *size = case.x_shape
    for more in range(1, MOST_ADDED_CELLS + 1):
        for axis in reversed(range(case.rank)):
            longer = *size[:axis], size[axis] + more, *size[axis + 1 :]
            yield reshaped(case, (batch, channels, *longer))
    if case.rank > 1:
        for more in range(1, MOST_ADDED_CELLS + 1):
            yield reshaped(case, (batch, channels, *[cells + more for cells in size]))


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
