"""Plain lines and wrapped paragraphs for a terminal. Text is never read as markup."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from itertools import pairwise
from textwrap import wrap

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from padcheck.core.text import printable

_FILLER = "\0"


class Writer:
    def __init__(self, console: Console) -> None:
        self.console, self.width = console, min(console.width, 100)

    def text(self, text: Text) -> None:
        """One line, which is never wrapped."""
        self.console.print(text, soft_wrap=True)

    def table(self, table: Table) -> None:
        self.console.print(table)

    def line(self, text: str = "", style: str = "") -> None:
        self.text(Text(text.rstrip(), style))

    def paragraph(self, text: str, indent: int = 0, hang: int = 0, style: str = "") -> None:
        for line in wrapped(text, self.width, indent, hang):
            self.line(line, style)

    def command(self, words: Sequence[str]) -> None:
        """As a shell takes it. A long one is continued, but not between an option and its value."""
        pieces: list[str] = []
        for before, word in pairwise(["", *words]):
            if before.startswith("-") and not word.startswith("-"):
                pieces[-1] += f" {shlex.quote(word)}"
            else:
                pieces.append(shlex.quote(word))
        first, *others = map(printable, pieces)
        line = f"  {first}"
        for piece in others:
            if cell_len(f"{line} {piece} \\") > self.console.width:
                self.line(f"{line} \\", "bold")
                line = "   "
            line += f" {piece}"
        self.line(line, "bold")


class LineCounter(Writer):
    """Prints nothing, so that a report can learn what fits."""

    lines = 0

    def text(self, text: Text) -> None:
        self.lines += 1

    def table(self, table: Table) -> None:
        self.lines += len(self.console.render_lines(table))


def wrapped(text: str, width: int, indent: int = 0, hang: int = 0) -> list[str]:
    """Names and cause ids are never broken, so that they can be searched for."""
    # textwrap counts characters, so one that takes two columns is followed by a filler.
    filled = text if text.isascii() else "".join(c.ljust(cell_len(c), _FILLER) for c in text)
    lines = wrap(
        filled,
        width,
        initial_indent=" " * indent,
        subsequent_indent=" " * (indent + hang),
        break_on_hyphens=False,
        break_long_words=False,
    )
    return [line.replace(_FILLER, "") for line in lines]
