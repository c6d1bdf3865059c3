"""Ports for the layers that a backend gets wrong or can't spell, as the model has them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from padcheck.backends.model import Unreadable
from padcheck.core.case import Case
from padcheck.core.results import CaseResult, Port, Result
from padcheck.drivers.audit.plan import Merged, Plan
from padcheck.drivers.audit.twins import Ran
from padcheck.drivers.port.bias import with_a_bias
from padcheck.engine.workers.session import Session
from padcheck.engine.workers.team import Team

MOST_SIZES = 4
"""At which one port is tried, of those that the model gives. Each is at full size."""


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

    layer, form = merged.layers[0], merged.form._replace(whole=True)
    try:
        case = plan.cases.of(layer, form)
    except Unreadable as reason:
        return Port(None, f"No verified port: with all of its channels, {reason}.")
    names = layer.names._replace(node=layer.node)
    if form.fused and layer.before:
        names = names._replace(x=layer.before.names.x)
    cases = [case, *_with_other_settings(case, plan.sized_cases(replace(merged, form=form)))]
    case, *elsewhere = map(with_a_bias, cases) if names.b else cases
    port = port_for(case, session, names=names, elsewhere=elsewhere)
    if port.code and len(merged.nodes) > 1:
        whose = f"It is written for {layer.node}, so give any other its own names and channels."
        return port._replace(note=f"{port.note} {whose}")
    return port


def _with_other_settings(case: Case, at_sizes: Mapping[int, Case]) -> list[Case]:
    """The layer at other input sizes, if the model works any of its settings out from those."""
    others = {each.x_shape: each for each in at_sizes.values() if each.x_shape != case.x_shape}
    changed = [each for each in others.values() if each.settings() != case.settings()]
    return changed[:MOST_SIZES]
