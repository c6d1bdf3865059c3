"""What one ONNX node means, in a case's keys."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from padcheck.backends.model import (
    CannotRun,
    NotKnown,
    Shape,
    Unreadable,
    as_decimal,
    layout_touching,
)
from padcheck.core.case import Keys
from padcheck.core.layer import Array
from padcheck.core.limits import BOXES
from padcheck.core.text import counted
from padcheck.core.windows import same_ends


class Node(NamedTuple):
    op_type: str
    attributes: Mapping[str, Any]
    """With strings decoded."""
    shapes: Sequence[Shape | None]
    """Of each input, where it is known."""
    constants: Mapping[int, Array | None]
    """By position, each input that the node is given: its value, or None if that isn't fixed."""
    opset: int
    layout_for: Callable[[Shape, set[int]], tuple[str, list[int]]] = layout_touching
    """For an op that takes any axes: from those that it acts on, a layout and its spatial axes."""
    external: Collection[int] = ()
    """The positions of the constants that are in another file."""

    def constant(self, position: int, what: str) -> Array | None:
        """The value of an optional input. An empty one counts as left out."""
        if position not in self.constants:
            return None
        if position in self.external:
            raise NotKnown(f"its {what} input is in an external file, which padcheck doesn't open")
        if (value := self.constants[position]) is None:
            raise NotKnown(f"its {what} input is computed while the model runs")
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
        raise NotKnown("its weights' shape isn't known")
    groups = node.attributes.get("group", 1)
    keys = _window(node, weights[2:]) | {"groups": groups}
    if node.shape[1] != (weights[1] * groups if node.op_type == "Conv" else weights[0]):
        raise CannotRun(f"its weights don't fit an input of {counted(node.shape[1], 'channel')}")
    if node.op_type == "Conv":
        return {"op": "conv", **keys, "out_channels": weights[0]}
    keys["output_padding"] = node.attributes.get("output_padding", 0)
    if "output_shape" in node.attributes:
        keys |= _with_output_shape(node, keys)
    elif keys["pad"] in ("SAME_UPPER", "SAME_LOWER") and np.any(keys["output_padding"]):
        # It then counts only in the crop, which a case says by giving the size too.
        keys["size"] = (np.array(node.shape[2:]) * keys["stride"]).tolist()
    return {"op": "conv_transpose", **keys, "out_channels": weights[1] * groups}


def _with_output_shape(node: Node, keys: Keys) -> Keys:
    """pads is then ignored, and the crop is split as SAME_LOWER's is, unless it is SAME_UPPER."""
    sizes = np.array(node.shape[2:])
    size = list(node.attributes["output_shape"][-len(sizes) :])
    if keys["pad"] in ("SAME_UPPER", "SAME_LOWER"):
        return {"size": size}
    stride, dilation = np.array(keys["stride"]), np.array(keys["dilation"])
    totals = stride * (sizes - 1) + (np.array(keys["filter"]) - 1) * dilation + 1 - size
    steps = np.maximum(stride, dilation) * np.ones_like(sizes)
    if np.any(keys["output_padding"]) or np.any(-totals >= steps):
        return {"size": size, "pad": "SAME_LOWER"}
    # In numbers the case goes back to ONNX without auto_pad, as it came. Even ones suit more APIs.
    ends = [same_ends(total, "same_lower") for total in totals.tolist()]
    pairs = [[a, a if step > 1 else b] for (a, b), step in zip(ends, steps, strict=True)]
    return {"size": size, "pad": pairs}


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


def by_axis(node: Node, axes: Sequence[int] | None, values: Sequence[Any]) -> dict[int, Any]:
    rank = len(node.shape)
    named = range(rank) if axes is None else [int(axis) % rank for axis in axes]
    if len(named) != len(values):
        given, wanted = counted(len(values), "value"), counted(len(named), "axis", "axes")
        raise Unreadable(f"it gives {given} for {wanted}")
    return dict(zip(named, values, strict=True))


def _resize(node: Node) -> Keys:
    given, shape = node.attributes, node.shape
    early = node.op_type == "Upsample" or node.opset < 11
    scales = given["scales"] if "scales" in given else node.constant(1 if early else 2, "scales")
    sizes = None if early else node.constant(3, "sizes")
    if sizes is not None:
        key, target, unchanged = "size", sizes.tolist(), list(shape)
    elif scales is not None:
        key, target, unchanged = "scale", [as_decimal(s) for s in scales], [1] * len(shape)
    else:
        raise Unreadable("it has neither scales nor sizes")
    if early:
        given = {**given, "coordinate_transformation_mode": "asymmetric"}
        if given.get("mode", "nearest") == "nearest":
            given["nearest_mode"] = _early_nearest_mode(target)
    named = by_axis(node, given.get("axes"), target)
    if key == "scale":
        named = {axis: _as_meant(scale, shape[axis]) for axis, scale in named.items()}
    policy = given.get("keep_aspect_ratio_policy", "stretch") if key == "size" else "stretch"
    if policy != "stretch" and (whole := _whole_sizes_keeping_aspect(shape, named, policy)):
        named, policy = whole, "stretch"
    rules = _sampling(given)
    boxed = _box_ends(node) if rules["coordinates"] == "tf_crop_and_resize" else {}
    changed = {axis for axis in named if policy != "stretch" or named[axis] != unchanged[axis]}
    layout, axes = node.layout_for(shape, changed | boxed.keys())
    keys = {"shape": list(shape), "layout": layout, **rules}
    keys[key] = [named.get(axis, unchanged[axis]) for axis in axes]
    if policy != "stretch":
        if changed != set(axes):
            raise Unreadable("a case keeps the aspect of all of its spatial axes, or of none")
        keys["keep_aspect"] = policy
    if rules["coordinates"] == "tf_crop_and_resize":
        return _crop(node, keys, [boxed.get(axis, [0, 1]) for axis in axes])
    return {"op": "resize", **keys}


def _as_meant(scale: float, cells: int) -> float:
    """A converter stores 321 / 81 as a float32 just below it, which gives 321 only in float32."""
    length = int(np.float32(cells) * np.float32(scale))
    is_a_ratio = np.float32(length / cells) == np.float32(scale)
    return length / cells if is_a_ratio and Fraction(repr(scale)) * cells < length else scale


def _early_nearest_mode(scales: Sequence[float]) -> str:
    """Before opset 11 the text gives no rule. Its examples round up where an axis shrinks."""
    if not any(0 < scale < 1 and not (1 / scale).is_integer() for scale in scales):
        return "floor"
    if max(scales) > 1:
        raise Unreadable("it rounds up on one axis and down on another, and a case has one rule")
    return "ceil"


def _whole_sizes_keeping_aspect(
    shape: Shape, sizes: Mapping[int, int], policy: str
) -> dict[int, int] | None:
    """Where N, C or only some spatial axes count in the ratio, a case can give only its result."""
    if set(sizes) in (set(range(2, len(shape))), set(range(1, len(shape) - 1))):
        return None
    ratios = [Fraction(size, shape[axis]) for axis, size in sizes.items()]
    scale = {"not_larger": min, "not_smaller": max}[policy](ratios)
    lengths = {axis: shape[axis] * scale for axis in sizes}
    is_whole = all(length.denominator == 1 for length in lengths.values())
    return {axis: int(length) for axis, length in lengths.items()} if is_whole else None


def _sampling(given: Mapping[str, Any]) -> Keys:
    method = given.get("mode", "nearest")
    coordinates = given.get("coordinate_transformation_mode", "half_pixel")
    nearest = given.get("nearest_mode", "round_prefer_floor")
    if coordinates == "tf_half_pixel_for_nn":
        if (method, nearest) != ("nearest", "floor"):
            raise Unreadable("a case has tf_half_pixel_for_nn only with nearest and floor")
        # Its samples are half a cell later than half_pixel's.
        coordinates, nearest = "half_pixel", "round_prefer_ceil"
    keys = {"method": method, "coordinates": coordinates}
    if method == "nearest":
        return keys | {"nearest": nearest}
    keys |= {name: bool(given.get(name)) for name in ("antialias", "exclude_outside")}
    cubic_a = as_decimal(given.get("cubic_coeff_a", -0.75))
    return keys | ({"cubic_a": cubic_a} if method == "cubic" else {})


def _box_ends(node: Node) -> dict[int, list[float]]:
    """Of each axis that isn't taken whole."""
    if (roi := node.constant(1, "roi")) is None:
        raise Unreadable("it has tf_crop_and_resize and no roi")
    ends = by_axis(node, node.attributes.get("axes"), roi.reshape(2, -1).T.tolist())
    return {axis: list(map(as_decimal, pair)) for axis, pair in ends.items() if pair != [0, 1]}


def _crop(node: Node, keys: Keys, ends: list[list[float]]) -> Keys:
    if len(ends) != 2 or "size" not in keys or "keep_aspect" in keys:
        raise Unreadable("a case crops only images, to a given size")
    is_plain = keys["method"] == "linear" and not keys["antialias"]
    if not is_plain and keys.get("nearest") != "round_prefer_ceil":
        raise Unreadable(
            "a case crops only with linear and no antialias, or nearest and round_prefer_ceil"
        )
    images = node.shape[0] if "N" in keys["layout"] else 1
    if images > BOXES:
        raise Unreadable(f"a case crops at most {BOXES:,} images")
    return {
        "op": "crop_and_resize",
        **{key: keys[key] for key in ("shape", "layout", "size", "method")},
        "boxes": [[pair[side] for side in (0, 1) for pair in ends]] * images,
        **({"box_indices": list(range(images))} if images > 1 else {}),
        "extrapolation": as_decimal(node.attributes.get("extrapolation_value", 0)),
    }


def padding(node: Node, pairs: Mapping[int, list[int]]) -> Keys:
    """A pad by these cells before and after each axis. Negative numbers crop."""
    layout, axes = node.layout_for(node.shape, {axis for axis, pair in pairs.items() if any(pair)})
    pad = [pairs.get(axis, [0, 0]) for axis in axes]
    return {"op": "pad", "shape": list(node.shape), "layout": layout, "pad": pad}


def _center_crop_pad(node: Node) -> Keys:
    if (sizes := node.constant(1, "shape")) is None:
        raise Unreadable("it has no shape")
    pairs = {}
    for axis, size in by_axis(node, node.attributes.get("axes"), sizes.tolist()).items():
        # The odd cell is the end's, whether it is added or removed.
        sign = 1 if size > node.shape[axis] else -1
        pairs[axis] = [sign * cells for cells in same_ends(abs(size - node.shape[axis]), "same")]
    return padding(node, pairs)


def _pad(node: Node) -> Keys:
    given = node.attributes
    pads = given.get("pads", given.get("paddings")) or node.constant(1, "pads")
    if pads is None:
        raise Unreadable("it has no pads")
    named = node.constant(3, "axes")
    pairs = by_axis(node, None if named is None else named.tolist(), _pairs(list(pads)))
    value = node.constant(2, "constant_value")
    return padding(node, pairs) | {
        "mode": given.get("mode", "constant"),
        "value": as_decimal(given.get("value", 0) if value is None else value.flat[0]),
    }


READERS: dict[str, Callable[[Node], Keys]] = {
    **dict.fromkeys(["Conv", "ConvTranspose"], _conv),
    **dict.fromkeys(["MaxPool", "AveragePool", "LpPool"], _pool),
    **dict.fromkeys(["GlobalMaxPool", "GlobalAveragePool", "GlobalLpPool"], _global_pool),
    **dict.fromkeys(["Resize", "Upsample"], _resize),
    "Pad": _pad,
    "CenterCropPad": _center_crop_pad,
}
