"""Joins layers that are written differently, mean the same, and go wrong in the same way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from padcheck.core.results import CaseResult
from padcheck.drivers.audit.plan import Merged, Plan


class Ran(NamedTuple):
    merged: Merged
    each: CaseResult


def with_twins_joined(plan: Plan, ran: Sequence[Ran]) -> list[Ran]:
    """So a baseline has one entry for them, however each spells its defaults or its scale."""
    groups: dict[object, list[Ran]] = {}
    for one in ran:
        groups.setdefault(_likeness(plan, one) if one.each.mismatches else id(one), []).append(one)
    return [_joined(plan, *group) for group in groups.values()]


def _likeness(plan: Plan, one: Ran) -> object:
    meaning = plan.case(one.merged).meaning() | {"quant": None}
    results = [(r.backend, r.verdict, r.causes, r.hazard.sizes) for r in one.each.results]
    return repr((meaning, one.merged.input_size, results))


def _joined(plan: Plan, first: Ran, *others: Ran) -> Ran:
    if not others:
        return first
    layers = tuple(layer for one in (first, *others) for layer in one.merged.layers)
    merged = replace(first.merged, layers=layers)
    return Ran(merged, replace(first.each, case=plan.named_case(merged), nodes=merged.nodes))
