"""Calls that a compiler can join into one."""

from helpers import case

from padcheck.core.trial import Prepared
from padcheck.core.verdict import judge

FUSED = [
    case("conv", [7], filter=3, stride=2),
    case("conv", [7], filter=3, grad="weights"),
    case("conv", [5], filter=2, grad="input"),
]


def fused_verdicts(session):
    prepared = [Prepared.of(made) for made in FUSED]
    _, calls = session.spell([(each.case, each.data) for each in prepared])
    outcomes = session.call_fused(list(calls.values()))
    return [judge(each.answer, outcome) for each, outcome in zip(prepared, outcomes, strict=True)]
