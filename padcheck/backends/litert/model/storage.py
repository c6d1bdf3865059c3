"""The types in which a window op's tensors are stored, and which of those a case can carry."""

from __future__ import annotations

from typing import Any, NamedTuple

from padcheck.backends.litert.model.graph import Operator, Subgraph, Tensor
from padcheck.backends.litert.model.operators import image_place
from padcheck.backends.litert.nodes import CONVS, POOLS, TRANSPOSED_CONVS
from padcheck.backends.model import as_decimal
from padcheck.core.case import Keys
from padcheck.core.dtypes import INTEGERS
from padcheck.core.grid import CODES, LARGEST_WEIGHT

_SCALES = (1e-12, 1e12)


class Storage(NamedTuple):
    keys: Keys
    """`dtype` and `quant`."""
    given: dict[str, Any]
    """More arguments of its node."""
    lost: str = ""
    """What the case has in place of what the file does, to follow "run"."""


def storage_of(graph: Subgraph, operator: Operator) -> Storage:
    op, inputs = operator.op, operator.inputs
    x, y = graph.tensors[inputs[image_place(op)]], graph.tensors[operator.outputs[0]]
    given: dict[str, Any] = {}
    if op not in (*CONVS, *POOLS) and not graph.is_constant(inputs[op not in TRANSPOSED_CONVS]):
        given["computed"] = True
    is_quantised = _is_on_a_grid(x) and _is_on_a_grid(y) and x.dtype == y.dtype
    if not is_quantised and x.dtype not in ("float32", "float16"):
        return Storage({}, given, f"in float32, where the file has {x.dtype}")
    keys: Keys = {} if x.dtype == "float32" else {"dtype": x.dtype}
    if is_quantised:
        keys["quant"] = _quant(x)
    if op not in (*CONVS, *TRANSPOSED_CONVS):
        is_same = x.quant == y.quant
        return Storage(keys, given, "" if is_same else "with the input's scale for the output too")
    if is_quantised:
        given |= {f"output_{name}": value for name, value in _quant(y).items()}
    given["bias"] = len(inputs) > (3 if op in TRANSPOSED_CONVS else 2)
    of_weights, lost = _weights(graph, inputs[1], x.dtype)
    return Storage(keys, given | of_weights, lost)


def _is_on_a_grid(tensor: Tensor) -> bool:
    if tensor.dtype not in INTEGERS or tensor.quant is None or tensor.quant.per_channel:
        return False
    lowest, highest = CODES[tensor.dtype]
    scale, zero_point, _ = tensor.quant
    return _SCALES[0] < scale < _SCALES[1] and lowest <= zero_point <= highest


def _quant(tensor: Tensor) -> Keys:
    assert tensor.quant is not None
    return {"scale": as_decimal(tensor.quant.scale), "zero_point": tensor.quant.zero_point}


def _weights(graph: Subgraph, index: int, dtype: str) -> tuple[dict[str, Any], str]:
    stored = graph.stored_form(index)
    w = graph.tensors[stored]
    if not graph.is_constant(stored):
        return {}, "with constant weights, where the file computes or unpacks them"
    if w.dtype == dtype and w.quant is None:
        return {}, ""
    is_held = w.quant and (w.dtype == dtype or (w.dtype, dtype) == ("int8", "float32"))
    is_unpacked = (w.dtype, dtype) == ("float16", "float32") and stored != index
    if not (is_held or is_unpacked):
        return {}, f"with {dtype} weights, where the file has {w.dtype}"
    given: dict[str, Any] = {"weights_type": w.dtype, "dequantize": stored != index}
    if w.quant is None:
        return given, ""
    given["per_channel"] = w.quant.per_channel
    if w.dtype != "uint8":
        return given, "" if w.quant.zero_point == 0 else "with 0 as the weights' zero point"
    if LARGEST_WEIGHT <= w.quant.zero_point <= 255 - LARGEST_WEIGHT:
        return given | {"weights_zero_point": w.quant.zero_point}, ""
    return given, "with 128 as the weights' zero point"
