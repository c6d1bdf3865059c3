"""Nodes that no runtime can run on the shapes that reach them."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

import numpy as np

from padcheck.backends.model import Shape
from padcheck.backends.onnx.model.values import Attributes, Inputs
from padcheck.core.case import Keys
from padcheck.core.text import listed, shape_text
from padcheck.core.windows import window_axis

_BROADCASTING = "Add Sub Mul Div Pow Sum Mean Min Max Where"
_BROADCASTS_FROM = 8
"""Earlier opsets have other rules."""


class Misfit(Exception):
    """The message says which shapes don't fit."""


def require_fit(op: str, given: Attributes, inputs: Inputs, opset: int) -> None:
    """Runtimes differ over empty tensors, so nothing is said of those."""
    shapes = [each.shape for each in inputs if each and each.shape is not None]
    if not shapes or len(shapes) < len(inputs) or not all(map(prod, shapes)):
        return
    if op in _BROADCASTING.split() and opset >= _BROADCASTS_FROM and not _broadcast(shapes):
        raise Misfit(f"{op} can't combine {_texts(shapes)}")
    if op == "Concat" and "axis" in given and not _join(shapes, given["axis"]):
        raise Misfit(f"Concat can't join {_texts(shapes)} on axis {given['axis']}")
    if op in ("MatMul", "Gemm") and not _multiply(shapes[0], shapes[1], given):
        raise Misfit(f"{op} can't multiply {_texts(shapes[:2])}")
    if op == "Reshape" and inputs[-1] and (cells := inputs[-1].cells) is not None and opset >= 5:
        target = cells.ravel().tolist()
        if not _holds(shapes[0], target):
            raise Misfit(f"Reshape can't make {shape_text(shapes[0])} into {target}")


def _texts(shapes: Sequence[Shape]) -> str:
    return listed(list(dict.fromkeys(map(shape_text, shapes))))


def _broadcast(shapes: Sequence[Shape]) -> bool:
    lengths = np.ones((len(shapes), max(map(len, shapes))), np.int64)
    for row, shape in zip(lengths, shapes, strict=True):
        row[len(row) - len(shape) :] = shape
    return bool(((lengths == 1) | (lengths == lengths.max(0, initial=1))).all())


def _join(shapes: Sequence[Shape], axis: int) -> bool:
    others = {(len(s), *(n for a, n in enumerate(s) if a != axis % len(s))) for s in shapes}
    return len(others) == 1


def _multiply(a: Shape, b: Shape, given: Attributes) -> bool:
    columns = a[0 if given.get("transA") else -1]
    return columns == b[-1 if given.get("transB") or len(b) == 1 else -2]


def _holds(shape: Shape, target: list[int]) -> bool:
    lengths = [shape[axis] if n == 0 else n for axis, n in enumerate(target)]
    fixed = prod(n for n in lengths if n != -1)
    return prod(shape) % fixed == 0 if -1 in lengths else prod(shape) == fixed


def has_agreed_size(keys: Keys, given: Attributes, size: Shape) -> bool:
    """Whether every runtime gives the layer the reference's output, for an input of `size`."""
    if "scale" in keys:  # Any other is rounded in float32 or in float64.
        return all((scale * 64) % 1 == 0 for scale in keys["scale"])
    if keys["op"] == "pool_unpool":
        return bool(keys["pass_size"])
    if keys["op"] == "conv_transpose":
        return "size" not in keys and not isinstance(keys["pad"], str)
    if isinstance(keys.get("pad"), str):
        return not given.get("ceil_mode") and bool(np.all(np.equal(keys["dilation"], 1)))
    return "keep_aspect_ratio_policy" not in given and not _drops_a_window(keys, size)


def _drops_a_window(keys: Keys, size: Shape) -> bool:
    if not keys.get("ceil"):
        return False
    steps = [np.broadcast_to(keys[key], len(size)).tolist() for key in ("stride", "dilation")]
    pairs = map(tuple, keys["pad"] or [(0, 0)] * len(size))
    axes = zip(size, keys["filter"], *steps, pairs, strict=True)
    return any((a.windows - 1) * a.stride < a.room for a in (window_axis(*x, True) for x in axes))
