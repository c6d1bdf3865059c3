"""JAX's pads, and the slices that crop."""

from __future__ import annotations

from collections.abc import Sequence

from padcheck.backends.calls.arguments import ANY_SIGN, inexpressible, is_number
from padcheck.backends.calls.arrays import numpy_pad_widths, pad_on_any_axes, rows
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.jax.calls.common import as_pasted, optional_cells

_MODES = {name: name for name in ("constant", "edge", "wrap", "reflect", "symmetric")}
_COMPUTED_MODES = ("linear_ramp", "maximum", "mean", "median", "minimum")
_MODES_TAKING = {
    "constant_values": ("constant",),
    "reflect_type": ("reflect", "symmetric"),
    "stat_length": (),
    "end_values": (),
}


def _constant(given: Given) -> float:
    """It may be given for each end, or for each end of each axis."""
    name, value = "constant_values", given["constant_values"]
    if not isinstance(value, list | tuple):
        return given.number(name)
    is_nested = bool(value) and all(isinstance(row, list | tuple) for row in value)
    if is_nested:
        fits = len(value) in (1, len(given.shape)) and all(len(row) == 2 for row in value)
    else:
        fits = len(value) in (1, 2)
    entries = [entry for row in value for entry in row] if is_nested else value
    if not fits or not all(map(is_number, entries)):
        raise given.wrong(name, "a number, a pair, or a pair for each axis")
    if len(set(entries)) > 1:
        raise inexpressible(name, "it pads with more than one value")
    return float(entries[0])


def _numpy_pad(given: Given) -> Meaning:
    keys = pad_on_any_axes(given, "pad_width", numpy_pad_widths(given, "pad_width"))
    given.input("array")
    if str(given["mode"]).removeprefix("jnp.") in _COMPUTED_MODES:
        raise inexpressible("mode", "it computes the cells that it adds")
    keys["mode"] = given.word("mode", _MODES | {"empty": "constant"})
    for name, modes in _MODES_TAKING.items():
        if name in given.written and (keys["mode"] if given.loose else given["mode"]) not in modes:
            raise CallProblem(f"the mode {given['mode']} doesn't take it; remove it", name)
    if given.word("reflect_type", {"even": False, "odd": True}):
        raise inexpressible("reflect_type", "odd subtracts each mirrored cell from twice the edge")
    return Meaning(keys | {"value": _constant(given) or None}, as_pasted(given))


def _lax_pad(given: Given) -> Meaning:
    config = rows(given, "padding_config", len(given.shape), 3, ANY_SIGN)
    if any(interior for _, _, interior in config):
        raise inexpressible("padding_config", "its third number pads between the input's cells")
    keys = pad_on_any_axes(given, "padding_config", [row[:2] for row in config])
    given.input("operand")
    value = given.number("padding_value")
    if type(given["padding_value"]) is int:
        given.written["padding_value"] = value  # It must have the input's type.
    return Meaning(keys | {"value": value or None}, as_pasted(given))


def _crop(given: Given, name: str, starts: Sequence[int], ends: Sequence[int]) -> Meaning:
    bounds = list(zip(starts, ends, given.shape, strict=True))
    if not all(0 <= start < end <= size for start, end, size in bounds):
        raise CallProblem("must keep some of the input's cells, and stay within them", name)
    keys = pad_on_any_axes(given, name, [[-start, end - size] for start, end, size in bounds])
    given.input("operand")
    return Meaning(keys, as_pasted(given))


def _slice(given: Given) -> Meaning:
    axes = len(given.shape)
    if max(optional_cells(given, "strides", axes)) > 1:
        raise inexpressible("strides", "it skips cells")
    starts = given.cells("start_indices", axes, least=0, lone=False)
    return _crop(given, "limit_indices", starts, given.cells("limit_indices", axes, lone=False))


def _dynamic_slice(given: Given) -> Meaning:
    """A start below 0 counts from the end, and any start is then moved so that the slice fits."""
    axes = len(given.shape)
    least = ANY_SIGN if given.flag("allow_negative_indices") else 0
    wanted = given.cells("start_indices", axes, least=least, lone=False)
    lengths = given.cells("slice_sizes", axes, lone=False)
    starts = [
        max(0, min(start + size if start < 0 else start, size - length))
        for start, length, size in zip(wanted, lengths, given.shape, strict=True)
    ]
    ends = [start + length for start, length in zip(starts, lengths, strict=True)]
    return _crop(given, "slice_sizes", starts, ends)


FUNCTIONS = {
    "jnp.pad": Function(
        "pad",
        "array, pad_width, mode='constant', *, constant_values=0, reflect_type='even', "
        "stat_length=None, end_values=0",
        _numpy_pad,
    ),
    "lax.pad": Function("pad", "operand, padding_value, padding_config", _lax_pad),
    "lax.slice": Function(
        "pad", "operand, start_indices, limit_indices, strides=None", _slice, owns_name=False
    ),
    "lax.dynamic_slice": Function(
        "pad",
        "operand, start_indices, slice_sizes, *, allow_negative_indices=True",
        _dynamic_slice,
        owns_name=False,
    ),
}
