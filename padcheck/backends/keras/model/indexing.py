"""The shapes and roles of the ops that keep some of a tensor's cells."""

from __future__ import annotations

from itertools import accumulate, pairwise
from typing import Any

from padcheck.backends.keras.model.applied import (
    Applied,
    Made,
    Rule,
    axes_among,
    literal,
    rules,
    whole_numbers,
)
from padcheck.backends.keras.model.nodes import leaves
from padcheck.backends.model import MOST_NODES, CannotRun, Value
from padcheck.core.text import counted

Index = int | slice | None
"""None adds an axis."""


def _indexed(x: Value, key: list[Any]) -> Made:
    shape = x.known_shape
    untouched = [slice(None)] * (len(shape) - sum(each not in (None, ...) for each in key))
    at = key.index(...) if ... in key else len(key)
    full: list[Index] = [*key[:at], *untouched, *key[at + 1 :]]
    if not all(each is None or type(each) in (int, slice) for each in full):
        raise TypeError("not plain indexing")
    pairs = zip(shape, [each for each in full if each is not None], strict=True)
    kept = [range(length)[each] for length, each in pairs]
    spans = tuple(each for each in kept if isinstance(each, range))
    lengths = map(len, spans)
    result = tuple(1 if each is None else next(lengths) for each in full if type(each) is not int)
    cells = None if x.cells is None else x.cells[(*full, ...)]
    if len(result) == len(spans) == len(shape):
        return Made(result, "slice", spans=spans, cells=cells)
    keeps_all = spans == tuple(map(range, shape))
    return Made(result, "reshape" if keeps_all else "other", cells=cells)


def _get_item(call: Applied) -> Made:
    given = call.args[1] if len(call.args) > 1 else call.given(1, "slice_spec", "key")
    if any(index.shape != () for index in leaves(given, Value)):
        raise TypeError("not plain indexing")
    key = literal(given)
    entries = key if isinstance(key, list) else [key]
    return _indexed(call.x, list(map(_as_index, entries)))


def _as_index(entry: Any) -> Any:
    return slice(entry["start"], entry["stop"], entry["step"]) if isinstance(entry, dict) else entry


def _strided_slice(call: Applied) -> Made:
    def has(mask: str, place: int) -> bool:
        return bool(call.setting(None, f"{mask}_mask", default=0) >> place & 1)

    begin, end = call.setting(1, "begin"), call.setting(2, "end")
    strides = call.setting(3, "strides", default=[1] * len(begin))
    key: list[Any] = []
    for place, (start, stop, step) in enumerate(zip(begin, end, strides, strict=True)):
        if has("ellipsis", place):
            key.append(...)
        elif has("new_axis", place):
            key.append(None)
        elif has("shrink_axis", place):
            key.append(start)
        else:
            first = None if has("begin", place) else start
            key.append(slice(first, None if has("end", place) else stop, step))
    return _indexed(call.x, key)


def _slice(call: Applied) -> Made:
    starts, sizes = call.setting(1, "begin", "start_indices"), call.setting(2, "size", "shape")
    pairs = zip(starts, sizes, strict=True)
    return _indexed(call.x, [slice(at, None if size == -1 else at + size) for at, size in pairs])


def _parts(x: Value, axis: int, parts: list[Any]) -> list[Made]:
    return [_indexed(x, [*[slice(None)] * axis, part]) for part in parts]


def _split(call: Applied) -> list[Made]:
    """A list holds the places of the cuts for Keras, and the parts' lengths for TensorFlow."""
    (axis,) = axes_among(call.setting(2, "axis", default=0), len(call.shape))
    length = call.shape[axis]
    given = call.setting(1, "indices_or_sections", "num_or_size_splits", "num_split")
    if isinstance(given, list) and call.node.kind != "tf":
        cuts = [0, *whole_numbers(given), length]
    else:
        if not isinstance(given, list) and not 0 < given <= MOST_NODES:
            raise ValueError("not a number of parts")
        sizes = given if isinstance(given, list) else [length // given] * given
        rest = length - sum(size for size in sizes if size != -1)
        cuts = [0, *accumulate(rest if size == -1 else size for size in sizes)]
        if cuts[-1] != length:
            raise CannotRun(f"it can't split {counted(length, 'cell')} into {given} on axis {axis}")
    return _parts(call.x, axis, [slice(*ends) for ends in pairwise(cuts)])


def _unstack(call: Applied) -> list[Made]:
    (axis,) = axes_among(call.setting(None, "axis", default=0), len(call.shape))
    if call.shape[axis] > MOST_NODES:
        raise ValueError("too many parts")
    return _parts(call.x, axis, list(range(call.shape[axis])))


INDEXING_RULES: dict[str, Rule] = {
    **rules(_split, "split splitv"),
    **rules(_unstack, "unstack unpack"),
    "getitem": _get_item,
    "slice": _slice,
    "stridedslice": _strided_slice,
}
