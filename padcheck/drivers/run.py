"""Runs cases on backends, each in its own worker, and judges the outcomes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from padcheck.backends.backend import DEFAULT_OPSET
from padcheck.backends.registry import Selection, one_for_each_framework
from padcheck.core.case import Case
from padcheck.core.pasted import pasted_frameworks
from padcheck.core.results import CaseResult, Output, Result
from padcheck.core.run import Run
from padcheck.core.trial import Prepared
from padcheck.engine.judge import result_of, stated_results
from padcheck.engine.workers.session import DEFAULT_TIMEOUT, Session, no_tick
from padcheck.engine.workers.team import Team, team_of

CHUNK_CASES = 1000
CHUNK_CELLS = 2**23
"""Cases go through in chunks, so that only one chunk's tensors are in memory."""


def run_cases(
    cases: Sequence[Case],
    selection: Selection,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    tick: Callable[[], None] = no_tick,
) -> Run:
    """`tick` is called once for each case on each backend."""
    with team_of(selection.backends, jobs, timeout) as team:
        results = run_on_team(cases, team, tick)
    infos = selection.for_cases(cases).infos(team.failures)
    return Run(results, infos, selection.left_out, absent=_absent_frameworks(cases, selection))


def _absent_frameworks(cases: Sequence[Case], selection: Selection) -> dict[str, str]:
    pasted = set(pasted_frameworks(cases))
    own = [each for each in selection.backends if not each.is_plug_in]
    absent = pasted - {name for each in own for name in (each.framework, each.guest_framework)}
    spares = one_for_each_framework(DEFAULT_OPSET) if absent else []
    return {each.framework: each.name for each in spares if each.framework in absent}


def run_on_team(
    cases: Sequence[Case], team: Team, tick: Callable[[], None], close: bool = True
) -> list[CaseResult]:
    """With `close`, each worker ends as soon as it has run the last case."""
    results: list[CaseResult] = []
    for chunk in _chunks(cases):
        last = close and len(results) + len(chunk) == len(cases)
        prepared = [Prepared.of(case) for case in chunk]
        running = team.each(partial(_run_backend, chunk=prepared, last=last, tick=tick))
        references = [Output.of_reference(each.case, each.answer) for each in prepared]
        stated = [list(stated_results(each)) for each in prepared]
        columns = [column for _, column in running]
        for index, case in enumerate(chunk):
            live = [column[index] for column in columns]
            results.append(CaseResult(case, references[index], live + stated[index]))
    return results


def with_stated(case: Case, *live: Result) -> CaseResult:
    """For results that came from one session: adds those of the case's `expect` and `observed`."""
    prepared = Prepared.of(case)
    reference = Output.of_reference(case, prepared.answer)
    return CaseResult(case, reference, [*live, *stated_results(prepared)])


def _chunks(cases: Sequence[Case]) -> Iterator[list[Case]]:
    chunk: list[Case] = []
    cells = 0
    for case in cases:
        chunk.append(case)
        cells += case.total_cells
        if len(chunk) == CHUNK_CASES or cells > CHUNK_CELLS:
            yield chunk
            chunk, cells = [], 0
    if chunk:
        yield chunk


def _run_backend(
    session: Session, chunk: list[Prepared], last: bool, tick: Callable[[], None]
) -> list[Result]:
    try:
        outcomes = session.run([(each.case, each.data) for each in chunk], tick)
        trials = map(Prepared.ending_in, chunk, outcomes)
        return [result_of(session.backend.name, trial, session) for trial in trials]
    finally:
        if last:
            session.close()
