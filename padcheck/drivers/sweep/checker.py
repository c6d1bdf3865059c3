"""Checks chunks of a sweep. The same code runs in local processes and on a Dask cluster."""

from __future__ import annotations

import time
from collections.abc import Hashable, Iterator
from contextlib import suppress
from copy import deepcopy
from math import inf
from socket import socket
from typing import NamedTuple, cast

import numpy as np

from padcheck.backends.backend import Backend
from padcheck.core.outcome import Outcome
from padcheck.core.ranges import Ranges
from padcheck.core.windows import ceil_div
from padcheck.drivers.sweep.batching import Batcher, Job, kind_of_call
from padcheck.drivers.sweep.rows import Row, rows_of
from padcheck.drivers.sweep.scoring import Scorer
from padcheck.drivers.sweep.space import Chunk, Space
from padcheck.drivers.sweep.spelling import Spelled, Speller
from padcheck.drivers.sweep.tally import Tally
from padcheck.engine.workers.session import Session
from padcheck.engine.workers.worker import CannotStart, OutOfTime

SLICE_SECONDS, FIRST_SLICE_CASES = 0.12, 32
MOST_CONVERSIONS = 10
"""For one slice, in a budget."""


class Plan(NamedTuple):
    ranges: Ranges
    backends: list[Backend]
    timeout: float
    shards: int = 0
    """How many there are, if this is one."""

    def session_of(self, name: str, door: socket | None = None) -> Session:
        backend = next(each for each in self.backends if each.name == name)
        return Session(deepcopy(backend), self.timeout, quick=True, forking=True, door=door)


class Check(NamedTuple):
    backends: tuple[str, ...]
    chunk: Chunk
    hung: frozenset[tuple[str, Hashable]] = frozenset()
    """Backends, each with a kind of call that has hung on it."""
    seconds: float = inf
    """After which the rest of the chunk is left."""
    most_seconds: float = inf
    """After which even the cases in hand are."""
    patience: float = inf


class Checker:
    def __init__(self, space: Space, sessions: list[Session]) -> None:
        self.space, self.sessions = space, sessions
        self.spellers = [Speller(session) for session in sessions]
        self.batchers = [Batcher(session) for session in sessions]
        self.not_started: dict[str, str] = {}
        self.slice_lengths: dict[int, int] = {}

    def check(self, task: Check) -> Tally:
        for batcher in self.batchers:
            backend = batcher.session.backend
            batcher.session.deadline = time.monotonic() + task.most_seconds
            batcher.hung |= {kind for name, kind in task.hung if name == backend.name}
            # A slow backend may compile for many seconds before its first answer.
            batcher.patience = inf if backend.slow else task.patience
            converts_batches = backend.slow and backend.compiles and backend.fuses > 1
            batcher.most_calls = (
                MOST_CONVERSIONS if converts_batches and task.seconds < inf else inf
            )
        tally = Tally(not_started=self.not_started)
        scorers = [Scorer(session.backend.name, session.ask) for session in self.sessions]
        with np.errstate(all="ignore"), suppress(OutOfTime):
            self._start_workers()
            began = time.monotonic()
            for chunk in self._slices(task):
                tally.merge(self._check_slice(chunk, scorers))
            tally.seconds = time.monotonic() - began
        tally.hung = {(b.session.backend.name, kind) for b in self.batchers for kind in b.hung}
        return tally

    def _start_workers(self) -> None:
        for session in self.sessions:
            try:
                if not (session.backend.facts or session.backend.name in self.not_started):
                    session.start()
            except CannotStart as failure:
                self.not_started[session.backend.name] = str(failure)

    def _slices(self, task: Check) -> Iterator[Chunk]:
        """With a budget, a chunk goes in short slices, so that it can stop."""
        if task.seconds == inf:
            yield task.chunk
            return
        stream, start, stop = task.chunk
        end, twins = time.monotonic() + task.seconds, self.space.streams[stream].twins
        # Where one call takes longer than a slice should, shorter slices would only undo fusing.
        least = min(each.backend.fuses if each.backend.slow else 1 for each in self.sessions)
        first = least if all(each.backend.slow for each in self.sessions) else FIRST_SLICE_CASES
        while start < stop and (began := time.monotonic()) <= end:
            rows = ceil_div(max(self.slice_lengths.get(stream, first), least), twins)
            length = min(rows * twins, stop - start)
            yield Chunk(stream, start, start := start + length)
            fits = length * SLICE_SECONDS / (time.monotonic() - began)
            self.slice_lengths[stream] = int(min(max(fits, 1), 4 * max(length, FIRST_SLICE_CASES)))

    def _check_slice(self, chunk: Chunk, scorers: list[Scorer]) -> Tally:
        tally, rows = Tally(chunk.stop - chunk.start), rows_of(self.space, chunk)
        for speller, batcher, scorer in zip(self.spellers, self.batchers, scorers, strict=True):
            if scorer.backend in self.not_started:
                continue
            try:
                scorer.count(rows, _outcomes(rows, speller, batcher), tally)
                tally.facts[scorer.backend] = batcher.session.backend.facts
            except CannotStart as failure:
                self.not_started[scorer.backend] = str(failure)
        return tally


def _outcomes(rows: list[Row], speller: Speller, batcher: Batcher) -> list[list[Outcome]]:
    if rows[0].first.is_chain:
        # Each pair is a graph of its own, since what an optimiser fuses depends on the rest.
        outcomes = batcher.session.run([(row.first, row.first_data) for row in rows])
        return [[outcome] for outcome in outcomes]
    planned = [_with_jobs(row, speller.spell(row)) for row in rows]
    jobs = [[each for each in row if isinstance(each, Job)] for row in planned]
    batcher.run(list(filter(None, jobs)), on_one_axis=bool(rows[0].stream.seats))
    return [[each.outcome if isinstance(each, Job) else each for each in row] for row in planned]


def _with_jobs(row: Row, spelled: list[Spelled]) -> list[Job | Outcome]:
    if all(isinstance(each, Outcome) for each in spelled):
        return cast(list[Job | Outcome], spelled)
    op, grad, has_output = row.stream.op, row.first.grad, row.first.has_output
    return [
        each if isinstance(each, Outcome) else Job(each, kind_of_call(op, traits, has_output, grad))
        for each, traits in zip(spelled, row.traits, strict=True)
    ]
