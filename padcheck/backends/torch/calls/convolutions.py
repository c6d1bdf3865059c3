"""PyTorch's convolutions and transposed convolutions."""

from __future__ import annotations

from functools import partial
from typing import Any

from padcheck.backends.call import Call
from padcheck.backends.calls.arguments import inexpressible, is_whole
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning
from padcheck.backends.calls.source import call_of, source_of
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.torch.adapter import with_weights
from padcheck.backends.torch.calls.common import RANKS, as_pasted, per_axis, take_input_of_rank
from padcheck.backends.torch.limits import require_conv_allowed
from padcheck.core.case import Keys
from padcheck.core.layer import Tensors

_PAD_MODES = {"zeros": "constant", "reflect": "reflect", "replicate": "edge", "circular": "wrap"}
_FUNCTION = "input, weight, bias=None, stride=1, padding=0"
_LAYER = "out_channels, kernel_size, stride=1, padding=0"
_LAYER_ENDS = "padding_mode='zeros', device=None, dtype=None"
_CONV_LAYER = f"{_LAYER}, dilation=1, groups=1, bias=True, {_LAYER_ENDS}"
_TRANSPOSED_LAYER = f"{_LAYER}, output_padding=0, groups=1, bias=True, dilation=1, {_LAYER_ENDS}"


def _window(given: Given, op: str) -> Keys:
    keys: Keys = {"op": op, "stride": per_axis(given, "stride")}
    keys["dilation"] = per_axis(given, "dilation")
    if op == "conv_transpose":
        keys["output_padding"] = per_axis(given, "output_padding", least=0)
    if op == "conv" and not isinstance(given["padding"], int | list | tuple):
        return keys | {"pad": given.word("padding", {"valid": "valid", "same": "same"})}
    return keys | {"pad": per_axis(given, "padding", least=0)}


def _function(op: str, rank: int, given: Given) -> Meaning:
    take_input_of_rank(given, rank)
    transposed = op == "conv_transpose"
    order = "IO*" if transposed else "OI*"
    weights = given.weights("weight", order, given.count("groups"), transposed)
    given.bias("bias")
    check = None if transposed else require_conv_allowed
    return Meaning(_window(given, op) | weights, as_pasted(given, check))


def _either_way(given: Given) -> Meaning:
    rank = given.takes("NCW", "NCHW", "NCDHW")
    for name in ("stride", "padding", "dilation", "output_padding"):
        given.cells(name, rank, 1, least=0, lone=False)
    if not given.flag("transposed") and any(given["output_padding"]):
        raise CallProblem("is only for a transposed convolution; write zeros", "output_padding")
    if given["bias"] is None:
        given.ignore("bias")
    return _function("conv_transpose" if given["transposed"] else "conv", rank, given)


def _layer(op: str, rank: int, given: Given) -> Meaning:
    take_input_of_rank(given, rank)
    if "in_channels" in given.signature.names:
        given.in_channels("in_channels")
    given.has_bias = given.flag("bias")
    if given["dtype"] not in (None, "float32"):
        raise inexpressible("dtype", "it computes in another type than float32")
    if given["device"] not in (None, "cpu"):
        raise CallProblem("the backend decides that; remove it, and use -b torch-cuda", "device")
    keys = _window(given, op) | {
        "filter": given.cells("kernel_size", rank),
        "out_channels": given.out_channels("out_channels"),
        "groups": given.count("groups"),
    }
    if op == "conv":
        keys["pad_mode"] = given.word("padding_mode", _PAD_MODES)
    else:
        given.word("padding_mode", {"zeros": "constant"})
    size = _output_size(given) if op == "conv_transpose" else None
    if not given.loose and (size or keys.get("pad_mode", "constant") != "constant"):
        _require_every_axis(given, keys)
    if size:
        # The layer then works output_padding out itself, and ignores its own.
        keys |= {"size": size[-rank:], "output_padding": None}

    check = require_conv_allowed if op == "conv" else None

    def spell(backend: object, case: Any, data: Tensors) -> Call:
        if check:
            check(case)
        more = [f"output_size={size}"] if size else []
        code = with_weights(source_of(given), given.x, given.has_bias, *more)
        return call_of(given, code, case, data)

    return Meaning(keys, spell)


def _require_every_axis(given: Given, keys: Keys) -> None:
    """Where the layer does the arithmetic in Python, a list of one doesn't stand for every axis."""
    for name in ("stride", "dilation") if keys["op"] == "conv_transpose" else ():
        given.cells(name, given.rank)
    if isinstance(keys["pad"], list):
        given.cells("padding", given.rank, least=0)
    elif keys["pad"] == "same":
        given.cells("dilation", given.rank)


def _output_size(given: Given) -> list[int] | None:
    (size,) = given.applied("output_size")
    if size is None:
        return None
    lengths = given.rank, len(given.shape)
    if (
        not isinstance(size, list | tuple)
        or len(size) not in lengths
        or not all(map(is_whole, size))
    ):
        wanted = f"{lengths[0]} or {lengths[1]} whole numbers"
        raise CallProblem(f"it takes a list of {wanted}", "output_size")
    return list(size)


def _family(op: str, name: str, function_takes: str, layer_takes: str) -> dict[str, Function]:
    functions: dict[str, Function] = {}
    for rank in RANKS:
        function = Function(op, f"{_FUNCTION}, {function_takes}", partial(_function, op, rank))
        read = partial(_layer, op, rank)
        lazy = Function(op, layer_takes, read, is_layer=True, takes_more=op == "conv_transpose")
        functions |= {
            f"F.{op}{rank}d": function,
            f"torch.{op}{rank}d": function,
            f"torch.nn.{name}{rank}d": lazy._replace(parameters=f"in_channels, {layer_takes}"),
            f"torch.nn.Lazy{name}{rank}d": lazy,
        }
    return functions


FUNCTIONS = {
    **_family("conv", "Conv", "dilation=1, groups=1", _CONV_LAYER),
    **_family(
        "conv_transpose",
        "ConvTranspose",
        "output_padding=0, groups=1, dilation=1",
        _TRANSPOSED_LAYER,
    ),
    "torch.convolution": Function(
        "conv",
        "input, weight, bias, stride, padding, dilation, transposed, output_padding, groups",
        _either_way,
        owns_name=False,
    ),
}
