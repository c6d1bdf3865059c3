"""The whole space of a sweep: its chunks, simplest first, and what it covers in words."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from padcheck.core.case import Case
from padcheck.core.errors import BadInput
from padcheck.core.space import Keys, Part
from padcheck.formats.ranges import Ranges
from padcheck.ops import build_case
from padcheck.ops.resize import space as sampling
from padcheck.ops.window.space import window_parts

NO_CASE = "the ranges hold no case; widen them (crop_and_resize has only rank 2)"
MOST_CASES = 10**9
_WINDOWED = ("conv", "conv_transpose", "max_pool", "avg_pool", "lp_pool", "pool_unpool")
SPACES: dict[str, Callable[[str, Ranges], Iterable[Part]]] = {
    **dict.fromkeys(_WINDOWED, window_parts),
    **dict.fromkeys(["adaptive_max_pool", "adaptive_avg_pool"], sampling.adaptive_parts),
    "crop_and_resize": sampling.crop_parts,
    "resize": sampling.resize_parts,
    "pad": sampling.pad_parts,
}


class Chunk(NamedTuple):
    part: int
    start: int
    stop: int


class Space:
    def __init__(self, ranges: Ranges) -> None:
        self.ranges = ranges
        parts = (part for op in ranges.op for part in SPACES[op](op, ranges))
        self.parts = sorted((part for part in parts if part.length), key=lambda part: part.order)
        self.total = sum(part.length for part in self.parts)
        if not self.total:
            raise BadInput(NO_CASE)
        if self.total > MOST_CASES:
            limit = f"past the limit of {MOST_CASES:,}; narrow them"
            raise BadInput(f"the ranges hold {self.total:,} cases, {limit}")

    def chunks(self, length: int) -> Iterator[Chunk]:
        for number, part in enumerate(self.parts):
            for start in range(0, part.length, length):
                yield Chunk(number, start, min(start + length, part.length))

    def cases(self, chunk: Chunk) -> Iterator[Case]:
        keys_of = self.parts[chunk.part].keys
        for index in range(chunk.start, chunk.stop):
            keys = keys_of(index)
            try:
                case = build_case(keys)
            except ValueError:
                case = _without_gradient(keys)
            yield case

    def describe(self) -> list[str]:
        """Exactly what a sweep with no findings has shown to be right."""
        ranges, ops = self.ranges, set(self.ranges.op)
        everywhere = f"on each axis of rank {_span(ranges.rank)}"
        lines = []
        if windowed := [op for op in ranges.op if op in _WINDOWED]:
            keys = ("size", "filter", "stride", "dilation")
            numbers = ", ".join(f"{key} {_span(getattr(ranges, key))}" for key in keys)
            pads = ", ".join(pad if isinstance(pad, str) else str(list(pad)) for pad in ranges.pad)
            lines.append(
                f"{', '.join(windowed)}, {everywhere}: every mix of {numbers}, pad {pads}, and "
                f"{_options(ranges)}, with the cases that have no output."
            )
        if adaptive := [op for op in ranges.op if op.startswith("adaptive")]:
            lines.append(
                f"{', '.join(adaptive)}, {everywhere}: each size {_span(ranges.size)} to each."
            )
        sizes = f"each size {_span(ranges.sample_size)} to each"
        if "crop_and_resize" in ops and 2 in ranges.rank:
            lines.append(
                f"crop_and_resize of a whole image, on H and on W: {sizes}, by each method."
            )
        if "resize" in ops:
            lines.append(
                f"resize on W: {sizes}, in {len(sampling.COMMON_RESIZES)} common settings; and up "
                f"to size {sampling.EVERY_RULE_UP_TO}, {everywhere}, in every setting."
            )
        if "pad" in ops:
            amounts = f"0..{sampling.LARGEST_PAD} cells at each end"
            lines.append(f"pad, {everywhere}: size {_span(ranges.size)}, {amounts}, in each mode.")
        if ranges.mixed:
            lines.append(
                "Pairwise, for each op and rank: different geometry on each axis, both layouts, "
                "batches, groups, 1 to 33 channels, axes up to 301, negative data and gradients."
            )
        return lines


def _without_gradient(keys: Keys) -> Case:
    """A case with no output has no gradient. Anything else that is wrong comes from the ranges."""
    try:
        return build_case(keys | {"grad": None})
    except ValueError:
        raise BadInput("the ranges hold a case past padcheck's limits; narrow them") from None


def _span(numbers: Sequence[int]) -> str:
    whole = len(numbers) > 1 and numbers[-1] - numbers[0] == len(numbers) - 1
    return f"{numbers[0]}..{numbers[-1]}" if whole else "/".join(map(str, numbers))


def _options(ranges: Ranges) -> str:
    options = []
    for key in ("ceil", "count_pad", "pass_size", "output_padding"):
        values = getattr(ranges, key)
        narrowed = values != Ranges.model_fields[key].default
        options.append(f"{key} {'/'.join(map(str, values)).lower()}" if narrowed else key)
    return f"{', '.join(options)} where the op has them"
