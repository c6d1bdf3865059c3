"""A mismatch in three cells of a table: expected, got, and where they first differ."""

from __future__ import annotations

from math import prod

from rich.text import Text

from padcheck.core.results import CaseResult, Output, Result
from padcheck.core.text import shape_text
from padcheck.present.text import axis_letters, cell_text, digits_to_tell_apart, number


def comparison_cells(each: CaseResult, result: Result, width: int) -> list[Text]:
    """Values come with as many of their neighbours as fit in `width`."""
    if result.comparison.only_alone:
        return [Text(), Text(), Text(f"step {result.step} alone")]
    reference, output, difference = each.reference, result.output, result.difference
    if reference is not None and difference is not None:
        first, digits = difference.offset, digits_to_tell_apart(*difference.first)
        sides = [
            [number(v, digits) for v in side] for side in (difference.expected, difference.got)
        ]
        part = _widest_part(sides, first, difference.start, prod(reference.shape), width)
        shown = [
            _excerpt(side, part, difference.start, prod(reference.shape), first, style)
            for side, style in zip(sides, ("green", "red"), strict=True)
        ]
        return [*shown, Text(cell_text(each.case, reference.shape, difference.cell))]
    if result.verdict == "value":  # A shard's report may hold no values, and the shapes are equal.
        return [Text(), Text(), Text()]
    expected = Text("no output" if reference is None else shape_text(reference.shape))
    if output is None:
        return [expected, Text({"error": "a refusal"}.get(result.verdict, "nothing")), Text()]
    return [expected, Text(shape_text(output.shape), "red"), Text(_axis_that_differs(each, output))]


def brief_cells(each: CaseResult, result: Result, width: int) -> list[Text]:
    """Values come whole if they fit in `width`, and otherwise only the first wrong one does."""
    expected, got, where = comparison_cells(each, result, width)
    is_too_long = "…" in expected.plain or max(len(expected), len(got)) > width
    if result.difference and is_too_long:
        first = result.difference.first
        right, wrong = (number(value, digits_to_tell_apart(*first)) for value in first)
        expected, got = Text(right, "green"), Text(wrong, "red")
    return [expected, got, Text(where.plain.partition(":")[0])]


def _axis_that_differs(each: CaseResult, output: Output) -> str:
    if each.reference is None or len(each.reference.shape) != len(output.shape):
        return ""
    axes = zip(
        axis_letters(each.case, output.shape), each.reference.shape, output.shape, strict=True
    )
    return next((f"{name}: {got} for {right}" for name, right, got in axes if right != got), "")


def _widest_part(sides: list[list[str]], first: int, start: int, total: int, width: int) -> slice:
    """The longest stretch around the first difference that fits the column on both sides."""
    parts = [
        slice(low, high) for low in range(first + 1) for high in range(first + 1, len(sides[0]) + 1)
    ]
    fitting = [
        part
        for part in parts
        if all(len(_excerpt(side, part, start, total, first, "")) <= width for side in sides)
    ]
    return max(
        fitting,
        key=lambda part: (part.stop - part.start, -abs(part.start + part.stop - 2 * first - 1)),
        default=slice(first, first + 1),
    )


def _excerpt(cells: list[str], part: slice, start: int, total: int, first: int, style: str) -> Text:
    shown = [Text(cell, style if place == first else "") for place, cell in enumerate(cells)][part]
    opening = "[… " if start + part.start else "["
    return Text.assemble(
        opening, Text(", ").join(shown), " …]" if start + part.stop < total else "]"
    )
