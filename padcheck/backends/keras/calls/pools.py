"""Keras's pools: windowed, adaptive and global."""

from __future__ import annotations

from functools import partial

from padcheck.backends.call import Call
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning, refused
from padcheck.backends.calls.source import call_of
from padcheck.backends.keras.adapter import Keras
from padcheck.backends.keras.calls.common import (
    RANKS,
    as_pasted,
    for_each_axis,
    is_layer,
    layer,
    layers,
    nn_function,
    padding_word,
    statement,
    take_input,
)
from padcheck.core.case import Case
from padcheck.core.layer import Tensors

_WINDOW = "strides=None, padding='valid', data_format=None"
_SIZED = "output_size, data_format=None"


def _pool(op: str, ranks: tuple[int, ...], given: Given) -> Meaning:
    rank = take_input(given, *ranks)
    filter = given.cells("pool_size", rank)
    stride = filter if given["strides"] is None else given.cells("strides", rank)
    keys = {"op": op, "filter": filter, "stride": stride, "pad": padding_word(given)}
    return Meaning(keys, as_pasted(given))


def _require_adaptive(backend: Keras, case: Case) -> None:
    backend.require_adaptive_pools()


def _adaptive(op: str, ranks: tuple[int, ...], given: Given) -> Meaning:
    rank = take_input(given, *ranks, any_case=not is_layer(given))
    keys = {"op": op, "size": given.cells("output_size", rank)}
    return Meaning(keys, as_pasted(given, _require_adaptive))


def _global(op: str, rank: int, given: Given) -> Meaning:
    take_input(given, rank)
    keys = {"op": op, "size": 1}
    if given.flag("keepdims"):
        return Meaning(keys, as_pasted(given))
    given.warnings.append(
        "Without keepdims=True, a global pool gives only the axes N and C. padcheck compares "
        "the same values, and shows each pooled axis as one cell."
    )

    def spell(backend: object, case: Case, data: Tensors) -> Call:
        index = ", ".join(":" if axis in "NC" else "None" for axis in given.layout)
        return call_of(given, f"{statement(given)}\ny = y[{index}]", case, data)

    return Meaning(keys, spell)


def _family(op: str, name: str, short: str) -> dict[str, Function]:
    adaptive = f"adaptive_{op}"
    windowed = Function(op, f"inputs, pool_size, {_WINDOW}", partial(_pool, op, RANKS))
    sized = Function(adaptive, f"inputs, {_SIZED}", partial(_adaptive, adaptive, RANKS))
    found = nn_function(f"{name.lower()}_pool", windowed)
    found |= nn_function(f"adaptive_{name.lower()}_pool", sized)
    for rank in RANKS:
        names = f"{name}Pooling{rank}D", f"{short}Pool{rank}D"
        size = f"pool_size={for_each_axis(2, rank)}" if op == "max_pool" else "pool_size"
        windowed = layer(op, f"{size}, {_WINDOW}, name=None", partial(_pool, op, (rank,)))
        sized = layer(adaptive, _SIZED, partial(_adaptive, adaptive, (rank,)))
        whole = layer(
            adaptive, "data_format=None, keepdims=False", partial(_global, adaptive, rank)
        )
        found |= layers(windowed, *names) | layers(sized, f"Adaptive{names[0]}")
        found |= layers(whole, *[f"Global{each}" for each in names])
    return found


_LISTS_CELLS = refused("it lists each window's cells, and doesn't combine them")
_JOINS_CELLS = refused("it puts listed windows back together")
FUNCTIONS = {
    **_family("max_pool", "Max", "Max"),
    **_family("avg_pool", "Average", "Avg"),
    **nn_function("unfold", _LISTS_CELLS),
    **nn_function("fold", _JOINS_CELLS),
    "keras.ops.image.extract_patches": _LISTS_CELLS,
    "keras.ops.image.extract_patches_3d": _LISTS_CELLS,
    "keras.ops.image.reconstruct_patches": _JOINS_CELLS,
}
