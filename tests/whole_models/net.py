"""What an architecture is written in, so that one description gives a torch and a Keras model.

The two have the same weights, since each array is seeded by its layer's name. A port with a mistake
in it is the same description, with some layers' settings changed.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import prod
from zlib import crc32

import numpy as np


@dataclass(frozen=True)
class Layer:
    """Its settings and their defaults are torch's. `filter` to `dilation` may be given by axis."""

    op: str
    name: str
    channels: int = 0
    filter: int | tuple = 1
    stride: int | tuple = 1
    pad: int | tuple | str = 0
    """Cells at both ends, those or (before, after) for each axis, or TensorFlow's "same"."""
    dilation: int | tuple = 1
    groups: int = 1
    mode: str = "zeros"
    pad_apart: bool = False
    """Whether the padding is a layer of its own. Before a max pool, that pads with zeros."""
    drop_last: int = 0
    ceil: bool = False
    count_pad: bool = True
    divisor: int | None = None
    output_padding: int = 0
    bins: int = 1
    method: str = "bilinear"
    coordinates: str = "half_pixel"
    centred: bool = True

    def by_axis(self, setting, rank):
        value = getattr(self, setting)
        return value if isinstance(value, tuple) else (value,) * rank

    def ends(self, rank):
        return [each if isinstance(each, tuple) else (each, each) for each in self.by_axis("pad", rank)]  # fmt: skip

    def spans(self, rank):
        taps = zip(self.by_axis("filter", rank), self.by_axis("dilation", rank), strict=True)
        return [(filter - 1) * dilation + 1 for filter, dilation in taps]

    def weights(self, channels_in, rank):
        """In torch's order, and scaled so that the signal neither dies out nor blows up."""
        filter = self.by_axis("filter", rank)
        fan_in = channels_in // self.groups * prod(filter)
        if self.op == "conv_transpose":
            shape = (channels_in, self.channels, *filter)
            fan_in /= prod(self.by_axis("stride", rank))
        else:
            shape = (self.channels, channels_in // self.groups, *filter)
        return noise(self.name, shape, (2 / fan_in) ** 0.5)

    def bias(self):
        return noise(f"{self.name} bias", self.channels, 0.1)


def noise(seed, shape, spread=1.0):
    values = np.random.default_rng(crc32(seed.encode())).normal(0, spread, shape)
    return values.astype("float32")


def norm_arrays(name, channels):
    """A batch norm's scale, shift, mean and variance."""
    scale, shift, mean, variance = noise(name, (4, channels), 0.1)
    return 1 + scale, 0.1 + shift, mean, 1 + variance


@dataclass(frozen=True)
class Architecture:
    describe: Callable
    shape: tuple
    """Its input's, with channels first."""

    @property
    def name(self):
        return self.describe.__name__

    def at_size(self, size):
        batch, channels, *sizes = self.shape
        return replace(self, shape=(batch, channels, *(size or each for each in sizes)))


class Net:
    """A framework's subclass adds apply, norm, act, concat, classify and channels."""

    def __init__(self, changes, full):
        self.changes = changes
        self.full = full
        self.layers = {}

    def wide(self, channels):
        return channels if self.full else max(4, channels // 16)

    def deep(self, repeats, least=1):
        return range(1, 1 + (repeats if self.full else min(repeats, least)))

    def window(self, op, x, name, like=None, **settings):
        layer = replace(Layer(op, name, **settings), **self.changes.get(name, {}))
        self.layers[name] = layer
        return self.apply(layer, x, like)

    def conv(self, x, name, channels, filter, stride=1, pad=0, **more):
        return self.window("conv", x, name, channels=channels, filter=filter, stride=stride, pad=pad, **more)  # fmt: skip

    def unit(self, x, name, channels, filter, stride=1, pad=0, act="relu", **more):
        """A convolution, a batch norm and an activation."""
        x = self.norm(self.conv(x, name, channels, filter, stride, pad, **more), f"{name}_bn")
        return self.act(x, act) if act else x

    def up_conv(self, x, name, channels, filter, stride, pad=0, **more):
        return self.window("conv_transpose", x, name, channels=channels, filter=filter, stride=stride, pad=pad, **more)  # fmt: skip

    def max_pool(self, x, name, filter, stride, pad=0, **more):
        return self.window("max_pool", x, name, filter=filter, stride=stride, pad=pad, **more)

    def avg_pool(self, x, name, filter, stride, pad=0, **more):
        return self.window("avg_pool", x, name, filter=filter, stride=stride, pad=pad, **more)

    def pool_to(self, x, name, bins):
        return self.window("adaptive_pool", x, name, bins=bins)

    def resize(self, x, name, like, **more):
        return self.window("resize", x, name, like, **more)

    def crop(self, x, name, like):
        return self.window("crop", x, name, like)
