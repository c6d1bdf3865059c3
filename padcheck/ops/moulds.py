"""Builds the one-axis cases of a sweep without validating each, which costs more than running it.

Cases that differ only in their geometry are cast from one mould, a case that was validated.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache
from typing import Any

from padcheck.core.case import Case, Keys
from padcheck.core.lazy import lazy
from padcheck.core.space import Seat, on_axis
from padcheck.ops.registry import CASES, build_case

MOST_MOULDS = 4096
_OF_THE_LAYOUT = ("axis_names", "rank", "channels_last")

Mould = tuple[Keys, set[str]]
"""The values of all of a case's fields, and which of them were given."""
_moulds: dict[Hashable, list[Mould]] = {}


class Twins:
    """Equal to `build_case(keys_at(n))` for each seat n, for cases that are known to be valid.

    `keys` are the first one's. `shape`, and each key that has a number or pair for each axis, must
    be a tuple already. Most twins end as the first does, so the others are cast only if asked for.
    """

    def __init__(self, keys: Keys, keys_at: Callable[[int], Keys], seats: tuple[Seat, ...]) -> None:
        kind = CASES[keys["op"]]
        geometry = {k: keys[k] for k in ("shape", *kind.axis_keys) if type(keys.get(k)) is tuple}
        alike = seats, *[key if key in geometry else (key, value) for key, value in keys.items()]
        if (moulds := _moulds.get(alike)) is None:
            if len(_moulds) >= MOST_MOULDS:
                _moulds.clear()
            moulds = _moulds[alike] = [_mould(build_case(keys_at(n))) for n in range(len(seats))]
        values, given = moulds[0]
        self._first = kind.unvalidated(values | geometry, given)
        self._seats, self._moulds, self._geometry = seats, moulds, geometry

    def __getitem__(self, number: int) -> Case:
        return self._others[number - 1] if number else self._first

    def __iter__(self) -> Iterator[Case]:
        return iter([self._first, *self._others])

    @lazy
    def _others(self) -> list[Case]:
        first, seats, axis = self._first, self._seats, self._seats[0].axis
        columns = {
            key: at_each_seat(seats, entries[axis], first.axis_keys.get(key, 1))
            for key, entries in self._geometry.items()
        }
        # Twins have the same right result, so these needn't be worked out again for each.
        columns["x_shape"] = at_each_seat(seats, first.x_shape[2 + axis], 1, first.x_shape[:2])
        columns["y_shape"] = at_each_seat(seats, first.y_shape[2 + axis], 1, first.y_shape[:2])
        columns["has_output"] = (first.has_output,) * len(seats)
        others = []
        for number in range(1, len(seats)):
            values, given = self._moulds[number]
            values = values.copy()
            for key, column in columns.items():
                values[key] = column[number]
            others.append(first.unvalidated(values, given))
        return others


def _mould(case: Case) -> Mould:
    of_the_layout = {key: getattr(case, key) for key in _OF_THE_LAYOUT}
    return case.field_values() | of_the_layout, case.model_fields_set


@lru_cache(maxsize=4096)
def at_each_seat(
    seats: tuple[Seat, ...], entry: object, others: object, leading: tuple[int, ...] = ()
) -> tuple[Any, ...]:
    return tuple([(*leading, *on_axis(rank, axis, entry, others)) for rank, axis in seats])
