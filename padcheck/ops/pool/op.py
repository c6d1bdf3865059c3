"""max_pool, avg_pool and lp_pool, and what pool_unpool shares with them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar, cast

import numpy as np

from padcheck.core.black_box import BlackBox, Effort, Guess
from padcheck.core.case import Keys
from padcheck.core.cause import Cause, Causes
from padcheck.core.compound import Compound, Contrast, Size
from padcheck.core.fused import fused_parts
from padcheck.core.integer_faults import with_more_channels
from padcheck.core.layer import Footprint
from padcheck.core.probing import Changes, Combining, Prober
from padcheck.core.program import Recipe
from padcheck.core.ranges import Ranges
from padcheck.core.reading import Reading
from padcheck.core.refusal import Refusal
from padcheck.core.space import Part
from padcheck.core.traits import holding, trait
from padcheck.core.windows import SAME_WORDS
from padcheck.ops.pool import integer_causes
from padcheck.ops.pool.case import AvgPoolCase, LpPoolCase, MaxPoolCase, Pooling
from padcheck.ops.pool.ceil_causes import (
    ceil_counts_padding_twice,
    ceil_sizes_only,
    gradient_ignores_ceil,
)
from padcheck.ops.pool.contrast import pool_contrasts
from padcheck.ops.pool.count_causes import (
    ceil_applied_to_same,
    ceil_forced,
    ceil_ignored,
    ceil_keeps_outside_window,
    ceil_repads,
    last_window_dropped,
    padding_window_dropped,
    size_from_first_axis,
)
from padcheck.ops.pool.divisor_causes import (
    also_skipping_padding,
    divisor_counts_overhang,
    divisor_counts_padding,
    divisor_ignored,
    divisor_skips_padding,
    same_ignores_dilation_in_mean,
)
from padcheck.ops.pool.gradient_causes import gradient_misplaces_maximum, same_unclamped_in_maximum
from padcheck.ops.pool.identify import identify_avg_pool, identify_lp_pool, identify_max_pool
from padcheck.ops.pool.layers import (
    AVG_POOL_LAYERS,
    LP_POOL_LAYERS,
    MAX_POOL_LAYERS,
    avg_pool_pairings,
    max_pool_pairings,
)
from padcheck.ops.pool.maximum_causes import (
    max_pads_with_lowest,
    max_pads_with_zero,
    max_starts_at_lowest,
    max_starts_at_zero,
)
from padcheck.ops.pool.measure import measure_avg_pool, measure_lp_pool, measure_max_pool
from padcheck.ops.pool.norm_causes import lp_of_mean, lp_scales_partial_windows, lp_without_abs
from padcheck.ops.pool.ports import average_recipes, maximum_recipes, norm_recipes
from padcheck.ops.pool.refusals import (
    misread_padding_refused,
    same_with_ceil_refused,
    stride_1_padding_refused,
    wide_padding_refused,
)
from padcheck.ops.pool.shortcut_causes import (
    filter_1_returns_input,
    filter_1_skips_padding,
    followed_by,
    stride_1_padding_lost,
)
from padcheck.ops.window.count_causes import size_at_least_one, size_truncated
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
from padcheck.ops.window.space import Choices, Switches
from padcheck.ops.window.swap_causes import axes_swapped
from padcheck.ops.window.traits import window_traits

P = TypeVar("P", bound=Pooling)

_CEIL = trait(9, "ceil", "no ceil")
_COUNT_PAD = trait(10, "count_pad", "no count_pad")
_ODD_NORM = trait(52, "odd p", "even p")


class PoolOp(WindowOp[P]):
    options: tuple[str, ...] = ("ceil", "input", "pad")
    geometry_causes: Causes = (
        same_unclamped,
        same_wrong_side,
        same_ignores_dilation,
        same_skips_padding,
        same_rounds_down,
        ceil_applied_to_same,
        ceil_ignored,
        ceil_keeps_outside_window,
        ceil_repads,
        size_truncated,
        size_at_least_one,
        ceil_forced,
        size_from_first_axis,
        *PLACEMENT_CAUSES,
        padding_window_dropped,
        last_window_dropped,
        stride_1_padding_lost,
        # A pair's rules apply in this order, and these two may act on windows that have moved.
        same_wrong_side,
        ceil_keeps_outside_window,
    )

    def geometry_refusals(self, case: P) -> Iterator[Refusal]:
        yield from negative_same_padding(case)
        yield from stride_1_padding_refused(case)
        yield from misread_padding_refused(case)
        yield from dilation_refused(case)
        yield from wide_padding_refused(case)
        yield from self.size_refusals(case)
        yield from same_with_ceil_refused(case)
        yield from integer_causes.window_of_one_refused(case)
        # Where padding of 1 is wide, a refusal would only restate wide-padding-refused.
        if min(case.filter) > 1:
            yield from padding_refused(case)

    def size_refusals(self, case: P) -> Iterator[Refusal]:
        return short_input_refused(case)

    def fresh(self, case: P) -> list[Changes]:
        """A cell that ceil leaves unwritten may hold anything, but it displaces a second image."""
        images = {"batch": 2} if case.rounds_up and case.x_shape[0] == 1 else {}
        return [change | images for change in super().fresh(case)] + with_more_channels(case)

    def longer(self, case: P) -> Changes:
        """Long enough for any axis's window, in case an axis is sized with another's."""
        widest = max(axis.span for axis in case.axes)
        return {"size_in": [axis.size + widest * axis.stride for axis in case.axes]}

    def nearby(self, case: P) -> list[Changes]:
        if case.is_same and case.is_dilated:
            # A rule about dilation gives no wrong size without it, and one about rounding does.
            undilated = {"filter": 3, "stride": 2, "dilation": 1}
            odd = [undilated | {"size_in": [cells] * case.rank} for cells in (5, 7, 9, 11)]
            return [*super().nearby(case), *odd]
        if case.is_same or case.ceil:
            return super().nearby(case)
        # Rules of rounding agree on a window in the padding, but not on a plain partial one.
        partial = {"size_in": [5] * case.rank, "filter": 2, "stride": 2, "dilation": 1, "pad": 0}
        return [*super().nearby(case), partial]

    def swept_keys(self, ranges: Ranges) -> Choices:
        return {"ceil": ranges.ceil}

    def is_swept(self, window: Keys, ranges: Ranges) -> bool:
        """`same` ignores `ceil`, so the pairwise part is enough for that pair."""
        return not (window["pad"] in SAME_WORDS and window["ceil"] and False in ranges.ceil)

    def mixed_keys(self, shared: Keys, switches: Switches) -> Keys:
        return {"ceil": switches.first}

    def traits(self, case: P) -> int:
        return window_traits(case) | (_CEIL if case.ceil else 0)

    def contrasts(self, a: Compound, b: Compound, never_negative: bool) -> Iterator[Contrast]:
        return pool_contrasts(a, b, never_negative)

    def keys_for_input(self, case: P, size: Size, likely_output: Size) -> Keys:
        is_global = case.filter == case.x_shape[2:] and not case.is_padded
        return {"filter": size} if is_global else {}


def _geometry_causes_with(own: Cause[Any, Any]) -> Causes:
    """The pools' causes, with `own` for its namesake. A wrong size may meet a filter of 1."""
    sizing = (
        followed_by(each, filter_1_returns_input, filter_1_skips_padding)
        for each in (ceil_keeps_outside_window, size_from_first_axis)
    )
    versions = {each.id: each for each in (own, *sizing)}
    return tuple(versions.get(each.id, each) for each in PoolOp.geometry_causes)


class MaxPoolOp(PoolOp[MaxPoolCase]):
    case = MaxPoolCase
    network_layers = MAX_POOL_LAYERS
    other_names = ("maxpooling",)
    geometry_causes = _geometry_causes_with(same_unclamped_in_maximum)
    value_causes: Causes = (
        max_pads_with_zero,
        max_starts_at_zero,
        max_starts_at_lowest,
        max_pads_with_lowest,
        *integer_causes.OF_A_MAXIMUM,
        ceil_sizes_only,
        ceil_counts_padding_twice,
        filter_1_returns_input,
        filter_1_skips_padding,
        gradient_ignores_ceil,
        gradient_misplaces_maximum,
        axes_swapped,
    )

    def combining(self, case: MaxPoolCase) -> Combining:
        return Combining(is_maximum=not case.grad)

    def fused_pairs(self, ranks: Sequence[int]) -> Iterator[Part]:
        return fused_parts(max_pool_pairings, ranks, negative_data=True)

    def measure(self, case: MaxPoolCase, prober: Prober) -> Iterator[Reading]:
        return measure_max_pool(case, prober)

    def mixed_keys(self, shared: Keys, switches: Switches) -> Keys:
        keys = super().mixed_keys(shared, switches)
        if switches.infinite_data:
            keys["input"] = shared["input"] * np.inf
        return keys

    def identify(self, box: BlackBox, effort: Effort) -> Iterable[Guess]:
        return identify_max_pool(box) if effort is Effort.PLAIN else ()

    def ports(self, case: MaxPoolCase) -> Iterator[Recipe]:
        return maximum_recipes(case)


class AvgPoolOp(PoolOp[AvgPoolCase]):
    case = AvgPoolCase
    network_layers = AVG_POOL_LAYERS
    other_names = ("averagepool", "averagepooling")
    options = ("ceil", "count_pad", "input", "pad")
    geometry_causes = tuple(
        map(also_skipping_padding, _geometry_causes_with(same_ignores_dilation_in_mean))
    )
    value_causes = (
        divisor_counts_padding,
        divisor_skips_padding,
        divisor_counts_overhang,
        divisor_ignored,
        *integer_causes.OF_A_MEAN,
        ceil_sizes_only,
        filter_1_returns_input,
        filter_1_skips_padding,
        gradient_ignores_ceil,
        axes_swapped,
    )

    def fused_pairs(self, ranks: Sequence[int]) -> Iterator[Part]:
        return fused_parts(avg_pool_pairings, ranks)

    def footprint_of(self, compound: Compound, axis: int) -> Footprint:
        windows, main = super().footprint_of(compound, axis), cast(AvgPoolCase, compound.main)
        if main.divisor or compound.factor is not None or compound.after:
            return windows  # The divisor is then no count of cells on each axis.
        return windows._replace(divisor=main.layer().footprint(axis).divisor)

    def measure(self, case: AvgPoolCase, prober: Prober) -> Iterator[Reading]:
        return measure_avg_pool(case, prober)

    def swept_keys(self, ranges: Ranges) -> Choices:
        return super().swept_keys(ranges) | {"count_pad": ranges.count_pad}

    def mixed_keys(self, shared: Keys, switches: Switches) -> Keys:
        return super().mixed_keys(shared, switches) | {"count_pad": switches.second}

    def traits(self, case: AvgPoolCase) -> int:
        return super().traits(case) | (_COUNT_PAD if case.count_pad else 0)

    def identify(self, box: BlackBox, effort: Effort) -> Iterable[Guess]:
        return identify_avg_pool(box) if effort is Effort.PLAIN else ()

    def ports(self, case: AvgPoolCase) -> Iterator[Recipe]:
        return average_recipes(case)


class LpPoolOp(PoolOp[LpPoolCase]):
    case = LpPoolCase
    network_layers = LP_POOL_LAYERS
    options = (*PoolOp.options, "p")
    value_causes = (lp_without_abs, lp_of_mean, lp_scales_partial_windows, axes_swapped)

    def combining(self, case: LpPoolCase) -> Combining:
        return Combining(power=None if case.grad else case.p)

    def measure(self, case: LpPoolCase, prober: Prober) -> Iterator[Reading]:
        return measure_lp_pool(case, prober)

    def mixed_keys(self, shared: Keys, switches: Switches) -> Keys:
        return super().mixed_keys(shared, switches) | {"p": 3 if switches.second else 2}

    def traits(self, case: LpPoolCase) -> int:
        return super().traits(case) | holding({_ODD_NORM: case.p % 2})

    def identify(self, box: BlackBox, effort: Effort) -> Iterable[Guess]:
        return identify_lp_pool(box) if effort is Effort.PLAIN else ()

    def ports(self, case: LpPoolCase) -> Iterator[Recipe]:
        return norm_recipes(case)
