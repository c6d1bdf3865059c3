"""The shapes of TFLite's other ops, and the small sums that feed sizes to resizes and pads."""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np

from padcheck.backends.litert.model.codes import BROADCAST, KEEP_SHAPE, REDUCE
from padcheck.backends.litert.model.operators import Operator
from padcheck.backends.model import SMALL_CELLS, Value
from padcheck.core.layer import Array

_ARITHMETIC: dict[str, Callable[..., Any]] = {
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
    "CAST": np.asarray,
}


def other_outputs(op: Operator) -> list[Value]:
    """Empty where padcheck has no rule for the op."""
    shapes = [value.shape for value in op.inputs]
    cells: list[Any] = [value.cells for value in op.inputs]
    known = all(each is not None for each in cells)
    if op.name == "SHAPE":
        return [_small(np.array(op.shape()))]
    if op.name in _ARITHMETIC or op.name in BROADCAST:
        shape = np.broadcast_shapes(*map(op.shape, range(len(shapes))))
        folds = known and op.name in _ARITHMETIC and prod(shape) <= SMALL_CELLS
        return [_small(_ARITHMETIC[op.name](*cells)) if folds else Value(shape)]
    if op.name == "PACK" and known:
        return [_small(np.stack(cells, op.options.number(1)))]
    if op.name == "CONCATENATION" and known:
        return [_small(np.concatenate(cells, op.options.number(0)))]
    if op.name == "GATHER" and known:
        return [_small(np.take(cells[0], cells[1], op.options.number(0)))]
    if op.name == "SPLIT":
        parts = np.split(np.broadcast_to(False, op.shape(1)), op.options.number(0), op.constant(0))
        return [Value(part.shape) for part in parts]
    # A stand-in of no bytes follows the same rearrangement as real cells.
    moved = _rearranged(op, np.broadcast_to(False, op.shape()) if cells[0] is None else cells[0])
    if moved is not None:
        return [Value(moved.shape) if cells[0] is None else _small(moved)]
    return [Value(tuple(each)) for each in _other_shapes(op, list(op.shape()))]


def _small(cells: Any) -> Value:
    return Value(np.shape(cells), np.asarray(cells) if np.size(cells) <= SMALL_CELLS else None)


def _rearranged(op: Operator, x: Array) -> Array | None:
    if op.name == "RESHAPE":
        return x.reshape(op.constant(1) if len(op.inputs) > 1 else op.options.integers(0))
    if op.name == "TRANSPOSE":
        return x.transpose(op.constant(1))
    if op.name == "SQUEEZE":
        return x.squeeze(op.options.integers(0) or None)
    if op.name == "EXPAND_DIMS":
        return np.expand_dims(x, op.constant(1))
    if op.name == "SLICE":
        spans = zip(op.constant(1), op.constant(2), strict=True)
        return x[tuple(slice(start, None if n < 0 else start + n) for start, n in spans)]
    if op.name == "STRIDED_SLICE" and not op.flag(5):
        index: list[Any] = []
        for axis, (start, stop, step) in enumerate(zip(*map(op.constant, (1, 2, 3)), strict=True)):
            whole, endless, rest, new, single = (m >> axis & 1 for m in op.per_axis(*range(5)))
            part = slice(None if whole else start, None if endless else stop, step)
            index.append(... if rest else None if new else start if single else part)
        return np.asarray(x[tuple(index)])
    return None


def _other_shapes(op: Operator, x: list[int]) -> list[list[int]]:
    if op.name in KEEP_SHAPE:
        return [x]
    if op.name in REDUCE:
        axes = {axis % len(x) for axis in np.ravel(op.constant(1))}
        kept = [axis for axis in range(len(x)) if op.flag(0) or axis not in axes]
        return [[1 if axis in axes else x[axis] for axis in kept]]
    if op.name == "CONCATENATION":
        axis = op.options.number(0) % len(x)
        shapes = [list(op.shape(place)) for place in range(len(op.inputs))]
        length = sum(shape.pop(axis) for shape in shapes)
        fits = all(shape == shapes[0] for shape in shapes)
        return [[*x[:axis], length, *x[axis + 1 :]]] * fits
    if op.name in ("PAD", "PADV2", "MIRROR_PAD"):
        return [[size + sum(pair) for size, pair in zip(x, op.constant(1), strict=True)]]
    if op.name == "FULLY_CONNECTED":
        outputs, inputs = op.shape(1)
        return [[*(x[:-1] if op.flag(2) else [prod(x) // inputs]), outputs]]
    if op.name == "DEPTH_TO_SPACE":
        block = op.options.number(0)
        return [[x[0], x[1] * block, x[2] * block, x[3] // block**2]]
    if op.name == "SPACE_TO_DEPTH":
        block = op.options.number(0)
        fits = x[1] % block == x[2] % block == 0
        return [[x[0], x[1] // block, x[2] // block, x[3] * block**2]] * fits
    return []
