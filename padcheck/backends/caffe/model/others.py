"""The shapes of Caffe's other layers, and the part that each plays in the flow of data."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from padcheck.backends.caffe.model.prototxt import Message
from padcheck.backends.flow import Role
from padcheck.backends.model import CannotRun, Shape
from padcheck.backends.shape_rules import concatenated, disagreeing, reshaped
from padcheck.core.text import counted

_KEEP_SHAPE: dict[Role, str] = {
    "copy": "dropout split",
    "rectifier": "absval bnll exp relu relu6 sigmoid softmax threshold",
    "cellwise": (
        "batchnorm bias bn clip elu eltwise log lrn mvn normalize power prelu scale swish tanh"
    ),
    "other": "shufflechannel",
}
_ROLE_OF = {kind: role for role, kinds in _KEEP_SHAPE.items() for kind in kinds.split()}


class Top(NamedTuple):
    shape: Shape | None
    role: Role = "other"
    axes: tuple[int, ...] = ()
    spans: tuple[range, ...] = ()


def role_of(kind: str, layer: Message) -> Role:
    """For a layer whose role doesn't depend on its inputs."""
    leaks = float(layer.child("relu_param").text("negative_slope", "0").rstrip("fF"))
    return "cellwise" if leaks or kind == "axpy" else _ROLE_OF.get(kind, "other")


def other_tops(kind: str, layer: Message, shapes: Sequence[Shape]) -> list[Top]:
    """Empty where padcheck has no rule for the layer."""
    x, count = shapes[0], len(layer.texts("top"))
    if kind == "eltwise" and len(set(shapes)) > 1:
        raise disagreeing(shapes)
    if kind == "axpy":
        return [Top(shapes[1], role_of(kind, layer))]
    if kind in _ROLE_OF:
        return [Top(x, role_of(kind, layer))] * (count if kind == "split" else 1)
    given = layer.child(f"{kind}_param", "inner_product_param")
    axis = given.integer("axis", given.integer(f"{kind}_dim", 1)) % len(x)
    if kind == "concat":
        return [Top(concatenated(shapes, axis), "concat", (axis,))]
    if kind == "slice":
        return _slices(x, axis, given.integers("slice_point"), count)
    if kind == "innerproduct":
        return [Top((*x[:axis], given.integer("num_output", 0)))]
    if kind == "flatten":
        end = given.integer("end_axis", -1) % len(x) + 1
        return [Top((*x[:axis], prod(x[axis:end]), *x[end:]), "reshape")]
    if kind == "reshape":
        return [Top(_reshaped(x, given), "reshape")]
    if kind == "permute":
        order = tuple(dict.fromkeys([*given.integers("order"), *range(len(x))]))
        return [Top(tuple(x[each] for each in order), "transpose", order)]
    return []


def sliced(spans: Sequence[range]) -> Top:
    return Top(tuple(map(len, spans)), "slice", spans=tuple(spans))


def _slices(x: Shape, axis: int, points: list[int], count: int) -> list[Top]:
    edges = [0, *(points or [x[axis] // count * part for part in range(1, count)]), x[axis]]
    if (max(points) >= x[axis]) if points else x[axis] % count:
        parts = counted(count, "part doesn't", "parts don't")
        raise CannotRun(f"its {parts} make up an axis of {counted(x[axis], 'cell')}")
    whole = list(map(range, x))
    return [
        sliced([*whole[:axis], part, *whole[axis + 1 :]]) for part in map(range, edges, edges[1:])
    ]


def _reshaped(x: Shape, given: Message) -> Shape:
    """A size of 0 keeps the input's, and the axes outside `axis` and `num_axes` stay."""
    start, count = given.integer("axis", 0) % (len(x) + 1), given.integer("num_axes", -1)
    sizes = [n or x[axis] for axis, n in enumerate(given.child("shape").integers("dim"), start)]
    return reshaped(x, [*x[:start], *sizes, *(x[start + count :] if count >= 0 else ())])
