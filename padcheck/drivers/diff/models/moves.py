"""Follows cells through ops that only move or repeat them, however a converter spells those."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import prod
from typing import NamedTuple

import numpy as np

from padcheck.backends.flow import MOVES, Flow
from padcheck.backends.flow_graph import Readers
from padcheck.backends.model import Shape
from padcheck.core.layer import Array

_CELLS_FOLLOWED = 1024
"""Enough to tell any two orders of axes apart, and cheap for an image of any size."""


class Replacement(NamedTuple):
    """For a row of ops."""

    source: Flow
    """The row's input."""
    row: Sequence[Flow]
    build: Callable[[Flow], list[Flow]]
    """Gives the new row from its input, which may itself have been rebuilt."""


def only_moves(flow: Flow) -> bool:
    return flow.role in MOVES


def row_before(flow: Flow, readers: Readers, belongs: Callable[[Flow], bool]) -> list[Flow]:
    """The ops that lead only to `flow`, after the tensor that they start from."""
    found = [flow.inputs[0]]
    while _has_shapes(first := found[0]) and belongs(first) and len(readers[first]) == 1:
        found.insert(0, first.inputs[0])
    return found


def row_after(flow: Flow, readers: Readers, belongs: Callable[[Flow], bool]) -> list[Flow]:
    """The ops that follow `flow`, for as long as each is the only use of the one before."""
    found = [flow]
    while len(readers[found[-1]]) == 1:
        (reader,) = readers[found[-1]]
        if not (_has_shapes(reader) and belongs(reader)):
            break
        found.append(reader)
    return found[1:]


def _has_shapes(flow: Flow) -> bool:
    return len(flow.inputs) == 1 and bool(flow.shape and flow.inputs[0].shape)


def some_cells(shape: Shape) -> Array:
    """As places in the flattened tensor."""
    return np.random.default_rng(0).integers(prod(shape), size=_CELLS_FOLLOWED)


def origins(cells: Array, row: Sequence[Flow]) -> Array:
    """Where these cells of a row's result are in its input. A reshape keeps a cell's place."""
    for flow in reversed(row):
        old, new = flow.inputs[0].shape or (), flow.shape or ()
        places = np.unravel_index(cells, new)
        if flow.role == "transpose":
            cells = np.ravel_multi_index([places[axis] for axis in np.argsort(flow.axes)], old)
        elif flow.role == "repeat":
            cells = np.ravel_multi_index(places[-len(old) :], old, mode="wrap")
    return cells


def with_replacements(flows: Sequence[Flow], replacements: Sequence[Replacement]) -> list[Flow]:
    by_last = {each.row[-1]: each for each in replacements}
    spent = {flow for each in replacements for flow in each.row}
    new: dict[Flow, Flow] = {}
    rebuilt: list[Flow] = []
    for flow in flows:
        if flow in by_last:
            rebuilt += by_last[flow].build(new[by_last[flow].source])
        elif flow in spent:
            continue
        else:
            inputs = tuple(new[source] for source in flow.inputs)
            rebuilt.append(flow if inputs == flow.inputs else replace(flow, inputs=inputs))
        new[flow] = rebuilt[-1]
    return rebuilt
