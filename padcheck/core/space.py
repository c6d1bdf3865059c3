"""What an op's sweep space is built from. Cases are worked out on demand, so none is held."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from math import gcd
from typing import Any, NamedTuple

from padcheck.core.case import Keys
from padcheck.core.layout import shape_in_layout
from padcheck.core.ranges import Ranges

PAIRWISE_PRIME = 17

MIXED = 10**6
"""An order that puts the pairwise parts after all the complete ones."""
BATCH_AND_LAYOUT: dict[str, list[Any]] = {"batch": [1, 2], "layout": ["NC{}", "N{}C"]}
_CHANNELS = [1, 2, 3, 4, 5, 8, 9, 16, 17]
_OUTPUT_SIZES = [1, 2, 3, 4, 5, 6, 7, 8, 10, 13, 16]


Kind = tuple[Hashable, ...]
"""A row's traits, as far as they can be told without the cost of building its case."""


class Seat(NamedTuple):
    """The axis that a one-axis case varies."""

    rank: int
    axis: int


class Part(NamedTuple):
    """A complete part's cases skip validation, so their keys must be as `Twins` asks."""

    order: tuple[int, ...]
    """The input's size in a complete part, or else the kind of part, and then the rank."""
    length: int
    keys: Callable[[int], Keys]
    kinds: Callable[[], Sequence[Kind]] | None = None
    """For each row, what it has in common with those that would likely show the same faults."""
    seats: tuple[Seat, ...] = ()
    """In a complete part, a row is a run of twins: the same numbers in each of these in turn.

    Their other axes have one cell, so all have the same data, and the same right result.
    """
    costs: Callable[[], Sequence[int]] | None = None
    """In a pairwise part: about how many input cells each case has."""
    same_shapes: int = 1
    """So many rows in turn have the same shapes. They stay together, which spares compilers."""


def complete_part(
    size: int,
    seats: Sequence[Seat],
    rows: int,
    keys: Callable[[int, int, int], Keys],
    kinds: Callable[[], Sequence[Kind]] | None = None,
) -> Part:
    """`keys` takes a rank, an axis and a row."""

    def twin(index: int) -> Keys:
        row, seat = divmod(index, len(seats))
        return keys(*seats[seat], row)

    return Part((size, seats[0].rank), rows * len(seats), twin, kinds, tuple(seats))


def on_axis(rank: int, axis: int, value: Any, others: Any = 1) -> tuple[Any, ...]:
    values = [others] * rank
    values[axis] = value
    return tuple(values)


def each_axis(ranks: Sequence[int]) -> list[Seat]:
    """Each rank with each of its axes, the last axis first."""
    return [Seat(rank, axis) for rank in ranks for axis in reversed(range(rank))]


def pairwise(
    order: tuple[int, ...], factors: Mapping[str, Sequence[Any]], build: Callable[[Keys], Keys]
) -> Part:
    """Rows in which every value of each factor meets every value of each other factor.

    Row (a, b) gives factor j the level a + j * b modulo a prime, which is an orthogonal array.
    """
    prime = PAIRWISE_PRIME
    assert len(factors) <= prime + 1
    assert max(map(len, factors.values())) <= prime

    def values_in(row: int) -> Keys:
        a, b = divmod(row, prime)
        levels = [b, *[(a + j * b) % prime for j in range(prime)]]
        chosen = zip(factors.items(), levels, strict=False)
        return {name: values[level % len(values)] for (name, values), level in chosen}

    def costs() -> list[int]:
        return [_input_cells(values_in(row)) for row in range(prime * prime)]

    return Part(order, prime * prime, lambda row: build(values_in(row)), costs=costs)


def _input_cells(row: Keys) -> int:
    channels = row["channels"]
    planes = row["batch"] * (channels[0] if isinstance(channels, tuple) else channels)
    return int(planes * row["size0"] * row.get("size1", 1) * row.get("size2", 1))


def mixed_sizes(rank: int) -> dict[str, list[int]]:
    """The last axis reaches a few hundred cells."""
    others = [3, 4, 5, 6] if rank == 3 else [2, 4, 5, 7, 8, 9, 14]
    last = [3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 15, 16, 17, 33, 224, 301]
    return {f"size{axis}": last if axis == rank - 1 else others for axis in range(rank)}


def mixed_input(rank: int, row: Keys, channels: int) -> Keys:
    layout = row["layout"].format("DHW"[-rank:])
    size = [row[f"size{axis}"] for axis in range(rank)]
    return {"shape": shape_in_layout((row["batch"], channels, *size), layout), "layout": layout}


def to_each_size(
    op: str, settings: Sequence[Keys], outputs: Sequence[int], seats: Sequence[Seat], size: int
) -> Part:
    """One input size, to each output size, with each of the settings."""

    def keys(rank: int, axis: int, row: int) -> Keys:
        output, setting = divmod(row, len(settings))
        sizes = {"shape": on_axis(rank, axis, size), "size": on_axis(rank, axis, outputs[output])}
        return {"op": op, "layout": "DHW"[-rank:], **sizes, **settings[setting]}

    def kinds() -> list[Kind]:
        ratios = [_kind_of_ratio(size, output) for output in outputs]
        return [(setting, *ratio) for ratio in ratios for setting in range(len(settings))]

    return complete_part(size, seats, len(settings) * len(outputs), keys, kinds)


def _kind_of_ratio(size: int, output: int) -> Kind:
    """Rounding matters where a sample lies on a cell or between two, and the step is inexact."""
    if min(size, output) == 1:
        return size > output, size == output, "one cell", "one cell"

    def landing(cells: int, samples: int) -> tuple[bool, bool]:
        period = samples // gcd(cells, samples)
        return period % 2 == 0, period < samples and period.bit_count() > 1

    is_even_step = size // gcd(size, output) % 2 == 0
    return (
        size > output,
        size == output,
        (is_even_step, *landing(size, output)),
        landing(size - 1, output - 1),
    )


def mixed_parts(
    op: str, ranks: Sequence[int], ranges: Ranges, **own: Sequence[Keys]
) -> Iterator[Part]:
    """Each of `own` is a factor whose levels are keys. A key's tuple is cut down to the rank."""

    def build(rank: int, row: Keys) -> Keys:
        keys = {"op": op, **mixed_input(rank, row, row["channels"]), "grad": row["grad"]}
        for name in own:
            keys |= {k: v[-rank:] if isinstance(v, tuple) else v for k, v in row[name].items()}
        return keys

    if not ranges.mixed:
        return
    for rank in ranks:
        factors: dict[str, Sequence[Any]] = {
            **mixed_sizes(rank),
            **BATCH_AND_LAYOUT,
            **own,
            "channels": _CHANNELS,
            "grad": [None, None, "input"],
        }
        yield pairwise((MIXED, rank), factors, partial(build, rank))


def mixed_output_sizes() -> list[Keys]:
    sizes = _OUTPUT_SIZES
    return [{"size": (n % 5 + 1, sizes[(3 * n + 2) % 11], sizes[n])} for n in range(len(sizes))]


def numbers_text(numbers: Sequence[int]) -> str:
    whole = len(numbers) > 1 and numbers[-1] - numbers[0] == len(numbers) - 1
    return f"{numbers[0]}..{numbers[-1]}" if whole else "/".join(map(str, numbers))


def on_every_axis(ranges: Ranges) -> str:
    return f"on each axis of rank {numbers_text(ranges.rank)}"
