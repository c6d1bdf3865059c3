"""What ONNX's text says that each window op gives, in float64, with no part of padcheck.

Each function takes the node's inputs, then its attributes by name. Channels come first.
"""

from itertools import product

import numpy as np


def padding(sizes, spans, strides, auto_pad, pads):
    if not auto_pad.startswith("SAME"):
        pads = pads or [0] * 2 * len(sizes)
        return list(zip(pads[: len(sizes)], pads[len(sizes) :], strict=True))
    totals = [max(span - 1 - (size - 1) % stride, 0) for size, span, stride in zip(sizes, spans, strides, strict=True)]  # fmt: skip
    step = 1 if auto_pad == "SAME_UPPER" else -1
    return [(total // 2, total - total // 2)[::step] for total in totals]


def spans_of(filter, dilations):
    return [(taps - 1) * dilation + 1 for taps, dilation in zip(filter, dilations, strict=True)]


def taps(filter, dilations, strides, counts):
    """Each place in the filter, and the index of the cells that it meets."""
    for place in product(*map(range, filter)):
        axes = zip(place, dilations, strides, counts, strict=True)
        yield place, (..., *(slice(p * d, p * d + (n - 1) * s + 1, s) for p, d, s, n in axes))


def with_bias(y, bias):
    return y if bias is None else y + bias.reshape(-1, *[1] * (y.ndim - 2))


def conv(x, w, bias=None, *, strides=(), dilations=(), group=1, auto_pad="", pads=(), **_):
    filter, ones = w.shape[2:], [1] * (x.ndim - 2)
    strides, dilations = strides or ones, dilations or ones
    spans = spans_of(filter, dilations)
    x = np.pad(x, [(0, 0), (0, 0), *padding(x.shape[2:], spans, strides, auto_pad, pads)])
    counts = (np.subtract(x.shape[2:], spans) // strides + 1).tolist()
    y = 0
    for place, cells in taps(filter, dilations, strides, counts):
        weights = w[(..., *place)].reshape(group, -1, w.shape[1])
        y = y + weights @ x[cells].reshape(len(x), group, w.shape[1], -1)
    return with_bias(y.reshape(len(x), -1, *counts), bias)


def conv_transpose(x, w, bias=None, *, strides, pads=(), output_padding=0, **_):
    filter, sizes = w.shape[2:], x.shape[2:]
    whole = (np.array(sizes) - 1) * strides + filter + output_padding
    y = np.zeros((len(x), w.shape[1], *whole))
    for place, cells in taps(filter, [1] * len(sizes), strides, sizes):
        y[cells] += np.einsum("io,ni...->no...", w[(..., *place)], x)
    kept = [slice(before, -after or None) for before, after in padding(sizes, filter, strides, "", pads)]  # fmt: skip
    return with_bias(y[(..., *kept)], bias)


def pool_windows(x, fill, *, kernel_shape, opset, strides=(), auto_pad="", pads=(), ceil_mode=0, **_):  # fmt: skip
    """The windows' cells along a new first axis. What lies past the padding is NaN."""
    sizes, ones = x.shape[2:], [1] * len(kernel_shape)
    strides = strides or ones
    ends = padding(sizes, kernel_shape, strides, auto_pad, pads)
    counts = []
    for size, filter, stride, (before, after) in zip(sizes, kernel_shape, strides, ends, strict=True):  # fmt: skip
        count = (size + before + after - filter + (stride - 1) * ceil_mode) // stride + 1
        starts_outside = (count - 1) * stride >= before + size
        counts.append(count - 1 if ceil_mode and starts_outside and opset >= 22 else count)
    x = np.pad(x, [(0, 0), (0, 0), *ends], constant_values=fill)
    x = np.pad(x, [(0, 0), (0, 0), *((0, stride) for stride in strides)], constant_values=np.nan)
    return np.stack([x[cells] for _, cells in taps(kernel_shape, ones, strides, counts)])


def max_pool(x, **attributes):
    return np.fmax.reduce(pool_windows(x, np.nan, **attributes))


def average_pool(x, *, count_include_pad=0, **attributes):
    return np.nanmean(pool_windows(x, 0 if count_include_pad else np.nan, **attributes), axis=0)


def global_average_pool(x, **_):
    return x.mean(tuple(range(2, x.ndim)), keepdims=True)


def pad(x, pads, value=None, *, mode="constant", **_):
    ends = np.reshape(pads, (2, -1)).T.astype(int)
    if mode != "constant":
        return np.pad(x, ends, mode)
    return np.pad(x, ends, constant_values=0 if value is None else value)


def resize(x, _roi=None, scales=None, sizes=None, *, mode="nearest", coordinate_transformation_mode="half_pixel", nearest_mode="round_prefer_floor", **_):  # fmt: skip
    if sizes is None:
        # In float32, the type of `scales`.
        sizes = np.floor(np.float32(x.shape) * np.float32(scales))
    else:
        scales = None
    for axis in range(2, x.ndim):
        before, after = x.shape[axis], int(sizes[axis])
        cells = np.arange(after)
        over, under = (before, after) if scales is None else (1, scales[axis])
        places = {
            "asymmetric": cells * over / under,
            "half_pixel": (cells + 0.5) * over / under - 0.5,
            "pytorch_half_pixel": ((cells + 0.5) * over / under - 0.5) * (after > 1),
            "align_corners": cells * (before - 1) / max(after - 1, 1),
        }[coordinate_transformation_mode].clip(0, before - 1)
        if mode == "nearest":
            rules = {"floor": np.floor(places), "round_prefer_floor": np.ceil(places - 0.5), "round_prefer_ceil": np.floor(places + 0.5)}  # fmt: skip
            places = rules[nearest_mode]
        weights = np.maximum(1 - np.abs(places[:, None] - np.arange(before)), 0)
        x = np.moveaxis(np.tensordot(weights, x, (1, axis)), 0, axis)
    return x


def agrees(given, right, quantisation=None):
    """`given` is in real numbers. A quantised kernel may round to either neighbour, twice."""
    if given.shape != right.shape:
        return False
    defined = ~np.isnan(right)
    if quantisation is None:
        rounding = 1e-4 * np.abs(right[np.isfinite(right)]).max()
        return np.allclose(given[defined], right[defined], rtol=0, atol=rounding)
    step, lowest, highest = quantisation
    return bool(np.abs(given - right.clip(lowest, highest))[defined].max() <= 2 * step)


def quantisation_of(dtype, scale=1, zero_point=0):
    """The step, and the lowest and highest real numbers. None for a floating type."""
    if dtype.kind == "f":
        return None
    limits = np.iinfo(dtype)
    return scale, (limits.min - zero_point) * scale, (limits.max - zero_point) * scale
