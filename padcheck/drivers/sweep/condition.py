"""Says in words which cases fail, and checks that against every result."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

WORTHWHILE = 0.75

Words = Sequence[Sequence[str]]
Counts = Mapping[int, int]
"""How many cases have each set of traits."""


def condition(failed: Counts, checked: Counts, words: Words) -> str:
    """The fewest traits that all failing cases share, and that leave out the most other cases."""
    shared = [
        (bit, present)
        for present in (True, False)
        for bit in range(len(words))
        if all(bool(traits >> bit & 1) == present for traits in failed)
    ]

    def meeting(terms: Sequence[tuple[int, bool]]) -> int:
        mask = sum(1 << bit for bit, _ in terms)
        wanted = sum(present << bit for bit, present in terms)
        return sum(count for traits, count in checked.items() if traits & mask == wanted)

    terms: list[tuple[int, bool]] = []
    failures, tightest = sum(failed.values()), meeting(shared)
    while meeting(terms) > tightest:
        unused = [term for term in shared if term not in terms]
        best = min(unused, key=lambda term: meeting([*terms, term]))
        # Unless the traits can be exact, one that leaves out few cases is likely a coincidence.
        if tightest > failures and meeting([*terms, best]) > WORTHWHILE * meeting(terms):
            break
        terms.append(best)
    tightest = meeting(terms)
    for term in reversed(terms.copy()):
        if meeting([other for other in terms if other != term]) == tightest:
            terms.remove(term)
    described = ", ".join(words[bit][0 if present else 1] for bit, present in sorted(terms))
    counts = f"{failures:,} of {tightest:,} fail"
    return f"{described}: {counts}, no others" if terms else f"all cases: {counts}"
