"""An output that a person wrote down: `expect`, or one label of `observed`."""

from __future__ import annotations

from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainValidator, model_validator

from padcheck.core.fields import Offset, OneOrMore, check_fit, flatten, number_text, read_number
from padcheck.core.text import quoted


def _read_cell(value: object) -> Decimal | None:
    if value is None:
        return None
    number = read_number(value)
    return Decimal(number_text(value)) if 0 < abs(number) < float("inf") else Decimal(number)


def _read_cells(value: object) -> tuple[Decimal | None, ...]:
    return tuple(_read_cell(leaf) for leaf in flatten(value)[0])


def rounding_of(cell: Decimal | None) -> float:
    """Printed output is rounded: 1.333 and 3.4028e38 stand for whatever rounds to them.

    A number with fewer than three digits, or three decimals, is taken as exact.
    """
    if cell is None or not cell.is_finite():
        return 0.0
    _, digits, exponent = cell.as_tuple()
    assert isinstance(exponent, int)
    rounded = (exponent <= -3 and len(digits) >= 3) or (exponent > 0 and len(digits) >= 4)
    return 0.5 * 10.0**exponent if rounded else 0.0


class Stated(BaseModel):
    """An output's shape, its values, or both."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    shape: Annotated[tuple[Offset, ...], OneOrMore] | None = None
    values: (
        Annotated[
            tuple[Decimal | None, ...],
            PlainValidator(_read_cells, json_schema_input_type=list[Any]),
        ]
        | None
    ) = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.shape is None and self.values is None:
            raise ValueError("nothing is stated; give shape, values or both")
        if self.shape is not None and self.values is not None:
            check_fit([len(self.values)], self.shape)
        return self

    def keys(self) -> dict[str, Any]:
        keys: dict[str, Any] = {} if self.shape is None else {"shape": list(self.shape)}
        if self.values is not None:
            keys["values"] = [None if cell is None else float(cell) for cell in self.values]
        return keys


def _read_statement(value: object) -> Stated | Literal["error"]:
    if isinstance(value, str) and value.strip().lower() == "error":
        return "error"
    if not isinstance(value, dict | Stated):
        raise ValueError(f"got {quoted(value)}; write {{values: [...]}}, {{shape: [...]}} or error")
    return Stated.model_validate(value)


Statement = Annotated[
    Stated | Literal["error"],
    PlainValidator(_read_statement, json_schema_input_type=Stated | Literal["error"]),
]


def _read_label(value: object) -> object:
    if value == "expect":
        raise ValueError("the label expect is taken by the key of that name; choose another")
    return value


Label = Annotated[str, BeforeValidator(_read_label)]
