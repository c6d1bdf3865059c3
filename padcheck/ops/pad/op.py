"""pad."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import get_args

from padcheck.core.black_box import BlackBox, Effort, Guess
from padcheck.core.case import Keys
from padcheck.core.compound import Compound, Contrast
from padcheck.core.fused import fused_parts
from padcheck.core.op import Op, Working
from padcheck.core.probing import Changes
from padcheck.core.program import Recipe
from padcheck.core.ranges import Ranges
from padcheck.core.refusal import Refusal, three_axes_refused
from padcheck.core.shrinking import Bulk, less_padding, padding_bulk
from padcheck.core.space import (
    Part,
    complete_part,
    each_axis,
    mixed_parts,
    numbers_text,
    on_axis,
    on_every_axis,
)
from padcheck.core.traits import holding, trait, trait_for_each
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pad.causes import (
    channels_last_refused,
    crop_after_padding,
    negative_pad_ignored,
    negative_pad_refused,
    pad_ends_swapped,
    pad_mode,
    row_refused,
    unpadded_axis_refused,
    wider_than_input_refused,
)
from padcheck.ops.pad.contrast import trim_contrasts
from padcheck.ops.pad.identify import identify_pad
from padcheck.ops.pad.integer_causes import fill_not_quantised, pad_with_integer_zero
from padcheck.ops.pad.layers import PAD_LAYERS, pad_pairings
from padcheck.ops.pad.ports import pad_recipes
from padcheck.ops.pad.reference import PadMode

LARGEST_SWEPT_PAD = 4
_MIXED_PADS = [(1, 1, 1), (0, (1, 2), (2, 0)), ((1, 0), 0, (0, 3)), (2, (0, 1), 1), (0, 2, (5, 4))]

_MODE = trait_for_each(24, "mode", get_args(PadMode), decides_refusals=True)
_PAD_REACHES = trait(58, "pad >= size", "pad < size", decides_refusals=True)


class PadOp(Op[PadCase]):
    case = PadCase
    network_layers = PAD_LAYERS
    options = ("input", "pad", "value")
    value_causes = (
        pad_mode,
        pad_ends_swapped,
        crop_after_padding,
        negative_pad_ignored,
        pad_with_integer_zero,
        fill_not_quantised,
    )

    def fresh(self, case: PadCase) -> list[Changes]:
        roomy, roomier = super().fresh(case)
        more = [
            [cells + (axis + 1) * (cells > 0) for cells in pair]
            for axis, pair in enumerate(case.pad)
        ]
        return [roomy, roomier | {"pad": more}]

    def refusals(self, case: PadCase) -> Iterator[Refusal]:
        yield from negative_pad_refused(case)
        yield from wider_than_input_refused(case)
        yield from three_axes_refused(case, pad=1, mode=case.mode)
        yield from row_refused(case)
        yield from channels_last_refused(case)
        yield from unpadded_axis_refused(case)

    def identify(self, box: BlackBox, effort: Effort) -> Iterable[Guess]:
        return identify_pad(box) if effort is Effort.PLAIN else ()

    def space(self, ranges: Ranges) -> Iterator[Part]:
        modes: list[Keys] = [{"mode": mode} for mode in get_args(PadMode)]
        modes[0]["value"] = 7
        settings = list(product(product(range(LARGEST_SWEPT_PAD + 1), repeat=2), modes))

        def keys(size: int, rank: int, axis: int, index: int) -> Keys:
            pair, mode = settings[index]
            sizes = {"shape": on_axis(rank, axis, size), "pad": on_axis(rank, axis, pair, (0, 0))}
            return {"op": self.name, "layout": "DHW"[-rank:], **sizes, **mode}

        for size in ranges.size:
            yield complete_part(size, each_axis(ranges.rank), len(settings), partial(keys, size))
        pads = [{"pad": pad} for pad in _MIXED_PADS]
        yield from mixed_parts(self.name, ranges.rank, ranges, mode=modes, pad=pads)

    def fused_pairs(self, ranks: Sequence[int]) -> Iterator[Part]:
        return fused_parts(pad_pairings, ranks)

    def describe_space(self, ranges: Ranges) -> str:
        sizes = f"size {numbers_text(ranges.size)}, 0..{LARGEST_SWEPT_PAD} cells at each end"
        return f", {on_every_axis(ranges)}: {sizes}, in each mode."

    def traits(self, case: PadCase) -> int:
        reaches = any(max(pair) >= n for pair, n in zip(case.pad, case.x_shape[2:], strict=True))
        return _MODE[case.mode] | holding({_PAD_REACHES: reaches})

    def bulk(self, case: PadCase) -> Bulk:
        return Bulk(padding=padding_bulk(case.pad))

    def smaller_settings(self, case: PadCase) -> Iterator[Keys]:
        return less_padding(case.pad)

    def arithmetic(self, case: PadCase, axis: int) -> Iterator[Working]:
        size, (before, after) = case.x_shape[2 + axis], case.pad[axis]
        end = f"- {-after}" if after < 0 else f"+ {after}"
        yield "output", f"{before} + {size} {end} = {before + size + after} ({case.mode})"

    def contrasts(self, a: Compound, b: Compound, never_negative: bool) -> Iterator[Contrast]:
        """Of pads and crops alone, or of those around any op."""
        return trim_contrasts(a, b)

    def ports(self, case: PadCase) -> Iterator[Recipe]:
        return pad_recipes(case)
