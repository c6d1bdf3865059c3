"""What one TFLite operator means, in a case's keys."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from padcheck.backends.litert.model.flatbuffer import Table
from padcheck.backends.model import Shape, Unreadable, Value, as_decimal, layout_touching
from padcheck.core.case import Keys
from padcheck.core.windows import window_axis


class Operator(NamedTuple):
    name: str
    options: Table
    inputs: Sequence[Value]

    def shape(self, place: int = 0) -> Shape:
        return self.inputs[place].known_shape

    def constant(self, place: int, what: str = "second") -> Any:
        if (cells := self.inputs[place].cells) is None:
            raise Unreadable(f"its {what} input is computed while the model runs")
        return cells.tolist()

    def per_axis(self, *fields: int, default: int = 0) -> list[int]:
        return [self.options.number(field, default=default) for field in fields]

    def flag(self, field: int) -> bool:
        return bool(self.options.number(field, "b"))


def _image(op: Operator, place: int = 0) -> Keys:
    shape, layout = op.shape(place), "NDHWC" if "3D" in op.name else "NHWC"
    if len(shape) != len(layout):
        raise Unreadable(f"its input isn't {layout}")
    return {"shape": list(shape), "layout": layout}


def _window(op: Operator, place: int = 0) -> Keys:
    """Every windowed op's options start with the padding, and then the strides with W before H."""
    stride = op.per_axis(1, 3, 2) if "3D" in op.name else op.per_axis(2, 1)
    return {**_image(op, place), "pad": "valid" if op.flag(0) else "same", "stride": stride}


def _conv(op: Operator) -> Keys:
    keys, weights = _window(op), op.shape(1)
    channels = keys["shape"][-1]
    if op.name == "CONV_3D":
        filter, inputs, outputs, dilations = weights[:3], weights[3], weights[4], [5, 7, 6]
    elif op.name == "CONV_2D":
        filter, inputs, outputs, dilations = weights[1:3], weights[3], weights[0], [5, 4]
    else:
        filter, inputs, outputs, dilations = weights[1:3], 1, weights[3], [6, 5]
    if channels % inputs:
        raise Unreadable(f"its weights don't fit an input of {channels} channels")
    keys |= {"filter": list(filter), "dilation": op.per_axis(*dilations, default=1)}
    return {"op": "conv", **keys, "groups": channels // inputs, "out_channels": outputs}


def _conv_transpose(op: Operator) -> Keys:
    """The op is told its output's size, and is the adjoint of a conv over that size."""
    keys, weights, target = _window(op, 2), op.shape(1), op.constant(0, "output shape")
    if "3D" in op.name:
        keys |= {"filter": list(weights[:3]), "dilation": op.per_axis(5, 7, 6, default=1)}
    else:
        keys |= {"filter": list(weights[1:3]), "dilation": [1, 1]}
    windows = zip(target[1:-1], keys["filter"], keys["stride"], keys["dilation"], strict=True)
    axes = [window_axis(*window, keys["pad"]) for window in windows]
    if [axis.windows for axis in axes] != keys["shape"][1:-1]:
        raise Unreadable("its fixed output shape doesn't fit this input")
    if keys["pad"] == "valid" or any(a.size != a.windows * a.stride for a in axes):
        ends = [(a.windows - 1) * a.stride + a.span - a.before - a.size for a in axes]
        keys["output_padding"] = [max(-end, 0) for end in ends]
        if keys["pad"] == "same":
            keys["pad"] = [[a.before, max(end, 0)] for a, end in zip(axes, ends, strict=True)]
    return {"op": "conv_transpose", **keys, "out_channels": target[-1]}


def _pool(op: Operator) -> Keys:
    kind = "max_pool" if op.name == "MAX_POOL_2D" else "avg_pool"
    return {"op": kind, **_window(op), "filter": op.per_axis(4, 3)}


def _resize(op: Operator) -> Keys:
    linear = op.name == "RESIZE_BILINEAR"
    corners, centres = map(op.flag, (2, 3) if linear else (0, 1))
    if corners and centres:
        raise Unreadable("it sets both align_corners and half_pixel_centers")
    keys = {"op": "resize", **_image(op), "size": op.constant(1, "size")}
    keys["coordinates"] = "align_corners" if corners else "half_pixel" if centres else "asymmetric"
    if linear:
        return keys | {"method": "linear"}
    return keys | {"method": "nearest", "nearest": "round_up" if corners or centres else "floor"}


def _pad(op: Operator) -> Keys:
    shape, pairs = op.shape(), op.constant(1, "paddings")
    if min(map(min, pairs)) < 0:
        raise Unreadable("its paddings are negative, which LiteRT doesn't define")
    touched = {axis for axis, pair in enumerate(pairs) if any(pair)}
    if 3 <= len(shape) <= 5 and not touched & {0, len(shape) - 1}:
        layout, axes = f"N{'DHW'[2 - len(shape) :]}C", list(range(1, len(shape) - 1))
    elif len(shape) - 1 in touched and len(touched) == 1 and len(shape) > 3:
        raise Unreadable("it pads the channel axis")
    else:
        layout, axes = layout_touching(shape, touched)
    keys = {"op": "pad", "shape": list(shape), "layout": layout, "pad": [pairs[a] for a in axes]}
    if op.name == "MIRROR_PAD":
        return keys | {"mode": "symmetric" if op.flag(0) else "reflect"}
    if op.name == "PADV2":
        return keys | {"value": as_decimal(np.ravel(op.constant(2, "value"))[0])}
    return keys


READERS: dict[str, Callable[[Operator], Keys]] = {
    **dict.fromkeys(["CONV_2D", "DEPTHWISE_CONV_2D", "CONV_3D"], _conv),
    **dict.fromkeys(["TRANSPOSE_CONV", "CONV_3D_TRANSPOSE"], _conv_transpose),
    **dict.fromkeys(["MAX_POOL_2D", "AVERAGE_POOL_2D"], _pool),
    **dict.fromkeys(["RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"], _resize),
    **dict.fromkeys(["PAD", "PADV2", "MIRROR_PAD"], _pad),
}
