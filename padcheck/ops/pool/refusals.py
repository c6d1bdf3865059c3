"""Why a backend may refuse a pool."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from padcheck.core.refusal import Refusal
from padcheck.ops.pool.case import Pooling
from padcheck.ops.pool.shortcut_causes import stride_1_padding_lost
from padcheck.ops.window.placement_causes import pads_read_in_pairs
from padcheck.ops.window.refusals import longer, plain_geometry


def wide_padding_refused(case: Pooling) -> Iterator[Refusal]:
    for axis, name in zip(case.axes, case.axis_names, strict=True):
        if (widest := max(axis.before, axis.after)) >= axis.filter:
            pad = [[min(a.before, a.filter - 1), min(a.after, a.filter - 1)] for a in case.axes]
            sentence = (
                f"padding of {widest} on {name} is refused, since the filter is only {axis.filter}"
            )
            narrow = longer(case) | {"pad": pad}
            yield Refusal("wide-padding-refused", sentence, [longer(case)], [narrow])
            return


def same_with_ceil_refused(case: Pooling) -> Iterator[Refusal]:
    if case.is_same and case.ceil:
        sentence = "same is refused with ceil, though each works alone"
        both = plain_geometry(case) | {"pad": case.pad, "ceil": True}
        alone = [both | {"ceil": None}, both | {"pad": 0}]
        yield Refusal("same-with-ceil-refused", sentence, [both], alone)
        if case.grad or case.is_dilated:
            # With either of those, ceil alone may fail for a second reason.
            plain, *apart = (each | {"grad": None, "dilation": 1} for each in (both, *alone))
            yield Refusal("same-with-ceil-refused", sentence, [plain], apart)


def stride_1_padding_refused(case: Pooling) -> Iterator[Refusal]:
    if case.is_strided or case.is_dilated or not case.is_padded:
        return
    pad = case.pad if case.is_same else 1
    padded = {"size_in": [7] * case.rank, "filter": 3, "pad": pad, "ceil": None}
    sentence = "with a stride of 1 padding is refused, though it works with a stride of 2"
    accepted = [padded | {"stride": 2}, padded | {"pad": 0}]
    yield Refusal(stride_1_padding_lost.id, sentence, [padded], accepted)


def misread_padding_refused(case: Pooling) -> Iterator[Refusal]:
    """Read in the wrong order, one axis's padding can hold a whole window of the other."""
    if case.rank != 2 or case.is_same:
        return
    (top, bottom), (left, right) = case.pairs
    misread = [[top, left], [bottom, right]]

    def is_wide(pairs: Iterable[Iterable[int]]) -> bool:
        return any(max(pair) >= axis.span for pair, axis in zip(pairs, case.axes, strict=True))

    if is_wide(misread) and not is_wide(case.pairs):
        sentence = (
            f"the padding's starts and then ends are read as one [before, after] for each axis: "
            f"{misread}, which leaves a window with no cell, and the call is refused"
        )
        # Misreading twice gives the case's own padding back.
        twice = longer(case) | {"pad": misread}
        # Padding that reads the same either way rules out a limit on padding as such.
        widest, most = max(axis.span for axis in case.axes), max(top, bottom, left, right)
        even = {"size_in": [2 * widest] * 2, "filter": widest, "dilation": 1, "pad": most}
        yield Refusal(pads_read_in_pairs.id, sentence, [longer(case)], [twice, even])
