"""Larger cases like a failing one, on which axes, channels and settings can be told apart."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import cycle, islice, product
from math import prod
from typing import Any

import numpy as np

from padcheck.core.case import Case
from padcheck.core.cause import swapped
from padcheck.core.probing import Ask, Changes, sibling
from padcheck.core.trial import Trial
from padcheck.engine.diagnosis.evidence import tried_together
from padcheck.ops.registry import op_of

Step = Callable[[Case], Iterable[Changes]]
"""Ways to grow one thing, the best first."""
LONG_ROW = 150
SIDE_CASE_CELLS = 2**15
PICKS = (2, 0, 3, 2)
_UNLIKE = {"filter": [3, 5, 4], "stride": [3, 2, 4], "dilation": [4, 3, 2]}
_EVEN_PADS = [[0, 0], [2, 2], [1, 1]]
_UNEVEN_PADS = [[1, 0], [3, 1], [0, 2]]
VECTOR = 16
"""A fault in a vector's tail shows again this many cells later."""


def failing(case: Case | None, ask: Ask) -> Trial | None:
    """The trial, if the backend returns a wrong result."""
    return each_failing([case], ask)[0]


def each_failing(cases: Sequence[Case | None], ask: Ask) -> list[Trial | None]:
    trials = tried_together(cases, ask)
    return [each if each and each.verdict in ("shape", "value") else None for each in trials]


def more_channels(case: Case) -> Changes:
    """Groups, and channels on each side, grow by different amounts. Depthwise stays depthwise."""
    keys, channels = case.meaning(), case.x_shape[1]
    if "groups" not in keys:
        return {"channels": channels + 2}
    groups = keys["groups"]
    inputs, outputs = channels // groups, keys["out_channels"] // groups
    if groups == 1:
        inputs, outputs = inputs + 2, outputs + 3
    else:
        groups, inputs, outputs = groups + 1, inputs + (inputs > 1), outputs + 2 * (outputs > 1)
    bias = None if keys["bias"] is None else list(range(3, 3 + groups * outputs))
    counts = {"channels": groups * inputs, "groups": groups, "out_channels": groups * outputs}
    return counts | {"weights": None, "bias": bias}


def more_images(case: Case) -> Changes:
    return {"batch": case.x_shape[0] + 1}


def with_more_boxes(case: Case) -> Case | None:
    """Where a case picks among its images, picks that follow no simple rule. One box fits any."""
    keys = case.meaning()
    if "box_indices" not in keys or case.x_shape[0] == 1 or len(keys["boxes"]) >= len(PICKS):
        return None
    boxes = [list(box) for box in islice(cycle(keys["boxes"]), len(PICKS))]
    return sibling(case, batch=len(PICKS), boxes=boxes, box_indices=list(PICKS), input=None)


def _raised(entry: Any, idle: Any, by: int) -> Any:
    if isinstance(entry, tuple):
        return [cells + int(np.sign(cells)) for cells in entry]
    return entry if entry == idle or not isinstance(entry, int) else entry + by


def raised_keys(case: Case) -> list[Changes]:
    """For each per-axis key that does something, more of it.

    At a dilation of 2, one too few is the same as none at all. At 3 it isn't.
    """
    changes = []
    # Pools often have a second fault that needs uneven windows, which would hide the first.
    uneven = 2 if case.w_shape else 0
    no_weights: Changes = {"weights": None} if case.w_shape else {}
    for key, entries in case.entries_by_axis().items():
        new = [
            _raised(each, case.axis_keys[key], 1 + axis % 2 * uneven)
            for axis, each in enumerate(entries)
        ]
        if key == "size":  # Even one cell is a size, and the output needs room as the input does.
            new = [cells + 3 + axis for axis, cells in enumerate(entries)]
        if not np.array_equal(new, entries):
            changes.append({key: new} | no_weights)
    return changes


def with_all_keys_raised(case: Case, longer: int = 0, **others: Any) -> Case | None:
    """On a roomy input. A key that can't be raised along with the rest stays as it is."""
    raised = raised_keys(case)
    roomy = [cells + longer for cells in op_of(case).fresh(case)[1]["size_in"]]
    for left_out in (None, *raised):
        keys = {key: new for each in raised if each is not left_out for key, new in each.items()}
        for size in (roomy, [2 * cells + 1 for cells in roomy]):
            other = sibling(case, **keys | others, size_in=size, input=None)
            if other and other.has_output:
                return other
    return None


def with_unlike_keys(case: Case) -> Case | None:
    """Each axis and key has a number of its own, so that one taken for another shows."""
    keys: Changes = {}
    for key, entries in case.entries_by_axis().items():
        is_used = any(entry != case.axis_keys[key] for entry in entries)
        if key == "pad" and is_used and min(map(min, entries)) >= 0:
            is_even = all(before == after for before, after in entries)
            keys[key] = (_EVEN_PADS if is_even else _UNEVEN_PADS)[-case.rank :]
        elif key in _UNLIKE and (is_used or key != "dilation"):
            keys[key] = _UNLIKE[key][-case.rank :]
    no_weights: Changes = {"weights": None} if case.w_shape else {}
    for size in ([13, 17, 20], [3, 5, 4]) if keys else ():
        other = sibling(case, **keys, **no_weights, size_in=size[-case.rank :], input=None)
        if other and other.has_output and other.total_cells <= SIDE_CASE_CELLS:
            return other
    return None


def with_idle_keys(case: Case) -> Case | None:
    """With windows that do nothing. A fault that shows here is not in padding or striding."""
    fields = type(case).model_fields
    keys: Changes = {key: None for key, value in case.settings().items() if value is True}
    for key in case.entries_by_axis():
        keys[key] = [case.axis_keys[key]] * case.rank if fields[key].is_required() else None
    if keys.get("size"):
        return None
    no_weights: Changes = {"weights": None} if case.w_shape else {}
    size = [cells + 4 + axis for axis, cells in enumerate(case.x_shape[2:])]
    return sibling(case, **keys, **no_weights, size_in=size, input=None)


def with_a_long_row(case: Case) -> Case | None:
    """Where the output's size is given: a step that is slightly off drifts only over many cells."""
    size = case.entries_by_axis().get("size")
    if size is None or case.w_shape or max(size) > LONG_ROW:
        return None
    times = LONG_ROW // size[-1] + 1
    if times * case.total_cells > SIDE_CASE_CELLS:
        return None
    longer = [[*each[:-1], each[-1] * times + 7] for each in (case.x_shape[2:], size)]
    return sibling(case, size_in=longer[0], size=longer[1], input=None)


def _longer_axis(axis: int) -> Step:
    def step(case: Case) -> Iterator[Changes]:
        size = case.x_shape[2:]
        roomy = op_of(case).fresh(case)[0]["size_in"][axis] - size[axis]
        for more in dict.fromkeys([roomy, 1, 2, size[axis], VECTOR, 3 * VECTOR]):
            yield {"size_in": swapped(size, {axis: size[axis] + more})}

    return step


def _larger_window_and_input(case: Case) -> Iterator[Changes]:
    """Some faults need an input that is short for its window, so the two grow together."""
    for raised, more in product(raised_keys(case), (1, 2)):
        yield raised | {"size_in": [cells + more for cells in case.x_shape[2:]]}


def geometry_steps(case: Case) -> list[Step]:
    return [*map(_longer_axis, range(case.rank)), _larger_window_and_input, raised_keys]


def shape_steps(case: Case) -> list[Step]:
    """These leave the window as it is."""
    axes = map(_longer_axis, reversed(range(case.rank)))
    return [*axes, lambda each: [more_channels(each)], lambda each: [more_images(each)]]


def like(case: Case, changes: Changes) -> Case | None:
    """A sibling on scattered data, or on the case's own if a fault may need that sort."""
    other = sibling(case, **changes, input=None)
    listed = np.array(case.input if isinstance(case.input, tuple) else [1])
    if other is None or (np.isfinite(listed).all() and listed.max() >= 0):
        return other
    return other.changed(input=np.resize(listed, prod(other.shape)).tolist())


def growing(
    start: Trial, steps: Iterable[Step], ask: Ask, is_allowed: Callable[[Case], bool]
) -> Iterator[Trial]:
    """Grows one thing at a time, and keeps each step after which the case fails alike."""
    case, verdict = start.case, start.verdict
    for step in steps:
        others = filter(None, (like(case, changes) for changes in step(case)))
        trials = (failing(other, ask) for other in others if is_allowed(other))
        if trial := next((each for each in trials if each and each.verdict == verdict), None):
            case = trial.case
            yield trial
