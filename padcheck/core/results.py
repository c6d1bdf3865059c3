"""What a run found. Every report is drawn from these."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from padcheck.backends.backend import Backend
from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim, Diagnosis
from padcheck.core.fingerprint import Fingerprint
from padcheck.core.layer import Answer, Array, Layer
from padcheck.core.outcome import Outcome
from padcheck.core.trial import Trial
from padcheck.core.verdict import MISMATCHES, Kind, Verdict, differing, judge

KEPT_CELLS = 4096
"""Larger outputs are compared whole, but results keep only the cells near the first difference."""
NEARBY_CELLS = 8
EXPECT = "expect"
NOTHING_COMPARED = "no live backend compared anything; padcheck backends lists the ones to try"


class Difference(NamedTuple):
    """Where an output of the right shape is wrong. Positions are in the case's layout."""

    cell: tuple[int, ...]
    """The first wrong cell."""
    cells: int
    """How many are wrong."""
    start: int
    """The flat position at which `expected` and `got` begin."""
    offset: int
    """Where the first wrong cell is in them."""
    expected: list[float | None]
    got: list[float]
    wrong: Array | None
    """Which cells are wrong, for an output of at most KEPT_CELLS."""

    @property
    def first(self) -> tuple[float | None, float]:
        return self.expected[self.offset], self.got[self.offset]


class Port(NamedTuple):
    """Code that gives the reference's answer on a backend, or the reason why there is none."""

    code: str | None
    note: str
    """What the code does and the sizes that it was checked on, or the reason."""


class Sizes(NamedTuple):
    """The model's input sizes at which a layer does and doesn't mismatch, or can't be spelled."""

    hazardous: tuple[int, ...]
    safe: tuple[int, ...]


class Group(NamedTuple):
    key: str
    """Names the finding in a baseline. It starts with the op."""
    cases: int
    condition: str
    members: str
    """A digest of which cases they are."""


class Swept(NamedTuple):
    """What a run adds when its cases are a sweep's findings."""

    checked: dict[str, int]
    coverage: str
    notes: list[str]
    ops: tuple[str, ...]
    space: str
    """A digest of the ranges, less the ops."""
    complete: bool
    interrupted: bool


@dataclass
class Output:
    """A result in the case's layout."""

    shape: tuple[int, ...]
    values: Array | None
    """None past KEPT_CELLS, and where only the shape is known."""
    undefined: Array | None = None

    @classmethod
    def of_reference(cls, case: Case, answer: Answer) -> Self:
        shape = case.shape_in_layout(answer.values.shape)
        if answer.values.size > KEPT_CELLS:
            return cls(shape, None)
        return cls(shape, case.in_layout(answer.values), case.in_layout(answer.undefined))

    def flat(self) -> list[float | None] | None:
        """The values in row-major order, with None for each undefined cell."""
        return None if self.values is None else _cells(self.values, self.undefined, slice(None))


@dataclass
class Result:
    """One backend on one case."""

    backend: str
    verdict: Verdict
    message: str = ""
    """For a mismatch, its cause in a sentence. For `unsupported`, the reason."""
    output: Output | None = None
    difference: Difference | None = None
    recorded: bool = False
    """Whether this is output pasted under `observed`, which never affects the exit status."""
    cause: str | None = None
    other_causes: tuple[str, ...] = ()
    """Causes that fit as well as `cause`, where no input could tell them apart."""
    combined_with: str | None = None
    """A second cause, where only the two together reproduce the output."""
    kind: Kind | None = None
    doc: str | None = None
    """The framework's documentation that `kind` rests on."""
    doc_says: str | None = None
    said: str = ""
    """The framework's own words, where it refused."""
    layer: Layer | None = field(default=None, repr=False)
    """What the backend computes, where the diagnosis found that."""
    fingerprint: Fingerprint | None = field(default=None, repr=False)
    baseline: Literal["known", "new", "changed"] | None = None
    change: str | None = None
    """How a changed mismatch differs from its entry in the baseline."""
    adapter: Backend | None = field(default=None, repr=False)
    evidence: Trial | None = field(default=None, repr=False)
    """With `adapter`, what a repro script is written from. Kept for small cases only."""
    port: Port | None = None
    """In an audit: what to write instead."""
    sizes: Sizes | None = None
    """In an audit over input sizes."""

    @property
    def is_mismatch(self) -> bool:
        return self.verdict in MISMATCHES

    @property
    def fails(self) -> bool:
        """Whether this makes the job fail."""
        return self.is_mismatch and not self.recorded and self.baseline != "known"

    @property
    def is_live(self) -> bool:
        return not self.recorded and self.backend != EXPECT

    def explain(self, diagnosis: Diagnosis, claim: Claim) -> None:
        self.said = self.message if self.verdict == "error" and self.is_live else ""
        self.cause, self.combined_with = (*diagnosis.causes, None)[:2]
        self.other_causes, self.layer = diagnosis.alternatives, diagnosis.layer
        self.message = diagnosis.sentence
        self.kind, self.doc, self.doc_says = claim.kind, claim.doc or None, claim.says or None

    @classmethod
    def judged(cls, backend: str, case: Case, answer: Answer | None, outcome: Outcome) -> Self:
        result = cls(backend, judge(answer, outcome), outcome.message)
        if outcome.shape is not None:
            values = outcome.values
            kept = None if values is None or values.size > KEPT_CELLS else case.in_layout(values)
            left_blank = None
            if kept is not None and outcome.slack is not None:
                left_blank = case.in_layout(outcome.slack == np.inf)
            # A copy, since `values` is a view of a whole reply.
            kept = None if kept is None else kept.copy()
            result.output = Output(case.shape_in_layout(outcome.shape), kept, left_blank)
        if result.verdict == "value" and answer is not None:
            result.difference = _difference(case, answer, outcome)
        return result


def _cells(values: Array, undefined: Array | None, part: slice) -> list[float | None]:
    cells: list[float] = values.flat[part].tolist()
    blanks = [False] * len(cells) if undefined is None else undefined.flat[part].tolist()
    return [None if blank else cell for cell, blank in zip(cells, blanks, strict=True)]


def _difference(case: Case, answer: Answer, outcome: Outcome) -> Difference:
    wrong = differing(answer, outcome)
    assert wrong is not None
    assert outcome.values is not None
    wrong = case.in_layout(wrong)
    first = int(wrong.argmax())
    nearby = slice(max(first - NEARBY_CELLS, 0), first + NEARBY_CELLS + 1)
    return Difference(
        cell=tuple(map(int, np.unravel_index(first, wrong.shape))),
        cells=int(wrong.sum()),
        start=nearby.start,
        offset=first - nearby.start,
        expected=_cells(case.in_layout(answer.values), case.in_layout(answer.undefined), nearby),
        got=case.in_layout(outcome.values).flat[nearby].tolist(),
        wrong=wrong if wrong.size <= KEPT_CELLS else None,
    )


@dataclass
class CaseResult:
    case: Case
    reference: Output | None
    """None where the case has no output."""
    results: list[Result]
    nodes: tuple[str, ...] = ()
    """In an audit: the model's nodes that this case stands for."""
    group: Group | None = None
    """In a sweep: the failures of which this case is the smallest."""

    @property
    def mismatches(self) -> list[Result]:
        return [result for result in self.results if result.is_mismatch]


@dataclass
class BackendInfo:
    name: str
    version: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    failure: str | None = None
    """Why it couldn't start, or start again."""
    named: bool = False

    @classmethod
    def of(cls, backend: Backend, named: bool = False) -> Self:
        """Has a version and settings once the backend has started."""
        settings = backend.settings() if backend.facts else {}
        return cls(backend.name, backend.facts.get("version") or None, settings, named=named)


@dataclass
class Run:
    cases: list[CaseResult]
    backends: list[BackendInfo]
    left_out: dict[str, str] = field(default_factory=dict)
    """The backends that a default choice passed over, each with the reason."""
    unread: list[tuple[str, str]] = field(default_factory=list)
    """In an audit: the nodes that no case stands for, each with the reason."""
    swept: Swept | None = None
    has_baseline: bool = False
    fixed: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    """Entries of the baseline that no longer mismatch, and entries that nothing could check."""
    strict: bool = False
    incomplete: str | None = None
    """What was asked for and couldn't be done."""

    @property
    def mismatches(self) -> list[tuple[Case, Result]]:
        """The mismatches that count: all but those in recorded output."""
        pairs = ((each.case, result) for each in self.cases for result in each.mismatches)
        return [(case, result) for case, result in pairs if not result.recorded]

    def tally(self) -> dict[tuple[str, bool], Counter[Verdict]]:
        """Verdict counts by backend and whether it is recorded, live backends first."""
        counts: dict[tuple[str, bool], Counter[Verdict]] = {
            (backend.name, False): Counter() for backend in self.backends
        }
        for each in self.cases:
            for result in each.results:
                counts.setdefault((result.backend, result.recorded), Counter())[result.verdict] += 1
        return counts

    @property
    def problems(self) -> list[str]:
        """Why the run can't be trusted, if it can't."""
        live = (result for each in self.cases for result in each.results if result.is_live)
        compared = any(result.verdict != "unsupported" for result in live)
        if self.swept:
            compared = any(self.swept.checked.values()) or self.swept.interrupted
        return run_problems(self.backends, compared) + list(filter(None, [self.incomplete]))

    @property
    def exit_status(self) -> int:
        outdated = self.strict and bool(self.fixed or self.stale)
        return 2 if self.problems else int(outdated or any(r.fails for _, r in self.mismatches))


def run_problems(backends: list[BackendInfo], compared_anything: bool) -> list[str]:
    failed = [f"{b.name} can't start: {b.failure}" for b in backends if b.failure and b.named]
    if failed or compared_anything:
        return failed
    return [NOTHING_COMPARED]
