"""Says in words which cases fail, and checks that against every result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

import numpy as np

from padcheck.core.layer import Array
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


class _Census:
    """Counts as arrays. A condition tries each of many terms on thousands of sets of traits."""

    def __init__(self, counts: Counts, bits: int) -> None:
        length = max(bits, max(counts, default=0).bit_length()) // 8 + 1
        packed = b"".join([traits.to_bytes(length, "little") for traits in counts])
        by_set = np.frombuffer(packed, np.uint8).reshape(-1, length)
        by_trait = np.unpackbits(np.ascontiguousarray(by_set.T), 0, bitorder="little")
        self._has, self._counts = by_trait.view(bool), np.array([*counts.values()], np.int64)

    def _meets(self, terms: Sequence[Term]) -> Array:
        """For each term, the sets of traits that meet it."""
        wanted = np.array([present for _, present in terms], bool)
        return np.asarray(self._has[[bit for bit, _ in terms]] == wanted[:, None])

    def meeting(self, terms: Sequence[Term]) -> int:
        return int(self._counts[self._meets(terms).all(0)].sum())

    def meeting_each(self, terms: Sequence[Term], further: Sequence[Term]) -> list[int]:
        """For each further term, how many cases meet it as well as `terms`."""
        left = self._meets(terms).all(0)
        return [int(count) for count in self._meets(further)[:, left] @ self._counts[left]]


def condition(failed: Failures, cases: Counted, boundary: Boundary, words: Words) -> str:
    """A case that fails in another way may hide this fault, so it counts on neither side."""
    failing = [*failed.traits, *boundary.failing]
    in_all, in_any = reduce(and_, failing, -1), reduce(or_, failing, 0)
    shared = [(bit, True) for bit in range(len(words)) if in_all >> bit & 1]
    shared += [(bit, False) for bit in range(len(words)) if not in_any >> bit & 1]
    otherwise = cases.failed - failed.traits
    not_otherwise = cases.checked.copy()
    not_otherwise.subtract(otherwise)
    failures, telling = failed.traits.total(), _Census(not_otherwise, len(words))
    terms = _fewest_terms(shared, failures, telling)
    is_exact = telling.meeting(terms) == failures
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
    mask = sum(1 << bit for bit, _ in terms)
    wanted = sum(present << bit for bit, present in terms)
    return sum([count for traits, count in checked.items() if traits & mask == wanted])


def _fewest_terms(shared: Sequence[Term], failures: int, checked: _Census) -> list[Term]:
    """Those that leave out the most other cases. Each leaves out some that the rest let in."""
    terms: list[Term] = []
    tightest = checked.meeting(shared)
    while (meeting := checked.meeting(terms)) > tightest:
        further = [term for term in shared if term not in terms]
        unused = dict(zip(further, checked.meeting_each(terms, further), strict=True))
        best = min(unused, key=unused.__getitem__)
        # Unless the traits can be exact, one that leaves out few cases is likely a coincidence.
        if tightest > failures and unused[best] > WORTHWHILE * meeting:
            break
        terms.append(best)
    tightest = checked.meeting(terms)
    for term in reversed(terms.copy()):
        if checked.meeting([other for other in terms if other != term]) == tightest:
            terms.remove(term)
    return terms


def _borne_out(boundary: Boundary, terms: Sequence[Term], failed: Failures) -> list[Threshold]:
    """The thresholds that the terms don't account for, and that no failure falls below."""
    found = []
    for traits, crossed in boundary.edges:
        if _meeting(terms, {traits: 1}):
            found += [each for each in crossed if failed.least[each.quantity] >= each.least][:1]
    return list(dict.fromkeys(found))
