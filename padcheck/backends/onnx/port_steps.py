"""The steps that ports add, as ONNX nodes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from padcheck.backends.backend import Backend
from padcheck.backends.call import Call, Unsupported
from padcheck.backends.notation import SECOND_INPUT
from padcheck.backends.onnx.formulas import along
from padcheck.backends.onnx.graph import Graph, graph, integers, node, starts_then_ends
from padcheck.core.case import Case
from padcheck.core.layer import Array, Tensors
from padcheck.ops.basic.case import Arithmetic, Gather, Sampling, Slice
from padcheck.ops.basic.formulas import formula
from padcheck.ops.basic.reference import Operation
from padcheck.ops.unpool.ports import UnpoolByIndices
from padcheck.ops.window.ports import overhang

_END = 2**31 - 1
"""A stop that Slice clamps to the end of the axis."""
_FLOAT16 = 10
_OPS: dict[Operation, str] = {
    "abs": "Abs",
    "add": "Add",
    "maximum": "Max",
    "multiply": "Mul",
    "divide": "Div",
    "power": "Pow",
}


class OnnxSteps(Backend):
    usually_channels_last = False

    def left_open(self, call: Call, made_at: tuple[int, ...]) -> Call | None:
        if not isinstance(call, Graph) or call.left_out or self.shapes_only:
            return None
        layout = call.form.layout(len(made_at) - 2)
        return replace(call, dynamic=tuple(n for n, axis in enumerate(layout) if axis != "C"))

    def spread_filter(self, case: Case, data: Tensors) -> Call:
        raise Unsupported("padcheck spreads no filter in a graph", obstacle="unchecked")

    def sampling(self, case: Sampling, data: Tensors) -> Call:
        constants = {"cells": np.array(case.cells, object)}
        read = "read" if case.folds else "y"
        nodes = [node("Gather", "x,cells", read, axis=case.axis_index)]
        if case.factors:
            constants["factors"] = np.array(formula(f"real({case.factors})"), object)
            factors = "spread" if case.later_axes else "factors"
            if case.later_axes:
                last_axes = list(range(2, 2 + case.later_axes))
                spread, axes = along("Unsqueeze", "factors", factors, last_axes, self.opset)
                nodes.append(spread)
                constants |= axes
            if case.dtype == "float16":
                nodes.append(node("Cast", factors, factors := "halves", to=_FLOAT16))
            nodes.append(node("Mul", f"read,{factors}", read := "terms"))
        if case.folds:
            op = f"Reduce{case.folds.title()}"
            fold, axes = along(op, read, "y", [case.axis_index + 1], self.opset, keepdims=0)
            nodes.append(fold)
            constants |= axes
        return graph("\n".join(nodes), data, **constants)

    def strided_slice(self, case: Slice, data: Tensors) -> Call:
        cut = {axis: part for axis, part in enumerate(case.parts, 2) if part != slice(None)}
        bounds = {
            "starts": integers([part.start or 0 for part in cut.values()]),
            "ends": integers([part.stop or _END for part in cut.values()]),
            "axes": integers(list(cut)),
            "steps": integers([part.step or 1 for part in cut.values()]),
        }
        return graph(node("Slice", ",".join(["x", *bounds])), data, **bounds)

    def gather(self, case: Gather, data: Tensors) -> Call:
        gather = node("Gather", "x,cells", axis=case.layout.index(case.axis))
        return graph(gather, data, cells=integers(case.cells))

    def arithmetic(self, case: Arithmetic, data: Tensors) -> Call:
        if case.operation == "ones_like":
            ones = node("ConstantOfShape", "shape", value=_filled_with_one(case))
            return graph(f"{node('Shape', 'x', 'shape')}\n{ones}", data)
        op = _OPS[case.operation]
        if case.numbers:
            weights = _in_type(case, case.numbers).reshape(case.numbers_shape)
            return graph(node(op, "x,weights"), data, weights=weights)
        if case.number is not None:
            return graph(node(op, "x,number"), data, number=_in_type(case, case.number))
        return graph(node(op, "x" if case.operation == "abs" else f"x,{SECOND_INPUT}"), data)

    def unpool_by_indices(self, case: UnpoolByIndices, data: Tensors) -> Call:
        pairs = [(axis.before, axis.after) for axis in case.axes]
        pool = node(
            "MaxPool",
            "x",
            "pooled,indices",
            kernel_shape=list(case.filter),
            strides=list(case.stride),
            dilations=list(case.dilation) if case.is_dilated else None,
            pads=starts_then_ends(pairs) if any(map(any, pairs)) else None,
            ceil_mode=1 if case.rounds_up else None,
        )
        if case.way == "sized":
            return graph(f"{pool}\n{_sized_unpool(case)}", data)
        zero = "float16[1] {0}" if case.dtype == "float16" else None
        nodes = [
            pool,
            node("Reshape", "pooled,flat", "maxima"),
            node("Reshape", "indices,flat", "places"),
            node("Reshape", "x,flat", "row"),
            node("Shape", "row", "count"),
            node("ConstantOfShape", "count", "zeros", value=zero),
            node("Shape", "x", "size"),
            node("ScatterElements", "zeros,places,maxima", "scattered"),
            node("Reshape", "scattered,size"),
        ]
        return graph("\n".join(nodes), data, flat=integers([-1]))


def _in_type(case: Case, numbers: Sequence[float] | float) -> Array:
    return np.array(numbers, np.float16 if case.dtype == "float16" else np.float32)


def _filled_with_one(case: Case) -> str:
    """The text syntax gives a float16 by its bits."""
    return "float16[1] {15360}" if case.dtype == "float16" else "float[1] {1}"


def _sized_unpool(case: UnpoolByIndices) -> str:
    """The indices number the cells of the pool's input, so the window only sets the size."""
    kernel, pairs = [], []
    for axis in case.axes:
        spare = overhang(axis)
        kernel.append(axis.span + max(-spare, 0))
        pairs.append((axis.before, max(spare, 0)))
    window = {"kernel_shape": kernel, "strides": list(case.stride)}
    return node("MaxUnpool", "pooled,indices", **window, pads=starts_then_ends(pairs))
