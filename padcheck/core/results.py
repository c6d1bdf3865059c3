"""What one backend did with one case. Every report is drawn from these.

Each stage returns a narrower thing: an Outcome is judged into a Comparison, and a mismatch is
given an Explanation. A Result holds those, and a later stage returns a copy with its own part.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim, Diagnosis
from padcheck.core.fingerprint import Fingerprint
from padcheck.core.layer import Answer, Array
from padcheck.core.regions import Excerpt, Region
from padcheck.core.stages import Blame, Stage
from padcheck.core.text import printable
from padcheck.core.trial import Trial
from padcheck.core.verdict import MISMATCHES, Kind, Obstacle, Valueless, Verdict

KEPT_CELLS = 4096
"""Larger outputs are compared whole, but results keep only the cells near the first difference."""
EXPECT = "expect"


class Patch(NamedTuple):
    """The cells around the first wrong one, channels-first."""

    region: Region
    expected: Excerpt
    got: Excerpt
    wrong: Excerpt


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
    patch: Patch | None
    """For a larger output, in its place."""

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


class Hazard(NamedTuple):
    """What an audit adds for a layer that a backend gets wrong, or can't spell."""

    port: Port | None = None
    """None if the backend stopped before one was looked for."""
    sizes: Sizes | None = None


NO_HAZARD = Hazard()


class Members(NamedTuple):
    cases: int
    digest: str
    """Of which cases they are."""


class Group(NamedTuple):
    """The failures of a sweep's finding."""

    key: str
    """Names the finding in a baseline. It starts with the op."""
    condition: str
    whole: Members
    before_layers: Members
    """Those in the parts of the space that every baseline of it covers."""
    earlier: tuple[Case, ...] = ()
    """The calls that must come first, if the example is right without them."""

    @property
    def cases(self) -> int:
        return self.whole.cases


def flat_cells(values: Array, undefined: Array | None, part: slice) -> list[float | None]:
    cells: list[float] = values.flat[part].tolist()
    blanks = [False] * len(cells) if undefined is None else undefined.flat[part].tolist()
    return [None if blank else cell for cell, blank in zip(cells, blanks, strict=True)]


@dataclass(frozen=True)
class Output:
    """A result in the case's layout."""

    shape: tuple[int, ...]
    values: Array | None
    """None past KEPT_CELLS, and where only the shape is known."""
    undefined: Array | None = None

    @classmethod
    def of_reference(cls, case: Case, answer: Answer | None) -> Self | None:
        if answer is None:
            return None
        shape = case.shape_in_layout(answer.values.shape)
        if answer.values.size > KEPT_CELLS:
            return cls(shape, None)
        return cls(shape, case.in_layout(answer.values), case.in_layout(answer.undefined))

    def flat(self) -> list[float | None] | None:
        """The values in row-major order, with None for each undefined cell."""
        return None if self.values is None else flat_cells(self.values, self.undefined, slice(None))


class Comparison(NamedTuple):
    """An outcome, held against the reference."""

    verdict: Verdict
    message: str = ""
    """Why there is no output, if there is none."""
    output: Output | None = None
    difference: Difference | None = None
    obstacle: Obstacle | None = None
    """What stood in the way of an unsupported case."""
    valueless: Valueless | None = None
    """Why a backend's ok compared no value, if it compared none."""
    remarks: tuple[str, ...] = ()
    traceback: str = ""
    """Where a user's kernel raised, if that is a mismatch."""
    only_alone: bool = False
    """Whether this is the verdict on a chain's step, whose fault the chain's result can't show."""


class Origin(NamedTuple):
    """Whose code gave a result."""

    code_base: str
    """Backends with the same one share their code, and their maintainers."""
    op_name: str
    """As they call the op."""
    built_on: str = ""
    """The code base that it hands its work to, if there is one."""
    is_respelled: bool = False
    """Whether the first release may have sent another call for the same case."""


class Explanation(NamedTuple):
    """A mismatch, explained."""

    diagnosis: Diagnosis
    claim: Claim
    fingerprint: Fingerprint
    evidence: Trial | None = None
    """What a repro script is written from. It is kept for small cases only."""
    origin: Origin | None = None
    """None for output that was written down, and in the shards of early releases."""
    undiagnosed: Fingerprint | None = None
    """The fingerprint from a release that didn't know which cells this cause leaves stray."""
    blame: Blame | None = None
    """For a route."""

    def matches(self, written: str) -> bool:
        return any(each.matches(written) for each in (self.fingerprint, self.undiagnosed) if each)


class Standing(NamedTuple):
    """A mismatch, held against a baseline."""

    state: Literal["known", "new", "changed", "unjudged"]
    change: str = ""
    """How a changed one differs from its entry."""


@dataclass(frozen=True)
class Result:
    backend: str
    comparison: Comparison
    explanation: Explanation | None = field(default=None, repr=False)
    recorded: bool = False
    """Whether this is output pasted under `observed`, which never affects the exit status."""
    standing: Standing | None = None
    hazard: Hazard = NO_HAZARD

    @property
    def verdict(self) -> Verdict:
        return self.comparison.verdict

    @property
    def output(self) -> Output | None:
        return self.comparison.output

    @property
    def difference(self) -> Difference | None:
        return self.comparison.difference

    @property
    def obstacle(self) -> Obstacle | None:
        return self.comparison.obstacle

    @property
    def remarks(self) -> tuple[str, ...]:
        """Sentences about the call, where the case maps to a flag that people seldom mean."""
        return self.comparison.remarks

    @property
    def traceback(self) -> str:
        return self.comparison.traceback

    @property
    def message(self) -> str:
        """For a mismatch, its cause in a sentence. For `unsupported`, the reason."""
        return self.explanation.diagnosis.sentence if self.explanation else self.comparison.message

    @property
    def said(self) -> str:
        """The framework's own words, where it refused."""
        return self.comparison.message if self.verdict == "error" and self.is_live else ""

    @property
    def causes(self) -> tuple[str, ...]:
        """One id, or two where only the two together reproduce the output."""
        return self.explanation.diagnosis.causes if self.explanation else ()

    @property
    def cause(self) -> str | None:
        return self.causes[0] if self.causes else None

    @property
    def other_causes(self) -> tuple[str, ...]:
        """Causes that fit as well as `cause`, where no input could tell them apart."""
        return self.explanation.diagnosis.alternatives if self.explanation else ()

    @property
    def gist(self) -> str:
        return self.explanation.diagnosis.gist if self.explanation else ""

    @property
    def kind(self) -> Kind | None:
        return self.explanation.claim.kind if self.explanation else None

    @property
    def step(self) -> int | None:
        """For a chain: the number, from 1, of the first step that is wrong alone."""
        return self.explanation.diagnosis.step if self.explanation else None

    @property
    def blame(self) -> Blame | None:
        return self.explanation.blame if self.explanation else None

    @property
    def stage(self) -> Stage | None:
        """For a route's mismatch: whether the source, a converter or the runtime is at fault."""
        return self.blame.stage if self.blame else None

    @property
    def port(self) -> Port | None:
        """In an audit, for a result that isn't ok."""
        return self.hazard.port

    @property
    def sizes(self) -> Sizes | None:
        """In an audit of several input sizes, for a result that isn't ok."""
        return self.hazard.sizes

    @property
    def documented(self) -> Claim | None:
        """What `kind` rests on, if the framework's documentation says anything."""
        return self.claim if self.claim and self.claim.doc else None

    @property
    def claim(self) -> Claim | None:
        """What `kind` rests on, if anything does: a page, or a result that no reading allows."""
        return self.explanation.claim if self.explanation and self.explanation.claim.says else None

    @property
    def label(self) -> str:
        return printable(self.backend) + (" (recorded)" if self.recorded else "")

    @property
    def is_mismatch(self) -> bool:
        return self.verdict in MISMATCHES

    @property
    def is_known(self) -> bool:
        return self.standing is not None and self.standing.state == "known"

    @property
    def fails(self) -> bool:
        """Whether this makes the job fail."""
        return self.is_news and not (self.standing and self.standing.state == "unjudged")

    @property
    def is_news(self) -> bool:
        """Whether reports list it: all that fails, and what the baseline wasn't written for."""
        return self.is_mismatch and not self.recorded and not self.is_known

    @property
    def was_compared(self) -> bool:
        """Whether a backend ran the case, and what it did was held against the reference."""
        return self.is_live and self.verdict != "unsupported"

    @property
    def is_live(self) -> bool:
        return not self.recorded and self.backend != EXPECT


@dataclass(frozen=True)
class CaseResult:
    case: Case
    reference: Output | None
    """None where the case has no output."""
    results: list[Result]
    nodes: tuple[str, ...] = ()
    """In an audit: the model's nodes that this case stands for."""
    input_size: int | None = None
    """In an audit: the model's input size, if this case is at another than the model's own."""
    group: Group | None = None
    """In a sweep: the failures of which this case is the smallest."""

    @property
    def mismatches(self) -> list[Result]:
        return [result for result in self.results if result.is_mismatch]
