"""PyTorch's crops, and its pads, which list the last axis first."""

from __future__ import annotations

from functools import partial

from padcheck.backends.calls.arguments import ANY_SIGN
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.torch.calls.common import RANKS, as_pasted, is_layer
from padcheck.backends.torch.limits import require_padding_fits
from padcheck.core.text import counted

_MODES = {"constant": "constant", "reflect": "reflect", "replicate": "edge", "circular": "wrap"}
_LAYERS = {
    "Zero": "constant",
    "Constant": "constant",
    "Reflection": "reflect",
    "Replication": "edge",
    "Circular": "wrap",
}


def _meaning(given: Given, name: str, cells: list[int], mode: str) -> Meaning:
    pairs = [[before, after] for before, after in zip(cells[::2], cells[1::2], strict=True)][::-1]
    padded = len(pairs)
    if padded > len(given.shape):
        raise CallProblem(f"it pads {padded} axes, but shape has {len(given.shape)}", name)
    pairs = [[0, 0]] * (len(given.shape) - padded) + pairs
    if mode == "constant":
        given.takes_any_axes([any(pair) for pair in pairs], channels_last=False)
    elif padded > 3:
        raise CallProblem(f"{mode} pads at most three axes", name)
    else:
        axes = "DHW"[-padded:]
        given.takes(f"NC{axes}", f"C{axes}")
    if not is_layer(given):
        given.input("input")
    value = given.number("value") if given.has("value") else None
    if value and mode != "constant":
        raise CallProblem("only the constant mode takes one; remove it", "value")
    keys = {"op": "pad", "pad": given.spatial(name, pairs, [0, 0]), "mode": mode, "value": value}
    return Meaning(keys, as_pasted(given, require_padding_fits))


def _function(given: Given) -> Meaning:
    cells = given.cells("pad", 2, 4, 6, 8, 10, least=ANY_SIGN, lone=False)
    mode = given.word("mode", _MODES) if "mode" in given.signature.names else "constant"
    return _meaning(given, "pad", cells, mode)


def _layer(mode: str, rank: int, given: Given) -> Meaning:
    # A layer hands a list of any length on to F.pad.
    cells = given.cells("padding", 2 * rank, 2, 4, 6, least=ANY_SIGN)
    if "value" in given.signature.names and not given.loose:
        given.number("value")
    return _meaning(given, "padding", cells, mode)


def _narrow(given: Given) -> Meaning:
    """A crop of one axis."""
    axes = len(given.shape)
    if not -axes <= (axis := given.count("dim", ANY_SIGN)) < axes:
        raise given.wrong("dim", f"an axis of the shape, from {-axes} to {axes - 1}")
    size, start, length = given.shape[axis], given.count("start", ANY_SIGN), given.count("length")
    if not -size <= start < size or start % size + length > size:
        axis_has = f"the axis's {counted(size, 'cell')}"
        raise CallProblem(f"with length, it leaves {axis_has}; lessen one", "start")
    pairs = [[0, 0] for _ in given.shape]
    pairs[axis] = [-(start % size), start % size + length - size]
    given.takes_any_axes([any(pair) for pair in pairs], channels_last=False)
    given.input("input")
    return Meaning({"op": "pad", "pad": given.spatial("dim", pairs, [0, 0])}, as_pasted(given))


FUNCTIONS = {
    **dict.fromkeys(
        ["torch.narrow", "torch.narrow_copy"], Function("pad", "input, dim, start, length", _narrow)
    ),
    "F.pad": Function("pad", "input, pad, mode='constant', value=None", _function),
    "torch.constant_pad_nd": Function("pad", "input, pad, value=0", _function),
    **{
        f"torch.nn.{name}Pad{rank}d": Function(
            "pad",
            "padding, value" if name == "Constant" else "padding",
            partial(_layer, mode, rank),
            is_layer=True,
        )
        for name, mode in _LAYERS.items()
        for rank in RANKS
    },
}
