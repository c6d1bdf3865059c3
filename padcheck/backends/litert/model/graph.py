"""The tensors and operators of a .tflite file's subgraphs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from math import prod
from mmap import mmap
from typing import NamedTuple

import numpy as np

from padcheck.backends.litert.model.codes import COMPOSITE, NAMES, TYPES
from padcheck.backends.litert.model.flatbuffer import Table
from padcheck.backends.model import MOST_NODES, SMALL_CELLS, Malformed, Shape, Value
from padcheck.core.layer import Array

_READ_TYPES = ("float16", "float32", "float64", "int8", "uint8", "int16", "int32", "int64", "bool")
"""The types that hold sizes, pads and padding values."""
_DAMAGED = "it is damaged: it refers to a tensor, a buffer or an op that it doesn't have"


class Quantisation(NamedTuple):
    scale: float
    zero_point: int
    """Both are the first channel's, if each has its own."""
    per_channel: bool


class Tensor(NamedTuple):
    name: str
    shape: Shape
    """As stored, with 1 for each dynamic axis."""
    dynamic: tuple[int, ...]
    dtype: str
    quant: Quantisation | None
    cells: Array | None = None
    """Real numbers, if it is quantised."""
    large_cells: Callable[[], Array | None] | None = None

    @property
    def stored(self) -> Value:
        """A dynamic batch of 1 is as good as any."""
        fixed = set(self.dynamic) <= {0} and min(self.shape, default=0) >= 0
        if not fixed:
            return Value(lost_at=f"the tensor {self.name}")
        return Value(self.shape, self.cells, large_cells=self.large_cells)

    def holding(self, cells: Array) -> Array | None:
        """What an op's result becomes in this tensor, if padcheck can tell."""
        return cells.astype(self.dtype) if self.dtype in _READ_TYPES and not self.quant else None


class Operator(NamedTuple):
    place: int
    """In its subgraph's list."""
    op: str
    options: Table
    inputs: list[int]
    outputs: list[int]


class Subgraph:
    def __init__(self, graph: Table, ops: list[str], buffers: list[tuple[int, int]]) -> None:
        self.tensors = [_tensor(each, index, buffers) for index, each in enumerate(graph.tables(0))]
        self.inputs, self.outputs = self._present(graph, 1), self._present(graph, 2)
        self.operators: list[Operator] = []
        self.makers: dict[int, Operator] = {}
        self._readers: dict[int, list[Operator]] = defaultdict(list)
        for place, each in enumerate(graph.tables(3)):
            inputs, outputs = self._present(each, 1), self._present(each, 2)
            op = ops[each.number(0, "I")]
            operator = Operator(
                place, op, each.table(12 if op == COMPOSITE else 4), inputs, outputs
            )
            self.operators.append(operator)
            self.makers |= dict.fromkeys(outputs, operator)
            for index in inputs if operator.op != "SHAPE" else ():
                self._readers[index].append(operator)

    def _present(self, table: Table, field: int) -> list[int]:
        """An optional tensor that is left out is -1."""
        return [range(len(self.tensors))[index] for index in table.integers(field) if index >= 0]

    def only_reader(self, operator: Operator) -> Operator | None:
        """The one operator that uses the cells of this one's result, if nothing else does."""
        if len(operator.outputs) != 1 or operator.outputs[0] in self.outputs:
            return None
        readers = self._readers[operator.outputs[0]]
        return readers[0] if len(readers) == 1 and readers[0].place > operator.place else None

    def is_constant(self, index: int) -> bool:
        return index not in self.makers and index not in self.inputs

    def stored_form(self, index: int) -> int:
        """Weights may be stored in a smaller type, and reach their op through DEQUANTIZE."""
        maker = self.makers.get(index)
        return maker.inputs[0] if maker and maker.op == "DEQUANTIZE" and maker.inputs else index


def subgraphs_of(content: bytes | mmap) -> list[Subgraph]:
    if content[4:8] != b"TFL3":
        raise Malformed("it isn't a .tflite model: it lacks the TFL3 mark")
    root = Table.root(content)
    buffers = [_buffer_span(buffer) for buffer in root.tables(4)]
    ops = [_op_name(code) for code in root.tables(1)]
    if not (graphs := root.tables(2)):
        raise Malformed("it has no graph")
    if sum(g.span(3, 4)[1] + g.span(0, 4)[1] // 4 for g in graphs) > MOST_NODES:
        raise Malformed(f"it has more than the limit of {MOST_NODES:,} nodes")
    try:
        return [Subgraph(graph, ops, buffers) for graph in graphs]
    except IndexError:
        raise Malformed(_DAMAGED) from None


def _op_name(code: Table) -> str:
    number = max(code.number(0, "b"), code.number(3))
    return f"the custom op {code.text(1)}" if code.text(1) else NAMES.get(number, f"op {number}")


def _buffer_span(buffer: Table) -> tuple[int, int]:
    """A buffer lies in the flatbuffer or after it."""
    start, length = buffer.number(1, "Q"), buffer.number(2, "Q")
    if start <= 1:
        return buffer.span(0)
    buffer.check_span(start, length)
    return start, length


def _quantisation(table: Table) -> Quantisation | None:
    if not (scales := table.span(2, 4)[1]):
        return None
    return Quantisation(table.first(2, "f"), table.first(3, "q"), scales > 1)


def _tensor(table: Table, index: int, buffers: list[tuple[int, int]]) -> Tensor:
    shape, dtype = table.integers(0), TYPES.get(table.number(1, "b"), "an unknown type")
    dynamic = tuple(axis for axis, size in enumerate(table.integers(7)) if size < 0)
    quant = _quantisation(table.table(4)) if "int" in dtype else None
    tensor = Tensor(table.text(3) or f"tensor-{index}", shape, dynamic, dtype, quant)
    start, length = buffers[number] if (number := table.number(2, "I")) else (0, 0)
    is_sound = min(shape, default=1) > 0 and len(shape) < 8 and dtype in _READ_TYPES
    if not is_sound or length != prod(shape) * np.dtype(dtype).itemsize:
        return tensor

    def cells() -> Array | None:
        held = np.frombuffer(table.content[start : start + length], dtype).reshape(shape)
        if quant is None or quant.per_channel:
            return None if quant else held
        with np.errstate(all="ignore"):
            return np.asarray((held.astype(float) - quant.zero_point) * quant.scale)

    if prod(shape) > SMALL_CELLS:
        return tensor._replace(large_cells=cells)
    return tensor._replace(cells=cells())
