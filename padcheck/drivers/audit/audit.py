"""Reads a model, and runs its layers with each framework started once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from padcheck.backends.model_files import load_model, refusing
from padcheck.backends.registry import Selection
from padcheck.core.errors import BadInput
from padcheck.core.results import BackendInfo, CaseResult, Result, Run
from padcheck.drivers.audit.inputs import Images, Shapes, fixed_shapes, given_shapes, images_of
from padcheck.drivers.audit.plan import Merged, Plan
from padcheck.drivers.audit.survey import (
    Verdicts,
    distinct_cases,
    first_worse_size,
    sizes_of,
    survey,
)
from padcheck.drivers.run import run_in_sessions, threads_for
from padcheck.engine.workers.session import DEFAULT_TIMEOUT, CannotStart, Session, no_tick


@dataclass
class Audit:
    """A model that has been read, and is ready to run."""

    path: Path
    shapes: Shapes
    plan: Plan
    sizes: range | None
    images: Images | None
    """What `sizes` applies to."""

    @property
    def steps(self) -> int:
        """For each backend."""
        return len(self.plan.merged) + len(distinct_cases(self.plan.merged))


def read_audit(
    path: Path, shapes: Sequence[str] = (), sizes: range | None = None, keep_channels: bool = False
) -> Audit:
    """`shapes` are as --shape takes them. No framework starts."""
    model = load_model(path)
    fixed = fixed_shapes(model, given_shapes(model.inputs, shapes), sizes)
    images = images_of(model, fixed) if sizes else None
    with refusing(path):
        layers = model.layers(fixed)
        if not layers.read and not layers.unread:
            raise BadInput(f"{path}: has no conv, pool, pad or resize layer, so nothing to audit")
        at_sizes = {size: model.layers(images.at(fixed, size)) for size in sizes or () if images}
    return Audit(path, fixed, Plan(layers, at_sizes, keep_channels), sizes, images)


def run_audit(
    audit: Audit,
    selection: Selection,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    tick: Callable[[], None] = no_tick,
) -> Run:
    sessions = [Session(backend, timeout) for backend in selection.backends]
    infos = [BackendInfo(b.name, named=b.name in selection.named) for b in selection.backends]
    with threads_for(sessions, jobs) as pool:

        def run(merged: Sequence[Merged], tick: Callable[[], None]) -> list[CaseResult]:
            cases = [each.case for each in merged]
            results = run_in_sessions(cases, sessions, infos, pool, tick, close=False)
            for result, each in zip(results, merged, strict=True):
                result.nodes = each.nodes
            return results

        def on_each_backend(work: Callable[[Session], None]) -> None:
            list(pool.map(_unless_stopped, [work] * len(sessions), sessions, infos))

        results = run(audit.plan.merged, tick)
        if audit.sizes:
            surveys: dict[str, list[Verdicts]] = {}

            def add_survey(session: Session) -> None:
                surveys[session.backend.name] = survey(audit.plan.merged, session, tick)

            on_each_backend(add_survey)
            results = _with_sizes(audit.plan, results, surveys, lambda more: run(more, no_tick))
        on_each_backend(lambda session: _add_ports(results, session))
    incomplete = None if results else f"{audit.path}: none of its layers could be read"
    return Run(results, infos, selection.left_out, audit.plan.unread, incomplete=incomplete)


def _unless_stopped(work: Callable[[Session], None], session: Session, info: BackendInfo) -> None:
    try:
        if not info.failure:
            work(session)
    except CannotStart as failure:
        info.failure = str(failure)


def _with_sizes(
    plan: Plan,
    results: list[CaseResult],
    surveys: dict[str, list[Verdicts]],
    run: Callable[[list[Merged]], list[CaseResult]],
) -> list[CaseResult]:
    """A hazard that only other sizes set off gets a case, and with it a cause and a port."""
    extended = []
    for index, (merged, own) in enumerate(zip(plan.merged, results, strict=True)):
        verdicts = {backend: each[index] for backend, each in surveys.items()}
        worse = {first_worse_size(verdicts.get(r.backend, {}), r.verdict) for r in own.results}
        for each in [
            own,
            *run([plan.at_size(merged, size) for size in sorted(filter(None, worse))]),
        ]:
            extended.append(each)
            for result in each.results:
                if _is_hazard(result) and result.backend in verdicts:
                    result.sizes = sizes_of(verdicts[result.backend])
    return extended


def _is_hazard(result: Result) -> bool:
    return result.verdict != "ok"


def _add_ports(results: Sequence[CaseResult], session: Session) -> None:
    for each in results:
        for result in each.results:
            if result.backend == session.backend.name and _is_hazard(result):
                from padcheck.drivers.port.search import port_for

                result.port = port_for(each.case, session)
