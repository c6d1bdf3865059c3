"""The ranges that a sweep covers."""

from __future__ import annotations

import re
import zlib
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from padcheck.core.dtypes import DTypeKey, read_dtypes
from padcheck.core.fields import NotEmpty, OneOrMore, read_pad_pair, read_pad_word
from padcheck.core.windows import AxisPad

LARGEST_SIZE = 4096
LARGEST_STEP = 64


def _expand(value: object) -> object:
    """Numbers, and spans such as 1..8."""
    numbers: list[object] = []
    for entry in value if isinstance(value, list | tuple | range) else [value]:
        span = re.fullmatch(r"(\d{1,9})\s*(?:\.\.\.?|-|\N{EN DASH}|to)\s*(\d{1,9})", str(entry))
        if span is None:
            numbers.append(entry)
        elif not 0 <= int(span[2]) - int(span[1]) < LARGEST_SIZE:
            raise ValueError(f"{entry} must run upward, within the limit of {LARGEST_SIZE:,}")
        else:
            numbers += range(int(span[1]), int(span[2]) + 1)
    return numbers


def _read_pad(value: object) -> AxisPad:
    is_word = isinstance(value, str) and value[:1].isalpha()
    pad: Any = read_pad_word(value) if is_word else read_pad_pair(value)
    if not is_word and max(pad) > LARGEST_STEP:
        raise ValueError(f"{max(pad):,} is past the limit of {LARGEST_STEP}; pad less")
    return pad  # type: ignore[no-any-return]


_IN_ORDER = (BeforeValidator(_expand), NotEmpty, AfterValidator(lambda v: tuple(sorted(set(v)))))
ONCE_EACH = AfterValidator(lambda values: tuple(dict.fromkeys(values)))
_Sizes = Annotated[tuple[Annotated[int, Field(ge=1, le=LARGEST_SIZE)], ...], *_IN_ORDER]
_Steps = Annotated[tuple[Annotated[int, Field(ge=1, le=LARGEST_STEP)], ...], *_IN_ORDER]
_Extras = Annotated[tuple[Annotated[int, Field(ge=0, le=LARGEST_STEP)], ...], *_IN_ORDER]
_Ranks = Annotated[tuple[Annotated[int, Field(ge=1, le=3)], ...], *_IN_ORDER]
_Flags = Annotated[tuple[bool, ...], *_IN_ORDER]


class Ranges(BaseModel):
    """The defaults, with `layers`, are the default sweep."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    format: Annotated[int, Field(ge=1, le=1)] = 1
    op: tuple[str, ...]
    rank: _Ranks = (1, 2, 3)
    size: _Sizes = tuple(range(1, 9))
    filter: _Steps = (1, 2, 3, 4)
    stride: _Steps = (1, 2, 3, 4)
    dilation: _Steps = (1, 2)
    pad: Annotated[
        tuple[Annotated[AxisPad, BeforeValidator(_read_pad)], ...],
        BeforeValidator(_expand),
        NotEmpty,
        ONCE_EACH,
    ] = ("valid", "same", "same_lower", (1, 1), (2, 2), (0, 1), (1, 0))
    ceil: _Flags = (False, True)
    count_pad: _Flags = (False, True)
    pass_size: _Flags = (False, True)
    output_padding: _Extras = tuple(range(LARGEST_STEP))
    sample_size: _Sizes = tuple(range(1, 65))
    """Input and output sizes for crop_and_resize and resize."""
    mixed: bool = True
    """Whether to add the pairwise part, which has sizes of its own."""
    layers: bool = False
    """Whether to add networks' layers, pairs of steps and repeated calls, as the default does."""
    dynamic: bool = False
    """Whether a route exports each case at another size than it runs at."""
    dtype: Annotated[tuple[DTypeKey, ...], OneOrMore, NotEmpty, AfterValidator(read_dtypes)] = (
        "float32",
    )

    def digest(self) -> str:
        chosen = self.model_dump_json(exclude={"op", "layers"}, exclude_defaults=True)
        return "default" if chosen == "{}" else f"{zlib.crc32(chosen.encode()):08x}"
