"""The small sums that feed sizes to resizes, pads and reshapes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from padcheck.backends.litert.model.operators import Applied

_CELLWISE: dict[str, Callable[..., Any]] = {
    "ADD": np.add,
    "SUB": np.subtract,
    "MUL": np.multiply,
    "DIV": np.divide,
    "FLOOR_DIV": np.floor_divide,
    "FLOOR_MOD": np.mod,
    "MAXIMUM": np.maximum,
    "MINIMUM": np.minimum,
    "FLOOR": np.floor,
    "CEIL": np.ceil,
    "ROUND": np.round,
    "NEG": np.negative,
    "ABS": np.abs,
    "LESS": np.less,
    "GREATER": np.greater,
    "LESS_EQUAL": np.less_equal,
    "GREATER_EQUAL": np.greater_equal,
    "EQUAL": np.equal,
    "NOT_EQUAL": np.not_equal,
    "SELECT_V2": np.where,
    "CAST": np.asarray,
    "DEQUANTIZE": np.asarray,
}
_REDUCTIONS: dict[str, Callable[..., Any]] = {
    "SUM": np.sum,
    "REDUCE_PROD": np.prod,
    "REDUCE_MAX": np.max,
    "REDUCE_MIN": np.min,
}


def computed(op: Applied) -> Any:
    """The cells of its only result, which is small. None where padcheck can't work them out."""
    if op.name == "SHAPE":
        return op.shape()
    cells: list[Any] = [value.cells for value in op.inputs]
    if any(each is None for each in cells):
        return None
    if op.name in _CELLWISE and op.activation == "NONE":
        return _CELLWISE[op.name](*cells)
    if op.name in _REDUCTIONS:
        return _REDUCTIONS[op.name](cells[0], tuple(np.ravel(cells[1])), keepdims=op.flag(0))
    if op.name == "PACK":
        return np.stack(cells, op.options.number(1))
    if op.name == "CONCATENATION":
        return np.concatenate(cells, op.options.number(0))
    if op.name == "GATHER" and not op.options.number(1):
        return np.take(cells[0], cells[1], op.options.number(0))
    if op.name == "FILL":
        return np.full(cells[0], cells[1])
    if op.name == "RANGE":
        return np.arange(*cells)
    if op.name == "BROADCAST_ARGS":
        return np.broadcast_shapes(*map(tuple, cells))
    return None
