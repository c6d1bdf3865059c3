"""`padcheck diff` of two calls or functions, as text."""

from __future__ import annotations

from padcheck.core.text import printable
from padcheck.drivers.diff.result import Diff, Difference
from padcheck.present.diff_text import cause_sentence, parting_text
from padcheck.present.distance_text import calls_headline, distance_text
from padcheck.present.terminal.diff import PICTURE_ROWS
from padcheck.present.terminal.picture import LEGEND, print_picture
from padcheck.present.terminal.writer import Writer
from padcheck.present.text import printable_lines


def print_call_diff(diff: Diff, out: Writer) -> None:
    for letter, side in (("A", diff.a), ("B", diff.b)):
        out.paragraph(printable(f"{letter} is {side.name}, given {side.inputs}."), hang=2)
    out.line()
    out.paragraph(calls_headline(diff), style="bold")
    if diff.distance:
        out.paragraph(distance_text(diff.distance))
    if diff.sizes and diff.asked_sizes:
        out.paragraph(parting_text(diff.sizes, diff.asked_sizes))
    for each in diff.differences:
        _print_difference(each, out)
    out.line()
    for note in diff.notes:
        out.paragraph(printable(note), hang=2, style="dim")


def _print_difference(each: Difference, out: Writer) -> None:
    out.line()
    out.paragraph(printable(cause_sentence(each)), hang=2, style="cyan")
    if each.distance:
        out.paragraph(distance_text(each.distance), 2)
    for letter, settings in zip("AB", each.settings, strict=True):
        if settings:
            out.paragraph(printable(f"{letter}: {settings}"), 2, 3, "dim")
    if each.picture:
        out.line()
        out.line(f"  Axis {each.picture.axis}", "bold")
        print_picture(each.picture, PICTURE_ROWS, out)
        out.paragraph(LEGEND, 2, style="dim")
    if each.change:
        out.line()
        out.paragraph(printable(each.change.says))
        for line in printable_lines(each.change.code):
            out.line(f"  {line}", "green")
