"""Fewer channels and images for a layer, in ways that keep a runtime on the same kernel."""

from __future__ import annotations

from math import prod

from padcheck.backends.model import Keys, output_shape
from padcheck.core.layout import channels_first_shape, shape_in_layout

BLOCK = 16
"""Runtimes pick blocked kernels for multiples of 4, 8 or 16 channels, and others for a few."""
LARGE_PLANE = 2**20
"""Past this many cells in one channel, a block of channels would take gigabytes."""
MOST_GROUPS = 4
MOST_IMAGES = 2


def reduced(keys: Keys) -> Keys:
    """The spatial size never changes. Depthwise stays depthwise, and grouped stays grouped."""
    layout = keys["layout"]
    batch, channels, *size = channels_first_shape(tuple(keys["shape"]), layout)
    plane = max(prod(size), prod(channels_first_shape(output_shape(keys), layout)[2:]))
    block = BLOCK if plane <= LARGE_PLANE else 2

    def fewer(count: int) -> int:
        return min(count, block + count % block)

    smaller = dict(keys)
    if "groups" not in keys:
        channels = fewer(channels)
    elif (groups := keys["groups"]) > 0 and channels % groups == keys["out_channels"] % groups == 0:
        inputs, outputs = channels // groups, keys["out_channels"] // groups
        groups = fewer(groups) if inputs == 1 else min(groups, MOST_GROUPS)
        channels = groups * fewer(inputs)
        smaller |= {"groups": groups, "out_channels": groups * fewer(outputs)}
    shape = shape_in_layout((min(batch, MOST_IMAGES), channels, *size), layout)
    return smaller | {"shape": list(shape)}
