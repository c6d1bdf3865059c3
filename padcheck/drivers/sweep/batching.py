"""Joins calls into one where a backend gains from that, and splits a batch that fails."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import inf
from typing import NamedTuple

from padcheck.backends.call import Call
from padcheck.core.layer import Grad
from padcheck.core.outcome import Outcome
from padcheck.core.traits import refusal_mask
from padcheck.engine.workers.session import Session

TOO_SLOW = Outcome(
    "unsupported",
    message="the budget has no time to wait for its answer, or for a like case's",
    obstacle="unchecked",
)
TOO_MANY = TOO_SLOW._replace(
    message="the budget has no time to convert it alone, and like cases spoil a batch"
)
SMALLEST_BATCH = 3
RISKY_SHARE = 0.1
SHORTEST_WAIT, WAIT_AFTER_A_HANG = 1.0, 1 / 30
"""A call that is like one that hung gets this share of the timeout, so a hang is paid for once."""
TINY_CELLS, WAIT_FOR_A_TINY_CALL = 1000, 1 / 8
"""Once a budget has given up on one call, a tiny one gets this share of the usual patience."""


def short_wait(timeout: float) -> float:
    return min(timeout, max(SHORTEST_WAIT, WAIT_AFTER_A_HANG * timeout))


class CallKind(NamedTuple):
    broadly: tuple[str, int, str]
    """The op, the traits that tend to decide how a runtime fails, and which gradient it is."""
    traits: int
    has_output: bool


@lru_cache(maxsize=2**15)
def kind_of_call(op: str, traits: int, has_output: bool, grad: Grad = None) -> CallKind:
    return CallKind((op, traits & refusal_mask(), grad or ""), traits, has_output)


@dataclass(slots=True)
class Job:
    """A call that is to be made. The batcher fills in how it ended."""

    call: Call
    kind: CallKind
    outcome: Outcome = TOO_SLOW

    @property
    def cells(self) -> int:
        return sum(array.size for array in self.call.arrays.values())


def _by_kind(jobs: Sequence[Job]) -> list[Job]:
    """Like calls stand together, so that those that fail spoil few batches."""
    return sorted(jobs, key=lambda job: job.kind.broadly)


class Batcher:
    """A refused call spoils its batch, so kinds of call that are often refused go alone."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.tried: Counter[Hashable] = Counter()
        self.refused: Counter[Hashable] = Counter()
        self.hung: set[Hashable] = set()
        self._ends_otherwise: dict[Hashable, bool] = {}
        """By kind: whether each twin had an output though the first hadn't, as at another rank."""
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
        if kind.broadly not in self.refused:
            return False
        known = kind if kind in self.tried else kind.broadly
        return known in self.refused and self.refused[known] > RISKY_SHARE * self.tried[known]

    def run(self, rows: Sequence[Sequence[Job]], on_one_axis: bool = False) -> None:
        """Cases with no output can corrupt a runtime's memory, so they go apart, and last."""
        self._calls_left = self.most_calls
        for has_output in (True, False):
            some = [row for row in rows if row[0].kind.has_output == has_output]
            jobs, backend = [job for row in some for job in row], self.session.backend
            if backend.fuses == 1:
                self._alone(jobs)
            elif backend.fuses_neighbours and on_one_axis and has_output:
                self._fused(jobs)
            else:
                self._first_twins_first(some)

    def _first_twins_first(self, rows: Sequence[Sequence[Job]]) -> None:
        """How one twin ends is the best guide to how the others will."""
        self._fused(_by_kind([row[0] for row in rows]))
        likely: list[Job] = []
        unlikely: list[Job] = []
        for row in rows:
            if row[0].outcome.status == "output":
                likely += row[1:]
                continue
            for job in row[1:]:
                (likely if self._ends_otherwise.get(job.kind.broadly) else unlikely).append(job)
        self._fused(_by_kind(likely))
        self._alone(unlikely)
        for job in unlikely:
            so_far = self._ends_otherwise.get(job.kind.broadly, True)
            self._ends_otherwise[job.kind.broadly] = so_far and job.outcome.status == "output"

    def _fused(self, jobs: Sequence[Job]) -> None:
        alone: list[Job] = []
        runs_long = self.session.backend.runs_long

        def without_risky(some: Iterable[Job]) -> list[Job]:
            safe: list[Job] = []
            for job in some:
                (alone if self.is_risky(job.kind) or runs_long(job.call) else safe).append(job)
            return safe

        together = without_risky(jobs)
        size, has_spoiled = self.session.backend.fuses, False
        batches = [together[start : start + size] for start in range(0, len(together), size)]
        while batches:
            batch = without_risky(batches.pop()) if has_spoiled else batches.pop()
            if len(batch) < SMALLEST_BATCH or not self._may_call():
                self._alone(batch)
            elif fused := self.session.call_fused([job.call for job in batch]):
                for job, outcome in zip(batch, fused, strict=True):
                    job.outcome = outcome
            else:
                batches += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
                has_spoiled = True
                continue
            self._note(batch)
        self._alone(alone)
        self._note(alone)

    def _may_call(self) -> bool:
        self._calls_left -= 1
        return self._calls_left >= 0

    def _alone(self, jobs: Sequence[Job]) -> None:
        allowed = int(max(min(self._calls_left, len(jobs)), 0))
        self._calls_left -= len(jobs)
        for job in jobs[allowed:]:
            job.outcome = TOO_MANY
        left = jobs[:allowed]
        while left := [job for job in left if not (self._given_up and self._is_given_up(job))]:
            left = self._until_one_is_given_up(left)

    def _until_one_is_given_up(self, jobs: Sequence[Job]) -> Sequence[Job]:
        """Gives the jobs that come after that one."""
        session, timeout = self.session, self.session.timeout
        replies = session.call([job.call for job in jobs])
        with session.waiting(usual := min(timeout, self.patience)):
            for done, job in enumerate(jobs, 1):
                session.timeout = usual
                # A call that is known to be slow is no guide to a hang, nor a hang to it.
                is_slow = session.backend.runs_long(job.call)
                if job.kind.broadly in self.hung and not is_slow:
                    session.timeout = min(short_wait(timeout), usual)
                elif self._given_up and job.cells <= TINY_CELLS:
                    session.timeout = usual * WAIT_FOR_A_TINY_CALL
                outcome = next(replies)
                if outcome.status == "timeout" and usual < timeout:
                    self._given_up[job.kind.broadly] = job.cells
                    return jobs[done:]
                if outcome.status == "timeout" and not is_slow:
                    self.hung.add(job.kind.broadly)
                job.outcome = outcome
        return []

    def _is_given_up(self, job: Job) -> bool:
        """A much smaller call may be quick, where the other was only slow."""
        cells = self._given_up.get(job.kind.broadly)
        return cells is not None and (2 * job.cells > cells or cells <= TINY_CELLS)

    def _note(self, jobs: Sequence[Job]) -> None:
        made = [job for job in jobs if job.outcome is not TOO_MANY]
        tried = [job.kind for job in made]
        refused = [job.kind for job in made if job.outcome.status != "output"]
        for counts, some in ((self.tried, tried), (self.refused, refused)):
            counts.update(some)
            counts.update([kind.broadly for kind in some])
