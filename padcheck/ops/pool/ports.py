"""Other ways to write a pool, simplest first."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from math import inf, prod

from padcheck.core.dtypes import INTEGERS
from padcheck.core.program import Input, Recipe, Source, Step
from padcheck.core.space import on_axis
from padcheck.core.windows import Axis
from padcheck.ops.basic.case import Arithmetic
from padcheck.ops.basic.ports import MOST_NUMBERS, combined, sliced, times, weighted
from padcheck.ops.basic.reference import Operation
from padcheck.ops.pad.ports import padded
from padcheck.ops.pool.case import AvgPoolCase, LpPoolCase, MaxPoolCase, Pooling
from padcheck.ops.window.ports import Padding, at_any_size_first, pads_any

MOST_SLICES = 8
"""A pool by slices has a term for each cell of an axis's filter, and a port should be short."""


def _by_slices(case: Pooling, operation: Operation, source: Source, name: str) -> list[Step]:
    """Folds each window of the padded `source`, an axis at a time. The last step is `name`."""
    steps = []
    for index, axis in enumerate(case.axes):
        if axis.filter == axis.stride == 1:
            continue
        terms = []
        for start in range(0, axis.span, axis.dilation):
            part = slice(start or None, (start + 1 - axis.span) or None, axis.stride)
            terms.append(sliced(source, on_axis(case.rank, index, part, slice(None))))
        source = combined(operation, terms).named(f"{name}_{case.axis_names[index].lower()}")
        steps.append(source)
    *earlier, last = steps or [times(source, 1.0)]
    return [*earlier, last.named(name)]


def maximum_recipes(case: MaxPoolCase) -> Iterator[Recipe]:
    return at_any_size_first(case, _maximum_in_steps)


def _maximum_in_steps(case: MaxPoolCase, padding: Padding) -> Iterator[Recipe]:
    lowest = "the type's lowest value" if case.dtype in INTEGERS else "-inf"
    yield from padding.first(f"pads with {lowest}, then pools whole windows", -inf)
    if max(case.filter) <= MOST_SLICES:
        source = padding.applied(-inf)
        one_cell = max(case.filter) == 1
        does = "slices out the one cell" if one_cell else "compares slices to find the maximum"
        yield Recipe.of(
            f"{does} of each window", source, *_by_slices(case, "maximum", source, "maxima")
        )


def _counted_cells(case: AvgPoolCase, padding: Padding) -> Step | None:
    """A mask over the padded input of the cells that count, unless they all do."""
    counted: Source = Input.of(case)
    rest = padding.pairs
    if case.count_pad and not case.rounds_up:
        return None
    if case.count_pad:
        ends = zip(rest, case.pairs, strict=True)
        declared = tuple((before, min(after, own)) for (before, after), (_, own) in ends)
        counted = padded(counted, declared) if pads_any(declared) else counted
        rest = tuple((0, a[1] - b[1]) for a, b in zip(rest, declared, strict=True))
    ones = Arithmetic.on(counted, operation="ones_like")
    return padded(ones, rest).named("mask") if pads_any(rest) else None


def _corrected(case: AvgPoolCase, mean: Step) -> Step:
    """For a runtime that can't build the mask: what the mask would do, axis by axis."""
    counts = case.layer().divisors()
    for axis, filter, count in zip(case.axis_names, case.filter, counts, strict=True):
        if (count != filter).any():
            mean = weighted(mean, axis, filter / count.clip(1))
    return mean


def _sum_in_steps(case: AvgPoolCase, padding: Padding, divisor: int) -> Iterator[Recipe]:
    """With a divisor of its own, an average is a scaled sum, to which zeros add nothing."""
    source = padding.applied(0.0)
    if core := padding.core(divisor=None):
        mean = Step(core, (source,), "mean")
        does = "pools whole windows, with zeros for any padding, and scales the means"
        yield Recipe.of(does, source, mean, times(mean, prod(case.filter) / divisor))
    if max(case.filter) <= MOST_SLICES:
        totals = _by_slices(case, "add", source, "total")
        divided = Arithmetic.on(totals[-1], operation="divide", number=float(divisor))
        yield Recipe.of("adds up slices, and divides by the divisor", source, *totals, divided)


def average_recipes(case: AvgPoolCase) -> Iterator[Recipe]:
    if case.divisor:
        return at_any_size_first(case, partial(_sum_in_steps, divisor=case.divisor))
    options = [{"count_pad": case.count_pad}, {"count_pad": not case.count_pad}]
    return at_any_size_first(case, _average_in_steps, options, _counts)


def _counts(case: AvgPoolCase, axis: Axis) -> list[float]:
    return list(axis.declared_cells() if case.count_pad else axis.real_cells())


def _average_in_steps(case: AvgPoolCase, padding: Padding) -> Iterator[Recipe]:
    source, mask = padding.applied(0.0), _counted_cells(case, padding)
    if mask is None:
        yield from padding.first("pads with zeros, then pools whole windows", 0.0)
    elif core := padding.core():
        mean, share = Step(core, (source,), "mean"), Step(core, (mask,), "share")
        does = "pads with zeros, pools, and divides by the share of each window that counts"
        yield Recipe.of(
            does, source, mask, mean, share, Arithmetic.on(mean, share, operation="divide")
        )
        if not padding.for_any_size and sum(case.y_shape[2:]) <= MOST_NUMBERS:
            does = "pads with zeros, pools, and scales the means whose divisor was too large"
            yield Recipe.of(does, source, mean, _corrected(case, mean))
    if max(case.filter) <= MOST_SLICES:
        does = "adds up slices, and divides by the cells that count"
        totals = _by_slices(case, "add", source, "total")
        if mask is None:
            mean = Arithmetic.on(totals[-1], operation="divide", number=float(prod(case.filter)))
            yield Recipe.of(does, source, *totals, mean)
        else:
            counts = _by_slices(case, "add", mask, "count")
            mean = Arithmetic.on(totals[-1], counts[-1], operation="divide")
            yield Recipe.of(does, source, mask, *totals, *counts, mean)


def norm_recipes(case: LpPoolCase) -> Iterator[Recipe]:
    return at_any_size_first(case, _norm_in_steps)


def _norm_in_steps(case: LpPoolCase, padding: Padding) -> Iterator[Recipe]:
    absolute = Arithmetic.on(Input.of(case), operation="abs")
    if core := padding.core():
        magnitudes = absolute.named("magnitudes")
        source = padding.applied(0.0, magnitudes)
        does = "pools whole windows of absolute values, with zeros for any padding"
        yield Recipe.of(does, magnitudes, source, Step(core, (source,)))
    if max(case.filter) <= MOST_SLICES:
        powers = Arithmetic.on(absolute, operation="power", number=case.p).named("powers")
        source = padding.applied(0.0, powers)
        totals = _by_slices(case, "add", source, "total")
        root = Arithmetic.on(totals[-1], operation="power", number=1 / case.p)
        yield Recipe.of(
            "adds up slices of the powers, and takes the root", powers, source, *totals, root
        )
