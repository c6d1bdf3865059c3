"""What one ONNX node means, in a case's keys."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from padcheck.backends.model import Shape, Unreadable, as_decimal, layout_touching
from padcheck.core.case import Keys
from padcheck.core.layer import Array


class Node(NamedTuple):
    op_type: str
    attributes: Mapping[str, Any]
    """With strings decoded."""
    shapes: Sequence[Shape | None]
    """Of each input, where it is known."""
    constants: Mapping[int, Array | None]
    """By position, each input that the node is given: its value, or None if that isn't fixed."""
    opset: int

    def constant(self, position: int, what: str) -> Array | None:
        """The value of an optional input. An empty one counts as left out."""
        if position not in self.constants:
            return None
        if (value := self.constants[position]) is None:
            raise Unreadable(f"its {what} input is computed while the model runs")
        return value if value.size else None

    @property
    def shape(self) -> Shape:
        if self.shapes[0] is None:
            raise Unreadable("its input's shape isn't known")
        return self.shapes[0]


def _channels_first(node: Node) -> Keys:
    if not 3 <= len(node.shape) <= 5:
        raise Unreadable("it doesn't have 1, 2 or 3 spatial axes")
    return {"shape": list(node.shape), "layout": "NC" + "DHW"[2 - len(node.shape) :]}


def _pairs(pads: Sequence[int]) -> list[list[int]]:
    half = len(pads) // 2
    return [[int(a), int(b)] for a, b in zip(pads[:half], pads[half:], strict=False)]


def _window(node: Node, filter: Sequence[int] | None = None) -> Keys:
    given = node.attributes
    word = given.get("auto_pad", "NOTSET")
    if "kernel_shape" not in given and filter is None:
        raise Unreadable("it has no kernel_shape")
    return _channels_first(node) | {
        "filter": list(given.get("kernel_shape", filter)),
        "stride": given.get("strides", 1),
        "dilation": given.get("dilations", 1),
        "pad": word if word not in ("NOTSET", "") else _pairs(given.get("pads", [])) or 0,
    }


def _conv(node: Node) -> Keys:
    weights = node.shapes[1] if len(node.shapes) > 1 else None
    if weights is None or len(weights) < 3:
        raise Unreadable("its weights' shape isn't known")
    groups = node.attributes.get("group", 1)
    keys = _window(node, weights[2:]) | {"groups": groups}
    if node.shape[1] != (weights[1] * groups if node.op_type == "Conv" else weights[0]):
        raise Unreadable(f"its weights don't fit an input of {node.shape[1]} channels")
    if node.op_type == "Conv":
        return {"op": "conv", **keys, "out_channels": weights[0]}
    keys["output_padding"] = node.attributes.get("output_padding", 0)
    if "output_shape" in node.attributes:
        keys |= _crop_to_output_shape(node, keys)
    return {"op": "conv_transpose", **keys, "out_channels": weights[1] * groups}


def _crop_to_output_shape(node: Node, keys: Keys) -> Keys:
    """ConvTranspose's own equations for the pads that an output_shape implies."""
    sizes = np.array(node.shape[2:])
    stride, dilation, extra = (np.array(keys[k]) for k in ("stride", "dilation", "output_padding"))
    full = stride * (sizes - 1) + (np.array(keys["filter"]) - 1) * dilation + 1 + extra
    total = full - np.array(node.attributes["output_shape"][-len(sizes) :])
    cropped = np.maximum(total, 0)
    before = cropped // 2 if keys["pad"] == "SAME_UPPER" else cropped - cropped // 2
    pairs = np.stack([before, cropped - before], axis=1)
    return {"pad": pairs.tolist(), "output_padding": (extra + cropped - total).tolist()}


def _pool(node: Node) -> Keys:
    given = node.attributes
    op = {"MaxPool": "max_pool", "AveragePool": "avg_pool", "LpPool": "lp_pool"}[node.op_type]
    # The spec's formula for VALID gives whole windows, with or without ceil_mode.
    ceil = bool(given.get("ceil_mode")) and given.get("auto_pad") != "VALID"
    keys = {"op": op, **_window(node), "ceil": ceil}
    if op == "avg_pool":
        keys["count_pad"] = bool(given.get("count_include_pad"))
    return keys | ({"p": given.get("p", 2)} if op == "lp_pool" else {})


def unpool_window(node: Node) -> Keys:
    return {key: value for key, value in _window(node).items() if key != "shape"}


def _global_pool(node: Node) -> Keys:
    keys = _channels_first(node)
    if node.op_type == "GlobalLpPool":
        window = {"filter": list(node.shape[2:]), "stride": 1, "p": node.attributes.get("p", 2)}
        return {"op": "lp_pool", **keys, **window}
    op = "adaptive_max_pool" if node.op_type == "GlobalMaxPool" else "adaptive_avg_pool"
    return {"op": op, **keys, "size": 1}


def _by_axis(node: Node, axes: Sequence[int] | None, values: Sequence[Any]) -> dict[int, Any]:
    rank = len(node.shape)
    named = range(rank) if axes is None else [int(axis) % rank for axis in axes]
    if len(named) != len(values):
        raise Unreadable(f"it gives {len(values)} values for {len(named)} axes")
    return dict(zip(named, values, strict=True))


def _resize(node: Node) -> Keys:
    given, shape = node.attributes, node.shape
    early = node.op_type == "Upsample" or node.opset < 11
    if early:
        given = {**given, "coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    scales = given["scales"] if "scales" in given else node.constant(1 if early else 2, "scales")
    sizes = None if early else node.constant(3, "sizes")
    if given.get("keep_aspect_ratio_policy", "stretch") != "stretch":
        raise Unreadable("a case has no keep_aspect_ratio_policy")
    if sizes is not None:
        key, target, unchanged = "size", sizes.tolist(), list(shape)
    elif scales is not None:
        key, target, unchanged = "scale", [as_decimal(s) for s in scales], [1] * len(shape)
    else:
        raise Unreadable("it has neither scales nor sizes")
    wanted = dict(enumerate(unchanged)) | _by_axis(node, given.get("axes"), target)
    layout, axes = layout_touching(shape, {a for a in wanted if wanted[a] != unchanged[a]})
    keys: Keys = {"shape": list(shape), "layout": layout, key: [wanted[axis] for axis in axes]}
    keys["method"] = given.get("mode", "nearest")
    coordinates = given.get("coordinate_transformation_mode", "half_pixel")
    if coordinates == "tf_crop_and_resize":
        return {"op": "crop_and_resize", **keys, **_crop(node, keys, axes)}
    if coordinates in ("half_pixel_symmetric", "tf_half_pixel_for_nn"):
        raise Unreadable(f"a case has no {coordinates} coordinates")
    keys["coordinates"] = coordinates
    if keys["method"] == "nearest":
        return {"op": "resize", **keys, "nearest": given.get("nearest_mode", "round_prefer_floor")}
    keys |= {name: bool(given.get(name)) for name in ("antialias", "exclude_outside")}
    return {"op": "resize", **keys, "cubic_a": as_decimal(given.get("cubic_coeff_a", -0.75))}


def _crop(node: Node, keys: Keys, axes: list[int]) -> Keys:
    roi = node.constant(1, "roi")
    if roi is None or "size" not in keys or keys["method"] != "linear" or len(axes) != 2:
        raise Unreadable("a case crops only images, linearly, to a given size")
    ends = _by_axis(node, node.attributes.get("axes"), roi.reshape(2, -1).T.tolist())
    if node.shape[0] > 1 or any(end != [0, 1] for axis, end in ends.items() if axis not in axes):
        raise Unreadable("a case crops one image's spatial axes only")
    box = [as_decimal(ends.get(axis, [0, 1])[side]) for side in (0, 1) for axis in axes]
    outside = as_decimal(node.attributes.get("extrapolation_value", 0))
    return {"boxes": [box], "extrapolation": outside}


def _pad(node: Node) -> Keys:
    given = node.attributes
    pads = given.get("pads", given.get("paddings")) or node.constant(1, "pads")
    if pads is None:
        raise Unreadable("it has no pads")
    named = node.constant(3, "axes")
    pairs = _by_axis(node, None if named is None else named.tolist(), _pairs(list(pads)))
    layout, axes = layout_touching(node.shape, {axis for axis, pair in pairs.items() if any(pair)})
    value = node.constant(2, "constant_value")
    return {
        "op": "pad",
        "shape": list(node.shape),
        "layout": layout,
        "pad": [pairs.get(axis, [0, 0]) for axis in axes],
        "mode": given.get("mode", "constant"),
        "value": as_decimal(given.get("value", 0) if value is None else value.flat[0]),
    }


READERS: dict[str, Callable[[Node], Keys]] = {
    **dict.fromkeys(["Conv", "ConvTranspose"], _conv),
    **dict.fromkeys(["MaxPool", "AveragePool", "LpPool"], _pool),
    **dict.fromkeys(["GlobalMaxPool", "GlobalAveragePool", "GlobalLpPool"], _global_pool),
    **dict.fromkeys(["Resize", "Upsample"], _resize),
    "Pad": _pad,
}
