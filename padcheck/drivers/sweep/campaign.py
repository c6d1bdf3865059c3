"""Decides what to do next for some backends: check chunks, and then confirm what failed."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Sequence, Set
from dataclasses import replace
from time import monotonic

from padcheck.backends.backend import Backend
from padcheck.core.diagnosis import UNKNOWN
from padcheck.drivers.sweep.agenda import Agenda
from padcheck.drivers.sweep.budget import Budget
from padcheck.drivers.sweep.checker import Check
from padcheck.drivers.sweep.confirm import Care
from padcheck.drivers.sweep.findings import Reduction
from padcheck.drivers.sweep.tally import Subject, Tally
from padcheck.drivers.sweep.tasks import Confirm, Confirmed, Task

SECONDS_IN_A_TURN = 0.25
"""In a budget, the rest of a chunk that takes longer waits."""
HASTY = "no time was left to test that, or to run the example alone"
FEW_FINDINGS = 8
CALLS_IN_A_FUSED_ONE = 8
"""About how many fused calls cost as much as one that is made alone."""


def _marked_as_hasty(reduction: Reduction) -> Reduction:
    findings = [
        replace(each, group=each.group._replace(condition=f"{each.group.condition}; {HASTY}"))
        for each in reduction.findings
    ]
    return reduction._replace(findings=findings)


class Campaign:
    def __init__(self, backends: Sequence[Backend], named: Set[str], agenda: Agenda) -> None:
        self.backends, self.tally = backends, Tally()
        self.names = tuple(backend.name for backend in backends)
        self.reductions: dict[Subject, Reduction] = {}
        self.hasty: set[Subject] = set()
        """The subjects whose examples were neither shrunk nor run alone."""
        self.budget = Budget(None)
        self.running = 0
        self._named = named
        self._agenda: Agenda | None = agenda
        self._cares = deque([Care.FULL])
        self._waiting: list[Subject] = []
        self._care, self._stage_ends = Care.FULL, self.budget.last_moment
        self._last_backend: dict[int, str] = {}

    def begin(self, budget: Budget) -> None:
        """In haste first, so that every failure has a finding whenever the time runs out."""
        self.budget = budget
        if budget.is_limited:
            self._cares.appendleft(Care.HASTY)

    def hurry(self) -> None:
        """After an interrupt: nothing more is checked, or shrunk."""
        self._agenda, self._cares, self._waiting, self.running = None, deque([Care.ALONE]), [], 0

    @property
    def is_checking(self) -> bool:
        return self._agenda is not None

    @property
    def subjects(self) -> list[Subject]:
        return sorted({subject for subject, _ in self.tally.failures})

    def next_task(self, lane: int) -> Task | None:
        """None if there is nothing to do until a running task ends, or nothing more at all."""
        return self.next_check(lane) or self._next_confirm(lane)

    def take(self, task: Task, result: Tally | Confirmed) -> None:
        self.running -= 1
        if isinstance(task, Check) and isinstance(result, Tally):
            self.budget.note_start()
            self.tally.merge(result)
            if self._agenda:
                self._agenda.note(task.chunk, result)
        elif isinstance(task, Confirm) and isinstance(result, Confirmed):
            self._take_confirmed(task, result)

    def _take_confirmed(self, task: Confirm, result: Confirmed) -> None:
        if result.cannot_start:
            self.tally.not_started[task.subject.backend] = result.cannot_start
        if result.reduction:
            is_hasty = task.care is Care.HASTY
            reduction = _marked_as_hasty(result.reduction) if is_hasty else result.reduction
            self.reductions[task.subject] = reduction
            self.hasty.discard(task.subject)
            if is_hasty:
                self.hasty.add(task.subject)

    def next_check(self, lane: int = 0) -> Check | None:
        if self._agenda is None:
            return None
        failed, now = self.tally.not_started.keys(), monotonic()
        seconds = self._checking_ends() - now
        is_over = seconds <= 0 or failed & self._named or len(failed) == len(self.names)
        if is_over or (chunk := self._agenda.next_chunk(lane)) is None:
            self._agenda = self._agenda if self.running and not is_over else None
            return None
        if self.budget.is_limited:
            seconds = min(seconds, SECONDS_IN_A_TURN)
        self.running += 1
        budget, hung = self.budget, frozenset(self.tally.hung)
        return Check(self.names, chunk, hung, seconds, budget.last_moment - now, budget.patience())

    def _checking_ends(self) -> float:
        if not self.budget.is_limited:
            return self.budget.end
        findings = {
            (subject, each.verdict, each.refusal, each.causes[:1])
            for subject, each in self.tally.failures
        }
        calls = sum(map(self.tally.checked_on, self.names))
        is_fused = any(backend.fuses > 1 for backend in self.backends)
        unexplained = {
            subject
            for subject, verdict, _, causes in findings
            if verdict in ("value", "shape") and not causes
        }
        return self.budget.checking_ends(
            len(findings),
            # Among many findings, one that no cause fits is mostly two of them at once.
            len(unexplained) if len(findings) <= FEW_FINDINGS else 0,
            calls / CALLS_IN_A_FUSED_ONE if is_fused else calls,
        )

    def _next_confirm(self, lane: int) -> Confirm | None:
        while not self._waiting and not self.running and self._cares:
            self._care = self._cares.popleft()
            is_polishing = self._care is Care.FULL
            found = [each.cause for one in self.reductions.values() for each in one.findings]
            may_end_early = is_polishing and UNKNOWN not in found
            budget = self.budget
            self._stage_ends = budget.polishing_ends() if may_end_early else budget.last_moment
            if self._care is Care.HASTY:
                self._stage_ends = budget.hasty_ends
            self._waiting = [s for s in self.subjects if is_polishing or s not in self.reductions]
        self._waiting = [s for s in self._waiting if s.backend not in self.tally.not_started]
        if not self._waiting or (seconds := self._stage_ends - monotonic()) <= 0:
            self._waiting = []
            return None

        symptoms = Counter(subject for subject, _ in self.tally.failures)

        def reluctance(subject: Subject) -> tuple[bool, bool, int]:
            # Some backends take seconds to start, so a process keeps to one while it can.
            is_own = subject.backend == self._last_backend.get(lane)
            # Long tasks go first where all will end, and short ones where some may be left.
            length = symptoms[subject] * (1 if self.budget.is_limited else -1)
            return not is_own, subject.backend in self._last_backend.values(), length

        self._waiting.remove(subject := min(self._waiting, key=reluctance))
        self._last_backend[lane] = subject.backend
        self.running += 1
        return Confirm(subject, self.tally.of(subject), self._care, seconds, self.budget.patience())
