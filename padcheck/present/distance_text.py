"""How far apart two calls or functions are, in the sentences that every report shares."""

from __future__ import annotations

from padcheck.core.text import shape_text
from padcheck.drivers.diff.result import Diff, Distance, Gap


def calls_headline(diff: Diff) -> str:
    if diff.distance is None:
        return "Nothing could be compared."
    gap = diff.distance.gap
    if gap is None or gap.beyond:
        return "A and B differ."
    agree = "differ only by rounding" if gap.unequal else "give the same result"
    if diff.differences:
        return f"A and B {agree} at this size, but they part at others."
    return f"A and B {agree}."


def distance_text(distance: Distance) -> str:
    gap, (ours, theirs) = distance.gap, map(shape_text, distance.shapes)
    on = f"On random {distance.image}"
    gives = f"both give {ours}" if ours == theirs else f"A gives {ours} and B gives {theirs}"
    if gap is None:
        return f"{on}, {gives}, which aren't the same size."
    if not gap.unequal:
        return f"{on}, {gives}, and every cell is equal."
    if gap.not_finite:
        return f"{on}, {gives}. {_not_finite_text(gap)}"
    return f"{on}, {gives}. They are {gap.text()}. {_cells_text(gap)}"


def _not_finite_text(gap: Gap) -> str:
    cells = f"In {_share(gap.not_finite)} of the cells"
    said = f"{cells}, one has NaN or an infinity that the other lacks."
    if gap.not_finite == 1:
        return said
    return f"{said} The other cells are {gap.text() if gap.largest else 'equal'}."


def _cells_text(gap: Gap) -> str:
    differ = f"Of the cells, {_share(gap.unequal)} differ"
    if gap.tolerance is None:
        unsure = "padcheck can't tell how much of that is rounding"
        return f"{differ}, and {unsure}." if gap.beyond else f"{differ}, each within rounding."
    beyond = _share(gap.beyond) if gap.beyond else "none"
    said = f"{differ}, and {beyond} by more than rounding explains"
    # The worst case for any one cell says nothing of the others, where it is past the gap itself.
    is_telling = gap.tolerance > 0 and (gap.largest > gap.tolerance or not gap.beyond)
    return f"{said}, which is up to {gap.amount(gap.tolerance)}." if is_telling else f"{said}."


def _share(share: float) -> str:
    """Neither 0% nor 100% unless it is."""
    percent = 100 * share
    if 99 < percent < 100:
        return "over 99%"
    return "under 0.01%" if percent < 0.01 else f"{float(f'{percent:.2g}'):g}%"
