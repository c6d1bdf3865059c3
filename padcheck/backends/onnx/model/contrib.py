"""The shapes that ONNX Runtime's own ops give, each by way of a standard op that gives the same."""

from __future__ import annotations

from collections.abc import Callable

from onnx import TensorProto, helper

from padcheck.backends.model import OP_FAILURES, Unreadable, Value
from padcheck.backends.onnx.model.misfits import require_fit
from padcheck.backends.onnx.model.values import Attributes, Inputs, inferred

_OPSET = 21
_KEEP_THE_SHAPE = (
    "Gelu FastGelu BiasGelu QuickGelu BiasSoftmax BiasDropout BiasAdd GroupNorm SkipGroupNorm "
    "SkipLayerNormalization SkipSimplifiedLayerNormalization SimplifiedLayerNormalization "
    "RotaryEmbedding QLinearSigmoid QLinearLeakyRelu QLinearSoftmax"
)

Rule = Callable[[list[Value], Attributes], list[Value]]


def contrib_outputs(op: str, attributes: Attributes, inputs: Inputs) -> list[Value]:
    """Empty if there is no rule for it. Raises Misfit."""
    operands = [Value(each.shape, element=each.element) if each else Value() for each in inputs]
    try:
        return RULES[op](operands, attributes) if op in RULES else []
    except (Unreadable, *OP_FAILURES):
        return []


def _like(op: str, operands: list[Value], element: int, **attributes: object) -> list[Value]:
    in_floats = [Value(each.shape) for each in operands]
    require_fit(op, attributes, in_floats, _OPSET)
    node = helper.make_node(op, list(map(str, range(len(operands)))), ["y"], **attributes)  # type: ignore[arg-type]
    outputs = inferred(node, attributes, in_floats, _OPSET) or [Value()]
    return [outputs[0]._replace(element=element)]


def _transposed(matrix: Value, is_asked: object) -> Value:
    if not is_asked or len(shape := matrix.known_shape) < 2:
        return matrix
    return Value((*shape[:-2], shape[-1], shape[-2]))


def _product(a: Value, b: Value, given: Attributes, element: int) -> list[Value]:
    if given.get("transBatchA") or given.get("transBatchB"):
        return [Value(element=element)]
    factors = [_transposed(a, given.get("transA")), _transposed(b, given.get("transB"))]
    return _like("MatMul", factors, element)


def _element_at(x: list[Value], place: int, otherwise: int) -> int:
    """The type of an optional zero point."""
    return x[place].element if len(x) > place and x[place].shape is not None else otherwise


def _broadcast(x: list[Value], given: Attributes) -> list[Value]:
    return _like("Add", [x[0], x[3]], x[0].element)


def _of_two_matrices(x: list[Value], given: Attributes) -> list[Value]:
    return _product(x[0], x[1], given, x[0].element)


RULES: dict[str, Rule] = {
    **dict.fromkeys(_KEEP_THE_SHAPE.split(), lambda x, given: [x[0]]),
    **dict.fromkeys(["QLinearAdd", "QLinearMul"], _broadcast),
    **dict.fromkeys(["FusedMatMul", "FusedGemm", "DynamicQuantizeMatMul"], _of_two_matrices),
    "QuantizeLinear": lambda x, given: [
        x[0]._replace(element=_element_at(x, 2, TensorProto.UINT8))
    ],
    "DequantizeLinear": lambda x, given: [x[0]._replace(element=x[1].element)],
    "QLinearConcat": lambda x, given: _like("Concat", x[2::3], x[1].element, axis=given["axis"]),
    "QLinearWhere": lambda x, given: _like("Sum", [x[0], x[1], x[4]], x[1].element),
    "QGemm": lambda x, given: _product(x[0], x[3], given, _element_at(x, 8, TensorProto.FLOAT)),
    "MatMulIntegerToFloat": lambda x, given: _product(x[0], x[1], {}, x[2].element),
    "MatMulNBits": lambda x, given: [x[0]._replace(shape=(*x[0].known_shape[:-1], given["N"]))],
}
