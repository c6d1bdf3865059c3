"""The cases that a sweep gives crop_and_resize."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from padcheck.core.case import Keys
from padcheck.core.ranges import Ranges
from padcheck.core.space import Part, each_axis, mixed_output_sizes, mixed_parts, to_each_size

_WHOLE_IMAGE = [
    {"boxes": ((0, 0, 1, 1),), "extrapolation": -1000, "method": method}
    for method in ("linear", "nearest")
]
_BOXES = [
    [[0, 0, 1, 1]],
    [[0.25, 0.5, 0.75, 1]],
    [[0.1, 0.2, 0.7, 0.9]],
    [[1, 1, 0, 0]],
    [[-0.25, 0.125, 0.5, 1.5]],
    [[0.5, 0.5, 0.5, 0.5]],
    [[0, 0.5, 1, 1], [0.25, 0, 0.75, 0.5]],
]


def crop_parts(ranges: Ranges) -> Iterator[Part]:
    if 2 not in ranges.rank:
        return
    op = "crop_and_resize"
    for size in ranges.sample_size:
        yield to_each_size(op, _WHOLE_IMAGE, ranges.sample_size, each_axis([2]), size)
    boxes = [{"boxes": listed} for listed in _BOXES]
    outputs = mixed_output_sizes()
    for part in mixed_parts(op, [2], ranges, rule=_WHOLE_IMAGE, boxes=boxes, output=outputs):
        yield part._replace(keys=partial(_on_other_images, part.keys))


def _on_other_images(keys_of: Callable[[int], Keys], index: int) -> Keys:
    """In a batch, no box is on the image of its own number."""
    keys = keys_of(index)
    images = keys["shape"][0]
    return keys | {"box_indices": [(box + 1) % images for box in range(len(keys["boxes"]))]}
