"""Reads and writes one of LiteRT's window ops as litert.OP(...), which is how an audit saves it."""

from __future__ import annotations

from functools import partial
from typing import Any

from padcheck.backends.call import arguments
from padcheck.backends.calls.arguments import is_whole
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning, Reader
from padcheck.backends.calls.signature import signature_of
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.litert.nodes import (
    ACTIVATION,
    CONVS,
    ENUMS,
    FLAGS,
    FRAMEWORK,
    OPTIONS,
    PADS,
    POOLS,
    RESIZES,
    TRANSPOSED_CONVS,
    Node,
    options_of,
)
from padcheck.backends.litert.spelling import spell_node
from padcheck.backends.model import Unreadable
from padcheck.core.case import Keys
from padcheck.core.pasted import Pasted
from padcheck.core.text import counted

_WEIGHTS = (
    "filter, out_channels, bias=True, weights_type=None, dequantize=False, per_channel=False, "
    "weights_zero_point=None, output_scale=None, output_zero_point=None"
)
_BLOCKS = "block_shape=None, paddings=None, crops=None"
_OTHER_INPUTS = {
    "CONV_2D": f"{_WEIGHTS}, groups=1, {_BLOCKS}",
    "DEPTHWISE_CONV_2D": f"{_WEIGHTS}, {_BLOCKS}",
    "CONV_3D": _WEIGHTS,
    **dict.fromkeys(TRANSPOSED_CONVS, f"{_WEIGHTS}, size, computed=False"),
    **dict.fromkeys(POOLS, _BLOCKS),
    **dict.fromkeys(RESIZES, "size, computed=False"),
    **dict.fromkeys(PADS, "paddings, computed=False"),
    "PADV2": "paddings, value, computed=False",
}
_OPS = {
    **dict.fromkeys(CONVS, "conv"),
    **dict.fromkeys(TRANSPOSED_CONVS, "conv_transpose"),
    **dict(zip(POOLS, ("max_pool", "avg_pool"), strict=True)),
    **dict.fromkeys(RESIZES, "resize"),
    **dict.fromkeys(PADS, "pad"),
}
_FLAGS = (*FLAGS, "bias", "dequantize", "per_channel", "computed")
_WORDS = {name: words for name, (_, words) in ENUMS.items()}
_WORDS["weights_type"] = ("float16", "int8", "uint8")


def _parameters(op: str) -> str:
    def with_default(name: str) -> str:
        if name.startswith(("stride", "dilation")):
            return f"{name}=1"
        return (
            f"{name}=False" if name in FLAGS else f"{name}='NONE'" if name == ACTIVATION else name
        )

    return ", ".join(["*", *map(with_default, options_of(op)), _OTHER_INPUTS[op]])


def pasted(node: Node, keys: Keys) -> Pasted:
    """`keys` are the node's, perhaps with fewer channels."""
    defaults = signature_of(_parameters(node.op)).defaults
    given = {**node.given, **{k: keys[k] for k in ("out_channels", "groups") if k in node.given}}
    written = {
        name: _literal(value)
        for name, value in given.items()
        if name not in defaults or value != defaults[name]
    }
    return Pasted(f"litert.{node.op}({arguments(**written)})", FRAMEWORK)


def _literal(value: object) -> str:
    if isinstance(value, float):
        return repr(value).replace("inf", "np.inf").replace("nan", "np.nan")
    return repr(value).replace("'", '"')


def _read(op: str, given: Given) -> Meaning:
    rank = len(given.shape) - 2
    if op not in PADS:
        is_row = given.has("block_shape") and rank == 1
        given.takes("NDHWC" if "3D" in op else "NWC" if is_row else "NHWC")
    values = {name: _argument(op, given, name) for name in given.signature.names}
    node = Node(op, given.shape, {k: value for k, value in values.items() if value is not None})
    _check_together(node)
    try:
        keys = node.meaning()
    except Unreadable as reason:
        raise CallProblem(f"{reason}; change it, or the shape") from None
    given.takes(keys.pop("layout"))
    del keys["shape"]
    given.has_bias = node.given.get("bias", False)
    return Meaning(keys, partial(spell_node, node))


def _argument(op: str, given: Given, name: str) -> Any:
    if given[name] is None and name in given.signature.defaults:
        return None
    if name in _WORDS:
        return given.word(name, {word: word for word in _WORDS[name]})
    if name in _FLAGS:
        return given.flag(name)
    if name in ("paddings", "crops"):
        return _pairs(given, name, len(given.shape) if op in PADS else given.rank)
    if name in ("filter", "size"):
        return given.cells(name, max(given.rank, 2))
    if name == "block_shape":
        return given.cells(name, given.rank)
    if name in ("value", "output_scale"):
        return given.number(name)
    return given.count(name, least=-128 if name.endswith("zero_point") else 1)


def _pairs(given: Given, name: str, axes: int) -> list[list[int]]:
    def is_list(value: object, length: int) -> bool:
        return isinstance(value, list | tuple) and len(value) == length

    pairs = given[name]
    are_pairs = is_list(pairs, axes) and all(is_list(pair, 2) for pair in pairs)
    if not (are_pairs and all(is_whole(cells, 0) for pair in pairs for cells in pair)):
        raise given.wrong(name, f"a list of {counted(axes, 'pair')} of whole numbers from 0 up")
    return [list(pair) for pair in pairs]


def _check_together(node: Node) -> None:
    given = node.given
    if "block_shape" in given or "crops" in given or (node.op in POOLS and "paddings" in given):
        if missing := [name for name in ("block_shape", "paddings", "crops") if name not in given]:
            raise CallProblem("missing; block_shape, paddings and crops go together", missing[0])
        axes = zip(node.shape[1:-1], given["paddings"], given["block_shape"], strict=True)
        if any((cells + sum(pair)) % block for cells, pair, block in axes):
            raise CallProblem("it doesn't divide the padded input; change one", "block_shape")
    elif node.op in CONVS and "paddings" in given and given["padding"] != "VALID":
        raise CallProblem('a PAD is read only before padding="VALID"; change one', "paddings")
    if not 1e-12 <= given.get("output_scale", 1) <= 1e12:
        raise CallProblem("it is out of range; use 1e-12 to 1e12", "output_scale")


READER = Reader(
    framework=FRAMEWORK,
    prefixes={"litert.": "litert."},
    functions={
        f"litert.{op}": Function(_OPS[op], _parameters(op), partial(_read, op), is_layer=True)
        for op in OPTIONS
    },
    owns_names=False,
)
