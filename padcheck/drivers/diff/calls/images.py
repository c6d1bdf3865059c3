"""The images that both sides are given, and the layouts in which --shape can be read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from padcheck.core.layer import Array
from padcheck.core.layout import channels_first_shape, shape_in_layout
from padcheck.core.windows import ceil_div
from padcheck.drivers.identify.views import COLOURS, layouts_for

Shape = tuple[int, ...]

BYTES = "whole numbers from 0 to 255"
FEWEST_CELLS, MOST_DRAWS = 1024, 16
"""A small image is drawn several times, since a maximum shows only one cell of its window."""


class Image(NamedTuple):
    x: Array
    """Channels-first, in float32."""
    holds: str


def images(x_shape: Shape, only_bytes: bool) -> Iterator[Image]:
    """Noise shows every rule. Fractions show code that clips to 1, and negatives show padding."""
    generator = np.random.default_rng(0)
    draws = range(min(ceil_div(FEWEST_CELLS, prod(x_shape)), MOST_DRAWS))
    for _ in draws:
        yield Image(generator.integers(0, 256, x_shape).astype(np.float32), BYTES)
    for low, high in () if only_bytes else ((0, 1), (-255, -1)):
        for _ in draws:
            x = generator.uniform(low, high, x_shape).astype(np.float32)
            yield Image(x, f"numbers from {low} to {high}")


def readings_of(shape: Shape, taken: Sequence[str | None]) -> list[str]:
    """The layouts that the shape may be in, the likeliest first.

    `taken` has, for each side, the layout in which it would take the shape as it stands.
    """
    is_agreed = len(set(taken)) == 1

    def doubt(layout: str) -> tuple[bool, ...]:
        _, channels, *size = channels_first_shape(shape, layout)
        is_an_image = channels <= COLOURS < min(size) and len(size) == max(len(shape) - 2, 2)
        is_square = len(size) > 1 and len(set(size)) == 1
        own = [layout != each for each in taken]
        return not (is_agreed and layout in taken), not is_an_image, *own, not is_square

    layouts = layouts_for(shape)
    return sorted(layouts, key=doubt) if len(shape) > 2 else layouts


def layouts_holding(x_shape: Shape, first: str) -> dict[str, Shape]:
    """The image's shape in each layout that can hold it."""
    axes = "DHW"[-(len(x_shape) - 2) :]
    layouts = dict.fromkeys([first, f"NC{axes}", f"N{axes}C", f"{axes}C", f"C{axes}", axes])
    shapes = {layout: shape_in_layout(x_shape, layout) for layout in layouts}
    return {layout: shape for layout, shape in shapes.items() if len(shape) == len(layout)}
