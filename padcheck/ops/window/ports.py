"""Convolutions and pools as plain steps, simplest first."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf, prod
from typing import Any

from padcheck.core.case import Case
from padcheck.core.fields import Pairs
from padcheck.core.probing import sibling
from padcheck.core.windows import Axis
from padcheck.ops.conv.case import ConvCase
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.pool.case import AvgPoolCase, LpPoolCase, Pooling
from padcheck.ops.unpool.case import PoolUnpoolCase
from padcheck.ops.window.case import Windowed
from padcheck.port.steps import (
    MOST_NUMBERS,
    Along,
    Math,
    Native,
    Operation,
    Pad,
    Recipe,
    Slice,
    Steps,
    Unpool,
    Value,
    combined,
    ending_in_y,
    natively,
)

MOST_SLICES = 8
"""A pool by slices has a term for each cell of an axis's filter, and a port should be short."""


def window_recipes(case: Windowed) -> Iterator[Recipe]:
    if isinstance(case, ConvTransposeCase):
        yield from _transposed(case)
    elif isinstance(case, PoolUnpoolCase):
        yield from _unpool(case)
    else:
        yield from _in_numbers(case)
        if isinstance(case, ConvCase):
            yield from _conv(case)
        elif isinstance(case, AvgPoolCase):
            yield from _average(case)
        elif isinstance(case, LpPoolCase):
            yield from _norm(case)
        elif isinstance(case, Pooling):
            yield from _maximum(case)


def _needed(case: Windowed) -> Pairs:
    """The padding with which whole windows alone give the case's windows."""
    return tuple((axis.before, _end_padding(axis)) for axis in case.axes)


def _overhang(axis: Axis) -> int:
    """How far the last window reaches past the end. Negative if it stops short."""
    return (axis.windows - 1) * axis.stride + axis.span - axis.size - axis.before


def _end_padding(axis: Axis) -> int:
    """The declared padding where that gives the right count, since it is more often even."""
    least = _overhang(axis)
    return axis.after if least <= axis.after < least + axis.stride else max(least, 0)


def _declared(case: Windowed) -> Pairs:
    """The part of `_needed` that the case declares. The rest is ceil mode's overhang."""
    return tuple((axis.before, min(axis.after, _end_padding(axis))) for axis in case.axes)


def _any(pairs: Pairs) -> bool:
    return any(map(any, pairs))


def _padded_size(case: Windowed) -> tuple[int, ...]:
    return tuple(n + sum(pair) for n, pair in zip(case.x_shape[2:], _needed(case), strict=True))


def _unpadded(case: Windowed, **keys: Any) -> Case | None:
    """The case on an input that has its padding already."""
    return sibling(case, _padded_size(case), pad="valid", ceil=None, count_pad=None, **keys)


def _padding_step(case: Windowed, fill: float, source: str = "x") -> tuple[Steps, str]:
    """The step that pads, if one is needed, and the name of what to pool or convolve."""
    pairs = _needed(case)
    return ({"padded": Pad(source, pairs, fill)}, "padded") if _any(pairs) else ({}, source)


def _in_numbers(case: Windowed, **keys: Any) -> Iterator[Recipe]:
    pairs = _needed(case)
    if getattr(case, "count_pad", False) and pairs != _declared(case):
        return  # The overhang would count in the divisor.
    if not _any(pairs):
        does = "asks for whole windows and no padding"
        yield from natively(does, _unpadded(case, **keys))
    rounds_up = case.rounds_up
    does = "pads the end in place of ceil mode" if rounds_up else "gives the padding in numbers"
    yield from natively(does, sibling(case, pad=pairs, ceil=None, **keys))


def _conv(case: ConvCase) -> Iterator[Recipe]:
    padding, source = _padding_step(case, 0.0)
    if padding and (core := _unpadded(case)):
        does = "pads with zeros, then convolves without padding"
        yield Recipe(does, {**padding, "y": Native(core, source)})
    if case.is_strided and (core := _unpadded(case, stride=1)):
        kept = tuple(slice(None, None, stride if stride > 1 else None) for stride in case.stride)
        steps: Steps = {"dense": Native(core, source), "y": Slice("dense", kept)}
        yield Recipe("convolves with stride 1, then keeps the strided cells", {**padding, **steps})


def _transposed(case: ConvTransposeCase) -> Iterator[Recipe]:
    crops = [(axis.before, max(_overhang(axis), 0)) for axis in case.axes]
    extra = [max(-_overhang(axis), 0) for axis in case.axes]
    yield from natively("gives the crop in numbers", sibling(case, pad=crops, output_padding=extra))
    from_the_end = tuple(slice(before or None, -after or None) for before, after in crops)
    # Some frameworks add cells to the end of an uncropped output, and a fixed stop drops those.
    from_the_start = tuple(slice(a.before or None, a.before + a.size) for a in case.axes)
    for parts in (from_the_end, from_the_start):
        for pad in ("valid", 0):
            core = sibling(case, pad=pad, output_padding=extra)
            if core and any(part != slice(None) for part in parts):
                steps: Steps = {"full": Native(core), "y": Slice("full", parts)}
                yield Recipe("computes the whole output, then crops it", steps)


def _by_slices(case: Pooling, operation: Operation, source: str, name: str) -> Steps:
    """Folds each window of the padded `source`, an axis at a time. The last step is `name`."""
    size, steps = _padded_size(case), Steps()
    for index, axis in enumerate(case.axes):
        if axis.filter == 1 and axis.windows == size[index]:
            continue
        terms: list[Value] = []
        for start in range(0, axis.span, axis.dilation):
            parts = [slice(None)] * case.rank
            stop = start + 1 - axis.span
            parts[index] = slice(start or None, stop or None, axis.stride)
            terms.append(Slice(source, tuple(parts)))
        source = f"{name}_{case.axis_names[index].lower()}"
        steps[source] = combined(operation, terms)
    last = steps.pop(source) if steps else Math("multiply", (source, 1.0))
    return {**steps, name: last}


def _maximum(case: Pooling) -> Iterator[Recipe]:
    padding, source = _padding_step(case, -inf)
    if padding and (core := _unpadded(case)):
        does = "pads with -inf, then pools whole windows"
        yield Recipe(does, {**padding, "y": Native(core, source)})
    if max(case.filter) <= MOST_SLICES:
        steps = ending_in_y({**padding, **_by_slices(case, "maximum", source, "maxima")})
        one_cell = max(case.filter) == 1
        does = "slices out the one cell" if one_cell else "compares slices to find the maximum"
        yield Recipe(f"{does} of each window", steps)


def _counted_cells(case: AvgPoolCase) -> Steps:
    """A mask over the padded input of the cells that count, unless they all do."""
    if not case.count_pad:
        ones, rest = Math("ones_like", ("x",)), _needed(case)
    else:
        declared = _declared(case)
        ones = Math("ones_like", (Pad("x", declared) if _any(declared) else "x",))
        rest = tuple((0, a[1] - b[1]) for a, b in zip(_needed(case), declared, strict=True))
    return {"mask": Pad(ones, rest)} if _any(rest) else {}


def _corrections(case: AvgPoolCase) -> Iterator[Value]:
    """For a runtime that can't build the mask: what the mask would do, axis by axis."""
    for index, (filter, counts) in enumerate(
        zip(case.filter, case.layer().divisors(), strict=True)
    ):
        if (counts != filter).any():
            yield Along(index, tuple((filter / counts.clip(1)).tolist()))


def _average(case: AvgPoolCase) -> Iterator[Recipe]:
    (padding, source), mask = _padding_step(case, 0.0), _counted_cells(case)
    core = _unpadded(case)
    if core and mask:
        means = {"mean": Native(core, source), "share": Native(core, "mask")}
        does = "pads with zeros, pools, and divides by the share of each window that counts"
        yield Recipe(does, {**padding, **mask, **means, "y": Math("divide", ("mean", "share"))})
        if sum(axis.windows for axis in case.axes) <= MOST_NUMBERS:
            mean = {"mean": Native(core, source)}
            scaled = combined("multiply", ["mean", *_corrections(case)])
            does = "pads with zeros, pools, and scales the means whose divisor was too large"
            yield Recipe(does, {**padding, **mean, "y": scaled})
    elif core and padding:
        does = "pads with zeros, then pools whole windows"
        yield Recipe(does, {**padding, "y": Native(core, source)})
    if max(case.filter) <= MOST_SLICES:
        counts = _by_slices(case, "add", "mask", "count") if mask else {}
        y = Math("divide", ("total", "count" if mask else float(prod(case.filter))))
        steps = {**padding, **mask, **_by_slices(case, "add", source, "total"), **counts, "y": y}
        yield Recipe("adds up slices, and divides by the cells that count", steps)


def _norm(case: LpPoolCase) -> Iterator[Recipe]:
    magnitudes = Math("abs", ("x",))
    padding, source = _padding_step(case, 0.0, "magnitudes")
    if core := _unpadded(case):
        steps = {"magnitudes": magnitudes, **padding, "y": Native(core, source)}
        yield Recipe("pools whole windows of absolute values, with zeros for any padding", steps)
    if max(case.filter) <= MOST_SLICES:
        padding, source = _padding_step(case, 0.0, "powers")
        powers = {"powers": Math("power", (magnitudes, case.p)), **padding}
        root = Math("power", ("total", 1 / case.p))
        steps = {**powers, **_by_slices(case, "add", source, "total"), "y": root}
        yield Recipe("adds up slices of the powers, and takes the root", steps)


def _unpool(case: PoolUnpoolCase) -> Iterator[Recipe]:
    passed = "passes the input's size to the unpool"
    yield from natively(passed, sibling(case, pass_size=True))
    for recipe in _in_numbers(case, pass_size=True):
        yield recipe._replace(does=f"{passed}, and {recipe.does}")
    scatters = "scatters the maxima by their indices"
    sized = "gives the unpool a window that works out to the input's size"
    yield Recipe(sized, {"y": Unpool(case, "sized")})
    yield Recipe(scatters, {"y": Unpool(case, "scatter")})
    (padding, source), core = _padding_step(case, -inf), _unpadded(case, pass_size=True)
    if not isinstance(core, PoolUnpoolCase):
        return
    ways: dict[str, Native | Unpool] = {
        "unpools": Native(core, source),
        scatters: Unpool(core, "scatter", source),
    }
    parts = tuple(slice(before or None, -after or None) for before, after in _needed(case))
    for does, step in ways.items():
        if padding:
            steps: Steps = {**padding, "placed": step, "y": Slice("placed", parts)}
            yield Recipe(f"pads with -inf, {does}, and crops the padding off", steps)
        elif isinstance(step, Unpool):
            yield Recipe(does, {"y": step})
