"""Asks each op what a function may be, and gives only what fresh data confirms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import NamedTuple

import numpy as np

from padcheck.core.black_box import HIGH, LOW, Effort
from padcheck.core.case import Case
from padcheck.core.layer import Array, Layer
from padcheck.core.reading import Reading
from padcheck.core.text import shape_text
from padcheck.drivers.identify.confirm import (
    Sample,
    case_of,
    changes_nothing,
    errors,
    fresh_inputs,
    reproduces,
    variants,
)
from padcheck.drivers.identify.facts import measured_facts
from padcheck.drivers.identify.function import Function
from padcheck.drivers.identify.rivals import Rivals, rivals_of
from padcheck.drivers.identify.views import View, layouts_for, views_of, without_normalisation
from padcheck.ops.registry import OPS

MOST_VARIED = 12
MOST_COMPARED = 10
NEARLY_AS_PLAIN = 0.55
WHOLE_NUMBER_ERROR = 1.5
"""Image code rounds after each axis, and its weights too."""
LOOSE_ERROR = 4e-3
"""As a share of the largest output: about what float16 or fixed-point weights cost."""
UNSTEADY = "differs between calls with the same input"
UNMOVED = "gave the same output for every input that was tried"


@dataclass
class Identity:
    case: Case | None = None
    """Its reference reproduces the function within padcheck's tolerance."""
    near: Case | None = None
    """Where there is no such case: one that the function follows, but for `differences`."""
    differences: Sequence[str] = ()
    """Clauses that follow "it". With neither case, they are what was measured."""
    rivals: Rivals = field(default_factory=Rivals)
    layouts: Sequence[str] = ()
    """Those that were tried. What was measured was read in the first."""
    view: View | None = None
    """How the function was read, where there is a case."""
    departure: Reading | None = None
    """The named cause by which it departs from `near`, if it does."""
    takes_unit_range: bool = False
    """Whether it makes bytes of values from 0 to 1."""

    @property
    def changes_nothing(self) -> bool:
        return self.case is not None and changes_nothing(self.case)


class _Unsteady(Exception):
    """The message says how, after "it"."""


class _Candidate(NamedTuple):
    case: Case
    view: View
    oddness: float


def _likely_rivals(candidates: Sequence[_Candidate]) -> list[Case]:
    """To the first: the plainest of each other op, and then what is nearly as plain as it is."""
    first, *later = candidates
    if changes_nothing(first.case):
        return []
    by_op = {each.case.op: each.case for each in reversed(later) if each.case.op != first.case.op}
    alike = [each.case for each in later if each.oddness < first.oddness + NEARLY_AS_PLAIN]
    same_op = [case for case in alike if case.op == first.case.op]
    return [*reversed(by_op.values()), *same_op][:MOST_COMPARED]


def _with_fractions(x: Array) -> Array:
    return np.asarray(x + np.random.default_rng(0).uniform(0, 0.45, x.shape), x.dtype)


def _is_whole(y: Array) -> bool:
    return bool((y == y.round()).all())


def _grey_level(y: Array) -> float:
    """At most what one level of the input is worth in a result, which may have been scaled down."""
    return 1.0 if _is_whole(y) else min(1.0, float(abs(y).max()) / LOW)


def _ignores_fractions(function: Function, shape: tuple[int, ...]) -> bool:
    x = next(fresh_inputs(shape, whole=True))
    y = function(x)
    return np.array_equal(function(_with_fractions(x)), y) and not np.array_equal(
        function(x / 2), y
    )


def identify(
    function: Function, shape: tuple[int, ...], layout: str | None = None, name: str = "case"
) -> Identity:
    def in_bytes(x: Array) -> Array:
        return function(
            (x + np.float32(0.02)) / 255
        )  # A little more, so that no cell is cut short.

    try:
        with np.errstate(all="ignore"):
            found = _Inquiry(function, shape, layout, name).identity()
            if found.case or found.near or not _ignores_fractions(in_bytes, shape):
                return found
            scaled = _Inquiry(in_bytes, shape, layout, name).identity()
            scaled.differences = ["takes values from 0 to 1 as 0 to 255", *scaled.differences]
            scaled.takes_unit_range = found.takes_unit_range = True
            return scaled if scaled.near else found
    except _Unsteady as how:
        return Identity(differences=[str(how)])


class _Inquiry:
    def __init__(
        self, function: Function, shape: tuple[int, ...], layout: str | None, name: str
    ) -> None:
        self._function, self.shape, self.name = function, shape, name
        self.layouts = [layout] if layout else layouts_for(shape)
        x = next(fresh_inputs(shape, whole=True))
        y = function(x)
        self.returned = y.shape
        if not y.size:
            raise _Unsteady("returns an empty array")
        self.first = Sample(x, y)
        self._require_the_same_again()
        moved = self.function(_with_fractions(x))
        others = list(fresh_inputs(shape, whole=True))[1:]
        if all(np.array_equal(self.function(each), y) for each in (*others, x * 0, -x, x / 255)):
            raise _Unsteady(UNMOVED)
        is_whole = _is_whole(moved) and abs(moved).max() < 2**16
        is_saturated = all(np.array_equal(self.function(each), y) for each in others)
        self.rounds = bool(is_whole or np.array_equal(moved, y)) and not is_saturated
        self.samples = [Sample(x, self.function(x)) for x in fresh_inputs(shape, self.rounds)]
        self._guessed: dict[tuple[View, Effort], list[_Candidate]] = {}

    def function(self, x: Array) -> Array:
        y = self._function(x)
        if y.shape != self.returned:
            shapes = f"{shape_text(self.returned)} in one call and {shape_text(y.shape)} in another"
            raise _Unsteady(f"returns {shapes}")
        return y

    def _require_the_same_again(self) -> None:
        """A sum whose order varies may differ in its last bits."""
        x, y = self.first
        margin = 1e-5 * abs(y[np.isfinite(y)]).max(initial=0)
        if not all(np.allclose(self.function(x), y, 0, margin, equal_nan=True) for _ in range(4)):
            raise _Unsteady(UNSTEADY)

    @property
    def _flattens(self) -> bool:
        before, after = (sum(n > 1 for n in shape) for shape in (self.shape, self.returned))
        return after < before and prod(self.returned) == prod(self.shape)

    def _views(self, layouts: Sequence[str], moved: bool = False) -> list[View]:
        given = self.function, self.shape, self.returned
        return [view for each in layouts for view in views_of(*given, each, self.rounds, moved)]

    def identity(self) -> Identity:
        views = self._views(self.layouts)
        found = next(self._findings(views), None)
        self._require_the_same_again()
        if found:
            return found
        if not views:
            shapes = f"{shape_text(self.shape)} into {shape_text(self.returned)}"
            return Identity(differences=[f"turns {shapes}, as no op does"], layouts=self.layouts)
        layouts = list(dict.fromkeys([views[0].layout, *self.layouts]))
        return Identity(differences=list(measured_facts(views[0].box)), layouts=layouts)

    def _findings(self, views: list[View]) -> Iterator[Identity]:
        """Exact answers first. A plain near miss beats weights that only mimic it in bytes."""
        for effort in Effort if not self.rounds else ():
            for view in views:
                yield from self._exact(self._candidates(view, effort, views[0]))
        moved = self._views(self.layouts[:2], moved=True)
        likely = [view for view in views if view.layout in self.layouts[:2]] + moved
        undone = [each for view in likely if (each := without_normalisation(view))]
        # A pool's divisor or its rounding could pass for what is done to bytes after it.
        is_normalised = self.rounds and not _is_whole(self.first.y)
        is_shifted = self.rounds and any(
            v.normalisation and v.normalisation.shifts.any() for v in undone
        )
        in_order = undone + views + moved if is_normalised or is_shifted else views + moved + undone
        for effort in Effort:
            for view in in_order:
                # Weights take in any normalisation, and between other axes they fit too much.
                is_plain = not view.besides or (view in moved and view.box.keeps_channel_count)
                if effort is not Effort.WEIGHING or is_plain:
                    yield from self._near(self._candidates(view, effort, (views or moved)[0]))

    def _candidates(self, view: View, effort: Effort, likeliest: View) -> list[_Candidate]:
        if (view, effort) not in self._guessed:
            guesses = [guess for op in OPS.values() for guess in op.identify(view.box, effort)]
            guesses.sort(key=lambda guess: guess.oddness)
            built = [(case_of(guess, view, self.name), guess.oddness) for guess in guesses]
            found = [_Candidate(case, view, oddness) for case, oddness in built if case]
            if view.layout != likeliest.layout and view.box.x_shape[1] > likeliest.box.x_shape[1]:
                # Whatever is linear along one axis mixes "channels", if that axis is called C.
                found = [c for c in found if not c.case.w_shape or prod(c.case.w_shape[2:]) > 1]
            if self._flattens:
                # Weights can mimic a reshape, which tells the user nothing.
                found = [each for each in found if not each.case.w_shape]
            self._guessed[view, effort] = found
        return self._guessed[view, effort]

    def _closest(self, candidates: list[_Candidate]) -> list[_Candidate]:
        """The tolerance is a worst case, so one that is far closer than another is the better."""
        sample = self.samples[0]
        means = [errors(case, case.layer(), view, sample).mean() for case, view, _ in candidates]
        if not means:
            return []
        least = min(means)
        size = np.median(abs(sample.x))
        limit = 1.02 * least if self.rounds else 10 * least + 1e-6 * size
        return [each for each, mean in zip(candidates, means, strict=True) if mean <= limit]

    def _exact(self, candidates: list[_Candidate]) -> Iterator[Identity]:
        closest = self._closest(candidates)
        for place, (case, view, _) in enumerate(closest[:MOST_COMPARED]):
            if reproduces(case, case.layer(), view, self.samples):
                later = _likely_rivals(closest[place:])
                others = [c for c in later if reproduces(c, c.layer(), view, self.samples[:3])]
                yield Identity(case, None, (), rivals_of(case, others), [view.layout], view)

    def _near(self, candidates: list[_Candidate]) -> Iterator[Identity]:
        closest = self._closest(candidates)
        for place, (case, view, _) in enumerate(closest[:MOST_COMPARED]):
            if (how := self._follows(case, case.layer(), view)) is not None:
                later = _likely_rivals(closest[place:])
                others = [c for c in later if self._follows(c, c.layer(), view) is not None]
                differences, rivals = [*how, *view.besides], rivals_of(case, others)
                yield Identity(None, case, differences, rivals, [view.layout], view)
        for case, view, _ in candidates[:MOST_VARIED]:
            if changes_nothing(case):
                continue  # A rectifier isn't a faulty pool of one cell.
            for cause, sentence, layer in variants(case):
                if (how := self._follows(case, layer, view)) is not None:
                    differences = [
                        f"departs from that by {cause} ({sentence})",
                        *how,
                        *view.besides,
                    ]
                    departure = Reading((cause,), layer, sentence)
                    yield Identity(
                        None, case, differences, Rivals(), [view.layout], view, departure
                    )
        for case, view, _ in closest[:1] if not self.rounds else ():
            shares = [
                errors(case, case.layer(), view, each).max() / abs(view.restore(each.y)).max()
                for each in self.samples
                if np.isfinite(each.y).all()  # Half precision overflows on the largest.
            ]
            if len(shares) >= 0.8 * len(self.samples) and np.max(shares) <= LOOSE_ERROR:
                off = f"is off by up to {max(shares):.1e} of the largest output"
                differences = [f"{off}, which is more than float32 explains"]
                if view.besides:  # Undoing a normalisation costs precision of its own.
                    differences = [*view.besides, f"{off} once that is undone"]
                yield Identity(None, case, differences, layouts=[view.layout], view=view)

    def _follows(self, case: Case, layer: Layer, view: View) -> list[str] | None:
        """What to add about rounding, if the function follows this layer. Otherwise None."""
        if not self.rounds:
            # Undoing a shift leaves small values with little of their precision.
            samples = [s for s in self.samples if not view.besides or abs(s.x).max() > 1]
            return [] if reproduces(case, layer, view, samples) else None
        worst, most = 0.0, WHOLE_NUMBER_ERROR * _grey_level(view.restore(self.first.y))
        for sample in self.samples:
            worst = max(worst, errors(case, layer, view, sample).max())
            if worst > most:
                return None
        how = f"is off by up to {worst:.2g}" if worst > 1e-3 else "matches"
        return [f"rounds to whole numbers (on those from {LOW} to {HIGH - 1}, it {how})"]
