"""Causes in what an average divides by."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any

import numpy as np

from padcheck.core.cause import ByIdentity, Cause, Variant, cause, on_some_axes, swapped
from padcheck.core.layer import Array
from padcheck.core.text import counted
from padcheck.core.windows import Axis
from padcheck.ops.pool.case import AvgPoolCase
from padcheck.ops.pool.reference import AvgPool
from padcheck.ops.window import same_causes


@dataclass(frozen=True, eq=False)
class DividedBy(ByIdentity, AvgPool[Axis]):
    by: tuple[Array, ...] = ()

    def divisors(self) -> list[Array]:
        return list(self.by)


def _vary_divisor(
    case: AvgPoolCase, layer: AvgPool[Axis], count: Callable[[Axis], Array], what: str
) -> Iterator[Variant]:
    if case.divisor:  # Then nothing is counted, so no way of counting can be at fault.
        return iter(())
    right, changes = layer.divisors(), {}
    for index, (axis, name) in enumerate(zip(layer.axes, case.axis_names, strict=True)):
        counts = count(axis)
        if (differ := np.flatnonzero(counts != right[index])).size:
            window = differ[0]
            its_own = counted(int(counts[window]), "cell")
            numbers = f"counts {its_own} on that axis, not {right[index][window]:g}"
            changes[index] = counts, f"the divisor {what}: window {name}={window} {numbers}"
    return on_some_axes(case, changes, lambda new: DividedBy(layer.axes, by=swapped(right, new)))


@cause("divisor-counts-padding")
def divisor_counts_padding(case: AvgPoolCase, layer: AvgPool[Axis]) -> Iterator[Variant]:
    if not case.count_pad and layer.has_windows:
        yield from _vary_divisor(case, layer, Axis.declared_cells, "includes padding")


@cause("divisor-skips-padding")
def divisor_skips_padding(case: AvgPoolCase, layer: AvgPool[Axis]) -> Iterator[Variant]:
    if case.count_pad and layer.has_windows:
        yield from _vary_divisor(
            case, layer, Axis.real_cells, "leaves out padding though count_pad is set"
        )


def also_skipping_padding(moving: Cause[Any, Any]) -> Cause[Any, Any]:
    """Two rules make a pair, so the second one that moves windows brings this fault along."""

    @wraps(moving.rule)
    def rule(case: AvgPoolCase, layer: AvgPool[Axis]) -> Iterator[Variant]:
        is_second = case.count_pad and case.is_padded and layer.axes != case.axes
        for variant in moving.rule(case, layer):
            yield variant
            if is_second and type(variant.layer) is AvgPool and not case.divisor:
                sentence = f"{variant.sentence}, and the divisor leaves out padding"
                skipping = replace(variant.layer, count_pad=False)
                yield variant._replace(layer=skipping, sentence=sentence)

    return Cause(moving.id, rule)


@cause("divisor-counts-overhang")
def divisor_counts_overhang(case: AvgPoolCase, layer: AvgPool[Axis]) -> Iterator[Variant]:
    def whole_filter(axis: Axis) -> Array:
        return np.full(axis.windows, float(axis.filter))

    def all_but_padding(axis: Axis) -> Array:
        return np.asarray(axis.real_cells() + axis.filter - axis.declared_cells())

    if not layer.has_windows:
        return
    for count in (whole_filter,) if case.count_pad else (all_but_padding, whole_filter):
        what = f"includes the overhang {'that ceil adds' if case.rounds_up else 'past the end'}"
        if count is whole_filter and not case.count_pad and case.is_padded:
            what += ", and padding"
        for variant in _vary_divisor(case, layer, count, what):
            assert isinstance(variant.layer, DividedBy)
            limits = [
                a.declared_cells() if count is whole_filter else a.real_cells() for a in layer.axes
            ]
            if any((by > limit).any() for by, limit in zip(variant.layer.by, limits, strict=True)):
                yield variant


@cause("divisor-ignored")
def divisor_ignored(case: AvgPoolCase, layer: AvgPool[Axis]) -> Iterator[Variant]:
    if case.divisor and layer.has_windows:
        sentence = f"each sum is divided by a count of its window's cells, not by {case.divisor}"
        for count_pad in (case.count_pad, not case.count_pad):
            partial = count_pad != case.count_pad
            yield Variant(replace(layer, divisor=None, count_pad=count_pad), sentence, partial)


@cause(same_causes.same_ignores_dilation.id)
def same_ignores_dilation_in_mean(case: AvgPoolCase, layer: AvgPool[Axis]) -> Iterator[Variant]:
    """A mean's window stops where the padding does, which is inside the input if that is < 0."""
    for variant in same_causes.same_ignores_dilation.rule(case, layer):
        yield variant
        assert isinstance(variant.layer, AvgPool)
        if not case.grad and any(axis.after < 0 for axis in variant.layer.axes):
            cut = tuple(
                axis._replace(size=axis.size + axis.after, after=0) if axis.after < 0 else axis
                for axis in variant.layer.axes
            )
            sentence = f"{variant.sentence}, and the end's negative padding cuts cells off"
            yield variant._replace(layer=replace(variant.layer, axes=cut), sentence=sentence)
