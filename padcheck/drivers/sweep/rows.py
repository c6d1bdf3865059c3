"""A row of a stream, with what all backends can share: its cases, data, answers and traits."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby

from padcheck.core.case import Case, Keys
from padcheck.core.layer import Answer, Array, Tensors
from padcheck.core.lazy import lazy
from padcheck.core.outcome import Outcome
from padcheck.core.text import without_numbers
from padcheck.core.trial import Trial
from padcheck.drivers.sweep.space import Chunk, Space
from padcheck.drivers.sweep.tally import Place
from padcheck.ops.moulds import Twins, at_each_seat
from padcheck.ops.registry import traits_of


def rows_of(space: Space, chunk: Chunk) -> list[Row]:
    twins = space.streams[chunk.stream].twins
    return [Row(space, chunk.stream, start) for start in range(chunk.start, chunk.stop, twins)]


class Row:
    """A run of twins, or else one case. Each is known by its number in the row.

    Nothing is built until it is needed, since many rows are known to be unsupported without that.
    """

    def __init__(self, space: Space, stream_number: int, start: int) -> None:
        self._space, self._stream_number, self._start = space, stream_number, start
        self.stream = space.streams[stream_number]
        self._answers: dict[int, Answer | None] = {}

    @lazy
    def _keys(self) -> Keys:
        return self.stream.keys(self._start)

    @lazy
    def cases(self) -> Twins | list[Case]:
        return self._space.row(self.stream, self._start, self._keys)

    @lazy
    def first(self) -> Case:
        return self.cases[0]

    @lazy
    def traits(self) -> list[int]:
        if self.stream.twins == 1:
            return [traits_of(self.first)]
        known, key = self._space.traits_of_twins, (self._stream_number, traits_of(self.first))
        if key not in known:
            known[key] = list(map(traits_of, self.cases))
        return known[key]

    @lazy
    def first_data(self) -> Tensors:
        return self.first.tensors()

    @lazy
    def settings(self) -> Hashable:
        """Equal for rows of twins that differ only in the input's size."""
        return self._stream_number, *(self._keys | {"shape": None}).items()

    def inputs(self) -> list[Array]:
        """Each twin's."""
        x, seats = self.first_data.x, self.stream.seats
        if len(seats) == 1:
            return [x]
        return list(map(x.reshape, at_each_seat(seats, x.size, 1, (1, 1))))

    def data(self, twin: int) -> Tensors:
        return self.cases[twin].tensors() if twin else self.first_data

    def trial(self, twin: int, outcome: Outcome) -> Trial:
        case, data = self.cases[twin], self.data(twin)
        if twin not in self._answers:
            self._answers[twin] = case.answer(data)
        return Trial(case, data, self._answers[twin], outcome)

    def place(self, twin: int) -> Place:
        return Place(self._stream_number, self._start + twin, self.stream.is_layers)

    def ending_alike(self, twins: list[int], outcomes: Sequence[Outcome]) -> Iterator[list[int]]:
        """Groups of twins of which one can be judged for all.

        Where only some axes of a rank agree, a fault may turn on the axis, so each stands alone.
        """
        if len(twins) == 1:
            yield twins
            return
        endings = {twin: self._ending(twin, outcomes[twin]) for twin in twins}
        if len(set(endings.values())) == 1:
            yield twins
            return
        for _, run in groupby(twins, lambda twin: self.stream.seats[twin].rank):
            of_rank = list(run)
            if len({endings[twin] for twin in of_rank}) == 1:
                yield of_rank
            else:
                yield from ([twin] for twin in of_rank)

    def _ending(self, twin: int, outcome: Outcome) -> Hashable:
        """Equal for twins that are refused in the same words, or give the same cells."""
        if outcome.status == "error":
            return without_numbers(outcome.message)
        rank, axis = self.stream.seats[twin]
        shape = outcome.shape
        if (
            shape is None
            or len(shape) != rank + 2
            or shape.count(1) - (shape[2 + axis] == 1) <= rank
        ):
            return twin
        cells = None if outcome.values is None else outcome.values.tobytes()
        # What explains an empty result turns on the rank.
        return shape[2 + axis] or -rank, cells
