"""Causes that only convolutions have."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import get_args

from padcheck.core.cause import Variant, cause, swapped
from padcheck.core.refusal import Refusal
from padcheck.core.text import counted
from padcheck.core.windows import Axis, same_ends, same_total
from padcheck.ops.conv.case import ConvCase, Convolution
from padcheck.ops.conv.copying import CopyingConv
from padcheck.ops.pad.reference import PadMode
from padcheck.ops.window.case import Windowed
from padcheck.ops.window.reference import WindowLayer
from padcheck.ops.window.refusals import plain_geometry
from padcheck.ops.window.same_causes import size_without_negative_padding
from padcheck.ops.window.variations import Change, vary_axes


@cause("same-unclamped")
def same_wraps_around(case: Windowed, layer: WindowLayer) -> Iterator[Variant]:
    if case.is_transposed and case.grad != "input":
        return  # Only that gradient is a forward convolution.
    totals = [same_total(axis.size, axis.span, axis.stride) for axis in case.axes]
    if case.is_same and (total := min(totals)) < 0 and not isinstance(layer, CopyingConv):
        index = totals.index(total)
        axes = swapped(layer.axes, {index: layer.axes[index]._replace(before=total % 2**32 // 2)})
        sentence = (
            f"total padding on {case.axis_names[index]} is {total} and isn't clamped, and as an "
            "unsigned number it is so large that every window reads only padding"
        )
        # A transposed convolution needs the same total at every size, so no size is a control.
        control = None if case.is_transposed else size_without_negative_padding(case)
        yield Variant(replace(layer, axes=axes), sentence, True, control)


def upper_for_undilated(case: Windowed, axis: Axis, name: str) -> Axis:
    """The axis with the padding that `same` gives an undilated filter, its odd cell at the end."""
    before, after = same_ends(case.total_for_same(axis._replace(dilation=1), name), "same")
    return axis._replace(before=before, after=after)


LOWER_AS_UPPER = "also, it puts same_lower's odd cell at the end"


@cause("same-ignores-dilation")
def same_lower_ignores_dilation(case: Windowed, layer: WindowLayer) -> Iterator[Variant]:
    """No pair gives this, since the odd cell may be there only once the dilation is left out."""
    if case.pad != "same_lower" or not case.is_dilated or layer.axes != case.axes:
        return
    named = list(zip(layer.axes, case.axis_names, strict=True))
    axes = tuple(upper_for_undilated(case, axis, name) for axis, name in named)
    if all(axis.before == axis.after for axis in axes):
        return
    for new, (axis, name) in zip(axes, named, strict=True):
        if axis.span > axis.filter and new.before != axis.before:
            sentence = (
                f"same pads {name} for a filter of {axis.filter}, not its dilated span of "
                f"{axis.span}; {LOWER_AS_UPPER}"
            )
            yield Variant(replace(layer, axes=axes), sentence)
            return


@cause("size-from-first-axis")
def size_from_added_axis(case: Windowed, layer: WindowLayer) -> Iterator[Variant]:
    """For a row that runs as an image. Any more padding would show on the added axis too."""

    def vary(axis: Axis, name: str) -> Change:
        sentence = (
            f"{name} is sized with a span and stride of 1, as an added first axis is, so it has "
            f"{counted(axis.size, 'window')}, not {max(axis.windows, 0)}"
        )
        return axis._replace(windows=axis.size), sentence

    if case.pad == ((0, 0),):
        yield from vary_axes(case, layer, vary)


@cause("filter-flipped")
def filter_flipped(case: Convolution, layer: WindowLayer) -> Iterator[Variant]:
    def vary(axis: Axis, name: str) -> Change:
        # Reading a window backwards is the same as reversing its weights.
        new = axis._replace(before=axis.before - axis.span + 1, dilation=-axis.dilation)
        sentence = f"the filter's {axis.filter} weights on {name} are applied in reverse order"
        return (new, sentence) if axis.filter > 1 else None

    return vary_axes(case, layer, vary)


@cause("pad-mode")
def other_pad_mode(case: ConvCase, layer: WindowLayer) -> Iterator[Variant]:
    if isinstance(layer, CopyingConv) and layer.padding().size != layer.padding().input_size:
        for mode in get_args(PadMode):
            if mode != case.pad_mode:
                theirs = "zeros" if mode == "constant" else mode
                sentence = f"it pads with {theirs}, not {case.pad_mode}"
                yield Variant(replace(layer, mode=mode), sentence, detail=theirs)


def groups_refused(case: Convolution) -> Iterator[Refusal]:
    if case.groups > 1:
        sentence = (
            f"{case.groups} groups from {case.x_shape[1]} channels to {case.out_channels} are "
            "refused, and the same call is accepted with one group"
        )
        ungrouped = plain_geometry(case) | {"groups": None, "weights": None}
        # A depthwise kernel may take offence only at strides that differ.
        refused = [plain_geometry(case), plain_geometry(case) | {"stride": max(case.stride)}]
        yield Refusal("groups-refused", sentence, refused, [ungrouped])
