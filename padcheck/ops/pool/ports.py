"""Other ways to write a pool, simplest first."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf, prod

from padcheck.core.program import Input, Recipe, Source, Step
from padcheck.core.space import on_axis
from padcheck.ops.basic.case import Arithmetic
from padcheck.ops.basic.ports import MOST_NUMBERS, combined, sliced, times, weighted
from padcheck.ops.basic.reference import Operation
from padcheck.ops.pad.ports import padded
from padcheck.ops.pool.case import AvgPoolCase, LpPoolCase, MaxPoolCase, Pooling
from padcheck.ops.window.ports import (
    declared_padding,
    in_numbers,
    needed_padding,
    on_padded_input,
    padded_size,
    padding_first,
    pads_any,
    with_padding,
)

MOST_SLICES = 8
"""A pool by slices has a term for each cell of an axis's filter, and a port should be short."""


def _by_slices(case: Pooling, operation: Operation, source: Source, name: str) -> list[Step]:
    """Folds each window of the padded `source`, an axis at a time. The last step is `name`."""
    size, steps = padded_size(case), []
    for index, axis in enumerate(case.axes):
        if axis.filter == 1 and axis.windows == size[index]:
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
    yield from in_numbers(case)
    yield from padding_first("pads with -inf, then pools whole windows", case, -inf)
    if max(case.filter) <= MOST_SLICES:
        source = with_padding(case, -inf)
        one_cell = max(case.filter) == 1
        does = "slices out the one cell" if one_cell else "compares slices to find the maximum"
        yield Recipe.of(
            f"{does} of each window", source, *_by_slices(case, "maximum", source, "maxima")
        )


def _counted_cells(case: AvgPoolCase) -> Step | None:
    """A mask over the padded input of the cells that count, unless they all do."""
    counted: Source = Input.of(case)
    rest = needed_padding(case)
    if case.count_pad:
        declared = declared_padding(case)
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


def _sum_recipes(case: AvgPoolCase, divisor: int) -> Iterator[Recipe]:
    """With a divisor of its own, an average is a scaled sum, to which zeros add nothing."""
    yield from in_numbers(case)
    source = with_padding(case, 0.0)
    if core := on_padded_input(case, divisor=None):
        mean = Step(core, (source,), "mean")
        does = "pools whole windows, with zeros for any padding, and scales the means"
        yield Recipe.of(does, source, mean, times(mean, prod(case.filter) / divisor))
    if max(case.filter) <= MOST_SLICES:
        totals = _by_slices(case, "add", source, "total")
        divided = Arithmetic.on(totals[-1], operation="divide", number=float(divisor))
        yield Recipe.of("adds up slices, and divides by the divisor", source, *totals, divided)


def average_recipes(case: AvgPoolCase) -> Iterator[Recipe]:
    if case.divisor:
        yield from _sum_recipes(case, case.divisor)
        return
    # Given in numbers, ceil's overhang would count in the divisor as padding does.
    if not case.count_pad or needed_padding(case) == declared_padding(case):
        yield from in_numbers(case)
    source, mask = with_padding(case, 0.0), _counted_cells(case)
    if mask is None:
        yield from padding_first("pads with zeros, then pools whole windows", case, 0.0)
    elif core := on_padded_input(case):
        mean, share = Step(core, (source,), "mean"), Step(core, (mask,), "share")
        does = "pads with zeros, pools, and divides by the share of each window that counts"
        yield Recipe.of(
            does, source, mask, mean, share, Arithmetic.on(mean, share, operation="divide")
        )
        if sum(axis.windows for axis in case.axes) <= MOST_NUMBERS:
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
    yield from in_numbers(case)
    absolute = Arithmetic.on(Input.of(case), operation="abs")
    if core := on_padded_input(case):
        magnitudes = absolute.named("magnitudes")
        source = with_padding(case, 0.0, magnitudes)
        does = "pools whole windows of absolute values, with zeros for any padding"
        yield Recipe.of(does, magnitudes, source, Step(core, (source,)))
    if max(case.filter) <= MOST_SLICES:
        powers = Arithmetic.on(absolute, operation="power", number=case.p).named("powers")
        source = with_padding(case, 0.0, powers)
        totals = _by_slices(case, "add", source, "total")
        root = Arithmetic.on(totals[-1], operation="power", number=1 / case.p)
        yield Recipe.of(
            "adds up slices of the powers, and takes the root", powers, source, *totals, root
        )
