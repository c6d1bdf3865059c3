"""An operator with what is known of its inputs, and the node that a window op is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from padcheck.backends.litert.model.flatbuffer import Table
from padcheck.backends.litert.nodes import (
    ACTIVATION,
    CONVS,
    ENUMS,
    FLAGS,
    OPTIONS,
    PADS,
    RESIZES,
    TRANSPOSED_CONVS,
    Node,
)
from padcheck.backends.model import CannotRun, Shape, Unreadable, Value, as_decimal
from padcheck.core.text import counted

_ACTIVATION_FIELDS = {"CONCATENATION": 1, "FULLY_CONNECTED": 0, "L2_POOL_2D": 5}
_ACTIVATION_FIELDS |= dict.fromkeys(["ADD", "SUB", "MUL", "DIV"], 0)
_ACTIVATION_FIELDS |= {
    op: fields.split().index(ACTIVATION)
    for op, (_, fields) in OPTIONS.items()
    if ACTIVATION in fields
}


class Applied(NamedTuple):
    name: str
    """The op's."""
    options: Table
    inputs: Sequence[Value]

    def shape(self, place: int = 0) -> Shape:
        return self.inputs[place].known_shape

    def constant(self, place: int, what: str = "second") -> Any:
        if (cells := self.inputs[place].cells) is None:
            raise Unreadable(f"its {what} input is computed while the model runs")
        return cells.tolist()

    def flag(self, field: int) -> bool:
        return bool(self.options.number(field, "b"))

    @property
    def activation(self) -> str:
        """The one that is fused with it, or NONE."""
        if self.name not in _ACTIVATION_FIELDS:
            return "NONE"
        number, names = (
            self.options.number(_ACTIVATION_FIELDS[self.name], "B"),
            ENUMS[ACTIVATION][1],
        )
        return names[number] if number < len(names) else f"activation {number}"


def image_place(op: str) -> int:
    """Among its inputs."""
    return 2 if op in TRANSPOSED_CONVS else 0


def node_of(op: Applied) -> Node:
    shape, given = op.shape(image_place(op.name)), _options(op)
    if op.name in (*CONVS, *TRANSPOSED_CONVS):
        given |= _weights(op, shape[-1])
    if op.name in TRANSPOSED_CONVS:
        given["size"] = op.constant(0, "output shape")[1:-1]
    if op.name in RESIZES:
        given["size"] = op.constant(1, "size")
    if op.name in PADS:
        given["paddings"] = op.constant(1, "paddings")
    if op.name == "PADV2":
        given["value"] = as_decimal(np.ravel(op.constant(2, "value"))[0])
    return Node(op.name, shape, given)


def as_delegated(node: Node, stored: Shape) -> Node:
    """XNNPACK keeps the padding that a transposed conv has at its stored size, and not its size."""
    try:
        node._replace(shape=stored).meaning()
    except Unreadable:
        return node  # It leaves such a node to LiteRT.
    axes = zip(
        node.given["size"], node.per_axis("stride_{}"), node.shape[1:], stored[1:], strict=False
    )
    return node.having(size=[size + stride * (now - then) for size, stride, now, then in axes])


def _options(op: Applied) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for field, name in enumerate(OPTIONS[op.name][1].split()):
        if name == ACTIVATION:
            if op.activation not in ENUMS[name][1]:
                raise Unreadable(f"padcheck doesn't know its fused {op.activation}")
            options[name] = op.activation
        elif name in ENUMS:
            options[name] = ENUMS[name][1][op.flag(field)]
        elif name in FLAGS:
            options[name] = op.flag(field)
        elif name != "_":
            options[name] = op.options.number(field, default=int("dilation" in name))
    return options


def _weights(op: Applied, channels: int) -> dict[str, Any]:
    if op.name == "CONV_3D":
        *filter, inputs, outputs = op.shape(1)
    elif op.name == "CONV_3D_TRANSPOSE":
        *filter, outputs, inputs = op.shape(1)
    elif op.name == "DEPTHWISE_CONV_2D":
        inputs, *filter, outputs = op.shape(1)
    else:
        outputs, *filter, inputs = op.shape(1)
    groups, takes_groups = channels // inputs, op.name in ("CONV_2D", "DEPTHWISE_CONV_2D")
    if channels % inputs or outputs % groups or (groups > 1 and not takes_groups):
        raise CannotRun(f"its weights don't fit an input of {counted(channels, 'channel')}")
    grouped = {"groups": groups} if op.name == "CONV_2D" else {}
    return {"filter": filter, "out_channels": outputs, **grouped}
