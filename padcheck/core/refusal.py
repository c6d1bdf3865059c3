"""Causes of refusals.

A refusal has no values to reproduce, so the evidence is a pattern: the backend refuses other cases
that have the trait, and accepts the nearest ones that don't.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from padcheck.core.case import Case
from padcheck.core.probing import Ask, Changes, sibling
from padcheck.core.typed_cases import in_type_of

Other = Changes | Case | Callable[[], Case | None]
"""Building a case is slow, and a sweep asks only for a refusal's cause, so that can be put off."""


def built(case: Case, other: Other) -> Case | None:
    """Changes are to `case`. None if there is no such case."""
    if isinstance(other, dict):
        return sibling(case, **other)
    made = other if isinstance(other, Case) else other()
    return None if made is None else in_type_of(case, made)


class Refusal(NamedTuple):
    cause: str
    sentence: str
    refused: Sequence[Other]
    accepted: Sequence[Other]

    def holds(self, case: Case, ask: Ask, refusing: str = "error") -> bool:
        def all_end_in(status: str, others: Sequence[Other]) -> bool:
            siblings = filter(None, (built(case, other) for other in others))
            outcomes = (ask(other, other.tensors()) for other in siblings if other.has_output)
            seen = ("empty" if outcome.is_empty else outcome.status for outcome in outcomes)
            spelled = (each for each in seen if each != "unsupported")
            return next(spelled, None) == status and all(each == status for each in spelled)

        # A pattern that doesn't hold nearly always fails at its first refusal.
        return all_end_in(refusing, self.refused) and all_end_in("output", self.accepted)


def pasted_call_refused(case: Case) -> Iterator[Refusal]:
    """The last resort. Other patterns vary the case, and so never make its pasted call."""
    if case.call:
        sentence = "the call is refused as it stands, and the same op is accepted as another call"
        yield Refusal("call-refused", sentence, [case], [case.read_from(None)])


def three_axes_refused(case: Case, **plainest: Hashable) -> Iterator[Refusal]:
    """`plainest` are the keys of the simplest case of this op."""
    if case.rank < 3:
        return
    keys = {**plainest, "op": case.op, "grad": case.grad}
    volume, image = (_plainest(type(case), axes, **keys) for axes in ("DHW", "HW"))
    sentence = "even the plainest 3-D case is refused, and its 2-D form is accepted"
    yield Refusal("3d-refused", sentence, [volume], [image])


@cache
def _plainest(kind: type[Case], axes: str, **keys: Hashable) -> Case:
    return kind.model_validate(keys | {"shape": [4] * len(axes), "layout": axes})
