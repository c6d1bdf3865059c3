"""The whole space of a sweep: its chunks, simplest first, and what it covers in words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from padcheck.core.case import Case, Keys
from padcheck.core.errors import BadInput
from padcheck.core.ranges import Ranges
from padcheck.ops.registry import OPS, build_case

NO_CASE = "the ranges hold no case; widen them (crop_and_resize has only rank 2)"
MOST_CASES = 10**9


class Chunk(NamedTuple):
    part: int
    start: int
    stop: int


class Space:
    def __init__(self, ranges: Ranges) -> None:
        self.ranges = ranges
        parts = (part for op in ranges.op for part in OPS[op].space(ranges))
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
        texts = {name: op.describe_space(self.ranges) for name, op in OPS.items()}
        lines = []
        for text in filter(None, dict.fromkeys(texts.values())):
            if alike := [name for name in self.ranges.op if texts[name] == text]:
                lines.append(", ".join(alike) + text)
        if self.ranges.mixed:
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
