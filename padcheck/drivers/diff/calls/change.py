"""What to write in B's place, and how near that comes to A."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from padcheck.core.errors import BadInput
from padcheck.core.text import counted, listed
from padcheck.drivers.diff.calls.candidates import Candidate
from padcheck.drivers.diff.calls.causes import PAD_VALUE
from padcheck.drivers.diff.calls.nearest import WORTH_A_CHANGE, Nearest, nearest_call
from padcheck.drivers.diff.calls.rounding import Run, agree
from padcheck.drivers.diff.calls.side import Workers
from padcheck.drivers.diff.result import Change

_NO_FRAMEWORK = (
    "padcheck sees no framework in B's code that it can write a call in. "
    "With a call as B, it looks for the nearest in that call's framework."
)


def change_for(a: Run, b: Run, causes: Sequence[str], workers: Workers) -> Change | None:
    if not (a.side.case or b.side.case):
        return None
    if not (frameworks := b.side.frameworks()):
        return Change(_NO_FRAMEWORK)
    found = []
    for framework in frameworks:
        with suppress(BadInput):  # A function may name a framework that isn't installed.
            found.append(nearest_call(a, b, workers.of(framework)))
    best = min(filter(None, found), key=lambda n: (not agree(n.gap), n.gap.mean), default=None)
    if best is None and a.side.case is None:
        return None
    if best is None:
        return Change(
            f"padcheck knows no short code in {listed(frameworks)} that does what A does."
        )
    if (step := best.candidate.step) and tuple(causes) == (PAD_VALUE,):
        return Change(f"B's {step} needs no change. Give B's padding the value that A's has.")
    return _worded(best, a, b)


def _worded(best: Nearest, a: Run, b: Run) -> Change:
    gap, framework = best.gap, best.framework
    target = "A's result before its normalisation" if a.side.normalisation else "A's result"
    is_b_itself = np.array_equal(best.run.y, b.plain)
    if is_b_itself and agree(gap) and (a.side.normalisation or b.side.normalisation):
        return Change("B's op needs no change. Give B the channels' order and scaling that A has.")
    if not agree(gap):
        none = (
            f"padcheck ran {counted(best.tried, 'way')} to write it in {framework}, with no match"
        )
        is_comparable = b.plain.shape == a.plain.shape
        if is_comparable and gap.mean > WORTH_A_CHANGE * abs(a.plain - b.plain).mean():
            return Change(f"{none}. None comes clearly nearer than B.")
        said = f"{none}. This comes nearest to {target}: {gap.text()}."
    elif gap.unequal:
        ran = f"It was run, and only rounding parts it from {target}"
        said = f"This matches in {framework}. {ran}: {gap.text()}."
    else:
        said = f"This matches in {framework}. It was run, and gave exactly {target}."
    return Change(" ".join([said, *_conditions(best.candidate)]), best.candidate.code)


def _conditions(candidate: Candidate) -> Iterator[str]:
    if candidate.step:
        yield f"It is for the {candidate.step} alone, with A's pads and crops around it."
    if candidate.in_place_of:
        gives = f"It gives a {candidate.sized_by} in place of the {candidate.in_place_of}"
        yield f"{gives}, so use it for this input size only."
    if candidate.layout:
        yield f"It takes x as {candidate.layout}."
    if candidate.side.dtype == "uint8" and not candidate.side.works_in_bytes:
        yield "It was given x in float32."
