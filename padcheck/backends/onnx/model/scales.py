"""Where ONNX's ops on quantised integers have the scale and the zero point of each tensor."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from padcheck.backends.model import Value
from padcheck.backends.model_pads import IntegerPads, Quantisation
from padcheck.backends.onnx.model.values import Inputs


class _Places(NamedTuple):
    integers: slice
    """Among the inputs. Each has its scale and its zero point after it."""
    output_scale: int | None
    """It has its zero point after it."""


_OF_ONE = "Sigmoid LeakyRelu Softmax AveragePool GlobalAveragePool ReduceMean"
_OF_TWO = "Conv MatMul Add Mul"
_PLACES = {
    "QuantizeLinear": _Places(slice(0), 1),
    "DequantizeLinear": _Places(slice(1), None),
    **{f"QLinear{op}": _Places(slice(1), 3) for op in _OF_ONE.split()},
    **{f"QLinear{op}": _Places(slice(0, 4, 3), 6) for op in _OF_TWO.split()},
    "QLinearConcat": _Places(slice(2, None, 3), 0),
    "QLinearWhere": _Places(slice(1, 5, 3), 7),
}


def note_scales(pads: IntegerPads, op: str, inputs: Inputs, outputs: Sequence[Value]) -> None:
    if op == "DynamicQuantizeLinear" and outputs:
        pads.written(outputs[0], Quantisation())
    elif op in ("ConvInteger", "MatMulInteger") and inputs:
        pads.read(inputs[0], Quantisation(zero_point=_number(inputs, 2, 0)))
    elif op in _PLACES:
        integers, output_scale = _PLACES[op]
        for place in range(len(inputs))[integers]:
            pads.read(inputs[place], _quantisation(inputs, place + 1))
        if output_scale is not None and outputs:
            pads.written(outputs[0], _quantisation(inputs, output_scale))


def _quantisation(inputs: Inputs, place: int) -> Quantisation:
    return Quantisation(_number(inputs, place, None), _number(inputs, place + 1, 0))


def _number(inputs: Inputs, place: int, if_left_out: float | None) -> float | None:
    if (value := inputs[place] if place < len(inputs) else None) is None:
        return if_left_out
    if value.cells is None or value.cells.dtype == object:
        return None
    numbers = np.unique(value.cells.astype(float))
    return float(numbers[0]) if len(numbers) == 1 and np.isfinite(numbers[0]) else None
