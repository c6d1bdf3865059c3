"""The whole space of a sweep: its chunks, the most varied first, and what it covers in words."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from padcheck.core.case import Case, Keys
from padcheck.core.errors import BadInput
from padcheck.core.exporting import ROUND_SIZE, usual_export
from padcheck.core.fused import FUSED_LEGEND
from padcheck.core.layers import LAYERS_LEGEND
from padcheck.core.layout import shape_in_layout
from padcheck.core.ranges import Ranges
from padcheck.drivers.sweep.streams import CALLS_IN_A_REPEAT, Stream, layer_streams, range_streams
from padcheck.drivers.sweep.typed_streams import describe_types, in_type
from padcheck.ops.building import build_case_or_chain
from padcheck.ops.moulds import Twins
from padcheck.ops.registry import CASES, OPS

NO_CASE = "the ranges hold no case; widen them (crop_and_resize has only rank 2)"
MOST_CASES = 10**9
ORDER = 5
"""Raise it whenever a case may move to another shard."""
FIRST_CHUNK_CASES = CALLS_IN_A_REPEAT
"""Chunks of layers are multiples of this, so that one worker gets all of a repeat."""
FEWEST_CHUNKS = 32
"""So that each shard of a small space has some."""
LONGEST_CHUNK_OF_LAYERS = 128
"""Their cases are large, and a chunk's tensors are all held at once."""
_COMMONEST_RANKS = (2, 1, 3)


class Chunk(NamedTuple):
    stream: int
    start: int
    stop: int


class Shard(NamedTuple):
    number: int
    """From 1."""
    shards: int


WHOLE = Shard(1, 1)


class Space:
    def __init__(self, ranges: Ranges) -> None:
        self.ranges = ranges
        plain = [stream for op in ranges.op for stream in self._streams(op) if stream.length]
        streams = [each for stream in plain for t in ranges.dtype for each in in_type(stream, t)]
        self.streams = sorted(streams, key=lambda s: (-s.pace, _COMMONEST_RANKS.index(s.rank)))
        self.total = sum(stream.length for stream in self.streams)
        self.traits_of_twins: dict[tuple[int, int], list[int]] = {}
        """By stream and the first twin's traits, from which the others' follow."""
        if not self.total:
            raise BadInput(NO_CASE)
        if self.total > MOST_CASES:
            limit = f"past the limit of {MOST_CASES:,}; narrow them"
            raise BadInput(f"the ranges hold {self.total:,} cases, {limit}")

    def _streams(self, name: str) -> Iterator[Stream]:
        op, ranks = OPS[name], self.ranges.rank
        yield from range_streams(name, op.space(self.ranges))
        if self.ranges.layers:
            yield from layer_streams(name, op.layers(ranks), op.fused_pairs(ranks))

    def chunks(self, longest: int, shard: Shard = WHOLE) -> Iterator[Chunk]:
        """Each round takes a chunk from every stream."""
        rounds = zip_longest(*self.chunks_by_stream(longest, shard))
        return filter(None, chain.from_iterable(rounds))

    def chunks_by_stream(self, longest: int, shard: Shard = WHOLE) -> list[Iterator[Chunk]]:
        """Chunks are dealt out to the shards, one stream after another."""
        own, dealt = [], 0
        for number in range(len(self.streams)):
            first = (shard.number - 1 - dealt) % shard.shards
            own.append(islice(self._chunks_of(number, longest), first, None, shard.shards))
            dealt += sum(1 for _ in self._chunks_of(number, longest)) if shard.shards > 1 else 0
        return list(own)

    def _chunks_of(self, number: int, longest: int) -> Iterator[Chunk]:
        """They double in length, so that the first rounds are soon done."""
        stream, start = self.streams[number], 0
        fewest = FIRST_CHUNK_CASES * max(self.total // FEWEST_CHUNKS // FIRST_CHUNK_CASES, 1)
        longest = min(longest, fewest, LONGEST_CHUNK_OF_LAYERS if stream.is_layers else longest)
        length = FIRST_CHUNK_CASES * stream.pace
        while start < stream.length:
            rows = max(min(length, longest) // stream.twins, 1)
            stop = min(start + rows * stream.twins, stream.length)
            yield Chunk(number, start, stop)
            start, length = stop, min(2 * length, longest)

    def cases(self, chunk: Chunk) -> Iterator[Case]:
        stream = self.streams[chunk.stream]
        skipped = chunk.start % stream.twins
        starts = range(chunk.start - skipped, chunk.stop, stream.twins)
        cases = chain.from_iterable(self.row(stream, start) for start in starts)
        return islice(cases, skipped, skipped + chunk.stop - chunk.start)

    def row(self, stream: Stream, start: int, keys: Keys | None = None) -> Twins | list[Case]:
        """The run of twins that starts there, or else the one case. `keys` are the first's."""
        keys = keys or stream.keys(start)
        cases: Twins | list[Case]
        if stream.seats:
            cases = Twins(keys, lambda twin: stream.keys(start + twin), stream.seats)
        else:
            cases = [_validated(stream.op, keys)]
        return list(map(_exported_at_another_size, cases)) if self.ranges.dynamic else cases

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
        if self.ranges.layers:
            lines += self._describe_layers()
        if self.ranges.dynamic:
            lines.append(
                "A route exports each spatial axis of more than one cell as dynamic, at the next "
                f"multiple of {ROUND_SIZE} above its length. Other backends ignore that."
            )
        return [*lines, *describe_types(self.ranges.dtype, self.ranges.op)]

    def _describe_layers(self) -> Iterator[str]:
        yield LAYERS_LEGEND
        texts = {name: OPS[name].describe_layers() for name in self.ranges.op}
        for text in filter(None, dict.fromkeys(texts.values())):
            yield ", ".join(name for name in texts if texts[name] == text) + text
        yield "Some of those layers twice, with other numbers, and after a call of another shape."
        last = [name for name in texts if any(OPS[name].fused_pairs(self.ranges.rank))]
        if last and "float32" in self.ranges.dtype:
            yield f"{FUSED_LEGEND} Those that end in {', '.join(last)}."


def _exported_at_another_size(case: Case) -> Case:
    if (export := usual_export(case.x_shape)) == case.x_shape:
        return case
    try:
        return case.changed(export_shape=shape_in_layout(export, case.layout))
    except ValueError:  # It is past the limit on cells.
        return case


def _validated(op: str, keys: Keys) -> Case:
    if "weights" in keys and "weights" not in CASES[op].model_fields:
        del keys["weights"]
    try:
        return build_case_or_chain(keys)
    except ValueError:
        return _without_gradient(keys)


def _without_gradient(keys: Keys) -> Case:
    """A case with no output has no gradient. Anything else that is wrong comes from the ranges."""
    try:
        return build_case_or_chain(keys | {"grad": None})
    except ValueError:
        raise BadInput("the ranges hold a case past padcheck's limits; narrow them") from None
