"""Which chunk is checked next. Each stream's own order never changes."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from padcheck.drivers.sweep.space import Chunk, Shard, Space
from padcheck.drivers.sweep.tally import Tally

FIRST_CHUNK_SECONDS = 0.01
"""Each stream is charged this beforehand, so that those of little worth don't all go first."""
MOST_FOR_FAULTS = 4
"""Faults cluster, so a stream's worth grows with each that it shows, up to this many times."""
UNSUPPORTED_TO_HALVE = 4
"""A stream's worth dwindles for as long as none of its cases is supported."""


class Agenda(Protocol):
    def next_chunk(self, lane: int = 0) -> Chunk | None:
        """None if none is left, though a chunk that is being checked may yet leave a rest."""

    def note(self, chunk: Chunk, tally: Tally) -> None:
        """The tally may be of the chunk's first cases only."""


class InRounds:
    """Without a budget, every stream gives a chunk in turn.

    A lane keeps to its own streams while they last, since it has their calls spelled and compiled.
    """

    def __init__(self, space: Space, longest: int, shard: Shard) -> None:
        self._not_begun = deque(space.chunks_by_stream(longest, shard))
        self._by_lane: defaultdict[int, deque[Iterator[Chunk]]] = defaultdict(deque)

    def next_chunk(self, lane: int = 0) -> Chunk | None:
        own = self._by_lane[lane]
        for streams in (self._not_begun, own, *self._by_lane.values()):
            while streams:
                if chunk := next(stream := streams.popleft(), None):
                    own.append(stream)
                    return chunk
        return None

    def note(self, chunk: Chunk, tally: Tally) -> None:
        pass


@dataclass
class _Queue:
    chunks: Iterator[Chunk]
    worth: float
    rests: list[Chunk] = field(default_factory=list)
    running: int = 0
    seconds: float = FIRST_CHUNK_SECONDS
    cases: int = 0
    is_supported: bool = False
    faults: set[Hashable] = field(default_factory=set)

    def turn(self) -> tuple[int, float]:
        """Lower is sooner."""
        worth = self.worth * min(1 + len(self.faults), MOST_FOR_FAULTS)
        if not self.is_supported:
            worth /= 1 + self.cases / UNSUPPORTED_TO_HALVE
        return self.running, self.seconds / worth


class ByTime:
    """In a budget, streams share the time by their worth, so a backend's cheap cases come first."""

    def __init__(self, space: Space, longest: int, shard: Shard) -> None:
        own = zip(space.chunks_by_stream(longest, shard), space.streams, strict=True)
        self._queues = [_Queue(chunks, stream.worth) for chunks, stream in own]
        self._open = dict(enumerate(self._queues))

    def next_chunk(self, lane: int = 0) -> Chunk | None:
        while self._open:
            number = min(self._open, key=lambda each: self._queues[each].turn())
            queue = self._queues[number]
            if chunk := queue.rests.pop() if queue.rests else next(queue.chunks, None):
                queue.running += 1
                return chunk
            del self._open[number]
        return None

    def note(self, chunk: Chunk, tally: Tally) -> None:
        queue = self._queues[chunk.stream]
        queue.running -= 1
        queue.seconds += tally.seconds
        queue.cases += tally.cases
        queue.is_supported |= bool(tally.checked)
        queue.faults |= {(each.verdict, each.causes[:1]) for _, each in tally.failures}
        if (stop := chunk.start + tally.cases) < chunk.stop:
            queue.rests.append(chunk._replace(start=stop))
            self._open[chunk.stream] = queue
