"""The life of a backend's worker: it is started when it is needed, renewed, and ended."""

from __future__ import annotations

import threading
from contextlib import suppress
from functools import partial
from math import inf
from socket import socket
from time import monotonic
from typing import Any, Self

from padcheck.backends.backend import Backend, Launch
from padcheck.core.text import one_line
from padcheck.engine.workers.messages import request_for
from padcheck.engine.workers.process import Died, Hung, Process
from padcheck.engine.workers.starting import Copy, Spawned, Start

START_TIMEOUT = 120.0
ENDING_TIMEOUT = 2.0


def forking_launch(backend: Backend) -> Launch:
    """A sweep's settings are made in each fork, so the worker itself has the default ones."""
    launch = backend.launch(False)
    return launch._replace(setup={**launch.setup, "forks": True})


class CannotStart(Exception):
    """The message says why."""

    def __init__(self, message: str, imported: bool = False) -> None:
        super().__init__(message)
        self.imported = imported
        """Whether the framework loaded, and only its trial call failed."""


class _TrialRefused(Died):
    pass


class OutOfTime(Exception):
    """The session's deadline has passed."""


class Worker:
    def __init__(
        self, backend: Backend, timeout: float, quick: bool, forking: bool, door: socket | None
    ) -> None:
        """With `forking`, a fresh worker is, where possible, a fork taken after the import.

        With the `door` of a `SharedImport`, not even the first worker imports the framework.
        """
        self.backend, self.timeout, self.quick = backend, timeout, quick
        self._forking, self._door = forking and backend.forks_safely, door
        self._process: Process | None = None
        self._used = False
        self._lock = threading.Lock()
        self._aborted = False
        self.deadline = inf
        """On the monotonic clock. Unlike a timeout, it says nothing about the backend."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def start(self) -> Process:
        process = self._process
        if process is not None and (process.has_fork or not process.forks):
            return process
        timeout = self._within(max(self.timeout, START_TIMEOUT))
        try:
            if process is None:
                process = self._new_worker(timeout)
            else:
                process.fork(self.quick and self._forking, timeout)
        except (Died, Hung) as failure:
            self.close()
            self._keep_deadline()
            reason = str(failure) or f"no answer in {timeout:g} s"
            raise CannotStart(reason, isinstance(failure, _TrialRefused)) from None
        self._used = False
        return process

    def _new_worker(self, timeout: float) -> Process:
        process, facts = self._greeted(timeout)
        if process.forks:
            process.fork(self.quick and self._forking, timeout)
        if trial := self.backend.trial_call():
            process.send(*request_for([self.backend.fuse([trial])], False), timeout)
            if "error" in (reply := process.receive(timeout)[0]):
                raise _TrialRefused(one_line(reply["error"]))
        self.backend.facts = facts
        return process

    def _greeted(self, timeout: float) -> tuple[Process, dict[str, Any]]:
        if self._door:
            with suppress(Died):
                return self._started(partial(Copy, self._door), timeout)
            self.close()
            self._door = None
        return self._started(Spawned, timeout)

    def _started(self, start: Start, timeout: float) -> tuple[Process, dict[str, Any]]:
        launch = forking_launch(self.backend) if self._forking else self.backend.launch(self.quick)
        with self._lock:
            if self._aborted:
                raise Died("stopped")
            process = self._process = Process(launch, start)
        hello = process.greet(launch.setup, timeout)
        if "error" in hello:
            raise Died(one_line(hello["error"]))
        return process, hello["facts"]

    def _within(self, seconds: float) -> float:
        """As much of so long a wait as the deadline leaves."""
        self._keep_deadline()
        return min(seconds, self.deadline - monotonic())

    def _keep_deadline(self) -> None:
        if monotonic() >= self.deadline:
            raise OutOfTime

    def close(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process is not None:
            process.close()

    def abort(self) -> None:
        """From another thread: ends the worker, and keeps a new one from starting."""
        with self._lock:
            self._aborted = True
            if self._process is not None:
                self._process.kill()

    def freshen(self) -> None:
        """The next call goes to a worker that has run nothing else."""
        if self._used:
            self._end_calls()

    def use_settings(self, quick: bool) -> None:
        """For the calls from now on."""
        if quick != self.quick:
            self.quick = quick
            if self._forking:
                self._end_calls()
            else:
                self.close()

    @property
    def is_cheap_to_renew(self) -> bool:
        return self._forking

    def _end_calls(self) -> None:
        """Ends the process that makes the calls, and if that is a fork, keeps the worker."""
        if self._process is not None and self._process.forks:
            with suppress(Died, Hung):
                return self._process.end_fork(ENDING_TIMEOUT)
        self.close()
