"""Many kernels in one worker, since starting a worker takes longer than testing a kernel."""

from collections import defaultdict
from functools import cache

from helpers import KERNELS

from padcheck.backends.kernel.adapter import Kernel
from padcheck.core.traits import trait_words
from padcheck.drivers.sweep.checker import Check, Checker
from padcheck.drivers.sweep.confirm import Care, Confirmer
from padcheck.drivers.sweep.reduce import reduce_subject
from padcheck.drivers.sweep.space import Space
from padcheck.drivers.sweep.sweep import CHUNK_CASES
from padcheck.drivers.sweep.tally import Tally
from padcheck.engine.workers.session import Session

space_of = cache(Space)


class AnyKernel(Kernel):
    """Calls whichever of its file's functions `function` names at the time."""

    forks_safely = True

    def spell(self, case, data):
        call = super().spell(case, data)
        call.code = f"kernel = module.{self.function}\n{call.code}"
        return call


class KeptWorkers:
    """A closed session's worker waits for the next session of the same kernel."""

    def __init__(self):
        self.idle, self.lent = defaultdict(list), {}

    def serve_sessions(self, monkeypatch):
        start, close = Session.start, Session.close

        def start_or_reuse(session):
            if session._process or getattr(session.backend, "path", None) != KERNELS:
                return start(session)
            idle = self.idle[repr((session.backend.launch(session.quick), session._forking))]
            try:
                session._process, session.backend.facts = idle.pop()
                session._used = False
                start(session)
            except IndexError:
                start(session)
            self.lent[session] = idle
            return session._process

        def keep(session):
            if (idle := self.lent.pop(session, None)) is not None and not session._aborted:
                idle.append((session._process, session.backend.facts))
                session._process = None
            close(session)

        monkeypatch.setattr(Session, "start", start_or_reuse)
        monkeypatch.setattr(Session, "close", keep)

    def end(self):
        for idle in self.idle.values():
            for process, _ in idle:
                process.close()


def session_for(path, first):
    """What the worker learns of `first`, such as its `grad`, must hold for all of the kernels."""
    return Session(AnyKernel("mine", path=path, function=first), forking=True)


def findings_in(session, function, ranges, chunks=None, shrinks=True):
    """A sweep's two stages, checking and confirming. By default, on all of the ranges."""
    session.backend.function = function
    space, tally = space_of(ranges), Tally()
    checker = Checker(space, [session])
    for chunk in chunks or space.chunks(CHUNK_CASES):
        tally.merge(checker.check(Check((), chunk)))
    assert tally.not_started == {}
    confirmer = Confirmer(session, Care.FULL if shrinks else Care.ALONE, space)
    return [
        finding
        for subject in sorted({subject for subject, _ in tally.failures})
        for finding in reduce_subject(subject, tally, confirmer, trait_words()).findings
    ]
