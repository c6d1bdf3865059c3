"""Several backends at work at once, each driven by a thread."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from padcheck.backends.backend import Backend
from padcheck.engine.workers.session import Session
from padcheck.engine.workers.worker import CannotStart

T = TypeVar("T")


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


@contextmanager
def threads_for(sessions: Iterable[Session], jobs: int | None) -> Iterator[ThreadPoolExecutor]:
    """Threads that drive the sessions. However the block ends, no worker outlives it."""
    pool = ThreadPoolExecutor(jobs or default_jobs())
    try:
        yield pool
    finally:
        for session in sessions:
            session.abort()
        pool.shutdown(cancel_futures=True)
        for session in sessions:
            session.close()


class Team:
    """A backend that can't start is noted, and left out of all later work."""

    def __init__(self, sessions: Sequence[Session], pool: ThreadPoolExecutor) -> None:
        self.sessions, self.pool = sessions, pool
        self.failures: dict[str, str] = {}
        self._starts: Iterable[object] = ()

    def start_early(self) -> None:
        """Workers import their frameworks while the caller does something else."""
        self._starts = self.each(Session.start)

    def each(self, work: Callable[[Session], T]) -> Iterator[tuple[str, T]]:
        """Starts the work at once, and gives each backend's name and result as they are read."""
        starts, self._starts = self._starts, ()
        list(starts)
        working = [each for each in self.sessions if each.backend.name not in self.failures]
        # Long work that starts last would leave the other cores idle.
        longest_first = sorted(working, key=lambda e: not (e.backend.slow or e.backend.compiles))
        futures = {each.backend.name: self.pool.submit(work, each) for each in longest_first}

        def results() -> Iterator[tuple[str, T]]:
            for name in [each.backend.name for each in working]:
                try:
                    yield name, futures[name].result()
                except CannotStart as failure:
                    self.failures[name] = str(failure)

        return results()


@contextmanager
def team_of(backends: Sequence[Backend], jobs: int | None, timeout: float) -> Iterator[Team]:
    sessions = [Session(backend, timeout) for backend in backends]
    with threads_for(sessions, jobs) as pool:
        yield Team(sessions, pool)
