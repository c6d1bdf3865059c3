"""A backend at work: its worker is started, fed, and replaced when a case kills it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from math import inf
from socket import socket
from time import monotonic
from typing import Any, Self

import numpy as np

from padcheck.backends.backend import Backend, Launch
from padcheck.backends.call import Call, Unsupported
from padcheck.backends.typed import CHAINS_IN_FLOAT32
from padcheck.core.case import Case
from padcheck.core.layer import Tensors
from padcheck.core.outcome import Outcome
from padcheck.core.text import one_line
from padcheck.engine.workers.memory import allowance
from padcheck.engine.workers.messages import Reply, outputs_in, refusal_in, remarked, request_for
from padcheck.engine.workers.process import Died, ForkDied, Hung, Process
from padcheck.engine.workers.starting import Copy, Start, spawned
from padcheck.engine.workers.stepwise import step_by_step

DEFAULT_TIMEOUT = 60.0
START_TIMEOUT = 120.0
ENDING_TIMEOUT = 2.0
CALLS_IN_A_REQUEST = 128
"""Those after a call that kills the worker must be sent again."""

Task = tuple[Case, Tensors]


def no_tick() -> None:
    """For work without a progress bar."""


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


class Session:
    def __init__(
        self,
        backend: Backend,
        timeout: float = DEFAULT_TIMEOUT,
        quick: bool = False,
        forking: bool = False,
        door: socket | None = None,
    ) -> None:
        """With `forking`, a fresh worker is, where possible, a fork taken after the import.

        With the `door` of a `SharedImport`, not even the first worker imports the framework.
        """
        self.backend, self.timeout, self.quick = backend, timeout, quick
        self._forking = forking and backend.forks_safely
        self._door = door
        self._process: Process | None = None
        self._beside: Session | None = None
        self._used = False
        self._lock = threading.Lock()
        self._aborted = False
        self.most_impulses = 64 if backend.slow else 2048
        """How many calls measuring one mismatch may take. A slow backend compiles for each."""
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
        return self._started(spawned, timeout)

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
        if self._beside is not None:
            self._beside.close()

    def beside(self, backend: Backend) -> Session:
        """The one session that ends with this one, for the same framework otherwise set."""
        if self._beside is None:
            self._beside = Session(backend, self.timeout)
        return self._beside

    def abort(self) -> None:
        """From another thread: ends the worker, and keeps a new one from starting."""
        with self._lock:
            self._aborted = True
            if self._process is not None:
                self._process.kill()
        if self._beside is not None:
            self._beside.abort()

    @contextmanager
    def as_for(self, *cases: Case) -> Iterator[None]:
        """A case's neighbours and ports have no call, and must keep the settings that it names."""
        usual = self.backend
        self.backend = usual.for_cases(cases)
        try:
            yield
        finally:
            self.backend = usual

    @contextmanager
    def without_measuring(self) -> Iterator[None]:
        usual, self.most_impulses = self.most_impulses, 0
        try:
            yield
        finally:
            self.most_impulses = usual

    def ask(self, case: Case, data: Tensors, alone: bool = False) -> Outcome:
        """With `alone`, in a worker that has run nothing else."""
        if alone:
            self.freshen()
        return self.run([(case, data)])[0]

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

    @contextmanager
    def waiting(self, timeout: float) -> Iterator[None]:
        usual, self.timeout = self.timeout, timeout
        try:
            yield
        finally:
            self.timeout = usual

    def run(
        self, trials: Sequence[Task], tick: Callable[[], None] = no_tick, in_order: bool = False
    ) -> list[Outcome]:
        """One native call for each trial. `tick` is called as each is settled."""
        has_chain = any(len(case.chain) > 1 for case, _ in trials)
        if has_chain and self.backend.takes_one_step_at_a_time:
            results = []
            for case, data in trials:
                results.append(self._step_by_step(case, data))
                tick()
            return results
        outcomes, calls = self.spell(trials)
        for _ in outcomes:
            tick()
        # A case with no output can corrupt a runtime's memory, so those come last.
        order = sorted(calls, key=lambda index: not (in_order or trials[index][0].has_output))
        for index, outcome in zip(order, self.call([calls[i] for i in order]), strict=True):
            outcomes[index] = outcome
            tick()
        return [outcomes[index] for index in range(len(trials))]

    def run_as_one(self, trials: Sequence[Task]) -> list[Outcome]:
        """As `run`, but in a single call if all have an output and none is refused."""
        if len(trials) > 1 and all(case.has_output and not case.is_chain for case, _ in trials):
            outcomes, calls = self.spell(trials)
            if len(calls) > 1 and (fused := self.call_fused(list(calls.values()))):
                outcomes.update(zip(calls, fused, strict=True))
                return [outcomes[index] for index in range(len(trials))]
        return self.run(trials)

    def _step_by_step(self, case: Case, data: Tensors) -> Outcome:
        if not case.is_chain:
            return self.ask(case, data)
        if case.dtype != "float32":
            return Outcome("unsupported", message=CHAINS_IN_FLOAT32, obstacle="unchecked")
        blanks = [(s, s.tensors_with(np.zeros(s.x_shape, np.float32))) for s in case.chain]
        if unsupported := self.spell(blanks)[0]:
            return unsupported[min(unsupported)]
        return step_by_step(case, data, self.ask)

    def spell(self, trials: Sequence[Task]) -> tuple[dict[int, Outcome], dict[int, Call]]:
        """By index: the trials that are unsupported, and the others' calls."""
        unsupported, calls = {}, {}
        for index, (case, data) in enumerate(trials):
            if isinstance(spelled := self.spell_one(case, data), Call):
                calls[index] = spelled
            else:
                unsupported[index] = spelled
        return unsupported, calls

    def spell_one(self, case: Case, data: Tensors) -> Call | Outcome:
        """The outcome is that of a case that is unsupported."""
        backend = self.backend
        if not backend.facts:
            self.start()
        spell = backend.spell_case if case.dtype == "float32" else backend.typed_call
        try:
            call = spell(case, data)
        except Unsupported as reason:
            return Outcome("unsupported", message=str(reason), obstacle=reason.obstacle)
        call.memory = allowance(case)
        return call

    def call(self, calls: Sequence[Call]) -> Iterator[Outcome]:
        sent = [self.backend.fuse([call]) for call in calls]
        replies = self._replies(sent, False, [call.memory for call in calls])
        for call, reply in zip(calls, replies, strict=True):
            if isinstance(reply, Outcome):
                yield remarked(reply, call)
            else:
                yield outputs_in(reply, [call], self.backend.precision)[0]

    def call_fused(self, calls: Sequence[Call]) -> list[Outcome] | None:
        """Two or more calls as one. None if that fails."""
        memory = max(call.memory for call in calls)
        (reply,) = self._replies([self.backend.fuse(calls)], True, [memory])
        if isinstance(reply, Outcome):
            return None
        return outputs_in(reply, calls, self.backend.precision)

    def _replies(
        self, calls: Sequence[Call], fused: bool, memory: Sequence[int]
    ) -> Iterator[Reply | Outcome]:
        done = 0
        while done < len(calls):
            process, patience = self.start(), self._within(self.timeout)
            stop = min(done + CALLS_IN_A_REQUEST, len(calls))
            try:
                process.send(*request_for(calls[done:stop], fused), patience)
                while done < stop and self._process is process:
                    patience = min(self.timeout, self.deadline - monotonic())
                    reply = process.receive(patience, memory[done], stop - done)
                    done, self._used = done + 1, True
                    if reply[0].get("restart"):
                        self.close()
                    yield refusal_in(reply[0]) or reply
            except Hung:
                self.close()
                self._keep_deadline()
                done += 1
                yield Outcome("timeout", message=f"no answer in {self.timeout:g} s")
            except Died as death:
                if not isinstance(death, ForkDied):
                    self.close()
                # An earlier call may have done the damage, so only a fresh worker's death counts.
                # A sweep confirms its findings alone, so it tries again only where many die.
                is_usual = process.forks and not self._forking
                if not self._used or (self.quick and not is_usual):
                    done += 1
                    yield Outcome("crash", message=one_line(str(death)))
