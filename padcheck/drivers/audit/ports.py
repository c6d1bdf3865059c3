"""Ports for the layers that a backend gets wrong or can't spell, as the model has them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from padcheck.backends.model import Unreadable
from padcheck.core.case import Case
from padcheck.core.results import CaseResult, Port, Result
from padcheck.drivers.audit.plan import Merged, Plan
from padcheck.drivers.audit.twins import Ran
from padcheck.engine.workers.session import Session
from padcheck.engine.workers.team import Team


def with_ports(plan: Plan, ran: Sequence[Ran], team: Team) -> list[CaseResult]:
    def ports_on(session: Session) -> dict[str, Port]:
        name = session.backend.name
        return {
            merged.name: _port(plan, merged, session)
            for merged, each in ran
            if any(result.backend == name and result.verdict != "ok" for result in each.results)
        }

    ports = dict(team.each(ports_on))

    def ported(name: str, result: Result) -> Result:
        port = ports.get(result.backend, {}).get(name)
        return replace(result, hazard=result.hazard._replace(port=port))

    return [
        replace(each, results=[ported(merged.name, result) for result in each.results])
        for merged, each in ran
    ]


def _port(plan: Plan, merged: Merged, session: Session) -> Port:
    """For the first of the layers, with its own channels, groups and names."""
    from padcheck.drivers.port.search import port_for  # Slow to import, and most audits need none.

    layer = merged.layers[0]
    try:
        case = plan.cases.of(layer, merged.form._replace(whole=True))
    except Unreadable as reason:
        return Port(None, f"with all of its channels, {reason}")
    names = layer.names._replace(node=layer.node)
    if merged.form.fused and layer.before:
        names = names._replace(x=layer.before.names.x)
    return port_for(with_a_bias(case) if names.b else case, session, names=names)


def with_a_bias(case: Case) -> Case:
    """A call's is zero, which a port would leave out."""
    *earlier, last = case.chain
    if last.w_shape is None:
        return case
    bias = [channel % 7 + 1 for channel in range(last.y_shape[1])]
    last = last.changed(bias=bias).read_from(last.call)
    return case.changed(steps=(*earlier, last)).read_from(case.call) if case.is_chain else last
