"""Groups mismatches into faults. docs/causes.md states the rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import prod
from typing import NamedTuple

from padcheck.core.diagnosis import LOW_PRECISION, UNKNOWN
from padcheck.core.faults import BY_HARM, Fault, Sighting
from padcheck.core.results import CaseResult
from padcheck.core.text import without_numbers
from padcheck.core.verdict import Kind
from padcheck.drivers.fault_titles import fault_title
from padcheck.ops.registry import code_of, family_of
from padcheck.ops.titles import title_of

_BY_BLAME: tuple[Kind, ...] = ("bug", "unspecified", "convention")


class _Rule(NamedTuple):
    """What is wrong, and in which part of a code base."""

    code: str
    causes: tuple[str, ...]
    rivals: tuple[str, ...] = ()
    signs: tuple[str, ...] = ()
    """Where the cause names no rule: what else two mismatches must share to count as one fault."""


_Groups = dict[tuple[str, _Rule], list[Sighting]]
"""By code base and rule."""


def faults_in(cases: Iterable[CaseResult], only_news: bool = False) -> list[Fault]:
    """Silent wrong values first, then wrong shapes, crashes, refusals and conventions."""
    # Each type has kernels of its own, so one rule that is wrong in two types is two faults.
    by_type: dict[str, _Groups] = defaultdict(lambda: defaultdict(list))
    for each in cases:
        for result in each.mismatches:
            if result.is_live and (result.is_news or not only_news):
                sighting = Sighting(each, result)
                key = sighting.origin.code_base, _rule_of(sighting)
                by_type[each.case.dtype][key].append(sighting)
    faults = [
        _fault(code_base, sightings)
        for groups in by_type.values()
        for (code_base, _), group in _with_passed_on_joined(_with_doubtful_joined(groups)).items()
        for sightings in _by_kind(group)
    ]
    return sorted(faults, key=_place)


def _rule_of(sighting: Sighting) -> _Rule:
    case, result, cause = sighting.case, sighting.result, sighting.cause
    if cause == LOW_PRECISION:  # One choice of type lies behind every op's rounding.
        return _Rule("", result.causes)
    if title_of(cause, case.op):
        return _Rule(code_of(case, cause), result.causes, result.other_causes)
    if result.output is None and result.comparison.message and result.verdict != "timeout":
        said = without_numbers(result.comparison.message)
        return _Rule(family_of(case), (cause,), signs=(result.verdict, said))
    if cause != UNKNOWN and result.gist:
        return _Rule(family_of(case), (cause,), signs=(result.gist,))
    if result.claim and not result.claim.cause and not case.grad:
        # It is a result that no reading allows, such as NaN.
        return _Rule(family_of(case), (cause,), signs=(result.backend, result.claim.says))
    signs = result.backend, case.grad or "", result.verdict, result.gist
    return _Rule(case.op, (cause,), signs=signs)


def _with_doubtful_joined(groups: _Groups) -> _Groups:
    """A result with rival causes, or with two together, adds nothing if others show each alone."""
    alone = {(base, rule.causes) for base, rule in groups if not rule.rivals}
    joined: _Groups = defaultdict(list)
    for (base, rule), sightings in groups.items():
        first = rule.causes[:1] if all((base, (c,)) in alone for c in rule.causes) else ()
        for each in sightings:
            plain = (_Rule(code_of(each.case, c), (c,)) for c in (*first, *rule.rivals))
            joined[base, next((r for r in plain if (base, r) in groups), rule)].append(each)
    return joined


def _with_passed_on_joined(groups: _Groups) -> _Groups:
    """A wrapper's fault is its host's, unless it shows it on a host that doesn't have it."""
    bases = {base for base, _ in groups}
    joined: _Groups = defaultdict(list)
    for (base, rule), sightings in groups.items():
        hosts = {each.origin.built_on for each in sightings} & bases
        is_passed_on = all((host, rule) in groups for host in hosts)
        for each in sightings:
            host = each.origin.built_on
            joined[host if is_passed_on and host in hosts else base, rule].append(each)
    return joined


def _by_kind(group: Sequence[Sighting]) -> Iterator[list[Sighting]]:
    """A rule that is a bug on some cases is one on all, but it is never excused as a convention.

    Where the docs make a bug of it in one family of ops and leave it open in another, those are two
    faults.
    """
    settled = list(filter(_is_settled, group))
    # A gradient may be a bug for no other reason than that the forward pass does otherwise.
    bugs = {family_of(s.case) for s in settled if s.kind == "bug" and not s.case.grad}
    gradient_bugs = {family_of(s.case) for s in settled if s.kind == "bug"}
    left_open = {family_of(s.case) for s in settled if s.kind == "unspecified"}
    by_kind: dict[Kind, list[Sighting]] = {kind: [] for kind in _BY_BLAME}
    for each in group:
        family, blamed = family_of(each.case), gradient_bugs if each.case.grad else bugs
        if each.kind == "convention":
            by_kind["convention"].append(each)
        elif family in blamed or (bugs and family not in left_open):
            by_kind["bug"].append(each)
        else:
            by_kind["unspecified"].append(each)
    return filter(None, by_kind.values())


def _is_settled(sighting: Sighting) -> bool:
    """A kind was decided by one cause of a pair, and says nothing of the other."""
    result = sighting.result
    if len(result.causes) > 1 and result.claim and result.claim.cause != sighting.cause:
        return False
    return result.claim is not None


def _fault(code_base: str, sightings: Sequence[Sighting]) -> Fault:
    def clarity(each: Sighting) -> tuple[object, ...]:
        result, case = each.result, each.each.case
        return (
            len(result.causes),
            _BY_BLAME.index(each.kind),
            len(result.other_causes),
            each.origin.code_base != code_base,
            not case.has_output,
            BY_HARM.index(result.verdict),
            case.is_chain,
            case.grad is not None,
            prod(case.x_shape[2:]) == 1,
            case.total_cells,
        )

    ordered = sorted(sightings, key=clarity)
    has_named_cause = title_of(ordered[0].cause, ordered[0].case.op) is not None
    own = [each for each in ordered if each.origin.code_base == code_base]
    return Fault(fault_title(own or ordered), ordered, has_named_cause)


def _place(fault: Fault) -> tuple[object, ...]:
    harm = fault.is_refused_conversion, fault.kind == "convention", BY_HARM.index(fault.verdict)
    return (*harm, _BY_BLAME.index(fault.kind), fault.backends, fault.title)
