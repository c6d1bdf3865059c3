"""Causes in the paths that kernels keep for a filter of 1, or a stride of 1."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import wraps
from typing import Any

from padcheck.core.cause import Cause, Variant, cause, early_or_late
from padcheck.core.windows import window_axis
from padcheck.ops.pool.case import Pooling
from padcheck.ops.pool.packing import Packed, size_text
from padcheck.ops.window.reference import WindowLayer


def followed_by(first: Cause[Any, Any], *shortcuts: Cause[Any, Any]) -> Cause[Any, Any]:
    """A cause, alone and with each of the shortcuts that a kernel may then take.

    A pair is tried only where no single cause fits, and on such small windows one often does.
    """

    @wraps(first.rule)
    def rule(case: Pooling, layer: WindowLayer) -> Iterator[Variant]:
        for variant in first.rule(case, layer):
            yield variant
            if type(variant.layer) is type(layer) and layer.axes == case.axes:
                for then in (v for each in shortcuts for v in each.rule(case, variant.layer)):
                    sentence = f"{variant.sentence}; also, {then.sentence}"
                    yield variant._replace(layer=then.layer, sentence=sentence)

    return Cause(first.id, rule)


def _has_filter_of_one(case: Pooling) -> bool:
    return max(case.filter) == 1 and not (case.is_same or case.grad)


@cause("filter-1-returns-input")
def filter_1_returns_input(case: Pooling, layer: WindowLayer) -> Iterator[Variant]:
    if not _has_filter_of_one(case) or layer.size != case.x_shape[2:]:
        return
    if any(axis.stride > 1 and (axis.before or axis.size > 1) for axis in layer.axes):
        copied = tuple(window_axis(axis.size, 1, 1, 1, "valid") for axis in layer.axes)
        sentence = (
            "the filter is 1 and the output has the input's size, so the input is returned as it "
            "is, whatever the stride and the padding"
        )
        yield Variant(replace(layer, axes=copied), sentence)


@cause("filter-1-skips-padding")
def filter_1_skips_padding(case: Pooling, layer: WindowLayer) -> Iterator[Variant]:
    if not (_has_filter_of_one(case) and case.is_padded and layer.has_windows):
        return
    sentence = "with a filter of 1, padding counts in the output's size but is never applied"
    for axis, name in zip(layer.axes, case.axis_names, strict=True):
        if axis.before > 0:
            moved = tuple(a._replace(before=0, after=a.before + a.after) for a in layer.axes)
            late = f"so every window on {name} starts {early_or_late(axis.before)}"
            yield Variant(replace(layer, axes=moved), f"{sentence}, {late}")
            break
    unpadded = replace(layer, axes=tuple(window_axis(*a[:4], "valid") for a in case.axes))
    if unpadded.size != layer.size:
        packed = f"and the cells that are read ({size_text(unpadded)}) are packed into its start"
        yield Variant(Packed(unpadded, layer.size), f"{sentence}, {packed}")


@cause("stride-1-padding-lost")
def stride_1_padding_lost(case: Pooling, layer: WindowLayer) -> Iterator[Variant]:
    if case.is_strided or case.is_dilated or case.is_same or not case.is_padded:
        return
    if layer.axes != case.axes:
        return
    unpadded = tuple(window_axis(*axis[:4], "valid") for axis in case.axes)
    sentence = f"with a stride of 1, the padding of {[list(p) for p in case.pairs]} isn't applied"
    if case.ceil and any(axis.before for axis in case.axes):
        lengthened = tuple(
            plain._replace(after=axis.before, windows=plain.room + axis.before + 1)
            for plain, axis in zip(unpadded, case.axes, strict=True)
        )
        sentence += ", though with ceil the start's counts in the output's size"
        yield Variant(replace(layer, axes=lengthened), sentence)
    else:
        yield Variant(replace(layer, axes=unpadded), sentence)
