"""Which pad or crop a black box may be."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product
from typing import get_args

import numpy as np

from padcheck.core.black_box import BlackBox, Guess, sampled
from padcheck.core.case import Keys
from padcheck.ops.pad.reference import Pad, PadMode

MOST_FOR_EACH_MODE = 4


def _pairs_that_fit(box: BlackBox, axis: int, mode: PadMode) -> list[tuple[int, int]]:
    size, outputs = box.size_in[axis], box.size_out[axis]
    copies = {(o, cell) for cell in sampled(size) for o in box.readers(axis, cell)}
    copies |= {(o, cell) for o in sampled(outputs) for cell in box.cells_read(axis, o)}

    def fits(pair: tuple[int, int]) -> bool:
        pad = Pad((size,), (pair,), mode)
        if pad.kept_size[0] < 1:
            return False
        return not box.misfit(axis, lambda rows: pad.applied(rows, 0), scaled=True)

    pairs = {(o - cell, outputs - size - o + cell) for o, cell in copies}
    return sorted(filter(fits, pairs), key=lambda pair: (abs(pair[0] - pair[1]), pair))


def identify_pad(box: BlackBox) -> Iterator[Guess]:
    only_copies = (np.isclose(box.gain, 1) | (box.gain == 0)).all()
    if not (box.keeps_channels and only_copies and box.is_linear):
        return
    value = np.float32(box.at_zero.flat[abs(box.at_zero).argmax()])
    for mode in get_args(PadMode):
        choices = [_pairs_that_fit(box, axis, mode) for axis in range(box.rank)]
        for pairs in islice(product(*choices), MOST_FOR_EACH_MODE):
            ends = [end for pair in pairs for end in pair]
            keys: Keys = {"op": "pad", "pad": [list(pair) for pair in pairs]}
            if mode != "constant":
                if max(ends) <= 0:
                    continue
                keys["mode"] = mode
            elif value:
                keys["value"] = float(str(value))
            crops_too = min(ends) < 0 < max(ends)
            yield Guess([keys], 0.1 * (mode == "symmetric") + crops_too + sum(map(abs, ends)) / 1e4)
