"""What Caffe's convolutions, pools and crops mean, in a case's keys and at Caffe's own sizes."""

from __future__ import annotations

import re

from padcheck.backends.caffe.model.prototxt import Message
from padcheck.backends.model import CannotRun, Shape, Unreadable
from padcheck.core.case import Keys
from padcheck.core.text import shape_text
from padcheck.core.windows import Axis, ceil_div, window_axis

WINDOW_FIELDS = (
    *("kernel_size", "kernel_h", "kernel_w"),
    *("stride", "stride_h", "stride_w"),
    *("pad", "pad_h", "pad_w"),
)
_OF_TIME = {"filter": "kernel_depth", "stride": "temporal_stride", "pad": "temporal_pad"}
"""C3D's fields for the first of three axes."""
_SOUNDS_LIKE_GEOMETRY = re.compile("pad|strid|kernel|hole|dilat|ceil|round|torch|exclu|output_")


def per_axis(given: Message, key: str, stem: str, rank: int, default: int | None) -> list[int]:
    """A field that is given once, once for each axis, or as STEM_h and STEM_w."""
    if f"{stem}_h" in given or f"{stem}_w" in given:
        return [given.integer(f"{stem}_{axis}", default or 0) for axis in "hw"]
    values = given.integers(key) or ([] if default is None else [default])
    if not values:
        raise Unreadable(f"it has no {key}")
    return values * rank if len(values) == 1 else values


def window(given: Message, rank: int) -> Keys:
    keys = {
        "filter": per_axis(given, "kernel_size", "kernel", rank, None),
        "stride": per_axis(given, "stride", "stride", rank, 1),
        "pad": per_axis(given, "pad", "pad", rank, 0),
    }
    if "kernel_depth" not in given:
        return keys
    in_time = {key: given.integer(field, int(key != "pad")) for key, field in _OF_TIME.items()}
    return {key: [in_time[key], *keys[key][-2:]] for key in keys}


def image(shape: Shape) -> Keys:
    if not 3 <= len(shape) <= 5:
        raise Unreadable("it doesn't have 1, 2 or 3 spatial axes")
    return {"shape": list(shape), "layout": "NC" + "DHW"[2 - len(shape) :]}


def _refuse_unknown(given: Message, *known: str) -> None:
    """Forks add fields of their own, and one that moves the windows mustn't be passed over."""
    of_time = _OF_TIME.values() if "kernel_depth" in given else ()
    for field in given:
        if _SOUNDS_LIKE_GEOMETRY.search(field) and field not in (*WINDOW_FIELDS, *of_time, *known):
            raise Unreadable(f"padcheck doesn't know what its {field} does")


def _axes(keys: Keys, ceil: bool = False) -> list[Axis]:
    size = keys["shape"][2:]
    dilation = keys.get("dilation", [1] * len(size))
    each = zip(size, keys["filter"], keys["stride"], dilation, keys["pad"], strict=True)
    return [window_axis(n, k, stride, d, (pad, pad), ceil) for n, k, stride, d, pad in each]


def convolution(kind: str, given: Message, shape: Shape) -> Keys:
    _refuse_unknown(given, "dilation", "dilation_h", "dilation_w", "hole", "hole_h", "hole_w")
    if given.integer("axis", 1) % len(shape) != 1:
        raise Unreadable("its channels aren't its second axis")
    rank = len(shape) - 2
    dilation = "hole" if given.keys() & {"hole", "hole_h"} else "dilation"  # DeepLab's first name.
    keys = {
        "op": "conv_transpose" if kind.startswith("deconvolution") else "conv",
        **image(shape),
        **window(given, rank),
        "dilation": per_axis(given, dilation, dilation, rank, 1),
        "groups": given.integer("group", shape[1] if "depthwise" in kind else 1),
        "out_channels": given.integer("num_output", 0),
    }
    axes = _axes(keys)
    if keys["op"] == "conv" and any(-axis.stride < axis.room < 0 for axis in axes):
        # Its division rounds towards zero, so a window that just fails to fit is made anyway.
        short = [-axis.room if -axis.stride < axis.room < 0 else 0 for axis in axes]
        keys["pad"] = [[a.before, a.after + cells] for a, cells in zip(axes, short, strict=True)]
    return keys


def pooling(given: Message, shape: Shape) -> Keys:
    _refuse_unknown(given, "round_mode", "ceil_mode")
    method = given.text("pool", "MAX")
    if (op := {"MAX": "max", "0": "max", "AVE": "avg", "1": "avg"}.get(method)) is None:
        raise Unreadable(f"padcheck has no case for {method} pooling")
    if given.flag("global_pooling"):
        return {"op": f"adaptive_{op}_pool", **image(shape), "size": 1}
    keys = {"op": f"{op}_pool", **image(shape), **window(given, len(shape) - 2)}
    axes, is_padded = _axes(keys, ceil=True), any(keys["pad"])
    rounds_up = given.text("round_mode") not in ("FLOOR", "1") and given.flag("ceil_mode", True)
    # Every Caffe pool rounds up, but a port needs ceil only where there is something to round.
    keys["ceil"] = rounds_up and any(axis.room % axis.stride for axis in axes)
    if op == "avg":
        keys["count_pad"] = is_padded
    # A last window that starts past the input is dropped only by a padded pool, and not in C3D.
    keeps_all = keys["ceil"] and (not is_padded or "kernel_depth" in given)
    if keeps_all and any(axis.windows <= ceil_div(axis.room, axis.stride) for axis in axes):
        if keys.get("count_pad"):
            raise Unreadable("its last window starts past the input, and it counts padding")
        keys |= {"ceil": False, "pad": [[a.before, a.after + -a.room % a.stride] for a in axes]}
    return keys


def crop_spans(given: Message, shape: Shape, like: Shape) -> tuple[range, ...]:
    """From `axis` on, a Crop cuts its first input to the size of its second."""
    first = given.integer("axis", 2) % len(shape)
    offsets = [0] * first + per_axis(given, "offset", "offset", len(shape) - first, 0)
    lengths = (*shape[:first], *like[first:])
    spans = tuple(range(start, start + n) for start, n in zip(offsets, lengths, strict=True))
    if any(span.stop > cells for span, cells in zip(spans, shape, strict=True)):
        wanted = f"{shape_text(lengths[first:])} at offset {shape_text(offsets[first:])}"
        raise CannotRun(f"it can't crop {wanted} from {shape_text(shape[first:])}")
    return spans


def cropping(shape: Shape, spans: tuple[range, ...]) -> Keys:
    pairs = [[-span.start, span.stop - cells] for span, cells in zip(spans, shape, strict=True)]
    return {"op": "pad", **image(shape), "pad": pairs[2:]}
