"""A picture of one axis's windows, as text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from padcheck.core.op import PictureWords
from padcheck.drivers.pictures import Picture
from padcheck.present.drawing import Drawing, Track, draw
from padcheck.present.terminal.writer import Writer

LEGEND = "# a cell that the window covers   p padding   + past the input and its padding"
_MARKS = {"cell": "#", "padding": "p", "outside": "+"}
_LABEL = 14


def print_picture(picture: Picture, rows: int, out: Writer) -> None:
    longest = max(max(each.size, each.length) for each in picture.footprints.values())
    columns = (out.width - _LABEL) // (len(str(longest)) + 2) - 2
    for text, style in _picture(draw(picture, rows, max(columns, 4)), picture.words):
        out.line(text, style)


def _picture(drawing: Drawing, words: PictureWords) -> Iterator[tuple[str, str]]:
    columns = drawing.columns
    width = max(len(str(column)) for column in columns) + 1
    right = drawing.tracks[0].windows
    gaps = {after for before, after in pairwise(columns) if after > before + 1}

    def row(label: str, marks: Sequence[str], elided: str = " ") -> str:
        cut = [
            (f" {elided}" if c in gaps else "") + m.rjust(width)
            for c, m in zip(columns, marks, strict=True)
        ]
        ends = [elided if more else " " for more in (columns[0] > 0, columns[-1] < right.size - 1)]
        return f"{label:<{_LABEL}}{ends[0]}{''.join(cut)} {ends[1]}"

    yield (
        row(f"  {words.column}", list(map(str, columns)), "…"),
        "dim",
    )
    for track in drawing.tracks:
        style = "green" if track is drawing.tracks[0] else "red"
        yield f"  {track.label.removesuffix(':')}", f"bold {style}"
        reference = drawing.tracks[0]
        if track is not reference and _reads(track) == _reads(reference):
            yield "    the same windows on this axis", ""
            continue
        if not track.windows.length:
            yield "    no windows", ""
        if track.rows and min(track.rows) > 0:
            yield "    …", "dim"
        for window, positions in track.rows.items():
            line = row(f"    {words.row} {window}", _marks(track, positions, columns))
            yield line if positions else f"{line.rstrip()}  off the image", style
        if track.rows and max(track.rows) < track.windows.length - 1:
            yield "    …", "dim"


def _reads(track: Track) -> tuple[object, ...]:
    return track.windows[:4], {window: set(cells) for window, cells in track.rows.items()}


def _marks(track: Track, positions: list[int], columns: list[int]) -> list[str]:
    places = [(column in positions, track.windows.place(column)) for column in columns]
    return [_MARKS[place] if read else "." if place == "cell" else " " for read, place in places]
