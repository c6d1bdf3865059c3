"""How two models' pools differ."""

from __future__ import annotations

from collections.abc import Iterator

from padcheck.core.compound import SPREAD, Compound, Contrast
from padcheck.ops.pad.contrast import SKIPPED, ZEROS, Filling, filling_contrast, filling_of
from padcheck.ops.pool.case import AvgPoolCase, LpPoolCase, MaxPoolCase, Pooling
from padcheck.ops.window.contrast import Windows, geometry_contrasts


def pool_contrasts(a: Compound, b: Compound, never_negative: bool) -> Iterator[Contrast]:
    ours, theirs = a.main, b.main
    if not isinstance(ours, Pooling) or not isinstance(theirs, Pooling):
        return
    own, other = Windows(a, ours), Windows(b, theirs)
    yield from geometry_contrasts(own, other)
    if isinstance(ours, MaxPoolCase) and isinstance(theirs, MaxPoolCase):
        yield from _of_maxima(own, other, never_negative)
    if isinstance(ours, AvgPoolCase) and isinstance(theirs, AvgPoolCase):
        yield from _of_means(own, other, ours, theirs)
    if isinstance(ours, LpPoolCase) and isinstance(theirs, LpPoolCase) and ours.p != theirs.p:
        yield Contrast("other-op", f"A takes the {ours.p:g}-norm, and B the {theirs.p:g}-norm")


def _of_maxima(a: Windows, b: Windows, never_negative: bool) -> Iterator[Contrast]:
    def filling(windows: Windows) -> Filling:
        own = filling_of(windows.compound.before) or SKIPPED
        lowest = 0 if never_negative else -SPREAD
        return SKIPPED if own.mode == ZEROS.mode and own.value <= lowest else own

    ours, theirs = filling(a), filling(b)
    if ours == theirs or not (a.reads_outside and b.reads_outside):
        return
    if {ours, theirs} != {SKIPPED, ZEROS}:
        yield filling_contrast(ours, theirs)
        return
    padder, other = ("B", "A") if theirs == ZEROS else ("A", "B")
    cause = "max-pads-with-zero" if theirs == ZEROS else "padding-value-differs"
    said = f"{padder} pads with 0, which wins where a window's cells are all negative"
    yield Contrast(cause, f"{said}, and {other} leaves the padding out")


def _of_means(a: Windows, b: Windows, ours: AvgPoolCase, theirs: AvgPoolCase) -> Iterator[Contrast]:
    if ours.divisor != theirs.divisor:
        by = [each.divisor or "the number of cells" for each in (ours, theirs)]
        cause = "divisor-differs" if theirs.divisor else "divisor-ignored"
        yield Contrast(cause, "A divides each sum by {}, and B by {}".format(*by))
        return
    if not (a.reads_outside and b.reads_outside):
        return
    own, other = _filling_of_mean(a, ours), _filling_of_mean(b, theirs)
    if {own, other} == {SKIPPED, ZEROS} and not ours.divisor:
        counter, skipper = ("B", "A") if other == ZEROS else ("A", "B")
        cause = "divisor-counts-padding" if other == ZEROS else "divisor-skips-padding"
        yield Contrast(cause, f"{counter} counts the padding in each mean, and {skipper} doesn't")
    elif own != other and not ours.divisor:
        yield filling_contrast(own, other)
    elif own != SKIPPED and a.overhangs != b.overhangs and not geometry_contrasts(a, b):
        counter, skipper = ("B", "A") if a.overhangs else ("A", "B")
        cause = "divisor-counts-overhang" if a.overhangs else "divisor-skips-padding"
        said = f"{skipper}'s last window runs past its padding, and those cells don't count"
        yield Contrast(cause, f"{said} in the mean; {counter} pads there, and they do")


def _filling_of_mean(windows: Windows, pool: AvgPoolCase) -> Filling:
    counts_own = pool.count_pad and any(axis.before or axis.after for axis in pool.axes)
    return filling_of(windows.compound.before) or (ZEROS if counts_own else SKIPPED)
