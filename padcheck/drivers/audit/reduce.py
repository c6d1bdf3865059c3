"""Fewer channels and images for a layer, in ways that keep a runtime on the same kernel."""

from __future__ import annotations

from math import prod

from padcheck.backends.model import output_shape, steps_of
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
    layout, steps = keys["layout"], steps_of(keys)
    batch, channels, *size = channels_first_shape(tuple(keys["shape"]), layout)
    outputs = [channels_first_shape(output_shape(step), layout) for step in steps]
    plane = max(prod(size), *[prod(shape[2:]) for shape in outputs])
    block = BLOCK if plane <= LARGE_PLANE else 2

    def fewer(count: int) -> int:
        return min(count, block + count % block)

    inputs = [channels, *[shape[1] for shape in outputs[:-1]]]
    narrowed = [
        OPS[step["op"]].narrowed(step, count, fewer)
        for step, count in zip(steps, inputs, strict=True)
    ]
    # Steps without weights take any number of channels, so the first with weights settles it.
    channels = passed_on = next((count for count, changes in narrowed if changes), fewer(channels))
    for count, changes in narrowed:
        if changes.get("groups", 1) > 1 and count != passed_on:
            return keys
        passed_on = changes.get("out_channels", passed_on)
    shape = {"shape": list(shape_in_layout((min(batch, MOST_IMAGES), channels, *size), layout))}
    if export := keys.get("export_shape"):
        exported = channels_first_shape(tuple(export), layout)
        lengths = (min(exported[0], MOST_IMAGES), channels, *exported[2:])
        shape["export_shape"] = list(shape_in_layout(lengths, layout))
    if "steps" not in keys:
        return keys | narrowed[0][1] | shape
    pairs = zip(keys["steps"], narrowed, strict=True)
    return keys | {"steps": [step | changes for step, (_, changes) in pairs]} | shape
