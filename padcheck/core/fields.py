"""The kinds of value that case keys take.

A case file's scalars arrive as text and are read by the key's type, so YAML never guesses:
`1e-3` is a number and a name such as `1.10` or `no` stays as typed.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import accumulate
from math import isfinite, prod
from operator import mul
from typing import Annotated, Any, Literal, get_args

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, ValidationInfo

from padcheck.core.data import Values
from padcheck.core.errors import suggest_for_slip
from padcheck.core.layout import spatial_axes
from padcheck.core.limits import LARGEST_NUMBER
from padcheck.core.text import counted, quoted
from padcheck.core.windows import PadWord, Pairs

Count = Annotated[int, Field(ge=1, le=LARGEST_NUMBER)]
Offset = Annotated[int, Field(ge=0, le=LARGEST_NUMBER)]
FLOAT32_OVERFLOW = 2.0**128 - 2.0**103
"""The smallest number that rounds to a float32 infinity."""
FLAG_WORDS = {
    **dict.fromkeys(["true", "yes", "on", "t", "y", "1"], True),
    **dict.fromkeys(["false", "no", "off", "f", "n", "0"], False),
}
"""What a key that is true or false takes, in any letter case."""


def plain(word: str) -> str:
    """A word without the case and punctuation that differ between frameworks."""
    return word.strip().lower().replace("_", "").replace("-", "").replace(" ", "")


def word_reader(words: Any, /, **synonyms: str) -> Callable[[object], str]:
    """Reads one of a Literal's words, or a framework's spelling of it, in any letter case."""
    choices = get_args(words)
    meanings = {plain(word): word for word in choices}
    meanings |= {plain(synonym): word for synonym, word in synonyms.items()}

    def read(value: object) -> str:
        if isinstance(value, str) and (word := meanings.get(plain(value))):
            return str(word)
        remedy = suggest_for_slip(str(value), choices, synonyms)
        raise ValueError(f"{quoted(value)} isn't a choice here; {remedy}")

    return read


def one_of(words: Any, /, **synonyms: str) -> BeforeValidator:
    return BeforeValidator(word_reader(words, **synonyms))


def number_text(value: object) -> str:
    """A number as Python spells it. YAML writes `.inf`, and web pages write a minus as U+2212."""
    text = str(value).lower().replace("\N{MINUS SIGN}", "-")
    return text.replace(".nan", "nan").replace(".inf", "inf")


def read_number(value: object) -> float:
    try:
        number = value if isinstance(value, float) else float(number_text(value))
    except ValueError:
        raise ValueError(f"{quoted(value)} isn't a number; {list_remedy(value)}") from None
    if abs(number) >= FLOAT32_OVERFLOW and isfinite(number):
        raise ValueError(f"{quoted(value)} is too large for float32; write .inf for infinity")
    return number


def list_remedy(value: object) -> str:
    if isinstance(value, str) and any(
        mark in value.strip() for mark in " ,;x\N{MULTIPLICATION SIGN}("
    ):
        return "write a list with brackets and commas, as in [1, 2.5]"
    return "write it with digits, as in 2"


Number = Annotated[float, BeforeValidator(read_number)]
FiniteNumber = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(read_number)]


def axes_of(info: ValidationInfo) -> str:
    """The spatial axes' names, or nothing if the layout has a problem of its own."""
    return spatial_axes(info.data.get("layout") or "")


def _check_count(value: list[Any] | tuple[Any, ...], axes: str, remedy: str) -> None:
    if axes and len(value) != len(axes):
        has = f"{counted(len(axes), 'spatial axis', 'spatial axes')} ({', '.join(axes)})"
        given = counted(len(value), "entry", "entries")
        raise ValueError(f"{given}, but the input has {has}; {remedy}")


def per_axis(value: object, info: ValidationInfo) -> object:
    axes = axes_of(info)
    if isinstance(value, list | tuple):
        _check_count(value, axes, "give one number, or one for each")
        return value
    return (value,) * (len(axes) or 1)


PerAxis = Annotated[
    tuple[Count, ...], BeforeValidator(per_axis, json_schema_input_type=Count | list[Count])
]
OffsetPerAxis = Annotated[
    tuple[Offset, ...], BeforeValidator(per_axis, json_schema_input_type=Offset | list[Offset])
]

read_pad_word = word_reader(PadWord, same_upper="same", notset="valid")


def _read_pad_cells(value: object, may_crop: bool) -> int:
    cells = value if type(value) is int else read_number(value)
    if not (-LARGEST_NUMBER if may_crop else 0) <= cells <= LARGEST_NUMBER or cells != int(cells):
        remedy = "use a whole number" if may_crop else "use a whole number from 0 up"
        raise ValueError(f"{quoted(value)} can't pad; {remedy}")
    return int(cells)


def read_pad_pair(value: object, may_crop: bool = False) -> tuple[int, int]:
    pair = value if isinstance(value, list | tuple) else (value, value)
    if len(pair) != 2:
        raise ValueError(f"a pair has {counted(len(pair), 'number')}; write [before, after]")
    return _read_pad_cells(pair[0], may_crop), _read_pad_cells(pair[1], may_crop)


def read_pad_form(value: object, info: ValidationInfo, may_crop: bool) -> object:
    axes = axes_of(info)
    if isinstance(value, str) and value.strip()[:1].isalpha():
        return read_pad_word(value)
    if not isinstance(value, list | tuple):
        return (read_pad_pair(value, may_crop),) * len(axes)
    if len(value) != len(axes):
        example = str([[0, 1]] * len(axes))
        _check_count(value, axes, f"give a number or a [before, after] pair for each: {example}")
    return tuple([read_pad_pair(entry, may_crop) for entry in value])


def read_pad(value: object, info: ValidationInfo) -> object:
    return read_pad_form(value, info, may_crop=False)


NumericPadForms = Offset | list[Offset | tuple[Offset, Offset]]
Padding = Annotated[
    PadWord | Pairs, PlainValidator(read_pad, json_schema_input_type=PadWord | NumericPadForms)
]


def flatten(value: object) -> tuple[list[Any], list[int]]:
    """The leaves of a nested list in row-major order, and its length at each depth."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    level, lengths = [value], []
    while any(isinstance(item, list | tuple) for item in level):
        rows = [item for item in level if isinstance(item, list | tuple)]
        if len(rows) != len(level) or any(len(row) != len(rows[0]) for row in rows):
            raise ValueError("the rows differ in length; give each row the same number of values")
        lengths.append(len(rows[0]))
        level = [item for row in rows for item in row]
    return level, lengths


def counts_in(value: object) -> list[int]:
    """Empty unless it is one whole number from 1 up, or a flat list of them."""
    try:
        leaves, lengths = flatten(value)
    except ValueError:
        return []
    texts = [str(leaf) for leaf in leaves]
    are_counts = all(text.isdecimal() and len(text) < 12 and int(text) for text in texts)
    return list(map(int, texts)) if are_counts and len(lengths) < 2 else []


def check_fit(lengths: list[int], shape: tuple[int, ...]) -> None:
    """A nested list may leave out axes of length 1, and merge neighbouring axes."""
    if prod(lengths) != prod(shape):
        given, needed = counted(prod(lengths), "value"), prod(shape)
        raise ValueError(f"{given}, but shape {list(shape)} needs {needed:,}; give that many")
    if prod(shape) and not {*accumulate(lengths, mul)} <= {1, *accumulate(shape, mul)}:
        raise ValueError(f"nested as {lengths}, but the shape is {list(shape)}; nest it to match")


_read_data_word = word_reader(Literal["ramp", "ones"])


def values_for(shape_of: Callable[[Mapping[str, Any]], tuple[int, ...] | None]) -> PlainValidator:
    """Reads a tensor, whose shape `shape_of` works out from the keys that were read before."""

    def read(value: object, info: ValidationInfo) -> Values:
        if value is None:
            return None
        if isinstance(value, str) and value.strip()[:1].isalpha():
            return "ramp" if _read_data_word(value) == "ramp" else "ones"
        if isinstance(value, np.ndarray) and value.dtype == np.float32:
            numbers, lengths = tuple(value.ravel().tolist()), list(value.shape)
        else:
            leaves, lengths = flatten(value)
            numbers = tuple([read_number(leaf) for leaf in leaves])
        if shape := shape_of(info.data):
            check_fit(lengths, shape)
        return numbers

    return PlainValidator(read, json_schema_input_type=Literal["ramp", "ones"] | list[Any])


def _listed(value: object) -> object:
    return (value,) if isinstance(value, str | int | float) else value


def _not_empty(value: tuple[Any, ...]) -> tuple[Any, ...]:
    if not value:
        raise ValueError("the list is empty; give at least one entry")
    return value


OneOrMore = BeforeValidator(_listed)
NotEmpty = AfterValidator(_not_empty)
