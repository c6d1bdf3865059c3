"""Why a backend may refuse a pool."""

from __future__ import annotations

from collections.abc import Iterator

from padcheck.core.refusal import Refusal
from padcheck.ops.pool.case import Pooling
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
