"""Why two layers that disagree do so."""

from __future__ import annotations

from collections.abc import Iterator

from padcheck.core.compound import Compound, Contrast, agree
from padcheck.core.diagnosis import UNKNOWN
from padcheck.ops.registry import OPS, op_of


def contrasts_between(a: Compound, b: Compound, never_negative: bool) -> list[Contrast]:
    """Both have the same input. There is always at least one."""
    ops = dict.fromkeys(op_of(each.main) for each in (a, b) if each.main)
    found = [contrast for op in ops for contrast in op.contrasts(a, b, never_negative)]
    names = [each.main.op if each.main else "a pad or a slice" for each in (a, b)]
    if len({name.removeprefix("adaptive_") for name in names}) > 1:
        found.insert(0, Contrast("other-op", "A's op is {} and B's is {}".format(*names)))
    found = found or [
        *OPS["pad"].contrasts(a, b, never_negative),
        *_of_ops_alone(a, b, never_negative),
    ]
    return found or [Contrast(UNKNOWN, "they give different cells for the same input")]


def _of_ops_alone(a: Compound, b: Compound, never_negative: bool) -> Iterator[Contrast]:
    """Where the pads and crops differ too, no change to the op alone makes the two agree."""
    if a.main is None or b.main is None or (a.before, a.after) == (b.before, b.after):
        return
    ours = Compound(a.main.x_shape[2:], (), a.main)
    theirs = Compound(b.main.x_shape[2:], (), b.main).at(ours.size)
    if theirs and not agree([ours], [theirs], never_negative):
        yield from op_of(a.main).contrasts(ours, theirs, never_negative)
