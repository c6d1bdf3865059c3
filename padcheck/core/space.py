"""Numbered sets of cases. They are worked out on demand, so no sweep holds its cases in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

Keys = dict[str, Any]
PAIRWISE_PRIME = 17


class Part(NamedTuple):
    order: tuple[int, ...]
    """Lower is simpler, and is checked first."""
    length: int
    keys: Callable[[int], Keys]


def on_axis(rank: int, axis: int, value: Any, others: Any = 1) -> list[Any]:
    values = [others] * rank
    values[axis] = value
    return values


def each_axis(ranks: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Each rank with each of its axes, the last axis first."""
    return ((rank, axis) for rank in ranks for axis in reversed(range(rank)))


def pairwise(
    order: tuple[int, ...], factors: Mapping[str, Sequence[Any]], build: Callable[[Keys], Keys]
) -> Part:
    """Rows in which every value of each factor meets every value of each other factor.

    Row (a, b) gives factor j the level a + j * b modulo a prime, which is an orthogonal array.
    """
    prime = PAIRWISE_PRIME
    assert len(factors) <= prime + 1
    assert max(map(len, factors.values())) <= prime

    def keys(row: int) -> Keys:
        a, b = divmod(row, prime)
        levels = [b, *[(a + j * b) % prime for j in range(prime)]]
        chosen = zip(factors.items(), levels, strict=False)
        return build({name: values[level % len(values)] for (name, values), level in chosen})

    return Part(order, prime * prime, keys)
