"""Whether a black box resizes an image and then frames it with a constant, as detectors do."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from padcheck.core.black_box import BlackBox, Guess
from padcheck.ops.resize.identify import identify_resize


def identify_letterbox(box: BlackBox) -> Iterator[Guess]:
    responds = box.gain != 0
    if responds.all() or not responds.any() or not box.keeps_channel_count:
        return
    lines = [np.flatnonzero(responds.any(box.other_axes(axis))) for axis in range(box.rank)]
    spans = [slice(int(line[0]), int(line[-1]) + 1) for line in lines]
    frame, inside = box.at_zero[~responds], (slice(None), slice(None), *spans)
    if not responds[inside].all() or not np.ptp(frame) < 1e-4:
        return
    picture = BlackBox(
        lambda x: box.function(x)[inside], box.x_shape, responds[inside].shape, box.rounds
    )
    if picture.size_in == picture.size_out:
        return  # That is a pad alone.
    pairs = [[span.start, size - span.stop] for span, size in zip(spans, box.size_out, strict=True)]
    pad = {"op": "pad", "pad": pairs, "value": _plainly(float(frame[0]))}
    for steps, oddness in identify_resize(picture):
        yield Guess([*steps, pad], oddness + 1)


def _plainly(value: float) -> float:
    """Undoing a normalisation leaves 114 a little off."""
    return (
        float(round(value)) if abs(value - round(value)) < 1e-4 else float(str(np.float32(value)))
    )
