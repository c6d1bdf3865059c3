"""Plain lines and wrapped paragraphs for a terminal. Text is never read as markup."""

from __future__ import annotations

from textwrap import wrap

from rich.console import Console
from rich.text import Text


class Writer:
    def __init__(self, console: Console) -> None:
        self.console, self.width = console, min(console.width, 100)

    def line(self, text: str = "", style: str = "") -> None:
        self.console.print(Text(text.rstrip(), style), soft_wrap=True)

    def paragraph(self, text: str, indent: int = 0, hang: int = 0, style: str = "") -> None:
        first, later = " " * indent, " " * (indent + hang)
        for line in wrap(
            text,
            self.width,
            initial_indent=first,
            subsequent_indent=later,
            break_on_hyphens=False,
            break_long_words=False,
        ):
            self.line(line, style)
