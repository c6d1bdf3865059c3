"""Tests what triggers a finding, by changing one thing at a time in its example.

A sweep's counts show only what goes with a failure. Its larger cases differ from its small ones in
many ways at once, so only a change of one thing shows which of them matters.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from padcheck.core.case import Case, Keys
from padcheck.core.layout import batched
from padcheck.core.shrinking import reshaped
from padcheck.drivers.sweep.order import cases_with
from padcheck.ops.registry import traits_of

Quantities = dict[str, int]
_ON_EACH_AXIS = ("output {}", "{}")
_SHAPE_NAMES = [
    [name.format(each) for each in (*"DHW", "size", "channels")] for name in _ON_EACH_AXIS
]
_KEYS = ("filter", "stride", "dilation")
COARSE_TRAITS = {
    **{name.format(axis): "size > 8" for name in _ON_EACH_AXIS for axis in (*"DHW", "size")},
    **{key: f"{key} > 1" for key in (*_KEYS, "batch", "channels")},
    "output channels": "channels > 1",
}
"""For each quantity: the trait that a threshold of it says more exactly."""
LOWEST_THRESHOLD, LOWEST_SIZE_THRESHOLD = 3, 9
"""Traits tell lower ones apart, and a window needs a few cells whatever the fault."""


class Threshold(NamedTuple):
    """The example fails at `least` and above it, and is right with one less."""

    quantity: str
    least: int


class Edge(NamedTuple):
    """A step down from the example, to a case that the backend gets right."""

    traits: int
    """Of that case."""
    thresholds: Sequence[Threshold]
    """The quantities that the step lowers, the likeliest trigger first."""


class Boundary(NamedTuple):
    failing: Sequence[int] = ()
    """The traits of the example, and of its neighbours that fail in the same way."""
    edges: Sequence[Edge] = ()


def quantities_of(case: Case) -> Quantities:
    """Where several change together, the earlier is the likelier trigger."""
    found = dict(_of_shapes(case.y_shape, case.x_shape))
    for key in _KEYS:
        if key in case.axis_keys:
            found[key] = max(getattr(case, key))
    found["batch"] = case.x_shape[0]
    return found


@lru_cache(maxsize=1024)
def _of_shapes(*shapes: tuple[int, ...]) -> Mapping[str, int]:
    found: Quantities = {}
    for names, shape in zip(_SHAPE_NAMES, shapes, strict=True):
        size = shape[2:]
        found.update(zip(names, (*(1, 1, *size)[-3:], max(size), shape[1]), strict=True))
    return found


def lower(least: Quantities, quantities: Mapping[str, int]) -> None:
    """In place, since a sweep does this for every failure."""
    for name, number in quantities.items():
        if name not in least or number < least[name]:
            least[name] = number


def lowest(all_quantities: Iterable[Mapping[str, int]]) -> Quantities:
    found: Quantities = {}
    for quantities in all_quantities:
        lower(found, quantities)
    return found


def boundary_of(
    example: Case, right: Sequence[Case], fails_alike: Callable[[Case], bool]
) -> Boundary:
    """`right` are the cases one step smaller that the backend gets right."""
    failing = [example, *filter(fails_alike, neighbours(example))]
    measured = [quantities_of(case) for case in failing]
    least = lowest(measured)
    plausible = [
        Threshold(name, value)
        for name, value in measured[0].items()
        if least[name] == value >= _lowest_threshold(name)
        and any(other[name] > value for other in measured)
    ]
    edges = []
    for case in right:
        smaller = quantities_of(case)
        crossed = [each for each in plausible if smaller.get(each.quantity) == each.least - 1]
        if crossed and case.has_output:
            edges.append(Edge(traits_of(case), crossed))
    return Boundary(sorted(set(map(traits_of, failing))), edges)


def _lowest_threshold(quantity: str) -> int:
    return LOWEST_SIZE_THRESHOLD if COARSE_TRAITS[quantity] == "size > 8" else LOWEST_THRESHOLD


def neighbours(case: Case) -> Iterator[Case]:
    return cases_with(case, _one_change(case))


def _one_change(case: Case) -> Iterator[Keys]:
    batch, channels, *size = case.x_shape
    first, last = f"NC{case.axis_names}", f"N{case.axis_names}C"
    yield reshaped(case, case.x_shape, first if case.channels_last else last)
    yield reshaped(case, (batch + 1, channels, *size), batched(case.layout))
    whole = last if case.channels_last else first
    yield reshaped(case, (batch, channels + 1, *size), whole)
    if (outputs := case.y_shape[1]) != channels:
        yield {"out_channels": outputs + 1, "bias": None}
    for axis, cells in enumerate(size):
        for longer in dict.fromkeys([cells + 1, cells + 2, max(size) + 1]):
            yield reshaped(case, (batch, channels, *size[:axis], longer, *size[axis + 1 :]))
    for key, entries in case.entries_by_axis().items():
        for axis, entry in enumerate(entries):
            if isinstance(entry, int):
                yield {key: [*entries[:axis], entry + 1, *entries[axis + 1 :]]}
    for key, value in case:
        if isinstance(value, bool):
            yield {key: not value}
