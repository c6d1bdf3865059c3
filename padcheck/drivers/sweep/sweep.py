"""A whole sweep: check the chunks, then reduce the failures to findings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from padcheck.backends.registry import Selection
from padcheck.core.ranges import Ranges
from padcheck.core.results import BackendInfo, CaseResult, Run, Swept
from padcheck.core.text import counted
from padcheck.core.traits import trait_words
from padcheck.drivers.repro.script import file_stem
from padcheck.drivers.run import Prepared, default_jobs, threads_for
from padcheck.drivers.sweep.checker import Plan
from padcheck.drivers.sweep.cluster import check_on_cluster
from padcheck.drivers.sweep.confirm import Confirmer
from padcheck.drivers.sweep.findings import Finding, Proof, Reduction, Suspicion, reduce_subject
from padcheck.drivers.sweep.local import check_locally
from padcheck.drivers.sweep.space import Chunk, Space
from padcheck.drivers.sweep.tally import Subject, Tally
from padcheck.engine.workers.session import DEFAULT_TIMEOUT, CannotStart, Session
from padcheck.ops.registry import OPS

CHUNK_CASES = 1024
SLOW_CHUNK_CASES = 128
MOST_DEFAULT_JOBS = 8
"""Each job starts every backend, which takes memory."""

Progress = Callable[[str, int, int], None]
"""Takes the stage, and how much of it is done out of how much."""


@dataclass
class Sweep:
    space: list[str]
    """What was to be covered, in words."""
    ops: tuple[str, ...]
    digest: str
    """Of the ranges, less the ops: counts can be compared between sweeps that share it."""
    total: int
    """The cases in the space, or in this shard of it."""
    tally: Tally = field(repr=False)
    backends: list[BackendInfo]
    left_out: dict[str, str] = field(default_factory=dict)
    shard: tuple[int, int] | None = None
    interrupted: bool = False
    findings: list[Finding] = field(default_factory=list)
    unconfirmed: Counter[str] = field(default_factory=Counter)
    proofs: dict[Suspicion, Proof] = field(default_factory=dict, repr=False)

    @property
    def covered(self) -> int:
        return self.tally.cases

    @property
    def checked(self) -> dict[str, int]:
        """For each backend, how many cases it compared. Unsupported ones aren't counted."""
        return {backend.name: self.tally.checked_on(backend.name) for backend in self.backends}

    @property
    def coverage(self) -> str:
        verb = "Interrupted after" if self.interrupted else "Covered"
        shard = f" in shard {self.shard[0]}/{self.shard[1]}" if self.shard else ""
        if self.covered == self.total:
            return f"{verb} all {counted(self.total, 'case')}{shard}"
        share = int(1000 * self.covered / self.total) / 10
        return (
            f"{verb} {self.covered:,} of {self.total:,} cases{shard} ({share:g}%), simplest first"
        )

    def as_run(self) -> Run:
        """Each finding as its smallest case, for baselines and reports."""
        cases = [
            CaseResult(f.case, Prepared.of(f.case).reference(), [f.result], group=f.group)
            for f in self.findings
        ]
        notes = self.space + [
            f"{backend}: {counted(count, 'failure')} made no finding, since no example of them "
            "failed when it was run alone."
            for backend, count in self.unconfirmed.items()
        ]
        complete = self.covered == self.total and not self.shard and not self.interrupted
        swept = Swept(
            self.checked, self.coverage, notes, self.ops, self.digest, complete, self.interrupted
        )
        return Run(cases, self.backends, self.left_out, swept=swept)

    @property
    def problems(self) -> list[str]:
        return self.as_run().problems

    @property
    def exit_status(self) -> int:
        return self.as_run().exit_status

    def take(self, reductions: Iterable[Reduction]) -> None:
        for reduction in reductions:
            self.findings += reduction.findings
            self.unconfirmed += reduction.unconfirmed
            self.proofs |= reduction.proofs
        names, ops = [backend.name for backend in self.backends], list(OPS)
        self.findings.sort(
            key=lambda f: (
                names.index(f.backend),
                ops.index(f.op),
                f.case.grad or "",
                -f.count,
                f.cause,
                f.condition,
            )
        )
        used: Counter[str] = Counter()
        for finding in self.findings:
            gradient = [f"{finding.case.grad}-gradient"] if finding.case.grad else []
            verdict = [finding.verdict] if finding.cause == "unknown" else []
            name = file_stem(finding.backend, finding.op, *gradient, finding.cause, *verdict)
            used[name := name.replace("_", "-").lower()] += 1
            name += f"-{used[name]}" * (used[name] > 1)
            about = f"On {finding.backend}: {finding.message}. Seen with {finding.condition}."
            finding.case = finding.case.changed(name=name, description=about)


def run_sweep(
    ranges: Ranges,
    selection: Selection,
    *,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    budget: float | None = None,
    shard: tuple[int, int] | None = None,
    scheduler: str | None = None,
    progress: Progress = lambda stage, done, total: None,
) -> Sweep:
    """Ctrl-C while checking ends that stage, and the sweep goes on to report what it has."""
    space, backends = Space(ranges), selection.backends
    jobs = jobs or min(default_jobs(), MOST_DEFAULT_JOBS)
    plan = Plan(ranges, backends, timeout, budget)
    length = SLOW_CHUNK_CASES if any(b.slow and b.fuses == 1 for b in backends) else CHUNK_CASES
    total = sum(chunk.stop - chunk.start for chunk in _shard(space.chunks(length), shard))
    sweep = Sweep(
        space.describe(), ranges.op, ranges.digest(), total, Tally(), [], selection.left_out, shard
    )
    tally = sweep.tally

    def wanted() -> Iterator[Chunk]:
        for chunk in _shard(space.chunks(length), shard):
            failed = tally.not_started.keys()
            if tally.overdue or failed & selection.named or len(failed) == len(backends):
                return
            yield chunk

    results: Any = (
        check_on_cluster(plan, wanted(), scheduler)
        if scheduler
        else check_locally(plan, wanted(), jobs)
    )
    try:
        progress("Checking", 0, total)
        with closing(results):
            for result in results:
                tally.merge(result)
                progress("Checking", tally.cases, total)
    except KeyboardInterrupt:
        sweep.interrupted = True
    for backend in backends:
        backend.facts = tally.facts.get(backend.name, {})
        sweep.backends.append(BackendInfo.of(backend, backend.name in selection.named))
    reductions = _reduce(sweep, plan, jobs, progress)
    for info in sweep.backends:
        info.failure = tally.not_started.get(info.name)
    sweep.take(reductions)
    return sweep


def _shard(chunks: Iterator[Chunk], shard: tuple[int, int] | None) -> Iterator[Chunk]:
    return chunks if shard is None else islice(chunks, shard[0] - 1, None, shard[1])


def _reduce(sweep: Sweep, plan: Plan, jobs: int, progress: Progress) -> list[Reduction]:
    backends = {backend.name: backend for backend in plan.backends}
    subjects = sorted({subject for subject, _ in sweep.tally.failures})
    # A worker serves several ops in turn, since some take seconds to start.
    queues: dict[tuple[str, int], list[Subject]] = {}
    for number, subject in enumerate(subjects):
        lane = number % max(jobs // len({each.backend for each in subjects}), 1)
        queues.setdefault((subject.backend, lane), []).append(subject)
    sessions = {key: Session(backends[key[0]], plan.timeout, forking=True) for key in queues}
    reductions: list[Reduction] = []

    def work(key: tuple[str, int]) -> None:
        with sessions[key] as session:
            prove = Confirmer(session, shrinks=not sweep.interrupted).prove
            try:
                for subject in queues[key]:
                    reductions.append(reduce_subject(subject, sweep.tally, prove, trait_words()))
                    progress("Confirming", len(reductions), len(subjects))
            except CannotStart as failure:
                sweep.tally.not_started[key[0]] = str(failure)

    progress("Confirming", 0, len(subjects))
    try:
        with threads_for(sessions.values(), jobs) as pool:
            list(pool.map(work, queues))
    except KeyboardInterrupt:
        sweep.interrupted = True
        sweep.tally.not_started.clear()  # Stopping a worker looks like a failure to start it.
    return reductions
