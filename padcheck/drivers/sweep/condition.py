"""Says in words which cases fail, and checks that against every result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from padcheck.core.text import counted
from padcheck.drivers.sweep.boundary import COARSE_TRAITS, Boundary, Threshold
from padcheck.drivers.sweep.tally import Failures

WORTHWHILE = 0.75

Words = Sequence[Sequence[str]]
Counts = Mapping[int, int]
"""How many cases have each set of traits."""
Term = tuple[int, bool]
"""A trait's bit, and whether the trait is present."""


class Counted(NamedTuple):
    """The cases of one op on one backend, by traits."""

    checked: Counter[int]
    failed: Counter[int]
    """For any cause."""


def condition(failed: Failures, cases: Counted, boundary: Boundary, words: Words) -> str:
    """A case that fails in another way may hide this fault, so it counts on neither side."""
    failing = [*failed.traits, *boundary.failing]
    shared = [
        (bit, present)
        for present in (True, False)
        for bit in range(len(words))
        if all(bool(traits >> bit & 1) == present for traits in failing)
    ]
    otherwise = cases.failed - failed.traits
    failures, telling = failed.traits.total(), cases.checked - otherwise
    terms = _fewest_terms(shared, failures, telling)
    is_exact = _meeting(terms, telling) == failures
    described = [words[bit][0 if present else 1] for bit, present in sorted(terms)]
    if not is_exact and (thresholds := _borne_out(boundary, terms, failed)):
        # The sweep counts by traits alone, and so can't say how many cases are past a threshold.
        coarse = {COARSE_TRAITS[each.quantity] for each in thresholds}
        described = [term for term in described if term not in coarse]
        described += [f"{quantity} >= {least}" for quantity, least in thresholds]
        return f"{', '.join(described)}: {counted(failures, 'fails', 'fail')}, no others"
    meeting, hidden = _meeting(terms, cases.checked), _meeting(terms, otherwise)
    text = f"{failures:,} of {meeting:,} {'fails' if failures == 1 else 'fail'}"
    if terms:
        text = f"{', '.join(described)}: {text}, no others"
    else:
        text = f"{'all cases' if is_exact else 'no trait sets them apart'}: {text}"
    return f"{text}; another fault shows in {hidden:,} of the {meeting:,}" if hidden else text


def _meeting(terms: Sequence[Term], checked: Counts) -> int:
    return sum(_those_meeting(terms, checked).values())


def _those_meeting(terms: Sequence[Term], checked: Counts) -> Counts:
    mask = sum(1 << bit for bit, _ in terms)
    wanted = sum(present << bit for bit, present in terms)
    return {traits: count for traits, count in checked.items() if traits & mask == wanted}


def _fewest_terms(shared: Sequence[Term], failures: int, checked: Counts) -> list[Term]:
    """Those that leave out the most other cases. Each leaves out some that the rest let in."""
    terms: list[Term] = []
    tightest = _meeting(shared, checked)
    while (meeting := _meeting(terms, checked)) > tightest:
        left = _those_meeting(terms, checked)
        unused = {term: _meeting([term], left) for term in shared if term not in terms}
        best = min(unused, key=unused.__getitem__)
        # Unless the traits can be exact, one that leaves out few cases is likely a coincidence.
        if tightest > failures and unused[best] > WORTHWHILE * meeting:
            break
        terms.append(best)
    tightest = _meeting(terms, checked)
    for term in reversed(terms.copy()):
        if _meeting([other for other in terms if other != term], checked) == tightest:
            terms.remove(term)
    return terms


def _borne_out(boundary: Boundary, terms: Sequence[Term], failed: Failures) -> list[Threshold]:
    """The thresholds that the terms don't account for, and that no failure falls below."""
    found = []
    for traits, crossed in boundary.edges:
        if _meeting(terms, {traits: 1}):
            found += [each for each in crossed if failed.least[each.quantity] >= each.least][:1]
    return list(dict.fromkeys(found))
