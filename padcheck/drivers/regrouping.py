"""Holds a sweep against entries whose findings an earlier release grouped in another way.

A better diagnosis splits, joins and renames findings, and shows other examples. Counts and digests
of members are sums, so their totals still show whether the same cases fail, in the same shapes.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from padcheck.core.dtypes import DTYPES
from padcheck.formats.baseline import Entry

GROUPING = 6
"""Raise it whenever a change to diagnosis can move a failure from one finding to another."""
HELD_TO_CASES = (
    "An earlier release grouped the baseline's findings, so some were held only to which cases "
    "fail, and not to their wrong answers. --update-baseline restores that."
)

Subject = tuple[str, str, str, str]
"""A backend, a space, an op with any type, and a gradient."""


def subject_of(entry: Entry) -> Subject:
    """A finding's name starts with its op, and then any type and gradient."""
    op, *words = (entry.finding or "").split(" ")
    if words and words[0] in DTYPES:
        op += f" {words.pop(0)}"
    gradient = words[1] if words[:1] == ["grad"] and len(words) > 1 else ""
    return entry.backend, entry.space or "", op, gradient


def with_the_same_failures(found: Iterable[Entry], known: Iterable[Entry]) -> set[Subject]:
    earlier = _earlier_totals(known)
    return {subject for subject, totals in _totals(found).items() if totals == earlier[subject]}


def with_no_more_failures(found: Iterable[Entry], known: Iterable[Entry]) -> set[Subject]:
    """Part of a space can only be held to the count."""
    earlier = _earlier_totals(known)
    return {subject for subject, (n, _) in _totals(found).items() if n <= earlier[subject][0]}


def _earlier_totals(known: Iterable[Entry]) -> defaultdict[Subject, tuple[int, int]]:
    return _totals(each for each in known if each.finding and each.grouping != GROUPING)


def _totals(entries: Iterable[Entry]) -> defaultdict[Subject, tuple[int, int]]:
    totals: defaultdict[Subject, tuple[int, int]] = defaultdict(lambda: (0, 0))
    for entry in entries:
        count, members = totals[subject := subject_of(entry)]
        try:
            members = (members + int(entry.members or "", 16)) % 2**32
        except ValueError:
            continue
        totals[subject] = count + (entry.count or 0), members
    return totals
