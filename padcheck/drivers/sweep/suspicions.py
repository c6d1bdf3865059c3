"""The causes that a sweep suspects of its failures, and the examples that are to bear them out.

Which example is chosen depends on nothing but the examples' own order. So the one that a whole
sweep chooses is also the choice of the shard that holds it, and merged shards equal the whole.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from padcheck.core.diagnosis import EARLIER_CALLS, UNKNOWN
from padcheck.core.results import Result
from padcheck.drivers.sweep.boundary import Boundary
from padcheck.drivers.sweep.tally import Example, Failures, Subject, Symptom

MOST_EXAMPLES = 6
"""A cause that none of its clearest examples bears out fitted by chance."""

Symptoms = Mapping[Symptom, Failures]


class Suspicion(NamedTuple):
    subject: Subject
    cause: str
    verdict: str
    """Empty for a named cause of wrong output, which may show as shape or as value."""
    refusal: str
    rank: int = 0
    """Each rank is examined apart, so that a fault in one can't hide a fault in another."""


class Lead(NamedTuple):
    """An example whose diagnosis bears out a suspicion."""

    suspicion: Suspicion
    example: Example
    is_sole: bool
    """Whether it has that cause and no other."""


class Proof(NamedTuple):
    """A lead's example once it has been shrunk, and its result when run alone."""

    example: Example
    result: Result
    boundary: Boundary = Boundary()
    earlier: tuple[Example, ...] = ()
    """The calls that must come first, if it is right without them."""


class Examiner(Protocol):
    def lead(self, suspicion: Suspicion, examples: Sequence[Example]) -> Lead | None:
        """From the first of the examples that bears it out."""

    def proof(self, lead: Lead) -> Proof | None:
        """None if the example is right when it is run alone."""


def named_suspicions(subject: Subject, symptom: Symptom) -> list[Suspicion]:
    verdict = symptom.verdict if symptom.verdict in ("error", "crash") else ""
    return [
        Suspicion(subject, cause, verdict, symptom.refusal, symptom.rank)
        for cause in symptom.causes
    ]


def unnamed_suspicion(subject: Subject, symptom: Symptom) -> Suspicion:
    return Suspicion(subject, UNKNOWN, symptom.verdict, symptom.refusal, symptom.rank)


def sequel_suspicion(subject: Subject) -> Suspicion:
    """For the failures that don't recur alone."""
    return Suspicion(subject, EARLIER_CALLS, "", "")


def _clarity(symptom: Symptom) -> tuple[int, int]:
    return symptom.doubt, len(symptom.causes)


def clearest_first(symptoms: Symptoms) -> list[Symptom]:
    return sorted(symptoms, key=lambda each: (_clarity(each), symptoms[each].smallest[0]))


def examples_of(suspicion: Suspicion, symptoms: Symptoms) -> list[Example]:
    """For a named cause: the clearest, since a small case often only looks like it."""
    ranked = sorted(
        (_clarity(symptom), example)
        for symptom, failures in symptoms.items()
        if suspicion in named_suspicions(suspicion.subject, symptom)
        for example in failures.smallest
    )
    return [example for _, example in ranked[:MOST_EXAMPLES]]


def every_lead(subject: Subject, symptoms: Symptoms, examiner: Examiner) -> list[Lead]:
    """All that a merge may ask of a shard, whatever the other shards found."""
    named = {each for symptom in symptoms for each in named_suspicions(subject, symptom)}
    leads = [examiner.lead(each, examples_of(each, symptoms)) for each in sorted(named)]
    for symptom, failures in sorted(symptoms.items()):
        first = failures.smallest[:1]
        if not any(examiner.lead(each, first) for each in named_suspicions(subject, symptom)):
            leads.append(examiner.lead(unnamed_suspicion(subject, symptom), failures.smallest))
    found = list(filter(None, leads))
    for symptom, failures in sorted(symptoms.items()):
        own = {unnamed_suspicion(subject, symptom), *named_suspicions(subject, symptom)}
        if any(examiner.proof(lead) for lead in found if lead.suspicion in own):
            continue
        leads.append(lead := examiner.lead(unnamed_suspicion(subject, symptom), failures.smallest))
        if not (lead and examiner.proof(lead)):
            leads.append(examiner.lead(sequel_suspicion(subject), failures.smallest))
    return list(filter(None, leads))
