"""conv_transpose."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from padcheck.core.black_box import BlackBox, Effort, Guess
from padcheck.core.case import Keys
from padcheck.core.cause import swapped
from padcheck.core.diagnosis import Diagnosis
from padcheck.core.op import PictureWords, Working
from padcheck.core.probing import Ask
from padcheck.core.program import Recipe
from padcheck.core.ranges import Ranges
from padcheck.core.refusal import Refusal
from padcheck.core.shrinking import Bulk, reshaped
from padcheck.core.traits import holding, trait
from padcheck.core.windows import SAME_WORDS
from padcheck.ops.conv.causes import filter_flipped, groups_refused, same_wraps_around
from padcheck.ops.conv.op import ConvolutionOp
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.conv_transpose.causes import (
    bias_of_first_group,
    output_padding_ignored,
    output_padding_refused,
    same_lower_undilated,
    size_ignored,
    size_refused,
    transposed_same_short,
    transposed_same_trimmed,
    transposed_valid_long,
)
from padcheck.ops.conv_transpose.identify import identify_conv_transpose
from padcheck.ops.conv_transpose.integer_causes import weights_shuffled
from padcheck.ops.conv_transpose.layers import TRANSPOSED_LAYERS
from padcheck.ops.conv_transpose.memory_causes import (
    input_sized_from_first_axis,
    miscounted_gradient_refused,
    pointwise_ignores_crop,
    pointwise_overrun,
)
from padcheck.ops.conv_transpose.ports import transposed_recipes
from padcheck.ops.window.arithmetic import span_working, split_text
from padcheck.ops.window.placement_causes import PLACEMENT_CAUSES
from padcheck.ops.window.refusals import dilation_refused, padding_refused
from padcheck.ops.window.same_causes import same_ignores_dilation, same_unclamped, same_wrong_side
from padcheck.ops.window.space import Choices, Switches

_OUTPUT_PADDING = trait(53, "output_padding > 0", "no output_padding", decides_refusals=True)


class ConvTransposeOp(ConvolutionOp[ConvTransposeCase]):
    case = ConvTransposeCase
    network_layers = TRANSPOSED_LAYERS
    other_names = ("deconvolution", "transposedconv", "transposeconv")
    picture = PictureWords("input", "output cell", rows_are_cells=False, rows_are_input=True)
    geometry_causes = (
        same_unclamped,
        same_wraps_around,
        same_wrong_side,
        same_ignores_dilation,
        *PLACEMENT_CAUSES,
        same_lower_undilated,
        filter_flipped,
        bias_of_first_group,
        transposed_same_short,
        transposed_same_trimmed,
        transposed_valid_long,
        output_padding_ignored,
        size_ignored,
    )
    value_causes = (
        *ConvolutionOp.value_causes,
        pointwise_ignores_crop,
        input_sized_from_first_axis,
        weights_shuffled,
    )
    options = (*ConvolutionOp.options, "size")

    def geometry_refusals(self, case: ConvTransposeCase) -> Iterator[Refusal]:
        yield from miscounted_gradient_refused(case)
        yield from dilation_refused(case)
        yield from size_refused(case)
        yield from padding_refused(case)
        yield from output_padding_refused(case)
        yield from groups_refused(case)

    def overrun(self, case: ConvTransposeCase, ask: Ask) -> Diagnosis | None:
        return pointwise_overrun(case, ask)

    def swept_keys(self, ranges: Ranges) -> Choices:
        longest_step = max(*ranges.stride, *ranges.dilation)
        return {"output_padding": [n for n in ranges.output_padding if n < longest_step]}

    def is_swept(self, window: Keys, ranges: Ranges) -> bool:
        if window["pad"] in SAME_WORDS:
            return not window["output_padding"]
        return bool(window["output_padding"] < max(window["stride"], window["dilation"]))

    def mixed_keys(self, shared: Keys, switches: Switches) -> Keys:
        keys = super().mixed_keys(shared, switches)
        if switches.second and shared["pad"] not in SAME_WORDS:
            keys["output_padding"] = [step - 1 for step in shared["stride"]]
        return keys

    def traits(self, case: ConvTransposeCase) -> int:
        return super().traits(case) | holding({_OUTPUT_PADDING: any(case.output_padding)})

    def bulk(self, case: ConvTransposeCase) -> Bulk:
        return (
            super()
            .bulk(case)
            ._replace(output_padding=sum(case.output_padding), size=sum(case.size or ()))
        )

    def smaller_settings(self, case: ConvTransposeCase) -> Iterator[Keys]:
        if not case.explicit_size:
            yield from super().smaller_settings(case)
            return
        # Few sizes suit an input and a window, so size has to shrink along with those.
        batch, channels, *size = case.x_shape
        shorter = [
            reshaped(case, (batch, channels, *swapped(size, {axis: cells})))
            for axis in range(case.rank)
            for cells in self.shorter_lengths(case, axis)
        ]
        for changes in (*shorter, *super().smaller_settings(case)):
            with suppress(ValueError):
                yield changes | {"size": case.changed(**changes).size}

    def arithmetic(self, case: ConvTransposeCase, axis: int) -> Iterator[Working]:
        along = case.axes[axis]
        yield span_working(along)
        whole = f"({along.windows} - 1) × {along.stride} + {along.span}"
        added = case.added_cells[axis]
        if case.is_same:
            given, usual = "as size says", f"{along.windows} × {along.stride}"
            yield "output", f"{along.size}, {given}" if case.size else f"{usual} = {along.size}"
            formula = f"{whole} + {added} - {along.size}" if added else f"{whole} - {along.size}"
            total = case.total_for_same(along, case.axis_names[axis])
            yield "crop", split_text(formula, total, along.before, along.after + added)
        else:
            before, after = case.pairs[axis]
            if case.explicit_size:
                yield "added", f"{along.size} - ({whole} - {before} - {after}) = {added}"
            yield "output", f"{whole} - {before} - {after} + {added} = {along.size}"

    def identify(self, box: BlackBox, effort: Effort) -> Iterable[Guess]:
        return identify_conv_transpose(box) if effort is Effort.WEIGHING else ()

    def ports(self, case: ConvTransposeCase) -> Iterator[Recipe]:
        return transposed_recipes(case)
