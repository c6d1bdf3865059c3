"""LiteRT's .tflite files, read without LiteRT."""

from __future__ import annotations

from collections.abc import Mapping
from math import prod
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import NamedTuple

import numpy as np

from padcheck.backends.litert.model.codes import NAMES
from padcheck.backends.litert.model.flatbuffer import Table
from padcheck.backends.litert.model.operators import READERS, Operator
from padcheck.backends.litert.model.shapes import other_outputs
from padcheck.backends.model import (
    BINARY_BYTES,
    MOST_NODES,
    OP_FAILURES,
    SMALL_CELLS,
    Layers,
    Malformed,
    Model,
    ModelFormat,
    ModelInput,
    Shape,
    Unreadable,
    Value,
)
from padcheck.core.layer import Array

_TYPES = {0: "<f4", 1: "<f2", 2: "<i4", 4: "<i8", 10: "<f8"}
"""The types that hold sizes, pads and padding values. Quantised cells aren't read."""
_DAMAGED = "it is damaged: it refers to a tensor, a buffer or an op that it doesn't have"


class Tensor(NamedTuple):
    name: str
    shape: Shape
    """As stored, with 1 for each dynamic axis."""
    dynamic: tuple[int, ...]
    dtype: str | None
    cells: Array | None

    @property
    def stored(self) -> Value:
        """A dynamic batch of 1 is as good as any."""
        fixed = set(self.dynamic) <= {0} and min(self.shape, default=0) >= 0
        return Value(self.shape, self.cells) if fixed else Value(lost_at=f"the tensor {self.name}")


class Node(NamedTuple):
    op: str
    options: Table
    inputs: list[int]
    outputs: list[int]


class Subgraph(NamedTuple):
    tensors: list[Tensor]
    inputs: list[int]
    nodes: list[Node]


class TfliteModel(Model):
    channels_last = True
    backend = "litert"

    def __init__(self, content: bytes | mmap) -> None:
        if content[4:8] != b"TFL3":
            raise Malformed("it isn't a .tflite model: it lacks the TFL3 mark")
        root = Table.root(content)
        buffers = [_buffer_span(buffer) for buffer in root.tables(4)]
        ops = [_op_name(code) for code in root.tables(1)]
        graphs = root.tables(2)
        if sum(g.span(3, 4)[1] + g.span(0, 4)[1] // 4 for g in graphs) > MOST_NODES:
            raise Malformed(f"it has more than the limit of {MOST_NODES:,} nodes")
        try:
            self.subgraphs = [_subgraph(graph, ops, buffers) for graph in graphs]
            tensors, inputs, _ = self.subgraphs[0]
        except IndexError:
            raise Malformed(_DAMAGED) from None
        self.inputs = [
            ModelInput(t.name, tuple("" if a in t.dynamic else n for a, n in enumerate(t.shape)))
            for t in (tensors[index] for index in inputs)
        ]

    def layers(self, shapes: Mapping[str, Shape]) -> Layers:
        layers, (main, *others) = Layers(), self.subgraphs
        fed = {index: Value(shapes[main.tensors[index].name]) for index in main.inputs}
        _walk(main, fed, layers)
        as_stored = all(v.shape[1:] == main.tensors[i].shape[1:] for i, v in fed.items() if v.shape)
        # Branches, loop bodies and further signatures have only their stored shapes to go by.
        lost = Value(lost_at="a subgraph's input, whose stored shape is for another size")
        for graph in others:
            _walk(graph, {} if as_stored else dict.fromkeys(graph.inputs, lost), layers)
        return layers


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


def _tensor(table: Table, index: int, buffers: list[tuple[int, int]]) -> Tensor:
    shape, dtype, cells = table.integers(0), _TYPES.get(table.number(1, "b")), None
    start, length = buffers[number] if (number := table.number(2, "I")) else (0, 0)
    small = min(shape, default=1) > 0 and prod(shape) <= SMALL_CELLS and len(shape) < 8
    if dtype and small and length == prod(shape) * np.dtype(dtype).itemsize:
        cells = np.frombuffer(table.content[start : start + length], dtype).reshape(shape)
    dynamic = tuple(axis for axis, size in enumerate(table.integers(7)) if size < 0)
    return Tensor(table.text(3) or f"tensor-{index}", shape, dynamic, dtype, cells)


def _subgraph(graph: Table, ops: list[str], buffers: list[tuple[int, int]]) -> Subgraph:
    tensors = [_tensor(table, index, buffers) for index, table in enumerate(graph.tables(0))]

    def present(table: Table, field: int) -> list[int]:
        """An optional tensor that is left out is -1."""
        return [range(len(tensors))[index] for index in table.integers(field) if index >= 0]

    nodes = [
        Node(ops[each.number(0, "I")], each.table(4), present(each, 1), present(each, 2))
        for each in graph.tables(3)
    ]
    return Subgraph(tensors, present(graph, 1), nodes)


def _walk(graph: Subgraph, fed: Mapping[int, Value], layers: Layers) -> None:
    tensors = graph.tensors
    values = {index: tensor.stored for index, tensor in enumerate(tensors)} | dict(fed)
    for node in graph.nodes:
        # An operator has no name of its own.
        name = tensors[node.outputs[0]].name if node.outputs else node.op
        inputs = [values[index] for index in node.inputs]
        outputs = _outputs(Operator(node.op, node.options, inputs), name, layers)
        as_stored = all(values[index].shape == tensors[index].shape for index in node.inputs)
        lost_at = next((value.lost_at for value in inputs if value.shape is None), name)
        for place, index in enumerate(node.outputs):
            value, tensor = outputs[place] if place < len(outputs) else Value(), tensors[index]
            if value.shape is None:
                # A rank of 0 is also how a file says that it doesn't know.
                usable = as_stored and tensor.shape and tensor.stored.shape
                value = tensor.stored if usable else Value(lost_at=lost_at)
            elif value.cells is not None:
                cells = value.cells.astype(tensor.dtype) if tensor.dtype else None
                value = value._replace(cells=cells)
            values[index] = value


def _outputs(op: Operator, name: str, layers: Layers) -> list[Value]:
    if op.name in READERS:
        try:
            return [Value(layers.add(name, READERS[op.name](op)))]
        except (Unreadable, *OP_FAILURES) as failure:
            layers.pass_over(name, failure)
    else:
        layers.note_if_spatial(name, op.name)
    try:
        with np.errstate(all="raise"):
            return other_outputs(op)
    except (Unreadable, *OP_FAILURES):
        return []


def _read(path: Path) -> Model:
    with path.open("rb") as file:
        return TfliteModel(mmap(file.fileno(), 0, access=ACCESS_READ))


LITERT_FORMATS = {".tflite": ModelFormat(_read, BINARY_BYTES)}
