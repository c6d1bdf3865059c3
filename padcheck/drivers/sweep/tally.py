"""What a sweep remembers: counts by traits, and a few examples. It never keeps each result."""

from __future__ import annotations

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from operator import add
from typing import Any, NamedTuple

from padcheck.core.account import Account, Reason
from padcheck.core.case import Case
from padcheck.core.outcome import Outcome
from padcheck.core.text import without_numbers
from padcheck.core.verdict import Verdict
from padcheck.drivers.sweep.boundary import COARSE_TRAITS, Quantities, lower, quantities_of
from padcheck.drivers.sweep.order import Size, awkwardness_of, size_of, standing_of
from padcheck.ops.building import build_case_or_chain

EXAMPLES = 3


class Subject(NamedTuple):
    backend: str
    op: str
    grad: str
    dtype: str = "float32"


class Symptom(NamedTuple):
    verdict: Verdict
    refusal: str
    """What an error said, less its numbers."""
    causes: tuple[str, ...]
    """The causes that fit. Small cases often fit several, so the choice waits for all results."""
    doubt: int
    """0 if each cause reproduces the output alone, and more for weaker evidence."""
    rank: int = 0
    """Each rank often has a kernel of its own. Early shards didn't record it."""


class Place(NamedTuple):
    """Where in the space a case is."""

    stream: int = -1
    position: int = 0
    is_in_layers: bool = False


class Share(NamedTuple):
    cases: int = 0
    checksum: int = 0


class Example(NamedTuple):
    standing: Size
    keys: str
    """As JSON, which also settles ties in size the same way everywhere."""
    place: Place = Place()

    @classmethod
    def of(cls, case: Case) -> Example:
        return cls(standing_of(case), json.dumps(case.file_keys()))

    @classmethod
    def read(cls, written: Sequence[Any]) -> Example:
        """The release that wrote a shard may have ordered its examples in another way."""
        _, keys, *place = written
        return cls(standing_of(build_case_or_chain(json.loads(keys))), keys, Place(*chain(*place)))

    def case(self) -> Case:
        return build_case_or_chain(json.loads(self.keys))


@dataclass
class Failures:
    traits: Counter[int] = field(default_factory=Counter)
    smallest: list[Example] = field(default_factory=list)
    checksum: int = 0
    """Of which cases they are, and the shapes that they gave. A sum, so order doesn't matter."""
    least: Quantities = field(default_factory=dict)
    """The lowest that each quantity is among them."""
    in_layers: Share = field(default_factory=Share)
    """The part of them that a baseline from before those parts of the space isn't held to."""

    def add(self, case: Case, traits: int, shape: tuple[int, ...] | None, place: Place) -> None:
        self.traits[traits] += 1
        size = size_of(case)
        self.checksum += (checksum := zlib.crc32(repr((size, shape)).encode()))
        if place.is_in_layers:
            self.in_layers = Share(self.in_layers.cases + 1, self.in_layers.checksum + checksum)
        lower(self.least, quantities_of(case))
        standing = (*awkwardness_of(case, traits), *size)
        if len(self.smallest) < EXAMPLES or standing <= self.smallest[-1].standing:
            self.smallest = sorted(
                [*self.smallest, Example(standing, json.dumps(case.file_keys()), place)]
            )[:EXAMPLES]

    def merge(self, other: Failures) -> None:
        self.traits.update(other.traits)
        self.checksum += other.checksum
        lower(self.least, other.least)
        self.in_layers = Share(*map(add, self.in_layers, other.in_layers))
        self.smallest = sorted({*self.smallest, *other.smallest})[:EXAMPLES]


@dataclass
class Tally:
    cases: int = 0
    checked: defaultdict[Subject, Counter[int]] = field(
        default_factory=lambda: defaultdict(Counter)
    )
    failures: defaultdict[tuple[Subject, Symptom], Failures] = field(
        default_factory=lambda: defaultdict(Failures)
    )
    accounts: defaultdict[str, Account] = field(default_factory=lambda: defaultdict(Account))
    """By backend. A kernel may word each case's reason anew, so its reasons lose their numbers."""
    wordings: dict[tuple[str, str], str] = field(default_factory=dict)
    """By backend and reason without numbers: the reason itself, if it never had other numbers."""
    facts: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Of each backend that started."""
    not_started: dict[str, str] = field(default_factory=dict)
    hung: set[tuple[str, Hashable]] = field(default_factory=set)
    """Backends, each with a kind of call that has hung on it."""
    seconds: float = field(default=0.0, compare=False)
    """That one chunk took, without the start of its workers."""

    def merge(self, other: Tally) -> None:
        self.cases += other.cases
        for subject, counts in other.checked.items():
            self.checked[subject].update(counts)
        for key, failures in other.failures.items():
            self.failures[key].merge(failures)
        for backend, account in other.accounts.items():
            self.accounts[backend].merge(account)
        for (backend, pattern), wording in other.wordings.items():
            self._note_wording(backend, pattern, wording)
        self.facts |= other.facts
        self.hung |= other.hung
        self.not_started |= other.not_started

    def add_unsupported(self, backend: str, outcome: Outcome, count: int = 1) -> None:
        text = outcome.message
        if outcome.obstacle == "declined":
            text = without_numbers(text)
            self._note_wording(backend, text, outcome.message)
        self.accounts[backend].reasons[Reason(outcome.obstacle, text)] += count

    def _note_wording(self, backend: str, pattern: str, wording: str) -> None:
        if self.wordings.setdefault((backend, pattern), wording) != wording:
            self.wordings[backend, pattern] = pattern

    def account_of(self, backend: str) -> Account:
        account = self.accounts.get(backend, Account())
        reasons: Counter[Reason] = Counter()
        for (obstacle, text), count in account.reasons.items():
            reasons[Reason(obstacle, self.wordings.get((backend, text), text))] += count
        return replace(account, compared=self.checked_on(backend), reasons=reasons)

    def of(self, subject: Subject) -> Tally:
        part = Tally(hung={each for each in self.hung if each[0] == subject.backend})
        part.checked[subject] = self.checked[subject]
        part.failures.update(
            {key: each for key, each in self.failures.items() if key[0] == subject}
        )
        return part

    def symptoms_of(self, subject: Subject) -> dict[Symptom, Failures]:
        return {symptom: each for (own, symptom), each in self.failures.items() if own == subject}

    def failed_on(self, backend: str) -> int:
        own = (each for (subject, _), each in self.failures.items() if subject.backend == backend)
        return sum(each.traits.total() for each in own)

    def checked_on(self, backend: str) -> int:
        return sum(n.total() for subject, n in self.checked.items() if subject.backend == backend)

    def to_json(self) -> dict[str, Any]:
        """Traits are written as text: they have more bits than a JSON number keeps."""

        def counts(traits: Counter[int]) -> dict[str, int]:
            return {f"{bits:x}": count for bits, count in sorted(traits.items())}

        return {
            "checked": [
                [subject, counts(traits)] for subject, traits in sorted(self.checked.items())
            ],
            "failures": [
                [
                    *key,
                    counts(each.traits),
                    each.smallest,
                    each.checksum,
                    each.least,
                    each.in_layers,
                ]
                for key, each in sorted(self.failures.items())
            ],
            "accounts": {
                backend: {
                    "reasons": each.ranked_reasons(),
                    "valueless": sorted(each.valueless.items()),
                    "remarks": sorted(each.remarks.items()),
                }
                for backend, each in sorted(self.accounts.items())
            },
            "wordings": sorted(self.wordings.items()),
        }

    @classmethod
    def from_json(cls, cases: int, written: dict[str, Any]) -> Tally:
        def counts(traits: dict[str, int]) -> Counter[int]:
            return Counter({int(bits, 16): int(count) for bits, count in traits.items()})

        tally = cls(cases)
        for subject, traits in written["checked"]:
            tally.checked[Subject(*subject)] = counts(traits)
        # Early shards have neither a symptom's rank nor what follows the checksum.
        for subject, symptom, traits, smallest, checksum, *later in written["failures"]:
            verdict, refusal, causes, *doubt_and_rank = symptom
            key = Subject(*subject), Symptom(verdict, refusal, tuple(causes), *doubt_and_rank)
            examples = sorted(map(Example.read, smallest))
            least, in_layers = later or (dict.fromkeys(COARSE_TRAITS, 0), ())
            tally.failures[key] = Failures(
                counts(traits), examples, checksum, least, Share(*in_layers)
            )
        # The first shards in this format had neither of these keys.
        for backend, entry in written.get("accounts", {}).items():
            tally.accounts[backend] = Account(
                reasons=Counter({Reason(*reason): int(n) for reason, n in entry["reasons"]}),
                valueless=Counter({why: int(n) for why, n in entry["valueless"]}),
                remarks=Counter({remark: int(n) for remark, n in entry["remarks"]}),
            )
        for (backend, pattern), wording in written.get("wordings", []):
            tally.wordings[backend, pattern] = wording
        return tally
