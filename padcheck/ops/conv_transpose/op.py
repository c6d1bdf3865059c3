"""conv_transpose."""

from __future__ import annotations

from collections.abc import Iterator

from padcheck.core.case import Keys
from padcheck.core.op import PictureWords, Working
from padcheck.core.program import Recipe
from padcheck.core.ranges import Ranges
from padcheck.core.refusal import Refusal
from padcheck.core.shrinking import Bulk
from padcheck.core.traits import holding, trait
from padcheck.core.windows import SAME_WORDS
from padcheck.ops.conv.causes import filter_flipped, groups_refused
from padcheck.ops.conv.op import ConvolutionOp
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.conv_transpose.causes import (
    bias_of_first_group,
    output_padding_ignored,
    output_padding_refused,
    transposed_same_short,
    transposed_same_trimmed,
    transposed_valid_long,
)
from padcheck.ops.conv_transpose.ports import transposed_recipes
from padcheck.ops.window.arithmetic import same_padding_text, span_working
from padcheck.ops.window.placement_causes import PLACEMENT_CAUSES
from padcheck.ops.window.refusals import dilation_refused, padding_refused
from padcheck.ops.window.same_causes import same_ignores_dilation, same_unclamped, same_wrong_side
from padcheck.ops.window.space import Choices, Switches

_OUTPUT_PADDING = trait(53, "output_padding > 0", "no output_padding", decides_refusals=True)


class ConvTransposeOp(ConvolutionOp[ConvTransposeCase]):
    case = ConvTransposeCase
    other_names = ("deconvolution", "transposedconv", "transposeconv")
    picture = PictureWords(row="input", column="output cell", rows_are_cells=False)
    geometry_causes = (
        same_unclamped,
        same_wrong_side,
        same_ignores_dilation,
        *PLACEMENT_CAUSES,
        filter_flipped,
        bias_of_first_group,
        transposed_same_short,
        transposed_same_trimmed,
        transposed_valid_long,
        output_padding_ignored,
    )

    def geometry_refusals(self, case: ConvTransposeCase) -> Iterator[Refusal]:
        yield from dilation_refused(case)
        yield from padding_refused(case)
        yield from output_padding_refused(case)
        yield from groups_refused(case)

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
        return super().bulk(case)._replace(output_padding=sum(case.output_padding))

    def arithmetic(self, case: ConvTransposeCase, axis: int) -> Iterator[Working]:
        along = case.axes[axis]
        yield span_working(along)
        if case.is_same:
            yield "output", f"{along.windows} × {along.stride} = {along.size}"
            yield "crop", same_padding_text(along)
        else:
            before, after = case.pairs[axis]
            whole = f"({along.windows} - 1) × {along.stride} + {along.span}"
            extra = case.output_padding[axis]
            yield "output", f"{whole} - {before} - {after} + {extra} = {along.size}"

    def ports(self, case: ConvTransposeCase) -> Iterator[Recipe]:
        return transposed_recipes(case)
