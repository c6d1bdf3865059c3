"""One case on one backend: what went in, what should have come out, and what did."""

from __future__ import annotations

from typing import NamedTuple

from padcheck.core.case import Case
from padcheck.core.layer import Answer, Tensors
from padcheck.core.outcome import Outcome
from padcheck.core.verdict import Verdict, judge


class Trial(NamedTuple):
    case: Case
    data: Tensors
    answer: Answer | None
    """None where the case has no output."""
    outcome: Outcome

    @property
    def verdict(self) -> Verdict:
        return judge(self.answer, self.outcome)


class Prepared(NamedTuple):
    """A trial that hasn't been run yet."""

    case: Case
    data: Tensors
    answer: Answer | None

    @classmethod
    def of(cls, case: Case) -> Prepared:
        data = case.tensors()
        return cls(case, data, case.answer(data))

    def ending_in(self, outcome: Outcome) -> Trial:
        return Trial(*self, outcome)
