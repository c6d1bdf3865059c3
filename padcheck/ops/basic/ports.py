"""Building ports from slices, gathers and arithmetic."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Literal, NamedTuple

import numpy as np

from padcheck.core.case import Case
from padcheck.core.layer import Array
from padcheck.core.program import Input, Recipe, Source, Step
from padcheck.core.sampling import Taps
from padcheck.ops.basic.case import Arithmetic, Gather, Sampling, Slice
from padcheck.ops.basic.formulas import Formula, defined
from padcheck.ops.basic.reference import Operation

MOST_NUMBERS = 256
"""Past this many listed cells and weights, code is no longer something to read or paste."""
MOST_TERMS = 160
"""For one output cell. Each nests the code one level deeper, and Python allows 200."""


class Reading(NamedTuple):
    """How the outputs of one axis read its cells. `Sampling` describes the fields."""

    cells: Formula
    folds: Literal["sum", "max"] | None = None
    factors: Formula | None = None


def on_axis_named(stem: str, axis: str, expression: str) -> Formula:
    """A formula with a line of its own, such as `cells_h`."""
    return defined(f"{stem}_{axis.lower()}", expression)


def by_formulas(case: Case, readings: Mapping[str, Reading]) -> list[Step]:
    """`readings` is by the names of the axes that change."""
    source: Source = Input.of(case)
    steps = []
    for axis, reading in readings.items():
        source = Sampling.on(source, axis=axis, **reading._asdict()).named(f"along_{axis.lower()}")
        steps.append(source)
    return steps or [times(source, 1.0).named("copy")]


def sliced(source: Source, parts: Iterable[slice]) -> Step:
    return Slice.on(source, parts=tuple(parts))


def times(source: Source, number: float) -> Step:
    return Arithmetic.on(source, operation="multiply", number=number)


def weighted(source: Source, axis: str, weights: Array) -> Step:
    return Arithmetic.on(source, operation="multiply", axis=axis, numbers=tuple(weights.tolist()))


def combined(operation: Operation, terms: Sequence[Step]) -> Step:
    return reduce(lambda total, term: Arithmetic.on(total, term, operation=operation), terms)


def listed_cells(case: Case, taps: Sequence[Taps], operation: Operation = "add") -> list[Step]:
    """Reads each axis at listed cells. Empty if the lists would be too long."""
    source: Source = Input.of(case)
    steps: list[Step] = []
    numbers = 0
    for axis, (size, cells, weights) in zip(case.axis_names, taps, strict=True):
        if _changes_nothing(Taps(size, cells, weights)):
            continue
        terms: list[Step] = []
        for tap in np.flatnonzero(weights.any(0)):
            read = Gather.on(source, axis=axis, cells=tuple(cells[:, tap].tolist()))
            numbers += len(cells)
            if (weights[:, tap] != 1).any():
                read = weighted(read, axis, weights[:, tap])
                numbers += len(cells)
            if numbers > MOST_NUMBERS or len(terms) >= MOST_TERMS:
                return []
            terms.append(read)
        if len(terms) > 1:
            terms = [term.named(f"{axis.lower()}_tap{n}") for n, term in enumerate(terms)]
            steps += terms
        source = combined(operation, terms).named(f"along_{axis.lower()}")
        steps.append(source)
    return steps or [times(source, 1.0).named("copy")]


def _changes_nothing(taps: Taps) -> bool:
    own = taps.cells == np.arange(len(taps.cells))[:, None]
    return len(taps.cells) == taps.size and not taps.weights[~own].any()


def by_lists(case: Case, taps: Sequence[Taps], operation: Operation = "add") -> Iterator[Recipe]:
    """The last resort, for a runtime that can't compute with a shape."""
    if steps := listed_cells(case, taps, operation):
        weighs = any((each.weights != 1).any() for each in taps)
        yield Recipe.of(f"{'weighs' if weighs else 'reads'} listed cells", *steps)
