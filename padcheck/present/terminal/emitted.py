"""What a route's converter made of a case."""

from __future__ import annotations

from padcheck.core.results import Result
from padcheck.present.terminal.writer import Writer
from padcheck.present.text import emitted_lines


def print_emitted(result: Result, out: Writer, indent: int) -> None:
    if lines := emitted_lines(result):
        out.paragraph("The converter emitted:", indent, style="dim")
        for line in lines:
            out.paragraph(line, indent + 2, 4, "dim")
