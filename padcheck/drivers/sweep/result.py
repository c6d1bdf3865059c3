"""What a sweep covered, and what it found."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from padcheck.core.account import Account
from padcheck.core.results import CaseResult
from padcheck.core.run import BackendInfo, Run, Swept
from padcheck.core.text import counted
from padcheck.drivers.sweep.findings import Finding, Reduction
from padcheck.drivers.sweep.tally import Tally
from padcheck.engine.judge import reference_of


@dataclass(frozen=True)
class Sweep:
    space: list[str]
    """What was to be covered, in words."""
    ops: tuple[str, ...]
    digest: str
    """Of the ranges, less the ops: counts can be compared between sweeps that share it."""
    total: int
    """The cases in the space, or in this shard of it."""
    tally: Tally = field(repr=False)
    reduction: Reduction = field(repr=False)
    backends: list[BackendInfo]
    left_out: dict[str, str] = field(default_factory=dict)
    shard: tuple[int, int] | None = None
    interrupted: bool = False
    has_layers: bool = False
    hasty: int = 0
    """How many findings the budget left no time to shrink and run alone."""

    @property
    def findings(self) -> list[Finding]:
        return self.reduction.findings

    @property
    def covered(self) -> int:
        """Where a budget let some backends get further than others, the least."""
        return self.tally.cases

    @property
    def reached(self) -> dict[str, int]:
        """For each backend, the cases that it compared or left unsupported."""
        return {name: each.compared + each.unsupported for name, each in self.accounts.items()}

    @property
    def checked(self) -> dict[str, int]:
        """For each backend, how many cases it compared. Unsupported ones aren't counted."""
        return {backend.name: self.tally.checked_on(backend.name) for backend in self.backends}

    @property
    def accounts(self) -> dict[str, Account]:
        return {backend.name: self.tally.account_of(backend.name) for backend in self.backends}

    @property
    def failed(self) -> dict[str, int]:
        """For each backend, how many cases failed, whether or not they made a finding."""
        return {backend.name: self.tally.failed_on(backend.name) for backend in self.backends}

    @property
    def unexamined(self) -> Counter[str]:
        """By backend: failures never run alone, since the sweep or the backend stopped."""
        left = Counter(self.failed) - self.reduction.unconfirmed
        for finding in self.findings:
            left[finding.backend] -= finding.count
        return +left

    @property
    def coverage(self) -> str:
        verb = "Interrupted after" if self.interrupted else "Covered"
        shard = f" in shard {self.shard[0]}/{self.shard[1]}" if self.shard else ""
        if self.covered == self.total:
            return f"{verb} all {counted(self.total, 'case')}{shard}"
        share = int(1000 * self.covered / self.total) / 10
        least = "at least " if max(self.reached.values(), default=0) > self.covered else ""
        cases = f"{least}{self.covered:,} of {counted(self.total, 'case')}{shard} ({share:g}%)"
        return f"{verb} {cases}, the most varied first"

    def _about_the_budget(self) -> Iterator[str]:
        working = [each.name for each in self.backends if not each.failure]
        if len({self.reached[name] for name in working}) > 1:
            shares = (f"{name} {self.reached[name]:,}" for name in working)
            yield f"The cases that each backend reached: {', '.join(shares)}."
        if self.hasty:
            findings = counted(self.hasty, "finding")
            yield f"No time was left to shrink the examples of {findings} and run them alone."

    def as_run(self) -> Run:
        """Each finding as its smallest case, for baselines and reports."""
        cases = [
            CaseResult(f.case, reference_of(f.case), [f.result], group=f.group)
            for f in self.findings
        ]
        shortfalls = [
            f"{backend}: {counted(count, 'mismatch', 'mismatches')} made no finding, since no "
            "example of them failed when it was run alone."
            for backend, count in self.reduction.unconfirmed.items()
        ]
        shortfalls += [
            f"{backend}: {counted(count, 'mismatch', 'mismatches')} made no finding, since the "
            "sweep stopped before it could run an example alone."
            for backend, count in self.unexamined.items()
        ]
        shortfalls += self._about_the_budget()
        complete = self.covered == self.total and not self.shard and not self.interrupted
        swept = Swept(
            self.checked,
            self.coverage,
            self.space + shortfalls,
            self.ops,
            self.digest,
            complete,
            self.interrupted,
            self.accounts,
            self.failed,
            self.total - self.covered,
            self.has_layers,
            shortfalls,
        )
        incomplete = None
        if unexamined := self.unexamined:
            mismatches = counted(unexamined.total(), "mismatch", "mismatches")
            failures = f"{mismatches} on {', '.join(unexamined)}"
            incomplete = f"the sweep stopped before it had examined {failures}; give it longer"
        return Run(cases, self.backends, self.left_out, swept=swept, incomplete=incomplete)

    @property
    def problems(self) -> list[str]:
        return self.as_run().problems

    @property
    def exit_status(self) -> int:
        return self.as_run().exit_status
