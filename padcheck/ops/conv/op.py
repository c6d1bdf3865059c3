"""conv, and what conv_transpose shares with it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from padcheck.core.black_box import BlackBox, Effort, Guess
from padcheck.core.case import Keys
from padcheck.core.cause import Causes
from padcheck.core.compound import Compound, Contrast
from padcheck.core.fused import fused_parts
from padcheck.core.layer import Array
from padcheck.core.op import Working
from padcheck.core.probing import Changes, Prober
from padcheck.core.program import Recipe
from padcheck.core.reading import Reading
from padcheck.core.refusal import Refusal
from padcheck.core.shrinking import Bulk, fewer, reshaped
from padcheck.core.space import Part
from padcheck.core.traits import holding, trait
from padcheck.ops.conv.bounds_causes import backward_terms_dropped
from padcheck.ops.conv.case import ConvCase, Convolution
from padcheck.ops.conv.causes import (
    filter_flipped,
    groups_refused,
    other_pad_mode,
    same_lower_ignores_dilation,
    same_wraps_around,
    size_from_added_axis,
)
from padcheck.ops.conv.contrast import conv_contrasts
from padcheck.ops.conv.feeding_causes import (
    bias_dropped,
    channels_of_first_group,
    filter_transposed,
)
from padcheck.ops.conv.identify import identify_conv
from padcheck.ops.conv.integer_causes import conv_pads_with_integer_zero, stride_before_padding
from padcheck.ops.conv.layers import CONV_LAYERS, conv_pairings
from padcheck.ops.conv.memory_causes import (
    empty_output_sized_as_input,
    packed_into_first_axis_size,
    pointwise_ignores_padding,
    truncated_and_overrun,
)
from padcheck.ops.conv.ports import conv_recipes, weights_order
from padcheck.ops.window.count_causes import size_at_least_one, size_from_first_axis, size_truncated
from padcheck.ops.window.measure import centres, measure_windows
from padcheck.ops.window.op import WindowOp
from padcheck.ops.window.placement_causes import PLACEMENT_CAUSES
from padcheck.ops.window.refusals import (
    dilation_refused,
    negative_same_padding,
    padding_refused,
    short_input_refused,
)
from padcheck.ops.window.same_causes import (
    same_ignores_dilation,
    same_rounds_down,
    same_skips_padding,
    same_unclamped,
    same_wrong_side,
)
from padcheck.ops.window.space import Switches
from padcheck.ops.window.swap_causes import axes_swapped
from padcheck.ops.window.traits import window_traits

K = TypeVar("K", bound=Convolution)
MOST_GROUPS = 4
"""In an audit, unless the convolution is depthwise."""
LISTED_COPIES = 6
"""On each side, in the arithmetic of padding that copies."""

_GROUPS = trait(60, "groups > 1", "groups 1", decides_refusals=True)
_DEPTHWISE = trait(61, "depthwise")
_BIAS = trait(66, "bias", "no bias")


class ConvolutionOp(WindowOp[K]):
    gradients = ("input", "weights")
    value_causes: Causes = (
        axes_swapped,
        filter_transposed,
        channels_of_first_group,
        bias_dropped,
        backward_terms_dropped,
    )
    options: tuple[str, ...] = ("bias", "input", "pad")

    def measure(self, case: K, prober: Prober) -> Iterator[Reading]:
        return measure_windows(case, centres(prober, prober.run(1)[0]))

    def fresh(self, case: K) -> list[Changes]:
        bias = None if case.bias is None else list(range(3, 3 + case.out_channels))
        return [each | {"bias": bias} for each in super().fresh(case)]

    def mixed_keys(self, shared: Keys, switches: Switches) -> Keys:
        keys: Keys = {"groups": switches.groups, "out_channels": switches.outputs}
        if switches.first:
            keys["bias"] = list(range(1, switches.outputs + 1))
        return keys

    def traits(self, case: K) -> int:
        own = {
            _GROUPS: case.groups > 1,
            _DEPTHWISE: case.is_depthwise,
            _BIAS: case.bias is not None,
        }
        return window_traits(case) | holding(own)

    def bulk(self, case: K) -> Bulk:
        return super().bulk(case)._replace(outputs=case.out_channels)

    def fewer_channels(self, case: K) -> Iterator[Keys]:
        batch, channels, *size = case.x_shape
        for count in fewer(channels, 1):
            outputs = {"groups": count if case.is_depthwise else None, "out_channels": None}
            yield reshaped(case, (batch, count, *size)) | outputs | {"bias": None}
            same_outputs = {"groups": None, "out_channels": case.out_channels}
            yield reshaped(case, (batch, count, *size)) | same_outputs
        if case.groups > 1:
            inputs, each_gives = channels // case.groups, case.out_channels // case.groups
            for groups in fewer(case.groups, 1):
                outputs = {"groups": groups, "out_channels": groups * each_gives, "bias": None}
                yield reshaped(case, (batch, groups * inputs, *size)) | outputs
        if case.out_channels > 1:
            for count in fewer(case.out_channels, 1):
                yield {"out_channels": count, "bias": None}

    def describe_weights(self, case: K, place: Callable[[Array], Array], axes: int) -> str:
        return weights_order(case, place, axes)

    def narrowed(self, keys: Keys, channels: int, cut: Callable[[int], int]) -> tuple[int, Keys]:
        """Depthwise stays depthwise, and grouped stays grouped."""
        if "groups" not in keys:
            return super().narrowed(keys, channels, cut)
        groups = keys["groups"]
        if groups < 1 or channels % groups or keys["out_channels"] % groups:
            return channels, {}  # It is refused later, in its own numbers.
        inputs, outputs = channels // groups, keys["out_channels"] // groups
        groups = cut(groups) if inputs == 1 else min(groups, MOST_GROUPS)
        return groups * cut(inputs), {"groups": groups, "out_channels": groups * cut(outputs)}

    def contrasts(self, a: Compound, b: Compound, never_negative: bool) -> Iterator[Contrast]:
        return conv_contrasts(a, b)


def _still_empty(case: ConvCase, more: int) -> Changes:
    """A larger input, and a filter that grows with it and so overruns it as far as before."""
    size = [axis.size + more * axis.dilation for axis in case.axes]
    return {"size_in": size, "filter": [cells + more for cells in case.filter], "weights": None}


class ConvOp(ConvolutionOp[ConvCase]):
    case = ConvCase
    network_layers = CONV_LAYERS
    other_names = ("convolution",)
    geometry_causes = (
        same_unclamped,
        same_wraps_around,
        same_wrong_side,
        same_ignores_dilation,
        same_lower_ignores_dilation,
        same_skips_padding,
        same_rounds_down,
        size_truncated,
        size_at_least_one,
        size_from_first_axis,
        size_from_added_axis,
        *PLACEMENT_CAUSES,
        filter_flipped,
    )
    value_causes = (
        other_pad_mode,
        *ConvolutionOp.value_causes,
        conv_pads_with_integer_zero,
        stride_before_padding,
        pointwise_ignores_padding,
        packed_into_first_axis_size,
        truncated_and_overrun,
        empty_output_sized_as_input,
    )
    options = (*ConvolutionOp.options, "pad_mode")

    def fresh(self, case: ConvCase) -> list[Changes]:
        if case.has_output:
            return super().fresh(case)
        return [*super().fresh(case), *[_still_empty(case, more) for more in (2, 5)]]

    def longer(self, case: ConvCase) -> Changes:
        return super().longer(case) if case.has_output else _still_empty(case, 3)

    def fused_pairs(self, ranks: Sequence[int]) -> Iterator[Part]:
        return fused_parts(conv_pairings, ranks)

    def geometry_refusals(self, case: ConvCase) -> Iterator[Refusal]:
        yield from negative_same_padding(case)
        yield from dilation_refused(case)
        yield from short_input_refused(case)
        yield from padding_refused(case)
        yield from groups_refused(case)

    def arithmetic(self, case: ConvCase, axis: int) -> Iterator[Working]:
        yield from super().arithmetic(case, axis)
        if case.pads_by_copying:
            along = case.axes[axis]
            before = np.arange(-min(along.before, LISTED_COPIES), 0)
            after = along.size + np.arange(min(along.after, LISTED_COPIES))
            for label, positions in (("before", before), ("after", after)):
                if positions.size:
                    copied = case.cells_at(positions, along.size).tolist()
                    yield label, f"{case.pad_mode}: {positions.tolist()} copies cells {copied}"

    def identify(self, box: BlackBox, effort: Effort) -> Iterable[Guess]:
        return identify_conv(box) if effort is Effort.WEIGHING else ()

    def ports(self, case: ConvCase) -> Iterator[Recipe]:
        return conv_recipes(case)

    def is_routine(self, keys: Keys) -> bool:
        """Nearly all of a network's work is in dense convs without dilation or a strided same."""
        is_dense = keys.get("groups", 1) == 1 and np.max(keys.get("dilation", 1)) == 1
        is_padded_by_a_rule = isinstance(keys.get("pad"), str) and np.max(keys.get("stride", 1)) > 1
        return bool(is_dense and not is_padded_by_a_rule)
