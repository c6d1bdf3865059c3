"""What convolutions and pools answer alike."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import product
from typing import TypeVar, cast

from padcheck.core.case import Case, Keys
from padcheck.core.compound import Compound
from padcheck.core.layer import Footprint
from padcheck.core.op import Op, PictureWords, Working
from padcheck.core.probing import Changes
from padcheck.core.ranges import Ranges
from padcheck.core.reading import Reading
from padcheck.core.refusal import Refusal, three_axes_refused
from padcheck.core.shrinking import Bulk, fewer, less_padding, lower_on_an_axis, padding_bulk
from padcheck.core.space import Part
from padcheck.core.windows import Pairs, ceil_div
from padcheck.ops.window.arithmetic import window_arithmetic
from padcheck.ops.window.case import Windowed
from padcheck.ops.window.contrast import Windows
from padcheck.ops.window.folding import with_crop_folded, with_pad_folded
from padcheck.ops.window.guesses import guess_windows
from padcheck.ops.window.refusals import (
    batch_refused,
    layout_refused,
    longer,
    row_refused,
    unequal_strides_refused,
)
from padcheck.ops.window.space import (
    Choices,
    Switches,
    complete_parts,
    describe_windows,
    pairwise_part,
)
from padcheck.ops.window.traits import window_traits

W = TypeVar("W", bound=Windowed)


class WindowOp(Op[W]):
    picture = PictureWords(row="window")
    gradients: tuple[str, ...] = ("input",)

    def refusals(self, case: W) -> Iterator[Refusal]:
        yield from layout_refused(case)
        yield from self.geometry_refusals(case)
        yield from unequal_strides_refused(case)
        yield from batch_refused(case)
        yield from row_refused(case)
        yield from three_axes_refused(case, filter=2, stride=2)

    def geometry_refusals(self, case: W) -> Iterable[Refusal]:
        return ()

    def absorbing(self, earlier: Case, case: W) -> Iterable[Case]:
        return with_pad_folded(earlier, case)

    def cropped(self, case: W, pairs: Pairs) -> Iterable[Case]:
        return with_crop_folded(case, pairs)

    def footprint_of(self, compound: Compound, axis: int) -> Footprint:
        return Windows(compound, cast(W, compound.main)).axis(axis).footprint()

    def fresh(self, case: W) -> list[Changes]:
        size, roomier = [], []
        for index, (cells, axis) in enumerate(zip(case.x_shape[2:], case.axes, strict=True)):
            # Whole strides keep the remainder, on which padding and ceil turn.
            step = 1 if case.is_transposed else axis.stride
            size.append(cells + step * (index + 1 + ceil_div(axis.span, axis.stride)))
            roomier.append(size[-1] + 2 * step * axis.dilation)
        wider: Changes = {"filter": [n + 2 for n in case.filter], "weights": None}
        if not case.is_same and any(before != after for before, after in case.pairs):
            wider["pad"] = [[2 * before + 1, 2 * after + 1] for before, after in case.pairs]
        return [
            {"size_in": size},
            {"size_in": [n + 1 for n in roomier], **wider},
            {"size_in": [n + 2 for n in roomier], "stride": [n + 1 for n in case.stride]},
        ]

    def guess(self, case: W, size: tuple[int, ...]) -> Iterable[Reading]:
        return guess_windows(case, size)

    def nearby(self, case: W) -> list[Changes]:
        changes = super().nearby(case)
        if not case.has_output and not case.is_transposed:
            # Rules for a window that doesn't fit agree until it overruns by a whole stride.
            overrun = [a.filter + a.stride if a.windows < 1 else a.filter for a in case.axes]
            changes.insert(0, {"filter": overrun, "weights": None})
        # With stride 1 nothing rounds, so the rules of ceil agree at every size.
        stride = [step + 2 for step in case.stride]
        changes += [change | {"stride": stride} for change in changes[:3]]
        _, wider = self.larger(case)
        # With filter 1, a window that ceil adds never reaches the input.
        if 1 in case.filter:
            changes += [wider | change for change in changes[-3:]]
        if not case.is_same and any(map(any, case.pairs)):
            # Where one end has no padding, dropping it and making it even are the same.
            changes.append(wider | {"pad": [[1, 2]] * case.rank})
        return changes

    def larger(self, case: W) -> list[Changes]:
        """Several whole windows, and then a wider filter too."""
        size = [axis.size + (axis.span + 2 * axis.dilation) * 2 for axis in case.axes]
        return [{"size_in": size}, {"size_in": size, "filter": [n + 2 for n in case.filter]}]

    def longer(self, case: W) -> Changes:
        return longer(case)

    def space(self, ranges: Ranges) -> Iterator[Part]:
        is_swept = partial(self.is_swept, ranges=ranges)
        yield from complete_parts(self.case, ranges, self.swept_keys(ranges), is_swept)
        if ranges.mixed:
            for rank, grad in product(ranges.rank, (None, *self.gradients)):
                yield pairwise_part(self.name, rank, grad, self.mixed_keys)

    def swept_keys(self, ranges: Ranges) -> Choices:
        """The op's own keys in the complete part of the space, with their values."""
        return {}

    def is_swept(self, window: Keys, ranges: Ranges) -> bool:
        return True

    def mixed_keys(self, shared: Keys, switches: Switches) -> Keys:
        """The op's own keys for one row of the pairwise part."""
        return {}

    def describe_space(self, ranges: Ranges) -> str:
        return describe_windows(ranges)

    def traits(self, case: W) -> int:
        return window_traits(case)

    def bulk(self, case: W) -> Bulk:
        window = sum(case.filter), sum(case.stride), sum(case.dilation)
        return Bulk(1, *window, padding=padding_bulk(case.pad))

    def shorter_lengths(self, case: W, axis: int) -> list[int]:
        """One stride less keeps the padding that `same` and `ceil` work out."""
        size = case.x_shape[2 + axis]
        one_stride_less = fewer(size, max(size - case.stride[axis], 1))
        return list(dict.fromkeys([*fewer(size, 1), *one_stride_less]))

    def smaller_settings(self, case: W) -> Iterator[Keys]:
        for key, entries in case.entries_by_axis().items():
            least = case.axis_keys[key]
            if isinstance(least, int):
                yield from lower_on_an_axis(key, entries, least)
        if not isinstance(case.pad, str):
            yield from less_padding(case.pad)

    def arithmetic(self, case: W, axis: int) -> Iterator[Working]:
        return window_arithmetic(case, case.axes[axis])
