"""Kernels as a user would write them, in loops that share nothing with the reference.

`right` follows the case format's definition. The others misbehave in one way each.
"""

import itertools
import math
import os
import subprocess
import sys
import time

import numpy as np


def geometry(case, axis, n):
    """The padding before, the padding after, and the number of windows."""
    stride, span = case.stride[axis], (case.filter[axis] - 1) * case.dilation[axis] + 1
    if case.pad in ("same", "same_lower"):
        count = math.ceil(n / stride)
        total = max((count - 1) * stride + span - n, 0)
        before = total // 2 if case.pad == "same" else math.ceil(total / 2)
        return before, total - before, count
    before, after = (0, 0) if case.pad == "valid" else case.pad[axis]
    count = (math.ceil if case.ceil else math.floor)((n + before + after - span) / stride) + 1
    if case.ceil and (count - 1) * stride >= n + before:
        count -= 1
    return before, after, count


def windowed(case, x, weights, geometry=geometry, fill=None, divisor=None):
    if case.op not in ("conv", "max_pool", "avg_pool") or case.grad:
        raise NotImplementedError("only conv, max_pool and avg_pool")
    sizes = x.shape[2:]
    axes = [geometry(case, axis, n) for axis, n in enumerate(sizes)]
    if min(count for _, _, count in axes) < 1:
        raise ValueError("no output")
    channels = case.out_channels if case.op == "conv" else x.shape[1]
    y = np.zeros((len(x), channels, *[count for _, _, count in axes]), np.float32)
    for out in np.ndindex(*y.shape[2:]):
        real, counted = [], 0
        for tap in itertools.product(*map(range, case.filter)):
            steps = zip(out, case.stride, tap, case.dilation, axes, strict=True)
            cell = [o * s + t * d - axis[0] for o, s, t, d, axis in steps]
            placed = list(zip(cell, sizes, axes, strict=True))
            counted += all(-axis[0] <= c < n + axis[1] for c, n, axis in placed)
            if all(0 <= c < n for c, n, _ in placed):
                real.append((tap, x[:, :, *cell]))
        values = [value for _, value in real]
        if case.op == "conv":
            for tap, value in real:
                w = weights[:, :, *tap].reshape(case.groups, -1, weights.shape[1])
                grouped = value.reshape(len(x), case.groups, -1)
                y[:, :, *out] += np.einsum("goi,ngi->ngo", w, grouped).reshape(len(x), -1)
            y[:, :, *out] += np.float32(case.bias or 0)
        elif case.op == "max_pool":
            if fill is not None and len(real) < math.prod(case.filter):
                values.append(np.full(x.shape[:2], fill))
            y[:, :, *out] = np.max(values, axis=0) if values else -np.inf
        else:
            by = divisor or (counted if case.count_pad else len(real))
            y[:, :, *out] = sum(values) / by if by else np.nan
    return y


def right(case, x, weights):
    return windowed(case, x, weights)


def noise(case, x, weights):
    return np.random.default_rng().normal(0, 50, right(case, x, weights).shape)


def stale_memory(case, x, weights):
    """Small integers, read as floats."""
    return np.full(right(case, x, weights).shape, 1000, np.int32).view(np.float32)


def by_name(case, x, weights):
    """Misbehaves as the case's name says."""
    if case.name == "abort":
        print("last words", flush=True)
        os.abort()
    if case.name == "exit":
        sys.exit(3)
    if case.name == "hang":
        helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        if marker := os.environ.get("PID_FILE"):
            with open(f"{marker}.part", "w") as file:
                file.write(f"{os.getpid()} {helper.pid}")
            os.rename(f"{marker}.part", marker)
        time.sleep(600)
    if case.name == "greedy":
        held = []
        for _ in range(100):
            held.append(np.ones(2**21))
            time.sleep(0.05)
    if case.name == "noisy":
        print("x" * 200_000)
        os.write(1, b"\x00\xff{not json\n")
        os.write(2, b"to stderr\n")
    if case.name == "refuse":
        raise ValueError("[bold]no[/bold] \x1b[31mthanks")
    if case.name == "decline":
        raise NotImplementedError("not written yet")
    if case.name == "none":
        return None
    return right(case, x, weights)


def with_geometry(change):
    """A kernel whose (before, after, count) on each axis goes through `change`."""

    def faulty(case, axis, n):
        return change(case, axis, n, *geometry(case, axis, n))

    return lambda case, x, weights: windowed(case, x, weights, faulty)


def span(case, axis):
    return (case.filter[axis] - 1) * case.dilation[axis] + 1


def is_same(case):
    return case.pad in ("same", "same_lower")


@with_geometry
def same_unclamped(case, axis, n, before, after, count):
    total = (count - 1) * case.stride[axis] + span(case, axis) - n
    unclamped = is_same(case) and total < 0
    return (total // 2, total - total // 2, count) if unclamped else (before, after, count)


@with_geometry
def same_unclamped_on_last_axis(case, axis, n, before, after, count):
    total = (count - 1) * case.stride[axis] + span(case, axis) - n
    unclamped = is_same(case) and total < 0 and axis == len(case.filter) - 1
    return (int(total / 2), 0, count) if unclamped else (before, after, count)


@with_geometry
def same_wrong_side(case, axis, n, before, after, count):
    return (after, before, count) if is_same(case) else (before, after, count)


@with_geometry
def same_ignores_dilation(case, axis, n, before, after, count):
    return geometry(changed(case, dilation=(1,) * 3), axis, n) if is_same(case) else (before, after, count)  # fmt: skip


@with_geometry
def ceil_ignored(case, axis, n, *right):
    return geometry(changed(case, ceil=False), axis, n)


@with_geometry
def ceil_forced(case, axis, n, *right):
    return geometry(changed(case, ceil=case.op != "conv"), axis, n)


@with_geometry
def ceil_keeps_outside_window(case, axis, n, before, after, count):
    if case.ceil and not is_same(case):
        count = math.ceil((n + before + after - span(case, axis)) / case.stride[axis]) + 1
    return before, after, count


@with_geometry
def ceil_repads(case, axis, n, before, after, count):
    missing = (count - 1) * case.stride[axis] + span(case, axis) - n - before - after
    extra = math.ceil(missing / 2) if missing > 0 and count > 0 else 0
    return before + extra, after + extra, count


@with_geometry
def size_truncated(case, axis, n, before, after, count):
    if count < 1:
        count = int((n + before + after - span(case, axis)) / case.stride[axis]) + 1
    return before, after, count


@with_geometry
def size_from_first_axis(case, axis, n, before, after, count):
    if not is_same(case) and (span(case, 0), case.stride[0]) != (span(case, axis), case.stride[axis]):  # fmt: skip
        count = (math.ceil if case.ceil else math.floor)((n + before + after - span(case, 0)) / case.stride[0]) + 1  # fmt: skip
    return before, after, count


@with_geometry
def two_cells_late(case, axis, n, before, after, count):
    return before - 2 * (axis == len(case.filter) - 1), after, count


def changed(case, **keys):
    return type(case)(**vars(case) | keys)


def stride_one_more(case, x, weights):
    wider = changed(case, stride=(case.stride[0] + 1, *case.stride[1:]))
    return windowed(wider, x, weights, lambda _, axis, n: geometry(case, axis, n))


def dilation_ignored(case, x, weights):
    return right(changed(case, dilation=(1,) * len(case.filter)), x, weights)


def filter_flipped(case, x, weights):
    return right(case, x, np.flip(weights, range(2, weights.ndim)))


def divisor_counts_padding(case, x, weights):
    return right(changed(case, count_pad=True), x, weights)


def divisor_skips_padding(case, x, weights):
    return right(changed(case, count_pad=False), x, weights)


def divisor_counts_overhang(case, x, weights):
    return windowed(case, x, weights, divisor=math.prod(case.filter) if case.count_pad else None)


def divisor_seven(case, x, weights):
    return windowed(case, x, weights, divisor=7)


def max_pads_with_zero(case, x, weights):
    return windowed(case, x, weights, fill=0)


def max_starts_at_zero(case, x, weights):
    return np.maximum(right(case, x, weights), 0)


def wrong_side_and_zero_padding(case, x, weights):
    other = "same_lower" if case.pad == "same" else case.pad
    return max_pads_with_zero(changed(case, pad=other), x, weights)


def constant(case, x, weights):
    """Right for nothing, but on [1, 2, 3, 4] it looks like same-unclamped."""
    return np.array([2, 4]).reshape(1, 1, 2)


def zeros(case, x, weights):
    return 0 * right(case, x, weights)


def refuses_all_same(case, x, weights):
    if is_same(case):
        raise ValueError("no same")
    return right(case, x, weights)


def _transposed(case, x, weights, size):
    """One axis and one group. `size(full, n)` gives the cells cropped before, and the length."""
    if case.op != "conv_transpose" or x.ndim != 3 or case.groups > 1 or case.grad:
        raise NotImplementedError("only 1-D conv_transpose")
    (stride,), (dilation,), n = case.stride, case.dilation, x.shape[2]
    full = (n - 1) * stride + span(case, 0)
    if is_same(case):
        total = max(span(case, 0) - stride, 0)
        before, length = total // 2 if case.pad == "same" else total - total // 2, n * stride
    else:
        before, after = (0, 0) if case.pad == "valid" else case.pad[0]
        length = full - before - after + case.output_padding[0]
    y = np.zeros((len(x), case.out_channels, size(length, full, n)))
    for cell, tap in np.ndindex(n, case.filter[0]):
        if 0 <= (at := cell * stride + tap * dilation - before) < y.shape[2]:
            y[:, :, at] += x[:, :, cell] @ weights[:, :, tap]
    return y + np.reshape(case.bias or 0, (-1, 1))


def transposed_same_short(case, x, weights):
    return _transposed(case, x, weights, lambda size, full, n: min(size, full) if is_same(case) else size)  # fmt: skip


def transposed_valid_long(case, x, weights):
    return _transposed(case, x, weights, lambda size, full, n: max(size, n * case.stride[0]) if case.pad == "valid" else size)  # fmt: skip


def output_padding_ignored(case, x, weights):
    return _transposed(case, x, weights, lambda size, full, n: size - case.output_padding[0])


def pads_swapped(case, x, weights):
    pad = case.pad if isinstance(case.pad, str) else tuple(pair[::-1] for pair in case.pad)
    return right(changed(case, pad=pad), x, weights)


def without_n_and_c(case, x, weights):
    return right(case, x, weights)[0, 0]
