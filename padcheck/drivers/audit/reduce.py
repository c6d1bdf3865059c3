"""Fewer channels and images for a layer, in ways that keep a runtime on the same kernel."""

from __future__ import annotations

from math import prod

from padcheck.backends.model import output_shape
from padcheck.core.case import Keys
from padcheck.core.layout import channels_first_shape, shape_in_layout
from padcheck.ops.registry import OPS

BLOCK = 16
"""Runtimes pick blocked kernels for multiples of 4, 8 or 16 channels, and others for a few."""
LARGE_PLANE = 2**20
"""Past this many cells in one channel, a block of channels would take gigabytes."""
MOST_IMAGES = 2


def reduced(keys: Keys) -> Keys:
    """The spatial size never changes."""
    layout = keys["layout"]
    batch, channels, *size = channels_first_shape(tuple(keys["shape"]), layout)
    plane = max(prod(size), prod(channels_first_shape(output_shape(keys), layout)[2:]))
    block = BLOCK if plane <= LARGE_PLANE else 2

    def fewer(count: int) -> int:
        return min(count, block + count % block)

    channels, changed = OPS[keys["op"]].narrowed(keys, channels, fewer)
    shape = shape_in_layout((min(batch, MOST_IMAGES), channels, *size), layout)
    return keys | changed | {"shape": list(shape)}
