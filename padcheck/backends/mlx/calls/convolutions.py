"""MLX's convolutions and transposed convolutions, whose weights are [out, *filter, in]."""

from __future__ import annotations

from functools import partial

from padcheck.backends.call import Call, require_allowed
from padcheck.backends.calls.arguments import ANY_SIGN, inexpressible
from padcheck.backends.calls.arrays import (
    Pairs,
    Window,
    as_pasted,
    general_conv,
    rows,
    signal_conv,
    weights_of,
    with_padding,
)
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning
from padcheck.backends.calls.source import call_of, source_of
from padcheck.backends.mlx.calls.common import LAYOUTS, STREAM, refuse_stream, require_by_position
from padcheck.backends.mlx.weights import placed_weights, require_groups_allowed
from padcheck.core.case import Case, Keys
from padcheck.core.layer import Tensors
from padcheck.ops.conv.case import Convolution

_WINDOW = "stride=1, padding=0, dilation=1"


def _per_axis(given: Given, name: str, least: int = 1) -> list[int]:
    """The 1-D forms take a number, and not a tuple of one."""
    if given.rank == 1:
        return [given.count(name, least)]
    return given.cells(name, given.rank, least=least)


def _with_window(given: Given, keys: Keys, may_crop: bool) -> Keys:
    keys = keys | {name: _per_axis(given, name) for name in ("stride", "dilation")}
    if keys["op"] == "conv_transpose":
        added = keys["output_padding"] = _per_axis(given, "output_padding", least=0)
        steps = map(max, keys["stride"], keys["dilation"])
        if any(cells >= step for cells, step in zip(added, steps, strict=True)):
            raise inexpressible("output_padding", "it is as long as both stride and dilation")
    padding = _per_axis(given, "padding", least=ANY_SIGN if may_crop else 0)
    return with_padding(keys, [[cells, cells] for cells in padding])


def _take_input(given: Given, *layouts: str) -> None:
    require_by_position(given, *given.signature.names[:2])
    refuse_stream(given)
    given.takes(*layouts)
    given.input(given.signature.names[0])


def _check_groups(step: Case) -> None:
    if isinstance(step, Convolution):
        require_groups_allowed(step)


def _check_transposed_groups(case: Convolution) -> None:
    allowed = case.groups == 1 or case.rank == 1
    require_allowed(allowed, f"conv_transpose{case.rank}d supports no groups")


def _function(op: str, rank: int, given: Given) -> Meaning:
    _take_input(given, LAYOUTS[rank])
    transposed = op == "conv_transpose"
    keys, place = weights_of(given, "weight", "O*I", given.count("groups"), op, flips=transposed)
    check = _check_transposed_groups if transposed else _check_groups
    return Meaning(_with_window(given, keys, not transposed), as_pasted(given, place, check))


def _broadcast(given: Given, name: str, least: int = 1) -> list[int]:
    """In conv_general a list of one stands for every axis, as one number does."""
    cells = given.cells(name, given.rank, 1, least=least)
    return cells * (given.rank // len(cells))


def _general_padding(given: Given) -> Pairs:
    """Two lists are every axis's start and then every axis's end, and not a pair for each."""
    value = given["padding"]
    if not (isinstance(value, list | tuple) and value and isinstance(value[0], list | tuple)):
        return [[cells, cells] for cells in _broadcast(given, "padding", ANY_SIGN)]
    length = 1 if len(value[0]) == 1 else given.rank
    pairs = zip(*rows(given, "padding", 2, length, ANY_SIGN), strict=True)
    return list(pairs) * (given.rank // length)


def _conv_general(given: Given) -> Meaning:
    _take_input(given, *LAYOUTS.values())
    window = Window(
        _broadcast(given, "stride"),
        _general_padding(given),
        _broadcast(given, "input_dilation"),
        _broadcast(given, "kernel_dilation"),
        given.flag("flip"),
    )
    groups = given.count("groups")
    keys, place = general_conv(given, "weight", "O*I", groups, window, "input_dilation")
    return Meaning(keys, as_pasted(given, place, _check_groups))


def _convolve(given: Given) -> Meaning:
    _take_input(given, "W")
    keys, place = signal_conv(given, "v", flips=True)
    return Meaning(keys, as_pasted(given, place))


def _layer(op: str, rank: int, given: Given) -> Meaning:
    given.takes(LAYOUTS[rank])
    given.in_channels("in_channels")
    given.has_bias = given.flag("bias")
    keys: Keys = {
        "op": op,
        "filter": _per_axis(given, "kernel_size"),
        "out_channels": given.out_channels("out_channels"),
        "groups": given.count("groups") if "groups" in given.signature.names else 1,
    }

    def spell(backend: object, case: Convolution, data: Tensors) -> Call:
        lines = [f"conv = {source_of(given)}", "conv.weight = w"]
        if given.has_bias:
            lines.append("conv.bias = b")
        code = "\n".join([*lines, f"y = conv({given.x})"])
        return call_of(given, code, case, data, partial(placed_weights, case))

    return Meaning(_with_window(given, keys, may_crop=False), spell)


def _of_rank(rank: int) -> dict[str, Function]:
    layer = f"in_channels, out_channels, kernel_size, {_WINDOW}"
    groups = "groups=1, " if rank < 3 else ""
    families = [
        ("conv", "Conv", "", groups),
        ("conv_transpose", "ConvTranspose", "output_padding=0, ", "output_padding=0, "),
    ]
    functions = {}
    for op, name, function_takes, layer_takes in families:
        parameters = f"input, weight, {_WINDOW}, {function_takes}groups=1, {STREAM}"
        functions[f"mx.{op}{rank}d"] = Function(op, parameters, partial(_function, op, rank))
        functions[f"mlx.nn.{name}{rank}d"] = Function(
            op, f"{layer}, {layer_takes}bias=True", partial(_layer, op, rank), is_layer=True
        )
    return functions


FUNCTIONS = {name: function for rank in LAYOUTS for name, function in _of_rank(rank).items()}
FUNCTIONS |= {
    "mx.conv_general": Function(
        "conv",
        "input, weight, stride=1, padding=0, kernel_dilation=1, input_dilation=1, groups=1, "
        f"flip=False, {STREAM}",
        _conv_general,
    ),
    "mx.convolve": Function("conv_transpose", f"a, v, mode='full', {STREAM}", _convolve),
}
