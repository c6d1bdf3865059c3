"""Each axis's arithmetic, step by step."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from padcheck.core.case import Case
from padcheck.core.windows import Axis, ceil_div, same_total
from padcheck.ops.adaptive.case import AdaptivePooling
from padcheck.ops.conv.case import ConvTransposeCase
from padcheck.ops.crop.case import CropAndResizeCase
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pool.case import Pooling, PoolUnpoolCase
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.unpool.causes import guessed_size
from padcheck.ops.window.case import Windowed

Step = tuple[str, str]
SHOWN_BOXES = 4


def steps(case: Case, index: int) -> Iterator[Step]:
    size = case.x_shape[2 + index]
    if isinstance(case, Windowed):
        yield from _window_steps(case, index)
    elif isinstance(case, ResizeCase):
        axis = case.axes[index]
        yield "output", f"floor({size} × {axis.scale}) = {axis.outputs}"
        if case.method == "area":
            yield "cell i", f"averages the stretch from i × {1 / axis.scale}, that long"
        elif axis.outputs:
            yield "sample i", f"lies at {_line(*axis.line())} ({case.coordinates})"
    elif isinstance(case, CropAndResizeCase):
        for box in range(min(len(case.boxes), SHOWN_BOXES)):
            start, step = case.line(box, index)
            last = start + step * (case.size[index] - 1)
            ends = f"the last at exactly {last}, on an image of 0 to {size - 1}"
            yield f"box {box}", f"sample i lies at {_line(start, step)}, {ends}"
    elif isinstance(case, AdaptivePooling):
        ratio = f"{size} / {case.size[index]}"
        yield "window i", f"covers floor(i × {ratio}) up to ceil((i + 1) × {ratio})"
    elif isinstance(case, PadCase):
        before, after = case.pad[index]
        yield "output", f"{before} + {size} + {after} = {before + size + after} ({case.mode})"


def _line(start: Fraction, step: Fraction) -> str:
    return f"{start} + i × {step}" if start else f"i × {step}"


def _window_steps(case: Windowed, index: int) -> Iterator[Step]:
    axis = case.axes[index]
    yield "span", f"({axis.filter} - 1) × {axis.dilation} + 1 = {axis.span}"
    if isinstance(case, ConvTransposeCase):
        if case.is_same:
            yield "output", f"{axis.windows} × {axis.stride} = {axis.size}"
            yield "crop", _same_padding(axis)
        else:
            before, after = case.pairs[index]
            whole = f"({axis.windows} - 1) × {axis.stride} + {axis.span}"
            extra = case.output_padding[index]
            yield "output", f"{whole} - {before} - {after} + {extra} = {axis.size}"
        return
    if case.is_same:
        yield "windows", f"ceil({axis.size} / {axis.stride}) = {axis.windows}"
        yield "padding", _same_padding(axis)
    else:
        yield from _counted_windows(axis, isinstance(case, Pooling) and case.ceil)
    if isinstance(case, PoolUnpoolCase) and axis.windows > 0:
        yield from _unpool_steps(case, index)


def _same_padding(axis: Axis) -> str:
    total = same_total(axis.size, axis.span, axis.stride)
    formula = f"({axis.windows} - 1) × {axis.stride} + {axis.span} - {axis.size} = {total}"
    return f"{formula}{', clamped to 0' * (total < 0)}: {axis.before} before, {axis.after} after"


def _counted_windows(axis: Axis, ceil: bool) -> Iterator[Step]:
    room = axis.size + axis.before + axis.after - axis.span
    count = (ceil_div(room, axis.stride) if ceil else room // axis.stride) + 1
    terms = f"{axis.size} + {axis.before} + {axis.after} - {axis.span}"
    yield "windows", f"{'ceil' if ceil else 'floor'}(({terms}) / {axis.stride}) + 1 = {count}"
    if count != axis.windows:
        start = (count - 1) * axis.stride - axis.before
        yield "", f"less one, which would start past the input, at {start}: {axis.windows}"


def _unpool_steps(case: PoolUnpoolCase, index: int) -> Iterator[Step]:
    axis = case.axes[index]
    formula = f"({axis.windows} - 1) × {axis.stride} + {axis.span} - {axis.before + axis.after}"
    yield "unpool", f"the usual formula gives {formula} = {guessed_size(axis)}"
    reach = min(axis.stride + axis.span, 1000)
    nearby = range(max(axis.size - reach, 1), axis.size + reach + 1)
    alike = [size for size in nearby if case.axis(index, size).windows == axis.windows]
    if len(alike) > 1:
        sizes = (
            f"{alike[0]} and {alike[1]} both"
            if len(alike) == 2
            else f"{alike[0]} to {alike[-1]} all"
        )
        yield "", f"{sizes} pool to {axis.windows}, so no formula can restore the size"
