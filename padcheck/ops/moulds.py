"""Builds the one-axis cases of a sweep without validating each, which costs more than running it.

Cases that differ only in their geometry are cast from one mould, a case that was validated.
"""

from __future__ import annotations

from collections.abc import Hashable

from padcheck.core.case import Case, Keys
from padcheck.ops.registry import CASES, build_case

MOST_MOULDS = 4096
_OF_THE_LAYOUT = ("axis_names", "rank", "channels_last")

_moulds: dict[Hashable, tuple[Keys, set[str]]] = {}
"""The values of all of a case's fields, and which of them were given."""


def cast_case(keys: Keys) -> Case:
    """Equal to `build_case(keys)`, for a case that is known to be valid and within the limits.

    `shape`, and each key that has a number or pair for each axis, must be a tuple already.
    """
    kind = CASES[keys["op"]]
    geometry = {k: keys[k] for k in ("shape", *kind.axis_keys) if type(keys.get(k)) is tuple}
    alike = tuple([key if key in geometry else (key, value) for key, value in keys.items()])
    if (mould := _moulds.get(alike)) is None:
        if len(_moulds) >= MOST_MOULDS:
            _moulds.clear()
        first = build_case(keys)
        mould = _moulds[alike] = (
            first.field_values() | {key: getattr(first, key) for key in _OF_THE_LAYOUT},
            first.model_fields_set,
        )
    values, given = mould
    return kind.unvalidated(values | geometry, given)
