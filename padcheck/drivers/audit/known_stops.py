"""Holds the nodes at which a model can't run against a baseline, as mismatches are held."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from padcheck.core.audited import Audited, Stop
from padcheck.core.results import Standing
from padcheck.formats.baseline import Entry

THE_MODEL = "the model"
"""In an entry, in place of a backend. No backend's name has a space."""
CANNOT_RUN = "cannot-run"


class HeldStops(NamedTuple):
    about: Audited
    entries: list[Entry]
    """Those that would pass the audit."""
    fixed: list[str]


def held_stops(about: Audited, known: Sequence[Entry]) -> HeldStops:
    old = {entry.case: entry for entry in known if entry.backend == THE_MODEL}
    stops, entries = [], []
    for stop in about.stops:
        entry = Entry(
            case=stop.node,
            backend=THE_MODEL,
            verdict="error",
            cause=CANNOT_RUN,
            fingerprint=_sizes(stop),
        )
        standing = Standing("new")
        if earlier := old.pop(stop.node, None):
            entry.note, entry.comments = earlier.note, earlier.comments
            is_same = earlier.fingerprint == entry.fingerprint
            standing = Standing("known") if is_same else Standing("changed", "at other sizes")
        stops.append(stop._replace(standing=standing))
        entries.append(entry)
    return HeldStops(about._replace(stops=tuple(stops)), entries, [e.title for e in old.values()])


def _sizes(stop: Stop) -> str:
    return " ".join(["at", *(["own"] if stop.at_own_size else []), *map(str, stop.sizes)])
