"""Numbers, shapes and users' text, as every report words them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby, pairwise
from math import floor, inf, isfinite, log10

from padcheck.core.account import Reason
from padcheck.core.case import Case
from padcheck.core.results import Group, Result, Sizes
from padcheck.core.text import printable
from padcheck.core.verdict import Obstacle

FEWEST_DIGITS, MOST_DIGITS = 4, 9
"""Nine tell any two float32 numbers apart."""
_MOST_EARLIER_CALLS = 4
OBSTACLES: dict[Obstacle, str] = {
    "inexpressible": "its API has no way to say this",
    "forbidden": "its docs forbid this",
    "unchecked": "padcheck doesn't check this",
    "declined": "it declined",
}


def number(value: float | None, digits: int = 5) -> str:
    if value is None:
        return "any"
    if isfinite(value) and value == int(value) and abs(value) < 1e9:
        return str(int(value))
    return f"{value:.{digits}g}".replace("e+", "e")


def digits_to_tell_apart(first: float | None, second: float | None) -> int:
    """Down to the gap's first digit. With fewer, rounding could hide the gap or magnify it."""
    if first is None or second is None or not 0 < (gap := abs(first - second)) < inf:
        return FEWEST_DIGITS
    digits = floor(log10(max(abs(first), abs(second)))) - floor(log10(gap)) + 1
    return min(max(digits, FEWEST_DIGITS), MOST_DIGITS)


def numbers(values: Sequence[float | None], digits: int = 5) -> str:
    return f"[{', '.join(number(value, digits) for value in values)}]"


def printable_lines(text: str) -> list[str]:
    return [printable(line) for line in text.splitlines()]


def axis_letters(case: Case, shape: Sequence[int]) -> Sequence[str]:
    """A name for each axis of one of the case's results."""
    if case.grad == "weights":
        return [*case.weight_axes, *case.axis_names]
    return case.layout if len(shape) == len(case.layout) else f"NC{case.axis_names}"


def cell_text(case: Case, shape: Sequence[int], cell: Sequence[int]) -> str:
    """A cell by its index on each axis that is longer than 1."""
    axes = list(zip(axis_letters(case, shape), shape, cell, strict=True))
    shown = [axis for axis in axes if axis[1] > 1] or axes[-1:]
    return " ".join(f"{name}={index}" for name, _, index in shown)


def spans_text(sizes: Sequence[int]) -> str:
    """Runs of sizes as 200..205, and evenly spaced ones as 200, 202 … 260."""
    steps = {b - a for a, b in pairwise(sizes)}
    if len(sizes) > 4 and len(steps) == 1 and steps != {1}:
        return f"{sizes[0]}, {sizes[1]} … {sizes[-1]}"
    runs = [
        [size for _, size in run] for _, run in groupby(enumerate(sizes), lambda p: p[1] - p[0])
    ]
    return ", ".join(f"{run[0]}..{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def sizes_text(sizes: Sizes) -> str:
    hazardous, safe = (spans_text(each) or "none of the sizes compared" for each in sizes)
    return f"set off at {hazardous}; safe at {safe}"


def cause_ids(result: Result) -> str:
    first = " + ".join(result.causes)
    return " or ".join([first, *result.other_causes])


def reason_text(reason: Reason) -> str:
    obstacle, text = reason
    return printable(f"{text} ({OBSTACLES[obstacle]})" if obstacle else text)


def cause_text(result: Result) -> str:
    """A mismatch's causes, kind and sentence, or why a case is unsupported."""
    if result.cause is None:
        return reason_text(Reason(result.obstacle, result.message))
    text = f"{cause_ids(result)} ({result.kind}): {printable(result.message)}"
    return f"{text.removesuffix('.')}. {stage_text(result)}" if result.blame else text


def stage_text(result: Result) -> str:
    blame = result.blame
    return printable(f"The stage is the {blame.stage}: {blame.reason}") if blame else ""


def emitted_lines(result: Result) -> list[str]:
    return printable_lines(result.blame.emitted) if result.blame else []


def earlier_calls(group: Group | None) -> list[str]:
    """A sentence for each call that must come before a finding's example. Hundreds may."""
    earlier = group.earlier if group else ()
    if len(earlier) <= _MOST_EARLIER_CALLS:
        return [case.describe() for case in earlier]
    return [earlier[0].describe(), f"{len(earlier) - 1:,} more calls, which --out writes."]
