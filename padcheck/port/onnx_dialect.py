"""Steps as ONNX nodes, for every backend that is fed ONNX."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from math import prod

import numpy as np

from padcheck.backends.call import Call, require
from padcheck.backends.onnx.graph import Graph, floats, integers, model_text, node, starts_then_ends
from padcheck.core.layer import Array
from padcheck.ops.unpool.case import PoolUnpoolCase
from padcheck.port.dialect import Dialect, shortest, wrapped
from padcheck.port.steps import Along, Gather, Math, Operation, Pad, Slice, Unpool, Value

WEIGHTS = ("w", "b")
_END = 2**31 - 1
"""A stop that Slice clamps to the end of the axis."""
_OPS: dict[Operation, str] = {
    "abs": "Abs",
    "add": "Add",
    "maximum": "Max",
    "multiply": "Mul",
    "divide": "Div",
    "power": "Pow",
}


def own_constants(graph: Graph) -> list[str]:
    """The initializers that aren't the case's data, in ONNX's text syntax."""
    lines = []
    for name, array in graph.constants.items():
        if name not in WEIGHTS:
            whole = array.dtype == np.int64
            numbers = ", ".join(map(str, array.flat)) if whole else shortest(array.flat)
            kind = ("int64" if whole else "float") + (str(list(array.shape)) if array.ndim else "")
            lines.append(f"{kind} {name} = {{{numbers}}}")
    return lines


def graph_text(graph: Graph, opset: int) -> str:
    """The model as onnx.parser reads it, without the weights."""
    text, constants = model_text([graph], opset), own_constants(graph)
    if not constants:
        return text
    listed = ",\n".join(wrapped(f"  {line}") for line in constants)
    return text.replace(" {\n", f" <\n{listed}\n> {{\n", 1)


@dataclass
class OnnxDialect(Dialect):
    constants: dict[str, Array] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)

    def finish(self, call: Call, code: str) -> Call:
        assert isinstance(call, Graph)
        return replace(call, code=code, constants=call.constants | self.constants)

    def _unused(self, stem: str) -> str:
        self.names.append(stem)
        return stem if self.names.count(stem) == 1 else f"{stem}{self.names.count(stem)}"

    def _constant(self, stem: str, array: Array) -> str:
        for name, known in self.constants.items():
            if name.startswith(stem) and np.array_equal(known, array):
                return name
        name = self._unused(stem)
        self.constants[name] = array
        return name

    def assign(self, name: str, value: Value) -> str:
        nodes: list[str] = []
        self._named(value, nodes, name)
        return "\n".join(nodes)

    def _named(self, value: Value, nodes: list[str], name: str | None = None) -> str:
        """Appends the nodes that compute `value`, and gives the name of their result."""
        attributes: dict[str, object] = {}
        match value:
            case str():
                return value
            case Along():
                weights = floats(value.numbers).reshape(self.shape_along(value))
                return self._constant("weights", weights)
            case Pad():
                op, inputs = "Pad", [self._named(value.source, nodes), *self._padding(value)]
            case Slice():
                op, inputs = "Slice", [self._named(value.source, nodes), *self._slicing(value)]
            case Gather():
                cells = self._constant("cells", integers(value.cells))
                op, inputs = "Gather", [self._named(value.source, nodes), cells]
                attributes = {"axis": self.position(value.axis)}
            case Math("ones_like", (like,)):
                shape = self._unused("shape")
                nodes.append(node("Shape", self._named(like, nodes), shape))
                op, inputs, attributes = "ConstantOfShape", [shape], {"value": "float[1] {1}"}
            case Math():
                op = _OPS[value.operation]
                inputs = [self._named(operand, nodes) for operand in value.operands]
            case _:
                return self._constant("number", floats(value))
        name = name or self._unused("ones" if op == "ConstantOfShape" else op.lower())
        nodes.append(node(op, ",".join(inputs), name, **attributes))
        return name

    def _padding(self, value: Pad) -> list[str]:
        pads = integers(starts_then_ends(self.form.whole(value.pairs, (0, 0))))
        fill = [self._constant("fill", floats(value.fill))] if value.fill else []
        return [self._constant("pads", pads), *fill]

    def _slicing(self, value: Slice) -> list[str]:
        cut = {axis: part for axis, part in enumerate(value.parts) if part != slice(None)}
        inputs = {
            "starts": [part.start or 0 for part in cut.values()],
            "ends": [part.stop or _END for part in cut.values()],
            "axes": [self.position(axis) for axis in cut],
            "steps": [part.step or 1 for part in cut.values()],
        }
        return [self._constant(name, integers(numbers)) for name, numbers in inputs.items()]

    def unpool(self, name: str, step: Unpool) -> str:
        case = step.case
        require(not self.form.lift, "its pools with indices take only images")
        pairs = [(axis.before, axis.after) for axis in case.axes]
        pool = node(
            "MaxPool",
            step.source,
            "pooled,indices",
            kernel_shape=list(case.filter),
            strides=list(case.stride),
            dilations=list(case.dilation) if case.is_dilated else None,
            pads=starts_then_ends(pairs) if any(map(any, pairs)) else None,
            ceil_mode=1 if case.rounds_up else None,
        )
        unpool = self._sized(name, case) if step.way == "sized" else self._scatter(name, case)
        return "\n".join([pool, *unpool])

    def _sized(self, name: str, case: PoolUnpoolCase) -> list[str]:
        """The indices number the cells of the pool's input, so the window only sets the size."""
        kernel, pairs = [], []
        for axis in case.axes:
            spare = (axis.windows - 1) * axis.stride + axis.span - axis.before - axis.size
            kernel.append(axis.span + max(-spare, 0))
            pairs.append((axis.before, max(spare, 0)))
        window = {"kernel_shape": kernel, "strides": list(case.stride)}
        return [node("MaxUnpool", "pooled,indices", name, **window, pads=starts_then_ends(pairs))]

    def _scatter(self, name: str, case: PoolUnpoolCase) -> list[str]:
        flat = self._constant("flat", integers([-1]))
        count = self._constant("count", integers([prod(case.x_shape)]))
        size = self._constant("size", integers(case.x_shape))
        return [
            node("Reshape", f"pooled,{flat}", "maxima"),
            node("Reshape", f"indices,{flat}", "places"),
            node("ConstantOfShape", count, "zeros"),
            node("ScatterElements", "zeros,places,maxima", "scattered"),
            node("Reshape", f"scattered,{size}", name),
        ]
