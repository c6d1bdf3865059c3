"""The patterns that a wrong map may have. Each must hold for every wrong cell, or says nothing.

Each returns what the wrong cells do, as a plural predicate.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import permutations

import numpy as np

from padcheck.core.layer import Array
from padcheck.engine.measuring.difference import Difference
from padcheck.engine.measuring.places import LISTED, Grid, as_function, indices, rule_between

Pattern = Callable[[Difference], str | None]


def _values(values: Array) -> str:
    """One number, or their range."""
    if not np.isfinite(values).all() or np.ptp(values) <= 1e-4 * abs(values).max():
        return " or ".join(dict.fromkeys(f"{value + 0:.4g}" for value in values[:50]))
    return f"{values.min():.4g} to {values.max():.4g}"


def other_constant(d: Difference) -> str | None:
    if d.reads_differ.any():
        return None
    got, right = d.got_constant[d.wrong], d.right_constant[d.wrong]
    if d.is_maximum:
        return f"read the right cells, and never fall below {_values(got)}"
    if d.alike(got, 0).all():
        return "read the right cells, and lack their bias or other constant"
    if right.all() and d.alike(times := got / right, round(float(got[0] / right[0]), 3)).all():
        return f"read the right cells, and get their bias or other constant {times[0]:.4g} times"
    return f"read the right cells, and are off by a constant of {_values(got - right)}"


def nothing_read(d: Difference) -> str | None:
    if d.got[d.wrong].any():
        return None
    held = d.got_constant[d.wrong]
    if d.is_maximum and np.isneginf(held).all():
        return f"read no {d.grids.probed.noun} cell"
    return f"read no {d.grids.probed.noun} cell, and hold {_values(held)}"


def _rows_like(rows: Array, among: Array, near: Array, d: Difference) -> Array | None:
    """For each of `rows`, the index of the nearest that is the same `among` the others."""
    marks = np.random.default_rng(0).uniform(1, 2, rows.shape[1])
    marked, found = among @ marks, []
    for row, own in zip(rows, near, strict=True):
        slack = 2 * d.tolerance * np.count_nonzero(row)
        candidates = np.flatnonzero(abs(marked - row @ marks) <= slack)
        same = candidates[d.alike(among[candidates], row).all(-1) & (candidates != own)]
        if not row.any() or not same.size:
            return None
        found.append(same[abs(same - own).argmin()])
    return np.array(found)


def other_cells_result(d: Difference) -> str | None:
    owners = _rows_like(d.got[d.wrong], d.right, d.wrong, d)
    if owners is None or not d.alike(d.got_constant[d.wrong], d.right_constant[owners]).all():
        return None
    rule = rule_between(d.wrong, owners, d.grids.result)
    return rule and f"hold the right result of the cell {rule}"


def carried_over(d: Difference) -> str | None:
    """What an accumulator does if it isn't cleared."""
    got, right = d.got[d.wrong], d.right[d.wrong]
    cells = d.grids.result.cells(d.wrong)
    for axis, name in [*enumerate(d.grids.result.names), (None, "")]:
        step = 1 if axis is None else int(np.prod(d.grids.result.shape[axis + 1 :]))
        if (d.wrong if axis is None else cells[:, axis]).min() > 0:
            earlier = d.got[d.wrong - step]
            if d.alike(got, np.maximum(right, earlier) if d.is_maximum else right + earlier).all():
                before = f"the cell before them on {name}" if name else "the cell before them"
                return f"also take in the result of {before}"
    return None


def other_weights(d: Difference) -> str | None:
    got, right = d.got[d.wrong], d.right[d.wrong]
    if (grid := d.grids.weights) is None or ((got != 0) != (right != 0)).any():
        return None
    meant, used = (d.weight_numbers(each[right != 0]) for each in (right, got))
    if meant is None or used is None or d.constant_differs.any():
        return None
    if rule := rule_between(meant, used, grid) or _other_order(meant, used, grid):
        return f"read the right cells, and use the weights {rule}"
    return None


def _other_order(meant: Array, used: Array, grid: Grid) -> str | None:
    cells = grid.cells(meant)
    for order in map(list, permutations(range(len(grid.shape)))):
        shape = [grid.shape[axis] for axis in order]
        if (np.ravel_multi_index(tuple(cells[:, order].T), shape) == used).all():
            return f"as if they were stored [{', '.join(grid.names[axis] for axis in order)}]"
    return None


def other_cells_read(d: Difference) -> str | None:
    meant, taken = [], []
    for row in d.wrong:
        right, got = (_by_weight(each[row], d) for each in (d.right, d.got))
        if len(right) != len(got) or not d.alike(d.right[row, right], d.got[row, got]).all():
            return None
        meant.append(right)
        taken.append(got)
    old, new = np.concatenate(meant), np.concatenate(taken)
    if not old.size or d.constant_differs.any():
        return None
    readers = np.repeat(d.wrong, list(map(len, meant)))
    rule = rule_between(old, new, d.grids.probed) or _offsets_by_reader(d, readers, old, new)
    return rule and f"read the {d.grids.probed.noun} {rule}"


def _offsets_by_reader(d: Difference, readers: Array, old: Array, new: Array) -> str | None:
    """For a wrong base address, as of a group or an image, which moves all of a cell's reads."""
    probed, result = d.grids.probed, d.grids.result
    moves = (probed.cells(new) - probed.cells(old)).T
    moved = np.flatnonzero(moves.any(1))
    offsets, unit = new - old, "cells in channels-first order"
    if len(moved) == 1:
        offsets, unit = moves[moved[0]], f"on {probed.names[moved[0]]}"
    for places, name in zip(result.cells(readers).T, result.names, strict=True):
        if by_place := as_function(places, offsets):
            listed = [f"{by_place[at]:+} for {name}={at}" for at in sorted(by_place)[:LISTED]]
            more = ", and so on" if len(by_place) > LISTED else ""
            return f"at an offset ({unit}) of {', '.join(listed)}{more}"
    return None


def _by_weight(row: Array, d: Difference) -> Array:
    """The cells that a row reads: in the order of their weights, where those are numbered."""
    cells = np.flatnonzero(row)
    return cells[np.argsort(row[cells], kind="stable")] if d.grids.weights else cells


def scaled(d: Difference) -> str | None:
    got, right = d.got[d.wrong], d.right[d.wrong]
    # Beside one numbered weight, any other would look like a factor.
    if d.is_maximum or np.count_nonzero(right, -1).min() < (2 if d.grids.weights else 1):
        return None
    factors = (got * right).sum(-1) / (right * right).sum(-1)
    if not factors.all() or not d.alike(got, right * factors[:, None]).all():
        return None
    sentence = f"read the right cells, and are scaled by {_values(factors)}"
    share, cell = right[0].max(), d.grids.result.cell(d.wrong[0])
    is_mean = not d.grids.weights and share < 1 and d.alike(right[0][right[0] != 0], share).all()
    if is_mean:
        sentence += f": {cell} divides by {1 / (share * factors[0]):.4g}, not {1 / share:.4g}"
    return None if d.constant_differs.any() else sentence


def terms_left_out(d: Difference) -> str | None:
    got, right = d.got[d.wrong], d.right[d.wrong]
    rows, cells = np.nonzero(right)
    lost = got[rows, cells] == 0
    kept = np.where(got == 0, 0, right)
    factors = (got * kept).sum(-1) / np.maximum((kept * kept).sum(-1), 1e-30)
    is_rescaled = not d.alike(got, kept).all()
    if not lost.any() or not d.alike(got, kept * factors[:, None]).all():
        return None
    if what := _what_is_lost(d, rows, cells, lost):
        return f"leave out {what}{', and reweight the rest' if is_rescaled else ''}"
    return None


def _what_is_lost(d: Difference, rows: Array, cells: Array, lost: Array) -> str | None:
    """The arrays have an entry for each term that the wrong cells should have."""
    probed, numbers = d.grids.probed, d.weight_numbers(d.right[d.wrong][rows, cells])
    tensors = [(probed, cells, f"the {probed.noun} cells")]
    if d.grids.weights and numbers is not None:
        tensors.append((d.grids.weights, numbers, "the weights"))
    for grid, flat, noun in tensors:
        for places, name in zip(grid.cells(flat).T, grid.names, strict=True):
            if not np.isin(places[~lost], lacking := np.unique(places[lost])).any():
                return f"{noun} at {indices(name, lacking)}"
    for places, name in zip(probed.cells(cells).T, probed.names, strict=True):
        for end, signed in (("first", -places), ("last", places)):
            ends = np.full(len(d.wrong), signed.min())
            np.maximum.at(ends, rows, signed)
            if ((signed == ends[rows]) == lost).all():
                return f"the {end} of their cells on {name}"
    return None


PATTERNS: tuple[Pattern, ...] = (
    other_constant,
    nothing_read,
    scaled,
    terms_left_out,
    other_cells_result,
    other_weights,
    other_cells_read,
    carried_over,
)
"""Where several hold, the first is used."""
