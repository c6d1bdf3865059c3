"""A backend at work: cases are spelled and sent, and a crash or a hang is an outcome too."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from socket import socket
from time import monotonic

import numpy as np

from padcheck.backends.backend import Backend
from padcheck.backends.call import Call, Unsupported
from padcheck.backends.typed import CHAINS_IN_FLOAT32
from padcheck.core.case import Case
from padcheck.core.layer import Tensors
from padcheck.core.outcome import Outcome
from padcheck.core.text import one_line
from padcheck.engine.workers.memory import allowance
from padcheck.engine.workers.messages import Reply, outputs_in, refusal_in, remarked, request_for
from padcheck.engine.workers.process import Died, ForkDied, Hung
from padcheck.engine.workers.stepwise import step_by_step
from padcheck.engine.workers.worker import Worker

DEFAULT_TIMEOUT = 60.0
CALLS_IN_A_REQUEST = 512
"""Those after a call that kills the worker must be sent again."""

Task = tuple[Case, Tensors]


def no_tick() -> None:
    """For work without a progress bar."""


class Session(Worker):
    def __init__(
        self,
        backend: Backend,
        timeout: float = DEFAULT_TIMEOUT,
        quick: bool = False,
        forking: bool = False,
        door: socket | None = None,
    ) -> None:
        super().__init__(backend, timeout, quick, forking, door)
        self._beside: Session | None = None
        self.most_impulses = 64 if backend.slow else 2048
        """How many calls measuring one mismatch may take. A slow backend compiles for each."""

    def close(self) -> None:
        super().close()
        if self._beside is not None:
            self._beside.close()

    def abort(self) -> None:
        super().abort()
        if self._beside is not None:
            self._beside.abort()

    def beside(self, backend: Backend) -> Session:
        """The one session that ends with this one, for the same framework otherwise set."""
        if self._beside is None:
            self._beside = Session(backend, self.timeout)
        return self._beside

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
            request, payload = request_for(calls[done : done + CALLS_IN_A_REQUEST], fused)
            stop = done + len(request["calls"])
            try:
                process.send(request, payload, patience)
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
