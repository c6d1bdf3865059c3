"""Runs a model's layers, with each framework started once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace

from padcheck.backends.registry import Selection
from padcheck.core.results import Hazard, Result
from padcheck.core.run import Run
from padcheck.core.text import counted
from padcheck.drivers.audit.choices import Chooser
from padcheck.drivers.audit.plan import Merged, Plan
from padcheck.drivers.audit.ports import with_ports
from padcheck.drivers.audit.reading import Audit, read_audit
from padcheck.drivers.audit.survey import Judge, Verdicts, first_worse_size, sizes_of
from padcheck.drivers.audit.twins import Ran, with_twins_joined
from padcheck.drivers.run import run_on_team
from padcheck.engine.workers.session import DEFAULT_TIMEOUT, Session, no_tick
from padcheck.engine.workers.team import Team, team_of

__all__ = ["Audit", "audit_on", "read_audit", "run_audit"]


def run_audit(
    audit: Audit,
    selection: Selection,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    tick: Callable[[], None] = no_tick,
    require_all: bool = False,
) -> Run:
    with team_of(selection.backends, jobs, timeout) as team:
        return audit_on(team, audit, selection, tick, require_all)


def audit_on(
    team: Team, audit: Audit, selection: Selection, tick: Callable[[], None], require_all: bool
) -> Run:
    plan, judge = audit.plan, Judge(team)
    chooser = Chooser(plan, judge, {*selection.named, audit.own_backend})
    ran = _run_layers(plan, chooser.chosen(), team, tick)
    if audit.about.sizes:
        ran = [each for own in ran for each in _with_sizes(plan, own, judge, team, tick)]
    ran = with_twins_joined(plan, ran)
    results = with_ports(plan, ran, team)
    about = audit.about._replace(
        notes=(*audit.about.notes, *chooser.notes()),
        former_names=plan.former_names(each.merged for each in ran),
    )
    infos = selection.for_cases([each.case for each in results]).infos(team.failures)
    run = Run(results, infos, selection.left_out, plan.unread, audited=about)
    return replace(run, incomplete=_shortfall(run, require_all))


def _shortfall(run: Run, require_all: bool) -> str | None:
    assert run.audited
    if not run.cases and not run.audited.stops:
        return f"{run.audited.model}: none of its layers could be read"
    if require_all and (lacking := run.audited.layers - run.layers_compared):
        return f"--require-all: {counted(lacking, 'layer was', 'layers were')} not compared"
    return None


def _run_layers(
    plan: Plan, layers: Sequence[Merged], team: Team, tick: Callable[[], None]
) -> list[Ran]:
    cases = list(map(plan.named_case, layers))
    list(team.each(Session.start))
    with ExitStack() as settings:
        for session in team.sessions:  # The model's opset is then the usual one, and no remark.
            settings.enter_context(session.as_for(*cases))
        results = run_on_team(cases, team, tick, close=False)
    ran = []
    for merged, each in zip(layers, results, strict=True):
        own = [result for result in each.results if result.backend not in merged.not_on]
        each = replace(each, results=own, nodes=merged.nodes, input_size=merged.input_size)
        ran.append(Ran(merged, each))
    return ran


def _with_sizes(
    plan: Plan, own: Ran, judge: Judge, team: Team, tick: Callable[[], None]
) -> Iterator[Ran]:
    """A mismatch that only other sizes set off gets a case, and with it a cause and a port."""
    verdicts = judge.by_size(plan.sized_cases(own.merged), tick)
    worse = {first_worse_size(verdicts.get(r.backend, {}), r.verdict) for r in own.each.results}
    resized = [plan.at_size(own.merged, size) for size in sorted(filter(None, worse))]
    for merged, each in [own, *_run_layers(plan, resized, team, no_tick)]:
        results = [_sized(result, verdicts.get(result.backend)) for result in each.results]
        yield Ran(merged, replace(each, results=results))


def _sized(result: Result, verdicts: Verdicts | None) -> Result:
    if result.verdict == "ok" or not verdicts:
        return result
    return replace(result, hazard=Hazard(sizes=sizes_of(verdicts)))
