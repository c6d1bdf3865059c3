"""A fault: one wrong rule in one code base, however many ops, ranks and backends show it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from padcheck.core.case import Case
from padcheck.core.diagnosis import UNKNOWN
from padcheck.core.results import CaseResult, Origin, Result
from padcheck.core.verdict import Kind, Verdict

BY_HARM: tuple[Verdict, ...] = ("value", "shape", "crash", "timeout", "error")
"""A fault that nothing gives away does the most harm."""


class Sighting(NamedTuple):
    """A backend's mismatch. In a sweep it is a finding."""

    each: CaseResult
    result: Result

    @property
    def case(self) -> Case:
        """For a chain, the step that is wrong, if one is."""
        whole, step = self.each.case, self.result.step
        return whole.chain[step - 1] if step else whole

    @property
    def origin(self) -> Origin:
        explanation = self.result.explanation
        return (explanation and explanation.origin) or Origin(self.result.backend, self.case.op)

    @property
    def cause(self) -> str:
        return self.result.cause or UNKNOWN

    @property
    def kind(self) -> Kind:
        return self.result.kind or "unspecified"

    @property
    def failures(self) -> int:
        return self.each.group.cases if self.each.group else 1


@dataclass(frozen=True)
class Fault:
    title: str
    sightings: Sequence[Sighting]
    """The one that shows it best comes first."""
    has_named_cause: bool

    @property
    def example(self) -> Sighting:
        return self.sightings[0]

    @property
    def cause(self) -> str:
        return self.example.cause

    @property
    def kind(self) -> Kind:
        return self.example.kind

    @property
    def dtype(self) -> str:
        return self.example.each.case.dtype

    @property
    def verdict(self) -> Verdict:
        """The most harmful way in which it shows."""
        return min((each.result.verdict for each in self.sightings), key=BY_HARM.index)

    @property
    def fails(self) -> bool:
        """Whether it makes the job fail."""
        return any(each.result.fails for each in self.sightings)

    @property
    def is_refused_conversion(self) -> bool:
        return self.verdict == "error" and self.example.result.stage == "converter"

    @property
    def backends(self) -> list[str]:
        return sorted({each.result.backend for each in self.sightings})

    @property
    def ops(self) -> list[str]:
        return sorted({each.case.op for each in self.sightings})

    @property
    def failures(self) -> int:
        return sum(each.failures for each in self.sightings)
