"""The ranges that a sweep covers, and reading them from a user's file."""

from __future__ import annotations

import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from padcheck.core.errors import BadInput
from padcheck.core.fields import NotEmpty, OneOrMore, read_pad_pair, read_pad_word
from padcheck.core.messages import explain_error
from padcheck.core.windows import AxisPad
from padcheck.formats.cases.spellings import read_op
from padcheck.formats.yaml_tree import Map, Problems, read_tree
from padcheck.ops import OPS
from padcheck.ops.window.case import Windowed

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
_ONCE_EACH = AfterValidator(lambda values: tuple(dict.fromkeys(values)))
Sizes = Annotated[tuple[Annotated[int, Field(ge=1, le=LARGEST_SIZE)], ...], *_IN_ORDER]
Steps = Annotated[tuple[Annotated[int, Field(ge=1, le=LARGEST_STEP)], ...], *_IN_ORDER]
Extras = Annotated[tuple[Annotated[int, Field(ge=0, le=LARGEST_STEP)], ...], *_IN_ORDER]
Ranks = Annotated[tuple[Annotated[int, Field(ge=1, le=3)], ...], *_IN_ORDER]
Flags = Annotated[tuple[bool, ...], *_IN_ORDER]
Op = Annotated[str, BeforeValidator(lambda name: read_op(name)[0])]


class Ranges(BaseModel):
    """The defaults are the default sweep."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    format: Annotated[int, Field(ge=1, le=1)] = 1
    op: Annotated[tuple[Op, ...], OneOrMore, NotEmpty, _ONCE_EACH] = tuple(OPS)
    rank: Ranks = (1, 2, 3)
    size: Sizes = tuple(range(1, 9))
    filter: Steps = (1, 2, 3, 4)
    stride: Steps = (1, 2, 3, 4)
    dilation: Steps = (1, 2)
    pad: Annotated[
        tuple[Annotated[AxisPad, BeforeValidator(_read_pad)], ...],
        BeforeValidator(_expand),
        NotEmpty,
        _ONCE_EACH,
    ] = ("valid", "same", "same_lower", (1, 1), (2, 2), (0, 1), (1, 0))
    ceil: Flags = (False, True)
    count_pad: Flags = (False, True)
    pass_size: Flags = (False, True)
    output_padding: Extras = tuple(range(LARGEST_STEP))
    sample_size: Sizes = tuple(range(1, 65))
    """Input and output sizes for crop_and_resize and resize."""
    mixed: bool = True
    """Whether to add the pairwise part, which has sizes of its own."""

    def digest(self) -> str:
        chosen = self.model_dump_json(exclude={"op"}, exclude_defaults=True)
        return "default" if chosen == "{}" else f"{zlib.crc32(chosen.encode()):08x}"


def read_ranges(path: Path | None, ops: Sequence[str] = (), ranks: Sequence[int] = ()) -> Ranges:
    """The file's ranges, or the default ones, narrowed to `ops` and `ranks` if any are given."""
    ranges = Ranges() if path is None else _read_file(path)
    problems, narrowed = [], dict[str, Any]({"rank": tuple(sorted(set(ranks)))} if ranks else {})
    for name in ops:
        try:
            narrowed["op"] = tuple(dict.fromkeys([*narrowed.get("op", ()), read_op(name)[0]]))
        except ValueError as error:
            problems.append(f"--op: {error}")
    if not set(ranks) <= {1, 2, 3}:
        problems.append("--rank: use 1, 2 or 3")
    if problems:
        raise BadInput(*problems)
    return ranges.model_copy(update=narrowed)


_SPELLINGS: dict[str, str] = {"ops": "op", "ranks": "rank", "sizes": "size", "ceil_mode": "ceil"}


def _read_file(path: Path) -> Ranges:
    problems = Problems(path)
    written = read_tree(path, problems)
    if not isinstance(written, Map):
        raise problems.fatal(1, "holds no ranges; write lines such as size: 1..16")
    keys, spellings = Map(), Windowed.spellings | _SPELLINGS
    for spelling, value in written.items():
        key = spellings.get(spelling.lower(), spelling.lower())
        if key in keys:
            problems.add(written.lines[spelling], spelling, f"{key} is given twice; keep one")
        keys.put(key, value, written.lines[spelling])
    try:
        # A user's own ranges are all that is swept, unless they ask for more.
        ranges = Ranges.model_validate({"mixed": False} | keys)
    except ValidationError as failure:
        for error in failure.errors():
            key = str(error["loc"][0])
            problems.add(keys.line_of([key]), key, explain_error(error, Ranges.model_fields))
    problems.raise_any()
    return ranges
