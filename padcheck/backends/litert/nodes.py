"""One of LiteRT's window ops, by its arguments' names, and what it means in a case's keys.

A .tflite file and a pasted call are both read into this.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from padcheck.backends.model import CannotRun, Shape, Unreadable, layout_touching
from padcheck.core.case import Keys
from padcheck.core.text import counted, shape_text
from padcheck.core.windows import same_ends, window_axis

FRAMEWORK = "LiteRT"
ACTIVATION = "fused_activation_function"

CONVS = ("CONV_2D", "DEPTHWISE_CONV_2D", "CONV_3D")
TRANSPOSED_CONVS = ("TRANSPOSE_CONV", "CONV_3D_TRANSPOSE")
POOLS = ("MAX_POOL_2D", "AVERAGE_POOL_2D")
RESIZES = ("RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR")
PADS = ("PAD", "PADV2", "MIRROR_PAD")

_WINDOW = "padding stride_w stride_h"
_DILATION = "dilation_w_factor dilation_h_factor"
_VOLUME = f"padding stride_d stride_w stride_h {ACTIVATION} dilation_d_factor {_DILATION}"
OPTIONS = {
    "CONV_2D": ("Conv2D", f"{_WINDOW} {ACTIVATION} {_DILATION}"),
    "DEPTHWISE_CONV_2D": ("DepthwiseConv2D", f"{_WINDOW} _ {ACTIVATION} {_DILATION}"),
    "CONV_3D": ("Conv3D", _VOLUME),
    "TRANSPOSE_CONV": ("TransposeConv", f"{_WINDOW} {ACTIVATION}"),
    "CONV_3D_TRANSPOSE": ("Conv3D", _VOLUME),
    **dict.fromkeys(POOLS, ("Pool2D", f"{_WINDOW} filter_width filter_height {ACTIVATION}")),
    "RESIZE_BILINEAR": ("ResizeBilinear", "_ _ align_corners half_pixel_centers"),
    "RESIZE_NEAREST_NEIGHBOR": ("ResizeNearestNeighbor", "align_corners half_pixel_centers"),
    "PAD": ("Pad", ""),
    "PADV2": ("PadV2", ""),
    "MIRROR_PAD": ("MirrorPad", "mode"),
}
"""Each op's table in the schema, and its fields in order. One that isn't read is _."""
ENUMS = {
    "padding": ("Padding", ("SAME", "VALID")),
    "mode": ("MirrorPadMode", ("REFLECT", "SYMMETRIC")),
    ACTIVATION: ("ActivationFunctionType", ("NONE", "RELU", "RELU_N1_TO_1", "RELU6")),
}
FLAGS = ("align_corners", "half_pixel_centers")


def options_of(op: str) -> list[str]:
    return [name for name in OPTIONS[op][1].split() if name != "_"]


class Node(NamedTuple):
    op: str
    shape: Shape
    given: Mapping[str, Any]
    """Its options, and what its other inputs say. docs/models.md lists them."""

    def having(self, **more: Any) -> Node:
        return self._replace(given={**self.given, **more})

    @property
    def is_hybrid(self) -> bool:
        """Whether it quantises a float input as it runs, to multiply that by int8 weights."""
        is_direct = self.given.get("weights_type") == "int8" and not self.given.get("dequantize")
        return is_direct and "output_scale" not in self.given

    def per_axis(self, field: str) -> list[int]:
        return [self.given.get(field.format(a), 1) for a in ("dhw" if "3D" in self.op else "hw")]

    def meaning(self) -> Keys:
        """A fused activation is no part of it."""
        if "block_shape" in self.given:
            return _on_blocks(self)
        keys = _MEANINGS[self.op](self)
        if self.op in CONVS and "paddings" in self.given:
            keys["pad"] = self.given["paddings"]
        return keys

    def blocks(self) -> Node:
        """What is left to the op itself, between SPACE_TO_BATCH_ND and BATCH_TO_SPACE_ND."""
        batch, *size, channels = self.shape
        axes = zip(size, self.given["paddings"], self.given["block_shape"], strict=True)
        size = [(cells + sum(pair)) // block for cells, pair, block in axes]
        own = {k: v for k, v in self.given.items() if k not in ("block_shape", "paddings", "crops")}
        return Node(self.op, (batch, *[1] * (2 - len(size)), *size, channels), own)


def _image(node: Node) -> Keys:
    layout = "NDHWC" if "3D" in node.op else "NHWC"
    if len(node.shape) != len(layout):
        raise Unreadable(f"its input isn't {layout}")
    return {"shape": list(node.shape), "layout": layout}


def _window(node: Node) -> Keys:
    pad = node.given["padding"].lower()
    return {**_image(node), "pad": pad, "stride": node.per_axis("stride_{}")}


def _weights(node: Node) -> Keys:
    return {
        "filter": list(node.given["filter"]),
        "dilation": node.per_axis("dilation_{}_factor"),
        "out_channels": node.given["out_channels"],
    }


def _conv(node: Node) -> Keys:
    groups = node.shape[-1] if node.op == "DEPTHWISE_CONV_2D" else node.given.get("groups", 1)
    return {"op": "conv", **_window(node), **_weights(node), "groups": groups}


def _conv_transpose(node: Node) -> Keys:
    """The op is told its output's size, and is the adjoint of a conv over that size."""
    keys, size = _window(node) | _weights(node), node.given["size"]
    windows = zip(size, keys["filter"], keys["stride"], keys["dilation"], strict=True)
    axes = [window_axis(*window, keys["pad"]) for window in windows]
    if (needed := [axis.windows for axis in axes]) != keys["shape"][1:-1]:
        raise CannotRun(
            f"its output is fixed at {shape_text(size)}, which takes an input of "
            f"{shape_text(needed)}, not {shape_text(node.shape[1:-1])}"
        )
    if keys["pad"] == "valid" or any(a.size != a.windows * a.stride for a in axes):
        ends = [(a.windows - 1) * a.stride + a.span - a.before - a.size for a in axes]
        keys["output_padding"] = [max(-end, 0) for end in ends]
        if keys["pad"] == "same":
            keys["pad"] = [[a.before, max(end, 0)] for a, end in zip(axes, ends, strict=True)]
    return {"op": "conv_transpose", **keys}


def _pool(node: Node) -> Keys:
    kind = "max_pool" if node.op == "MAX_POOL_2D" else "avg_pool"
    filter = [node.given["filter_height"], node.given["filter_width"]]
    keys = {"op": kind, **_window(node), "filter": filter}
    if keys["pad"] == "valid" and any(n < k for n, k in zip(node.shape[1:], filter, strict=False)):
        # XNNPACK then gives one cell, so this doesn't stop the model.
        sizes = f"{shape_text(filter)} window is larger than its input"
        raise Unreadable(f"its {sizes} of {shape_text(node.shape[1:-1])}")
    return keys


def _resize(node: Node) -> Keys:
    corners, centres = (node.given.get(flag) for flag in FLAGS)
    if corners and centres:
        raise Unreadable("it sets both align_corners and half_pixel_centers")
    keys = {"op": "resize", **_image(node), "size": node.given["size"]}
    keys["coordinates"] = "align_corners" if corners else "half_pixel" if centres else "asymmetric"
    if node.op == "RESIZE_BILINEAR":
        return keys | {"method": "linear"}
    return keys | {"method": "nearest", "nearest": "round_up" if corners or centres else "floor"}


def _pad(node: Node) -> Keys:
    shape, pairs = node.shape, node.given["paddings"]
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
    if node.op == "PADV2":
        return keys | {"value": node.given["value"]}
    if node.op == "PAD":
        return keys
    mode = node.given["mode"].lower()
    for cells, pair in zip(shape, pairs, strict=True):
        if max(pair) > cells - (mode == "reflect"):
            mirrored = counted(max(pair), "cell")
            raise CannotRun(f"it mirrors {mirrored} of an axis that has {cells:,}")
    return keys | {"mode": mode}


def _on_blocks(node: Node) -> Keys:
    """Block k of each axis has every k-th cell, so a window on the blocks is a dilated one."""
    keys, blocks = node.blocks().meaning(), node.given["block_shape"]
    lifted = 2 - len(blocks)
    if keys["stride"] != [1, 1] or keys["filter"][:lifted] != [1] * lifted:
        raise Unreadable("its windows on SPACE_TO_BATCH_ND's blocks aren't those of a dilation")
    filter, pads = keys["filter"][lifted:], []
    inner = keys.get("dilation", [1, 1])[lifted:]
    for axis, block in enumerate(blocks):
        total = (filter[axis] - 1) * inner[axis] if keys["pad"] == "same" else 0
        added, cropped = node.given["paddings"][axis], node.given["crops"][axis]
        ends = zip(added, same_ends(total, "same"), cropped, strict=True)
        pads.append([outer + own * block - crop for outer, own, crop in ends])
    if min(map(min, pads)) < 0:
        raise Unreadable("BATCH_TO_SPACE_ND crops more than was padded, so it is no dilated conv")
    if node.op in POOLS and any(map(any, pads)):
        raise Unreadable("it pools the zeros that SPACE_TO_BATCH_ND adds")
    return keys | {
        "shape": list(node.shape),
        "layout": "NWC" if lifted else "NHWC",
        "filter": filter,
        "stride": [1] * len(blocks),
        "dilation": [own * block for own, block in zip(inner, blocks, strict=True)],
        "pad": pads,
    }


_MEANINGS: dict[str, Callable[[Node], Keys]] = {
    **dict.fromkeys(CONVS, _conv),
    **dict.fromkeys(TRANSPOSED_CONVS, _conv_transpose),
    **dict.fromkeys(POOLS, _pool),
    **dict.fromkeys(RESIZES, _resize),
    **dict.fromkeys(PADS, _pad),
}
