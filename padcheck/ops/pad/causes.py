"""Causes in padding."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import get_args

from padcheck.core.cause import Variant, cause, cells, on_some_axes, swapped
from padcheck.core.refusal import Refusal
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pad.reference import Pad, PadMode


@cause("pad-mode")
def pad_mode(case: PadCase, layer: Pad) -> Iterator[Variant]:
    for mode in get_args(PadMode):
        if mode != case.mode:
            yield Variant(replace(layer, mode=mode), f"it follows mode: {mode}, not {case.mode}")


@cause("pads-swapped")
def pad_ends_swapped(case: PadCase, layer: Pad) -> Iterator[Variant]:
    changes = {
        index: ((b, a), f"the padding on {name} is applied as [{b}, {a}], not [{a}, {b}]")
        for index, (name, (a, b)) in enumerate(zip(case.axis_names, layer.pairs, strict=True))
        if a != b
    }
    return on_some_axes(case, changes, lambda new: replace(layer, pairs=swapped(layer.pairs, new)))


def wider_than_input_refused(case: PadCase) -> Iterator[Refusal]:
    widest = [max(pair) for pair in case.pad]
    for name, size, width in zip(case.axis_names, case.x_shape[2:], widest, strict=True):
        if width >= size:
            sentence = (
                f"{case.mode} padding of {width} on {name} is refused, since the input has only "
                f"{cells(size)} there"
            )
            enough = [max(n, w + 1) for n, w in zip(case.x_shape[2:], widest, strict=True)]
            wider = {"pad": [[before + 1, after + 1] for before, after in case.pad]}
            yield Refusal("wide-padding-refused", sentence, [{}, wider], [{"size_in": enough}])
            return
