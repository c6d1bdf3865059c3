"""A sweep's streams in other types than float32."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from math import prod

import numpy as np

from padcheck.core.case import Keys
from padcheck.core.data import fill
from padcheck.core.dtypes import FLOAT_UNIT, INTEGERS, DType, Quant
from padcheck.core.layout import shape_in_layout
from padcheck.core.text import listed
from padcheck.drivers.sweep.streams import Stream

SCALE = 0.5
ZERO_POINTS = {"uint8": 100, "int8": -28}
"""Both types then hold -50 to 77.5, and padding with the integer 0 is far from padding with 0."""
STEPS_BELOW_ZERO = 100
CHANNELS = (1, 16, 3, 1, 17, 4, 32)
"""Integer kernels take blocks of channels, and have other code for what is left over."""
IMAGE_OPS = ("resize",)
"""torch has other kernels for plain images than for quantised tensors."""


def in_type(stream: Stream, dtype: DType) -> Iterator[Stream]:
    if dtype == "float32":
        yield stream
    elif "steps" in (first := stream.keys(0)):
        return
    elif dtype not in INTEGERS:
        yield stream._replace(keys=partial(_in_float, stream, dtype))
    elif not (stream.is_layers and first.get("grad")):
        quants: list[Quant | None] = [Quant(scale=SCALE, zero_point=ZERO_POINTS[dtype])]
        if dtype == "uint8" and stream.op in IMAGE_OPS:
            quants.append(None)
        for quant in quants:
            # With their own channels, the cases of a row are no longer twins.
            yield stream._replace(keys=partial(_quantised, stream, dtype, quant), seats=())


def _in_float(stream: Stream, dtype: DType, index: int) -> Keys:
    keys: Keys = stream.keys(index) | {"dtype": dtype}
    if isinstance(keys.get("input"), np.ndarray):
        keys["input"] = keys["input"] * FLOAT_UNIT
    return keys


def _quantised(stream: Stream, dtype: DType, quant: Quant | None, index: int) -> Keys:
    keys: Keys = stream.keys(index) | {"dtype": dtype, "quant": quant, "grad": None}
    if stream.seats:
        row, axes = index // stream.twins, keys["layout"]
        if (channels := CHANNELS[row % len(CHANNELS)]) > 1:
            keys["layout"] = f"N{axes}C" if row // len(CHANNELS) % 2 else f"NC{axes}"
            keys["shape"] = shape_in_layout((1, channels, *keys["shape"]), keys["layout"])
    if isinstance(keys.get("input"), str):
        # A ramp would be cut off flat. Another zero point gives a repeated call other numbers.
        return keys | {
            "input": None,
            "quant": Quant(scale=SCALE, zero_point=ZERO_POINTS[dtype] + 9),
        }
    if keys.get("input") is not None:
        steps = np.abs(fill(None, (prod(keys["shape"]),))) % STEPS_BELOW_ZERO + 1
        keys["input"] = (-SCALE * steps).tolist() if quant else None
    return keys


def describe_types(dtypes: tuple[DType, ...], ops: tuple[str, ...]) -> Iterator[str]:
    """What a sweep's statement of its space adds."""
    if dtypes == ("float32",):
        return
    yield f"In {listed(list(dtypes))}. Pairs of steps are swept only in float32."
    if integers := [each for each in dtypes if each in INTEGERS]:
        zeros = listed([f"{ZERO_POINTS[each]} in {each}" for each in integers])
        counts = "/".join(map(str, sorted(set(CHANNELS))))
        yield (
            f"Integers have scale {SCALE} and zero point {zeros}, and no gradients. Their cases on "
            f"each axis take turns at {counts} channels."
        )
    if "uint8" in dtypes and (images := [op for op in ops if op in IMAGE_OPS]):
        yield f"In uint8, {listed(images)} is swept again on plain images, with zero point 0."
