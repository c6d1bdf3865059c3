"""Runs cases on backends, each in its own worker, and judges the outcomes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from math import prod
from typing import NamedTuple

from padcheck.backends.registry import Selection
from padcheck.core.case import Case
from padcheck.core.fingerprint import fingerprint_of
from padcheck.core.layer import Answer, Tensors
from padcheck.core.outcome import Outcome
from padcheck.core.reading import Reading
from padcheck.core.results import EXPECT, BackendInfo, CaseResult, Output, Result, Run
from padcheck.core.trial import Trial
from padcheck.engine.diagnosis.inquiry import diagnose
from padcheck.engine.diagnosis.kinds import claim_for
from padcheck.engine.stated import stated_outcome
from padcheck.engine.workers.session import DEFAULT_TIMEOUT, CannotStart, Session, no_tick

EVIDENCE_CELLS = 2**16
CHUNK_CASES = 1000
CHUNK_CELLS = 2**23
"""Cases go through in chunks, so that only one chunk's tensors are in memory."""


class Prepared(NamedTuple):
    case: Case
    data: Tensors
    answer: Answer | None

    @classmethod
    def of(cls, case: Case) -> Prepared:
        data = case.tensors()
        return cls(case, data, case.answer(data))

    def reference(self) -> Output | None:
        return None if self.answer is None else Output.of_reference(self.case, self.answer)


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


def run_cases(
    cases: Sequence[Case],
    selection: Selection,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    tick: Callable[[], None] = no_tick,
) -> Run:
    """`tick` is called once for each case on each backend."""
    sessions = [Session(backend, timeout) for backend in selection.backends]
    infos = [BackendInfo(b.name, named=b.name in selection.named) for b in selection.backends]
    with threads_for(sessions, jobs) as pool:
        results = run_in_sessions(cases, sessions, infos, pool, tick)
    return Run(results, infos, selection.left_out)


def run_in_sessions(
    cases: Sequence[Case],
    sessions: Sequence[Session],
    infos: Sequence[BackendInfo],
    pool: ThreadPoolExecutor,
    tick: Callable[[], None],
    close: bool = True,
) -> list[CaseResult]:
    """Fills in `infos`. With `close`, each worker ends as soon as it has run the last case."""
    results: list[CaseResult] = []
    for chunk in _chunks(cases):
        last = close and len(results) + len(chunk) == len(cases)
        prepared = [Prepared.of(case) for case in chunk]
        running = [
            pool.submit(_run_backend, session, info, prepared, last, tick)
            for session, info in zip(sessions, infos, strict=True)
        ]
        references = [each.reference() for each in prepared]
        stated = [list(stated_results(each)) for each in prepared]
        columns = [column for future in running if (column := future.result())]
        for index, case in enumerate(chunk):
            live = [column[index] for column in columns]
            results.append(CaseResult(case, references[index], live + stated[index]))
    return results


def _chunks(cases: Sequence[Case]) -> Iterator[list[Case]]:
    chunk: list[Case] = []
    cells = 0
    for case in cases:
        chunk.append(case)
        cells += prod(case.shape) + abs(prod(case.y_shape)) + prod(case.w_shape or ())
        if len(chunk) == CHUNK_CASES or cells > CHUNK_CELLS:
            yield chunk
            chunk, cells = [], 0
    if chunk:
        yield chunk


def _run_backend(
    session: Session,
    info: BackendInfo,
    chunk: list[Prepared],
    last: bool,
    tick: Callable[[], None],
) -> list[Result]:
    if info.failure:
        return []
    try:
        outcomes = session.run([(each.case, each.data) for each in chunk], tick)
        info.version = session.backend.facts["version"] or None
        info.settings = session.backend.settings()
        pairs = zip(chunk, outcomes, strict=True)
        return [result_of(info.name, each, outcome, session) for each, outcome in pairs]
    except CannotStart as failure:
        info.failure = str(failure)
        return []
    finally:
        if last:
            session.close()


def stated_results(prepared: Prepared) -> Iterator[Result]:
    case, _, answer = prepared
    if case.expect is not None:
        yield result_of(EXPECT, prepared, stated_outcome(case, answer, case.expect), None)
    for label, stated in case.observed.items():
        result = result_of(label, prepared, stated_outcome(case, answer, stated), None)
        result.recorded = True
        yield result


def result_of(name: str, prepared: Prepared, outcome: Outcome, session: Session | None) -> Result:
    """Judges an outcome, and diagnoses a mismatch. `session` is None for stated output."""
    result = Result.judged(name, prepared.case, prepared.answer, outcome)
    if result.is_mismatch:
        ask, backend = (session.ask, session.backend) if session else (None, None)
        case, data, answer = prepared
        mismatch = Trial(case, data, answer, outcome)
        diagnosis = diagnose(mismatch, ask)
        result.explain(diagnosis, claim_for(backend, case, diagnosis))
        theirs = Reading((), diagnosis.layer, "").answer(case, data) if diagnosis.layer else None
        result.fingerprint = fingerprint_of(answer, outcome, theirs)
        if data.x.size + abs(prod(case.y_shape)) + prod(case.w_shape or ()) <= EVIDENCE_CELLS:
            result.adapter, result.evidence = backend, mismatch
    return result
