"""Cuts a picture of one axis down to the rows and columns that can be shown."""

from __future__ import annotations

from typing import NamedTuple

from padcheck.core.layer import Footprint
from padcheck.drivers.pictures import Picture


class Track(NamedTuple):
    label: str
    windows: Footprint
    rows: dict[int, list[int]]
    """The positions that each shown window reads."""


class Drawing(NamedTuple):
    columns: list[int]
    """The positions shown, in order. They have gaps where the axis is long."""
    tracks: list[Track]


def draw(picture: Picture, rows: int, columns: int) -> Drawing:
    """Centres on the first window that differs, or else on the picture's focus."""
    drawn = picture.footprints
    right = next(iter(drawn.values()))
    longest = max(windows.length for windows in drawn.values())
    compared = range(longest if len(drawn) > 1 else 0)
    focus = next((i for i in compared if _differs(list(drawn.values()), i)), picture.focus or 0)
    first = max(min(focus - rows // 2, longest - rows), 0)
    tracks = [
        Track(
            label, w, {i: list(w.positions(i)) for i in range(first, min(first + rows, w.length))}
        )
        for label, w in drawn.items()
    ]
    read = {position for track in tracks for row in track.rows.values() for position in row}
    centre = next((t.rows[focus][0] for t in tracks if t.rows.get(focus)), right.size - 1)
    around = range(
        max(centre - columns, -right.before), min(centre + columns, right.size + right.after)
    )
    # Cells that are read come first, then the rest of the neighbourhood.
    nearest = sorted(read | set(around), key=lambda place: (place not in read, abs(place - centre)))
    return Drawing(sorted(nearest[:columns]), tracks)


def _differs(layers: list[Footprint], window: int) -> bool:
    reads = {tuple(each.positions(window)) if window < each.length else None for each in layers}
    return len(reads) > 1
