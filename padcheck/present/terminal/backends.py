"""The table with one line for each backend."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from padcheck.core.run import Run
from padcheck.present.summary import backend_table
from padcheck.present.terminal.writer import Writer

_GAP = 2


def plain_table(*headings: str, numeric: Sequence[str] = ()) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for heading in numeric:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def print_backends(run: Run, out: Writer) -> None:
    headings, rows = backend_table(run)
    rows = rows[: len(run.backends)]  # The others are of output that the cases state.
    table = plain_table(*headings[:2], numeric=headings[2:])
    room = _room_for_names(headings, rows, out.console.width)
    names = [_in_lines(name, room) for name, *_ in rows]
    widest = max(map(len, "\n".join([headings[0], *names]).splitlines()))
    table.columns[0].width = widest if widest <= room else None
    for name, (_, *others) in zip(names, rows, strict=True):
        table.add_row(*map(Text, [name, *others]))
    out.table(table)


def _room_for_names(headings: list[str], rows: list[list[str]], width: int) -> int:
    """What is left when each other column is as wide as its longest word."""
    _, *others = zip(headings, *rows, strict=True)
    return width - sum(max(map(len, " ".join(column).split())) + _GAP for column in others)


def _in_lines(name: str, room: int) -> str:
    """A route's name is broken only between its parts."""
    lines = [""]
    for part in re.split(r"(?<=\+)", name):
        if lines[-1] and len(lines[-1] + part) > room:
            lines.append("")
        lines[-1] += part
    return "\n".join(lines)
