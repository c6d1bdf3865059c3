"""`padcheck diff` of two models, as text."""

from __future__ import annotations

from collections.abc import Sequence

from padcheck.core.text import printable
from padcheck.drivers.diff.result import Diff, Difference, Unpaired
from padcheck.present.diff_text import cause_sentence, headline, layers_text, parting_text
from padcheck.present.terminal.picture import LEGEND, print_picture
from padcheck.present.terminal.view import Step, View
from padcheck.present.terminal.writer import Writer
from padcheck.present.text import printable_lines

PICTURE_ROWS = 3
SHOWN_LAYERS = 8
"""Of those with the same difference, or that weren't compared for one reason."""


def print_model_diff(diff: Diff, out: Writer, view: View, onward: Step | None) -> None:
    for letter, side in (("A", diff.a), ("B", diff.b)):
        out.paragraph(printable(f"{letter} is {side.name}, with {side.inputs}."), hang=2)
    out.paragraph(headline(diff), style="bold")
    if diff.sizes and diff.asked_sizes:
        out.paragraph(parting_text(diff.sizes, diff.asked_sizes))
    groups = _grouped(diff.differences, view.verbose)
    for first, *alike in groups:
        _print_difference(first, diff.asked_sizes, out)
        _print_alike(first, alike, diff.asked_sizes, out)
    if any(each.picture for each in diff.differences):
        out.line()
        out.paragraph(LEGEND, style="dim")
    is_cut = _print_unpaired(diff.unpaired, out, view.verbose)
    out.line()
    for note in diff.notes:
        out.paragraph(printable(note), style="dim")
    is_cut |= len(groups) < len(diff.differences)
    if groups or diff.unpaired:  # The first one has scrolled away by now.
        out.paragraph(headline(diff), style="bold")
    left_out = ["every layer, each with its own picture and change"] if is_cut else []
    view.print_step(out, left_out, onward)


def _grouped(differences: Sequence[Difference], verbose: bool) -> list[list[Difference]]:
    """A mistake in a block's code recurs in each block, on other sizes and channels."""
    groups: dict[object, list[Difference]] = {}
    for number, each in enumerate(differences):
        settings = [text.rpartition(", on ")[0] for text in each.settings]
        key = number if verbose or not all(settings) else (each.causes, *settings)
        groups.setdefault(key, []).append(each)
    return list(groups.values())


def _print_difference(each: Difference, asked: range | None, out: Writer) -> None:
    out.line()
    _print_names(each, out, 0, "bold")
    out.paragraph(printable(cause_sentence(each)), 2, 2, "cyan")
    if each.sizes and asked:
        out.paragraph(parting_text(each.sizes, asked), 2, 2)
    for letter, settings in zip("AB", each.settings, strict=True):
        if settings:
            out.paragraph(f"{letter}: {settings}", 2, 3, "dim")
    if each.picture:
        out.line()
        out.line(f"  Axis {each.picture.axis}", "bold")
        print_picture(each.picture, PICTURE_ROWS, out)
    if each.change:
        out.line()
        out.paragraph(printable(each.change.says), 2)
        for line in printable_lines(each.change.code):
            out.line(f"    {line}", "green")


def _print_names(each: Difference, out: Writer, indent: int, style: str = "") -> None:
    """A name is never broken, so that it can be searched for."""
    lines = [layers_text(each)]
    if indent + len(lines[0]) > out.width and each.a and each.b:
        lines = [f"A's {each.a}", f"  and B's {each.b}"]
    for line in lines:
        out.line(" " * indent + printable(line), style)


def _print_alike(
    first: Difference, alike: Sequence[Difference], asked: range | None, out: Writer
) -> None:
    if alike:
        out.line()
        out.line("  With the same settings, and the same cause:")
    for each in alike[:SHOWN_LAYERS]:
        _print_names(each, out, 4)
        if each.sizes != first.sizes and each.sizes and asked:
            out.paragraph(parting_text(each.sizes, asked), 6, 2)
    if more := alike[SHOWN_LAYERS:]:
        out.line(f"    and {len(more):,} more")


def _print_unpaired(unpaired: Sequence[Unpaired], out: Writer, verbose: bool) -> bool:
    """Whether some were left out."""
    by_reason: dict[str, list[Unpaired]] = {}
    for each in unpaired:
        by_reason.setdefault(each.reason, []).append(each)
    shown = None if verbose else SHOWN_LAYERS
    for reason, layers in by_reason.items():
        out.line()
        out.paragraph(f"Not compared: {printable(reason)}", hang=4, style="yellow")
        for each in layers[:shown]:
            out.line(printable(f"  {each.side.upper()}'s {each.layer}"))
            if each.settings:
                out.paragraph(each.settings, 4, style="dim")
        if shown and (more := layers[shown:]):
            out.line(f"  and {len(more):,} more")
    return not verbose and any(layers[shown:] for layers in by_reason.values())
