"""A reading: what a backend may compute in place of the reference, and whether it does."""

from __future__ import annotations

from math import prod
from typing import NamedTuple

from padcheck.core.case import Case
from padcheck.core.cause import Overrun
from padcheck.core.layer import Answer, Layer, Tensors
from padcheck.core.outcome import Outcome
from padcheck.core.verdict import differing, plainly_differs


class Off(NamedTuple):
    """One number of a geometry that isn't the case's."""

    number: str
    """Such as start, stride or step."""
    by: float
    """What it has, less what is right."""


class Reading(NamedTuple):
    causes: tuple[str, ...]
    """One id, or two where both rules are changed at once."""
    layer: Layer
    sentence: str
    partial: bool = False
    control: tuple[int, ...] | None = None
    detail: str = ""
    step: int | None = None
    """In a chain: the number of the step whose rule is changed."""
    off: tuple[Off, ...] = ()
    """For a geometry: the numbers that are wrong, on any axis. Empty if its op doesn't say."""

    @property
    def numbers_off(self) -> set[str]:
        return {off.number for off in self.off}

    @property
    def has_output(self) -> bool:
        return min(self.layer.size) > 0

    def answer(self, case: Case, data: Tensors) -> Answer | None:
        """None where the reading predicts no values."""
        if not self.has_output or (case.grad and self.layer.size != case.y_shape[2:]):
            return None
        try:
            answer = Answer(self.layer, data, case.grad)
            answer.has_undefined  # noqa: B018  # This too can overrun.
        except Overrun:
            return None
        return answer

    def reproduces(self, case: Case, data: Tensors, outcome: Outcome) -> Answer | None:
        """The reading's answer, if the outcome is that answer."""
        answer = self.answer_sized_like(case, data, outcome)
        return answer if answer is not None and is_reproduced(outcome, answer) else None

    def answer_sized_like(self, case: Case, data: Tensors, outcome: Outcome) -> Answer | None:
        """None too where the outcome's size rules the reading out, which costs far less."""
        if outcome.shape is None or (not case.grad and outcome.shape[2:] != self.layer.size):
            return None
        return self.answer(case, data)

    def predicts_nothing_like(self, outcome: Outcome) -> bool:
        """Whether the reading has no output, and the backend refused or returned no cells."""
        empty = outcome.status == "error" or (outcome.shape is not None and not prod(outcome.shape))
        return empty and not self.has_output


def is_reproduced(outcome: Outcome, answer: Answer) -> bool:
    """An answer that defines no cell reproduces nothing."""
    if answer.values.shape != outcome.shape or plainly_differs(answer, outcome):
        return False
    return not answer.is_all_undefined and differing(answer, outcome) is None
