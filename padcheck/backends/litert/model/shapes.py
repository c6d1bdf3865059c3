"""The shapes of TFLite's other ops, and the sizes at which LiteRT refuses them."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil, prod
from typing import Any

import numpy as np

from padcheck.backends.litert.model.codes import BROADCAST, KEEP_SHAPE, REDUCE
from padcheck.backends.litert.model.operators import Applied
from padcheck.backends.litert.model.sizes import computed
from padcheck.backends.litert.nodes import PADS
from padcheck.backends.model import SMALL_CELLS, CannotRun, Shape, Value
from padcheck.backends.shape_rules import concatenated, disagreeing, reshaped
from padcheck.core.layer import Array
from padcheck.core.text import counted, shape_text


def other_outputs(op: Applied) -> list[Value]:
    """Empty where padcheck has no rule for the op."""
    cells = op.inputs[_moved_place(op)].cells
    # A stand-in of no bytes follows the same rearrangement as real cells.
    x = np.broadcast_to(False, op.shape(_moved_place(op))) if cells is None else cells
    if parts := _rearranged(op, x):
        return [Value(part.shape) if cells is None else _small(part) for part in parts]
    shapes = [tuple(map(int, each)) for each in _other_shapes(op, list(op.shape()))]
    if len(shapes) == 1 and prod(shapes[0]) <= SMALL_CELLS and (cells := computed(op)) is not None:
        return [_small(np.asarray(cells))]
    return [Value(shape) for shape in shapes]


def _small(cells: Array) -> Value:
    return Value(cells.shape, cells if cells.size <= SMALL_CELLS else None)


def _moved_place(op: Applied) -> int:
    return int(op.name == "SPLIT")


def _rearranged(op: Applied, x: Array) -> list[Array]:
    if op.name == "RESHAPE":
        is_given = len(op.inputs) > 1 and len(op.shape(1)) == 1
        sizes = op.constant(1) if is_given else op.options.integers(0)
        # Old files write a scalar's shape as [0].
        return [x.reshape(reshaped(x.shape, sizes) if list(sizes) != [0] else ())]
    if op.name == "TRANSPOSE":
        return [x.transpose(op.constant(1))]
    if op.name == "SQUEEZE":
        axes = op.options.integers(0)
        if any(x.shape[axis] != 1 for axis in axes):
            raise CannotRun(f"it removes an axis of {shape_text(x.shape)} that isn't of one cell")
        return [x.squeeze(axes or None)]
    if op.name == "EXPAND_DIMS":
        return [np.expand_dims(x, op.constant(1))]
    if op.name == "BROADCAST_TO":
        return [np.broadcast_to(x, op.constant(1))]
    if op.name == "UNPACK" and x.shape[op.options.number(1)] == op.options.number(0):
        return [np.asarray(part) for part in np.moveaxis(x, op.options.number(1), 0)[:SMALL_CELLS]]
    return [np.asarray(x[index]) for index in indices_of(op)]


def indices_of(op: Applied) -> list[tuple[Any, ...]]:
    """For an op that only picks cells: the NumPy index of each result."""
    if op.name == "SLICE":
        spans = zip(op.constant(1), op.constant(2), strict=True)
        return [tuple(slice(start, None if n < 0 else start + n) for start, n in spans)]
    if op.name == "STRIDED_SLICE" and not op.flag(5):
        masks = [op.options.number(field) for field in range(5)]
        index: list[Any] = []
        for axis, (start, stop, step) in enumerate(zip(*map(op.constant, (1, 2, 3)), strict=True)):
            whole, endless, rest, new, single = (mask >> axis & 1 for mask in masks)
            part = slice(None if whole else start, None if endless else stop, step)
            index.append(... if rest else None if new else start * (1 - whole) if single else part)
        return [tuple(index)]
    if op.name in ("SPLIT", "SPLIT_V"):
        shape = op.shape(_moved_place(op))
        axis = np.ravel(op.constant(0 if op.name == "SPLIT" else 2))[0] % len(shape)
        edges = np.cumsum([0, *_split_lengths(op, shape[axis])]).tolist()
        return [(*[slice(None)] * axis, part) for part in map(slice, edges, edges[1:])]
    return []


def _split_lengths(op: Applied, cells: int) -> list[int]:
    if op.name == "SPLIT":
        parts = min(op.options.number(0), SMALL_CELLS**2)
        lengths = [cells // parts] * parts
    else:
        rest = cells - sum(length for length in op.constant(1) if length >= 0)
        lengths = [length if length >= 0 else max(rest, 0) for length in op.constant(1)]
    if sum(lengths) != cells:
        pieces = counted(len(lengths), "part doesn't", "parts don't")
        raise CannotRun(f"its {pieces} make up an axis of {counted(cells, 'cell')}")
    return lengths


def _broadcast(shapes: Sequence[Shape]) -> Shape:
    lengths = [set(axis) - {1} for axis in _aligned(shapes)]
    if any(len(each) > 1 for each in lengths):
        raise disagreeing(shapes)
    return tuple(max(each, default=1) for each in lengths)


def _aligned(shapes: Sequence[Shape]) -> list[Shape]:
    rank = max(map(len, shapes))
    return list(zip(*[(1,) * (rank - len(shape)) + shape for shape in shapes], strict=True))


def _other_shapes(op: Applied, x: list[int]) -> list[Sequence[int]]:
    def shapes() -> list[Shape]:
        return [value.known_shape for value in op.inputs]

    if op.name in BROADCAST:
        return [_broadcast(shapes())]
    if op.name in KEEP_SHAPE:
        return [x]
    if op.name in REDUCE or op.name in ("ARG_MAX", "ARG_MIN"):
        axes = {axis % len(x) for axis in np.ravel(op.constant(1))}
        keeps = op.name in REDUCE and op.flag(0)
        return [[1 if a in axes else x[a] for a in range(len(x)) if keeps or a not in axes]]
    if op.name == "CONCATENATION":
        return [concatenated(shapes(), op.options.number(0))]
    if op.name == "PACK" and len(set(shapes())) == 1:
        axis = op.options.number(1) % (len(x) + 1)
        return [[*x[:axis], len(op.inputs), *x[axis:]]]
    if op.name in PADS:
        return [[size + sum(pair) for size, pair in zip(x, op.constant(1), strict=True)]]
    if op.name == "TILE":
        return [[size * times for size, times in zip(x, op.constant(1), strict=True)]]
    if op.name == "SELECT":
        return [op.shape(1)]
    if op.name == "GATHER":
        axis, batch = op.options.number(0) % len(x), op.options.number(1)
        return [[*x[:axis], *op.shape(1)[batch:], *x[axis + 1 :]]]
    if op.name == "GATHER_ND":
        *places, depth = op.shape(1)
        return [[*places, *x[depth:]]]
    if op.name == "TOPK_V2":
        return [[*x[:-1], np.ravel(op.constant(1))[0]]] * 2
    if op.name == "RFFT2D":
        rows, columns = op.constant(1)
        return [[*x[:-2], rows, columns // 2 + 1]]
    return _product_shapes(op, x) or _block_shapes(op, x) or _shapes_of_sizes(op, x)


def _product_shapes(op: Applied, x: list[int]) -> list[Sequence[int]]:
    if op.name == "FULLY_CONNECTED":
        outputs, inputs = op.shape(1)
        if prod(x) % inputs:
            raise CannotRun(
                f"its weights take rows of {counted(inputs, 'cell')}, and it gets {shape_text(x)}"
            )
        return [[*(x[:-1] if op.flag(2) else [prod(x) // inputs]), outputs]]
    if op.name == "BATCH_MATMUL":
        y = op.shape(1)
        rows, columns = x[-1 if op.flag(0) else -2], y[-2 if op.flag(1) else -1]
        return [[*_broadcast([tuple(x[:-2]), y[:-2]]), rows, columns]]
    return []


def _block_shapes(op: Applied, x: list[int]) -> list[Sequence[int]]:
    if op.name == "DEPTH_TO_SPACE":
        block = op.options.number(0)
        return [[x[0], x[1] * block, x[2] * block, x[3] // block**2]]
    if op.name == "SPACE_TO_DEPTH":
        block = op.options.number(0)
        return [[x[0], *_in_blocks(x[1:3], [block] * 2), x[3] * block**2]]
    if op.name == "SPACE_TO_BATCH_ND":
        blocks, pairs = op.constant(1), op.constant(2)
        padded = [size + sum(pair) for size, pair in zip(x[1:-1], pairs, strict=True)]
        return [[x[0] * prod(blocks), *_in_blocks(padded, blocks), x[-1]]]
    if op.name == "BATCH_TO_SPACE_ND":
        axes = zip(x[1:-1], blocks := op.constant(1), op.constant(2), strict=True)
        return [[x[0] // prod(blocks), *[n * block - sum(crop) for n, block, crop in axes], x[-1]]]
    return []


def _in_blocks(size: Sequence[int], blocks: Sequence[int]) -> list[int]:
    if any(cells % block for cells, block in zip(size, blocks, strict=True)):
        raise CannotRun(f"it can't divide {shape_text(size)} into blocks of {shape_text(blocks)}")
    return [cells // block for cells, block in zip(size, blocks, strict=True)]


def _shapes_of_sizes(op: Applied, x: list[int]) -> list[Sequence[int]]:
    if op.name == "SHAPE":
        return [[len(x)]]
    if op.name == "BROADCAST_ARGS":
        return [max(op.shape(0), op.shape(1))]
    if op.name == "FILL":
        return [op.constant(0)]
    if op.name == "RANGE":
        start, stop, step = map(op.constant, range(3))
        return [[ceil((stop - start) / step)]]
    return []
