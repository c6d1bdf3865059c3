"""A pad that an optimiser has turned into the next step's own padding."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from padcheck.core.case import Case
from padcheck.core.windows import Pairs
from padcheck.ops.pad.case import PadCase
from padcheck.ops.window.case import Windowed


def with_pad_folded(earlier: Case, case: Windowed) -> Iterator[Case]:
    """`case` on the pad's input. An average may be told to count that padding, or not."""
    if not isinstance(earlier, PadCase) or case.is_same or case.is_transposed:
        return
    pairs = zip(earlier.pad, case.pairs, strict=True)
    pad = [[outer[0] + own[0], outer[1] + own[1]] for outer, own in pairs]
    counting = [{"count_pad": True}] if getattr(case, "count_pad", True) is False else []
    for more in [{}, *counting]:
        with suppress(ValueError):
            yield case.changed(shape=earlier.shape, layout=earlier.layout, pad=pad, **more)


def with_crop_folded(case: Windowed, crop: Pairs) -> Iterator[Case]:
    """A window fewer is a stride less of padding. A transposed layer's padding is a crop itself."""
    if case.is_same:
        return
    steps = [-1 if case.is_transposed else stride for stride in case.stride]
    axes = zip(case.pairs, crop, steps, strict=True)
    pad = [[own[0] + cut[0] * step, own[1] + cut[1] * step] for own, cut, step in axes]
    with suppress(ValueError):
        yield case.changed(pad=pad)
