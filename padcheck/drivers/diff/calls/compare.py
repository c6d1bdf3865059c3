"""Runs two calls or functions on the same images, and says how far apart they are and why."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import prod
from typing import NamedTuple, TypeVar

import numpy as np

from padcheck.core.case import Case
from padcheck.core.errors import BadInput
from padcheck.core.layout import channels_first_shape
from padcheck.core.lengths import read_lengths
from padcheck.core.results import Sizes
from padcheck.core.text import counted, listed, quoted, shape_text
from padcheck.drivers.diff.calls.causes import of_meanings, reasons_for
from padcheck.drivers.diff.calls.change import change_for
from padcheck.drivers.diff.calls.images import BYTES, Shape, images
from padcheck.drivers.diff.calls.meanings import picture_of
from padcheck.drivers.diff.calls.opening import Sides, Written, open_sides
from padcheck.drivers.diff.calls.rounding import Run, agree, gap_between
from padcheck.drivers.diff.calls.side import NoResult, Runnable, Workers
from padcheck.drivers.diff.result import Diff, Difference, Distance, Gap, Side

T = TypeVar("T")

DTYPES = ("float32", "uint8")
MOST_AXES, MOST_CELLS = 5, 2**25
CANNOT_RUN = "cannot-run"
FLAT_SHARE = 0.99


class Meeting(NamedTuple):
    """Both sides on one image."""

    a: Run
    b: Run
    holds: str
    gap: Gap | None
    untried: tuple[str, ...] = ()
    """Sentences on the other kinds of image, where a side gave no result for one."""

    @property
    def is_flat(self) -> bool:
        _, counts = np.unique(self.a.y, return_counts=True)
        return bool(counts.max() > max(FLAT_SHARE * self.a.y.size, 1))

    @property
    def distance(self) -> Distance:
        ours, theirs = (run.side.returned_shape(run.y) for run in (self.a, self.b))
        return Distance(self.holds, (ours, theirs), self.gap)


class _Stopped(Exception):
    """Its arguments say why, for each side that gave no result."""


def diff_calls(
    written: Sequence[Written],
    shape_words: str | None,
    dtype: str,
    sizes: range | None,
    filter_words: str | None,
    timeout: float,
) -> Diff:
    """Raises BadInput."""
    shape, (a, b) = _shape(shape_words), written
    filter = None if filter_words is None else tuple(read_lengths("--filter", filter_words, "3x3"))
    if dtype not in DTYPES:
        raise BadInput(f"--dtype: diff doesn't take {quoted(dtype)}; use {' or '.join(DTYPES)}")
    with Workers(timeout) as workers, np.errstate(all="ignore"):
        sides = open_sides(written, shape, filter, dtype, workers)
        if sizes and prod(_at_size(sides.a.x_shape, sizes[-1])) > MOST_CELLS:
            raise BadInput(f"--sizes: {sizes[-1]:,} gives more than {MOST_CELLS:,} cells; use less")
        found = _Comparer(a.text, b.text, sides, workers).diff(sizes)
    _, channels, *size = channels_first_shape(shape, sides.layout)
    holds = f"{counted(channels, 'channel')} of {shape_text(size)}"
    read = f"--shape {shape_text(shape)} was read as {sides.layout}: {holds}."
    return replace(found, notes=[read, *found.notes], is_of_calls=True)


def _shape(words: str | None) -> Shape:
    if words is None:
        raise BadInput("--shape: calls and functions need one, as in --shape 1x3x224x224")
    shape = tuple(read_lengths("--shape", words, "1x3x224x224"))
    if len(shape) > MOST_AXES:
        raise BadInput(f"--shape: {len(shape)} axes; give at most N, C and three spatial axes")
    if prod(shape) > MOST_CELLS:
        raise BadInput(f"--shape: has more than {MOST_CELLS:,} cells; use a smaller one")
    return shape


def _meet(a: Runnable, b: Runnable) -> Meeting:
    """On the first image that parts them or, if none does, the first that shows any rounding."""
    kept: Meeting | None = None
    untried: dict[str, str] = {}
    for x, holds in images(a.x_shape, only_bytes=False):
        if holds != BYTES and (a.dtype == "uint8" or a.works_in_bytes or b.works_in_bytes):
            break
        try:
            ours, theirs = _on_both(partial(Run.of, x=x), a, b)
        except _Stopped as stopped:
            if holds == BYTES:
                raise
            reason = stopped.args[0].partition("\n")[0]
            untried[holds] = f"They weren't compared on {holds}, since {reason}"
            continue
        met = Meeting(ours, theirs, holds, gap_between(ours, theirs))
        if not agree(met.gap):
            return met
        if kept is None or (met.gap and met.gap.unequal and kept.gap and not kept.gap.unequal):
            kept = met
    assert kept is not None
    return kept._replace(untried=tuple(untried.values()))


def _at_size(x_shape: Shape, size: int) -> Shape:
    return (*x_shape[:2], *[size] * (len(x_shape) - 2))


def _meet_at(a: Runnable, b: Runnable, size: int) -> Meeting:
    x_shape = _at_size(a.x_shape, size)
    return _meet(*_on_both(lambda side: side.at(x_shape), a, b))


def _on_both(work: Callable[[Runnable], T], a: Runnable, b: Runnable) -> list[T]:
    """Raises _Stopped."""
    results, failures = [], []
    for label, side in (("A", a), ("B", b)):
        try:
            results.append(work(side))
        except NoResult as reason:
            failures.append(f"{label} {reason}")
    if failures:
        raise _Stopped(*failures)
    return results


class _Comparer(NamedTuple):
    a_name: str
    b_name: str
    sides: Sides
    workers: Workers

    def diff(self, asked: range | None) -> Diff:
        a, b, _ = self.sides
        try:
            met = _meet(a, b)
        except _Stopped as stopped:
            return self._diff(0, [], problems=stopped.args)
        if problems := list(_doubts(met)):
            return self._diff(0, [], problems=problems)
        differences = [] if agree(met.gap) else [self._difference(met)]
        sizes = None
        if asked:
            sizes, first = self._over(asked)
            if first and not differences:
                differences = [self._at(first)]
        found = self._diff(1, differences, list(_notes(met)))
        return replace(found, distance=met.distance, sizes=sizes, asked_sizes=asked)

    def _diff(
        self,
        compared: int,
        differences: Sequence[Difference],
        notes: Sequence[str] = (),
        problems: Sequence[str] = (),
    ) -> Diff:
        a, b, _ = self.sides
        own = [
            f"{label}: {note}"
            for label, each in zip("AB", (a, b), strict=True)
            for note in each.notes()
        ]
        ours, theirs = Side(self.a_name, a.inputs()), Side(self.b_name, b.inputs())
        return Diff(ours, theirs, compared, differences, notes=[*notes, *own], problems=problems)

    def _difference(self, met: Meeting) -> Difference:
        a, b = met.a, met.b
        for run, other in ((b, a), (a, b)):
            if other.side.case:
                run.side.restate_like(other.side.case)
        reasons = reasons_for(a, b)
        causes = tuple(dict.fromkeys(cause for each in reasons for cause in each.causes))
        return Difference(
            self.a_name,
            self.b_name,
            causes,
            "; ".join(each.sentence for each in reasons),
            (a.side.settings(), b.side.settings()),
            picture_of(a.side.case, b.side.case),
            change_for(a, b, causes, self.workers),
        )

    def _over(self, asked: range) -> tuple[Sizes, int | None]:
        """With the first size at which they part. One at which both run explains more."""
        agreed, parted, stopped = list[int](), list[int](), list[int]()
        for size in asked:
            try:
                met = _meet_at(self.sides.a, self.sides.b, size)
            except _Stopped as failures:
                if len(failures.args) == 1:
                    stopped.append(size)
            else:
                (agreed if agree(met.gap) else parted).append(size)
        sizes = Sizes(tuple(sorted(parted + stopped)), tuple(agreed))
        return sizes, next(iter(parted + stopped), None)

    def _at(self, size: int) -> Difference:
        try:
            met = _meet_at(self.sides.a, self.sides.b, size)
        except _Stopped as stopped:
            message = f"only {stopped.args[0]}"
            return Difference(self.a_name, self.b_name, (CANNOT_RUN,), message, input_size=size)
        measured = _meet(met.a.side.measured(), met.b.side.measured())
        met = met if agree(measured.gap) else measured
        return replace(self._difference(met), input_size=size, distance=met.distance)


def _doubts(met: Meeting) -> Iterator[str]:
    """Why the images that padcheck makes can't show whether the two agree."""
    for label, run in zip("AB", (met.a, met.b), strict=True):
        if doubt := run.side.doubt():
            yield f"{label} {doubt}"
    if not agree(met.gap) or met.a.side.case or met.b.side.case:
        return
    if not met.a.y.size:
        yield "A and B both return an empty array"
    elif met.is_flat and met.a.side.works_in_bytes:
        yield f"A and B give one value in nearly every cell for {BYTES}, which shows nothing"


def _notes(met: Meeting) -> Iterator[str]:
    a, b = met.a.side, met.b.side
    ours, theirs = a.case, b.case
    if ours and theirs and _have_the_same_weights(ours, theirs):
        yield "Both had the same weights, each in its framework's order."
    if a.moves_channels != b.moves_channels:
        moves = f"{'A' if a.moves_channels else 'B'} moves the channels to the other end"
        yield f"{moves}. Results are compared channel by channel, whatever their layout."
    if met.gap is None or not agree(met.gap):
        return
    yield from met.untried
    rounding = [label for label, side in (("A", a), ("B", b)) if side.works_in_bytes]
    if rounding and a.dtype != "uint8":
        works = "works" if len(rounding) == 1 else "work"
        yield f"{listed(rounding)} {works} in whole numbers, so only {BYTES} were tried."
    reasons = of_meanings(ours, theirs, met.a.x) if ours and theirs and met.gap.unequal else ()
    if said := "; ".join(each.sentence for each in reasons):
        yield f"Their settings differ, though here that changes less than rounding may: {said}."


def _have_the_same_weights(a: Case, b: Case) -> bool:
    weights = [[step.tensors().w for step in case.chain if step.w_shape] for case in (a, b)]
    alike = len(weights[0]) == len(weights[1]) > 0
    return alike and all(map(np.array_equal, *weights))
