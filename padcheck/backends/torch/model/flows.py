"""What part an op that is no window layer plays in the flow of data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from padcheck.backends.flow import Role
from padcheck.backends.model import OP_FAILURES, Shape, Unreadable, Value
from padcheck.backends.torch.model.calls import Given
from padcheck.backends.torch.model.shapes import (
    SPLITS,
    interleaving,
    order_of,
    reduced_axes,
    span_of,
)

_ROLES: dict[Role, str] = {
    "copy": """
        alias clone contiguous detach lift_fresh to type_as copy dropout feature_dropout
        alpha_dropout native_dropout quantize_per_tensor dequantize fake_quantize_per_tensor_affine
        quantized_decomposed.quantize_per_tensor quantized_decomposed.dequantize_per_tensor
    """,
    "rectifier": """
        relu relu6 sigmoid hardsigmoid abs exp square softplus softmax _softmax quantized.relu6
        quantized.add_relu quantized.mul_relu quantized.sigmoid quantized.batch_norm2d_relu
    """,
    "cellwise": """
        add sub rsub mul div pow neg sign sqrt rsqrt reciprocal minimum maximum where masked_fill
        multiply divide true_divide subtract
        addcmul lerp erf log log1p tanh sin cos floor ceil round eq ne lt le gt ge logical_not
        clamp clamp_min clamp_max clip hardtanh threshold leaky_relu prelu _prelu_kernel rrelu elu
        selu celu gelu silu mish hardswish log_softmax _log_softmax batch_norm native_batch_norm
        _native_batch_norm_legit _native_batch_norm_legit_no_training
        _native_batch_norm_legit_functional instance_norm group_norm native_group_norm layer_norm
        native_layer_norm rms_norm quantized.add quantized.mul quantized.add_scalar
        quantized.mul_scalar quantized.hardswish quantized.leaky_relu quantized.batch_norm2d
    """,
    "reshape": "view reshape _unsafe_view view_as reshape_as flatten unflatten squeeze unsqueeze",
    "transpose": "permute transpose swapaxes t movedim",
    "repeat": "expand expand_as broadcast_to repeat tile",
    "slice": " ".join(["slice", "narrow", *SPLITS]),
    "mean": "mean",
    "maximum": "amax max",
    "concat": "cat concat concatenate quantized.cat",
}
ROLE_OF = {op: role for role, ops in _ROLES.items() for op in ops.split()}
_SCALINGS = ("mul", "multiply", "div", "divide", "true_divide", "quantized.mul_scalar")
_LOWEST = {"clamp": "min", "clamp_min": "min", "clip": "min", "hardtanh": "min_val"}


class Part(NamedTuple):
    role: Role
    axes: tuple[int, ...] = ()
    spans: tuple[range, ...] = ()


def cells_read(op: str, tensors: Sequence[Value]) -> Sequence[Value]:
    """Some ops take only the shape or the type of a tensor."""
    if op.endswith("_like") or op.startswith("new_") or op in ("zero", "fill"):
        return []
    if op == "copy":
        return tensors[1:]
    return tensors[:1] if op.endswith("_as") or op == "to" else tensors


def factors_of(op: str, given: Given) -> list[Value]:
    """The plain number by which it multiplies or divides a tensor, if it does just that."""
    number = given.get("other", given.get("b"))
    is_scaling = op in _SCALINGS and not given.get("rounding_mode")
    return [Value((), np.array(number))] if is_scaling and isinstance(number, int | float) else []


def parts_of(
    op: str, given: Given, tensors: Sequence[Value], outputs: Sequence[Value], place: int
) -> tuple[list[tuple[Role, Shape]], Part]:
    """For the output at `place`: any steps that come first, with their shapes, and the last.

    `tensors` are those whose cells it reads.
    """
    try:
        if op == "repeat_interleave":
            apart, repeated = interleaving(given, tensors[0].known_shape)
            return [("reshape", apart), ("repeat", repeated)], Part("reshape")
        return [], _part_of(op, given, tensors, outputs, place)
    except (Unreadable, *OP_FAILURES):
        return [], Part("other")


def _part_of(
    op: str, given: Given, tensors: Sequence[Value], outputs: Sequence[Value], place: int
) -> Part:
    role, first, output = ROLE_OF.get(op, "other"), tensors[0], outputs[place]
    if op in ("select", "unbind"):
        return Part("reshape" if first.known_shape[given.get("dim", 0)] == 1 else "other")
    if op == "copy":
        return Part("copy" if first.known_shape == output.shape else "other")
    if role == "repeat":
        return Part("copy" if first.known_shape == output.known_shape else role)
    if role == "slice":
        return _slice(op, given, first, outputs, place)
    if place > 0 or given.get("train"):
        return Part("other")
    if op == "max" and len(tensors) > 1:
        return Part("cellwise")
    if isinstance(lowest := given.get(_LOWEST.get(op, "")), int | float) and lowest >= 0:
        return Part("rectifier")
    if role == "transpose":
        return Part(role, order_of(op, given, len(first.known_shape)))
    if role in ("mean", "maximum"):
        return Part(role, reduced_axes(given, len(first.known_shape)))
    if role == "concat":
        return Part(role, (given.get("dim", 0) % len(output.known_shape),))
    return Part(role)


def _slice(op: str, given: Given, whole: Value, parts: Sequence[Value], place: int) -> Part:
    axis, spans = given.get("dim", 0), list(map(range, whole.known_shape))
    if op in SPLITS:
        start = sum(earlier.known_shape[axis] for earlier in parts[:place])
        spans[axis] = range(start, start + parts[place].known_shape[axis])
    else:
        spans[axis] = span_of(given, len(spans[axis]))
    return Part("copy") if parts[place].shape == whole.shape else Part("slice", spans=tuple(spans))
