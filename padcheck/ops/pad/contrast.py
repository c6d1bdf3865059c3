"""How the pads and crops of two models differ, and what their padding holds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from padcheck.core.cause import cells
from padcheck.core.compound import Compound, Contrast, Trim, line_of, on_axes


class Filling(NamedTuple):
    """What a window finds outside the input."""

    mode: str = "constant"
    value: float = 0.0

    def text(self) -> str:
        if self == SKIPPED:
            return "leaves the padding out"
        if self.mode == "constant":
            return f"pads with {self.value:g}"
        return f"pads in {self.mode} mode"


ZEROS, SKIPPED = Filling(), Filling("skipped")


def filling_of(trims: Sequence[Trim]) -> Filling | None:
    """Of the first that adds cells."""
    padding = (each for each in trims if each.adds_cells)
    return next((Filling(t.mode, t.value if t.mode == "constant" else 0) for t in padding), None)


def filling_contrast(a: Filling, b: Filling) -> Contrast:
    is_a_mode = not {a.mode, b.mode} <= {ZEROS.mode, SKIPPED.mode}
    cause = "pad-mode" if is_a_mode else "padding-value-differs"
    return Contrast(cause, f"A {a.text()}, and B {b.text()}")


def ends_of(trims: Sequence[Trim], axis: int) -> tuple[int, int]:
    return sum(t.pairs[axis][0] for t in trims), sum(t.pairs[axis][1] for t in trims)


def trim_contrasts(a: Compound, b: Compound) -> Iterator[Contrast]:
    if a.main is None and b.main is None and (found := list(_by_axis(a.before, b.before, a))):
        yield from found
        return
    for where, ours, theirs in (("input", a.before, b.before), ("output", a.after, b.after)):
        if ours != theirs:
            only_crop = not any(trim.adds_cells for trim in (*ours, *theirs))
            texts = [
                ", then ".join(map(Trim.text, each)) or "no pad or crop" for each in (ours, theirs)
            ]
            said = f"on the {where}, A has {texts[0]} and B has {texts[1]}"
            yield Contrast("crop-differs" if only_crop else "padding-differs", said)


def _by_axis(a: Sequence[Trim], b: Sequence[Trim], like: Compound) -> Iterator[Contrast]:
    def ends(axis: int, name: str) -> tuple[str, str] | None:
        ours, theirs = ends_of(a, axis), ends_of(b, axis)
        if ours == theirs:
            return None
        if max(*ours, *theirs) <= 0:
            cause, verb, sign = "crop-differs", "crops", -1
        else:
            cause, verb, sign = "padding-differs", "pads", 1
        if ours == theirs[::-1] and sign > 0:
            cause = "pads-swapped"
        by_a = f"{sign * ours[0]} at the start and {sign * ours[1]} at the end"
        return (
            cause,
            f"A {verb} {name} by {by_a}, and B by {sign * theirs[0]} and {sign * theirs[1]}",
        )

    def steps(axis: int, name: str) -> tuple[str, str] | None:
        ours, theirs = line_of(a, axis).step, line_of(b, axis).step
        said = f"on {name}, A steps by {cells(ours)} and B by {cells(theirs)}"
        return None if ours == theirs else ("stride-differs", said)

    yield from on_axes(like, ends)
    yield from on_axes(like, steps)
    ours, theirs = filling_of(a), filling_of(b)
    if ours and theirs and ours != theirs:
        yield filling_contrast(ours, theirs)
