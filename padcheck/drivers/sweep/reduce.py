"""Reduces the failures of one backend's op to findings."""

from __future__ import annotations

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from padcheck.core.diagnosis import EARLIER_CALLS, UNKNOWN, UNNAMED_CAUSES
from padcheck.core.results import Group, Members
from padcheck.drivers.sweep.condition import Counted, Words, condition
from padcheck.drivers.sweep.findings import Finding, Reduction
from padcheck.drivers.sweep.suspicions import (
    Examiner,
    Lead,
    Proof,
    Suspicion,
    Symptoms,
    clearest_first,
    examples_of,
    named_suspicions,
    sequel_suspicion,
    unnamed_suspicion,
)
from padcheck.drivers.sweep.tally import Failures, Subject, Tally

MOST_SEQUELS = 3
"""How many examples are searched for the earlier calls that make them fail."""


class _Taken(NamedTuple):
    """The failures that a lead accounts for."""

    lead: Lead
    failures: list[Failures]


class _Heading(NamedTuple):
    """What the failures of one finding share. A named cause needs nothing else."""

    cause: str
    verdict: str = ""
    refusal: str = ""
    gist: str = ""


def reduce_subject(subject: Subject, tally: Tally, examiner: Examiner, words: Words) -> Reduction:
    symptoms = tally.symptoms_of(subject)
    failed = Counter[int]()
    for failures in symptoms.values():
        failed.update(failures.traits)
    cases = Counted(tally.checked[subject], failed)
    taken = _proven(list(_named(subject, symptoms, examiner)), examiner)
    taken += _unnamed(subject, _left_by(taken, symptoms), examiner)
    by_heading: defaultdict[_Heading, list[_Taken]] = defaultdict(list)
    for each in sorted(taken, key=lambda each: each.lead):
        by_heading[_heading(each.lead, examiner)].append(each)
    findings: dict[str, Finding] = {}
    confirmed: list[_Taken] = []
    for heading, parts in by_heading.items():
        name = _baseline_name(subject, heading)
        if name in findings:
            name += f" rank {parts[0].lead.suspicion.rank}"
        if proof := _best_proof([part.lead for part in parts], examiner):
            findings[name] = _finding(name, proof, parts, cases, words)
            confirmed += parts
    left = _left_by(confirmed, symptoms)
    for example in sorted(each.smallest[0] for each in left.values())[:MOST_SEQUELS]:
        lead = examiner.lead(sequel_suspicion(subject), [example])
        if lead and (proof := examiner.proof(lead)):
            name = _baseline_name(subject, _Heading(EARLIER_CALLS))
            findings[name] = _finding(name, proof, [_Taken(lead, [*left.values()])], cases, words)
            break
    unconfirmed = failed.total() - sum(finding.count for finding in findings.values())
    return Reduction(list(findings.values()), +Counter({subject.backend: unconfirmed}), {})


def _left_by(taken: Sequence[_Taken], symptoms: Symptoms) -> Symptoms:
    gone = {id(failures) for each in taken for failures in each.failures}
    return {symptom: each for symptom, each in symptoms.items() if id(each) not in gone}


def _proven(named: Sequence[_Taken], examiner: Examiner) -> list[_Taken]:
    """An example that loses its cause when it is run alone may still fail there, in another way."""
    leads: defaultdict[str, list[Lead]] = defaultdict(list)
    for lead in sorted(each.lead for each in named):
        leads[lead.suspicion.cause].append(lead)
    proven = {cause for cause, own in leads.items() if _best_proof(own, examiner)}
    return [each for each in named if each.lead.suspicion.cause in proven]


def _named(subject: Subject, symptoms: Symptoms, examiner: Examiner) -> Iterator[_Taken]:
    """The cause that fits the most failures takes them if it holds, and so on."""
    left = dict(symptoms)
    tried: set[Suspicion] = set()
    while True:
        weights: Counter[Suspicion] = Counter()
        for symptom in sorted(left):
            for suspicion in named_suspicions(subject, symptom):
                if suspicion not in tried:
                    weights[suspicion] += left[symptom].traits.total()
        if not weights:
            return
        ((best, _),) = weights.most_common(1)
        tried.add(best)
        if lead := examiner.lead(best, examples_of(best, symptoms)):
            own = [symptom for symptom in left if best in named_suspicions(subject, symptom)]
            yield _Taken(lead, [left.pop(symptom) for symptom in own])


def _unnamed(subject: Subject, left: Symptoms, examiner: Examiner) -> Iterator[_Taken]:
    alike: defaultdict[Suspicion, list[Failures]] = defaultdict(list)
    for symptom in clearest_first(left):
        alike[unnamed_suspicion(subject, symptom)].append(left[symptom])
    for suspicion, groups in alike.items():
        leads = (examiner.lead(suspicion, failures.smallest) for failures in groups)
        if lead := next(filter(None, leads), None):
            yield _Taken(lead, groups)


def _heading(lead: Lead, examiner: Examiner) -> _Heading:
    _, cause, verdict, refusal, _ = lead.suspicion
    if cause != UNKNOWN:
        return _Heading(cause)
    # Only a wrong output is measured, and so can be described otherwise at another rank.
    proof = examiner.proof(lead) if verdict in ("shape", "value") else None
    return _Heading(cause, verdict, refusal, proof.result.gist if proof else "")


def _best_proof(leads: Sequence[Lead], examiner: Examiner) -> Proof | None:
    def promise(lead: Lead) -> tuple[object, ...]:
        # A wrong output shows a cause better than a refusal does.
        return lead.suspicion.verdict in ("error", "crash"), not lead.is_sole, lead.example

    return next(filter(None, map(examiner.proof, sorted(leads, key=promise))), None)


def _subject_words(subject: Subject) -> list[str]:
    words = [f"grad {subject.grad}"] if subject.grad else []
    return words if subject.dtype == "float32" else [subject.dtype, *words]


def _baseline_name(subject: Subject, heading: _Heading) -> str:
    said = f"{zlib.crc32(heading.refusal.encode()):08x}" if heading.refusal else ""
    words = [subject.op, *_subject_words(subject), heading.cause, heading.verdict, said]
    return " ".join(filter(None, words))


def _digest(checksum: int) -> str:
    return f"{checksum % 2**32:08x}"


def _finding(
    name: str, proof: Proof, parts: Sequence[_Taken], cases: Counted, words: Words
) -> Finding:
    subject, cause, *_ = parts[0].lead.suspicion
    failed = Failures()
    for failures in (failures for part in parts for failures in part.failures):
        failed.merge(failures)
    example, result, boundary, earlier = proof
    is_described = cause == UNKNOWN and result.cause in UNNAMED_CAUSES
    if result.explanation and result.cause != cause and not is_described:
        diagnosis = result.explanation.diagnosis._replace(causes=(cause,), alternatives=())
        result = replace(result, explanation=result.explanation._replace(diagnosis=diagnosis))
    where = filter(None, [*_subject_words(subject), condition(failed, cases, boundary, words)])
    count, (in_layers, their_checksum) = failed.traits.total(), failed.in_layers
    group = Group(
        key=name,
        condition=", ".join(where),
        whole=Members(count, _digest(failed.checksum)),
        before_layers=Members(count - in_layers, _digest(failed.checksum - their_checksum)),
        earlier=tuple(each.case() for each in earlier),
    )
    return Finding(subject.op, example.case(), result, group)
