"""Many kernels in one worker, since starting a worker takes longer than testing a kernel."""

from padcheck.backends.kernel.adapter import Kernel
from padcheck.core.traits import trait_words
from padcheck.drivers.sweep.batching import Batcher
from padcheck.drivers.sweep.checker import Checker, Plan
from padcheck.drivers.sweep.confirm import Confirmer
from padcheck.drivers.sweep.findings import reduce_subject
from padcheck.drivers.sweep.sweep import CHUNK_CASES
from padcheck.drivers.sweep.tally import Tally
from padcheck.engine.workers.session import Session


class AnyKernel(Kernel):
    """Calls whichever of its file's functions `function` names at the time."""

    forks_safely = True

    def spell(self, case, data):
        call = super().spell(case, data)
        call.code = f"kernel = module.{self.function}\n{call.code}"
        return call


def session_for(path, first):
    """What the worker learns of `first`, such as its `grad`, must hold for all of the kernels."""
    return Session(AnyKernel("mine", path=path, function=first), forking=True)


def findings_in(session, function, ranges, chunks=None, shrinks=True):
    """A sweep's two stages, checking and confirming. By default, on all of the ranges."""
    session.backend.function = function
    checker, tally = Checker(Plan(ranges, [], session.timeout, None)), Tally()
    checker.batchers.append(Batcher(session))
    for chunk in chunks or checker.space.chunks(CHUNK_CASES):
        tally.merge(checker.check(chunk))
    assert tally.not_started == {}
    prove = Confirmer(session, shrinks).prove
    return [
        finding
        for subject in sorted({subject for subject, _ in tally.failures})
        for finding in reduce_subject(subject, tally, prove, trait_words()).findings
    ]
