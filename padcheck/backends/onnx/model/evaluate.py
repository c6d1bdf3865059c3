"""Works out what a whole ONNX graph means, with padcheck's reference for each window op.

The ops between those only move cells or do arithmetic, and the onnx package evaluates them.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, cast

import numpy as np
import onnx
import onnx.inliner
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun

from padcheck.backends.model import Unreadable, sounds_spatial
from padcheck.backends.onnx.model.nodes import READERS, Node
from padcheck.backends.onnx.model.values import attribute_value
from padcheck.core.layer import Array, Tensors
from padcheck.core.outcome import Outcome
from padcheck.core.windows import reads
from padcheck.ops.pool.case import Pooling
from padcheck.ops.registry import build_case

SETTLES_CEIL = 22
"""From this opset on, ONNX drops a last ceil_mode window that starts outside the input."""


class _NoOutput(Exception):
    pass


class _ByReference(OpRun):
    op_domain = ""

    def _run(self, *inputs: Array | None, **_: Any) -> tuple[Array, ...]:
        x, node, opset = inputs[0], self.onnx_node, self.run_params["opsets"][""]
        assert x is not None
        attributes = {each.name: attribute_value(each) for each in node.attribute}
        shapes = [None if each is None else each.shape for each in inputs]
        given = {place: each for place, each in enumerate(inputs) if each is not None}
        keys = READERS[node.op_type](Node(node.op_type, attributes, shapes, given, opset))
        try:
            case = build_case(keys)
        except ValueError:
            raise Unreadable(f"its {node.op_type} makes no valid case") from None
        if not case.has_output:
            raise _NoOutput
        if attributes.get("ceil_mode"):
            _require_settled(cast(Pooling, case), opset)
        w, bias = (given.get(1), given.get(2)) if case.w_shape else (None, None)
        y = case.layer().forward(Tensors(case.input_channels_first(x), w, bias))
        outputs = [case.in_layout(y).astype(x.dtype)]
        if len(node.output) > 1:
            if attributes.get("storage_order"):
                raise Unreadable("its MaxPool counts indices by columns")
            outputs.append(_indices(cast(Pooling, case), x, y))
        return tuple(outputs)


def _require_settled(pool: Pooling, opset: int) -> None:
    drops = pool.rounds_up and any((a.windows - 1) * a.stride < a.room for a in pool.axes)
    if drops and opset < SETTLES_CEIL:
        raise Unreadable(f"opset {opset} leaves open whether a last window past the input counts")


def _indices(pool: Pooling, x: Array, maxima: Array) -> Array:
    """Of each window's first maximum, counted over the whole tensor."""
    numbers, found = np.arange(x.size).reshape(x.shape), np.full(maxima.shape, -1)
    for _, windows, cells in reads(pool.axes):
        is_first = (x[cells] == maxima[windows]) & (found[windows] < 0)
        found[windows] = np.where(is_first, numbers[cells], found[windows])
    return found


_OWN_OPS = [type(name, (_ByReference,), {}) for name in READERS]


def every_node(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from every_node(attribute.g)


def is_valid(model: onnx.ModelProto) -> bool:
    """By ONNX's own checker, with its shape inference."""
    try:
        onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return False
    return True


def evaluated(model: onnx.ModelProto, x: Array) -> Outcome:
    """The one output, in the model's own layout, or an error if it has none. Raises Unreadable."""
    try:
        model = onnx.inliner.inline_local_functions(model) if model.functions else model
        for node in every_node(model.graph):
            if sounds_spatial(node.op_type) and (node.domain or node.op_type not in READERS):
                raise Unreadable(f"padcheck has no reference for {node.op_type}")
        with np.errstate(all="ignore"):
            (y,) = ReferenceEvaluator(model, new_ops=_OWN_OPS).run(None, {"x": x})
    except _NoOutput:
        return Outcome("error")
    except Unreadable:
        raise
    except Exception as error:  # The evaluator may raise anything on a graph that isn't valid.
        raise Unreadable(f"evaluating it raises {type(error).__name__}") from None
    return Outcome.of(np.asarray(y, np.float32))
