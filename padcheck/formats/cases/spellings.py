"""What the names that people paste from frameworks mean."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from padcheck.backends.readers import Owner, owners_of, readers
from padcheck.core.case import Case
from padcheck.core.errors import suggest_for_slip
from padcheck.core.fields import FLAG_WORDS, counts_in, plain
from padcheck.core.text import quoted
from padcheck.ops.chain.case import ChainCase
from padcheck.ops.registry import CASES, OPS

_OP_NAMES = {name: op.name for op in OPS.values() for name in (plain(op.name), *op.other_names)}

EVERY_CASE = CASES | {"chain": ChainCase}


def read_op(value: object) -> tuple[str, int | None]:
    """The op, and the number of spatial axes if its name gives one, as `Conv2DTranspose` does."""
    name = plain(value) if isinstance(value, str) else ""
    rank = re.search("([123])d", name)
    op = _OP_NAMES.get(name.replace(rank[0], "", 1) if rank else name)
    if op is None:
        raise ValueError(f"{quoted(value)} isn't an op; {_op_remedy(str(value))}")
    return op, int(rank[1]) if rank else None


def names_an_op(name: str) -> bool:
    """Whether it is a spelling of one of padcheck's ops, which says no more than the op does."""
    return re.sub("[123]d", "", plain(name), count=1) in _OP_NAMES


def _op_remedy(name: str) -> str:
    if re.fullmatch(r"\w+(\.\w+)+|[\w.]+\(.*\)", name, re.DOTALL):
        return "a framework's own code goes under call, with its arguments, in place of op"
    owners = [owner for owner in owners_of(name) if owner.function.op]
    if len({owner.framework for owner in owners}) == 1:
        return f"padcheck's name for it is {owners[0].function.op}"
    if owners:
        calls = {owner.framework: f"{owner.name}(...)" for owner in reversed(owners)}
        return f"several frameworks have it, so write call: {' or '.join(calls.values())}"
    if alike := [owner for owner in owners_of(name, exactly=False) if owner.function.op]:
        return f"did you mean {alike[0].framework}'s {alike[0].name.rpartition('.')[2]}?"
    return remedy_for(name, OPS)


def remedy_for(word: str, choices: Iterable[str], synonyms: Iterable[str] = ()) -> str:
    """A word that some framework has is no slip, however much it looks like one of `choices`."""
    if plain(word) in _frameworks_words():
        return f"use one of: {', '.join(choices)}"
    return suggest_for_slip(word, choices, synonyms)


@cache
def _frameworks_words() -> set[str]:
    words: set[str] = set()
    for reader in readers():
        words.update(name.rpartition(".")[2] for name in (*reader.functions, *reader.constants))
        words.update(word for name in reader.functions for word in Owner(reader, name).parameters)
    return set(map(plain, words))


def is_own_name(name: str) -> bool:
    """Whether it is one of padcheck's ops, in any letter case."""
    return plain(name) in map(plain, OPS)


@cache
def keys_of(op: type[Case]) -> dict[str, str]:
    """Each spelling that the op takes, in plain form, and the key that it means."""
    spellings = {spelling: key for spelling, key in op.spellings.items() if key in op.model_fields}
    spellings |= {key: key for key in (*op.model_fields, *op.restated_keys)}
    return {plain(name): key for name, key in spellings.items()}


@cache
def default_keys_of(op: type[Case]) -> dict[str, str]:
    """Those of `keys_of` by which a file's defaults reach the op."""
    barred = set(map(plain, op.not_from_defaults))
    return {spelling: key for spelling, key in keys_of(op).items() if spelling not in barred}


def ops_taking(spelling: str) -> list[str]:
    return [name for name, cls in EVERY_CASE.items() if plain(spelling) in keys_of(cls)]


def restate(spelling: str, value: Any, layout: str, shape: object) -> Any:
    """A framework's own form of a value, in the case format's.

    ONNX's `pads` lists every start and then every end. TensorFlow and ONNX give some keys an entry
    for the N and C axes too.
    """
    if spelling == "aligncorners":
        return FLAG_WORDS.get(str(value).lower(), value)
    spatial = [index for index, axis in enumerate(layout) if axis not in "NC"]
    if not isinstance(value, list) or not spatial:
        return value
    flat = not any(isinstance(entry, list) for entry in value)
    if spelling == "pads" and flat and len(value) in (2 * len(spatial), 2 * len(layout)):
        half = len(value) // 2
        value = [list(pair) for pair in zip(value[:half], value[half:], strict=True)]
    if spelling == "sizes":
        sizes, lengths = counts_in(value), counts_in(shape)
        is_whole = len(sizes) == len(lengths) == len(layout)
        if is_whole and all(sizes[i] == lengths[i] for i in range(len(layout)) if i not in spatial):
            return [value[index] for index in spatial]
    if spelling in ("ksize", "strides", "dilations", "scales"):
        untouched: tuple[object, ...] = ("1", "1.", "1.0", 1)
    elif spelling in ("pads", "padding", "paddings", "padwidth"):
        untouched = (["0", "0"], [0, 0])
    else:
        return value
    others = [entry for index, entry in enumerate(value) if index not in spatial]
    if len(value) == len(layout) and all(entry in untouched for entry in others):
        return [value[index] for index in spatial]
    return value
