"""A case's `dtype` and `quant`, and its data in that type."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import prod
from typing import Annotated, Literal, get_args

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo

from padcheck.core.data import Values, fill, scattered_integers
from padcheck.core.errors import BadInput
from padcheck.core.fields import FiniteNumber, one_of
from padcheck.core.grid import CODES, Grid, bias_grid, weights_grid
from padcheck.core.layer import Array, Tensors
from padcheck.core.layout import channels_first
from padcheck.core.limits import KeyProblem
from padcheck.core.low_types import LOW_TYPES, LowType
from padcheck.core.text import counted, quoted

DType = Literal["float32", "float16", "bfloat16", "int8", "uint8"]
DTYPES: tuple[DType, ...] = get_args(DType)
FLOATS: tuple[DType, ...] = ("float16", "bfloat16")
INTEGERS: tuple[DType, ...] = ("int8", "uint8")

NumberType = LowType | Grid
"""Any type but float32."""

NARROW_INPUT = (251, 71)
"""A prime and a primitive root, as in data.py. They give 250 numbers that fit in 8 bits."""
FLOAT_UNIT = 1 / 32
"""Keeps the default data small, so that float16 holds a sum of a thousand products."""


class Quant(BaseModel):
    """An integer stands for the real number (integer - zero_point) * scale."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    scale: Annotated[FiniteNumber, Field(ge=1e-12, le=1e12)] = 1.0
    zero_point: int = 0


def _quant_suits_dtype(quant: Quant | None, info: ValidationInfo) -> Quant | None:
    if quant is None or (dtype := info.data.get("dtype")) is None:
        return quant
    if dtype not in INTEGERS:
        raise ValueError(f"{dtype} isn't quantised; add dtype: int8 or uint8, or remove quant")
    lowest, highest = CODES[dtype]
    if not lowest <= quant.zero_point <= highest:
        raise ValueError(f"{dtype} has no zero_point {quant.zero_point}; use {lowest} to {highest}")
    return quant


DTypeKey = Annotated[DType, one_of(DType, half="float16", fp16="float16", bf16="bfloat16")]
QuantKey = Annotated[Quant | None, AfterValidator(_quant_suits_dtype)]


def read_dtypes(names: str | Sequence[str]) -> tuple[DType, ...]:
    """Each once, and in one order however they were given."""
    listed = [names] if isinstance(names, str) else names
    if unknown := [name for name in listed if name not in DTYPES]:
        raise BadInput(f"unknown dtype {quoted(str(unknown[0]))}; use {', '.join(DTYPES)}")
    return tuple(name for name in DTYPES if name in listed)


def number_type(dtype: DType, quant: Quant | None) -> NumberType | None:
    if dtype in ("int8", "uint8"):
        quant = quant or Quant()
        # Every runtime holds a scale in float32.
        return Grid(dtype, float(np.float32(quant.scale)), quant.zero_point)
    return LOW_TYPES.get(dtype)


def unit_of(kind: NumberType | None) -> float:
    """The type holds its multiples up to a hundred, and their cubes don't overflow."""
    if kind is None:
        return 1
    return FLOAT_UNIT if isinstance(kind, LowType) else kind.scale


def default_values(kind: NumberType, shape: tuple[int, ...]) -> Array:
    """Scattered numbers that the type holds exactly. Integers span its range, and are never 0."""
    scattered = scattered_integers(prod(shape), *NARROW_INPUT).reshape(shape)
    if isinstance(kind, LowType):
        return scattered * np.float32(FLOAT_UNIT)
    lowest, _ = CODES[kind.name]
    return kind.real((scattered + kind.zero_point - lowest) % 256 + lowest)


def fill_in_type(kind: NumberType, values: Values, shape: tuple[int, ...], layout: str) -> Array:
    """Channels-first. Given values aren't rounded yet."""
    filled = default_values(kind, shape) if values is None else fill(values, shape)
    return channels_first(filled, layout)


def check_holdable(dtype: DType, keys: Mapping[str, object]) -> None:
    """An infinity saturates, but NaN has no integer, and a scale needs finite weights."""
    for key, value in keys.items() if dtype in INTEGERS else ():
        numbers = value if isinstance(value, tuple) else (value,)
        if numbers and isinstance(numbers[0], float):
            if np.isnan(numbers).any():
                raise KeyProblem(key, f"{dtype} has no NaN; use a number, or a float type")
            if key == "weights" and np.isinf(numbers).any():
                raise KeyProblem(key, f"{dtype} has no infinite weight; use a float type")


def rounded_to(kind: NumberType, data: Tensors) -> Tensors:
    if isinstance(kind, LowType):
        return kind.given(data)
    x, w, bias, dy = data
    if w is not None:
        w = weights_grid(w).rounded(w)
        bias = None if bias is None else bias_grid(kind, w).rounded(bias)
    return Tensors(kind.rounded(x), w, bias, dy)


def saturation_warnings(kind: NumberType, x: Array) -> list[str]:
    """`x` is the input as it was written."""
    if isinstance(kind, LowType):
        return []
    if not (outside := np.count_nonzero(abs(kind.saturated(x) - x) > kind.scale / 2)):
        return []
    cells = counted(int(outside), "cell")
    held = f"{kind.name} holds only {kind.lowest:g} to {kind.highest:g} here"
    return [f"{held}, which cuts off {cells} of the input; quant sets that range"]


def type_text(dtype: DType, quant: Quant | None) -> str:
    """What follows a shape's layout. It is empty for float32."""
    if quant is None:
        return "" if dtype == "float32" else f", {dtype}"
    return f", {dtype} with scale {quant.scale:g} and zero point {quant.zero_point}"
