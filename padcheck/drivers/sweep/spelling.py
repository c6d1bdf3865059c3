"""Spells a sweep's rows for one backend. A call that suits any size of input is spelled once."""

from __future__ import annotations

from collections.abc import Hashable

from padcheck.backends.call import Call
from padcheck.core.outcome import Outcome
from padcheck.drivers.sweep.rows import Row
from padcheck.engine.workers.memory import allowance
from padcheck.engine.workers.session import Session

MOST_KEPT_ROWS = 8192
"""The default space has about 5,000 settings."""

Spelled = Call | Outcome
"""A case's call, or else why it is unsupported."""


class Speller:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._kept: dict[Hashable, list[Spelled]] = {}

    def spell(self, row: Row) -> list[Spelled]:
        if row.stream.seats and self._kept and (kept := self._kept.get(row.settings)):
            return _at_the_size_of(row, kept)
        cases, backend = row.cases, self.session.backend
        spelled = [self.session.spell_one(case, row.data(n)) for n, case in enumerate(cases)]
        may_keep = row.stream.seats and len(self._kept) < MOST_KEPT_ROWS and not backend.is_plug_in
        if may_keep and row.first.dtype == "float32" and all(map(backend.ignores_size, cases)):
            self._kept[row.settings] = spelled
        return spelled


def _at_the_size_of(row: Row, kept: list[Spelled]) -> list[Spelled]:
    if all(isinstance(each, Outcome) for each in kept):
        return kept
    memory = allowance(row.first)
    return [
        each.on(x, memory) if isinstance(each, Call) else each
        for each, x in zip(kept, row.inputs(), strict=True)
    ]
