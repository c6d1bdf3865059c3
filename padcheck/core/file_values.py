"""A case's values in the form that a file holds them."""

from __future__ import annotations

from typing import Any

from padcheck.core.dtypes import Quant
from padcheck.core.stated import Stated


def file_value(value: Any) -> Any:
    if value is None or type(value) in (int, str, bool):
        return value
    if type(value) is tuple:
        return list(map(file_value, value))
    if isinstance(value, Stated):
        return file_value(value.keys())
    if isinstance(value, Quant):
        return file_value(value.model_dump())
    if isinstance(value, dict):
        return {label: file_value(entry) for label, entry in value.items()}
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**31:
        return int(value)
    return [file_value(entry) for entry in value] if isinstance(value, tuple | list) else value


def shortest_form(by_axis: list[Any]) -> Any:
    """One number for each pair where both ends agree, and one in all where the axes do."""
    if isinstance(by_axis[0], list):
        if any(before != after for before, after in by_axis):
            return by_axis
        by_axis = [before for before, _ in by_axis]
    return by_axis[0] if len(set(by_axis)) == 1 else by_axis
