"""Some cases of one stream, with what all backends can share: data, answers and traits."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import groupby

from padcheck.core.layer import Answer
from padcheck.core.outcome import Outcome
from padcheck.core.text import without_numbers
from padcheck.core.trial import Trial
from padcheck.drivers.sweep.space import Chunk, Space
from padcheck.drivers.sweep.tally import Place
from padcheck.ops.registry import traits_of


class Slice:
    """A case is known by its index. Each thing is worked out for the first that needs it."""

    def __init__(self, space: Space, chunk: Chunk) -> None:
        self.chunk, self.stream = chunk, space.streams[chunk.stream]
        self.cases = list(space.cases(chunk))
        self.tasks = [(case, case.tensors()) for case in self.cases]
        self._answers: dict[int, Answer | None] = {}
        self._traits: dict[int, int] = {}

    def traits(self, index: int) -> int:
        if index not in self._traits:
            self._traits[index] = traits_of(self.cases[index])
        return self._traits[index]

    def trial(self, index: int, outcome: Outcome) -> Trial:
        case, data = self.tasks[index]
        if index not in self._answers:
            self._answers[index] = case.answer(data)
        return Trial(case, data, self._answers[index], outcome)

    def place(self, index: int) -> Place:
        return Place(self.chunk.stream, self.chunk.start + index, self.stream.is_layers)

    def twins_among(self, indices: Iterable[int]) -> list[list[int]]:
        """Runs of cases that have the same numbers on other axes. Most other cases are alone."""
        start, twins = self.chunk.start, self.stream.twins
        return [list(run) for _, run in groupby(indices, lambda index: (start + index) // twins)]

    def ending_alike(
        self, twins: list[int], outcomes: Mapping[int, Outcome]
    ) -> Iterator[list[int]]:
        """Groups of twins of which one can be judged for all.

        Where only some axes of a rank agree, a fault may turn on the axis, so each stands alone.
        """
        if len(twins) == 1:
            yield twins
            return
        endings = {index: self._ending(index, outcomes[index]) for index in twins}
        if len(set(endings.values())) == 1:
            yield twins
            return
        for _, run in groupby(twins, lambda index: self.cases[index].rank):
            of_rank = list(run)
            if len({endings[index] for index in of_rank}) == 1:
                yield of_rank
            else:
                yield from ([index] for index in of_rank)

    def _ending(self, index: int, outcome: Outcome) -> Hashable:
        """Equal for twins that are refused in the same words, or give the same cells."""
        if outcome.status == "error":
            return without_numbers(outcome.message)
        rank, axis = self.stream.seats[(self.chunk.start + index) % self.stream.twins]
        shape = outcome.shape
        if (
            shape is None
            or len(shape) != rank + 2
            or shape.count(1) - (shape[2 + axis] == 1) <= rank
        ):
            return index
        cells = None if outcome.values is None else outcome.values.tobytes()
        # What explains an empty result turns on the rank.
        return shape[2 + axis] or -rank, cells
