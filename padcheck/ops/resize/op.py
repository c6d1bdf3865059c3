"""resize."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from math import prod
from typing import get_args

from padcheck.core.black_box import BlackBox, Effort, Guess
from padcheck.core.case import Keys
from padcheck.core.compound import Compound, Contrast, Size
from padcheck.core.integer_faults import with_more_channels
from padcheck.core.layer import Layer, Tensors
from padcheck.core.op import Op, Working
from padcheck.core.outcome import Outcome
from padcheck.core.probing import Changes, Prober
from padcheck.core.program import Recipe
from padcheck.core.ranges import Ranges
from padcheck.core.reading import Reading
from padcheck.core.refusal import Refusal
from padcheck.core.shrinking import Bulk, lower_on_an_axis
from padcheck.core.space import Part, numbers_text, on_every_axis
from padcheck.core.traits import rescaling_traits, trait, trait_for_each
from padcheck.core.verdict import Kind
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.resize.contrast import resize_contrasts
from padcheck.ops.resize.end_to_end import plainly_right_rows
from padcheck.ops.resize.guesses import guess_samples
from padcheck.ops.resize.identify import identify_resize, identify_resize_further
from padcheck.ops.resize.integer_causes import fixed_point_step, written_channels_last
from padcheck.ops.resize.kernels import RADII
from padcheck.ops.resize.layers import RESIZE_LAYERS
from padcheck.ops.resize.letterbox import identify_letterbox
from padcheck.ops.resize.lookalikes import other_resizes
from padcheck.ops.resize.measure import measure_resize
from padcheck.ops.resize.nearest_causes import (
    centred_when_enlarging,
    cotangent_batch_offset,
    floored_coordinates,
    ties_to_even,
)
from padcheck.ops.resize.ports import resize_recipes
from padcheck.ops.resize.reference import (
    FILTER_METHODS,
    NearestRule,
    ResizeAxis,
    SweptMethod,
    SweptRule,
)
from padcheck.ops.resize.rule_causes import (
    antialias_differs,
    channels_last_refused,
    channels_refused,
    coordinate_rule_differs,
    corners_shifted,
    cubic_kernel,
    cubic_refused,
    edge_weights,
    first_column_only,
    first_row_repeated,
    nearest_rule,
    oblong_gradient_refused,
    other_filter,
)
from padcheck.ops.resize.size_causes import (
    aspect_ignored,
    first_axis_skipped,
    scale_recomputed,
    scale_rounding,
    size_rounded,
    size_rounding_rule,
)
from padcheck.ops.resize.space import COMMON_RESIZES, EVERY_RULE_UP_TO, resize_parts
from padcheck.ops.resize.weight_causes import (
    area_by_centres,
    area_tie_rounding,
    area_two_cells,
    area_whole_cells,
    box_tie_rounding,
    cubic_table,
    nearest_tie_rounding,
)
from padcheck.ops.resize.whole_sample_causes import whole_sample_lost, whole_sample_shifted

LARGEST_EMPTY_RESIZE = 2**16
"""In cells. No other limit applies to a resize that has no output."""
TELLING_LENGTHS = ((8, 10), (6, 15), (4, 12), (7, 10), (5, 8), (4, 7))
"""Resizes between these tell the rules for a nearest cell apart."""

METHOD_TRAITS = trait_for_each(12, "method", get_args(SweptMethod), decides_refusals=True)
_COORDINATES = trait_for_each(16, "coordinates", get_args(SweptRule))
_NEAREST = trait_for_each(20, "nearest", get_args(NearestRule))
_ANTIALIAS = trait(29, "antialias", "no antialias", decides_refusals=True)
_EXCLUDE = trait(30, "exclude_outside", "no exclude_outside")
_CUBIC_A = trait(31, "cubic_a -0.5", "cubic_a not -0.5")
_SCALE = trait(32, "scale given", "size given")


class ResizeOp(Op[ResizeCase]):
    case = ResizeCase
    network_layers = RESIZE_LAYERS
    other_names = ("interpolate",)
    options = ("antialias", "exclude_outside", "input", "coordinates", "nearest", "cubic_a")
    value_causes = (
        nearest_rule,
        coordinate_rule_differs,
        cubic_kernel,
        other_filter,
        edge_weights,
        antialias_differs,
        scale_recomputed,
        scale_rounding,
        size_rounded,
        size_rounding_rule,
        aspect_ignored,
        first_axis_skipped,
        corners_shifted,
        first_row_repeated,
        area_whole_cells,
        area_by_centres,
        area_two_cells,
        area_tie_rounding,
        box_tie_rounding,
        cubic_table,
        nearest_tie_rounding,
        floored_coordinates,
        centred_when_enlarging,
        ties_to_even,
        cotangent_batch_offset,
        whole_sample_shifted,
        whole_sample_lost,
        first_column_only,
        fixed_point_step,
        written_channels_last,
    )

    def layer_to_vary(self, case: ResizeCase) -> Layer | None:
        """A case with no output has one only where another rounding could give it an output."""
        if case.has_output:
            return case.layer()
        lengths = [axis.size * axis.scale for axis in case.axes]
        could_round_up = 2 * min(lengths) >= 1 and prod(lengths) <= LARGEST_EMPTY_RESIZE
        return case.layer() if could_round_up else None

    def refusals(self, case: ResizeCase) -> Iterator[Refusal]:
        yield from cubic_refused(case)
        yield from channels_refused(case)
        yield from channels_last_refused(case)
        yield from oblong_gradient_refused(case)

    def fresh(self, case: ResizeCase) -> list[Changes]:
        """A longer input alone may turn enlarging into shrinking, which can have another rule."""
        return [*super().fresh(case), _scaled_up(case, 3), *with_more_channels(case)]

    def nearby(self, case: ResizeCase) -> list[Changes]:
        """Axes mostly keep their direction. At one ratio all ties tip alike, so ratios vary."""
        if case.method != "nearest" or case.call:
            return super().nearby(case)
        if case.observed:
            # Whoever recorded it is asked for another input only. On long ones fewer rules agree.
            return super().nearby(case)[::-1]
        changes = [_scaled_up(case, 2), _scaled_up(case, 3)]
        for short, long in TELLING_LENGTHS:
            pairs = [_in_its_direction(axis, short, long) for axis in case.axes]
            size_in, size = zip(*pairs, strict=True)
            changes.append({"size_in": size_in, "size": list(size), "scale": None})
        # Only in shrinking can a tie be exact in binary, which tells a rule from mere rounding.
        changes.append({"size_in": [8] * case.rank, "size": [4] * case.rank, "scale": None})
        return [*changes, *super().nearby(case)] if case.scale else changes

    def longer(self, case: ResizeCase) -> Changes:
        """With half_pixel, under which the samples at the edges blend cells too."""
        return _scaled_up(case, 3) | {"coordinates": "half_pixel"}

    def measure(self, case: ResizeCase, prober: Prober) -> Iterator[Reading]:
        return measure_resize(case, prober)

    def guess(self, case: ResizeCase, size: tuple[int, ...]) -> Iterator[Reading]:
        return guess_samples(case, size)

    def docs_apply(self, case: ResizeCase, causes: Sequence[str], kind: Kind) -> bool:
        """A rule of its own for resizing doesn't excuse a gradient that follows another."""
        return not (case.grad and kind == "convention")

    def identify(self, box: BlackBox, effort: Effort) -> Iterable[Guess]:
        if effort is Effort.SEARCHING:
            return [*identify_resize_further(box), *identify_letterbox(box)]
        return identify_resize(box) if effort is Effort.PLAIN else ()

    def space(self, ranges: Ranges) -> Iterator[Part]:
        return resize_parts(ranges)

    def describe_space(self, ranges: Ranges) -> str:
        return (
            f" on W: each size {numbers_text(ranges.sample_size)} to each, in "
            f"{len(COMMON_RESIZES)} common settings; and up to size {EVERY_RULE_UP_TO}, "
            f"{on_every_axis(ranges)}, in every setting."
        )

    def plainly_right(self, runs: Sequence[tuple[ResizeCase, Tensors, Outcome]]) -> set[int]:
        return plainly_right_rows(runs, ResizeCase.sampling)

    def traits(self, case: ResizeCase) -> int:
        # A value that no sweep holds has no trait.
        rules = METHOD_TRAITS.get(case.method, 0) | _COORDINATES.get(case.coordinates, 0)
        rules |= _NEAREST[case.nearest] | _ANTIALIAS * case.antialias
        rules |= _EXCLUDE * case.exclude_outside | _CUBIC_A * (case.cubic_a == -0.5)
        return rescaling_traits(case) | rules | _SCALE * (case.scale is not None)

    def bulk(self, case: ResizeCase) -> Bulk:
        return Bulk(size=sum(case.size or ()))

    def smaller_settings(self, case: ResizeCase) -> Iterator[Keys]:
        return lower_on_an_axis("size", case.size or ())

    def arithmetic(self, case: ResizeCase, axis: int) -> Iterator[Working]:
        along = case.axes[axis]
        if case.size and case.keeps_aspect:
            pairs = zip(case.size, case.x_shape[2:], strict=True)
            ratios = ", ".join(f"{new}/{old}" for new, old in pairs)
            pick = "min" if case.keep_aspect == "not_larger" else "max"
            yield "scale", f"{pick}({ratios}) = {along.scale} ({case.keep_aspect})"
        rounding = "floor" if along.length is None else "round"
        yield "output", f"{rounding}({along.size} × {along.scale}) = {along.outputs}"
        if case.method == "area":
            yield "cell i", f"averages the stretch from i × {1 / along.scale}, that long"
        elif along.outputs:
            yield "sample i", f"lies at {line_text(*along.line())} ({case.coordinates})"
        if case.method in FILTER_METHODS:
            reach = RADII[case.method] / along.squeeze
            far = "1 cell" if reach == 1 else f"{reach:.4g} cells"
            yield "kernel", f"{case.method} reaches {far} to each side"

    def contrasts(self, a: Compound, b: Compound, never_negative: bool) -> Iterator[Contrast]:
        if isinstance(a.main, ResizeCase) and isinstance(b.main, ResizeCase):
            yield from resize_contrasts(a, b, a.main, b.main)

    def keys_for_input(self, case: ResizeCase, size: Size, likely_output: Size) -> Keys:
        """A size is either a multiple of the input's, or that of some other tensor."""
        if case.size is None:
            return {}
        scales = [axis.scale for axis in case.axes]
        if any(scale.denominator > 1 for scale in scales) or max(case.x_shape[2:]) == 1:
            return {"size": likely_output}
        wanted = zip(size, scales, likely_output, strict=True)
        return {"size": [out if abs(n * s - out) < s else int(n * s) for n, s, out in wanted]}

    def ports(self, case: ResizeCase) -> Iterator[Recipe]:
        return resize_recipes(case)

    def lookalikes(self, case: ResizeCase, size: Size) -> Iterator[ResizeCase]:
        return other_resizes(case, size)


def _scaled_up(case: ResizeCase, times: int) -> Changes:
    size = {"size": [times * cells for cells in case.size]} if case.size else {}
    return {"size_in": [times * cells for cells in case.x_shape[2:]], **size}


def _in_its_direction(axis: ResizeAxis, short: int, long: int) -> tuple[int, int]:
    """An input's and an output's length."""
    if axis.outputs == axis.size:
        return axis.size, axis.size
    return (short, long) if axis.outputs > axis.size else (long, short)


def line_text(start: Fraction, step: Fraction) -> str:
    return f"{start} + i × {step}" if start else f"i × {step}"
