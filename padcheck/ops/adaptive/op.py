"""adaptive_max_pool and adaptive_avg_pool."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from padcheck.core.black_box import BlackBox, Effort, Guess
from padcheck.core.case import Keys
from padcheck.core.cause import Causes
from padcheck.core.compound import Compound, Contrast
from padcheck.core.integer_faults import with_more_channels
from padcheck.core.op import Op, Working
from padcheck.core.probing import Changes, Combining
from padcheck.core.program import Recipe
from padcheck.core.ranges import Ranges
from padcheck.core.refusal import Refusal, three_axes_refused
from padcheck.core.shrinking import Bulk, lower_on_an_axis
from padcheck.core.space import (
    Part,
    each_axis,
    mixed_output_sizes,
    mixed_parts,
    numbers_text,
    on_every_axis,
    to_each_size,
)
from padcheck.core.text import shape_text
from padcheck.core.traits import rescaling_traits
from padcheck.ops.adaptive.case import AdaptiveAvgPoolCase, AdaptiveMaxPoolCase, AdaptivePooling
from padcheck.ops.adaptive.causes import adaptive_window_fixed, one_cell_axis_refused
from padcheck.ops.adaptive.identify import identify_adaptive
from padcheck.ops.adaptive.layers import ADAPTIVE_AVG_LAYERS, ADAPTIVE_MAX_LAYERS
from padcheck.ops.adaptive.ports import adaptive_average_recipes, adaptive_maximum_recipes
from padcheck.ops.pool.integer_causes import written_channels_last
from padcheck.ops.pool.maximum_causes import max_starts_at_lowest, max_starts_at_zero
from padcheck.ops.pool.reference import AvgPool, MaxPool


class AdaptiveOp(Op[AdaptivePooling]):
    def refusals(self, case: AdaptivePooling) -> Iterator[Refusal]:
        yield from one_cell_axis_refused(case)
        yield from three_axes_refused(case, size=1)

    def space(self, ranges: Ranges) -> Iterator[Part]:
        for size in ranges.size:
            yield to_each_size(self.name, [{}], ranges.size, each_axis(ranges.rank), size)
        outputs = [{"size": 1}, *mixed_output_sizes()]
        yield from mixed_parts(self.name, ranges.rank, ranges, output=outputs)

    def describe_space(self, ranges: Ranges) -> str:
        return f", {on_every_axis(ranges)}: each size {numbers_text(ranges.size)} to each."

    def traits(self, case: AdaptivePooling) -> int:
        return rescaling_traits(case)

    def bulk(self, case: AdaptivePooling) -> Bulk:
        return Bulk(size=sum(case.size))

    def smaller_settings(self, case: AdaptivePooling) -> Iterator[Keys]:
        return lower_on_an_axis("size", case.size)

    def arithmetic(self, case: AdaptivePooling, axis: int) -> Iterator[Working]:
        ratio = f"{case.x_shape[2 + axis]} / {case.size[axis]}"
        yield "window i", f"covers floor(i × {ratio}) up to ceil((i + 1) × {ratio})"

    def contrasts(self, a: Compound, b: Compound, never_negative: bool) -> Iterator[Contrast]:
        ops = [each.main.op if each.main else "" for each in (a, b)]
        if ops[0] == ops[1] and a.output_size != b.output_size:
            sizes = map(shape_text, (a.output_size, b.output_size))
            yield Contrast("size-differs", "A pools to {} and B to {}".format(*sizes))
        elif self.name.removeprefix("adaptive_") in ops:
            adapts, other = ("A", "B") if ops[0] == self.name else ("B", "A")
            said = f"{adapts} fits its windows to the input's size, and {other}'s are fixed"
            yield Contrast("adaptive-window-fixed", said)


class AdaptiveMaxPoolOp(AdaptiveOp):
    case = AdaptiveMaxPoolCase
    network_layers = ADAPTIVE_MAX_LAYERS
    value_causes: Causes = (max_starts_at_zero, max_starts_at_lowest, adaptive_window_fixed)

    def combining(self, case: AdaptivePooling) -> Combining:
        return Combining(is_maximum=not case.grad)

    def identify(self, box: BlackBox, effort: Effort) -> Iterable[Guess]:
        return identify_adaptive(box, self.name, MaxPool) if effort is Effort.PLAIN else ()

    def ports(self, case: AdaptivePooling) -> Iterator[Recipe]:
        return adaptive_maximum_recipes(case)


class AdaptiveAvgPoolOp(AdaptiveOp):
    case = AdaptiveAvgPoolCase
    network_layers = ADAPTIVE_AVG_LAYERS
    value_causes: Causes = (adaptive_window_fixed, written_channels_last)

    def fresh(self, case: AdaptivePooling) -> list[Changes]:
        return [*super().fresh(case), *with_more_channels(case)]

    def identify(self, box: BlackBox, effort: Effort) -> Iterable[Guess]:
        return identify_adaptive(box, self.name, AvgPool) if effort is Effort.PLAIN else ()

    def ports(self, case: AdaptivePooling) -> Iterator[Recipe]:
        return adaptive_average_recipes(case)
