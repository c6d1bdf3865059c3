"""Which pool a black box may be."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import log, prod

import numpy as np

from padcheck.core.black_box import BlackBox, Guess
from padcheck.core.case import Keys
from padcheck.core.layer import Tensors
from padcheck.core.windows import Axis
from padcheck.ops.pool.reference import AvgPool
from padcheck.ops.window.identify import (
    placements,
    plainest_first,
    spellings,
    windows_seen,
    with_ends,
)

MOST_GEOMETRIES = 3
"""For each setting of the switches. All that are offered read the same cells."""


def _axes_that_fit(box: BlackBox, index: int, ceil: bool) -> list[Axis]:
    size, windows = box.size_in[index], box.size_out[index]
    seen = windows_seen(box, index)
    return [
        axis
        for placement in placements(seen, size, windows)
        for axis in with_ends(placement, size, windows, ceil)
        if all({c for c in axis.cells(w) if 0 <= c < size} == cells for w, cells in seen.items())
    ]


def _guesses(
    box: BlackBox,
    own_keys: Callable[[tuple[Axis, ...]], Keys | None],
    suits: Callable[[int, Axis], bool] = lambda index, axis: True,
) -> Iterator[Guess]:
    if not box.keeps_channels or box.at_zero.any():
        return
    for ceil in (False, True):
        choices = [
            [axis for axis in _axes_that_fit(box, index, ceil) if suits(index, axis)]
            for index in range(box.rank)
        ]
        for oddness, axes in plainest_first(choices)[:MOST_GEOMETRIES]:
            if (own := own_keys(axes)) is None:
                continue
            if len(own) == 1 and all(a.real_cells().tolist() == [a.size] for a in axes):
                return  # An adaptive pool says that better.
            trivial = all(axis.filter == 1 for axis in axes)  # It only picks cells.
            oddness += 0.5 + 0.4 * ceil + 0.2 * len(own) + 1.05 * trivial
            for more, keys in spellings(axes):
                if not (ceil and more):
                    yield Guess([own | keys | ({"ceil": True} if ceil else {})], oddness + more)


def _fullest(axes: tuple[Axis, ...]) -> float:
    return float(prod(axis.real_cells().max() for axis in axes))


def _keeps_flat_input(box: BlackBox) -> bool:
    return bool(np.allclose(box.gain, 1, atol=1e-2))


def identify_max_pool(box: BlackBox) -> Iterator[Guess]:
    # Windows of one cell are linear.
    if _keeps_flat_input(box):
        yield from _guesses(
            box, lambda axes: None if box.is_linear and _fullest(axes) > 1 else {"op": "max_pool"}
        )


def identify_avg_pool(box: BlackBox) -> Iterator[Guess]:
    if not box.is_linear or box.gain.min() < 0 or box.gain.max() <= 0:
        return

    def averaging(count_pad: bool, divisor: int | None) -> Callable[[int, Axis], bool]:
        def suits(index: int, axis: Axis) -> bool:
            pool = AvgPool((axis,), count_pad, divisor)
            return not box.misfit(index, lambda rows: pool.forward(Tensors(rows)), scaled=True)

        return suits

    def counting_padding(axes: tuple[Axis, ...]) -> Keys | None:
        is_padded = any(axis.before or axis.after for axis in axes)
        return {"op": "avg_pool", "count_pad": True} if is_padded else None

    def with_divisor(axes: tuple[Axis, ...]) -> Keys | None:
        divisor = round(_fullest(axes) / box.gain.max())
        return {"op": "avg_pool", "divisor": divisor} if divisor and _fullest(axes) > 1 else None

    if _keeps_flat_input(box):
        yield from _guesses(box, lambda axes: {"op": "avg_pool"}, averaging(False, None))
    else:
        yield from _guesses(box, counting_padding, averaging(True, None))
        for guess in _guesses(box, with_divisor, averaging(False, 1)):
            yield guess._replace(oddness=guess.oddness + 3)


def identify_lp_pool(box: BlackBox) -> Iterator[Guess]:
    def with_power(axes: tuple[Axis, ...]) -> Keys | None:
        """The norm of n ones is n ** (1 / p)."""
        cells = _fullest(axes)
        if cells < 2 or box.gain.max() <= 1:
            return {"op": "lp_pool"} if cells == 1 else None  # Of one cell, every norm is the same.
        return {"op": "lp_pool", "p": round(log(cells) / log(box.gain.max()), 3)}

    if box.gain.max() > 1.001 or (_keeps_flat_input(box) and box.response(-1).min() > 0):
        yield from _guesses(box, with_power)
