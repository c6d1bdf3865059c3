"""What part an ONNX node that is no window layer plays in the flow of data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from padcheck.backends.flow import Role
from padcheck.backends.model import OP_FAILURES, Shape, Unreadable, Value
from padcheck.backends.onnx.model.values import Attributes, slices_of

OF_THE_SHAPE = ("Shape", "Size", "ConstantOfShape", "RandomNormalLike", "RandomUniformLike")
"""Their results don't depend on their input's cells."""
_ROLES: dict[Role, str] = {
    "copy": "Identity Dropout Cast CastLike QuantizeLinear DequantizeLinear DynamicQuantizeLinear",
    "rectifier": "Relu Sigmoid HardSigmoid Abs Exp Softplus Softmax QLinearSigmoid QLinearSoftmax",
    "cellwise": (
        "Add Sub Mul Div Pow Neg Sqrt Reciprocal Sum Mean Min Max Where Erf Log Tanh Sin Cos Clip "
        "LeakyRelu PRelu Elu Selu Celu Gelu HardSwish Mish Swish Softsign LogSoftmax LRN "
        "BatchNormalization InstanceNormalization GroupNormalization LayerNormalization "
        "QLinearAdd QLinearMul QLinearLeakyRelu"
    ),
    "reshape": "Reshape Squeeze Unsqueeze Flatten",
    "repeat": "Tile Expand",
}
_ROLE_OF = {op: role for role, ops in _ROLES.items() for op in ops.split()}


class Part(NamedTuple):
    role: Role
    axes: tuple[int, ...] = ()
    spans: tuple[range, ...] = ()


def parts_of(
    op: str, given: Attributes, inputs: Sequence[Value | None], outputs: Sequence[Value], place: int
) -> tuple[list[tuple[Part, Shape]], Part]:
    """For the output at `place`: any parts that come first, with their shapes, and the last."""
    try:
        if op in ("SpaceToDepth", "DepthToSpace"):
            x, y = (inputs[0] or Value()).known_shape, outputs[0].known_shape
            return _block_moves(op, given, x, y), Part("reshape")
        return [], _part_of(op, given, inputs, outputs, place)
    except (Unreadable, *OP_FAILURES):
        return [], Part("other")


def _block_moves(op: str, given: Attributes, x: Shape, y: Shape) -> list[tuple[Part, Shape]]:
    """ONNX defines both ops as a reshape, a transpose and a reshape. These are the first two."""
    block = given["blocksize"]
    if op == "SpaceToDepth":
        split, order = (x[0], x[1], y[2], block, y[3], block), (0, 3, 5, 1, 2, 4)
    elif given.get("mode") == "CRD":
        split, order = (y[0], y[1], block, block, x[2], x[3]), (0, 1, 4, 2, 5, 3)
    else:
        split, order = (y[0], block, block, y[1], x[2], x[3]), (0, 3, 4, 1, 5, 2)
    turned = tuple(split[axis] for axis in order)
    return [(Part("reshape"), split), (Part("transpose", order), turned)]


def _part_of(
    op: str, given: Attributes, inputs: Sequence[Value | None], outputs: Sequence[Value], place: int
) -> Part:
    cells: list[Any] = [value.cells if value else None for value in inputs]
    if op == "Clip":
        lowest = cells[1] if len(cells) > 1 else given.get("min")
        return Part("rectifier" if lowest is not None and np.min(lowest) >= 0 else "cellwise")
    if op in _ROLE_OF:
        return Part(_ROLE_OF[op] if place == 0 else "other")
    shape = (inputs[0] or Value()).known_shape
    rank = len(shape)
    if op == "Transpose":
        return Part("transpose", tuple(given.get("perm", range(rank)[::-1])))
    if op in ("Concat", "QLinearConcat"):
        return Part("concat", (given["axis"] % len(outputs[0].known_shape),))
    if op in ("ReduceMean", "ReduceMax"):
        axes = cells[1].tolist() if len(cells) > 1 else given.get("axes", range(rank))
        return Part("mean" if op == "ReduceMean" else "maximum", tuple(a % rank for a in axes))
    if op == "Slice" and all(value is None or value.cells is not None for value in inputs[1:]):
        parts = zip(shape, slices_of(cells, given, rank), strict=True)
        return Part("slice", spans=tuple(range(length)[part] for length, part in parts))
    if op == "Split":
        axis, spans = given.get("axis", 0), list(map(range, shape))
        start = sum(earlier.known_shape[axis] for earlier in outputs[:place])
        spans[axis] = range(start, start + outputs[place].known_shape[axis])
        return Part("slice", spans=tuple(spans))
    return Part("other")
