"""The work that a sweep hands out, and what does it. Each process of a sweep has one Sweeper."""

from __future__ import annotations

from collections.abc import Mapping
from math import inf
from socket import socket
from time import monotonic
from typing import NamedTuple

from padcheck.core.traits import trait_words
from padcheck.drivers.sweep.checker import Check, Checker, Plan
from padcheck.drivers.sweep.confirm import Care, Confirmer
from padcheck.drivers.sweep.findings import Reduction
from padcheck.drivers.sweep.reduce import reduce_subject
from padcheck.drivers.sweep.space import Space
from padcheck.drivers.sweep.suspicions import every_lead
from padcheck.drivers.sweep.tally import Subject, Tally
from padcheck.engine.workers.session import Session
from padcheck.engine.workers.worker import CannotStart, OutOfTime


class Confirm(NamedTuple):
    subject: Subject
    tally: Tally
    """Of that subject alone."""
    care: Care
    seconds: float = inf
    """After which it is given up."""
    patience: float = inf
    """How long one call may take."""

    @property
    def backends(self) -> tuple[str, ...]:
        return (self.subject.backend,)


class Confirmed(NamedTuple):
    reduction: Reduction | None = None
    """None if the time ran out, or the backend couldn't start."""
    cannot_start: str = ""


Task = Check | Confirm


class Sweeper:
    """It keeps its workers from one task to the next, for as long as those may be needed."""

    def __init__(self, plan: Plan, doors: Mapping[str, socket] | None = None) -> None:
        """`doors` are those of the backends whose import is shared."""
        self.plan, self.space, self._doors = plan, Space(plan.ranges), doors or {}
        self._sessions: dict[str, Session] = {}
        self._checker: Checker | None = None

    def do(self, task: Task) -> Tally | Confirmed:
        if isinstance(task, Check):
            return self._checker_for(task.backends).check(task)
        try:
            return Confirmed(self._confirm(task))
        except OutOfTime:
            return Confirmed()
        except CannotStart as failure:
            return Confirmed(cannot_start=str(failure))

    def close(self) -> None:
        for session in self._sessions.values():
            session.close()

    def _session(self, name: str, quick: bool) -> Session:
        if name not in self._sessions:
            self._sessions[name] = self.plan.session_of(name, self._doors.get(name))
        self._sessions[name].use_settings(quick)
        self._sessions[name].timeout = self.plan.timeout
        return self._sessions[name]

    def _checker_for(self, backends: tuple[str, ...]) -> Checker:
        sessions = [self._session(name, quick=True) for name in backends]
        if self._checker is None or self._checker.sessions != sessions:
            for name in self._sessions.keys() - set(backends):
                self._sessions[name].close()
            self._checker = Checker(self.space, sessions)
        return self._checker

    def _session_for(self, name: str, care: Care) -> Session:
        for other, session in self._sessions.items():
            if other != name and not session.is_cheap_to_renew:
                session.close()
        return self._session(name, quick=care is Care.HASTY)

    def _confirm(self, task: Confirm) -> Reduction:
        subject, tally, care, seconds, patience = task
        session = self._session_for(subject.backend, care)
        session.deadline = monotonic() + seconds
        if not session.backend.slow:
            session.timeout = min(self.plan.timeout, patience)
        confirmer = Confirmer(session, care, self.space, may_hang=bool(tally.hung))
        reduction = reduce_subject(subject, tally, confirmer, trait_words())
        if self.plan.shards > 1:
            for lead in every_lead(subject, tally.symptoms_of(subject), confirmer):
                confirmer.proof(lead)
        if self.plan.shards:
            return reduction._replace(proofs=dict.fromkeys(confirmer.leads) | confirmer.proofs)
        return reduction
