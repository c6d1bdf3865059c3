"""PyTorch's pools and unpools."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import isfinite

from padcheck.backends.call import Call, arguments
from padcheck.backends.calls.arguments import inexpressible, is_whole
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import UNPOOL_WARNING, Function, Meaning
from padcheck.backends.calls.source import call_of, source_of
from padcheck.backends.torch.calls.common import (
    RANKS,
    as_pasted,
    is_layer,
    per_axis,
    take_input_of_rank,
    warn_if_printed,
)
from padcheck.backends.torch.limits import require_pool_padding_fits
from padcheck.core.case import Keys
from padcheck.core.layer import Tensors
from padcheck.ops.unpool.case import PoolUnpoolCase

_WINDOW = "kernel_size, stride=None, padding=0"


def _window(given: Given, rank: int) -> Keys:
    take_input_of_rank(given, rank)
    filter = per_axis(given, "kernel_size")
    keys: Keys = {"filter": filter, "stride": filter}
    if given["stride"] not in (None, [], ()):
        keys["stride"] = per_axis(given, "stride")
    if "padding" in given.signature.names:
        keys["pad"] = per_axis(given, "padding", least=0)
    if "ceil_mode" in given.signature.names:
        keys["ceil"] = given.flag("ceil_mode")
    return keys


def _require_every_axis(given: Given, *names: str) -> None:
    """For the pools written in Python, where a list of one doesn't stand for every axis."""
    for name in names:
        if given[name] is not None and not given.loose:
            given.cells(name, given.rank, least=0)


def _results(given: Given) -> str:
    """A pool that also returns indices is checked by its values."""
    with_indices = "return_indices" in given.signature.names and given.flag("return_indices")
    always = given.callee.endswith("_with_indices") or given.callee == "torch.adaptive_max_pool1d"
    return "y, indices" if with_indices or always else "y"


def _max_pool(rank: int, given: Given) -> Meaning:
    keys = _window(given, rank) | {"op": "max_pool", "dilation": per_axis(given, "dilation")}
    return Meaning(keys, as_pasted(given, require_pool_padding_fits, _results(given)))


def _avg_pool(rank: int, given: Given) -> Meaning:
    keys = _window(given, rank) | {"op": "avg_pool", "count_pad": given.flag("count_include_pad")}
    if given.has("divisor_override"):
        keys["divisor"] = given.count("divisor_override")
    hidden = "ceil_mode, count_include_pad or divisor_override"
    if rank == 1:
        hidden = "ceil_mode or count_include_pad"
    warn_if_printed(given, {"kernel_size", "stride", "padding"}, hidden)
    return Meaning(keys, as_pasted(given, require_pool_padding_fits))


def _lp_pool(rank: int, given: Given) -> Meaning:
    keys, power = _window(given, rank), given.number("norm_type")
    if rank == 1 and not given.loose:
        given.count("kernel_size")
    _require_every_axis(given, "kernel_size")
    keys |= {"op": "lp_pool", "p": power}
    if power == 1 and not (given.loose or keys["ceil"]):
        keys |= {"op": "avg_pool", "divisor": 1, "p": None}  # Its docs call this sum pooling.
    elif isfinite(power) and power % 2 and not given.loose:
        given.warnings.append(
            "PyTorch's docs sum each cell's power with its sign, and padcheck's lp_pool sums the "
            "magnitudes' powers, so the case equals the call only where no cell is negative."
        )
    return Meaning(keys, as_pasted(given))


def _adaptive(op: str, rank: int, given: Given) -> Meaning:
    take_input_of_rank(given, rank)
    size = given["output_size"]
    if rank > 1 and isinstance(size, list | tuple) and len(size) == rank and None in size:
        size = [old if new is None else new for new, old in zip(size, given.size, strict=True)]
        if not all(map(is_whole, size)):
            raise given.wrong("output_size", "a whole number or None for each axis")
    else:
        size = given.cells("output_size", rank)
    return Meaning({"op": op, "size": size}, as_pasted(given, results=_results(given)))


def _unpool(rank: int, given: Given) -> Meaning:
    keys = _window(given, rank)
    _require_every_axis(given, "kernel_size", "stride", "padding")
    if is_layer(given):
        _, size = given.applied("indices", "output_size")
    else:
        size = given["output_size"]
        given.tensor("input", "pooled")
        given.tensor("indices", "indices")
    whole = given.shape if "N" in given.layout else given.size
    if repr(size) not in map(repr, [None, given.size, list(given.size), whole, list(whole)]):
        raise inexpressible("output_size", "it differs from shape, the input of the pool")
    given.warnings.append(UNPOOL_WARNING)

    def spell(backend: object, case: PoolUnpoolCase, data: Tensors) -> Call:
        require_pool_padding_fits(case)
        window = [tuple(keys[key]) for key in ("filter", "stride", "pad")]
        pool = f"F.max_pool{rank}d({arguments(given.x, *window, return_indices=True)})"
        applied = f"({arguments('pooled', 'indices', output_size=size)})" if is_layer(given) else ""
        code = f"pooled, indices = {pool}\ny = {source_of(given)}{applied}"
        return call_of(given, code, case, data)

    return Meaning(keys | {"op": "pool_unpool", "pass_size": size is not None}, spell)


def _of_rank(rank: int) -> dict[str, Function]:
    average = f"{_WINDOW}, ceil_mode=False, count_include_pad=True"
    if rank > 1:
        average += ", divisor_override=None"
    maximum = f"{_WINDOW}, dilation=1"
    norm = "norm_type, kernel_size, stride=None, ceil_mode=False"
    sized = "output_size, return_indices=False"
    rows: list[tuple[str, str, Callable[[int, Given], Meaning], str]] = [
        ("max_pool", "MaxPool", _max_pool, f"{maximum}, return_indices=False, ceil_mode=False"),
        ("avg_pool", "AvgPool", _avg_pool, average),
        ("lp_pool", "LPPool", _lp_pool, norm),
        ("adaptive_max_pool", "AdaptiveMaxPool", partial(_adaptive, "adaptive_max_pool"), sized),
        (
            "adaptive_avg_pool",
            "AdaptiveAvgPool",
            partial(_adaptive, "adaptive_avg_pool"),
            "output_size",
        ),
    ]
    functions = {}
    for op, layer, read, takes in rows:
        functions[f"torch.nn.{layer}{rank}d"] = Function(op, takes, partial(read, rank), True)
        functions[f"F.{op}{rank}d"] = Function(op, f"input, {takes}", partial(read, rank))
    # The max pool's layer and function take their last two arguments in opposite orders.
    maximum = f"input, {maximum}, ceil_mode=False"
    max_pool = Function("max_pool", f"{maximum}, return_indices=False", partial(_max_pool, rank))
    unpool = Function("pool_unpool", _WINDOW, partial(_unpool, rank), True, takes_more=True)
    return functions | {
        f"F.max_pool{rank}d": max_pool,
        f"F.max_pool{rank}d_with_indices": max_pool,
        f"torch.max_pool{rank}d": max_pool._replace(parameters=maximum),
        f"F.adaptive_max_pool{rank}d_with_indices": functions[f"F.adaptive_max_pool{rank}d"],
        f"torch.nn.MaxUnpool{rank}d": unpool,
        f"F.max_unpool{rank}d": Function(
            "pool_unpool", f"input, indices, {_WINDOW}, output_size=None", unpool.read
        ),
    }


FUNCTIONS = {name: function for rank in RANKS for name, function in _of_rank(rank).items()}
FUNCTIONS |= {
    "torch.avg_pool1d": FUNCTIONS["F.avg_pool1d"],
    "torch.adaptive_avg_pool1d": FUNCTIONS["F.adaptive_avg_pool1d"],
    "torch.max_pool1d_with_indices": FUNCTIONS["torch.max_pool1d"],
    "torch.adaptive_max_pool1d": FUNCTIONS["F.adaptive_max_pool1d"]._replace(
        parameters="input, output_size"
    ),
}
