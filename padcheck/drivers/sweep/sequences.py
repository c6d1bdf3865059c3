"""Finds the calls that must come first, for a case that fails in a sweep and is right alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from math import inf

from padcheck.backends.backend import Backend
from padcheck.core.case import Case, Keys
from padcheck.core.diagnosis import EARLIER_CALLS, UNSETTLED, Diagnosis
from padcheck.core.fingerprint import fingerprint_of
from padcheck.core.results import Explanation, Origin, Result
from padcheck.core.trial import Trial
from padcheck.core.verdict import MISMATCHES
from padcheck.drivers.sweep.boundary import neighbours
from padcheck.drivers.sweep.order import cases_with
from padcheck.engine.compare import compared
from padcheck.engine.judge import run_trial
from padcheck.engine.workers.session import Session

MOST_NEIGHBOURS = 4
MOST_TRIES = 24
"""In cutting a long sequence down. Each try needs a fresh worker."""
MOST_COMPILED_CALLS = 512
"""In all of those tries, where each call is compiled. That is enough to find one among 256."""


def after(earlier: Sequence[Case], case: Case, session: Session) -> Trial | None:
    """The case's trial in a worker that has run only those, if it is then wrong."""
    session.freshen()
    *_, outcome = session.run([(each, each.tensors()) for each in (*earlier, case)], in_order=True)
    data = case.tensors()
    trial = Trial(case, data, case.answer(data), outcome)
    return trial if trial.verdict in MISMATCHES else None


def result_after(earlier: Sequence[Case], trial: Trial, backend: Backend) -> Result:
    """It keeps no evidence, since a script that made this call alone would pass."""
    case, *others = earlier
    before = "the same call" if case == trial.case else "one other call"
    if others:
        before = f"{len(earlier):,} other calls"
    sentence = f"the result depends on earlier calls: it is right alone, and wrong after {before}"
    origin = Origin(backend.code_base, backend.op_name(trial.case.chain[-1]), backend.built_on)
    fingerprint = fingerprint_of(trial.answer, trial.outcome, None)
    diagnosis = Diagnosis((EARLIER_CALLS,), sentence)
    explanation = Explanation(diagnosis, UNSETTLED, fingerprint, origin=origin)
    return Result(backend.name, compared(trial), explanation)


def shortest_sequence(case: Case, history: Sequence[Case], session: Session) -> list[Case] | None:
    """`history` is what came before the case in the sweep."""
    if run_trial(case, session, alone=True).verdict != "ok":
        return None
    for one in _likely_calls(case):
        if after([one], case, session):
            return [one]
    return _cut_down(list(history), case, session) if after(history, case, session) else None


def _likely_calls(case: Case) -> Iterator[Case]:
    """Kernels keep buffers and packed weights by shape, and a workspace as large as any call."""
    other_numbers: list[Keys] = [
        {"input": None, "weights": None},
        {"input": "ramp", "weights": "ramp"},
    ]
    if case.w_shape is None:
        other_numbers = [{"input": None}, {"input": "ramp"}]
    alike = (each for each in cases_with(case, other_numbers) if each != case)
    larger = (each for each in neighbours(case) if each.total_cells > case.total_cells)
    return chain([case], alike, islice(larger, MOST_NEIGHBOURS))


def _cut_down(earlier: list[Case], case: Case, session: Session) -> list[Case]:
    """Leaves out halves, then quarters, and so on, for as long as the case is still wrong."""
    length, tries = len(earlier) // 2, MOST_TRIES
    calls = MOST_COMPILED_CALLS if session.backend.compiles else inf
    while length:
        for start in range(0, len(earlier), length):
            fewer = earlier[:start] + earlier[start + length :]
            tries, calls = tries - 1, calls - len(fewer)
            if min(tries, calls) < 0:
                return earlier
            if after(fewer, case, session):
                earlier, length = fewer, min(length, len(fewer) // 2)
                break
        else:
            length //= 2
    return earlier
