"""Picks the rule that gives a node's shapes."""

from __future__ import annotations

from padcheck.backends.model import Shape, Value
from padcheck.backends.torch.model.calls import Given, is_a_pad
from padcheck.backends.torch.model.flows import ROLE_OF
from padcheck.backends.torch.model.graph import Node, flattened
from padcheck.backends.torch.model.shapes import (
    RULES,
    SPLITS,
    broadcast,
    of_recurrent,
    order_of,
    padded,
    parts_of,
)


def shapes_by_rule(node: Node, given: Given) -> list[Shape] | None:
    """None where there is no rule, or an input's shape is unknown. Raises CannotRun."""
    tensors = [each for each in flattened(given.values()) if isinstance(each, Value)]
    shapes = [each.shape for each in tensors if each.shape is not None]
    if len(shapes) < len(tensors):
        return None
    op, role = node.plain_op, ROLE_OF.get(node.plain_op)
    if op in RULES:
        # A norm's other results are statistics, with other shapes.
        return [RULES[op](given, shapes)] * (1 if "_layer_norm" in op else len(node.outputs))
    if is_a_pad(op):
        return [padded(given, shapes)]
    if op in ("lstm", "gru", "rnn_tanh", "rnn_relu"):
        return of_recurrent(given)
    if op in SPLITS:
        return parts_of(op, given, shapes[0], len(node.outputs))
    if role == "transpose":
        return [tuple(shapes[0][axis] for axis in order_of(op, given, len(shapes[0])))]
    if role == "copy" or (role and ("_norm" in op or op == "prelu")):
        return shapes[:1]
    return [broadcast(shapes)] if role in ("cellwise", "rectifier") else None
