"""Why two layers that disagree do so."""

from __future__ import annotations

from padcheck.core.compound import Compound, Contrast
from padcheck.core.diagnosis import UNKNOWN
from padcheck.ops.registry import OPS, op_of


def contrasts_between(a: Compound, b: Compound, never_negative: bool) -> list[Contrast]:
    """Both have the same input. There is always at least one."""
    ops = dict.fromkeys(op_of(each.main) for each in (a, b) if each.main)
    found = [contrast for op in ops for contrast in op.contrasts(a, b, never_negative)]
    names = [each.main.op if each.main else "slice" for each in (a, b)]
    if len({name.removeprefix("adaptive_") for name in names}) > 1:
        found.insert(0, Contrast("other-op", "A's op is {} and B's is {}".format(*names)))
    found = found or list(OPS["pad"].contrasts(a, b, never_negative))
    return found or [Contrast(UNKNOWN, "they give different cells for the same input")]
