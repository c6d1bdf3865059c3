"""Joins calls into one where a backend gains from that, and splits a batch that fails."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from math import inf
from typing import NamedTuple

from padcheck.backends.call import Call
from padcheck.core.case import Case
from padcheck.core.outcome import Outcome
from padcheck.core.traits import refusal_mask
from padcheck.engine.workers.session import Session

TOO_SLOW = "the budget has no time to wait for its answer, or for a like case's"
TOO_MANY = "the budget has no time to convert it alone, and like cases spoil a batch"
SMALLEST_BATCH = 3
RISKY_SHARE = 0.1
SHORTEST_WAIT, WAIT_AFTER_A_HANG = 1.0, 1 / 30
"""A call that is like one that hung gets this share of the timeout, so a hang is paid for once."""
TINY_CELLS, WAIT_FOR_A_TINY_CALL = 1000, 1 / 8
"""Once a budget has given up on one call, a tiny one gets this share of the usual patience."""


def short_wait(timeout: float) -> float:
    return min(timeout, max(SHORTEST_WAIT, WAIT_AFTER_A_HANG * timeout))


class CallKind(NamedTuple):
    broadly: tuple[str, int]
    """The op, and the traits that tend to decide how a runtime fails."""
    traits: int
    has_output: bool

    @classmethod
    def of(cls, case: Case, traits: int) -> CallKind:
        return cls((case.op, traits & refusal_mask()), traits, case.has_output)


def _cells(call: Call) -> int:
    return sum(array.size for array in call.arrays.values())


class Batcher:
    """A refused call spoils its batch, so kinds of call that are often refused go alone."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.tried: Counter[Hashable] = Counter()
        self.refused: Counter[Hashable] = Counter()
        self.hung: set[Hashable] = set()
        self.patience = inf
        """In a budget, a call that takes longer is given up, and so are those like it."""
        self._given_up: dict[Hashable, int] = {}
        self.most_calls = inf
        """For one `run`. A budget sets it where a lone call takes as long as a whole batch."""
        self._calls_left = inf

    def is_risky(self, kind: CallKind) -> bool:
        """Goes by calls with just these traits if there have been any, and else by like ones."""
        if kind.broadly in self.hung:
            return True
        known = kind if kind in self.tried else kind.broadly
        return known in self.refused and self.refused[known] > RISKY_SHARE * self.tried[known]

    def run(
        self, calls: Mapping[int, Call], kinds: Mapping[int, CallKind], twins: Sequence[list[int]]
    ) -> dict[int, Outcome]:
        """Cases with no output can corrupt a runtime's memory, so they go apart, and last."""
        outcomes: dict[int, Outcome] = {}
        self._calls_left = self.most_calls
        for has_output in (True, False):
            runs = [run for run in twins if kinds[run[0]].has_output == has_output]
            if self.session.backend.fuses == 1:
                every = [index for run in runs for index in run]
                outcomes.update(zip(every, self._alone(every, calls, kinds), strict=True))
            else:
                outcomes |= self._first_twins_first(runs, calls, kinds)
        return outcomes

    def _first_twins_first(
        self, runs: Sequence[list[int]], calls: Mapping[int, Call], kinds: Mapping[int, CallKind]
    ) -> dict[int, Outcome]:
        """How one twin ends is the best guide to how the others will."""
        outcomes = self._fused([run[0] for run in runs], calls, kinds)
        likely, unlikely = [], []
        for first, *others in runs:
            if outcomes[first].status == "output":
                likely += others
            else:
                unlikely += others
        outcomes |= self._fused(likely, calls, kinds)
        return outcomes | dict(zip(unlikely, self._alone(unlikely, calls, kinds), strict=True))

    def _fused(
        self, indices: Sequence[int], calls: Mapping[int, Call], kinds: Mapping[int, CallKind]
    ) -> dict[int, Outcome]:
        outcomes: dict[int, Outcome] = {}
        alone: list[int] = []

        def without_risky(some: Iterable[int]) -> list[int]:
            safe: list[int] = []
            for index in some:
                (alone if self.is_risky(kinds[index]) else safe).append(index)
            return safe

        # Like calls stand together, so that those that fail spoil few batches.
        together = sorted(without_risky(indices), key=lambda index: kinds[index].broadly)
        size, has_spoiled = self.session.backend.fuses, False
        batches = [together[start : start + size] for start in range(0, len(together), size)]
        while batches:
            batch = without_risky(batches.pop()) if has_spoiled else batches.pop()
            if len(batch) < SMALLEST_BATCH or not self._may_call():
                results = self._alone(batch, calls, kinds)
            elif (fused := self.session.call_fused([calls[index] for index in batch])) is not None:
                results = fused
            else:
                batches += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
                has_spoiled = True
                continue
            outcomes |= self._noted(dict(zip(batch, results, strict=True)), kinds)
        singles = zip(alone, self._alone(alone, calls, kinds), strict=True)
        return outcomes | self._noted(dict(singles), kinds)

    def _may_call(self) -> bool:
        self._calls_left -= 1
        return self._calls_left >= 0

    def _alone(
        self, indices: Sequence[int], calls: Mapping[int, Call], kinds: Mapping[int, CallKind]
    ) -> list[Outcome]:
        slow = Outcome("unsupported", message=TOO_SLOW, obstacle="unchecked")
        left = [index for index in indices if self._may_call()]
        spared = dict.fromkeys(indices, slow._replace(message=TOO_MANY))
        outcomes = spared | dict.fromkeys(left, slow)
        while left := [i for i in left if not self._is_given_up(kinds[i], calls[i])]:
            answered = list(self._until_one_is_given_up([(calls[i], kinds[i]) for i in left]))
            outcomes.update(zip(left, answered, strict=False))
            left = left[len(answered) + 1 :]
        return list(outcomes.values())

    def _until_one_is_given_up(self, sent: Sequence[tuple[Call, CallKind]]) -> Iterator[Outcome]:
        session, timeout = self.session, self.session.timeout
        replies = session.call([call for call, _ in sent])
        with session.waiting(usual := min(timeout, self.patience)):
            for call, kind in sent:
                session.timeout = usual
                if kind.broadly in self.hung:
                    session.timeout = min(short_wait(timeout), usual)
                elif self._given_up and _cells(call) <= TINY_CELLS:
                    session.timeout = usual * WAIT_FOR_A_TINY_CALL
                outcome = next(replies)
                if outcome.status == "timeout" and usual < timeout:
                    self._given_up[kind.broadly] = _cells(call)
                    return
                if outcome.status == "timeout":
                    self.hung.add(kind.broadly)
                yield outcome

    def _is_given_up(self, kind: CallKind, call: Call) -> bool:
        """A much smaller call may be quick, where the other was only slow."""
        cells = self._given_up.get(kind.broadly) if self._given_up else None
        return cells is not None and (2 * _cells(call) > cells or cells <= TINY_CELLS)

    def _noted(
        self, outcomes: dict[int, Outcome], kinds: Mapping[int, CallKind]
    ) -> dict[int, Outcome]:
        made = {i: each for i, each in outcomes.items() if each.message != TOO_MANY}
        tried = [kinds[index] for index in made]
        refused = [kinds[index] for index, each in made.items() if each.status != "output"]
        for counts, some in ((self.tried, tried), (self.refused, refused)):
            counts.update(some)
            counts.update([kind.broadly for kind in some])
        return outcomes
