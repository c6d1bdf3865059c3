"""Reads the ranges of a sweep from a user's file and options."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ValidationError

from padcheck.core.dtypes import read_dtypes
from padcheck.core.errors import BadInput
from padcheck.core.fields import NotEmpty, OneOrMore
from padcheck.core.messages import explain_error
from padcheck.core.ranges import ONCE_EACH, Ranges
from padcheck.formats.cases.spellings import ops_taking, read_op
from padcheck.formats.mistaken import if_a_model
from padcheck.formats.yaml_tree import Map, Problems, read_tree
from padcheck.ops.registry import OPS
from padcheck.ops.window.case import WINDOW_SPELLINGS

_OpName = Annotated[str, BeforeValidator(lambda name: read_op(name)[0])]


class _WrittenRanges(Ranges):
    op: Annotated[tuple[_OpName, ...], OneOrMore, NotEmpty, ONCE_EACH] = tuple(OPS)


def read_ranges(
    path: Path | None,
    ops: Sequence[str] = (),
    ranks: Sequence[int] = (),
    dynamic: bool = False,
    dtypes: str | Sequence[str] = (),
) -> Ranges:
    """The file's ranges, or the default ones, narrowed to `ops` and `ranks` if any are given."""
    try:
        ranges = Ranges(op=tuple(OPS), layers=True) if path is None else _read_file(path)
    except BadInput as error:
        raise BadInput(*if_a_model(str(path), "a file of ranges") or error.problems) from None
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
    if dtypes:
        narrowed["dtype"] = read_dtypes(dtypes)
    return ranges.model_copy(update=narrowed | {"dynamic": dynamic or ranges.dynamic})


_SPELLINGS: dict[str, str] = {"ops": "op", "ranks": "rank", "sizes": "size", "ceil_mode": "ceil"}


def _read_file(path: Path) -> Ranges:
    problems = Problems(path)
    written = read_tree(path, problems)
    if not isinstance(written, Map):
        raise problems.fatal(1, "holds no ranges; write lines such as size: 1..16")
    keys, spellings = Map(), WINDOW_SPELLINGS | _SPELLINGS
    for spelling, value in written.items():
        key = spellings.get(spelling.lower(), spelling.lower())
        if key in keys:
            problems.add(written.lines[spelling], spelling, f"{key} is given twice; keep one")
        keys.put(key, value, written.lines[spelling])
    try:
        # A user's own ranges are all that is swept, unless they ask for more.
        ranges = _WrittenRanges.model_validate({"mixed": False} | keys)
    except ValidationError as failure:
        for error in failure.errors():
            key = str(error["loc"][0])
            message = explain_error(error, Ranges.model_fields)
            if error["type"] == "extra_forbidden" and ops_taking(key):
                message = f"a sweep has no range for it; use: {', '.join(Ranges.model_fields)}"
            problems.add(keys.line_of([key]), key, message)
    problems.raise_any()
    return ranges
