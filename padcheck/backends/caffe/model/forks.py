"""The resizes and unpools that Caffe's forks add: DeepLab's and PSPNet's, SegNet's, DeconvNet's."""

from __future__ import annotations

from collections.abc import Sequence

from padcheck.backends.caffe.model.prototxt import Message
from padcheck.backends.caffe.model.windows import cropping, image, per_axis, window
from padcheck.backends.model import CannotRun, Shape, Unreadable, Value, unpooling
from padcheck.core.case import Keys
from padcheck.core.text import shape_text

_INTERP_FIELDS = {"height", "width", "zoom_factor", "shrink_factor", "pad_beg", "pad_end"}


def interp(given: Message, shapes: Sequence[Shape]) -> list[Keys]:
    """A bilinear resize that aligns the corners, after a crop if it has one."""
    if unknown := sorted(given.keys() - _INTERP_FIELDS):
        raise Unreadable(f"padcheck doesn't know what its {unknown[0]} does")
    batch, channels, height, width = shape = shapes[0]
    before, after = given.integer("pad_beg", 0), given.integer("pad_end", 0)
    if max(before, after) > 0:
        raise Unreadable("its pad_beg or pad_end is positive, and Interp only crops")
    spans = [range(-before, cells + after) for cells in (height, width)]
    cropped = (batch, channels, *map(len, spans))
    crop = [cropping(shape, (range(batch), range(channels), *spans))] if before or after else []
    resize = {"op": "resize", **image(cropped), "size": _interp_size(given, cropped, shapes[1:])}
    return [*crop, resize | {"method": "linear", "coordinates": "align_corners"}]


def _interp_size(given: Message, shape: Shape, others: Sequence[Shape]) -> list[int]:
    has_size = given.keys() >= {"height", "width"}
    has_factor = bool(given.keys() & {"zoom_factor", "shrink_factor"})
    if has_size + has_factor + bool(others) != 1:  # Forks differ on which would hold.
        raise Unreadable("it doesn't give its size in exactly one way")
    if others:
        return list(others[0][2:])
    if has_size:
        return [given.integer("height", 0), given.integer("width", 0)]
    zoom, shrink = given.integer("zoom_factor", 1), given.integer("shrink_factor", 1)
    return [(cells - 1) // shrink * zoom + 1 for cells in shape[2:]]


def upsampled_shape(given: Message, pooled: Value, mask: Value) -> Shape:
    """What SegNet's Upsample gives, whatever size its pool was given."""
    shape = pooled.known_shape
    if mask.pool and mask.known_shape != shape:
        sizes = f"{shape_text(shape)}, but its pool's mask is {shape_text(mask.known_shape)}"
        raise CannotRun(f"its input is {sizes}")
    if "upsample_h" in given:
        return (*shape[:2], *per_axis(given, "upsample_size", "upsample", 2, None))
    axes = zip(shape[2:], per_axis(given, "scale", "scale", 2, 2), "hw", strict=True)
    return (*shape[:2], *[n * scale - given.flag(f"pad_out_{axis}") for n, scale, axis in axes])


def upsample(given: Message, pooled: Value, mask: Value) -> Keys:
    size = upsampled_shape(given, pooled, mask)[2:]
    if "upsample_h" in given or given.flag("pad_out_h") or given.flag("pad_out_w"):
        return unpooling(pooled, mask, {}, size)
    scale = per_axis(given, "scale", "scale", 2, 2)
    return unpooling(pooled, mask, {"filter": scale, "stride": scale, "pad": 0}, None)


def unpool(given: Message, inputs: Sequence[Value]) -> Keys:
    if len(inputs) < 2:
        raise Unreadable("it takes no mask from a pool")
    if given.text("unpool", given.text("pool", "MAX")) not in ("MAX", "0"):
        raise Unreadable("a case unpools only maxima")
    rank, size = len(inputs[0].known_shape) - 2, None
    own = window(given, rank) if given.keys() & {"kernel_size", "kernel_h"} else {}
    if given.keys() & {"unpool_size", "unpool_h"}:
        size = tuple(per_axis(given, "unpool_size", "unpool", rank, None))
    return unpooling(inputs[0], inputs[1], own, size)
