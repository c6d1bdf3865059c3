"""Bare verdicts, with no diagnosis, for the many cases that an audit tries and doesn't report."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from functools import cache

from padcheck.core.case import Case
from padcheck.core.results import Sizes
from padcheck.core.verdict import MISMATCHES, Verdict, judge
from padcheck.engine.workers.session import Session
from padcheck.engine.workers.team import Team

Verdicts = dict[int, Verdict]
"""One layer's, by the model's input size."""


class Judge:
    """Each case runs once on a backend. The plan keeps them all, so their ids are never reused."""

    def __init__(self, team: Team) -> None:
        self._team = team
        self._known: dict[int, dict[str, Verdict]] = {}

    def verdicts(self, case: Case, backends: Collection[str] | None = None) -> dict[str, Verdict]:
        """By backend. One that can't start has none."""
        known = self._known.setdefault(id(case), {})
        names = [each.backend.name for each in self._team.sessions]
        wanted = [name for name in names if backends is None or name in backends]
        if lacking := set(wanted) - known.keys() - self._team.failures.keys():
            data = case.tensors()
            answer = cache(lambda: case.answer(data))

            def verdict(session: Session) -> Verdict | None:
                if session.backend.name not in lacking:
                    return None
                outcome = session.ask(case, data)
                is_unsupported = outcome.status == "unsupported"
                return "unsupported" if is_unsupported else judge(answer(), outcome)

            known |= {name: found for name, found in self._team.each(verdict) if found}
        return {name: known[name] for name in wanted if name in known}

    def can_spell(self, case: Case) -> dict[str, bool]:
        trial = case, case.tensors()
        return dict(self._team.each(lambda session: not session.spell([trial])[0]))

    def by_size(self, cases: Mapping[int, Case], tick: Callable[[], None]) -> dict[str, Verdicts]:
        """By backend. `tick` is called for each size."""
        found: dict[str, Verdicts] = {}
        for size, case in cases.items():
            for backend, verdict in self.verdicts(case).items():
                found.setdefault(backend, {})[size] = verdict
                tick()
        return found


def sizes_of(verdicts: Verdicts) -> Sizes:
    safe = tuple(size for size, verdict in verdicts.items() if verdict == "ok")
    return Sizes(tuple(size for size in verdicts if size not in safe), safe)


def first_worse_size(verdicts: Verdicts, own: Verdict) -> int | None:
    """A size that shows a fault which the layer's own size hides."""
    if own in MISMATCHES:
        return None
    wrong = [size for size, verdict in verdicts.items() if verdict in MISMATCHES]
    unspelled = sizes_of(verdicts).hazardous if own == "ok" else ()
    return next(iter(wrong or unspelled), None)
