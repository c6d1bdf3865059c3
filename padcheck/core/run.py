"""A whole run: its results, its backends, and whether it passes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from padcheck.core.account import Account, Reason
from padcheck.core.audited import Audited, Stop
from padcheck.core.case import Case
from padcheck.core.results import CaseResult, Result
from padcheck.core.verdict import Verdict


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
    accounts: Mapping[str, Account] = {}
    failed: Mapping[str, int] = {}
    """By backend: the cases that failed, whether or not they made a finding."""
    unreached: int = 0
    """The cases that a budget, an interrupt or a failed start left out."""
    has_layers: bool = False
    shortfalls: Sequence[str] = ()
    """Those of the notes that say what wasn't done, as opposed to what the space is."""


NOTHING_COMPARED = "no live backend compared anything; padcheck backends lists the ones to try"


class BackendInfo(NamedTuple):
    name: str
    version: str | None = None
    settings: Mapping[str, Any] = {}
    failure: str | None = None
    """Why it couldn't start, or start again."""
    named: bool = False


class Outdated(NamedTuple):
    """A baseline's entries that a run didn't bear out."""

    fixed: Sequence[str]
    """They no longer mismatch."""
    stale: Sequence[str]
    """Nothing could check them."""
    strict: bool
    """Whether they fail the job."""


@dataclass(frozen=True)
class Run:
    cases: list[CaseResult]
    backends: list[BackendInfo]
    left_out: Mapping[str, str] = field(default_factory=dict)
    """The backends that a default choice passed over, each with the reason."""
    unread: Sequence[tuple[str, str]] = ()
    """In an audit: the nodes that no case stands for, each with the reason."""
    swept: Swept | None = None
    outdated: Outdated | None = None
    """None unless the run was held against a baseline."""
    incomplete: str | None = None
    """What was asked for and couldn't be done."""
    absent: Mapping[str, str] = field(default_factory=dict)
    """The frameworks of pasted calls that have no backend here, each with one that they have."""
    audited: Audited | None = None

    @property
    def stops(self) -> tuple[Stop, ...]:
        return self.audited.stops if self.audited else ()

    @property
    def layers_compared(self) -> int:
        """In an audit: on every backend that was named or, if none was, on some backend."""
        compared: dict[str, set[str]] = {}
        for each in self.cases:
            for node in each.nodes if each.input_size is None else ():
                on = compared.setdefault(node, set())
                on.update(result.backend for result in each.results if result.was_compared)
        named, unread = {each.name for each in self.backends if each.named}, dict(self.unread)
        return sum(bool(on) and on >= named and node not in unread for node, on in compared.items())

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

    def accounts(self) -> Mapping[str, Account]:
        """For each live backend, what it did and didn't compare."""
        if self.swept:
            return self.swept.accounts
        accounts = {backend.name: Account() for backend in self.backends}
        for result in (result for each in self.cases for result in each.results if result.is_live):
            account = accounts[result.backend]
            account.remarks.update(result.remarks)
            if result.was_compared:
                account.compared += 1
            else:
                account.reasons[Reason(result.obstacle, result.message)] += 1
            if valueless := result.comparison.valueless:
                account.valueless[valueless] += 1
        return accounts

    @property
    def failed_starts(self) -> list[str]:
        """Of the backends that were asked for by name."""
        return [
            f"{b.name} can't start: {b.failure}" for b in self.backends if b.failure and b.named
        ]

    @property
    def problems(self) -> list[str]:
        """Why the run can't be trusted, if it can't."""
        compared = any(result.was_compared for each in self.cases for result in each.results)
        if self.swept:
            compared = any(self.swept.checked.values()) or self.swept.interrupted
        problems = self.failed_starts
        if not problems and not compared and not self.stops:
            problems.append(NOTHING_COMPARED)
        if self.incomplete:
            problems.append(self.incomplete)
        return problems

    @property
    def exit_status(self) -> int:
        if self.problems:
            return 2
        if self.outdated and self.outdated.strict and (self.outdated.fixed or self.outdated.stale):
            return 1
        is_stopped = any(stop.fails for stop in self.stops)
        return int(is_stopped or any(result.fails for _, result in self.mismatches))
