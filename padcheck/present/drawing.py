"""Which cells each window reads on one axis, cut down to what a picture can show."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from padcheck.core.layer import Footprint, Layer


class Track(NamedTuple):
    label: str
    windows: Footprint
    rows: dict[int, list[int]]
    """The positions that each shown window reads."""


class Drawing(NamedTuple):
    columns: list[int]
    """The positions shown, in order. They have gaps where the axis is long."""
    tracks: list[Track]


def draw(
    layers: Mapping[str, Layer],
    index: int,
    focus: int | None,
    rows: int,
    columns: int,
    box: int = 0,
) -> Drawing:
    """The first layer is the reference. Centres on the first window that differs, or on `focus`."""
    found = {label: layer.footprint(index, box) for label, layer in layers.items()}
    drawn = {label: windows for label, windows in found.items() if windows}
    right = next(iter(drawn.values()))
    longest = max(windows.length for windows in drawn.values())
    compared = range(longest if len(drawn) > 1 else 0)
    focus = next((i for i in compared if _differs(list(drawn.values()), i)), focus or 0)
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
