"""Follows shapes through If, Loop and Scan."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import onnx

from padcheck.backends.model import Value
from padcheck.backends.onnx.model.values import Attributes, Inputs

MOST_ITERATIONS = 16
"""How far a loop is followed while the shapes that it carries keep changing."""


class Around(NamedTuple):
    """What such a node needs of the walk that has reached it."""

    walk: Callable[[onnx.GraphProto, Inputs], list[Value]]
    pass_over: Callable[[str], None]
    """Takes the reason why some of the node's layers weren't read."""
    opset: int


def _branches(attributes: Attributes, inputs: Inputs, around: Around) -> list[Value]:
    """Both are audited, since a port needs both."""
    yes, no = (around.walk(attributes[key], []) for key in ("then_branch", "else_branch"))
    if inputs[0] and inputs[0].cells is not None:
        return yes if inputs[0].cells.all() else no
    pairs = zip(yes, no, strict=True)
    return [Value(a.shape if a.shape == b.shape else None, element=a.element) for a, b in pairs]


def _loop(attributes: Attributes, inputs: Inputs, around: Around) -> list[Value]:
    body = attributes["body"]
    limit, condition, *carried = inputs
    trips = None if limit is None or limit.cells is None else int(limit.cells.item())
    counters = [
        Value((), element=onnx.TensorProto.INT64),
        Value((), element=onnx.TensorProto.BOOL),
    ]
    # A body that passes a true condition straight on runs as often as `limit` says.
    holds = condition is None or (condition.cells is not None and condition.cells.all())
    counted = trips is not None and holds and _keeps_condition(body)
    state = [_varying(value) for value in carried]
    for trip in range(1, MOST_ITERATIONS + 1):
        results = around.walk(body, [*counters, *state])[1 : 1 + len(state)]
        before, state = state, [_varying(value) for value in results]
        if [v.shape for v in before] == [v.shape for v in state] or (counted and trip == trips):
            return state
        if not counted:
            break
    reason = f"its shapes change as it loops, and only the sizes up to pass {trip} were read"
    around.pass_over(reason)
    return [old if old.shape == v.shape else Value() for old, v in zip(before, state, strict=True)]


def _scan(attributes: Attributes, inputs: Inputs, around: Around) -> list[Value]:
    scanned = attributes["num_scan_inputs"]
    axes = attributes.get("scan_input_axes", [0] * scanned)
    state = [_varying(value) for value in inputs[:-scanned]]
    slices, steps = [], None
    for value, axis in zip(map(_varying, inputs[-scanned:]), axes, strict=True):
        if value.shape is not None:
            shape = list(value.shape)
            steps, value = shape.pop(axis), value._replace(shape=tuple(shape))
        slices.append(value)
    # Before opset 9, Scan had a batch axis and another list of inputs.
    given = [*state, *slices] if around.opset >= 9 else []
    results = around.walk(attributes["body"], given)[len(state) :]
    if not given or steps is None or "scan_output_axes" in attributes:
        return state if given else []
    stacked = [None if v.shape is None else (steps, *v.shape) for v in results]
    return state + [Value(s, element=v.element) for s, v in zip(stacked, results, strict=True)]


def _varying(value: Value | None) -> Value:
    """A value whose cells change from one pass of a loop to the next."""
    return (value or Value())._replace(cells=None, pool=None)


def _keeps_condition(body: onnx.GraphProto) -> bool:
    copies = {node.output[0]: node.input[0] for node in body.node if node.op_type == "Identity"}
    return bool(copies.get(body.output[0].name, body.output[0].name) == body.input[1].name)


CONTROL = {"If": _branches, "Loop": _loop, "Scan": _scan}
