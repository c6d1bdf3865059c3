"""Reads a model, and runs its layers with each framework started once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from padcheck.backends.model_files import load_model, refusing
from padcheck.backends.registry import Selection
from padcheck.core.errors import BadInput
from padcheck.core.results import CaseResult, Hazard, Port, Result
from padcheck.core.run import Run
from padcheck.drivers.audit.inputs import Images, Shapes, fixed_shapes, given_shapes, images_of
from padcheck.drivers.audit.plan import Merged, Plan
from padcheck.drivers.audit.survey import (
    Verdicts,
    distinct_cases,
    first_worse_size,
    sizes_of,
    survey,
)
from padcheck.drivers.port.search import port_for
from padcheck.drivers.run import run_on_team
from padcheck.engine.workers.session import DEFAULT_TIMEOUT, Session, no_tick
from padcheck.engine.workers.team import Team, team_of


@dataclass(frozen=True)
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
    plan = audit.plan
    with team_of(selection.backends, jobs, timeout) as team:
        results = _run_layers(plan.merged, team, tick)
        if audit.sizes:
            surveys = dict(team.each(lambda session: survey(plan.merged, session, tick)))
            results = list(_with_sizes(plan, results, surveys, team))
        ports = dict(team.each(partial(_ports, results)))
    results = [_with_ports(each, ports) for each in results]
    incomplete = None if results else f"{audit.path}: none of its layers could be read"
    infos = selection.infos(team.failures)
    return Run(results, infos, selection.left_out, plan.unread, incomplete=incomplete)


def _run_layers(layers: Sequence[Merged], team: Team, tick: Callable[[], None]) -> list[CaseResult]:
    results = run_on_team([each.case for each in layers], team, tick, close=False)
    return [
        replace(result, nodes=each.nodes, input_size=each.input_size)
        for result, each in zip(results, layers, strict=True)
    ]


def _with_sizes(
    plan: Plan, results: list[CaseResult], surveys: Mapping[str, list[Verdicts]], team: Team
) -> Iterator[CaseResult]:
    """A hazard that only other sizes set off gets a case, and with it a cause and a port."""
    for index, (merged, own) in enumerate(zip(plan.merged, results, strict=True)):
        verdicts = {backend: each[index] for backend, each in surveys.items()}
        worse = {first_worse_size(verdicts.get(r.backend, {}), r.verdict) for r in own.results}
        resized = [plan.at_size(merged, size) for size in sorted(filter(None, worse))]
        for each in [own, *_run_layers(resized, team, no_tick)]:
            yield replace(each, results=[_sized(result, verdicts) for result in each.results])


def _sized(result: Result, verdicts: Mapping[str, Verdicts]) -> Result:
    if result.verdict == "ok" or result.backend not in verdicts:
        return result
    return replace(result, hazard=Hazard(sizes=sizes_of(verdicts[result.backend])))


def _ports(results: Sequence[CaseResult], session: Session) -> dict[str, Port]:
    """By case name, for the layers that this backend gets wrong or can't spell."""
    return {
        each.case.name: port_for(each.case, session)
        for each in results
        if any(r.backend == session.backend.name and r.verdict != "ok" for r in each.results)
    }


def _with_ports(each: CaseResult, ports: Mapping[str, Mapping[str, Port]]) -> CaseResult:
    def ported(result: Result) -> Result:
        port = ports.get(result.backend, {}).get(each.case.name)
        return replace(result, hazard=result.hazard._replace(port=port))

    return replace(each, results=[ported(result) for result in each.results])
