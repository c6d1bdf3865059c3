"""A short mark of a wrong answer that is the same on every processor.

A hash of rounded values would change whenever a value sat near a rounding boundary. So the mark
holds two weighted sums of the errors, and is compared within what rounding can do to them.
"""

from __future__ import annotations

import re
import zlib
from typing import NamedTuple

import numpy as np

from padcheck.core.data import LARGE_INPUT, scattered_integers
from padcheck.core.layer import Answer, Array
from padcheck.core.outcome import Outcome
from padcheck.core.quantised import tolerance_on

HUGE = 1e30
"""Cells past this stand for infinity in some kernels, and would drown all others in a sum."""


class Fingerprint(NamedTuple):
    exact: str
    sums: tuple[float, ...] = ()
    slack: float = 0.0

    def __str__(self) -> str:
        return self.exact + "".join(f" ~{total:.10g}" for total in self.sums)

    def matches(self, written: str) -> bool:
        exact, *sums = written.split(" ~")
        if exact != self.exact or len(sums) != len(self.sums):
            return False
        pairs = zip(map(float, sums), self.sums, strict=True)
        return all(abs(theirs - ours) <= self.slack + 1e-9 * abs(ours) for theirs, ours in pairs)

    @staticmethod
    def is_well_formed(written: str) -> bool:
        return bool(re.fullmatch(r"[^~]+( ~-?\d[\d.]*(e[-+]\d+)?)*", written))


def fingerprint_of(answer: Answer | None, outcome: Outcome, theirs: Answer | None) -> Fingerprint:
    """`theirs` is the diagnosed reading, whose undefined cells may hold anything."""
    if theirs is not None and answer is None and theirs.undefined.all():
        theirs = None
    if outcome.shape is None:
        # Messages hold paths and line numbers that differ between builds; the type doesn't.
        kind = re.match(r"\w+(?=:)", outcome.message) if outcome.status == "error" else None
        return Fingerprint(kind[0] if kind else outcome.status)
    exact = "x".join(map(str, outcome.shape)) or "scalar"
    # Where the case has no output, cells that no reading explains come from stray memory.
    if outcome.values is None or not outcome.values.size or (answer is None and theirs is None):
        return Fingerprint(exact)
    with np.errstate(invalid="ignore"):  # Stray memory may hold a signalling NaN.
        got = outcome.values.astype(float)
    grid = outcome.grid
    answers = [each for each in (answer, theirs) if each and each.values.shape == got.shape]
    with np.errstate(all="ignore"):
        odd = ~(abs(got) < HUGE)
        tolerance = 1e-5 * np.where(odd, 0, abs(got))
        for each in answers:
            got[each.undefined], odd[each.undefined] = np.nan, False
            allowed = tolerance_on(grid, each) if grid else each.tolerance
            tolerance = np.maximum(tolerance, allowed)
        if answer in answers:
            right = grid.saturated(answer.values) if grid else answer.values
            got -= np.where(abs(right) < HUGE, right, 0)
        errors = np.where(odd, 0, np.nan_to_num(got)).ravel()
    if odd.any():
        kinds = np.where(np.isfinite(got), 1, 2) * np.nan_to_num(np.sign(got), nan=3)
        exact += f" {zlib.crc32((kinds * odd).astype(np.int8).tobytes()):08x}"
    tolerance = tolerance.ravel()
    errors[abs(errors) <= tolerance] = 0
    # Cells far inside their tolerance are zeroed on every processor, so they add no slack.
    near = abs(np.nan_to_num(got)).ravel() > tolerance / 4
    slack = 6 * float(np.linalg.norm(tolerance[near]))
    if grid:  # Integer kernels differ only where one rounds a cell the other way.
        slack = 2 * float(np.linalg.norm(tolerance[errors != 0]))
    return Fingerprint(exact, tuple(float(w @ errors) for w in _weights(errors.size)), slack)


def _weights(count: int) -> list[Array]:
    """Between 1 and 2 in size, of both signs, and different for each cell."""
    scattered = scattered_integers(count + 5, *LARGE_INPUT).astype(float)
    weights = np.sign(scattered) + scattered / (LARGE_INPUT[0] // 2)
    return [weights[:count], weights[5:]]
