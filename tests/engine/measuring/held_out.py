"""Kernels that are right but for one realistic bug, none of them a named cause.

`PLANTED` lists each one's name, a case on which it fails, and what the bug is. `right` has no bug.
"""

import functools
import math
from fractions import Fraction

import numpy as np

PLANTED = []
HALF = Fraction(1, 2)


def unchanged(value):
    return value


def column(values, ndim):
    return np.reshape(values, (-1,) + (1,) * (ndim - 1))


def grid(case, counts, before):
    """The coordinates of every tap of every window, as [axis, *windows, tap]."""
    if min(counts) < 1:
        raise ValueError("no window fits")
    ndim = len(counts) + 2
    taps = np.indices(case.filter).reshape(len(counts), *[1] * len(counts), -1)
    starts = np.indices(counts)[..., None] * column(case.stride, ndim) - column(before, ndim)
    return starts + taps * column(case.dilation, ndim)


def axes(case, sizes):
    """Each axis's size, span, stride and padding at both ends."""
    for i, (n, stride) in enumerate(zip(sizes, case.stride, strict=True)):
        span = (case.filter[i] - 1) * case.dilation[i] + 1
        if isinstance(case.pad, str):
            last = stride if case.op == "conv_transpose" else (n - 1) % stride + 1
            total = 0 if case.pad == "valid" else max(span - last, 0)
            before = (total + (case.pad == "same_lower")) // 2
            yield n, span, stride, before, total - before
        else:
            yield n, span, stride, *case.pad[i]


def windows(case, x):
    counts, befores = [], []
    for n, span, stride, before, after in axes(case, x.shape[2:]):
        count = (n + before + after - span) // stride + 1
        if getattr(case, "ceil", False) and case.pad not in ("same", "same_lower"):
            count = -((span - n - before - after) // stride) + 1
            count -= (count - 1) * stride >= n + before
        counts.append(count)
        befores.append(before)
    return grid(case, counts, befores)


def inside(at, sizes):
    return ((at >= 0) & (at < column(sizes, at.ndim))).all(0)


def gather(x, at, fill=0.0):
    cells = x[:, :, *np.clip(at, 0, column(x.shape[2:], at.ndim) - 1)]
    return np.where(inside(at, x.shape[2:]), cells, fill)


def scatter(values, at, sizes, write=np.add.at):
    out, real = np.zeros((*values.shape[:2], *sizes)), inside(at, sizes)
    values = np.broadcast_to(values, values.shape[:2] + real.shape)
    write(out, (slice(None), slice(None), *at[:, real]), values[:, :, real])
    return out


def by_group(array, groups):
    return array.reshape(len(array), groups, -1, *array.shape[2:])


def filters(case, w):
    return w.reshape(case.groups, len(w) // case.groups, w.shape[1], -1)


def spread(case, y, w):
    """What each window hands to each of its taps, in the adjoint of a convolution."""
    parts = np.einsum("ngo...,goik->ngi...k", by_group(y, case.groups), filters(case, w))
    return parts.reshape(len(y), -1, *parts.shape[3:])


def bias(case, ndim):
    return column(case.bias or 0.0, ndim - 1)


def conv(case, x, w, move=unchanged, keep=unchanged):
    at = move(windows(case, x))
    if case.grad == "input":
        return scatter(spread(case, case.cotangent, w), at, x.shape[2:])
    cells = by_group(gather(x, at), case.groups)
    if case.grad == "weights":
        dy = by_group(keep(case.cotangent), case.groups)
        dy, cells = dy.reshape(*dy.shape[:3], -1), cells.reshape(*cells.shape[:3], -1, w[0, 0].size)
        return np.einsum("ngop,ngipk->goik", dy, cells).reshape(w.shape)
    y = np.einsum("ngi...k,goik->ngo...", cells, filters(case, w))
    return y.reshape(len(x), -1, *y.shape[3:]) + bias(case, x.ndim)


def conv_transpose(case, x, w, write=np.add.at, each=unchanged):
    sizes, befores = [], []
    for i, (n, span, stride, before, after) in enumerate(axes(case, x.shape[2:])):
        full = (n - 1) * stride + span - before - after + case.output_padding[i]
        sizes.append(n * stride if case.pad in ("same", "same_lower") else full)
        befores.append(before)
    if min(sizes) < 1:
        raise ValueError("nothing is left after the crop")
    at = grid(case, x.shape[2:], befores)
    return scatter(each(spread(case, x, w)), at, sizes, write) + bias(case, x.ndim)


def max_pool(case, x, w, move=unchanged):
    at = move(windows(case, x))
    cells = gather(x, at, -np.inf)
    if not case.grad:
        return cells.max(-1)
    wins = cells.argmax(-1)[..., None] == np.arange(at.shape[-1])
    return scatter(wins * case.cotangent[..., None], at, x.shape[2:])


def avg_pool(case, x, w, divisor=unchanged, write=np.add.at):
    at = windows(case, x)
    counted = inside(at, x.shape[2:])
    if case.count_pad:
        ends = [n + after for n, *_, after in axes(case, x.shape[2:])]
        counted = inside(np.maximum(at, 0), ends)
    count = np.maximum(divisor(counted.sum(-1)), 1)
    if case.grad:
        return scatter((case.cotangent / count)[..., None], at, x.shape[2:], write)
    return gather(x, at).sum(-1) / count


def powers(case, x):
    return np.abs(gather(x, windows(case, x))) ** case.p


def lp_pool(case, x, w):
    return powers(case, x).sum(-1) ** (1 / case.p)


def adaptive_pool(case, x, w, bounds=lambda i, n, m: (i * n // m, -(-(i + 1) * n // m))):
    reduce = np.max if case.op == "adaptive_max_pool" else np.mean
    for axis, m in enumerate(case.size, 2):
        spans = [range(*bounds(i, x.shape[axis], m)) for i in range(m)]
        x = np.stack([reduce(x.take(span, axis), axis) for span in spans], axis)
    return x


def split(position, n):
    """The cell at or before a position, and the weight of the next."""
    return divmod(min(max(position, 0), n - 1), 1)


def blend(x, lines, split=split, mix=unchanged):
    """Linear interpolation at each axis's positions."""
    sizes = x.shape[2:]
    parts = [np.array([split(p, sizes[i]) for p in line], float) for i, line in enumerate(lines)]
    lows = np.ix_(*[part[:, 0].astype(int) for part in parts])
    weights, y = mix(np.ix_(*[part[:, 1] for part in parts])), 0
    for corner in np.ndindex(*[2] * len(sizes)):
        at = [np.minimum(low + c, n - 1) for low, c, n in zip(lows, corner, sizes, strict=True)]
        weight = math.prod(t if c else 1 - t for t, c in zip(weights, corner, strict=True))
        y = y + np.where(weight == 0, 0, x[:, :, *at]) * weight
    return y


def resize(case, x, w, stepping=unchanged, **hooks):
    if case.method not in ("nearest", "linear") or case.antialias:
        raise NotImplementedError("only nearest and linear, without antialias")
    lines = []
    for axis, n in enumerate(x.shape[2:]):
        scale = Fraction(case.size[axis], n) if case.size else Fraction(case.scale[axis])
        scale = scale.limit_denominator(10**6)
        m, step = math.floor(n * scale), 1 / scale
        if m < 1:
            raise ValueError("the output is empty")
        start = 0 if case.coordinates == "asymmetric" else step / 2 - HALF
        if case.coordinates == "align_corners":
            start, step = 0, Fraction(n - 1, m - 1) if m > 1 else 0
        if case.coordinates == "pytorch_half_pixel" and m == 1:
            start = 0
        line = [start + i * stepping(step) for i in range(m)]
        if case.method == "nearest":
            shift = HALF if case.nearest.startswith("round") else 0
            down = case.nearest in ("round_up", "floor")
            line = [math.floor(p + shift) if down else math.ceil(p - shift) for p in line]
        lines.append(line)
    return blend(x, lines, **hooks)


def crop_and_resize(case, x, w, corners=unchanged, steps=lambda m: m - 1):
    crops = []
    for box, image in zip(case.boxes, case.box_indices, strict=True):
        box, lines = [Fraction(str(corner)) for corner in corners(box)], []
        for low, high, n, m in zip(box[:2], box[2:], x.shape[2:], case.size, strict=True):
            along = [Fraction(i, steps(m)) for i in range(m)] if m > 1 else [HALF]
            lines.append([(low + t * (high - low)) * (n - 1) for t in along])
        on = [[0 <= p <= x.shape[i] - 1 for p in line] for i, line in enumerate(lines, 2)]
        if case.method == "nearest":
            lines = [[math.floor(p + HALF) for p in line] for line in lines]
        crops.append(np.where(np.outer(*on), blend(x[[image]], lines), case.extrapolation))
    return np.concatenate(crops)


def pad(case, x, w):
    fill = {"constant_values": case.value} if case.mode == "constant" else {}
    return np.pad(x, [(0, 0), (0, 0), *case.pad], case.mode, **fill)


def right(case, x, w):
    kernels = [conv, conv_transpose, max_pool, avg_pool, lp_pool, resize, crop_and_resize, pad]
    name = case.op.replace("adaptive_max", "adaptive").replace("adaptive_avg", "adaptive")
    kernel = {kernel.__name__: kernel for kernel in [*kernels, adaptive_pool]}.get(name)
    if kernel is None or (case.grad and kernel not in (conv, max_pool, avg_pool)):
        raise NotImplementedError("not this op, or not its gradient")
    return kernel(case, x.astype(float), w)


right.grad = True


def plant(op, shape, **keys):
    """Lists a faulty kernel, whose docstring says its bug. Its op's other passes stay right."""
    layout = {1: "W", 2: "HW", 3: "NCW", 4: "NCHW"}[len(shape)]
    keys = {"op": op, "shape": shape, "layout": layout, **keys}

    def register(faulty):
        @functools.wraps(faulty)
        def kernel(case, x, w):
            if case.op != op:
                raise NotImplementedError(f"only {op}")
            return (faulty if case.grad == keys.get("grad") else right)(case, x.astype(float), w)

        kernel.grad = "grad" in keys
        PLANTED.append((faulty.__name__, keys, faulty.__doc__))
        return kernel

    return register


def only_2d(x):
    if x.ndim != 4:
        raise NotImplementedError("only 2-D")


@plant("conv", [3, 3], filter=3, pad=1)
def conv_row_overrun(case, x, w):
    """Columns aren't checked against the width, so right padding reads the next row's start."""
    only_2d(x)
    return conv(case, x, w, lambda at: at + column([1, -x.shape[3]], 4) * (at[1] >= x.shape[3]))


@plant("conv", [1, 6, 9, 9], filter=3, out_channels=4)
def conv_channel_tail(case, x, w):
    """A group's input channels are summed in fours, and those after the last full four are lost."""
    summed = np.arange(w.shape[1]) < (w.shape[1] // 4 * 4 or w.shape[1])
    return conv(case, x, w * column(summed, w.ndim - 1))


@plant("conv", [1, 3, 8, 8], filter=3, out_channels=4, pad="same")
def conv_weights_channels_last(case, x, w):
    """The weights' buffer is indexed as [out, *filter, in], though it is [out, in, *filter]."""
    return conv(case, x, np.moveaxis(w.reshape(len(w), *w.shape[2:], -1), -1, 1))


@plant("conv", [1, 2, 2, 2], filter=2, out_channels=1, bias=[5])
def conv_bias_per_input_channel(case, x, w):
    """The bias is added once for each input channel of the group, not once in all."""
    return conv(case, x, w) + (w.shape[1] - 1) * bias(case, x.ndim)


@plant("conv", [1, 4, 7, 7], filter=3, groups=4, out_channels=8)
def conv_group_by_remainder(case, x, w):
    """Output channel o reads the inputs of group o % groups, not o // (outputs per group)."""
    group, inputs = np.arange(len(w)) % case.groups, by_group(x, case.groups)
    ys = [
        conv(case, np.concatenate([inputs[:, g]] * case.groups, 1), w) for g in group[: case.groups]
    ]
    return np.stack([ys[g][:, o] for o, g in enumerate(group)], 1)


@plant("conv", [1, 2, 12, 40], filter=3, pad=1)
def conv_tile_without_halo(case, x, w):
    """Tiles of 16 output columns load no halo on the right, so taps past a tile's end read 0."""

    def move(at):
        ends = (np.arange(at.shape[-2]) // 16 + 1)[:, None] * 16 * case.stride[-1]
        return np.where(at[-1] < ends, at, -1)

    return conv(case, x, w, move)


@plant("conv", [1, 1, 3, 3], filter=2, out_channels=2)
def conv_accumulator_kept(case, x, w):
    """The accumulator isn't cleared between output channels, so each includes the earlier sums."""
    return (conv(case, x, w) - bias(case, x.ndim)).cumsum(1) + bias(case, x.ndim)


@plant("conv", [3, 2, 10, 10], filter=3, stride=2, out_channels=3)
def conv_batch_stride(case, x, w):
    """The input's batch stride leaves out the channels, so image n starts at plane n."""
    planes = x.reshape(-1, *x.shape[2:])
    return conv(case, planes[np.add.outer(range(len(x)), range(x.shape[1]))], w)


@plant("conv_transpose", [3], filter=3, stride=2)
def transpose_overwrites(case, x, w):
    """Overlapping windows overwrite the output instead of adding to it, so the last one wins."""
    return conv_transpose(case, x, w, write=np.ndarray.__setitem__)


@plant("conv_transpose", [1, 3, 6, 6], filter=2, stride=2, out_channels=3)
def transpose_weights_out_first(case, x, w):
    """A group's weights are read as [out, in, *filter], though they are [in, out, *filter]."""
    misread = w.reshape(case.groups, w.shape[1], len(w) // case.groups, -1)
    return conv_transpose(case, x, misread.swapaxes(1, 2).reshape(w.shape))


@plant("conv_transpose", [1, 2, 7, 7], filter=3, stride=2, pad=1, bias=[3, -7])
def transpose_bias_per_tap(case, x, w):
    """The bias is added with every scattered tap, so a cell gets it once for each window on it."""
    y = conv_transpose(case, x, w, each=lambda parts: parts + bias(case, parts.ndim))
    return y - bias(case, x.ndim)


@plant("max_pool", [1, 3, 14, 22], filter=2, stride=2)
def max_vector_tail(case, x, w):
    """Output rows are written in vectors of 4, and the columns after the last full one stay 0."""
    y = max_pool(case, x, w)
    y[..., y.shape[-1] // 4 * 4 or y.shape[-1] :] = 0
    return y


@plant("max_pool", [1, 11, 8, 8], filter=3, stride=2, pad=1)
def max_channel_remainder(case, x, w):
    """The loop for channels left after blocks of 8 lacks its offset, and reads from channel 0."""
    channels = np.arange(x.shape[1])
    channels[x.shape[1] // 8 * 8 :] %= 8
    return max_pool(case, x[:, channels], w)


@plant("max_pool", [4, 4], filter=2, stride=2)
def max_skips_index_zero(case, x, w):
    """The bounds check is `> 0` for `>= 0`, so each axis's first cell is taken for padding."""
    return max_pool(case, x, w, lambda at: np.where(at > 0, at, -1))


@plant("avg_pool", [1, 2, 9, 11], filter=3, stride=1, pad=1)
def avg_divisor_hoisted(case, x, w):
    """The divisor is worked out for each output row's first window, and used for the whole row."""
    return avg_pool(case, x, w, divisor=lambda count: count[..., :1])


@plant("avg_pool", [2, 4], filter=2, stride=2)
def avg_integer_division(case, x, w):
    """The mean is an integer division, which rounds it toward zero."""
    return np.trunc(avg_pool(case, x, w))


@plant("lp_pool", [4], filter=2, stride=2, p=3)
def lp_always_square_root(case, x, w):
    """The sum of powers gets a square root whatever p is."""
    return np.sqrt(powers(case, x).sum(-1))


@plant("lp_pool", [1, 2, 12, 12], filter=3, stride=2)
def lp_root_per_row(case, x, w):
    """The root is taken inside the loop over a window's rows, so the rows' norms are added up."""
    cells = powers(case, x)
    return (cells.reshape(*cells.shape[:-1], -1, case.filter[-1]).sum(-1) ** (1 / case.p)).sum(-1)


@plant("adaptive_avg_pool", [5], size=3)
def adaptive_end_rounded_down(case, x, w):
    """A window's end is rounded down, not up, though it keeps at least one cell."""
    return adaptive_pool(case, x, w, lambda i, n, m: (i * n // m, max((i + 1) * n, i * n + m) // m))


@plant("adaptive_max_pool", [1, 3, 14, 17], size=[4, 6])
def adaptive_fixed_windows(case, x, w):
    """It is an ordinary pool with stride n // m and filter n - (m - 1) * stride."""
    return adaptive_pool(case, x, w, lambda i, n, m: (i * (n // m), n - (m - 1 - i) * (n // m)))


@plant("resize", [1, 2, 9, 12], size=[14, 20], method="linear")
def resize_fractions_swapped(case, x, w):
    """Bilinear blending uses the row's fraction across columns, and the column's across rows."""
    only_2d(x)
    return resize(case, x, w, mix=lambda weights: weights[::-1])


@plant("resize", [2, 2], size=4, method="linear")
def resize_extrapolates_start(case, x, w):
    """A negative coordinate is cast to cell 0 but keeps its fraction, so the start extrapolates."""
    cast = case.method == "linear"
    return resize(case, x, w, split=lambda p, n: (0, p) if cast and p < 0 else split(p, n))


@plant("resize", [1, 1, 10, 47], size=[16, 110], method="nearest")
def resize_step_drifts(case, x, w):
    """The source step is cut to 8 fractional bits, so samples drift toward each axis's start."""
    return resize(case, x, w, stepping=lambda step: Fraction(math.floor(step * 256), 256))


@plant("pad", [2, 2], pad=1, mode="edge")
def pad_corners_unwritten(case, x, w):
    """The side strips are filled, but the corners are never written and stay 0."""
    y = pad(case, x, w)
    at = np.indices(y.shape[2:]) - column([before for before, _ in case.pad], x.ndim - 1)
    return np.where(((at < 0) | (at >= column(x.shape[2:], at.ndim))).sum(0) > 1, 0, y)


@plant("pad", [1, 3, 10, 12], pad=3, mode="reflect")
def pad_mirror_copied_forward(case, x, w):
    """The mirrored strip at each row's end is copied forward, so its cells are in reverse order."""
    y, end = pad(case, x, w), case.pad[-1][0] + x.shape[-1]
    if case.mode in ("reflect", "symmetric"):
        y[..., end:] = y[..., end:][..., ::-1]
    return y


@plant("crop_and_resize", [1, 2, 15, 20], boxes=[[0.1, 0.3, 0.6, 0.9]], size=7)
def crop_box_read_as_xy(case, x, w):
    """A box is read as [x1, y1, x2, y2], though it is [y1, x1, y2, x2]."""
    return crop_and_resize(case, x, w, corners=lambda box: [box[i] for i in (1, 0, 3, 2)])


@plant("crop_and_resize", [1, 1, 16, 16], boxes=[[0, 0, 1, 1], [0.2, 0.1, 0.7, 0.8]], size=[5, 6])
def crop_step_too_short(case, x, w):
    """The box is divided by the crop's size, not that less one, so samples stop short."""
    return crop_and_resize(case, x, w, steps=unchanged)


@plant("conv", [1, 2, 9, 9], filter=3, pad=1, out_channels=3, grad="input")
def input_gradient_wrong_channel_count(case, x, w):
    """The input gradient sums over no more output channels than a group has input channels."""
    summed = np.arange(len(w)) % (len(w) // case.groups) < w.shape[1]
    return conv(case, x, w * column(summed, w.ndim))


@plant("conv", [3, 2, 8, 8], filter=3, out_channels=2, grad="weights")
def weights_gradient_last_image(case, x, w):
    """The weights gradient is overwritten for each image, so only the batch's last one counts."""
    return conv(case, x, w, keep=lambda dy: dy * column(np.arange(len(x)) == len(x) - 1, x.ndim))


@plant("conv", [5], filter=2, stride=2, grad="weights")
def weights_gradient_ignores_stride(case, x, w):
    """The weights gradient steps through the input by 1, whatever the stride is."""
    skipped = column(case.stride, x.ndim) - 1
    return conv(case, x, w, lambda at: at - np.indices(at.shape[1:-1])[..., None] * skipped)


@plant("max_pool", [2, 3, 8, 8], filter=2, stride=2, grad="input")
def max_gradient_lacks_channel_offset(case, x, w):
    """Winners' indices lack the channel's offset, so an image's gradient all lands in channel 0."""
    dx = np.zeros(x.shape)
    dx[:, 0] = max_pool(case, x, w).sum(1)
    return dx


@plant("avg_pool", [1, 2, 11, 11], filter=3, stride=2, grad="input")
def avg_gradient_overwrites(case, x, w):
    """The gradient is stored, not added, so a cell keeps only its last window's share."""
    return avg_pool(case, x, w, write=np.ndarray.__setitem__)
